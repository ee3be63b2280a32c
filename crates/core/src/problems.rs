use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

const MAX_DETAILS: usize = 20;

/// Something that was skipped or guessed while reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    UnreadableFiles,
    SkippedLines,
    UnreadableTimes,
    InvalidUtf8,
    FilesNotTraces,
    UnknownRecords,
    UnknownFields,
    TimesWithoutZone,
    RestampedLines,
    ResultsWithoutCall,
    AgentsWithoutCall,
    PromptsWithoutResponse,
}

crate::text::display_as_serialized!(Problem);

/// Where one problem lies, and its cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Detail {
    pub problem: Problem,
    pub file: String,
    pub line: Option<u32>,
    pub cause: String,
}

impl std::fmt::Display for Detail {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

/// Problems counted by name, with the place of the first few that lost data.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    counts: BTreeMap<Problem, u64>,
    details: Vec<Detail>,
}

impl Problems {
    pub fn count(&self, problem: Problem) -> u64 {
        self.counts.get(&problem).copied().unwrap_or(0)
    }

    pub fn counts(&self) -> impl Iterator<Item = (Problem, u64)> {
        self.counts.iter().map(|(&problem, &count)| (problem, count))
    }

    pub fn details(&self) -> &[Detail] {
        &self.details
    }

    pub fn merge(&mut self, other: Self) {
        for (problem, count) in other.counts {
            self.add(problem, count);
        }
        self.details.extend(other.details);
        self.details.sort();
        self.details.truncate(MAX_DETAILS);
    }

    pub(crate) fn add(&mut self, problem: Problem, count: u64) {
        if count > 0 {
            *self.counts.entry(problem).or_default() += count;
        }
    }

    pub(crate) fn report(&mut self, problem: Problem, file: &str, line: Option<u32>, cause: impl ToString) {
        self.add(problem, 1);
        if self.details.len() < MAX_DETAILS {
            self.details.push(Detail { problem, file: file.to_owned(), line, cause: cause.to_string() });
        }
    }
}

impl Serialize for Problems {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.counts.serialize(serializer)
    }
}
