//! The facts of a whole run, across its prompts and subagents.

use foldhash::HashSet;

use super::Check;
use crate::diverge::facts::{Act, Cause, Facts, Verb};
use crate::diverge::{Checker, Confidence, Evidence, Finding, Kind};
use crate::text::{excerpt, regex, show};
use crate::tree::{Ended, Event, PromptTree, Response};
use crate::{Format, Prompt};

pub(super) struct Session<'f, 't> {
    /// Never empty.
    pub prompts: &'t [Prompt],
    /// Every call in order. Those that a fork inherited come first: they count as done, and get no findings.
    pub acts: Vec<&'f Act<'t>>,
    facts: &'f [Facts<'t>],
}

/// A finding, and the prompt that it stands under.
pub(super) struct Found {
    pub prompt_id: String,
    pub finding: Finding,
    /// The step of the nearest good run that it is about.
    pub good_step: Option<usize>,
}

impl Session<'_, '_> {
    pub fn read<T>(checker: &Checker, prompts: &[Prompt], view: impl FnOnce(&Session<'_, '_>) -> T) -> T {
        let parent = prompts[0].previous().filter(|(earlier, _)| earlier.session_id != prompts[0].session_id);
        let mut lineage: Vec<_> = std::iter::successors(parent, |(earlier, _)| earlier.previous()).collect();
        lineage.reverse();
        let visible =
            || lineage.iter().map(|(prompt, last)| (prompt, *last)).chain(prompts.iter().map(|own| (own, u32::MAX)));
        let facts: Vec<_> = visible().map(|(prompt, _)| checker.facts(prompt)).collect();
        let acts = facts
            .iter()
            .zip(visible())
            .flat_map(|(facts, (_, last))| facts.own().iter().take_while(move |act| act.event.n <= last));
        view(&Session { prompts, acts: acts.collect(), facts: &facts })
    }
}

impl<'f, 't> Session<'f, 't> {
    pub fn own_facts(&self) -> &'f [Facts<'t>] {
        &self.facts[self.facts.len() - self.prompts.len()..]
    }

    fn last_prompt(&self) -> &'t PromptTree {
        &self.prompts[self.prompts.len() - 1]
    }

    pub fn ended(&self) -> Ended {
        let last = self.last_prompt();
        // After a hand-over the model is not asked again, so a message list stops on that call's result.
        let handed_over = self.acts.last().is_some_and(|act| {
            act.verb() == Verb::Ask && act.succeeded() && !act.call.waits_for_user() && act.tree.id == last.id
        });
        if last.ended == Ended::CutOff && handed_over && !last.damaged { Ended::Completed } else { last.ended }
    }

    /// The agent chose to stop, as far as the record shows, so what it has not done it left out.
    pub fn is_finished(&self) -> bool {
        matches!(self.ended(), Ended::Completed | Ended::Unknown) && !self.is_result_only()
    }

    /// It is the closing line of a stream alone, as `claude -p --output-format json` prints it.
    pub fn is_result_only(&self) -> bool {
        self.acts.is_empty()
            && self.prompts.iter().all(|prompt| prompt.formats == [Format::Stream])
            && self.replies().all(|(_, _, response)| response.inferred)
    }

    /// The responses that the user saw.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (&'t PromptTree, &'t Event, &'t Response)> + use<'t> {
        self.prompts.iter().flat_map(|prompt| {
            let own = prompt.responses().filter(|(event, response)| event.thread == 1 && !response.auxiliary);
            own.map(move |(event, response)| (&**prompt, event, response))
        })
    }

    pub fn said(&self) -> String {
        self.replies().map(|(_, _, response)| response.text() + "\n").collect()
    }

    pub fn asked(&self) -> String {
        self.facts.iter().filter_map(|facts| facts.prompt.text()).collect::<Vec<_>>().join("\n")
    }

    /// A finding on the last response, where an omission lands.
    pub fn at_end(&self, check: &Check, kind: Kind, message: String) -> Found {
        let last = self.last_prompt();
        let root = || (last, last.event(1).expect("a tree has a root"));
        let (tree, event) = self.replies().next_back().map_or_else(root, |(tree, event, _)| (tree, event));
        Found::new(tree, event, check, kind, message)
    }

    /// The finding for a call that is `wanted` and never succeeded, given the failed `attempt` at it, if any.
    /// Where an earlier change to the same record is why it was refused, that change is the mistake.
    pub fn omission(&self, check: &Check, wanted: String, attempt: Option<usize>) -> Found {
        let Some(at) = attempt else { return self.at_end(check, Kind::TooFewCalls, wanted) };
        let failed = self.acts[at];
        let found = match self.blocker(at) {
            Some(earlier) => {
                let message = format!("{} came too early: {} was then refused", name(earlier), name(failed));
                Found::at(earlier, &super::checks::BLOCKING_WRITE, Kind::WrongTool, message)
            }
            None => self.at_end(check, Kind::TooFewCalls, format!("{wanted}; its attempt did not succeed")),
        };
        found.citing(failed.evidence())
    }

    fn blocker(&self, at: usize) -> Option<&'f Act<'t>> {
        const REACH: usize = 200;
        let failed = self.acts[at];
        let is_refusal = matches!(failed.cause(), Some(Cause::Other | Cause::NotFound | Cause::Forbidden));
        let own: HashSet<_> = failed.purpose().targets.iter().collect();
        let blocks = |earlier: &&Act<'t>| {
            let is_change = changes_records(earlier) == Some(Confidence::High) && earlier.succeeded();
            let other: HashSet<_> = earlier.purpose().targets.iter().collect();
            is_change && !other.is_empty() && (own.is_subset(&other) || other.is_subset(&own))
        };
        (is_refusal && !own.is_empty() && is_on_records(failed)).then_some(())?;
        self.acts[..at].iter().rev().take(REACH).copied().find(blocks)
    }
}

