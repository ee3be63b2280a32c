//! Trace text as it goes into a span or a slice: defused, masked, and then cut to size.

use obstrace_core::Payload;
use obstrace_core::text::{Secrets, defuse};
use serde_json::Value;

/// For a name, an id or a message.
const SHORT_BYTES: usize = 1000;

#[derive(Clone, Copy)]
pub struct Texts(pub Secrets);

impl Texts {
    pub fn short(self, text: &str) -> String {
        self.within(text, SHORT_BYTES)
    }

    pub fn within(self, text: &str, bytes: usize) -> String {
        cut(self.0.clean(text), bytes)
    }

    /// The value, or the start of its JSON as a string where it is too long.
    pub fn value(self, payload: &Payload, bytes: usize) -> Value {
        let mut value = payload.value();
        self.0.value(&mut value);
        let json = value.to_string();
        let shown = cut(defuse(&json).into_owned(), bytes);
        if shown == json { value } else { shown.into() }
    }
}

pub fn cut(text: String, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    if end == text.len() { text } else { format!("{}… [cut: {} more bytes]", &text[..end], text.len() - end) }
}
