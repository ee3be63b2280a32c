use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};
use serde::de::IgnoredAny;

pub(crate) type Text<'a> = Cow<'a, str>;
pub(crate) type Parsed<T = ()> = Result<T, Box<JiterError>>;

/// The one decoder of trace records. A value of an unexpected type is passed over, since every
/// client version changes some field's shape; only broken JSON is an error.
pub(crate) struct Cursor<'a> {
    data: &'a [u8],
    /// `data` again where it is known to be UTF-8, which spares each string the check; else empty.
    text: &'a str,
    /// Where `jiter` began within `data`.
    base: usize,
    jiter: Jiter<'a>,
}

impl<'a> Cursor<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self { data, text: "", base: 0, jiter: decoder(data) }
    }

    pub fn of_text(text: &'a str) -> Self {
        Self { text, ..Self::new(text.as_bytes()) }
    }

    pub fn offset(&self) -> usize {
        self.base + self.jiter.current_index()
    }

    /// The first byte of the next value.
    pub fn peek(&mut self) -> Parsed<u8> {
        Ok(self.jiter.peek()?.into_inner())
    }

    /// Calls `field` with each key; it must consume the value.
    pub fn object(&mut self, mut field: impl FnMut(&mut Self, &'a [u8]) -> Parsed) -> Parsed {
        if self.jiter.peek()? != Peek::Object {
            return self.skip();
        }
        let data = self.data;
        let mut key = self.jiter.next_object_bytes()?.map(|key| reborrow(data, key));
        while let Some(name) = key {
            field(self, name)?;
            key = self.jiter.next_key_bytes()?.map(|key| reborrow(data, key));
        }
        Ok(())
    }

    /// Calls `item` at each element; it must consume it.
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.jiter.peek()? != Peek::Array {
            return self.skip();
        }
        let mut next = self.jiter.known_array()?;
        while next.is_some() {
            item(self)?;
            next = self.jiter.array_step()?;
        }
        Ok(())
    }

    /// Reads one field of an object and passes over the others.
    pub fn field<T>(&mut self, name: &str, mut read: impl FnMut(&mut Self) -> Parsed<Option<T>>) -> Parsed<Option<T>> {
        let mut found = None;
        self.object(|c, key| if key == name.as_bytes() { read(c).map(|value| found = value) } else { c.skip() })?;
        Ok(found)
    }

    pub fn skip(&mut self) -> Parsed {
        let start = self.offset();
        self.jiter.next_skip().or_else(|error| self.skip_leniently(start, error))
    }

    /// jiter refuses half an emoji and deep nesting, which real traces hold; serde_json passes over both.
    /// It may read to the end of the data before it fails, so that is where its error is said to lie.
    #[cold]
    fn skip_leniently(&mut self, start: usize, error: JiterError) -> Parsed {
        use JsonErrorType::{LoneLeadingSurrogateInHexEscape, RecursionLimitExceeded, UnexpectedEndOfHexEscape};
        let JiterErrorType::JsonError(
            LoneLeadingSurrogateInHexEscape | UnexpectedEndOfHexEscape | RecursionLimitExceeded,
        ) = error.error_type
        else {
            return Err(error.into());
        };
        let mut values = serde_json::Deserializer::from_slice(&self.data[start..]).into_iter::<IgnoredAny>();
        if let Some(Err(cause)) = values.next() {
            let ended = JiterErrorType::JsonError(JsonErrorType::EofWhileParsingValue);
            let error_type = if cause.is_eof() { ended } else { error.error_type };
            return Err(JiterError { error_type, index: self.data.len() }.into());
        }
        self.base = start + values.byte_offset();
        self.jiter = decoder(&self.data[self.base..]);
        Ok(())
    }

    /// The next value's bytes, undecoded.
    pub fn raw(&mut self) -> Parsed<&'a [u8]> {
        self.spanning(Self::skip)
    }

    /// The bytes that `read` consumes.
    pub fn spanning(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed<&'a [u8]> {
        self.peek()?;
        let start = self.offset();
        read(self)?;
        Ok(&self.data[start..self.offset()])
    }

    pub fn string(&mut self) -> Parsed<Option<Text<'a>>> {
        let raw = self.raw()?;
        Ok(self.decoded(raw))
    }

    /// `raw` must be the value that was just read.
    fn decoded(&self, raw: &'a [u8]) -> Option<Text<'a>> {
        let checked = self
            .text
            .get(self.offset() - raw.len()..self.offset())
            .and_then(|text| text.strip_prefix('"')?.strip_suffix('"'));
        checked.filter(|text| !has_escape(text.as_bytes())).map(Cow::Borrowed).or_else(|| decode_string(raw))
    }

    /// A string's content, or a number or boolean as written. Loggers disagree on which they quote.
    pub fn scalar(&mut self) -> Parsed<Option<Text<'a>>> {
        let raw = self.raw()?;
        Ok(match raw[0] {
            b'"' => self.decoded(raw),
            b'{' | b'[' | b'n' => None,
            _ => Some(String::from_utf8_lossy(raw)),
        })
    }

    pub fn number(&mut self) -> Parsed<Option<f64>> {
        if self.jiter.peek()?.is_num() {
            return Ok(Some(self.jiter.next_float()?).filter(|number| number.is_finite()));
        }
        Ok(self.scalar()?.and_then(|text| text.parse().ok()).filter(|number: &f64| number.is_finite()))
    }

    /// A count or a number of milliseconds, capped so that no sum of them overflows.
    pub fn count(&mut self) -> Parsed<Option<u64>> {
        Ok(self.number()?.map(|number| (number.min(1e12) + 0.5) as u64))
    }

    pub fn flag(&mut self) -> Parsed<bool> {
        Ok(matches!(self.raw()?, b"true" | b"\"true\""))
    }
}

