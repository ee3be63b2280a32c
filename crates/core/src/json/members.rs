//! Changing one member of a JSON object while every other byte stays as it was.

use std::ops::Range;

use super::{Cursor, Parsed};

/// Where each member of an object lies in its text.
pub(crate) struct Members<'a> {
    json: &'a [u8],
    all: Vec<Member<'a>>,
}

struct Member<'a> {
    key: &'a [u8],
    /// The key's opening quote.
    start: usize,
    value: Range<usize>,
}

impl<'a> Members<'a> {
    /// `json` must be an object.
    pub fn of(json: &'a [u8]) -> Parsed<Self> {
        let mut all = Vec::new();
        Cursor::new(json).object(|c, key| {
            let length = c.raw()?.len();
            let start = key.as_ptr().addr() - json.as_ptr().addr() - 1;
            all.push(Member { key, start, value: c.offset() - length..c.offset() });
            Ok(())
        })?;
        Ok(Self { json, all })
    }

    pub fn count(&self, key: &str) -> usize {
        self.all.iter().filter(|member| member.key == key.as_bytes()).count()
    }

    /// The line break and indentation before the first member.
    pub fn lead(&self) -> Option<&'a [u8]> {
        let before = &self.json[..self.all.first()?.start];
        Some(&before[before.trim_ascii_end().len()..])
    }

    /// The text with `key` set to `value`. A new member goes last, and is laid out as the first one is.
    pub fn with(&self, key: &str, value: &[u8]) -> Vec<u8> {
        if let Some(index) = self.position(key) {
            return self.splice(self.all[index].value.clone(), &[value]);
        }
        let lead = self.lead().unwrap_or_default();
        let name = format!("\"{key}\":{}", if lead.is_empty() { "" } else { " " });
        let (end, comma) = self.all.last().map_or((self.inside().start, ""), |last| (last.value.end, ","));
        self.splice(end..end, &[comma.as_bytes(), lead, name.as_bytes(), value])
    }

    pub fn without(&self, key: &str) -> Vec<u8> {
        let gone = match self.position(key) {
            None => 0..0,
            Some(0) => self.all.get(1).map_or(self.inside(), |next| self.all[0].start..next.start),
            Some(index) => self.all[index - 1].value.end..self.all[index].value.end,
        };
        self.splice(gone, &[])
    }

    fn position(&self, key: &str) -> Option<usize> {
        self.all.iter().rposition(|member| member.key == key.as_bytes())
    }

    /// What lies between the braces.
    fn inside(&self) -> Range<usize> {
        self.json.len() - self.json.trim_ascii_start().len() + 1..self.json.trim_ascii_end().len() - 1
    }

    fn splice(&self, range: Range<usize>, parts: &[&[u8]]) -> Vec<u8> {
        [&[&self.json[..range.start]], parts, &[&self.json[range.end..]]].concat().concat()
    }
}

/// Puts valid JSON on one line. It can hold a line break only between values, where a space means the same.
pub(crate) fn flatten(json: &mut [u8]) {
    if memchr::memchr2(b'\n', b'\r', json).is_some() {
        json.iter_mut().filter(|byte| matches!(byte, b'\n' | b'\r')).for_each(|byte| *byte = b' ');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_comes_and_goes_without_a_trace() {
        for (before, after) in [
            ("{}", r#"{"k":7}"#),
            (r#"{"a":1.50}"#, r#"{"a":1.50,"k":7}"#),
            ("{\r\n\t\"a\" : [1,  2]\r\n}\r\n", "{\r\n\t\"a\" : [1,  2],\r\n\t\"k\": 7\r\n}\r\n"),
        ] {
            assert_eq!(Members::of(before.as_bytes()).unwrap().with("k", b"7"), after.as_bytes());
            assert_eq!(Members::of(after.as_bytes()).unwrap().without("k"), before.as_bytes());
        }
        assert_eq!(Members::of(br#"{ "k": {}, "a": 1 }"#).unwrap().without("k"), br#"{ "a": 1 }"#);
    }
}
