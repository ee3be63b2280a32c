use std::ops::Range;

use jiter::{JiterError, JiterErrorType, JsonErrorType};
use memchr::{memchr, memchr_iter, memmem};

use super::{Cursor, Parsed};

const BOM: &[u8] = "\u{feff}".as_bytes();
/// How many objects in a damaged line are tried as the start of a record welded onto it.
const MAX_WELD_TRIES: usize = 100_000;

/// How many times over a file or a line may be read in vain, so that hostile input costs linear time.
const MAX_REREADS: usize = 16;

/// Where a record, or a damaged stretch, lies.
pub(crate) struct Frame {
    pub range: Range<usize>,
    pub line: u32,
    /// A top-level array opened just before it.
    pub opens_array: bool,
}

/// Finds the records of a file, be they one a line, indented, welded together or in an array.
pub(crate) struct Frames<'a> {
    data: &'a [u8],
    /// `data` again where it is known to be UTF-8; else empty.
    text: &'a str,
    at: usize,
    line: u32,
    /// How many more bytes may be read in vain before each record has to end on its own line.
    patience: usize,
}

impl<'a> Frames<'a> {
    pub fn new(data: &'a [u8], first_line: u32) -> Self {
        Self { data, text: "", at: 0, line: first_line, patience: data.len().saturating_mul(MAX_REREADS) }
    }

    pub fn of_text(text: &'a str, first_line: u32) -> Self {
        Self { text, ..Self::new(text.as_bytes(), first_line) }
    }

    /// Decodes the next record with `read`, or gives the cause of the damage there. After damage
    /// reading goes on at the next line, or at a whole record in the same line that `is_record` accepts.
    pub fn next<T>(
        &mut self,
        read: impl FnOnce(&mut Cursor<'a>) -> Parsed<T>,
        is_record: impl Fn(&[u8]) -> bool,
    ) -> Option<(Frame, Result<T, String>)> {
        let opens_array = self.pass_separators();
        let (start, line) = (self.at, self.line);
        let rest = if self.patience > 0 { &self.data[start..] } else { first_line(&self.data[start..]) };
        let mut cursor = self.text.get(start..start + rest.len()).map_or_else(|| Cursor::new(rest), Cursor::of_text);
        let record = match rest.first()? {
            b'{' => read(&mut cursor).map_err(|error| {
                self.patience = self.patience.saturating_sub(error.index);
                cause(&error)
            }),
            _ => Err("not a JSON object".to_owned()),
        };
        self.at += if record.is_ok() { cursor.offset() } else { self.damaged_length(is_record) };
        self.line = line.saturating_add(memchr_iter(b'\n', &self.data[start..self.at]).count() as u32);
        Some((Frame { range: start..self.at, line, opens_array }, record))
    }

    /// The line that reading has reached.
    pub fn line(&self) -> u32 {
        self.line
    }

    fn pass_separators(&mut self) -> bool {
        let mut opens_array = false;
        loop {
            match &self.data[self.at..] {
                [b'\n', ..] => self.line = self.line.saturating_add(1),
                [b'[', ..] => opens_array = true,
                [b' ' | b'\t' | b'\r' | b',' | b']' | 0x1e, ..] => {}
                rest if rest.starts_with(BOM) => self.at += BOM.len() - 1,
                _ => return opens_array,
            }
            self.at += 1;
        }
    }

    fn damaged_length(&self, is_record: impl Fn(&[u8]) -> bool) -> usize {
        let rest = &self.data[self.at..];
        let line = first_line(rest);
        if line.trim_ascii_end() == b"{" {
            // An indented record runs to the next one at the same depth.
            let before = &self.data[..self.at];
            let indent = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            let next = [b"\n", &before[self.at - indent..], b"{"].concat();
            return memmem::find(rest, &next).unwrap_or(rest.len());
        }
        let mut budget = line.len().saturating_mul(MAX_REREADS);
        let welded = memmem::find_iter(line, b"{\"").filter(|&at| at > 0).take(MAX_WELD_TRIES).find(|&at| {
            let mut cursor = Cursor::new(&line[at..]);
            let Some(read) = (budget > 0).then(|| cursor.skip()) else { return false };
            budget = budget.saturating_sub(read.as_ref().map_or_else(|error| error.index, |()| cursor.offset()));
            let ends_line = || matches!(line[at + cursor.offset()..].trim_ascii_start(), [] | [b'{', ..]);
            read.is_ok() && ends_line() && is_record(&line[at..])
        });
        welded.unwrap_or(line.len())
    }
}

fn first_line(data: &[u8]) -> &[u8] {
    &data[..memchr(b'\n', data).unwrap_or(data.len())]
}

fn cause(error: &JiterError) -> String {
    use JsonErrorType::{EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue};
    match &error.error_type {
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
        ) => "the file ends inside this record".to_owned(),
        other => format!("invalid JSON: {other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(text: &str) -> Vec<(u32, Option<u64>)> {
        let id = |c: &mut Cursor<'_>| c.field("id", Cursor::count);
        let is_record = |json: &[u8]| id(&mut Cursor::new(json)).is_ok_and(|id| id.is_some());
        let mut frames = Frames::new(text.as_bytes(), 1);
        std::iter::from_fn(|| frames.next(id, is_record)).map(|(frame, id)| (frame.line, id.ok().flatten())).collect()
    }

    #[test]
    fn layouts_give_the_same_records() {
        assert_eq!(ids("\u{feff}{\"id\":1}\r\n\r\n\u{feff}{\"id\":2}"), [(1, Some(1)), (3, Some(2))]);
        assert_eq!(ids("[\n {\n  \"id\": 1\n },\n {\"id\":2}\n]"), [(2, Some(1)), (5, Some(2))]);
    }

    #[test]
    fn damage_costs_only_its_own_record() {
        assert_eq!(ids("{\"id\":1,\"a\":\"cu{\"id\":2}\n{\"id\":3}"), [(1, None), (1, Some(2)), (2, Some(3))]);
        assert_eq!(ids("{\"id\":\n{\"id\":2}\n{\"id\":3}"), [(1, None), (2, Some(2)), (3, Some(3))]);
        assert_eq!(ids("{\n \"id\": oops,\n \"a\": {}\n}\n{\n \"id\": 2\n}"), [(1, None), (5, Some(2))]);
    }
}
