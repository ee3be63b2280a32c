//! Whether a run passes, and how many of several do.

use serde::Serialize;

use super::Comparison;
use crate::diverge::{Finding, Kind, Status};
use crate::tree::Ended;

/// How a run fares at a gate. Only `Diverged` says that the agent did wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Passed,
    Diverged,
    CutOff,
    ApiError,
    Interrupted,
    /// The input, or a record in it, could not be read, or it holds no run.
    Unreadable,
    /// The trace does not record something that was to be checked.
    Unchecked,
}

crate::text::display_as_serialized!(Standing);

impl Comparison {
    /// The unrepaired findings of these kinds in order, each with the index of its prompt.
    pub fn failures<'c>(&'c self, kinds: &'c [Kind]) -> impl Iterator<Item = (usize, &'c Finding)> {
        let all = self.verdicts.iter().enumerate();
        all.flat_map(|(at, verdict)| verdict.findings.iter().map(move |finding| (at, finding))).filter(
            |(_, finding)| {
                finding.status != Status::Recovered
                    && finding.confidence >= self.trusted
                    && kinds.contains(&finding.kind)
            },
        )
    }

    /// How it fares at a gate that fails on these kinds.
    pub fn standing(&self, kinds: &[Kind]) -> Standing {
        match self.ended {
            Ended::CutOff => Standing::CutOff,
            Ended::ApiError => Standing::ApiError,
            Ended::Interrupted => Standing::Interrupted,
            _ if self.prompts.iter().any(|prompt| prompt.damaged) => Standing::Unreadable,
            _ if self.failures(kinds).next().is_some() => Standing::Diverged,
            _ if !self.unchecked.is_empty() => Standing::Unchecked,
            _ => Standing::Passed,
        }
    }
}

/// The share of runs that passed, with its 95% Wilson score interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PassRate {
    pub passed: usize,
    pub runs: usize,
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl PassRate {
    /// `None` without runs.
    pub fn new(passed: usize, runs: usize) -> Option<Self> {
        const Z: f64 = 1.959_964;
        let (n, rate) = (runs as f64, passed as f64 / runs as f64);
        let centre = rate + Z * Z / (2.0 * n);
        let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |value: f64| (value / (1.0 + Z * Z / n)).clamp(0.0, 1.0);
        (runs > 0).then(|| Self { passed, runs, rate, low: bound(centre - margin), high: bound(centre + margin) })
    }
}

#[cfg(test)]
mod tests {
    use super::PassRate;

    #[test]
    fn the_interval_is_wilsons() {
        for (passed, runs, interval) in [(8, 10, "0.4902 0.9433"), (0, 20, "0.0000 0.1611"), (5, 5, "0.5655 1.0000")] {
            let PassRate { low, high, .. } = PassRate::new(passed, runs).unwrap();
            assert_eq!(format!("{low:.4} {high:.4}"), interval);
        }
        assert!(PassRate::new(0, 0).is_none());
    }
}