/// Python's `json` module writes `NaN` and `Infinity`.
fn decoder(data: &[u8]) -> Jiter<'_> {
    Jiter::new(data).with_allow_inf_nan()
}

/// jiter ties a slice of its input to its own borrow; this gives it the input's lifetime.
fn reborrow<'a>(data: &'a [u8], part: &[u8]) -> &'a [u8] {
    &data[part.as_ptr().addr() - data.as_ptr().addr()..][..part.len()]
}

/// Without an early exit this compiles to a few vector instructions, which on an id beats a call to memchr.
fn has_escape(text: &[u8]) -> bool {
    text.iter().fold(false, |found, &byte| found | (byte == b'\\'))
}

/// Decodes a JSON string, with U+FFFD for whatever is not Unicode.
pub(super) fn decode_string(raw: &[u8]) -> Option<Text<'_>> {
    let inner = raw.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    if !has_escape(inner) {
        return Some(str::from_utf8(inner).map_or_else(|_| String::from_utf8_lossy(inner), Cow::Borrowed));
    }
    let strict = Jiter::new(raw).next_str().map(str::to_owned).ok();
    strict.or_else(|| serde_json::from_str(&repair(raw)).ok()).map(Cow::Owned)
}

/// The same JSON with `null` for `NaN` and `Infinity`.
pub(super) fn without_nan(json: &str) -> Cow<'_, str> {
    crate::text::regex!(r#"("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#)
        .replace_all(json, |found: &regex::Captures<'_>| found.get(1).map_or("null", |text| text.as_str()).to_owned())
}

/// The same JSON with invalid UTF-8 and lone surrogates replaced by U+FFFD.
pub(super) fn repair(raw: &[u8]) -> String {
    let escapes = crate::text::regex!(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})");
    let keep_or_replace =
        |found: &regex::Captures<'_>| if found.get(1).is_some() { "\u{fffd}" } else { &found[0] }.to_owned();
    escapes.replace_all(&String::from_utf8_lossy(raw), keep_or_replace).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_an_emoji_and_deep_nesting_cost_nothing() {
        let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
        let json = format!(r#"{{"a":"x\ud83d","b":["\udc00 \ud83d\n"],"c":{deep},"d":"\ud83d\ude00\\ud83d"}}"#);
        let mut seen = Vec::new();
        Cursor::new(json.as_bytes()).object(|c, _| c.string().map(|text| seen.push(text))).unwrap();
        assert_eq!(seen, [Some("x\u{fffd}".into()), None, None, Some("😀\\ud83d".into())]);
    }
}
