//! A message in Anthropic Messages or OpenAI chat form, as transcripts, streams and message lists hold it.

use compact_str::CompactString;

use super::outcome::classify;
use super::record::{Fact, Record};
use super::{Chunk, known, user_text};
use crate::json::{Cursor, Parsed, Text};
use crate::tree::{Call, Response};
use crate::{Payload, Usage};

#[derive(Default)]
pub(super) struct Message<'a> {
    pub role: Option<Text<'a>>,
    pub id: Option<Text<'a>>,
    pub model: Option<Text<'a>>,
    pub stop_reason: Option<Text<'a>>,
    pub usage: Option<Usage>,
    pub advisors: Vec<(CompactString, Usage)>,
    pub blocks: Vec<Block<'a>>,
    /// The whole content, and the call that it answers, of an OpenAI `tool` message.
    pub answer: Block<'a>,
}

#[derive(Default)]
pub(super) struct Block<'a> {
    pub kind: Option<Text<'a>>,
    pub id: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    /// The text, thinking, input or result.
    pub body: Option<&'a [u8]>,
    pub is_error: bool,
}

impl<'a> Message<'a> {
    pub fn parse(c: &mut Cursor<'a>) -> Parsed<Self> {
        let mut message = Self::default();
        c.object(|c, key| message.field(c, key))?;
        Ok(message)
    }

    pub fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        match key {
            b"role" => self.role = c.string()?,
            b"id" => self.id = c.string()?,
            b"model" => self.model = c.string()?,
            b"stop_reason" | b"finish_reason" => self.stop_reason = c.string()?,
            b"usage" if c.peek()? == b'{' => self.usage = Some(usage(c, Some(&mut self.advisors))?.1),
            b"content" if c.peek()? == b'[' => {
                let blocks = c.spanning(|c| c.array(|c| Block::parse(c).map(|block| self.blocks.push(block))))?;
                self.answer.body = Some(blocks);
            }
            b"content" => {
                let body = Some(c.raw()?);
                self.answer.body = body;
                self.blocks.push(Block { kind: Some("text".into()), body, ..Block::default() });
            }
            b"reasoning_content" | b"reasoning" if c.peek()? == b'"' => {
                self.blocks.push(Block { kind: Some("thinking".into()), body: Some(c.raw()?), ..Block::default() });
            }
            b"tool_calls" => c.array(|c| Block::parse_call(c).map(|block| self.blocks.push(block)))?,
            b"function_call" if c.peek()? == b'{' => self.blocks.push(Block::parse_call(c)?),
            b"tool_call_id" => self.answer.id = c.scalar()?,
            b"is_error" => self.answer.is_error = c.flag()?,
            b"status" => self.answer.is_error |= c.string()?.as_deref() == Some("error"),
            _ => c.skip()?,
        }
        Ok(())
    }

    pub fn text(&self, chunk: &Chunk) -> String {
        let texts = self.blocks.iter().filter(|block| block.is_text()).filter_map(|block| block.body);
        texts.map(|body| chunk.payload(body).text().into_owned()).collect::<Vec<_>>().join("\n")
    }

    pub fn unknown_blocks(&self) -> u64 {
        self.blocks.iter().filter(|block| !block.is_known()).count() as u64
    }

    /// Adds the response and its calls. `response` holds what the line around the message knows.
    pub fn add_response(self, chunk: &Chunk, record: &mut Record<'a>, attempt: Option<Text<'a>>, response: Response) {
        let mut response = Box::new(Response {
            id: self.id.as_deref().map(str::to_owned),
            model: self.model.map(Into::into),
            stop_reason: self.stop_reason.map(Into::into),
            usage: self.usage,
            advisors: self.advisors,
            finished: record.at,
            ..response
        });
        let first = record.facts.len();
        for block in self.blocks {
            let body = block.body.map(|body| chunk.payload(body));
            match block.kind.as_deref() {
                Some("thinking" | "redacted_thinking") => {
                    response.thoughts.push(body.unwrap_or_else(|| Payload::of("")))
                }
                Some("tool_use") => {
                    let call = Call {
                        id: block.id.as_deref().map(str::to_owned),
                        name: block.name.unwrap_or_default().into(),
                        input: body.map(unquote),
                        requested: record.at,
                        ..Call::default()
                    };
                    record.add(Fact::Call { key: block.id.unwrap_or_default(), response: None, call: Box::new(call) });
                }
                _ if block.is_text() => response.texts.extend(body),
                _ => {}
            }
        }
        record.facts.insert(first, Fact::Response { key: self.id, attempt, response });
    }

    /// Adds a user message: its results, or else what its words mean. `known` holds what the line knows of a result.
    pub fn add_user_turn(self, chunk: &Chunk, record: &mut Record<'a>, known: Call, by_client: bool) {
        if !self.blocks.iter().any(Block::is_result) {
            return user_text::add(record, self.text(chunk), by_client);
        }
        let words = self.text(chunk);
        for block in self.blocks.into_iter().filter(Block::is_result) {
            block.add_result(chunk, record, known.clone());
        }
        user_text::add_mid_turn(record, &words);
    }
}

