//! Tells formats apart by the keys of a record.

use serde::Serialize;

use super::hooks::is_wrapper;
use crate::json::{Cursor, Parsed, Text};

/// A kind of input. Sources are joined in this order, the most exact first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Transcript,
    Messages,
    Stream,
    OtlpLogs,
    OtlpSpans,
    Hooks,
}

crate::text::display_as_serialized!(Format);

/// What a record says about the file and the family that it belongs to.
#[derive(Default)]
pub(crate) struct Glance<'a> {
    pub session: Option<Text<'a>>,
    pub uuid: Option<Text<'a>>,
    pub has_parent: bool,
    pub sidechain: bool,
    pub names_prompt: bool,
    /// The sessions in an OTLP export, which may be several.
    pub sessions: Vec<Text<'a>>,
    /// The session that made a response, where a fork copied it.
    pub made_in: Option<Text<'a>>,
    written_prompt: Option<Text<'a>>,
    true_prompt: Option<Text<'a>>,
    kind: Option<Text<'a>>,
    marks: Vec<Format>,
    tool: bool,
    tool_payload: bool,
    message: bool,
}

impl<'a> Glance<'a> {
    /// Fills itself as it goes, so that a record that is cut short still tells its format.
    pub fn take(&mut self, c: &mut Cursor<'a>) -> Parsed {
        c.object(|c, key| self.field(c, key, true))
    }

    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8], outermost: bool) -> Parsed {
        let mark = match key {
            b"session_id" | b"sessionId" if outermost || key == b"session_id" => {
                self.marks.extend((key == b"sessionId").then_some(Format::Transcript));
                return c.string().map(|id| self.session = id.or(self.session.take()));
            }
            b"prompt_id" => return c.string().map(|id| self.names_prompt = id.is_some()),
            b"hook_event_name" => Some(Format::Hooks),
            _ if !outermost => None,
            b"type" => return c.string().map(|kind| self.kind = kind),
            b"uuid" => return c.string().map(|uuid| self.uuid = uuid),
            b"requestSessionId" => return c.string().map(|id| self.made_in = id),
            b"promptId" => return c.string().map(|id| self.written_prompt = id),
            b"turnPromptId" => return c.string().map(|id| self.true_prompt = id),
            b"isSidechain" => return c.flag().map(|flag| self.sidechain = flag),
            b"parentUuid" | b"logicalParentUuid" => {
                self.has_parent |= c.peek()? == b'"';
                Some(Format::Transcript)
            }
            b"leafUuid" | b"isSnapshotUpdate" => Some(Format::Transcript),
            b"role" => Some(Format::Messages),
            b"messages" if c.peek()? == b'[' => {
                return c.array(|c| {
                    c.object(|c, key| {
                        self.marks.extend((key == b"role" && self.marks.is_empty()).then_some(Format::Messages));
                        c.skip()
                    })
                });
            }
            b"resourceLogs" | b"resourceSpans" | b"resource_logs" | b"resource_spans" => {
                self.marks.push(Format::OtlpLogs);
                for signal in super::otlp::parse_resources(c)? {
                    self.sessions.extend(signal.get("session.id").filter(|id| !self.sessions.contains(id)));
                }
                return Ok(());
            }
            _ if (is_wrapper(key) || key == b"input") && c.peek()? == b'{' => {
                self.tool_payload |= key == b"input";
                let outer = self.session.take();
                c.object(|c, key| self.field(c, key, false))?;
                // Under `input`, a `session_id` may be the argument of a tool.
                let inner = self.session.take().filter(|_| key != b"input" || self.marks.contains(&Format::Hooks));
                self.session = outer.or(inner);
                return Ok(());
            }
            _ => {
                self.tool |= matches!(key, b"tool" | b"tool_name");
                self.tool_payload |= matches!(key, b"input" | b"tool_input" | b"response" | b"tool_response");
                self.message |= matches!(key, b"message" | b"subtype");
                None
            }
        };
        self.marks.extend(mark);
        c.skip()
    }

    /// A fork overwrites the prompt ids of the history that it copies.
    pub fn is_forked(&self) -> bool {
        self.true_prompt.is_some() && self.true_prompt != self.written_prompt
    }

    pub fn is_response(&self) -> bool {
        self.kind.as_deref() == Some("assistant")
    }

    /// Both kinds of OTLP give [`Format::OtlpLogs`]; their reader tells them apart.
    pub fn format(&self) -> Option<Format> {
        let streamed = self.message && matches!(self.kind.as_deref(), Some("assistant" | "user" | "system" | "result"));
        let marked = |format| self.marks.contains(&format).then_some(format);
        marked(Format::Hooks)
            .or(marked(Format::Transcript).filter(|_| self.kind.is_some() || self.has_parent))
            .or(marked(Format::OtlpLogs))
            .or(marked(Format::Messages))
            .or(streamed.then_some(Format::Stream))
            .or((self.tool && self.tool_payload && self.session.is_some()).then_some(Format::Hooks))
    }

    pub fn format_of(record: &[u8]) -> Option<Format> {
        let mut glance = Glance::default();
        glance.take(&mut Cursor::new(record)).ok().and(glance.format())
    }
}
