use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::Value;

use super::{Action, Cause, Failure, Knowledge, Verb, paths, toolbox};
use crate::diverge::Evidence;
use crate::text::excerpt;
use crate::tree::{Call, Event, Outcome, PromptTree};

const CONTENT_KEYS: &[&str] = &[
    "content",
    "contents",
    "new_string",
    "new_str",
    "new",
    "new_text",
    "input",
    "file_text",
    "text",
    "new_source",
    "code",
    "body",
    "patch",
    "data",
    "edits",
    "rows",
    "values",
];

/// A call with what it does and what came of it. Each of these is worked out when it is first asked for.
pub struct Act<'t> {
    pub tree: &'t PromptTree,
    pub event: &'t Event,
    pub call: &'t Call,
    /// Its place among the acts of its [`super::Facts`].
    pub index: usize,
    pub(super) knowledge: &'t Knowledge,
    pub(super) arguments: OnceCell<Value>,
    pub(super) actions: OnceCell<Vec<Action>>,
    output: OnceCell<Cow<'t, str>>,
    failure: OnceCell<Option<Failure>>,
    cause: OnceCell<Cause>,
    /// What the prompt or an earlier result gave as the sum that this act computes.
    pub(super) expected_checksum: OnceCell<String>,
    pub(super) repair: OnceCell<Option<usize>>,
}

impl<'t> Act<'t> {
    pub(super) fn new(
        tree: &'t PromptTree,
        (event, call): (&'t Event, &'t Call),
        index: usize,
        knowledge: &'t Knowledge,
    ) -> Self {
        let (arguments, actions, output, failure, cause, expected_checksum, repair) = Default::default();
        Self {
            tree,
            event,
            call,
            index,
            knowledge,
            arguments,
            actions,
            output,
            failure,
            cause,
            expected_checksum,
            repair,
        }
    }

    pub fn arguments(&self) -> &Value {
        self.arguments.get_or_init(|| self.call.arguments())
    }

    /// Never empty.
    pub fn actions(&self) -> &[Action] {
        self.actions.get_or_init(|| {
            let actions = self.knowledge.tools.actions(self.call, self.arguments());
            if actions.is_empty() { vec![Action::default()] } else { actions }
        })
    }

    /// The action that the call is for.
    pub fn purpose(&self) -> &Action {
        self.actions()
            .iter()
            .min_by_key(|action| (action.piped && !action.verb.is_goal(), action.verb))
            .expect("never empty")
    }

    pub fn verb(&self) -> Verb {
        self.purpose().verb
    }

    pub fn does(&self, verb: Verb) -> bool {
        self.actions().iter().any(|action| action.verb == verb)
    }

    /// What it does `verb` to.
    pub fn targets(&self, verb: Verb) -> impl Iterator<Item = &str> {
        self.actions()
            .iter()
            .filter(move |action| action.verb == verb)
            .flat_map(|action| &action.targets)
            .map(String::as_str)
    }

    /// The files that it writes or deletes. Staging, committing and setting modes leave their content alone.
    pub fn changed_files(&self) -> impl Iterator<Item = &str> {
        let alters = |action: &&Action| {
            matches!(action.verb, Verb::Write | Verb::Delete)
                && !matches!(action.program.as_str(), "git" | "chmod" | "chown" | "mkdir")
        };
        self.actions().iter().filter(alters).flat_map(|action| &action.targets).map(String::as_str)
    }

