use super::wire::{KeyValue, Value};
use crate::commands::export::texts::Texts;

/// The attributes of a span or event. A value that is unknown is left out.
#[derive(Clone)]
pub struct Attributes {
    texts: Texts,
    pub list: Vec<KeyValue>,
}

impl Attributes {
    pub fn new(texts: Texts) -> Self {
        Self { texts, list: Vec::new() }
    }

    pub fn value(&mut self, key: &str, value: Option<Value>) {
        self.list.extend(value.map(|value| KeyValue::new(key, value)));
    }

    /// A short text, which is masked here. Conventions name the same fact differently, hence several keys.
    pub fn text(&mut self, keys: &[&str], text: Option<impl ToString>) {
        self.masked(keys, text.map(|text| self.texts.short(&text.to_string())));
    }

    /// A text that is masked and cut already.
    pub fn masked(&mut self, keys: &[&str], text: Option<String>) {
        keys.iter().for_each(|key| self.value(key, text.clone().map(Value::Text)));
    }

    pub fn count(&mut self, key: &str, count: Option<impl TryInto<i64>>) {
        self.value(key, count.and_then(|count| count.try_into().ok()).map(Value::Integer));
    }

    /// Set only where it holds.
    pub fn flag(&mut self, key: &str, holds: bool) {
        self.value(key, holds.then_some(Value::Flag(true)));
    }
}
