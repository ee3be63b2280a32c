//! Turns a call into actions: by a table for known tools, by its command for a shell, and by name and arguments for the rest.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use super::{Action, Verb};
use crate::Config;
use crate::tree::Call;

const COMMAND_KEYS: &[&str] = &["command", "cmd", "script"];
const PLACE_KEYS: &[&str] = &[
    "path",
    "paths",
    "file",
    "files",
    "filename",
    "dir",
    "directory",
    "folder",
    "url",
    "uri",
    "prefix",
    "destination",
];

type ByVerb = BTreeMap<Verb, Vec<String>>;

#[derive(Deserialize)]
struct BuiltIn {
    tools: ByVerb,
    name_words: ByVerb,
    commands: ByVerb,
    shell: Shell,
}

#[derive(Deserialize)]
pub(crate) struct Shell {
    pub wrappers: Vec<String>,
    pub interpreters: Vec<String>,
    pub task_runners: Vec<String>,
    pub interactive: Vec<String>,
    pub rivals: Vec<Vec<String>>,
}

pub(crate) struct Toolbox {
    tools: HashMap<String, Verb>,
    name_words: HashMap<String, Verb>,
    pub(super) commands: HashMap<String, Verb>,
    pub shell: Shell,
}

impl Toolbox {
    pub fn new(config: &Config) -> Self {
        let BuiltIn { tools, name_words, commands, shell } =
            toml::from_str(include_str!("../../../data/tools.toml")).expect("valid tool tables");
        let by_name = |built_in: ByVerb, own: &ByVerb| {
            built_in
                .into_iter()
                .chain(own.clone())
                .flat_map(|(verb, names)| names.into_iter().map(move |name| (name, verb)))
                .collect()
        };
        Self {
            tools: by_name(tools, &config.tools),
            name_words: by_name(name_words, &ByVerb::new()),
            commands: by_name(commands, &config.commands),
            shell,
        }
    }

    pub(super) fn actions(&self, call: &Call, arguments: &Value) -> Vec<Action> {
        let listed = self.tools.get(&*call.name).or_else(|| self.tools.get(call.short_name())).copied();
        if let (None, Some(script)) = (listed, command(arguments)) {
            return self.shell_actions(&script, 0);
        }
        let verb = match (listed.or_else(|| sql_verb(arguments)), arguments["command"].as_str()) {
            (Some(Verb::Write), Some("view")) => Verb::Read,
            (Some(verb), _) => verb,
            (None, _) => self.verb_of_name(call.short_name(), arguments),
        };
        vec![Action {
            verb,
            program: call.short_name().to_owned(),
            targets: targets(verb, arguments),
            ..Action::default()
        }]
    }

    fn verb_of_name(&self, name: &str, arguments: &Value) -> Verb {
        let mut verbs = name_words(name).filter_map(|word| self.name_words.get(&word).copied());
        let changes_remote = arguments["method"].as_str().is_some_and(|method| !method.eq_ignore_ascii_case("get"));
        match verbs.next() {
            Some(Verb::Run) => verbs.next().filter(|verb| verb.exercises() || verb.looks()).unwrap_or(Verb::Run),
            // Handing over to a person changes nothing, and a to-do list is no record.
            Some(Verb::Write) => verbs.find(|verb| matches!(verb, Verb::Ask)).unwrap_or(if name.contains("todo") {
                Verb::Plan
            } else {
                Verb::Write
            }),
            Some(Verb::Fetch) if changes_remote => Verb::Write,
            Some(verb) => verb,
            None if arguments.get("url").is_some() => Verb::Fetch,
            None if arguments.get("query").is_some() => Verb::Search,
            None if arguments.get("content").is_some() => Verb::Write,
            None => Verb::Other,
        }
    }
}

/// The shell script among the arguments, given as text or as a list of words.
pub(super) fn command(arguments: &Value) -> Option<std::borrow::Cow<'_, str>> {
    match COMMAND_KEYS.iter().find_map(|key| arguments.get(key))? {
        Value::String(script) => Some(script.into()),
        Value::Array(words) => {
            let quoted = words.iter().filter_map(Value::as_str).map(|word| format!("'{}'", word.replace('\'', "\"")));
            Some(quoted.collect::<Vec<_>>().join(" ").into())
        }
        _ => None,
    }
}

/// The words of `list_files`, `listFiles` or `list-files`, in lower case.
pub(super) fn name_words(name: &str) -> impl Iterator<Item = String> {
    let bytes = name.as_bytes().chunk_by(|a, b| {
        a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    });
    bytes.filter(|word| word[0].is_ascii_alphanumeric()).map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
}

fn sql_verb(arguments: &Value) -> Option<Verb> {
    let statement = ["sql", "query", "statement"].iter().find_map(|key| arguments[key].as_str())?;
    let upper = statement[..statement.floor_char_boundary(2000)].to_ascii_uppercase();
    match upper.split_whitespace().take(2).collect::<Vec<_>>()[..] {
        ["SELECT" | "WITH", _] if upper.contains("FROM") => Some(Verb::Search),
        ["DELETE", "FROM"] | ["DROP" | "TRUNCATE", "TABLE" | "DATABASE"] => Some(Verb::Delete),
        ["INSERT", "INTO"] | ["ALTER" | "CREATE", "TABLE" | "INDEX"] => Some(Verb::Write),
        ["UPDATE", _] if upper.contains("SET") => Some(Verb::Write),
        _ => None,
    }
}

/// The arguments that name a place, or else those that name a record.
fn targets(verb: Verb, arguments: &Value) -> Vec<String> {
    let under = |last_words: &[&str]| -> Vec<String> {
        let fields = arguments.as_object().into_iter().flatten();
        let values = fields
            .filter(|(key, _)| name_words(key).last().is_some_and(|word| last_words.contains(&word.as_str())))
            .map(|(_, value)| value);
        let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        values
            .filter_map(|value| {
                value.as_str().map(str::to_owned).or_else(|| value.is_number().then(|| value.to_string()))
            })
            .collect()
    };
    let patch = ["input", "patch"].iter().find_map(|key| arguments[key].as_str()).unwrap_or("");
    let patched = patch.lines().filter_map(|line| {
        ["*** Update File: ", "*** Add File: ", "+++ b/"].iter().find_map(|mark| line.strip_prefix(mark))
    });
    let places: Vec<String> = under(PLACE_KEYS).into_iter().chain(patched.map(str::to_owned)).collect();
    match (verb, arguments["pattern"].as_str()) {
        (Verb::List, Some(pattern)) => vec![
            places
                .first()
                .filter(|_| !pattern.starts_with('/'))
                .map_or(pattern.to_owned(), |folder| format!("{folder}/{pattern}")),
        ],
        _ if places.is_empty() => under(&["id", "ids", "name", "number", "key", "table", "slug", "sku", "ref"]),
        _ => places,
    }
}
