use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::diverge::facts::Act;

/// How often each text occurred. In JSON it is a list of [`Counted`], the most frequent first.
#[derive(Clone, Debug, Default)]
pub struct Tally(BTreeMap<String, Counted>);

/// A text, its count, and one event where it can be seen.
#[derive(Clone, Debug, Serialize)]
pub struct Counted {
    pub text: String,
    pub count: u64,
    pub prompt_id: String,
    pub n: u32,
}

impl Tally {
    pub(super) fn add(&mut self, text: &str, act: &Act<'_>) {
        self.add_alike(text.to_owned(), text, act);
    }

    /// Texts with the same key count together, and the first stands for all.
    pub(super) fn add_alike(&mut self, key: String, text: &str, act: &Act<'_>) {
        let first = || Counted { text: text.to_owned(), count: 0, prompt_id: act.tree.id.clone(), n: act.event.n };
        self.0.entry(key).or_insert_with(first).count += 1;
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, more) in other.0 {
            self.0.entry(key).and_modify(|known| known.count += more.count).or_insert(more);
        }
    }

    pub fn total(&self) -> u64 {
        self.0.values().map(|counted| counted.count).sum()
    }

    /// The most frequent first.
    pub fn ranked(&self) -> Vec<&Counted> {
        let mut ranked: Vec<_> = self.0.values().collect();
        ranked.sort_by_key(|counted| Reverse(counted.count));
        ranked
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.ranked().serialize(serializer)
    }
}