impl<'a> Block<'a> {
    fn parse(c: &mut Cursor<'a>) -> Parsed<Self> {
        let mut block = Self::default();
        if c.peek()? == b'"' {
            return Ok(Self { kind: Some("text".into()), body: Some(c.raw()?), ..block });
        }
        c.object(|c, key| block.field(c, key))?;
        Ok(block)
    }

    fn parse_call(c: &mut Cursor<'a>) -> Parsed<Self> {
        Ok(Self { kind: Some("tool_use".into()), ..Self::parse(c)? })
    }

    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        match key {
            b"type" => self.kind = c.string()?,
            b"id" | b"tool_use_id" => self.id = c.scalar()?,
            b"name" => self.name = c.string()?,
            b"text" | b"thinking" | b"input" | b"content" | b"arguments" | b"args" => self.body = Some(c.raw()?),
            b"is_error" => self.is_error = c.flag()?,
            b"function" => {
                self.name = Some("".into());
                c.object(|c, key| if key == b"function" { c.skip() } else { self.field(c, key) })?;
            }
            _ => c.skip()?,
        }
        Ok(())
    }

    fn is_known(&self) -> bool {
        match self.kind.as_deref() {
            Some("thinking" | "redacted_thinking" | "tool_use") => true,
            kind => self.is_text() || self.is_result() || kind.is_some_and(known::block_type),
        }
    }

    fn is_text(&self) -> bool {
        matches!(self.kind.as_deref(), Some("text" | "input_text" | "output_text"))
    }

    pub fn is_result(&self) -> bool {
        self.kind.as_deref() == Some("tool_result")
    }

    pub fn add_result(self, chunk: &Chunk, record: &mut Record<'a>, known: Call) {
        let output = self.body.map_or_else(|| Payload::of(""), |body| chunk.payload(body));
        let outcome = classify(&output, self.is_error, known.outcome);
        let call = Call { output: Some(output), outcome, is_error: self.is_error, ..known };
        record.add(Fact::Result { key: self.id.unwrap_or_default(), call: Box::new(call) });
    }
}

/// OpenAI arguments are JSON within a string. Where the model wrote broken JSON, the string stays.
pub(super) fn unquote(input: Payload) -> Payload {
    let inner = input.json().starts_with(b"\"").then(|| input.text().trim().to_owned());
    let is_object = |json: &String| {
        json.starts_with('{') && Cursor::new(json.as_bytes()).raw().is_ok_and(|value| value.len() == json.len())
    };
    inner.filter(is_object).map_or(input, |json| Payload::new(json.into()))
}

/// Reads a usage object, with the model that it names if it is an advisor's entry in `iterations`.
pub(super) fn usage(
    c: &mut Cursor<'_>,
    mut advisors: Option<&mut Vec<(CompactString, Usage)>>,
) -> Parsed<(Option<CompactString>, Usage)> {
    let (mut tokens, mut model, mut is_advisor, mut cached_input) = (Usage::default(), None, false, 0);
    c.object(|c, key| {
        match (key, &mut advisors) {
            (b"input_tokens" | b"prompt_tokens", _) => tokens.input_tokens = c.count()?.unwrap_or(0),
            (b"output_tokens" | b"completion_tokens", _) => tokens.output_tokens = c.count()?.unwrap_or(0),
            (b"cache_read_input_tokens", _) => tokens.cache_read_tokens = c.count()?.unwrap_or(0),
            (b"cache_creation_input_tokens", _) => tokens.cache_write_tokens = c.count()?.unwrap_or(0),
            (b"cache_creation", _) => {
                tokens.cache_write_1h_tokens = c.field("ephemeral_1h_input_tokens", Cursor::count)?.unwrap_or(0);
            }
            (b"prompt_tokens_details", _) => cached_input = c.field("cached_tokens", Cursor::count)?.unwrap_or(0),
            (b"type", _) => is_advisor = c.string()?.is_some_and(|kind| kind.starts_with("advisor")),
            (b"model", _) => model = c.string()?.map(Into::into),
            (b"iterations", Some(advisors)) => c.array(|c| {
                let (model, tokens) = usage(c, None)?;
                advisors.extend(model.map(|model| (model, tokens)));
                Ok(())
            })?,
            _ => c.skip()?,
        }
        Ok(())
    })?;
    // OpenAI counts cached tokens within the prompt's; Anthropic counts them apart.
    tokens.input_tokens = tokens.input_tokens.saturating_sub(cached_input);
    tokens.cache_read_tokens = tokens.cache_read_tokens.max(cached_input);
    Ok((is_advisor.then(|| model.unwrap_or_default()), tokens))
}
