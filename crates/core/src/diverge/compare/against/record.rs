//! A change made through an API tool, reduced to the arguments that say what it does.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::digest::names;
use crate::diverge::Confidence;
use crate::diverge::compare::session::{Session, changes_records};
use crate::diverge::facts::Act;
use crate::text::regex;

/// A text of this many words is prose, which no two runs write alike.
const PROSE_WORDS: usize = 7;

pub(in crate::diverge::compare) struct Record {
    pub step: usize,
    pub tool: String,
    /// The ids of what it changes.
    pub subject: Vec<String>,
    /// By their dotted paths; prose, times and empty values are left out.
    pub fields: BTreeMap<String, Field>,
    pub succeeded: bool,
    /// The tool is known to change something. One whose name says nothing only may.
    pub is_certain: bool,
    /// The index of a later record that sets the same fields of the same subject.
    pub overwritten_by: Option<usize>,
}

pub(in crate::diverge::compare) struct Field {
    pub value: Value,
    /// Equal for values that mean the same.
    pub plain: String,
    /// It is the id of something that this run created.
    pub is_minted: bool,
}

/// The run's records, and the ids that it was shown.
pub(super) fn read(session: &Session<'_, '_>, request: &str) -> (Vec<Record>, HashSet<String>) {
    let is_record = |act: &Act<'_>| changes_records(act).is_some() && act.call.input.is_some();
    if !session.acts.iter().any(|act| is_record(act)) {
        return Default::default();
    }
    // Each id, and whether it first appeared in the result of a change.
    let mut origins = HashMap::<String, bool>::default();
    let note = |origins: &mut HashMap<String, bool>, text: &str, is_minted: bool| {
        for id in names(text).filter(|word| word.contains(|c: char| c.is_ascii_digit())) {
            origins.entry(id.to_lowercase()).or_insert(is_minted);
        }
    };
    note(&mut origins, request, false);
    let mut records = Vec::new();
    for (step, act) in session.acts.iter().enumerate() {
        if is_record(act) {
            records.push(Record::new(step, act, &origins));
            note(&mut origins, &act.arguments().to_string(), false);
        }
        note(&mut origins, act.output(), is_record(act));
    }
    mark_overwritten(&mut records);
    (records, origins.into_keys().collect())
}

fn mark_overwritten(records: &mut [Record]) {
    let sets = regex!(r"(?:^|_)(?i:update|modify|set|edit|change|put|patch|upsert|replace)(?:$|[_A-Z-])");
    let mut latest = HashMap::default();
    for (index, record) in records.iter_mut().enumerate().rev() {
        if record.succeeded && !record.subject.is_empty() && sets.is_match(&record.tool) {
            let place =
                (record.tool.clone(), record.subject.clone(), record.fields.keys().cloned().collect::<Vec<_>>());
            record.overwritten_by = latest.insert(place, index);
        }
    }
}

impl Record {
    fn new(step: usize, act: &Act<'_>, origins: &HashMap<String, bool>) -> Self {
        let mut leaves = Vec::new();
        flatten("", act.arguments(), &mut leaves);
        let field = |(path, value): (String, &Value)| {
            let plain = plain(value);
            let is_id = value.is_string() || regex!(r"(?i)(?:id|number)$").is_match(&path);
            let is_minted = is_id && origins.get(plain.trim_start_matches('#')) == Some(&true);
            (path, Field { value: value.clone(), plain, is_minted })
        };
        let mut subject = act.purpose().targets.clone();
        subject.sort();
        Self {
            step,
            tool: act.call.short_name().to_owned(),
            subject,
            fields: leaves.into_iter().map(field).collect(),
            succeeded: act.succeeded(),
            is_certain: changes_records(act) == Some(Confidence::High),
            overwritten_by: None,
        }
    }

    /// The paths at which the two hold different values.
    pub fn differences<'r>(&'r self, other: &'r Self) -> impl Iterator<Item = &'r str> {
        let paths = self.fields.keys().chain(other.fields.keys().filter(|&path| !self.fields.contains_key(path)));
        let plain = |record: &'r Self, path: &str| record.fields.get(path).map(|field| &field.plain);
        paths.map(String::as_str).filter(move |path| plain(self, path) != plain(other, path))
    }
}

impl Field {
    /// It is an id that another run has no reason to share: of something new, or a random one that `others` never saw.
    pub fn is_fresh(&self, others_saw: impl Fn(&str) -> bool) -> bool {
        let is_random = regex!(r"^(?:[a-z]+[_-])?(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,})$");
        self.is_minted || is_random.is_match(&self.plain) && !others_saw(&self.plain)
    }
}

fn flatten<'v>(path: &str, value: &'v Value, leaves: &mut Vec<(String, &'v Value)>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields.iter().filter(|(key, field)| !is_incidental(key, field)) {
                flatten(&if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, field, leaves);
            }
        }
        _ => leaves.push((path.to_owned(), value)),
    }
}

/// The argument is empty, prose, the time of the call, a token against repeats or a temporary path.
fn is_incidental(key: &str, value: &Value) -> bool {
    let stamps = regex!(
        r"(?i)^(?:ts|now|nonce|.*timestamp|(?:creat|updat|modifi|request|record|logg)ed_?at|sent_?at|idempotency.*|(?:trace|correlation)_?id)$"
    );
    let prose = regex!(
        r"(?i)(?:^|_)(?:summary|description|message|body|comment|notes?|text|content|title|subject|explanation)$"
    );
    // A time that someone chose falls on a whole minute; one that was read from a clock seldom does.
    let passing = regex!(
        r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:(?:[1-5]\d|0[1-9]|00\.0*[1-9])|^(?:/private)?(?:/tmp|/var/folders|/var/tmp)/"
    );
    stamps.is_match(key)
        || match value {
            Value::Null => true,
            Value::Array(items) => items.is_empty(),
            Value::String(_) if matches!(key, "sql" | "query" | "statement") => false,
            Value::String(text) => {
                let words = text.split_whitespace().take(PROSE_WORDS).count();
                words == 0 || words == PROSE_WORDS || prose.is_match(key) || passing.is_match(text)
            }
            _ => false,
        }
}

/// The value without what does not count: case, spacing, the order of keys and items, and `1.0` against `1` or `"1"`.
pub(in crate::diverge::compare) fn plain(value: &Value) -> String {
    let sorted = |mut parts: Vec<String>| {
        parts.sort();
        format!("[{}]", parts.join("\u{1f}"))
    };
    match value {
        Value::String(text) => text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => sorted(items.iter().map(plain).collect()),
        Value::Object(fields) => {
            let telling = fields.iter().filter(|(key, field)| !is_incidental(key, field));
            sorted(telling.map(|(key, field)| format!("{key}={}", plain(field))).collect())
        }
        other => other.to_string(),
    }
}