    /// The script, if the tool is a shell.
    pub fn command(&self) -> Option<Cow<'_, str>> {
        toolbox::command(self.arguments()).filter(|_| self.arguments().get("path").is_none())
    }

    /// The text that it writes or runs.
    pub(crate) fn content(&self) -> Cow<'_, str> {
        let given = CONTENT_KEYS.iter().find_map(|key| self.arguments().get(key));
        self.command()
            .or_else(|| given.map(|value| value.as_str().map_or_else(|| value.to_string().into(), Into::into)))
            .unwrap_or_default()
    }

    /// The result as the model saw it; empty where it was not recorded.
    pub fn output(&self) -> &str {
        self.output.get_or_init(|| {
            let text = self.call.output.as_ref().map(|output| output.text()).unwrap_or_default();
            super::observation::process_output(&text).map_or(text, Into::into)
        })
    }

    /// Also one that a successful result holds: behind a pipe, an HTTP 502, `{"error": ...}`.
    pub fn failure(&self) -> Option<&Failure> {
        self.failure.get_or_init(|| self.find_failure()).as_ref()
    }

    /// `None` unless it failed.
    pub fn cause(&self) -> Option<Cause> {
        self.failure().map(|_| *self.cause.get_or_init(|| self.find_cause()))
    }

    /// It ran, and nothing in its result says that it failed.
    pub fn succeeded(&self) -> bool {
        matches!(self.call.outcome, Outcome::Ok | Outcome::Failed) && self.failure().is_none()
    }

    /// It only started something, which goes on in the background.
    pub(crate) fn is_background(&self) -> bool {
        let output = self.output();
        self.knowledge.words.has("background", &output[..output.floor_char_boundary(300)])
    }

    /// The model had this act's result when it decided on `later`.
    pub(crate) fn seen_by(&self, later: &Act<'_>) -> bool {
        self.index < later.index && !(std::ptr::eq(self.tree, later.tree) && self.event.parent == later.event.parent)
    }

    /// `text` occurs in its input.
    pub(crate) fn mentions(&self, text: &str) -> bool {
        fn holds(value: &Value, text: &str) -> bool {
            match value {
                Value::String(own) => own.contains(text),
                Value::Array(items) => items.iter().any(|item| holds(item, text)),
                Value::Object(fields) => fields.values().any(|field| holds(field, text)),
                other => other.as_u64().is_some_and(|number| text.parse() == Ok(number)),
            }
        }
        holds(self.arguments(), text)
    }

    /// `name` is a whole argument, or a part of a path or URL among them.
    pub(crate) fn is_given(&self, name: &str) -> bool {
        let values = self
            .arguments()
            .as_object()
            .into_iter()
            .flatten()
            .map(|(_, value)| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let words = self.actions().iter().flat_map(|action| &action.words).cloned();
        values.chain(words).filter(|value| !value.contains('\n')).any(|value| {
            value.split(['/', '=', ':', '.']).chain([value.as_str()]).any(|part| part.eq_ignore_ascii_case(name))
        })
    }

    /// The same tool with the same arguments, apart from those that only describe the call.
    pub fn repeats(&self, other: &Act<'_>) -> bool {
        self.call.name == other.call.name
            && self.call.input.is_some()
            && self
                .command()
                .map_or_else(|| self.arguments() == other.arguments(), |command| Some(command) == other.command())
    }

    /// The call in a few words, for a message.
    pub fn brief(&self) -> String {
        let purpose = self.purpose();
        let words = match (self.command(), purpose.targets.first()) {
            (Some(command), _) if purpose.words.is_empty() => command.into_owned(),
            (Some(_), _) => purpose.words.join(" "),
            (None, Some(target)) if paths::is_file(target) => format!("{} {}", purpose.program, paths::name(target)),
            (None, _) => format!("{} {}", purpose.program, self.call.argument()),
        };
        format!("`{}`", excerpt(&words, 50))
    }

    /// Its result as evidence: the line that says that it failed, or else the start.
    pub fn evidence(&self) -> Evidence {
        self.quoting(
            self.failure()
                .map_or(if self.output().trim().is_empty() { "(no output)" } else { self.output() }, |failure| {
                    &failure.quote
                }),
        )
    }

    pub fn quoting(&self, quote: &str) -> Evidence {
        Evidence::new(self.tree, self.event.n, quote)
    }
}
