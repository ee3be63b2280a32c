//! Splits a hook log, a stream or an OTLP export into the byte ranges of each session in it.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use memchr::memmem::{self, Finder};

use super::input::{MAX_RECORD, read_more, too_long};
use super::part::{Part, key};
use crate::Format;
use crate::formats::Glance;
use crate::json::Frames;

const BLOCK: usize = 1024 * 1024;

#[derive(Default)]
struct Session {
    ranges: Vec<(Range<usize>, u32)>,
    holds_needle: bool,
    /// Its prompts have recorded ids, so a byte search can rule it out.
    names_prompts: bool,
}

pub(super) struct Splitter<'a> {
    format: Format,
    needle: Option<&'a Finder<'a>>,
    sessions: Vec<(Arc<str>, Session)>,
    index: HashMap<Arc<str>, usize>,
    /// The sessions of the last record. One that names none, or is damaged, goes with them.
    current: Vec<usize>,
    offset: usize,
    line: u32,
    content: xxhash_rust::xxh3::Xxh3,
}

impl<'a> Splitter<'a> {
    pub fn new(format: Format, needle: Option<&'a Finder<'a>>) -> Self {
        let (sessions, index, current, content) = Default::default();
        Self { format, needle, sessions, index, current, offset: 0, line: 1, content }
    }

    /// Reads in blocks that end where a record begins a line, so that memory does not grow with the file.
    pub fn add_file(&mut self, mut file: File, mut buffer: Vec<u8>) -> io::Result<()> {
        let is_array = buffer.trim_ascii_start().starts_with(b"[");
        loop {
            let more = BLOCK.max(buffer.len() / 2);
            if read_more(&mut file, &mut buffer, more)? {
                self.add_block(&buffer);
                return Ok(());
            }
            match memmem::rfind(&buffer, b"\n{").filter(|_| !is_array) {
                Some(end) => {
                    self.add_block(&buffer[..=end]);
                    buffer.drain(..=end);
                }
                None if buffer.len() > MAX_RECORD => return Err(too_long()),
                None => {}
            }
        }
    }

    pub fn add_block(&mut self, block: &[u8]) {
        let (mut frames, format) = (Frames::new(block, self.line), self.format);
        loop {
            let mut glance = Glance::default();
            let Some((frame, _)) = frames.next(|c| glance.take(c), |json| Glance::format_of(json) == Some(format))
            else {
                break;
            };
            let named: Vec<usize> = glance.session.iter().chain(&glance.sessions).map(|id| self.session(id)).collect();
            let goes_on = named.is_empty() || named == self.current;
            if !goes_on {
                self.current = named;
            }
            if self.sessions.is_empty() {
                self.content.update(&block[frame.range.clone()]);
            }
            let holds_needle = self.needle.is_some_and(|needle| needle.find(&block[frame.range.clone()]).is_some());
            let range = self.offset + frame.range.start..self.offset + frame.range.end;
            for &index in &self.current {
                let session = &mut self.sessions[index].1;
                session.holds_needle |= holds_needle;
                session.names_prompts |= glance.names_prompt;
                match session.ranges.last_mut() {
                    Some((last, _)) if goes_on => last.end = range.end,
                    // What comes before the first session's name goes with it.
                    None if index == 0 => session.ranges.push((0..range.end, 1)),
                    _ => session.ranges.push((range.clone(), frame.line)),
                }
            }
        }
        self.offset += block.len();
        self.line = frames.line();
    }

    fn session(&mut self, id: &str) -> usize {
        self.index.get(id).copied().unwrap_or_else(|| {
            self.index.insert(id.into(), self.sessions.len());
            self.sessions.push((id.into(), Session::default()));
            self.sessions.len() - 1
        })
    }

    pub fn into_parts(self, blank: impl Fn() -> Part) -> Vec<Part> {
        if self.sessions.is_empty() {
            return vec![Part { keys: vec![self.content.digest128()], ..blank() }];
        }
        let alone = self.sessions.len() == 1;
        let part = |(id, session): (Arc<str>, Session)| Part {
            ranges: if alone { Vec::new() } else { session.ranges },
            keys: vec![key(&*id)],
            session: (!alone).then_some(id),
            candidate: self.needle.is_none() || session.holds_needle || !session.names_prompts,
            ..blank()
        };
        self.sessions.into_iter().map(part).collect()
    }
}
