//! Differences in what was changed through API tools. Such calls are compared argument by argument.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::record::{Field, Record};
use super::{Digest, Sides};
use crate::diverge::Kind;
use crate::diverge::compare::checks::{DIFFERENT_ARGUMENTS, DIFFERENT_ORDER, EXTRA_CHANGE, MISSING_CHANGE};
use crate::diverge::compare::expect::is_part_of;
use crate::diverge::compare::session::Found;
use crate::text::{excerpt, mask};

/// The arguments on which good runs disagree among themselves, by tool.
#[derive(Default)]
pub(in crate::diverge::compare) struct Leeway<'d>(HashSet<(&'d str, &'d str)>);

/// Ways to tell that two records are the same change, from strict to loose.
#[derive(Clone, Copy)]
enum Likeness {
    Exact,
    /// Apart from fresh ids and the leeway.
    Equivalent,
    SameSubject,
    SameTool,
}

const SAME: &[Likeness] = &[Likeness::Exact, Likeness::Equivalent];
const AKIN: &[Likeness] = &[Likeness::SameSubject, Likeness::SameTool];

/// Records of one run.
struct Side<'d> {
    digest: &'d Digest,
    records: Vec<&'d Record>,
}

/// A record for each step that has a partner on the other side.
type Partners<'d> = HashMap<usize, &'d Record>;

impl<'d> Side<'d> {
    /// The changes that took effect; those that lasted come first, to be paired first.
    fn changes(digest: &'d Digest) -> Self {
        // With only prose for arguments, one call may do the work of several.
        let mut bare = HashSet::default();
        let counts = |record: &&'d Record| record.succeeded && (!record.fields.is_empty() || bare.insert(&record.tool));
        let mut records: Vec<_> = digest.records.iter().filter(counts).collect();
        records.sort_by_key(|record| record.overwritten_by.is_some());
        Self { digest, records }
    }

    fn only(mut self, keep: impl Fn(&Record) -> bool) -> Self {
        self.records.retain(|record| keep(record));
        self
    }
}

impl<'d> Leeway<'d> {
    pub fn among(good: &[&'d Digest]) -> Self {
        let (strict, mut free) = (Self::default(), HashSet::default());
        for &other in &good[1..] {
            let (ours, theirs) = (Side::changes(good[0]), Side::changes(other));
            let (same, taken) = strict.pair(&ours, &theirs, SAME);
            let ours = ours.only(|record| !same.contains_key(&record.step) && record.overwritten_by.is_none());
            let theirs = theirs.only(|record| !taken.contains_key(&record.step) && record.overwritten_by.is_none());
            let (akin, _) = strict.pair(&ours, &theirs, AKIN);
            for &record in &ours.records {
                let paths = akin.get(&record.step).into_iter().flat_map(|twin| record.differences(twin));
                free.extend(paths.map(|path| (&*record.tool, path)));
            }
        }
        Self(free)
    }

    /// The field tells this change from others, when it is compared with a run that saw `other_ids`.
    pub fn binds(&self, record: &Record, path: &str, field: &Field, other_ids: &HashSet<String>) -> bool {
        !self.0.contains(&(&*record.tool, path)) && !field.is_fresh(|id| other_ids.contains(id))
    }

    fn key(&self, record: &Record, likeness: Likeness, other: &Digest) -> String {
        let part = |(path, field): (&String, &Field)| match likeness {
            Likeness::Equivalent if !self.binds(record, path, field, &other.ids) => None,
            // A list names the parts that are changed, and not the record.
            Likeness::SameSubject if !record.subject.iter().any(|id| id.eq_ignore_ascii_case(&field.plain)) => None,
            Likeness::SameTool => None,
            _ => Some(format!("{path}={}\n", field.plain)),
        };
        format!("{}\n{}", record.tool, record.fields.iter().filter_map(part).collect::<String>())
    }

    /// Pairs records one to one, by each likeness in turn. Gives the partners of each side.
    fn pair(&self, ours: &Side<'d>, theirs: &Side<'d>, passes: &[Likeness]) -> (Partners<'d>, Partners<'d>) {
        let (mut of_ours, mut of_theirs) = (Partners::default(), Partners::default());
        for &likeness in passes {
            let mut waiting = HashMap::<String, VecDeque<&Record>>::default();
            for record in theirs.records.iter().filter(|record| !of_theirs.contains_key(&record.step)) {
                waiting.entry(self.key(record, likeness, ours.digest)).or_default().push_back(record);
            }
            for &record in &ours.records {
                if !of_ours.contains_key(&record.step)
                    && let Some(queue) = waiting.get_mut(&self.key(record, likeness, theirs.digest))
                    && let Some(twin) = queue.pop_front()
                {
                    of_ours.insert(record.step, twin);
                    of_theirs.insert(twin.step, record);
                }
            }
        }
        (of_ours, of_theirs)
    }
}

impl Sides<'_, '_, '_> {
    /// Also gives, for each step of the run that has one, the step of the nearest good run that makes the same change.
    pub(super) fn record_differences(&self) -> (Vec<Found>, HashMap<usize, usize>) {
        let (leeway, nearest) = (Leeway::among(self.good), self.good[0]);
        let with_each = |side: &Side<'_>| -> Vec<HashMap<usize, (usize, bool)>> {
            let partners = self.good.iter().map(|good| leeway.pair(side, &Side::changes(good), SAME).0);
            let brief = |(step, twin): (usize, &Record)| (step, (twin.step, twin.overwritten_by.is_some()));
            partners.map(|partners| partners.into_iter().map(brief).collect()).collect()
        };
        let (made, model) = (Side::changes(self.run), Side::changes(nearest));
        let (allowed, shared) = (with_each(&made), with_each(&model));
        let (twins, done) = leeway.pair(&made, &model, SAME);
        let mut found = self.reordered(|step| allowed.iter().all(|twins| twins.get(&step).is_some_and(|twin| twin.1)));

