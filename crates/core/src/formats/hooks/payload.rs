//! One hook event, however the logger wrapped or renamed it.

use crate::formats::known;
use crate::json::{Cursor, Parsed, Text};

#[derive(Default)]
pub(in crate::formats) struct Hook<'a> {
    pub event: Option<Text<'a>>,
    pub time: Option<Text<'a>>,
    pub session: Option<Text<'a>>,
    pub prompt_id: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    pub branch: Option<Text<'a>>,
    pub agent: Option<Text<'a>>,
    pub agent_type: Option<Text<'a>>,
    pub model: Option<Text<'a>>,
    pub effort: Option<Text<'a>>,
    /// The prompt, the message or the reason.
    pub words: Option<&'a [u8]>,
    pub tool: Tool<'a>,
    pub batch: Vec<Tool<'a>>,
    pub unknown_fields: u64,
}

#[derive(Default)]
pub(in crate::formats) struct Tool<'a> {
    pub name: Option<Text<'a>>,
    pub id: Option<Text<'a>>,
    pub input: Option<&'a [u8]>,
    pub response: Option<&'a [u8]>,
    pub error: Option<&'a [u8]>,
    pub interrupted: bool,
    pub duration_ms: Option<u64>,
}

/// Keys under which loggers put the payload.
pub(in crate::formats) fn is_wrapper(key: &[u8]) -> bool {
    matches!(
        key,
        b"payload"
            | b"data"
            | b"event"
            | b"hook"
            | b"hook_data"
            | b"hook_input"
            | b"input_data"
            | b"event_data"
            | b"body"
            | b"raw"
            | b"stdin"
    )
}

impl<'a> Hook<'a> {
    pub fn parse(c: &mut Cursor<'a>) -> Parsed<Self> {
        let mut hook = Self::default();
        c.object(|c, key| hook.field(c, key, true))?;
        // A minimal logger keeps the whole payload, not the tool's input, under `input`.
        if let (None, Some(input)) = (&hook.tool.name, hook.tool.input) {
            hook.tool.input = None;
            Cursor::new(input).object(|c, key| hook.field(c, key, false))?;
        }
        Ok(hook)
    }

    /// Event names are capitalised, unlike the types of a stream's lines.
    pub fn is_event(&self) -> bool {
        self.event.as_ref().map_or(self.tool.name.is_some(), |event| event.starts_with(char::is_uppercase))
    }

    fn field(&mut self, c: &mut Cursor<'a>, key: &'a [u8], outermost: bool) -> Parsed {
        match key {
            _ if outermost && is_wrapper(key) && c.peek()? == b'{' => c.object(|c, key| self.field(c, key, false))?,
            b"hook_event_name" => self.event = c.string()?,
            b"hook" | b"event" | b"hook_event_type" | b"hook_event" | b"event_type" | b"hook_type" | b"type" => {
                self.event = self.event.take().or(c.string()?);
            }
            b"ts" | b"timestamp" | b"time" | b"logged_at" | b"@timestamp" | b"_ts" => {
                self.time = self.time.take().or(c.scalar()?)
            }
            b"session_id" => self.session = c.string()?,
            b"prompt_id" => self.prompt_id = c.string()?.filter(|id| !id.is_empty()),
            b"cwd" => self.cwd = c.string()?,
            b"git" => self.branch = c.field("branch", Cursor::string)?,
            b"agent_id" => self.agent = c.string()?.filter(|id| !id.is_empty()),
            b"agent_type" => self.agent_type = c.string()?.filter(|kind| !kind.is_empty()),
            b"model" => self.model = c.string()?,
            b"effort" => self.effort = c.field("level", Cursor::string)?,
            b"prompt" | b"last_assistant_message" | b"message" | b"delta" | b"trigger" | b"reason" => {
                self.words = present(c)?.or(self.words)
            }
            b"tool_calls" => c.array(|c| {
                let mut tool = Tool::default();
                c.object(|c, key| tool.field(c, key).map(drop))?;
                self.batch.push(tool);
                Ok(())
            })?,
            b"obs" => c.skip()?,
            _ => self.unknown_fields += u64::from(!self.tool.field(c, key)? && !known::tool_hook_field(key)),
        }
        Ok(())
    }
}

impl<'a> Tool<'a> {
    /// Says whether the key was one of a tool's.
    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed<bool> {
        match key {
            b"tool_name" | b"tool" => self.name = c.string()?,
            b"tool_use_id" => self.id = c.string()?.filter(|id| !id.is_empty()),
            b"tool_input" | b"input" => self.input = present(c)?,
            b"tool_response" | b"response" | b"tool_output" | b"output" => self.response = present(c)?,
            b"error" => self.error = present(c)?,
            b"is_interrupt" => self.interrupted = c.flag()?,
            b"duration_ms" => self.duration_ms = c.count()?,
            _ => return c.skip().map(|()| false),
        }
        Ok(true)
    }
}

/// jq writes `null` for a field that the payload lacks.
fn present<'a>(c: &mut Cursor<'a>) -> Parsed<Option<&'a [u8]>> {
    c.raw().map(|raw| Some(raw).filter(|raw| raw != b"null"))
}
