//! Checks the calls of a run against `call`, `forbid`, `order` and `other_writes`.

use foldhash::HashSet;

use super::{Call, Expectations, Order, OtherWrites};
use crate::diverge::compare::checks::{
    FORBIDDEN_CALL, MISSING_CALL, OUT_OF_ORDER, TOO_MANY_CALLS, UNEXPECTED_ARGUMENTS, UNEXPECTED_WRITE,
};
use crate::diverge::compare::session::{Found, Session, achieved, changes_records, is_on_records, name};
use crate::diverge::facts::{Act, Verb, paths};
use crate::diverge::{Confidence, Kind};
use crate::text::plural;
use crate::tree::Outcome;

impl Expectations {
    pub(super) fn check_calls(&self, session: &Session<'_, '_>, unchecked: &mut Vec<String>) -> Vec<Found> {
        let hits: Vec<_> = self.call.iter().map(|call| self.hits(call, session)).collect();
        let mut found = self.forbidden(session);
        found.extend(self.out_of_order(session, &hits));
        let matched: HashSet<usize> = hits.iter().flatten().copied().collect();
        let mut taken = matched.clone();
        for (call, hits) in self.call.iter().zip(&hits) {
            if let Some((max, &at)) = call.max.and_then(|max| Some((max, hits.get(max)?))) {
                let message =
                    format!("made {} like {}; the most allowed is {max}", plural(hits.len(), "call"), call.describe());
                found.push(Found::at(session.acts[at], &TOO_MANY_CALLS, Kind::WrongTool, message));
            }
        }
        // A wrong call is taken for an attempt at the entry that it comes closest to.
        let mut short: Vec<_> = self.call.iter().zip(&hits).filter(|(call, hits)| hits.len() < call.min()).collect();
        short.sort_by_cached_key(|(call, _)| self.nearest(session, call, &taken).map(|(misses, _)| misses));
        for (call, hits) in short.into_iter().filter(|_| session.is_finished()) {
            found.push(self.shortfall(session, call, hits.len(), &mut taken));
        }
        if self.other_writes == OtherWrites::Forbid {
            let rest = session.acts.iter().enumerate().filter(|(at, _)| matched.contains(at) || !taken.contains(at));
            found.extend(rest.filter_map(|(_, act)| self.unexpected_write(act)));
        }
        if session.acts.iter().any(|act| self.cannot_clear(act)) {
            unchecked.push("forbidden calls and writes, since some calls lack their arguments or outcome".to_owned());
        }
        found
    }

    /// The indices of the successful calls that match.
    pub(super) fn hits(&self, call: &Call, session: &Session<'_, '_>) -> Vec<usize> {
        let is_hit = |act: &Act<'_>| call.matches(act, self.list_order) && call.succeeded(act);
        (0..session.acts.len()).filter(|&at| is_hit(session.acts[at])).collect()
    }

    fn cannot_clear(&self, act: &Act<'_>) -> bool {
        let is_blank = act.call.input.is_none();
        let may_be = |call: &Call| call.does.is_some() || call.conditions() > 0 && call.is_about(act);
        let may_write =
            || is_blank && !act.verb().looks() || act.call.outcome == Outcome::Unknown && act.verb().changes();
        is_blank && self.forbid.iter().any(may_be) || self.other_writes == OtherWrites::Forbid && may_write()
    }

