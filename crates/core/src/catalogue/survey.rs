//! Looks at one file, with as little parsing as tells its format and its families.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memchr::memmem::Finder;

use super::input::{MAX_RECORD, is_packed, read_more, refuse_long_lines, search, too_long, unpack};
use super::part::{Part, key};
use super::sessions::Splitter;
use super::walk::{Reason, stem};
use crate::formats::{self, Glance};
use crate::json::Frames;
use crate::{Format, Problem, Problems};

const FIRST_READ: usize = 8 * 1024;
/// A file with this many records of no known format at its start is no trace.
const MAX_STRANGE_RECORDS: usize = 200;
const UUID_LENGTH: usize = 36;

pub(super) struct Survey<'a> {
    pub name: Arc<str>,
    pub path: Option<Arc<Path>>,
    pub reason: Reason,
    /// The start of the prompt id that is looked for.
    pub needle: Option<&'a Finder<'a>>,
    pub problems: &'a mut Problems,
}

/// What the first records of a file say.
#[derive(Default)]
struct Head {
    format: Option<Format>,
    keys: Vec<u128>,
    continues: Option<String>,
    sidechain: bool,
    /// More of the file would add nothing.
    settled: bool,
    damage: Option<(u32, String)>,
}

impl Head {
    fn of(data: &[u8]) -> Self {
        let (mut head, mut frames, mut strange) = (Self::default(), Frames::new(data, 1), 0);
        let mut is_fork = false;
        while !head.settled {
            let mut glance = Glance::default();
            let Some((frame, whole)) = frames.next(|c| glance.take(c), |json| Glance::format_of(json).is_some()) else {
                break;
            };
            let format = glance.format().filter(|&format| whole.is_ok() || format == Format::Messages);
            head.format = head.format.or(format);
            match (whole, head.format) {
                // The original may be gone while its hook log is not, and only a response names that session.
                (Ok(()), Some(Format::Transcript)) if is_fork => {
                    head.keys.extend(glance.made_in.as_deref().map(key));
                    head.settled = glance.is_response();
                }
                (Ok(()), Some(Format::Transcript)) => {
                    is_fork = glance.uuid.is_some() && glance.is_forked();
                    head.keys.extend(glance.session.iter().chain(&glance.uuid).map(|id| key(&**id)));
                    head.settled = glance.uuid.is_some() && !is_fork;
                    head.sidechain = glance.sidechain;
                    head.continues = glance.uuid.filter(|_| glance.has_parent && !glance.sidechain).map(Into::into);
                }
                (_, Some(format)) => head.settled = format != Format::Transcript,
                (whole, None) => {
                    head.damage = head.damage.or(whole.err().map(|cause| (frame.line, cause)));
                    strange += 1;
                    head.settled = strange == MAX_STRANGE_RECORDS;
                }
            }
        }
        head
    }
}

