use compact_str::CompactString;
use serde::Serialize;
use serde_json::Value;

use crate::{Payload, Span, Time};

/// The arguments that say most about a call, best first.
const TELLING_KEYS: &[&str] = &[
    "command",
    "cmd",
    "pattern",
    "query",
    "file_path",
    "notebook_path",
    "path",
    "url",
    "description",
    "subject",
    "skill",
];

/// One tool call with its result.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: Option<String>,
    pub name: CompactString,
    /// `None` where no source recorded it, and likewise the output.
    pub input: Option<Payload>,
    pub output: Option<Payload>,
    pub outcome: Outcome,
    /// The client marked the result as an error.
    pub is_error: bool,
    /// When the tool itself ran, where a source measured that. It leaves out the permission wait.
    pub run: Option<Span>,
    /// How long a permission dialog stood open, where a source shows that.
    pub permission: Option<Span>,
    /// Whether a person was asked for permission; `None` where the sources do not say.
    pub asked: Option<bool>,
    pub(crate) requested: Option<Time>,
    /// When the client let it start.
    pub(crate) released: Option<Time>,
    pub(crate) finished: Option<Time>,
    /// Name, input and output come from telemetry, which shortens them.
    pub(crate) abridged: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Ok,
    Failed,
    /// The client refused the call.
    Invalid,
    Denied,
    Interrupted,
    #[default]
    Unknown,
}

crate::text::display_as_serialized!(Outcome);

impl Call {
    /// The name without its `mcp__server__` prefix.
    pub fn short_name(&self) -> &str {
        self.name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map_or(&self.name, |(_, tool)| tool)
    }

    /// The decoded input; `null` where it was not recorded.
    pub fn arguments(&self) -> Value {
        self.input.as_ref().map(Payload::value).unwrap_or_default()
    }

    /// The command, path or query; else all arguments as `key=value`.
    pub fn argument(&self) -> String {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // The other arguments may hold a whole file, so they stay undecoded.
        let field = |key| Some(text(&self.input.as_ref()?.part(key)?.value()));
        match TELLING_KEYS.iter().find_map(|&key| Some((key, field(key)?))) {
            Some(("pattern", pattern)) => field("path").map(|path| format!("{pattern} in {path}")).unwrap_or(pattern),
            Some((_, value)) => value,
            None => match self.arguments() {
                Value::Null => String::new(),
                Value::Object(fields) => {
                    // Quotes show where a value with spaces ends, to a reader and to the masking of credentials.
                    let shown = |value: &Value| match value.as_str() {
                        Some(text) if text.contains(' ') => format!("\"{text}\""),
                        _ => text(value),
                    };
                    fields.iter().map(|(key, value)| format!("{key}={}", shown(value))).collect::<Vec<_>>().join(" ")
                }
                other => text(&other),
            },
        }
    }

    /// The call is a question or a plan that waits for the user's answer.
    pub fn waits_for_user(&self) -> bool {
        matches!(self.name.as_str(), "AskUserQuestion" | "ExitPlanMode" | "exit_plan_mode")
    }

    /// Fills the gaps from a later record. Sources are read in order of exactness, so what is known stays.
    pub(crate) fn complete(&mut self, other: Self) {
        if self.abridged && !other.abridged && other.input.is_some() {
            (self.name, self.input, self.output, self.abridged) = (other.name.clone(), None, None, false);
        }
        if self.name.is_empty() || self.name == "mcp_tool" && !other.name.is_empty() {
            self.name = other.name;
        }
        if self.outcome == Outcome::Unknown {
            (self.outcome, self.is_error) = (other.outcome, other.is_error);
        }
        self.id = self.id.take().or(other.id);
        self.input = self.input.take().or(other.input);
        self.output = self.output.take().or(other.output);
        self.run = self.run.or(other.run);
        self.permission = self.permission.or(other.permission);
        self.asked = self.asked.max(other.asked);
        self.requested = self.requested.or(other.requested);
        self.released = self.released.or(other.released);
        self.finished = self.finished.or(other.finished);
    }
}
