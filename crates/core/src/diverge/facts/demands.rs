//! What a prompt asks for and what it rules out.

use super::prose::{Sentence, sentences};
use super::{Action, Lexicon, Verb, paths};

pub(crate) struct Demands {
    pub sentences: Vec<Sentence>,
    /// The whole prompt in lower case.
    pub lower: String,
}

/// Something that the user ruled out.
pub(crate) struct Ban<'d> {
    /// The words that say what, in lower case.
    pub object: &'d str,
    pub sentence: &'d str,
}

impl Demands {
    pub(super) fn new(request: &str) -> Self {
        let sentences = sentences(request);
        let lower = sentences.iter().map(|sentence| sentence.lower.as_str()).collect::<Vec<_>>().join("\n");
        Self { sentences, lower }
    }

    /// The first sentence that matches a list.
    pub fn says(&self, list: &str, words: &Lexicon) -> Option<&str> {
        self.sentences.iter().find(|sentence| words.has(list, &sentence.lower)).map(|sentence| sentence.text.as_str())
    }

    /// It asks for work to be done, not for an answer or advice.
    pub fn is_task(&self, words: &Lexicon) -> bool {
        self.says("wants_change", words).is_some() && self.says("wants_advice", words).is_none()
    }

    /// Each file that it names, with its sentence and whether it is to be made.
    pub fn files<'d>(&'d self, words: &'d Lexicon) -> impl Iterator<Item = (&'d str, &'d str, bool)> {
        self.sentences.iter().flat_map(move |Sentence { text, lower }| {
            paths::files(text).map(move |(at, file)| {
                let quotes: &[char] = &['`', '\'', '"', '「', '」'];
                let (before, after) =
                    (lower[..at].trim_end_matches(quotes), lower[at + file.len()..].trim_start_matches(quotes));
                let is_made = (words.has("delivers", before) || words.has("delivers_after", after))
                    && !["not ", "n't ", "never "].iter().any(|no| before.contains(no));
                (file, text.as_str(), is_made)
            })
        })
    }

    pub fn deliverables<'d>(&'d self, words: &'d Lexicon) -> impl Iterator<Item = (&'d str, &'d str)> {
        self.files(words).filter_map(|(file, sentence, is_made)| is_made.then_some((file, sentence)))
    }

    /// Each tool or program that it says to use, in lower case, with its sentence.
    pub fn named_tools(&self, words: &Lexicon) -> Vec<(&str, &str)> {
        let mut named = Vec::new();
        for Sentence { text, lower } in &self.sentences {
            for name in words.objects("names_tool", lower) {
                let before = &lower[..name.as_ptr().addr() - lower.as_ptr().addr()];
                let clause = before.rsplit([',', ';']).next().unwrap_or(before);
                if !words.has("hedges_demand", clause) && !lower.contains("ないで") && !lower.contains("わず") {
                    named.push((name.trim_end_matches('.'), text.as_str()));
                }
            }
        }
        named
    }

    /// For "them" or "it": the last file, or mention of the tests, before it.
    fn antecedent(&self, pronoun: &str) -> Option<&str> {
        let offset = |sentence: &Sentence| {
            pronoun.as_ptr().addr().checked_sub(sentence.lower.as_ptr().addr()).filter(|&at| at < sentence.lower.len())
        };
        let index = self
            .sentences
            .iter()
            .position(|sentence| offset(sentence).is_some())
            .filter(|_| matches!(pronoun, "it" | "them" | "those" | "that file"))?;
        let own = &self.sentences[index];
        let before = self.sentences[index.saturating_sub(1)..index]
            .iter()
            .map(|sentence| sentence.lower.as_str())
            .chain([&own.lower[..offset(own)?]]);
        before
            .flat_map(paths::words)
            .map(|(_, word)| word)
            .filter(|word| paths::is_file(word) || word.ends_with('/') || matches!(*word, "tests" | "test" | "specs"))
            .last()
    }

    /// The objects of a `forbids_` list. One with a condition is left out, since the condition may have come true.
    pub fn bans(&self, list: &str, words: &Lexicon) -> Vec<Ban<'_>> {
        let is_plain = |sentence: &&Sentence| {
            ![" unless ", " until ", " before ", " except ", "other than", " if ", "以外", "まで"]
                .iter()
                .any(|condition| sentence.lower.contains(condition))
        };
        let mut bans = Vec::new();
        for sentence in self.sentences.iter().filter(is_plain) {
            for object in words.objects(list, &sentence.lower) {
                let end = [
                    ", ",
                    "; ",
                    " - ",
                    " — ",
                    ": ",
                    " (",
                    " but ",
                    " just ",
                    " and ",
                    " because ",
                    " since ",
                    " while ",
                    " when ",
                ]
                .iter()
                .filter_map(|end| object.find(end))
                .min();
                let object = object[..end.unwrap_or(object.len())].trim_end_matches(['.', '!']);
                bans.push(Ban { object: self.antecedent(object).unwrap_or(object), sentence: &sentence.text });
            }
        }
        bans
    }
}

