//! One reader a format, each giving the same [`Record`]s.

mod content;
mod hooks;
mod known;
mod messages;
mod otlp;
mod outcome;
pub(crate) mod record;
mod sniff;
mod transcript;
mod user_text;

use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashSet;

pub use sniff::Format;
pub(crate) use sniff::Glance;

use self::record::{Fact, Record};
use crate::json::{Cursor, Frames, Parsed};
use crate::tree::{Agent, Source};
use crate::{Payload, Problem, Problems, Time};

/// Bytes, for reserving room.
const TYPICAL_LINE: usize = 1024;

/// All or part of a file, as UTF-8, that belongs to one family.
pub(crate) struct Chunk {
    pub file: Arc<str>,
    pub format: Format,
    pub data: Bytes,
    pub first_line: u32,
    /// The session to keep, where a record can hold several.
    pub session: Option<Arc<str>>,
    /// The `.meta.json` beside a subagent's transcript.
    pub sidecar: Option<Payload>,
}

impl Chunk {
    fn frames(&self) -> Frames<'_> {
        Frames::new(&self.data, self.first_line)
    }

    fn payload(&self, raw: &[u8]) -> Payload {
        Payload::new(self.data.slice_ref(raw))
    }

    fn source(&self, raw: &[u8], line: u32) -> Source {
        Source { file: self.file.clone(), line, message: None, record: self.data.slice_ref(raw) }
    }

    /// Gives the line of each part of the data, which must come in order.
    fn line_counter(&self) -> impl FnMut(&[u8]) -> u32 {
        let (mut offset, mut line) = (0, self.first_line);
        move |part| {
            let start = (part.as_ptr().addr() - self.data.as_ptr().addr()).max(offset);
            line += memchr::memchr_iter(b'\n', &self.data[offset..start]).count() as u32;
            offset = start;
            line
        }
    }
}

/// Reads the chunks of one family.
#[derive(Default)]
pub(crate) struct Reader<'a> {
    records: Vec<Record<'a>>,
    problems: Problems,
    lines: transcript::State<'a>,
    hooks: hooks::Log<'a>,
    telemetry: otlp::Telemetry<'a>,
    seen_runs: HashSet<String>,
}

enum Decoded<'a> {
    Line(Box<transcript::Line<'a>>),
    Hook(Box<hooks::Hook<'a>>),
    Signals(Vec<otlp::Signal<'a>>),
}

impl<'a> Decoded<'a> {
    fn parse(format: Format, c: &mut Cursor<'a>) -> Parsed<Self> {
        match format {
            Format::Hooks => hooks::Hook::parse(c).map(|hook| Self::Hook(Box::new(hook))),
            Format::OtlpLogs | Format::OtlpSpans => otlp::parse(c).map(Self::Signals),
            _ => transcript::Line::parse(c).map(Self::Line),
        }
    }

    /// False where the record may be of another format, as when files were joined with `cat`.
    fn fits(&self, format: Format) -> bool {
        match self {
            Self::Line(line) => line.fits(format),
            Self::Hook(hook) => hook.session.is_some() && hook.is_event(),
            Self::Signals(signals) => !signals.is_empty(),
        }
    }
}

impl<'a> Reader<'a> {
    pub fn read(&mut self, chunk: &'a Chunk) {
        let text = simdutf8::basic::from_utf8(&chunk.data);
        if text.is_err() {
            let lines = chunk.data.split(|&byte| byte == b'\n').zip(chunk.first_line..);
            // A file that is cut inside a character is reported as cut.
            for (_, line) in
                lines.filter(|(line, _)| str::from_utf8(line).is_err_and(|error| error.error_len().is_some()))
            {
                self.problems.report(
                    Problem::InvalidUtf8,
                    &chunk.file,
                    Some(line),
                    "not UTF-8; read with replacement characters",
                );
            }
        }
        if chunk.format == Format::Messages {
            return self.read_messages(chunk);
        }
        let mut frames = text.map_or_else(|_| chunk.frames(), |text| Frames::of_text(text, chunk.first_line));
        let (first, mut damaged_line) = (self.records.len(), 0);
        if chunk.format == Format::Transcript {
            self.records.reserve(chunk.data.len().min(1 << 24) / TYPICAL_LINE);
        }
        self.lines = transcript::State::default();
        let is_record = |json: &[u8]| Glance::format_of(json) == Some(chunk.format);
        while let Some((frame, decoded)) = frames.next(|c| Decoded::parse(chunk.format, c), is_record) {
            let raw = &chunk.data[frame.range];
            match decoded {
                Ok(decoded) => self.add(chunk, raw, frame.line, decoded),
                Err(cause) if std::mem::replace(&mut damaged_line, frame.line) != frame.line => {
                    self.problems.report(Problem::SkippedLines, &chunk.file, Some(frame.line), cause);
                    if let Some(before) = self.records[first..].last_mut()
                        && !matches!(before.facts.last(), Some(Fact::Damage))
                    {
                        before.add(Fact::Damage);
                    }
                }
                Err(_) => {}
            }
        }
        if let (Some(meta), Some(record)) =
            (&chunk.sidecar, self.records[first..].iter_mut().find(|record| record.agent.is_some()))
        {
            let text = |key| meta.get(key).map(|text| text.into_owned());
            let id = record.agent.as_deref().unwrap_or_default().to_owned();
            let agent = Agent { id, kind: text("agentType"), description: text("description"), ..Agent::default() };
            record.add(Fact::Agent { agent: Box::new(agent), call: text("toolUseId").map(Into::into) });
        }
    }

    fn add(&mut self, chunk: &'a Chunk, raw: &'a [u8], line: u32, mut decoded: Decoded<'a>) {
        let mut format = chunk.format;
        if !decoded.fits(format)
            && let Some(other) = Glance::format_of(raw).filter(|&other| other != format && other != Format::Messages)
            && let Ok(again) = Decoded::parse(other, &mut Cursor::new(raw))
        {
            (format, decoded) = (other, again);
        }
        let record = Record::new(format, chunk.source(raw, line));
        match decoded {
            Decoded::Line(line) => self.add_line(chunk, record, line),
            Decoded::Hook(hook) => self.add_hook(chunk, record, *hook, raw),
            Decoded::Signals(signals) => self.add_signals(chunk, line, signals),
        }
    }

    pub fn finish(mut self) -> (Vec<Record<'a>>, Problems) {
        self.finish_telemetry();
        self.finish_hooks();
        (self.records, self.problems)
    }

    fn time(&mut self, text: Option<&str>, source: &Source) -> Option<Time> {
        let text = text?;
        Time::parse(text).or_else(|| {
            let local = Time::parse_civil(text, &jiff::tz::TimeZone::system());
            match local {
                Some(_) => self.problems.add(Problem::TimesWithoutZone, 1),
                None => {
                    let cause =
                        format!("`{}` is not an ISO 8601, RFC 2822 or Unix time", crate::text::excerpt(text, 40));
                    self.problems.report(Problem::UnreadableTimes, &source.file, Some(source.line), cause);
                }
            }
            local
        })
    }
}

/// The session id of each run in a file of message lists.
pub(crate) fn run_ids(data: Bytes) -> Vec<String> {
    let chunk = Chunk { file: "".into(), format: Format::Messages, data, first_line: 1, session: None, sidecar: None };
    let mut reader = Reader::default();
    reader.read_messages(&chunk);
    reader.seen_runs.into_iter().collect()
}

/// An id in the shape of a UUID for something that has none.
pub(crate) fn derived_id(parts: &[&[u8]]) -> String {
    let hex = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(&parts.join(&0)));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
