//! Message lists from a user's own harness: `{"messages": [...], "tools": [...]}` or a bare array.

use std::collections::VecDeque;

use super::content::{Block, Message};
use super::record::{Fact, Record};
use super::{Chunk, Format, Reader, derived_id};
use crate::json::{Cursor, Parsed, Text};
use crate::tree::{Call, Ended, NoticeKind, Response, Source};
use crate::{Payload, Problem};

/// One session.
#[derive(Default)]
pub(super) struct Run<'a> {
    messages: Vec<Entry<'a>>,
    system: Option<&'a [u8]>,
    tools: Option<&'a [u8]>,
    model: Option<Text<'a>>,
}

#[derive(Default)]
struct Entry<'a> {
    message: Message<'a>,
    time: Option<Text<'a>>,
    raw: &'a [u8],
}

impl<'a> Entry<'a> {
    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        match key {
            b"timestamp" | b"ts" => c.scalar().map(|time| self.time = time),
            _ => self.message.field(c, key),
        }
    }
}

impl<'a> Run<'a> {
    /// Reads a whole run or a single message, and says whether it was a whole run.
    /// The messages before any damage are kept.
    fn parse(&mut self, c: &mut Cursor<'a>) -> Parsed<bool> {
        let (mut single, mut whole) = (Entry::default(), false);
        let raw = c.spanning(|c| {
            c.object(|c, key| match key {
                b"messages" => c.array(|c| {
                    let mut entry = Entry::default();
                    entry.raw = c.spanning(|c| c.object(|c, key| entry.field(c, key)))?;
                    self.messages.push(entry);
                    whole = true;
                    Ok(())
                }),
                b"system" => c.raw().map(|raw| self.system = Some(raw)),
                b"tools" => c.raw().map(|raw| self.tools = Some(raw)),
                _ => single.field(c, key),
            })
        })?;
        if whole {
            self.model = single.message.model;
        } else {
            self.messages.push(Entry { raw, ..single });
        }
        Ok(whole)
    }

    /// An id from what was said, so that it is the same however the file was saved.
    fn id(&self, chunk: &Chunk) -> String {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        // Words and calls may stand under keys of their own, in any order.
        let blocks = |calls: bool| move |block: &&Block<'_>| calls == (block.kind.as_deref() == Some("tool_use"));
        let all = self.messages.iter().map(|entry| entry.message.blocks.iter());
        for block in all.flat_map(|own| own.clone().filter(blocks(false)).chain(own.filter(blocks(true)))) {
            let mut body = block.body.map(|body| chunk.payload(body).value()).unwrap_or_default();
            body.sort_all_objects();
            let body = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
            for part in [block.id.as_deref().unwrap_or(""), block.name.as_deref().unwrap_or(""), &body, "\0"] {
                hasher.update(part.as_bytes());
            }
        }
        derived_id(&[&hasher.digest128().to_le_bytes()])
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_messages(&mut self, chunk: &'a Chunk) {
        let mut frames = chunk.frames();
        let (mut loose, mut lines) = (Run::default(), chunk.line_counter());
        loop {
            let mut run = Run::default();
            let Some((frame, whole)) = frames.next(|c| run.parse(c), |_| false) else { break };
            let single = whole == Ok(false);
            if frame.opens_array || !single && !run.messages.is_empty() {
                self.add_run(chunk, std::mem::take(&mut loose), &mut lines, false);
            }
            if let Err(cause) = &whole {
                self.problems.report(Problem::SkippedLines, &chunk.file, Some(frame.line), cause);
            }
            if single {
                loose.messages.append(&mut run.messages);
            }
            self.add_run(chunk, run, &mut lines, whole.is_err());
        }
        self.add_run(chunk, loose, &mut lines, false);
    }

    fn add_run(&mut self, chunk: &'a Chunk, run: Run<'a>, line_of: &mut impl FnMut(&[u8]) -> u32, damaged: bool) {
        if run.messages.is_empty() {
            return;
        }
        let session = run.id(chunk);
        if !self.seen_runs.insert(session.clone()) {
            return;
        }
        let mut system: Vec<Payload> = run.system.map(|raw| chunk.payload(raw)).into_iter().collect();
        let mut unanswered = VecDeque::new();
        let last = run.messages.len() - 1;
        for (index, Entry { mut message, time, raw }) in run.messages.into_iter().enumerate() {
            let source = Source { message: Some(index as u32), ..chunk.source(raw, line_of(raw)) };
            let mut record = Record::new(Format::Messages, source);
            record.at = self.time(time.as_deref(), &record.source);
            record.session = Some(session.clone().into());
            let result = Call { finished: record.at, asked: Some(false), ..Call::default() };
            let role = message.role.take().map(|role| role.to_ascii_lowercase());
            // A tool's answer is kept whole, whatever its blocks are.
            if !matches!(role.as_deref(), Some("tool" | "function")) {
                self.problems.add(Problem::UnknownFields, message.unknown_blocks());
            }
            match role.as_deref() {
                Some("system" | "developer") => system.push(Payload::of(message.text(chunk))),
                Some("user" | "human") => message.add_user_turn(chunk, &mut record, result, false),
                Some("tool" | "function") => message.answer.add_result(chunk, &mut record, result),
                // A list that was converted from a transcript keeps the client's own last words.
                Some("assistant") if index == last && message.text(chunk).starts_with("API Error") => {
                    record.notice(NoticeKind::ApiError, message.text(chunk));
                    record.end(Ended::ApiError);
                }
                Some("assistant" | "ai") => {
                    message.model = message.model.or(run.model.clone());
                    // Some harnesses give every response the same id.
                    message.id = None;
                    message.add_response(chunk, &mut record, None, Response::default());
                    unanswered.clear();
                }
                _ => self.problems.add(Problem::UnknownRecords, 1),
            }
            scope_call_ids(&mut record, &session, index, &mut unanswered);
            if matches!(record.facts.first(), Some(Fact::Prompt { .. })) {
                record.prompt = Some(derived_id(&[session.as_bytes(), &index.to_le_bytes()]).into());
                record.facts.extend(system.drain(..).map(Fact::Context));
                record.facts.extend(run.tools.map(|raw| Fact::Tools(chunk.payload(raw))));
            }
            record.facts.extend((damaged && index == last).then_some(Fact::Damage));
            self.records.push(record);
        }
    }
}

/// Call ids repeat between runs and even between turns, or are absent. This gives each call a key of its own,
/// and each result the key of the first unanswered call with its id.
fn scope_call_ids<'a>(
    record: &mut Record<'a>,
    session: &str,
    index: usize,
    unanswered: &mut VecDeque<(Text<'a>, String)>,
) {
    for (position, fact) in record.facts.iter_mut().enumerate() {
        match fact {
            Fact::Call { key, .. } => {
                let scoped = format!("{session}/{index}/{position}");
                unanswered.push_back((std::mem::replace(key, scoped.clone().into()), scoped));
            }
            Fact::Result { key, .. } => {
                let call = unanswered.iter().position(|(id, _)| id == key || id.is_empty() || key.is_empty());
                let scoped = call.and_then(|call| unanswered.remove(call)).map(|(_, scoped)| scoped);
                *key = scoped.unwrap_or_else(|| format!("{session}/{index}/{position}")).into();
            }
            _ => {}
        }
    }
}
