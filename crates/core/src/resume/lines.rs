//! The lines of a transcript, as far as cutting it goes.

use crate::formats::Glance;
use crate::json::{Cursor, Frames, Parsed, Text};

#[derive(Default)]
pub(super) struct Line<'a> {
    pub json: &'a [u8],
    pub kind: Text<'a>,
    pub uuid: Option<Text<'a>>,
    pub parent: Option<Text<'a>>,
    pub session: Option<Text<'a>>,
    /// The session that had it first, if this is a copy already.
    pub first_session: Option<Text<'a>>,
    pub prompt: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    pub version: Option<Text<'a>>,
    pub message_id: Option<Text<'a>>,
    pub sidechain: bool,
    /// The client wrote it in the user's place.
    pub by_client: bool,
    /// The ids of the calls that it makes, and of those that it answers.
    pub calls: Vec<Text<'a>>,
    pub results: Vec<Text<'a>>,
}

/// The readable lines of the main thread. The others were reported when the prompt was read.
pub(super) fn read(data: &[u8]) -> Vec<Line<'_>> {
    let mut frames = Frames::new(data, 1);
    let lines = std::iter::from_fn(|| frames.next(Line::parse, |json| Glance::format_of(json).is_some()));
    lines.filter_map(|(_, line)| line.ok()).filter(|line| !line.sidechain).collect()
}

impl<'a> Line<'a> {
    pub fn parse(c: &mut Cursor<'a>) -> Parsed<Self> {
        let mut line = Self::default();
        line.json = c.spanning(|c| c.object(|c, key| line.field(c, key)))?;
        Ok(line)
    }

    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        match key {
            b"type" => self.kind = c.string()?.unwrap_or_default(),
            b"uuid" => self.uuid = c.string()?,
            b"parentUuid" => self.parent = c.string()?,
            b"sessionId" => self.session = c.string()?,
            b"requestSessionId" => self.first_session = c.string()?,
            b"promptId" => self.prompt = c.string()?,
            b"cwd" => self.cwd = c.string()?,
            b"version" => self.version = c.string()?,
            b"isSidechain" => self.sidechain = c.flag()?,
            b"isMeta" | b"isCompactSummary" => self.by_client |= c.flag()?,
            b"message" => c.object(|c, key| match key {
                b"id" => c.string().map(|id| self.message_id = id),
                b"content" => c.array(|c| self.block(c)),
                _ => c.skip(),
            })?,
            _ => c.skip()?,
        }
        Ok(())
    }

    fn block(&mut self, c: &mut Cursor<'a>) -> Parsed {
        let (mut kind, mut id) = (None, None);
        c.object(|c, key| match key {
            b"type" => c.string().map(|value| kind = value),
            b"id" | b"tool_use_id" => c.string().map(|value| id = value),
            _ => c.skip(),
        })?;
        match kind.as_deref() {
            Some("tool_use") => self.calls.extend(id),
            Some("tool_result") => self.results.extend(id),
            _ => {}
        }
        Ok(())
    }
}