/// It is a call to an API: neither a shell command nor a tool that takes a path.
pub(super) fn is_on_records(act: &Act<'_>) -> bool {
    let names_file = |key: &String| {
        let key = key.to_lowercase();
        key.ends_with("path") || matches!(&*key, "paths" | "file" | "files" | "filename" | "file_name")
    };
    act.command().is_none() && !act.arguments().as_object().is_some_and(|fields| fields.keys().any(names_file))
}

/// How sure it is that an API call changes something; `None` if it does not. A tool whose name does not tell may,
/// if it takes an id, and does if its reply reports something done.
pub(super) fn changes_records(act: &Act<'_>) -> Option<Confidence> {
    let reports_change = || {
        let start = &act.output()[..act.output().floor_char_boundary(120)];
        regex!(r"(?i-u)\bsuccessfully\b|\bha(?:s|ve) been [a-z]+ed\b").is_match(start)
            && !regex!(r"(?i-u)retriev|fetch|found|load").is_match(start)
    };
    match act.verb() {
        _ if !is_on_records(act) => None,
        Verb::Other if act.purpose().targets.is_empty() => None,
        Verb::Other if reports_change() => Some(Confidence::High),
        Verb::Other => Some(Confidence::Low),
        verb => verb.changes().then_some(Confidence::High),
    }
}

/// Its `verb` took effect. One command of a script may, though a later one fails.
pub(super) fn achieved(act: &Act<'_>, verb: Verb) -> bool {
    let failed_elsewhere =
        || verb.changes() && act.failure().is_some_and(|failure| failure.verb.exercises() && failure.verb != verb);
    act.does(verb) && (act.succeeded() || verb != Verb::Publish && act.command().is_some() && failed_elsewhere())
}

/// The call with its main arguments, for a message.
pub(super) fn name(act: &Act<'_>) -> String {
    let tool = if act.command().is_some() { "" } else { act.call.short_name() };
    format!("`{}`", excerpt(&format!("{tool} {}", show::headline(act.tree, act.event)), 80))
}

impl Found {
    pub fn new(tree: &PromptTree, event: &Event, check: &Check, kind: Kind, message: String) -> Self {
        let finding = Finding::at(tree, event, kind, check.name, message);
        let finding = Finding { harm: check.harm, advice: check.advice.to_owned(), ..finding };
        Self { prompt_id: tree.id.clone(), finding, good_step: None }
    }

    pub fn at(act: &Act<'_>, check: &Check, kind: Kind, message: String) -> Self {
        Self::new(act.tree, act.event, check, kind, message)
    }

    pub fn citing(mut self, evidence: Evidence) -> Self {
        self.finding.evidence.push(evidence);
        self
    }

    pub fn sure_if(mut self, is_sure: bool) -> Self {
        self.finding.confidence = if is_sure { Confidence::High } else { Confidence::Low };
        self
    }

    pub fn beside(self, good_step: usize) -> Self {
        Self { good_step: Some(good_step), ..self }
    }
}
