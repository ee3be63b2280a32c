//! The stretch of one file that belongs to one family.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;

use super::input::{read_text, unpack};
use super::walk::{Reason, stem};
use crate::formats::Chunk;
use crate::{Format, Payload};

pub(super) struct Part {
    pub name: Arc<str>,
    /// `None` for an input from memory.
    pub path: Option<Arc<Path>>,
    /// The text, where it cannot be read again from the path in pieces.
    pub held: Option<Bytes>,
    /// Byte ranges with their first line; none for the whole file.
    pub ranges: Vec<(Range<usize>, u32)>,
    pub format: Format,
    pub reason: Reason,
    pub session: Option<Arc<str>>,
    /// Parts that share a key are one family.
    pub keys: Vec<u128>,
    /// The uuid of its first line, if that line follows one which is not in this file.
    pub continues: Option<String>,
    pub sidechain: bool,
    /// It may hold the prompt that is looked for.
    pub candidate: bool,
}

pub(super) fn key(text: impl AsRef<[u8]>) -> u128 {
    xxhash_rust::xxh3::xxh3_128(text.as_ref())
}

impl Part {
    pub fn load(&self, chunks: &mut Vec<Chunk>) -> io::Result<()> {
        let chunk = |data, first_line| Chunk {
            file: self.name.clone(),
            format: self.format,
            data,
            first_line,
            session: self.session.clone(),
            sidecar: self.sidecar(),
        };
        match (&self.held, &self.path) {
            (Some(held), _) if self.ranges.is_empty() => chunks.push(chunk(held.clone(), 1)),
            (Some(held), _) => {
                chunks.extend(self.ranges.iter().map(|(range, line)| chunk(held.slice(range.clone()), *line)))
            }
            (None, Some(path)) if self.ranges.is_empty() => {
                chunks.push(chunk(unpack(std::fs::read(path)?.into())?.0, 1))
            }
            (None, Some(path)) => {
                let mut file = File::open(path)?;
                for (range, line) in &self.ranges {
                    let mut data = vec![0; range.len()];
                    file.seek(SeekFrom::Start(range.start as u64))?;
                    file.read_exact(&mut data).map_err(|error| match error.kind() {
                        io::ErrorKind::UnexpectedEof => io::Error::other("it shrank while it was being read"),
                        _ => error,
                    })?;
                    chunks.push(chunk(data.into(), *line));
                }
            }
            (None, None) => {}
        }
        Ok(())
    }

    fn sidecar(&self) -> Option<Payload> {
        let path = self.path.as_deref().filter(|_| self.sidechain)?;
        let sidecar = Some(path.with_file_name(format!("{}.meta.json", stem(path)))).filter(|path| path.is_file())?;
        let json = read_text(&sidecar).ok()?;
        Some(Payload::new(json.into()))
    }
}
