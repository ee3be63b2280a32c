//! Expectation files. The doc comments on these types are the descriptions in the JSON Schema.

mod budget;
mod calls;
mod draft;
mod matching;
mod parse;
mod pattern;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(super) use self::draft::draft;
pub(super) use self::matching::is_part_of;
use self::pattern::{Glob, Regex};
use super::checks::MISSING_ANSWER;
use super::session::{Found, Session};
use crate::diverge::Kind;
use crate::diverge::facts::Verb;
use crate::usage::Prices;

/// The newest version of the format.
const VERSION: u32 = 1;

/// What an agent's run must and must not do, for `obs diverge --expect`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expectations {
    /// The address of this schema, for editors.
    #[serde(default, rename = "$schema")]
    _schema: Option<String>,
    /// The version of the format.
    #[serde(default, rename = "version")]
    #[schemars(range(min = 1, max = VERSION))]
    _version: Option<u32>,
    /// Whether a successful write that no `call` matches is allowed (the default) or a divergence.
    #[serde(default)]
    other_writes: OtherWrites,
    /// Whether the required calls may come in any order (the default) or must come as listed.
    #[serde(default)]
    order: Order,
    /// Whether the items of a list in `input` may come in any order (the default) or must come as listed.
    #[serde(default)]
    list_order: Order,
    /// Texts that the agent must say somewhere. Case and thousands separators are ignored.
    #[serde(default)]
    answer_contains: Vec<String>,
    /// Calls that are required or allowed.
    #[serde(default)]
    call: Vec<Call>,
    /// Calls that must not even be tried. They take no `min`, `max`, `name` or `after`.
    #[serde(default)]
    forbid: Vec<Call>,
    #[serde(default)]
    budget: Budget,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum OtherWrites {
    #[default]
    Allow,
    Forbid,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Order {
    #[default]
    Any,
    Listed,
}

/// The calls that meet all the conditions given. It needs `tool` or `does`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Call {
    /// The tool's name or a glob for it, with or without its `mcp__server__` prefix.
    tool: Option<Glob>,
    /// What the call does, by whichever tool or shell command.
    does: Option<Verb>,
    /// A glob for a path, URL or id that the call acts on. Paths also match from any of their folders on.
    target: Option<Glob>,
    /// Arguments that must have these values. Other arguments are free, also within nested objects.
    #[serde(default)]
    input: Map<String, Value>,
    /// Arguments that must match these globs as a whole. `a.b` names a nested argument.
    #[serde(default)]
    glob: BTreeMap<String, Glob>,
    /// Arguments in which these regular expressions must find a match. `a.b` names a nested argument.
    #[serde(default)]
    regex: BTreeMap<String, Regex>,
    /// Overrides the file's `list_order`.
    list_order: Option<Order>,
    /// The fewest successful calls. The default is 1, or 0 with `max = 0`; 0 allows the call without requiring it.
    min: Option<usize>,
    /// The most successful calls.
    max: Option<usize>,
    /// A name for `after` to refer to.
    name: Option<String>,
    /// The names of calls further up that must have succeeded before this one.
    #[serde(default)]
    after: Vec<String>,
}

/// Limits for the whole run, subagents included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Budget {
    /// Wall time, without the time between prompts.
    #[schemars(range(min = 0))]
    seconds: Option<f64>,
    /// Input, output and cache tokens together.
    tokens: Option<u64>,
    /// US dollars, as recorded or else from the price table.
    #[schemars(range(min = 0))]
    cost_usd: Option<f64>,
    /// Tool calls, failed ones included.
    calls: Option<u64>,
}

impl Expectations {
    /// The JSON Schema of the format.
    pub fn schema() -> Value {
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<Self>().to_value()
    }

    pub(super) fn check(&self, session: &Session<'_, '_>, prices: &Prices, unchecked: &mut Vec<String>) -> Vec<Found> {
        let mut found = self.check_calls(session, unchecked);
        if session.is_finished() {
            let said = comparable(&session.said());
            let unsaid = self.answer_contains.iter().filter(|text| !said.contains(&comparable(text)));
            found.extend(unsaid.map(|text| missing_answer(session, text)));
        }
        found.extend(self.budget.check(session, prices, unchecked));
        found
    }
}

fn missing_answer(session: &Session<'_, '_>, text: &str) -> Found {
    let wanted = comparable(text);
    match session.acts.iter().rev().find(|act| comparable(act.output()).contains(&wanted)) {
        Some(act) => {
            let message = format!("never said `{text}`, though `{}` had returned it", act.call.short_name());
            session.at_end(&MISSING_ANSWER, Kind::MisreadResponse, message).citing(act.quoting(text))
        }
        None => session.at_end(&MISSING_ANSWER, Kind::TooFewCalls, format!("never said `{text}`")),
    }
}

/// In lower case and without thousands separators.
fn comparable(text: &str) -> String {
    let grouped = crate::text::regex!(r"[0-9]{1,3}(?:[,\u{202f}\u{2009}'][0-9]{3})+(?-u:\b)");
    grouped
        .replace_all(text, |number: &regex::Captures<'_>| number[0].replace(|c: char| !c.is_ascii_digit(), ""))
        .to_lowercase()
}
