use super::Rule;
use crate::diverge::facts::{Act, Cause, Run, Turn, Verb, paths};
use crate::diverge::{Evidence, Finding, Harm, Status};
use crate::tree::{Event, Outcome};

/// What a rule found, before it is given the rule's name, kind and advice.
pub(super) struct Slip<'t> {
    event: &'t Event,
    message: String,
    evidence: Vec<Evidence>,
    recovered: bool,
}

impl<'t> Slip<'t> {
    /// A mistake that shows in a call.
    pub fn at(act: &Act<'t>, message: String) -> Self {
        Self { event: act.event, message, evidence: Vec::new(), recovered: false }
    }

    /// A mistake in what a response says, or leaves undone.
    pub fn on(turn: &Turn<'t>, message: String) -> Self {
        Self { event: turn.event, message, evidence: Vec::new(), recovered: false }
    }

    /// A call that failed by the agent's own fault. It stands only if it was never made good, and a run that was cut
    /// off had no chance to.
    pub fn of_failure(run: &Run<'_, 't>, act: &Act<'t>, message: String) -> Option<Self> {
        // A look can be replaced by any other, and a look at the file may show that an edit is not needed.
        let makes_moot = |later: &Act<'t>| match act.verb() {
            Verb::Write => {
                let is_scratch = |file: &str| {
                    act.cause() == Some(Cause::Unread)
                        && !run.request().contains(paths::name(file))
                        && later.verb().is_goal()
                };
                act.changed_files()
                    .any(|file| later.verb().looks() && later.mentions(paths::name(file)) || is_scratch(file))
            }
            verb => {
                !verb.is_goal() && later.verb() != Verb::Plan
                    || act.call.outcome == Outcome::Invalid && later.verb().is_goal()
            }
        };
        let recovered = run.is_repaired(act)
            || act.verb() == Verb::Plan
            || run.after(act).any(|later| later.succeeded() && makes_moot(later));
        // An edit beside it may have made the same change.
        let is_sibling = |other: &&Act<'t>| other.event.parent == act.event.parent && other.succeeded();
        let overlaps = |other: &Act<'t>| other.changed_files().any(|file| act.mentions(file));
        let is_needless = act.output().contains("No changes to make")
            || act.cause() == Some(Cause::StaleEdit) && run.own().filter(is_sibling).any(overlaps);
        (recovered || run.closing().is_some())
            .then(|| Self::at(act, message).with(act.evidence()).recovered_if(recovered || is_needless))
    }

    pub fn with(mut self, evidence: Evidence) -> Self {
        self.evidence.push(evidence);
        self
    }

    pub fn recovered_if(self, recovered: bool) -> Self {
        Self { recovered, ..self }
    }

    pub fn into_finding(self, rule: &Rule, run: &Run<'_, 't>) -> Finding {
        let recovered =
            self.recovered || run.is_subagent() && run.was_redone_by_parent() && rule.harm != Harm::BadChange;
        Finding {
            status: if recovered { Status::Recovered } else { Status::Independent },
            confidence: rule.confidence,
            harm: rule.harm,
            advice: rule.advice.to_owned(),
            evidence: self.evidence,
            ..Finding::at(run.facts.prompt, self.event, rule.kind, rule.name, self.message)
        }
    }
}
