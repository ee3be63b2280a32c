use foldhash::HashSet;
use serde::Serialize;

use super::{Confidence, Finding, Harm, Status};
use crate::tree::{Ended, PromptTree};

/// What went wrong in one prompt. Without a `first`, nothing was found; that does not make the run correct.
#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub prompt_id: String,
    pub ended: Ended,
    pub first: Option<Finding>,
    /// All of them in the order of their events, the first included.
    pub findings: Vec<Finding>,
    /// The `n` of the last event to keep when going on from before the first divergence.
    pub resume_after: Option<u32>,
    /// What the sources could not show.
    pub blind_spots: Vec<&'static str>,
}

impl Verdict {
    /// Weighs findings from any origin: rules, good runs, expectations or a judge. A finding below `trusted` is never the first.
    pub fn new(tree: &PromptTree, mut findings: Vec<Finding>, trusted: Confidence) -> Self {
        // Stable, so that among findings on one response the order of the rules decides.
        findings.sort_by_key(|finding| {
            (finding.event, finding.status == Status::Recovered, std::cmp::Reverse(finding.confidence))
        });
        findings.dedup_by(|b, a| {
            (a.event, a.call, a.kind) == (b.event, b.call, b.kind) && (a.rule == b.rule || a.call.is_some())
        });
        let first =
            findings.iter().position(|finding| finding.status != Status::Recovered && finding.confidence >= trusted);

        let first_event = first.map_or(0, |first| findings[first].event);

        // A finding follows from the first if it rests on the same events, or on those of another that does.
        let mut touched = HashSet::default();
        for (index, finding) in
            findings.iter_mut().enumerate().filter(|(_, finding)| finding.status != Status::Recovered)
        {
            let own = finding
                .evidence
                .iter()
                .map(|evidence| (evidence.prompt_id.clone(), evidence.n))
                .filter(|&(_, n)| n > 1);
            let own: Vec<_> =
                own.chain(finding.call.into_iter().chain([finding.event]).map(|n| (tree.id.clone(), n))).collect();
            finding.status = match first {
                Some(first) if index == first => Status::First,
                Some(first)
                    if index > first
                        && finding.event > first_event
                        && own.iter().any(|event| touched.contains(event)) =>
                {
                    Status::Downstream
                }
                _ => Status::Independent,
            };
            if finding.status != Status::Independent {
                touched.extend(own);
            }
        }
        let first = first.map(|index| findings[index].clone());
        let resume_after = first.as_ref().map(|first| resume_point(tree, first.event));
        Self {
            prompt_id: tree.id.clone(),
            ended: tree.ended,
            first,
            findings,
            resume_after,
            blind_spots: tree.blind_spots(),
        }
    }

    /// The worst that the first divergence and what follows from it did.
    pub fn harm(&self) -> Option<Harm> {
        let chain = self.findings.iter().filter(|finding| matches!(finding.status, Status::First | Status::Downstream));
        chain.map(|finding| finding.harm).max()
    }
}

/// A session can only go on from its main thread, so a mistake in a subagent leads back to before the call that started it.
fn resume_point(tree: &PromptTree, n: u32) -> u32 {
    let mut upwards = std::iter::successors(tree.event(n), |event| tree.event(event.parent?));
    upwards.find(|event| event.parent == Some(1)).map_or(1, |event| event.n - 1)
}