impl Survey<'_> {
    pub fn file(mut self, path: &Path) -> io::Result<Vec<Part>> {
        let (mut file, mut data) = (File::open(path)?, Vec::new());
        let mut ended = read_more(&mut file, &mut data, FIRST_READ)?;
        // A pipe, such as `<(command)`, can be read only once.
        let is_pipe = self.reason == Reason::Named && !file.metadata()?.is_file();
        let packed = is_packed(&data);
        if !is_pipe && self.reason != Reason::Named && !could_be_json(&data, packed) {
            return Ok(self.not_a_trace(Head::default(), &data));
        }
        if is_pipe || packed {
            file.read_to_end(&mut data)?;
            self.path = self.path.filter(|_| !is_pipe);
            return self.memory(data.into());
        }
        let mut head = Head::of(&data);
        while !head.settled && !ended {
            let room = MAX_RECORD.checked_sub(data.len()).filter(|&room| room > 0).ok_or_else(too_long)?;
            let more = room.min(data.len() * 7);
            ended = read_more(&mut file, &mut data, more)?;
            head = Head::of(&data);
        }
        match head.format {
            None => Ok(self.not_a_trace(head, &data)),
            Some(Format::Transcript) => {
                let candidate = match self.needle {
                    Some(needle) if !ended => {
                        search(&mut file, &data, needle.needle().len(), |block| needle.find(block).is_some())?
                    }
                    needle => needle.is_none_or(|needle| needle.find(&data).is_some()),
                };
                if !ended {
                    refuse_long_lines(&file)?;
                }
                Ok(vec![self.transcript(head, candidate)])
            }
            Some(Format::Messages) => {
                refuse_long_lines(&file)?;
                file.seek(SeekFrom::Start(data.len() as u64))?;
                file.read_to_end(&mut data)?;
                Ok(vec![self.message_lists(data.into())])
            }
            Some(format) => {
                let mut splitter = Splitter::new(format, self.needle);
                splitter.add_file(file, data)?;
                Ok(splitter.into_parts(|| self.part(format)))
            }
        }
    }

    pub fn memory(mut self, packed: Bytes) -> io::Result<Vec<Part>> {
        let (data, damage) = unpack(packed)?;
        if let Some(cause) = damage {
            self.problems.report(
                Problem::SkippedLines,
                &self.name,
                None,
                format!("the rest cannot be unpacked: {cause}"),
            );
        }
        let head = Head::of(&data);
        let mut parts = match head.format {
            None => self.not_a_trace(head, &data),
            Some(Format::Transcript) => {
                vec![self.transcript(head, self.needle.is_none_or(|needle| needle.find(&data).is_some()))]
            }
            Some(Format::Messages) => vec![self.message_lists(data.clone())],
            Some(format) => {
                let mut splitter = Splitter::new(format, self.needle);
                splitter.add_block(&data);
                splitter.into_parts(|| self.part(format))
            }
        };
        // A whole file can be unpacked again when its turn comes, so that not all are in memory at once.
        for part in parts.iter_mut().filter(|part| part.path.is_none() || !part.ranges.is_empty()) {
            part.held = Some(data.clone());
        }
        Ok(parts)
    }

    fn part(&self, format: Format) -> Part {
        Part {
            name: self.name.clone(),
            path: self.path.clone(),
            held: None,
            ranges: Vec::new(),
            format,
            reason: self.reason,
            session: None,
            keys: Vec::new(),
            continues: None,
            sidechain: false,
            candidate: true,
        }
    }

    fn transcript(&self, head: Head, candidate: bool) -> Part {
        let Head { mut keys, continues, sidechain, .. } = head;
        // A resumed copy may open with lines of the old session, so its own id is only in its name.
        keys.extend(self.path.as_deref().map(stem).filter(|stem| stem.len() == UUID_LENGTH).map(key));
        Part { keys, continues, sidechain, candidate, ..self.part(Format::Transcript) }
    }

    fn message_lists(&self, data: Bytes) -> Part {
        Part { keys: formats::run_ids(data).into_iter().map(key).collect(), ..self.part(Format::Messages) }
    }

    fn not_a_trace(&mut self, head: Head, data: &[u8]) -> Vec<Part> {
        match (self.reason, head.damage) {
            (Reason::Named, Some((line, cause))) => {
                self.problems.report(Problem::FilesNotTraces, &self.name, Some(line), cause)
            }
            (Reason::Named, None) if data.trim_ascii().is_empty() => {
                self.problems.report(Problem::FilesNotTraces, &self.name, None, "the file is empty");
            }
            (Reason::Named, None) => {
                self.problems.report(Problem::FilesNotTraces, &self.name, None, "no record is of a known format")
            }
            (Reason::InFolder, _) if !data.is_empty() => self.problems.add(Problem::FilesNotTraces, 1),
            _ => {}
        }
        Vec::new()
    }
}

/// Spares a folder's binaries and archives a closer look.
fn could_be_json(head: &[u8], packed: bool) -> bool {
    let unpacked = packed.then(|| unpack(Bytes::copy_from_slice(head)).map(|(text, _)| text).unwrap_or_default());
    let text = unpacked.as_deref().unwrap_or(head);
    text.contains(&b'{') && !text[..text.len().min(512)].contains(&0)
}