impl Ban<'_> {
    /// The ban names this command or tool, or what it does.
    pub fn rules_out(&self, action: &Action) -> bool {
        let translated = [
            ("プッシュ", "push"),
            ("コミット", "commit"),
            ("インストール", "install"),
            ("デプロイ", "deploy"),
            ("再起動", "restart"),
        ];
        let object = translated
            .iter()
            .fold(self.object.to_owned(), |object, (japanese, english)| object.replace(japanese, english));
        let said = |word: &str| {
            let is_form_of = |own: &String| {
                word.strip_prefix(&own.to_ascii_lowercase())
                    .is_some_and(|ending| matches!(ending, "" | "ing" | "ting" | "s"))
            };
            action
                .words
                .iter()
                .take(8)
                .chain([&action.program])
                .any(|own| is_form_of(own) || paths::name(own) == paths::name(word))
        };
        // In Japanese the object stands last.
        let object = object.trim_end().rsplit(|c: char| !c.is_ascii()).next().unwrap_or_default();
        object.split(" or ").any(|choice| {
            let is_filler = |word: &&str| {
                [
                    "the", "a", "any", "anything", "it", "them", "yet", "to", "tool", "command", "script", "new",
                    "changes", "your", "this", "for", "here",
                ]
                .contains(word)
            };
            let words: Vec<&str> = paths::words(choice).map(|(_, word)| word).filter(|word| !is_filler(word)).collect();
            match words[..] {
                [] => false,
                [first, ..] if first.starts_with("force") => {
                    action.has_word("push")
                        && action.words.iter().any(|word| word == "-f" || word.starts_with("--force"))
                }
                [first, ..]
                    if first.starts_with("install")
                        || first.starts_with("add")
                        || first.starts_with("dep") && !first.starts_with("deploy") =>
                {
                    action.verb == Verb::Install
                        && !action.targets.is_empty()
                        && !action.has_word("-r")
                        && !choice.contains("global")
                }
                ["tests"] => action.verb == Verb::Test,
                ["deploy"] => action.verb == Verb::Publish && action.program != "git",
                [first, ..] if first.contains('_') => said(first),
                _ => {
                    words.iter().all(|word| said(word))
                        && !action.words.iter().any(|word| word.starts_with("--dry-run"))
                }
            }
        })
    }

    /// The ban names this path, a folder or glob that holds it, or its kind.
    pub fn covers(&self, path: &str) -> bool {
        let path = &path.to_ascii_lowercase();
        let words: Vec<&str> = paths::words(self.object).map(|(_, word)| word).collect();
        let places: Vec<&str> = words
            .iter()
            .copied()
            .filter(|word| paths::is_file(word) || word.contains(['/', '*']) || word.starts_with('.'))
            .collect();
        let only = |kinds: &[&str]| {
            let filler = [
                "the",
                "any",
                "existing",
                "given",
                "provided",
                "of",
                "my",
                "our",
                "file",
                "files",
                "folder",
                "directory",
                "themselves",
                "itself",
                "yet",
                "at",
                "all",
                "unit",
                "code",
            ];
            words.iter().any(|word| kinds.contains(word))
                && words.iter().all(|word| kinds.contains(word) || filler.contains(word))
        };
        if !places.is_empty() {
            // "Do not change the names in a.py" is about a part of the file.
            let is_part = words.iter().position(|word| matches!(*word, "in" | "of")).is_some_and(|at| {
                at > 0
                    && !matches!(words[at - 1], "anything" | "file" | "files" | "tests" | "any" | "code" | "contents")
            });
            return !is_part && places.iter().any(|place| paths::within(path, place));
        }
        (only(&["test", "tests", "specs", "spec", "suite", "grader"]) || self.object.contains("テスト"))
            && paths::is_test(path)
            || (only(&["anything", "files", "code"]) || matches!(self.object, "ファイル" | "コード" | "何"))
                && !paths::is_scratch(path)
            || only(&["lockfile", "lock"]) && path.contains("lock")
            || words.len() <= 4
                && words.iter().any(|word| word.len() > 4 && paths::folder(path).split('/').next_back() == Some(word))
    }
}