        let lasts = |record: &Record| record.overwritten_by.is_none();
        let extra = made.only(|record| lasts(record) && !allowed.iter().any(|twins| twins.contains_key(&record.step)));
        let undone = model.only(|record| lasts(record) && !done.contains_key(&record.step));
        let is_owed = |record: &Record| shared.iter().all(|twins| twins.contains_key(&record.step));
        let (meant, mistaken) = leeway.pair(&extra, &undone, AKIN);
        let missing = undone.only(|record| is_owed(record) && !mistaken.contains_key(&record.step));
        let instead: HashMap<_, _> = missing.records.iter().map(|&record| (&record.subject, record)).collect();
        for &record in extra.records.iter().filter(|_| self.shows_extras()) {
            found.push(match meant.get(&record.step) {
                Some(twin) => self.other_arguments(record, twin, &leeway),
                None => self.extra(record, instead.get(&record.subject).copied()),
            });
        }
        if self.shows_omissions() {
            let failed = Side { digest: self.run, records: self.run.records.iter().rev().collect() };
            let (attempts, _) = leeway.pair(&missing, &failed.only(|record| !record.succeeded), SAME);
            found.extend(missing.records.iter().map(|record| {
                let wanted = format!("left out {}, which {} called", nearest.steps[record.step].name, self.they());
                let attempt = attempts.get(&record.step).map(|attempt| attempt.step);
                self.session.omission(&MISSING_CHANGE, wanted, attempt).beside(record.step).sure_if(record.is_certain)
            }));
        }
        (found, twins.into_iter().map(|(step, twin)| (step, twin.step)).collect())
    }

    fn other_arguments(&self, record: &Record, twin: &Record, leeway: &Leeway<'_>) -> Found {
        let paths: Vec<_> =
            record.differences(twin).filter(|path| !leeway.0.contains(&(&*record.tool, *path))).collect();
        let values = |record: &Record| {
            let show = |path: &&str| match record.fields.get(*path) {
                Some(field) => excerpt(&mask(&format!("{path}={}", field.value)), 100),
                None => format!("no {path}"),
            };
            paths.iter().take(3).map(show).collect::<Vec<_>>().join(", ")
        };
        let they = if self.is_corroborated() { "the nearest good run" } else { "the good run" };
        let message = format!("called `{}` with {} where {they} has {}", record.tool, values(record), values(twin));
        let found = Found::at(self.session.acts[record.step], &DIFFERENT_ARGUMENTS, Kind::WrongParams, message);
        // Models often pass on whole objects from a result, with keys that the tool does not read.
        let only_says_more = |path: &&str| {
            record.fields.get(*path).zip(twin.fields.get(*path)).is_some_and(|(ours, theirs)| {
                is_part_of(&ours.value, &theirs.value) || is_part_of(&theirs.value, &ours.value)
            })
        };
        found.beside(twin.step).sure_if(record.is_certain && !paths.iter().all(only_says_more))
    }

    fn extra(&self, record: &Record, instead_of: Option<&Record>) -> Found {
        let name = &self.run.steps[record.step].name;
        let message = match instead_of {
            Some(owed) => format!("called {name} where {} called `{}`", self.they(), owed.tool),
            None => format!("called {name}, a change beyond those of any good run"),
        };
        Found::at(self.session.acts[record.step], &EXTRA_CHANGE, Kind::WrongTool, message).sure_if(record.is_certain)
    }

    /// Updates that have the last word here, though `is_passing` in every good run.
    fn reordered(&self, is_passing: impl Fn(usize) -> bool) -> Vec<Found> {
        let undoes = |earlier: &Record| {
            let last = &self.run.records[earlier.overwritten_by?];
            let [path] = last.differences(earlier).collect::<Vec<_>>()[..] else { return None };
            (last.overwritten_by.is_none() && is_passing(last.step) && !is_passing(earlier.step)).then(|| {
                let name = &self.run.steps[last.step].name;
                let message = format!("called {name} last, where {} then set `{path}` to another value", self.they());
                Found::at(self.session.acts[last.step], &DIFFERENT_ORDER, Kind::WrongParams, message)
            })
        };
        self.run.records.iter().filter_map(undoes).collect()
    }
}
