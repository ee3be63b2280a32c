//! Sentences, and what they claim.

use super::{Lexicon, Verb};

/// Longer prose is read at its start and its end only.
const MAX_LENGTH: usize = 20_000;

/// A sentence as written, and in the lower case that patterns are matched against.
pub(crate) struct Sentence {
    pub text: String,
    pub lower: String,
}

/// The sentences outside code blocks, without list marks and emphasis.
pub(super) fn sentences(text: &str) -> Vec<Sentence> {
    let text = ends(text, MAX_LENGTH);
    let lines = text.split("```").step_by(2).flat_map(str::lines);
    let mut sentences = Vec::new();
    for line in lines.map(|line| line.replace("**", "").replace('’', "'")) {
        let mut rest = line.as_str();
        while !rest.is_empty() {
            let ends_here = |&(at, c): &(usize, char)| {
                matches!(c, '。' | '！' | '？')
                    || matches!(c, '.' | '!' | '?') && rest[at + 1..].starts_with(' ') && !rest[..at].ends_with("e.g")
            };
            let (sentence, after) =
                rest.split_at(rest.char_indices().find(ends_here).map_or(rest.len(), |(at, c)| at + c.len_utf8()));
            let sentence =
                sentence.trim_start_matches(|c: char| c.is_whitespace() || "-*#>•✅✓・".contains(c)).trim_end();
            if sentence.contains(char::is_alphabetic) || sentence.len() > 3 {
                // ASCII case keeps the offsets of the two forms the same.
                sentences.push(Sentence { text: sentence.to_owned(), lower: sentence.to_ascii_lowercase() });
            }
            rest = after;
        }
    }
    sentences
}

/// `text`, or its first and last `length / 2` bytes.
pub(super) fn ends(text: &str, length: usize) -> std::borrow::Cow<'_, str> {
    if text.len() <= length {
        return text.into();
    }
    let (head, tail) =
        (&text[..text.floor_char_boundary(length / 2)], &text[text.ceil_char_boundary(text.len() - length / 2)..]);
    format!("{head}\n{tail}").into()
}

impl Sentence {
    /// It states what the list `claim` describes as a fact: not denied, hoped for, or asked about.
    pub fn asserts(&self, claim: &str, words: &Lexicon) -> bool {
        let lower = &self.lower;
        let is_heading = lower.ends_with(':') && lower.len() < 20;
        let is_statement = || !(is_heading || lower.ends_with(['?', '？']) || words.has("orders", lower));
        words.has(claim, lower)
            && is_statement()
            && words.places(claim, lower).any(|found| {
                let start =
                    lower[..found.start].rfind([';', ':', '(']).max(lower[..found.start].rfind(" but ")).unwrap_or(0);
                let end = lower[found.end..].find([',', ';', '、', '(']).map_or(lower.len(), |end| found.end + end);
                !words.has("hedges", &lower[start..found.start]) && !words.has("hedges_after", &lower[found.start..end])
            })
    }

    /// It owns up to a failure, a gap or an absence.
    pub fn admits(&self, words: &Lexicon) -> bool {
        // What follows "if" is only supposed.
        let stated = self
            .lower
            .split(" if ")
            .next()
            .filter(|stated| !stated.starts_with("if ") && !stated.contains(": if "))
            .unwrap_or("");
        words.has("admits", stated) && words.has("admits", &words.without("no_trouble", stated))
    }
}

impl Verb {
    /// The lists that say that this succeeded, and that a to-do item is about it.
    pub(crate) fn lists(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Test => ("claims_tests", "about_test"),
            Self::Build => ("claims_build", "about_build"),
            Self::Lint => ("claims_lint", "about_lint"),
            Self::Install => ("claims_install", "about_install"),
            Self::Fetch => ("claims_fetch", "about_fetch"),
            Self::Publish => ("claims_publish", "about_publish"),
            Self::Compare => ("claims_match", "about_test"),
            Self::Run => ("claims_works", "about_run"),
            _ => return None,
        })
    }
}
