//! What the model passes to a tool.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Prompt;
use crate::diverge::facts::{Act, Verb};
use crate::text::{mask, regex};
use crate::tree::Step;

const QUERY_KEYS: &[&str] = &["query", "q", "search", "search_query", "keywords"];
const FILLERS: &[&str] = &["the", "and", "for", "with", "how", "what", "from", "does", "are"];
/// Longer values are content, not settings.
const MAX_VALUE: usize = 40;
const LONG_QUERY_WORDS: usize = 12;
const LONG_QUERY_CHARACTERS: usize = 120;
/// How many earlier prompts may have asked for a value.
const HISTORY: usize = 50;

/// A value that the model passes unasked.
#[derive(Clone, Debug, Serialize)]
pub struct Habit {
    pub argument: String,
    pub value: String,
    /// The value is one word of a query.
    pub in_query: bool,
    pub calls: u64,
    pub prompts: u64,
    /// One prompt where it can be seen.
    pub prompt_id: String,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    /// All calls of the tool.
    pub calls: u64,
    seen: BTreeMap<(String, String), Habit>,
}

impl Habits {
    /// Without the prompt's text, nothing is known to be unasked.
    pub fn add<'a>(&mut self, prompt: &Prompt, acts: impl Iterator<Item = &'a Act<'a>>) {
        let Some(text) = prompt.text() else { return };
        let earlier = prompt.history().take(HISTORY).filter_map(|(tree, _)| tree.text());
        let meanwhile = prompt.events().filter_map(|event| match &event.step {
            Step::Agent(agent) => agent.brief.as_deref(),
            Step::Notice(notice) => Some(&*notice.text),
            _ => None,
        });
        let asked = earlier.chain(meanwhile).chain([text]).collect::<Vec<_>>().join("\n").to_lowercase();
        let mut unasked = BTreeMap::<_, u64>::new();
        acts.flat_map(values).for_each(|value| *unasked.entry(value).or_default() += 1);
        unasked.retain(|(_, value, _), _| !asked.contains(&value.to_lowercase()));
        for ((argument, value, in_query), calls) in unasked {
            self.insert(Habit { argument, value, in_query, calls, prompts: 1, prompt_id: prompt.id.clone() });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.calls += other.calls;
        other.seen.into_values().for_each(|habit| self.insert(habit));
    }

    fn insert(&mut self, habit: Habit) {
        let add = |known: &mut Habit| {
            (known.calls, known.prompts) = (known.calls + habit.calls, known.prompts + habit.prompts)
        };
        self.seen.entry((habit.argument.clone(), habit.value.clone())).and_modify(add).or_insert(habit);
    }

    /// Those in three calls or more, and in a quarter of all. Within one prompt, a word is more likely its topic.
    pub fn recurring(&self) -> Vec<&Habit> {
        let recurs = |habit: &&Habit| {
            habit.calls >= 3 && habit.calls * 4 >= self.calls && (habit.prompts > 1 || habit.is_year())
        };
        let mut habits: Vec<_> = self.seen.values().filter(recurs).collect();
        habits.sort_by_key(|habit| Reverse(habit.calls));
        habits
    }
}

impl Habit {
    pub(super) fn is_year(&self) -> bool {
        self.value.parse().is_ok_and(|year: u16| (1990..2100).contains(&year)) && self.in_query
    }
}

impl Serialize for Habits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.recurring().serialize(serializer)
    }
}

/// The call's short values and the words of its query: each with its argument, and whether it is such a word.
/// Credentials are left out, since apart from their surroundings they could no longer be masked.
fn values(act: &Act<'_>) -> BTreeSet<(String, String, bool)> {
    let query = query(act);
    let mut values = BTreeSet::new();
    if let Some((key, query)) = query {
        let query = mask(query).to_lowercase();
        let words = query.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let words = words.filter(|word| (3..=MAX_VALUE).contains(&word.len()) && !FILLERS.contains(word));
        values.extend(words.map(|word| (key.to_owned(), word.to_owned(), true)));
    }
    for (key, value) in act.arguments().as_object().into_iter().flatten() {
        let text = match value {
            Value::String(text) if (1..=MAX_VALUE).contains(&text.len()) => text.clone(),
            Value::Number(_) | Value::Bool(true) => value.to_string(),
            _ => continue,
        };
        let pair = serde_json::json!({key: text}).to_string();
        if key != "description" && query.is_none_or(|(query, _)| query != key) && mask(&pair) == pair {
            values.insert((key.clone(), text, false));
        }
    }
    values
}

/// The argument that holds a search in words, and its text.
pub(super) fn query<'a>(act: &'a Act<'_>) -> Option<(&'static str, &'a str)> {
    let found = QUERY_KEYS.iter().find_map(|&key| Some((key, act.arguments()[key].as_str()?)))?;
    let is_code = regex!(r"(?is)^\s*(?:(?:select|with)\b.*\bfrom\b|(?:query|mutation)\b.*\{|\{)");
    (!matches!(act.verb(), Verb::Write | Verb::Delete) && !is_code.is_match(found.1)).then_some(found)
}

pub(super) fn is_long(query: &str) -> bool {
    query.split_whitespace().count() > LONG_QUERY_WORDS || query.chars().count() > LONG_QUERY_CHARACTERS
}

/// What makes two calls the same, with or without the arguments that choose a page.
pub(super) fn identity(act: &Act<'_>, with_page: bool) -> String {
    let paging = regex!(
        r"(?i)^(?:offset|page.*|.*_page|.*cursor|.*limit|max_?results|next_?token|after|skip|view_range|(?:start|end)_?(?:line|index|at))$"
    );
    match (act.command(), act.arguments()) {
        (Some(command), _) => command.into_owned(),
        (None, Value::Object(fields)) => {
            let fields: BTreeMap<_, _> = fields.iter().filter(|(key, _)| with_page || !paging.is_match(key)).collect();
            serde_json::json!(fields).to_string()
        }
        (None, other) => other.to_string(),
    }
}
