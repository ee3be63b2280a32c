use foldhash::HashMap;

use crate::diverge::{Finding, Status, Verdict};

/// The part that an event plays in a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    First,
    /// The call in which the first divergence shows.
    Symptom,
    Evidence,
    Downstream,
    Independent,
    Recovered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub role: Role,
    /// The index in [`Verdict::findings`].
    pub finding: usize,
}

pub(super) type Marks = HashMap<u32, Vec<Mark>>;

impl Role {
    pub fn of(finding: &Finding) -> Self {
        match finding.status {
            Status::First => Self::First,
            Status::Downstream => Self::Downstream,
            Status::Independent => Self::Independent,
            Status::Recovered => Self::Recovered,
        }
    }

    pub fn label(self) -> &'static str {
        ["first divergence", "shows here", "evidence", "downstream", "also found", "recovered"][self as usize]
    }
}

pub(super) fn of(verdict: &Verdict) -> Marks {
    let mut marks = Marks::default();
    for (index, finding) in verdict.findings.iter().enumerate() {
        let mut add = |n, role| marks.entry(n).or_default().push(Mark { role, finding: index });
        if finding.status != Status::First {
            add(finding.call.unwrap_or(finding.event), Role::of(finding));
            continue;
        }
        add(finding.event, Role::First);
        finding.call.into_iter().for_each(|n| add(n, Role::Symptom));
        let evidence = finding.evidence.iter().filter(|evidence| evidence.prompt_id == verdict.prompt_id);
        let others = evidence.filter(|evidence| evidence.n != finding.event && Some(evidence.n) != finding.call);
        others.for_each(|evidence| add(evidence.n, Role::Evidence));
    }
    for own in marks.values_mut() {
        own.sort();
        own.dedup();
    }
    marks
}
