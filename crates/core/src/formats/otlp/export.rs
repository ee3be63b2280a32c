//! The OTLP/JSON envelope: an export request holds resources, which hold scopes, which hold logs or spans.

use crate::json::{Cursor, Parsed, Text};

/// A log record or a span.
#[derive(Default)]
pub(in crate::formats) struct Signal<'a> {
    pub is_span: bool,
    pub name: Text<'a>,
    pub trace: Option<Text<'a>>,
    pub span: Option<Text<'a>>,
    pub parent: Option<Text<'a>>,
    pub start: Option<Text<'a>>,
    pub end: Option<Text<'a>>,
    pub raw: &'a [u8],
    /// A span's hold those of its events too.
    attributes: Vec<(Text<'a>, Text<'a>)>,
}

pub(in crate::formats) fn parse<'a>(c: &mut Cursor<'a>) -> Parsed<Vec<Signal<'a>>> {
    let mut signals = Vec::new();
    c.object(|c, _| parse_resources(c).map(|more| signals.extend(more)))?;
    Ok(signals)
}

pub(in crate::formats) fn parse_resources<'a>(c: &mut Cursor<'a>) -> Parsed<Vec<Signal<'a>>> {
    let mut signals = Vec::new();
    c.array(|c| {
        c.object(|c, key| match key {
            b"scopeLogs" | b"scope_logs" | b"scopeSpans" | b"scope_spans" => c.array(|c| scope(c, &mut signals)),
            _ => c.skip(),
        })
    })?;
    Ok(signals)
}

fn scope<'a>(c: &mut Cursor<'a>, signals: &mut Vec<Signal<'a>>) -> Parsed {
    c.object(|c, key| match key {
        b"logRecords" | b"log_records" | b"spans" => c.array(|c| {
            let mut signal = Signal { is_span: key == b"spans", ..Signal::default() };
            signal.raw = c.spanning(|c| c.object(|c, key| signal.field(c, key)))?;
            signals.push(signal);
            Ok(())
        }),
        _ => c.skip(),
    })
}

impl<'a> Signal<'a> {
    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        let id = |c: &mut Cursor<'a>| c.string().map(|id| id.filter(|id| !id.is_empty()));
        match key {
            b"name" => self.name = c.string()?.unwrap_or_default(),
            b"body" => self.name = any_value(c)?.unwrap_or_default(),
            b"traceId" | b"trace_id" => self.trace = id(c)?,
            b"spanId" | b"span_id" => self.span = id(c)?,
            b"parentSpanId" | b"parent_span_id" => self.parent = id(c)?,
            b"startTimeUnixNano" | b"start_time_unix_nano" => self.start = c.scalar()?,
            b"timeUnixNano" | b"time_unix_nano" | b"endTimeUnixNano" | b"end_time_unix_nano" => {
                self.end = c.scalar()?
            }
            b"attributes" => self.attributes(c)?,
            b"events" => c.array(|c| c.field("attributes", |c| self.attributes(c).map(Some)).map(drop))?,
            _ => c.skip()?,
        }
        Ok(())
    }

    fn attributes(&mut self, c: &mut Cursor<'a>) -> Parsed {
        c.array(|c| {
            let (mut name, mut value) = (None, None);
            c.object(|c, key| match key {
                b"key" => c.string().map(|text| name = text),
                b"value" => any_value(c).map(|text| value = text),
                _ => c.skip(),
            })?;
            self.attributes.extend(name.zip(value));
            Ok(())
        })
    }

    /// An attribute as text, since the client gives numbers now as strings and now as numbers.
    pub fn get(&self, name: &str) -> Option<Text<'a>> {
        let (_, value) = self.attributes.iter().find(|(key, _)| key == name)?;
        (value != "<REDACTED>").then(|| value.clone())
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        Cursor::new(self.get(name)?.as_bytes()).count().ok()?
    }
}

fn any_value<'a>(c: &mut Cursor<'a>) -> Parsed<Option<Text<'a>>> {
    let mut value = None;
    c.object(|c, _| c.scalar().map(|text| value = text))?;
    Ok(value)
}
