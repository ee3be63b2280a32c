//! The first pass: totals over all prompts, and a row for each of the worst.

use std::cmp::Reverse;

use super::{Identity, Report, beside, identity};
use crate::Prompt;
use crate::diverge::Verdict;
use crate::text::{plural, show};
use crate::timing::{Breakdown, Latencies};
use crate::tree::Summary;
use crate::triage::Triage;
use crate::usage::Stats;
use crate::walk::one_line;

const MAX_ROWS: usize = 5000;

#[derive(Default)]
pub struct Survey {
    pub prompts: usize,
    pub diverged: usize,
    pub untimed: usize,
    pub time: Breakdown,
    pub latencies: Latencies,
    pub stats: Stats,
    pub triage: Triage,
    /// A comparison has more to show than its verdicts.
    pub is_compared: bool,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub identity: Identity,
    pub summary: Summary,
    pub verdict: Verdict,
    /// The prompt's opening words, safe to show.
    pub words: Option<String>,
    pub steps: usize,
    pub compared_rows: usize,
}

impl Survey {
    pub fn of(prompts: &[Prompt], report: &Report) -> Self {
        let mut survey = Self { prompts: prompts.len(), ..Self::default() };
        for comparison in report.comparer.compare(prompts) {
            survey.is_compared |= comparison.alignment.is_some() || !comparison.unchecked.is_empty();
            for (index, (prompt, verdict)) in comparison.prompts.iter().zip(&comparison.verdicts).enumerate() {
                survey.count(prompt, verdict, report);
                survey.rows.push(Row {
                    identity: identity(prompt),
                    summary: prompt.summary(),
                    verdict: verdict.clone(),
                    words: prompt.text().map(|text| one_line(report.secrets, text)),
                    steps: prompt.events().len(),
                    compared_rows: beside::rows(&comparison, index).len(),
                });
            }
        }
        survey
    }

    fn count(&mut self, prompt: &Prompt, verdict: &Verdict, report: &Report) {
        let split = prompt.durations().split;
        self.diverged += usize::from(verdict.first.is_some());
        self.untimed += usize::from(split.wall_ms.is_none());
        self.time += split.breakdown_ms;
        self.latencies.add(prompt);
        self.stats.add(prompt, report.prices, &show::ZONE);
        if !verdict.findings.is_empty() {
            self.triage.add_verdict(&report.comparer.checker().facts(prompt), verdict);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.diverged += other.diverged;
        self.untimed += other.untimed;
        self.time += other.time;
        self.latencies.merge(other.latencies);
        self.stats.merge(other.stats);
        self.triage.merge(other.triage);
        self.is_compared |= other.is_compared;
        self.rows.extend(other.rows);
        if self.rows.len() > 2 * MAX_ROWS {
            self.keep_worst();
        }
    }

    /// Orders the rows, those that diverged by their harm and then the newest, and drops what the list cannot hold.
    pub fn keep_worst(&mut self) {
        self.rows.sort_by_key(|row| Reverse((row.verdict.harm(), row.summary.time)));
        self.rows.truncate(MAX_ROWS);
    }

    pub fn title(&self) -> String {
        match &self.rows[..] {
            [Row { words: Some(words), .. }] => format!("obs: {words}"),
            _ => format!("obs: {}", plural(self.prompts, "prompt")),
        }
    }
}
