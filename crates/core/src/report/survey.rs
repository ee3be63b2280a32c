//! The first pass: totals over all prompts, and a row for each of the worst.

use std::cmp::Reverse;

use super::{Identity, Report, identity};
use crate::Prompt;
use crate::diverge::Verdict;
use crate::text::{plural, show};
use crate::timing::{Breakdown, Latencies};
use crate::tree::Summary;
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
    pub rows: Vec<Row>,
}

pub struct Row {
    pub identity: Identity,
    pub summary: Summary,
    pub verdict: Verdict,
    /// The prompt's opening words, safe to show.
    pub words: Option<String>,
    pub steps: usize,
}

impl Survey {
    pub fn of(prompts: &[Prompt], report: &Report) -> Self {
        let mut survey = Self { prompts: prompts.len(), ..Self::default() };
        for (prompt, verdict) in prompts.iter().zip((report.judge)(prompts)) {
            let split = prompt.durations().split;
            survey.diverged += usize::from(verdict.first.is_some());
            survey.untimed += usize::from(split.wall_ms.is_none());
            survey.time += split.breakdown_ms;
            survey.latencies.add(prompt);
            survey.stats.add(prompt, report.prices, &show::ZONE);
            survey.rows.push(Row {
                identity: identity(prompt),
                summary: prompt.summary(),
                verdict,
                words: prompt.text().map(|text| one_line(report.secrets, text)),
                steps: prompt.events().len(),
            });
        }
        survey
    }

    pub fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.diverged += other.diverged;
        self.untimed += other.untimed;
        self.time += other.time;
        self.latencies.merge(other.latencies);
        self.stats.merge(other.stats);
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
