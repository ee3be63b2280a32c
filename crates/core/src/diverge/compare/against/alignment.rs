//! A run and a good run side by side.

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Digest;
use crate::diverge::compare::session::Found;
use crate::diverge::{Status, Verdict};
use crate::tree::Outcome;

/// The calls of two runs, subagents included, each in its own order, and then their answers.
#[derive(Clone, Debug, Serialize)]
pub struct Alignment {
    /// The file of the good run that is shown.
    pub good_file: String,
    /// How many good runs the run was compared with, itself not counted.
    pub good_runs: usize,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub mark: Mark,
    /// A finding is about this row. Any other difference is harmless.
    pub matters: bool,
    pub run: Option<Cell>,
    pub good: Option<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// Both do the same, by whichever tool and in whichever words.
    Same,
    /// Both do the same kind of thing, with other arguments or another outcome.
    Changed,
    /// The other run does this at another point.
    Moved,
    /// Only the run does this.
    Extra,
    /// Only the good run does this.
    Missing,
}

crate::text::display_as_serialized!(Mark);

/// A call, or a run's answer.
#[derive(Clone, Debug, Serialize)]
pub struct Cell {
    pub prompt_id: String,
    pub n: u32,
    /// The tool, or `answer`.
    pub label: String,
    /// The start of its main argument or its words.
    pub text: String,
    /// `None` for an answer.
    pub outcome: Option<Outcome>,
    pub in_subagent: bool,
}

/// Higher for a good run that shares more changes with the run, and then more calls of any kind.
pub(super) fn likeness(run: &Digest, good: &Digest) -> (usize, usize) {
    let own: HashSet<_> = run.steps.iter().map(|step| step.key).collect();
    let shared = || good.steps.iter().filter(|step| own.contains(&step.key));
    let share = 1000 * shared().count() / (run.steps.len() + good.steps.len()).max(1);
    (shared().filter(|step| step.verb.changes()).count(), share)
}

impl Alignment {
    /// `twins` maps steps of the run to steps of the good run that make the same change.
    pub(super) fn new(
        run: &Digest,
        good: &Digest,
        good_runs: usize,
        twins: &HashMap<usize, usize>,
        found: &[Found],
    ) -> Self {
        let theirs: Vec<_> = good.steps.iter().map(|step| step.key).collect();
        let key = |at: usize| twins.get(&at).map_or(run.steps[at].key, |&twin| theirs[twin]);
        let ours: Vec<_> = (0..run.steps.len()).map(key).collect();
        let blocks: Vec<_> =
            capture_diff_slices(Algorithm::Myers, &ours, &theirs).iter().map(|block| block.as_tag_tuple()).collect();
        let unequal = || blocks.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
        let our_rest: HashSet<_> = unequal().flat_map(|(_, left, _)| &ours[left.clone()]).collect();
        let their_rest: HashSet<_> = unequal().flat_map(|(_, _, right)| &theirs[right.clone()]).collect();
        let cited: HashSet<_> = found.iter().filter_map(|found| found.good_step).collect();

        let mut rows = Vec::new();
        let mut add = |mark, left: Option<usize>, right: Option<usize>| {
            let (run, good) = (left.map(|at| run.steps[at].cell.clone()), right.map(|at| good.steps[at].cell.clone()));
            rows.push(Row { mark, matters: right.is_some_and(|at| cited.contains(&at)), run, good });
        };
        for (tag, left, right) in blocks.iter().cloned() {
            if tag == DiffTag::Equal {
                left.zip(right).for_each(|(left, right)| add(Mark::Same, Some(left), Some(right)));
                continue;
            }
            // Between two matches, calls of the same kind face each other, unless they have a match elsewhere.
            let our_kinds: Vec<_> = left
                .clone()
                .map(|at| if their_rest.contains(&ours[at]) { Err(0) } else { Ok(run.steps[at].verb) })
                .collect();
            let their_kinds: Vec<_> = right
                .clone()
                .map(|at| if our_rest.contains(&theirs[at]) { Err(1) } else { Ok(good.steps[at].verb) })
                .collect();
            for (tag, l, r) in
                capture_diff_slices(Algorithm::Myers, &our_kinds, &their_kinds).iter().map(|block| block.as_tag_tuple())
            {
                if tag == DiffTag::Equal {
                    l.zip(r).for_each(|(l, r)| add(Mark::Changed, Some(left.start + l), Some(right.start + r)));
                } else {
                    l.for_each(|l| add(our_kinds[l].map_or(Mark::Moved, |_| Mark::Extra), Some(left.start + l), None));
                    r.for_each(|r| {
                        add(their_kinds[r].map_or(Mark::Moved, |_| Mark::Missing), None, Some(right.start + r))
                    });
                }
            }
        }
        rows.extend(answers(run, good, found));
        Self { good_file: good.file.clone(), good_runs, rows }
    }

    /// Marks the calls that unrepaired findings of any origin are about.
    pub(in crate::diverge::compare) fn point_out(&mut self, verdicts: &[Verdict]) {
        let findings = verdicts.iter().flat_map(|verdict| verdict.findings.iter().map(|it| (&*verdict.prompt_id, it)));
        let open = findings.filter(|(_, finding)| finding.status != Status::Recovered);
        let places: HashSet<_> = open.map(|(id, finding)| (id, finding.call.unwrap_or(finding.event))).collect();
        for row in &mut self.rows {
            let is_named = |cell: &Cell| cell.outcome.is_some() && places.contains(&(&*cell.prompt_id, cell.n));
            row.matters |= row.run.as_ref().is_some_and(is_named);
        }
    }
}

fn answers(run: &Digest, good: &Digest, found: &[Found]) -> Option<Row> {
    let matters =
        found.iter().any(|found| found.finding.rule == crate::diverge::compare::checks::DIFFERENT_ANSWER.name);
    let (run, good) = (run.answer.cell.clone(), good.answer.cell.clone());
    let mark = match (&run, &good) {
        (None, None) => return None,
        (Some(_), None) => Mark::Extra,
        (None, Some(_)) => Mark::Missing,
        (Some(run), Some(good)) if run.text == good.text && !matters => Mark::Same,
        _ => Mark::Changed,
    };
    Some(Row { mark, matters, run, good })
}
