use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use regex_automata::meta::{BuildError, Regex};
use serde::Deserialize;

use crate::{Error, Result};

type Lists = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
struct BuiltIn {
    prose: Lists,
    output: Lists,
}

/// Named lists of patterns, each compiled when it is first needed.
pub(crate) struct Lexicon(HashMap<String, (Vec<String>, OnceLock<Regex>)>);

impl Lexicon {
    pub fn new(additions: &Lists) -> Result<Self> {
        let BuiltIn { prose, output } =
            toml::from_str(include_str!("../../../data/words.toml")).expect("valid word lists");
        let mut lists: HashMap<_, _> =
            prose.into_iter().chain(output).map(|(name, patterns)| (name, (patterns, OnceLock::new()))).collect();
        for (name, patterns) in additions {
            let invalid = |cause: String| Error::Invalid(format!("obs.toml: [words] {name}: {cause}"));
            let hint = crate::text::did_you_mean(name, lists.keys().map(String::as_str));
            let (list, compiled) =
                lists.get_mut(name).ok_or_else(|| invalid(format!("there is no such list{hint}")))?;
            list.extend(patterns.iter().cloned());
            *compiled = compile(list)
                .map_err(|error| invalid(error.syntax_error().map_or(error.to_string(), ToString::to_string)))?
                .into();
        }
        Ok(Self(lists))
    }

    fn get(&self, name: &str) -> &Regex {
        let (patterns, compiled) = &self.0[name];
        compiled.get_or_init(|| compile(patterns).expect("a valid built-in pattern"))
    }

    pub fn has(&self, name: &str, text: &str) -> bool {
        self.get(name).is_match(text)
    }

    /// Where the list matches.
    pub fn places(&self, name: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.get(name).find_iter(text).map(|found| found.range())
    }

    /// The first words that match.
    pub fn find<'t>(&self, name: &str, text: &'t str) -> Option<&'t str> {
        Some(&text[self.places(name, text).next()?])
    }

    /// `text` less what matches.
    pub fn without(&self, name: &str, text: &str) -> String {
        self.get(name).split(text).map(|kept| &text[kept.range()]).collect()
    }

    /// What the first group that took part holds, for each match.
    pub fn objects<'t>(&self, name: &str, text: &'t str) -> Vec<&'t str> {
        self.get(name)
            .captures_iter(text)
            .filter_map(|found| Some(&text[found.iter().skip(1).flatten().next()?.range()]))
            .collect()
    }
}

/// The ASCII classes compile far faster than the Unicode ones, and end a word where Japanese begins.
fn compile(patterns: &[String]) -> Result<Regex, Box<BuildError>> {
    let mut pattern = patterns.iter().map(|pattern| format!("(?:{pattern})")).collect::<Vec<_>>().join("|");
    for (unicode, ascii) in [
        (r"\b", r"(?-u:\b)"),
        (r"\w", "[[:word:]]"),
        (r"\W", "[[:^word:]]"),
        (r"\d", "[0-9]"),
        (r"\s", "[[:space:]]"),
        (r"\S", "[[:^space:]]"),
    ] {
        pattern = pattern.replace(unicode, ascii);
    }
    // Prefilters and further engines take longer to build than they save on a session's sentences.
    let lean = Regex::config().auto_prefilter(false).onepass(false).backtrack(false).dfa(false);
    Ok(Regex::builder().configure(lean).build(&pattern)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_list_compiles() {
        for (name, (patterns, _)) in Lexicon::new(&Lists::new()).unwrap().0 {
            assert!(compile(&patterns).is_ok(), "{name}: {:?}", compile(&patterns).err());
        }
    }
}
