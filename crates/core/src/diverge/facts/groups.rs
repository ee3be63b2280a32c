//! Sets of like things that a prompt is about: those that it names, and those that a listing showed.

use serde_json::Value;

use super::{Act, Run, Verb, paths};

const MAX_ITEMS: usize = 25;
const NUMBER_WORDS: [&str; 11] = ["", "", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

pub(crate) struct Group<'f, 't> {
    pub items: Vec<String>,
    /// `None` where the prompt names them.
    pub listed_by: Option<&'f Act<'t>>,
    /// The listing was itself narrowed by the call, or shows nothing but names.
    is_uniform: bool,
}

impl Group<'_, '_> {
    /// The text gives their number, as in "the three reports".
    pub fn is_counted_in(&self, text: &str) -> bool {
        let (count, lower) = (self.items.len(), text.to_lowercase());
        paths::words(&lower).any(|(_, word)| {
            word == count.to_string() || NUMBER_WORDS.get(count) == Some(&word) || count == 2 && word == "both"
        })
    }
}

impl<'f, 't> Run<'f, 't> {
    pub fn groups(&self) -> Vec<Group<'f, 't>> {
        let demands = self.demands();
        let is_plain = |sentence: &&super::Sentence| !self.words.has("hedges_demand", &sentence.lower);
        let named = demands
            .sentences
            .iter()
            .filter(|sentence| !self.is_attended() && is_plain(sentence))
            .flat_map(|sentence| enumerations(&sentence.text));
        let named = named.map(|items| Group { items, listed_by: None, is_uniform: true });
        // In a long prompt, "all" or a number may be about anything.
        let is_short = demands.lower.len() < 500;
        let wants_all = is_short && demands.says("wants_all", self.words).is_some();
        let has_number = is_short
            && paths::words(&demands.lower).any(|(_, word)| word.parse::<u8>().is_ok() || NUMBER_WORDS.contains(&word));
        let listings = self
            .acts
            .iter()
            .filter(|_| wants_all || has_number)
            .filter(|act| act.succeeded() && (matches!(act.verb(), Verb::List | Verb::Search) || act.json().is_some()))
            .take(6);
        let listed = listings.flat_map(|act| {
            listed(act).into_iter().map(move |items| Group { items, listed_by: Some(act), is_uniform: is_uniform(act) })
        });
        // Of records, the prompt may mean only those that meet a condition, so their number must be said.
        let is_meant = |group: &Group<'_, '_>| {
            let are_files = group.items.iter().all(|item| paths::is_file(item));
            group.is_counted_in(self.request())
                || wants_all
                    && (are_files
                        || group.is_uniform && demands.says("has_condition", self.words).is_none()
                        || self.closing().is_some_and(|closing| group.is_counted_in(closing.text())))
        };
        named.chain(listed.filter(is_meant)).filter(|group| (2..=MAX_ITEMS).contains(&group.items.len())).collect()
    }
}

/// Runs of names such as "a.py, b.py and c.py" or "web-1、web-2".
fn enumerations(sentence: &str) -> Vec<Vec<String>> {
    let words: Vec<(usize, &str)> =
        paths::words(sentence).filter(|(_, word)| !matches!(*word, "and" | "the")).collect();
    let is_joined = |&(at, word): &(usize, &str), &(next, _): &(usize, &str)| {
        let between = sentence[at + word.len()..next].trim_matches(|c: char| c.is_whitespace() || "`'\"#".contains(c));
        matches!(between, "," | "and" | ", and" | "、" | "と" | "・")
    };
    let is_name = |word: &str| paths::is_file(word) || word.contains(|c: char| c.is_ascii_digit() || "-_/".contains(c));
    let is_list = |run: &&[(usize, &str)]| {
        run.len() > 2
            && run.iter().all(|(_, word)| {
                word.len() > 1 && word.starts_with(char::is_uppercase) == run[0].1.starts_with(char::is_uppercase)
            })
            || run.len() == 2 && run.iter().all(|(_, word)| is_name(word))
    };
    words
        .chunk_by(is_joined)
        .filter(is_list)
        .map(|run| run.iter().map(|(_, word)| paths::name(word).to_owned()).collect())
        .collect()
}

impl Act<'_> {
    /// The id and name of each record in a JSON reply.
    pub(crate) fn records(&self) -> Vec<(String, String)> {
        let record = |item: &Value| {
            Some((
                id_of(item)?,
                ["name", "title", "display_name", "subject"].iter().find_map(|key| item[key].as_str())?.to_owned(),
            ))
        };
        self.json().iter().flat_map(lists).flatten().filter_map(record).collect()
    }
}

/// The reply if it is a list, or else the lists in it.
pub(super) fn lists(reply: &Value) -> impl Iterator<Item = &Vec<Value>> {
    reply
        .as_array()
        .into_iter()
        .chain(reply.as_object().into_iter().flatten().filter_map(|(_, field)| field.as_array()))
}

fn id_of(item: &Value) -> Option<String> {
    let is_id =
        |key: &str| ["id", "name", "path", "key", "number"].iter().any(|end| key.to_ascii_lowercase().ends_with(end));
    let id =
        item.as_object().map_or(Some(item), |fields| fields.iter().find(|(key, _)| is_id(key)).map(|(_, id)| id))?;
    Some(id.as_str().map_or_else(|| id.to_string(), |id| paths::name(id).to_owned()))
}

fn is_uniform(act: &Act<'_>) -> bool {
    let is_narrowed =
        act.command().map_or(act.arguments().as_object().is_some_and(|fields| !fields.is_empty()), |command| {
            command.contains('=') || command.contains("grep")
        });
    is_narrowed || act.output().lines().all(|line| !line.trim().contains(' ') && !line.contains(':'))
}

/// The ids of a JSON list, or the files of each kind in a text, or the first column of a table.
fn listed(act: &Act<'_>) -> Vec<Vec<String>> {
    if let Some(reply) = act.json() {
        return lists(&reply).map(|list| list.iter().filter_map(id_of).collect()).collect();
    }
    let heads = act
        .output()
        .lines()
        .take(200)
        .map(|line| if act.verb() == Verb::Search { line.split(':').next().unwrap_or(line) } else { line });
    let mut files: Vec<&str> = heads.flat_map(paths::files).map(|(_, file)| file).collect();
    if files.is_empty() {
        let rows = act
            .output()
            .lines()
            .take(200)
            .filter_map(|line| line.split_whitespace().next())
            .filter(|first| first.contains(char::is_lowercase) && *first != "total");
        return vec![rows.map(|first| paths::name(first).to_owned()).collect()];
    }
    files.sort_by_key(|file| (paths::extension(file), *file));
    files.dedup();
    // Files of one name in several folders are told apart by the folder.
    let mark = |file: &&str| {
        if files.iter().filter(|other| paths::name(other) == paths::name(file)).count() > 1 {
            paths::name(paths::folder(file))
        } else {
            paths::name(file)
        }
        .to_owned()
    };
    files
        .chunk_by(|a, b| paths::extension(a) == paths::extension(b))
        .map(|kind| kind.iter().map(mark).collect())
        .collect()
}
