//! Getting a file's text: plain, gzipped or UTF-16, from disk or from memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bytes::Bytes;

/// The most that a gzipped or UTF-16 input may unpack to, as it is held in memory.
const MAX_UNPACKED: u64 = 500_000_000;
/// The longest record.
pub(super) const MAX_RECORD: usize = 256_000_000;

/// Something to read traces from.
#[derive(Clone, Debug)]
pub enum Input {
    /// A file, or a folder to search.
    Path(PathBuf),
    /// The content of a file, such as standard input, and the name to show for it.
    Memory { name: String, data: Bytes },
}

impl<P: AsRef<Path>> From<P> for Input {
    fn from(path: P) -> Self {
        Self::Path(path.as_ref().to_owned())
    }
}

/// Gzip, or a byte-order mark of UTF-16.
pub(super) fn is_packed(head: &[u8]) -> bool {
    matches!(head, [0x1f, 0x8b, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// The content as UTF-8. A gzip stream that is cut short gives what it holds, and the cause beside it.
pub(super) fn unpack(data: Bytes) -> io::Result<(Bytes, Option<io::Error>)> {
    if !is_packed(&data) {
        return Ok((data, None));
    }
    let unzipped: Box<dyn Read> =
        if data[0] == 0x1f { Box::new(flate2::read::MultiGzDecoder::new(&data[..])) } else { Box::new(&data[..]) };
    let mut text = Vec::new();
    let damage = encoding_rs_io::DecodeReaderBytes::new(unzipped).take(MAX_UNPACKED + 1).read_to_end(&mut text).err();
    match damage {
        Some(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(error),
        _ if text.len() as u64 > MAX_UNPACKED => {
            Err(io::Error::other("it unpacks to more than 500 MB; unpack it to a UTF-8 file first"))
        }
        _ => Ok((text.into(), damage)),
    }
}

/// Appends up to `more` bytes, and says whether the end was reached.
pub(super) fn read_more(file: impl Read, buffer: &mut Vec<u8>, more: usize) -> io::Result<bool> {
    buffer.try_reserve(more)?;
    Ok(file.take(more as u64).read_to_end(buffer)? < more)
}

pub(super) fn too_long() -> io::Error {
    io::Error::other("a line or JSON document in it is longer than 256 MB; remove that one, or write a record a line")
}

/// Refuses a file with an overlong line before it is loaded. Such a line spans several of the places that are probed,
/// so an ordinary file costs a few small reads.
pub(super) fn refuse_long_lines(file: &File) -> io::Result<()> {
    const STRIDE: u64 = 1_000_000;
    let (length, most) = (file.metadata()?.len(), MAX_RECORD as u64);
    let (mut reader, mut at) = (BufReader::new(file), 0);
    while length.saturating_sub(at) > most {
        reader.seek(SeekFrom::Start(at))?;
        let rest_of_line = reader.by_ref().take(most + 2).skip_until(b'\n')? as u64;
        if rest_of_line > most + 1 {
            return Err(too_long());
        }
        at += rest_of_line + STRIDE;
    }
    Ok(())
}

/// A file that a person wrote, as an editor or PowerShell saved it: UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
    io::read_to_string(decoder.utf8_passthru(true).strip_bom(true).build(File::open(path)?))
}

/// Shows the rest of a file to `found` in blocks that overlap by `overlap` bytes, until it says yes.
pub(super) fn search(
    file: &mut File,
    before: &[u8],
    overlap: usize,
    mut found: impl FnMut(&[u8]) -> bool,
) -> io::Result<bool> {
    thread_local!(static BLOCK: std::cell::RefCell<Vec<u8>> = std::cell::RefCell::new(vec![0; 128 * 1024]));
    if found(before) {
        return Ok(true);
    }
    BLOCK.with_borrow_mut(|block| {
        let overlap = overlap.min(block.len() / 2);
        let mut kept = overlap.min(before.len());
        block[..kept].copy_from_slice(&before[before.len() - kept..]);
        loop {
            let filled = kept + file.read(&mut block[kept..])?;
            if filled == kept || found(&block[..filled]) {
                return Ok(filled != kept);
            }
            kept = overlap.min(filled);
            block.copy_within(filled - kept..filled, 0);
        }
    })
}