    fn forbidden(&self, session: &Session<'_, '_>) -> Vec<Found> {
        let finding = |act: &&Act<'_>| {
            let entry = self.forbid.iter().find(|entry| entry.matches(act, self.list_order))?;
            let verb = if act.succeeded() { "called" } else { "tried" };
            let message = format!("{verb} {}, and {} is forbidden", name(act), entry.describe());
            Some(Found::at(act, &FORBIDDEN_CALL, Kind::WrongTool, message))
        };
        session.acts.iter().filter_map(finding).collect()
    }

    /// A required call may also come early, as a test does before a fix, if it comes often enough afterwards.
    fn out_of_order(&self, session: &Session<'_, '_>, hits: &[Vec<usize>]) -> Vec<Found> {
        let mut found = Vec::new();
        // For each entry so far, the act with which it was met.
        let mut met: Vec<Option<usize>> = Vec::new();
        for (index, (call, hits)) in self.call.iter().zip(hits).enumerate() {
            let is_named = |at: &usize| self.call[*at].name.as_ref().is_some_and(|name| call.after.contains(name));
            let is_listed = self.order == Order::Listed && call.min() > 0;
            let previous = (0..index).rfind(|&at| is_listed && self.call[at].min() > 0);
            let awaited = (0..index).filter(is_named).chain(previous).max_by_key(|&at| met[at].unwrap_or(usize::MAX));
            // One shell command may do both.
            let early = awaited.map_or(0, |at| {
                hits.partition_point(|&hit| {
                    met[at].is_none_or(|met| hit < met || hit == met && session.acts[hit].actions().len() == 1)
                })
            });
            let needed = call.min().max(1);
            met.push(hits.get(early + needed - 1).or(hits.get(needed - 1)).copied());
            let may_follow = call.min() > 0 && (hits.len() - early >= call.min() || !session.is_finished());
            if let Some(awaited) = awaited.filter(|_| early > 0 && !may_follow) {
                let act = session.acts[hits[0]];
                let message =
                    format!("called {} before {}, which must come first", name(act), self.call[awaited].describe());
                found.push(Found::at(act, &OUT_OF_ORDER, Kind::WrongTool, message));
            }
        }
        found
    }

    /// The successful call that comes closest to the entry, among those that no entry has `taken`: how many
    /// conditions it misses, and its index.
    fn nearest(&self, session: &Session<'_, '_>, call: &Call, taken: &HashSet<usize>) -> Option<(usize, usize)> {
        let distance = |(at, act): (usize, &&Act<'_>)| {
            (call.is_about(act) && act.succeeded() && act.call.input.is_some() && !taken.contains(&at)).then_some(())?;
            let misses = call.unmet(act, self.list_order).count();
            // Any other read, edit or command is no attempt at this one, unless some of its arguments are right.
            (changes_records(act).is_some() || misses < call.conditions()).then_some((misses, at))
        };
        session.acts.iter().enumerate().filter_map(distance).min()
    }

    /// Why a required call is missing: it failed, it was made with other arguments, or it was never made.
    fn shortfall(&self, session: &Session<'_, '_>, call: &Call, count: usize, taken: &mut HashSet<usize>) -> Found {
        let attempt = session.acts.iter().rposition(|act| call.matches(act, self.list_order) && !call.succeeded(act));
        if let (None, Some((_, at))) = (attempt, self.nearest(session, call, taken)) {
            taken.insert(at);
            let act = session.acts[at];
            let [given, wanted] = call.contrast(act, self.list_order);
            let message = format!("called `{}` with {given}; expected {wanted}", act.call.short_name());
            return Found::at(act, &UNEXPECTED_ARGUMENTS, Kind::WrongParams, message);
        }
        let wanted = match count {
            0 => format!("left out the expected call {}{}", call.describe(), misspelling(session, call)),
            _ => format!("made {count} of the {} expected calls like {}", call.min(), call.describe()),
        };
        session.omission(&MISSING_CALL, wanted, attempt)
    }

    pub(super) fn unexpected_write(&self, act: &Act<'_>) -> Option<Found> {
        let is_lasting = |target: &str| {
            !["/tmp/", "/dev/", "/var/folders/"].iter().any(|place| target.starts_with(place))
                || act.tree.project.as_ref().is_some_and(|project| paths::within(target, project))
        };
        let entries: Vec<_> = self.call.iter().filter(|call| call.matches(act, self.list_order)).collect();
        // An entry that says what a call does vouches for that alone, and not for the rest of a script.
        let is_allowed = |verb: Verb, target: Option<&str>| {
            entries.iter().any(|call| {
                call.does
                    .is_none_or(|own| own == verb && (is_on_records(act) || target.is_none_or(|it| call.covers(it))))
            })
        };
        let mut writes = act.actions().iter().filter(|action| action.verb.changes() && achieved(act, action.verb));
        let is_unexpected = writes.any(|action| match &action.targets[..] {
            [] => !is_allowed(action.verb, None),
            targets => targets.iter().any(|target| is_lasting(target) && !is_allowed(action.verb, Some(target))),
        });
        let unlisted =
            changes_records(act).filter(|_| act.verb() == Verb::Other && entries.is_empty() && act.succeeded());
        (is_unexpected || unlisted.is_some()).then(|| {
            let message = format!("called {}, a write that no expected call matches", name(act));
            Found::at(act, &UNEXPECTED_WRITE, Kind::WrongTool, message).sure_if(unlisted != Some(Confidence::Low))
        })
    }
}

/// A hint, where the run has no such tool but one whose name is nearly the same.
fn misspelling(session: &Session<'_, '_>, call: &Call) -> String {
    let Some(typed) = call.tool.as_ref().map(|tool| tool.text()) else { return String::new() };
    let used = session.acts.iter().map(|act| act.call.short_name());
    let nearest = used.map(|tool| (strsim::osa_distance(typed, tool), tool)).min();
    let near = nearest.filter(|&(distance, _)| (1..=2).contains(&distance) && distance * 4 <= typed.len());
    near.map(|(_, tool)| format!(" (the run has a tool `{tool}`; is the name mistyped?)")).unwrap_or_default()
}
