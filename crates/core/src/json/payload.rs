use std::borrow::Cow;

use bytes::Bytes;
use serde_json::Value;

use super::cursor::{Cursor, Text, decode_string, repair, without_nan};

/// A decoded value takes some fifty times the room of `1,`.
const MAX_VALUES: usize = 1_000_000;

/// A tool's input or output, or a message: JSON that stays undecoded until asked for.
#[derive(Clone)]
pub struct Payload {
    json: Bytes,
    render: fn(&Payload) -> Text<'_>,
}

impl Payload {
    pub(crate) fn new(json: Bytes) -> Self {
        Self { json, render: content_text }
    }

    pub(crate) fn of(value: impl serde::Serialize) -> Self {
        Self::new(serde_json::to_vec(&value).unwrap_or_default().into())
    }

    /// For a source that records a structure where the model saw text.
    pub(crate) fn rendered_by(self, render: fn(&Payload) -> Text<'_>) -> Self {
        Self { render, ..self }
    }

    /// The JSON as it was recorded.
    pub fn json(&self) -> &[u8] {
        &self.json
    }

    /// The text that the model saw or wrote.
    pub fn text(&self) -> Cow<'_, str> {
        (self.render)(self)
    }

    /// The decoded value. Past 128 levels of nesting, or a million values, it is the JSON's text.
    pub fn value(&self) -> Value {
        if self.json.len() > 2 * MAX_VALUES && separators(&self.json) > MAX_VALUES {
            return String::from_utf8_lossy(&self.json).into();
        }
        serde_json::from_slice(&self.json).unwrap_or_else(|_| {
            let repaired = repair(&self.json);
            serde_json::from_str(&without_nan(&repaired)).unwrap_or(Value::String(repaired))
        })
    }

    /// One field of an object, as text, without decoding the others.
    pub fn get(&self, key: &str) -> Option<Cow<'_, str>> {
        Cursor::new(&self.json).field(key, Cursor::scalar).ok()?
    }

    /// One field of an object, still undecoded.
    pub(crate) fn part(&self, key: &str) -> Option<Self> {
        let raw = Cursor::new(&self.json).field(key, |c| c.raw().map(Some)).ok()??;
        Some(Self::new(self.json.slice_ref(raw)))
    }
}

/// How many commas stand outside strings.
fn separators(json: &[u8]) -> usize {
    let (mut count, mut quoted, mut escaped_at) = (0, false, usize::MAX);
    for at in memchr::memchr3_iter(b',', b'"', b'\\', json) {
        match json[at] {
            _ if at == escaped_at => {}
            b'\\' => escaped_at = at + 1,
            b'"' => quoted = !quoted,
            _ => count += usize::from(!quoted),
        }
    }
    count
}

/// A string, or the text of a list of content blocks, or else the JSON itself.
fn content_text(payload: &Payload) -> Text<'_> {
    let json = payload.json();
    decode_string(json).or_else(|| blocks_text(json)).unwrap_or_else(|| match json {
        b"null" => "".into(),
        _ => String::from_utf8_lossy(json),
    })
}

fn blocks_text(json: &[u8]) -> Option<Text<'_>> {
    let mut parts: Option<Vec<String>> = Some(Vec::new());
    let block = |c: &mut Cursor<'_>| {
        let (mut kind, mut text) = (None, None);
        c.object(|c, key| match key {
            b"type" => c.string().map(|value| kind = value),
            b"text" | b"tool_name" => c.string().map(|value| text = value),
            _ => c.skip(),
        })?;
        let part = match kind.as_deref() {
            Some("text" | "input_text" | "output_text" | "tool_reference") => text.map(Text::into_owned),
            Some(kind @ ("image" | "image_url" | "document" | "audio" | "resource")) => Some(format!("[{kind}]")),
            _ => None,
        };
        match (&mut parts, part) {
            (Some(parts), Some(part)) => parts.push(part),
            _ => parts = None,
        }
        Ok(())
    };
    Cursor::new(json).array(block).ok()?;
    parts.filter(|parts| !parts.is_empty()).map(|parts| parts.join("\n").into())
}

impl std::fmt::Debug for Payload {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from_utf8_lossy(&self.json))
    }
}
