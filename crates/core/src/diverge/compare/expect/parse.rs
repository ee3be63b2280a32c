//! Reads an expectation file, and says where it is wrong.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Budget, Call, Expectations, OtherWrites, VERSION};
use crate::text::{did_you_mean, regex};
use crate::{Error, Result};

struct Mistake {
    line: usize,
    cause: String,
}

impl Expectations {
    pub fn load(path: &Path) -> Result<Self> {
        let text =
            crate::catalogue::read_text(path).map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?;
        Self::parse(&text, &path.display().to_string())
    }

    /// Reads TOML, or JSON if the text starts with `{`. `name` stands for the file in errors.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        Self::read(text).map_err(|Mistake { line, cause }| {
            let quote = crate::text::excerpt(text.lines().nth(line.saturating_sub(1)).unwrap_or_default(), 100);
            Error::Invalid(format!("{name}:{line}: {cause}\n  {line} | {quote}"))
        })
    }

    fn read(text: &str) -> Result<Self, Mistake> {
        // A newer file is told by its version, and not by the first key that is unknown here.
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        if let Some(version) = decode::<Versioned>(text)?.version.filter(|version| !(1..=VERSION).contains(version)) {
            let cause = format!("this obs reads version {VERSION} of the format, not {version}; a newer obs may");
            return Err(Mistake { line: line_at(text, text.find("version").unwrap_or(0)), cause });
        }
        let file: Self = decode(text)?;
        let allowed = file.call.iter().enumerate().map(|(at, call)| ("call", at, call.fault(&file.call[..at])));
        let forbidden = file.forbid.iter().enumerate().map(|(at, call)| ("forbid", at, call.fault_as_forbidden()));
        if let Some((list, at, Some(cause))) = allowed.chain(forbidden).find(|(.., fault)| fault.is_some()) {
            return Err(Mistake { line: line_at(text, offset_of(text, list, at).unwrap_or(0)), cause });
        }
        let Budget { seconds, cost_usd, .. } = file.budget;
        if [seconds, cost_usd].into_iter().flatten().any(|limit| limit.is_nan() || limit < 0.0) {
            let line = line_at(text, text.find("budget").unwrap_or(0));
            return Err(Mistake { line, cause: "a budget is a number from 0 up".to_owned() });
        }
        let is_empty = file.call.is_empty() && file.forbid.is_empty() && file.answer_contains.is_empty();
        if is_empty && file.other_writes == OtherWrites::Allow && file.budget == Budget::default() {
            return Err(Mistake {
                line: 1,
                cause: "the file expects nothing; `obs expect GOOD` drafts one".to_owned(),
            });
        }
        Ok(file)
    }
}

impl Call {
    fn fault(&self, above: &[Self]) -> Option<String> {
        let names = || above.iter().filter_map(|call| call.name.as_deref());
        if self.tool.is_none() && self.does.is_none() {
            Some("this entry needs `tool` or `does`; `tool = \"*\"` matches every tool".to_owned())
        } else if let Some(max) = self.max.filter(|&max| max < self.min()) {
            Some(format!("`min` is {}, which is more than `max`, {max}; lower `min` or raise `max`", self.min()))
        } else if let Some(name) = self.name.as_deref().filter(|&name| names().any(|other| other == name)) {
            Some(format!("a call further up is named `{name}` too; rename one"))
        } else {
            let unknown = self.after.iter().find(|name| !names().any(|known| known == *name))?;
            Some(format!("no call further up has `name = \"{unknown}\"`{}", did_you_mean(unknown, names())))
        }
    }

    fn fault_as_forbidden(&self) -> Option<String> {
        let counts = self.min.is_some() || self.max.is_some() || self.name.is_some() || !self.after.is_empty();
        let cause = "a forbidden call takes no `min`, `max`, `name` or `after`; make it a `call`";
        counts.then(|| cause.to_owned()).or_else(|| self.fault(&[]))
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
}

fn decode<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    if is_json(text) {
        serde_json::from_str(text).map_err(|error| {
            let cause = regex!(r" at line \d+ column \d+$").replace(&error.to_string(), "").into_owned();
            Mistake { line: error.line(), cause: with_suggestion(&cause) }
        })
    } else {
        toml::from_str(text).map_err(|error| Mistake {
            line: line_at(text, error.span().map_or(0, |span| span.start)),
            cause: with_suggestion(error.message()),
        })
    }
}

/// serde quotes the unknown name first, and then those that it knows.
fn with_suggestion(cause: &str) -> String {
    let mut names = cause.split('`').skip(1).step_by(2);
    match names.next().filter(|_| cause.starts_with("unknown ")) {
        Some(typed) => {
            let hint = did_you_mean(typed, names);
            let cause = if hint.is_empty() { cause } else { cause.split(", expected").next().unwrap_or(cause) };
            cause.replace("unknown field", "unknown key").replace("unknown variant", "unknown value") + &hint
        }
        None if cause.ends_with("expected a sequence") => {
            format!("{cause}; write a list: [...], or [[...]] for a table")
        }
        None if cause.ends_with("expected a string") => format!("{cause}; put it in quotes"),
        None => cause
            .replace("usize", "a whole number from 0 up")
            .replace("u64", "a whole number from 0 up")
            .replace("f64", "a number"),
    }
}

/// Where an entry of the list `call` or `forbid` starts.
fn offset_of(text: &str, list: &str, index: usize) -> Option<usize> {
    if is_json(text) {
        type Raw<'t> = &'t serde_json::value::RawValue;
        let keys: std::collections::BTreeMap<String, Raw<'_>> = serde_json::from_str(text).ok()?;
        let entries: Vec<Raw<'_>> = serde_json::from_str(keys.get(list)?.get()).ok()?;
        Some(entries.get(index)?.get().as_ptr().addr() - text.as_ptr().addr())
    } else {
        let table = toml::de::DeTable::parse(text).ok()?;
        Some(table.get_ref().get(list)?.get_ref().as_array()?.get(index)?.span().start)
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}
