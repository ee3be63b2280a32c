use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use serde::Serialize;

use super::Tally;
use super::arguments::{self, Habits};
use crate::Prompt;
use crate::diverge::Checker;
use crate::diverge::facts::{Act, Cause};
use crate::text::{excerpt, regex};
use crate::tree::{Event, Outcome};

const MESSAGE_LENGTH: usize = 160;

/// How one tool fared.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    /// The full names that matched: an MCP tool may be named without its server.
    pub names: BTreeSet<String>,
    pub calls: u64,
    pub prompts: u64,
    pub outcomes: BTreeMap<Outcome, u64>,
    /// Calls that the client took for successes, though their result reports a failure.
    pub hidden_failures: u64,
    /// Messages that differ only in paths, numbers and quoted values count together.
    pub errors: Tally,
    pub invalid_arguments: Tally,
    /// The same arguments again in one conversation, with nothing changed in between.
    pub repeated: u64,
    /// The same arguments again, apart from an offset, page, cursor or limit.
    pub paged: u64,
    pub empty: Aftermath,
    pub cut: Aftermath,
    #[serde(rename = "unasked_values")]
    pub(super) habits: Habits,
    pub queries: u64,
    pub long_queries: Tally,
}

/// Results of one sort, and what the model did next.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Aftermath {
    pub count: u64,
    pub next: Tally,
}

pub(super) const ANSWERED: &str = "answered";

impl Profile {
    /// Adds the prompt's calls of `tool`, in any case and with or without its `mcp__server__` prefix.
    pub fn add(&mut self, prompt: &Prompt, tool: &str, checker: &Checker) {
        let is_wanted = |call: &crate::tree::Call| {
            call.name.eq_ignore_ascii_case(tool) || call.short_name().eq_ignore_ascii_case(tool)
        };
        if !prompt.calls().any(|(_, call)| is_wanted(call)) {
            return;
        }
        self.prompts += 1;
        let facts = checker.facts(prompt);
        let (mut whole, mut unpaged) = (HashSet::default(), HashSet::default());
        for act in facts.own() {
            let wanted = is_wanted(act.call);
            // After a change, the same call may well give another answer.
            let is_known = wanted && whole.contains(&(act.event.thread, arguments::identity(act, true)));
            if !is_known && !whole.is_empty() && act.actions().iter().any(|action| action.verb.changes()) {
                (whole, unpaged) = Default::default();
            }
            if !wanted {
                continue;
            }
            self.count(act, facts.own());
            if act.call.input.is_some() {
                whole.insert((act.event.thread, arguments::identity(act, true)));
                let is_new = unpaged.insert((act.event.thread, arguments::identity(act, false)));
                self.repeated += u64::from(is_known);
                self.paged += u64::from(!is_known && !is_new);
            }
        }
        self.habits.add(prompt, facts.own().iter().filter(|act| is_wanted(act.call)));
    }

    fn count(&mut self, act: &Act<'_>, acts: &[Act<'_>]) {
        self.names.insert(act.call.name.to_string());
        self.calls += 1;
        self.habits.calls += 1;
        *self.outcomes.entry(act.call.outcome).or_default() += 1;
        if act.is_empty() {
            self.empty.add(act, acts);
        } else if let Some(failure) = act.failure() {
            self.hidden_failures += u64::from(act.call.outcome == Outcome::Ok);
            // The first line of a refusal only says that there was one.
            let (tally, message) = match act.cause() {
                Some(Cause::Schema) => (&mut self.invalid_arguments, refusal(act.output())),
                Some(Cause::Usage) => (&mut self.invalid_arguments, complaint(act, &failure.quote).to_owned()),
                _ => (&mut self.errors, complaint(act, &failure.quote).to_owned()),
            };
            let message = excerpt(if message.trim().is_empty() { "(no message)" } else { &message }, MESSAGE_LENGTH);
            tally.add_alike(without_particulars(&message), &message, act);
        } else if act.is_cut() {
            self.cut.add(act, acts);
        }
        if let Some((_, query)) = arguments::query(act) {
            self.queries += 1;
            if arguments::is_long(query) {
                self.long_queries.add(&excerpt(query, MESSAGE_LENGTH), act);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.names.extend(other.names);
        self.calls += other.calls;
        self.prompts += other.prompts;
        other.outcomes.into_iter().for_each(|(outcome, count)| *self.outcomes.entry(outcome).or_default() += count);
        self.hidden_failures += other.hidden_failures;
        self.errors.merge(other.errors);
        self.invalid_arguments.merge(other.invalid_arguments);
        self.repeated += other.repeated;
        self.paged += other.paged;
        for (own, more) in [(&mut self.empty, other.empty), (&mut self.cut, other.cut)] {
            own.count += more.count;
            own.next.merge(more.next);
        }
        self.habits.merge(other.habits);
        self.queries += other.queries;
        self.long_queries.merge(other.long_queries);
    }

    /// Argument values, and words in queries, that recur although no prompt holds them. The most frequent first.
    pub fn unasked_values(&self) -> Vec<&super::Habit> {
        self.habits.recurring()
    }
}

impl Aftermath {
    fn add(&mut self, act: &Act<'_>, acts: &[Act<'_>]) {
        self.count += 1;
        self.next.add(&next_step(act, acts), act);
    }
}

/// What the next response in the same conversation did.
fn next_step(act: &Act<'_>, acts: &[Act<'_>]) -> String {
    let later = act.tree.events().skip(act.event.n as usize).take_while(|event| event.depth + 1 >= act.event.depth);
    let is_turn = |event: &&Event| {
        event.thread == act.event.thread && event.response().is_some_and(|response| !response.auxiliary)
    };
    let Some(response) = later.into_iter().find(is_turn) else { return "not recorded".to_owned() };
    let after = &acts[acts.partition_point(|act| act.event.n < response.n)..];
    let calls =
        after.iter().take_while(|next| next.event.parent == Some(response.n) || next.event.depth > act.event.depth);
    let calls: Vec<_> = calls.filter(|next| next.event.parent == Some(response.n)).collect();
    let again = || calls.iter().filter(|next| next.call.name == act.call.name);
    match calls.first() {
        None => ANSWERED.to_owned(),
        _ if again().any(|next| next.repeats(act)) => "made the same call again".to_owned(),
        _ if again().any(|next| arguments::identity(next, false) == arguments::identity(act, false)) => {
            "asked for another page".to_owned()
        }
        _ if again().next().is_some() => "tried other arguments".to_owned(),
        Some(next) => format!("called {}", next.call.short_name()),
    }
}

/// A command's exit code says little, and its first line may be ordinary output.
fn complaint<'a>(act: &'a Act<'_>, quote: &'a str) -> &'a str {
    let telling = regex!(r"(?i-u)error|fatal|failed|unknown|invalid|not found|no such|denied|cannot|could not");
    if act.command().is_none() || telling.is_match(quote) {
        return quote;
    }
    let lines = || act.output().lines().filter(|line| !line.trim().is_empty());
    lines().find(|line| telling.is_match(line)).or_else(|| lines().next_back()).unwrap_or(quote)
}

fn refusal(output: &str) -> String {
    let preamble = regex!(
        r"</?tool_use_error>|InputValidationError: (?:\S+ failed due to the following issues?:)?|(?s)\n\nThis tool's input schema.*"
    );
    preamble.replace_all(output, "").into_owned()
}

fn without_particulars(message: &str) -> String {
    regex!(r#"'[^']*'|"[^"]*"|\S*[/\\\d]\S*|\b[\w-]+\.\w{1,5}\b"#).replace_all(message, "_").into_owned()
}
