use std::collections::BTreeMap;

use serde::Serialize;

use crate::Span;
use crate::tree::{PromptTree, Step};
use crate::usage::entry;

/// How long each call and response took, over many prompts.
#[derive(Clone, Debug, Default)]
pub struct Latencies {
    /// The tool's own time. It is never mixed with `unsplit`.
    tools: BTreeMap<String, Vec<u64>>,
    /// From call to result, which may include a wait for a person.
    unsplit: BTreeMap<String, Vec<u64>>,
    models: BTreeMap<String, Vec<u64>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Percentiles {
    pub name: String,
    /// The times may include a wait for a person.
    pub may_include_wait: bool,
    pub count: usize,
    pub total_ms: u64,
    pub p50_ms: u64,
    pub p95_ms: u64,
    pub max_ms: u64,
}

impl Latencies {
    pub fn add(&mut self, tree: &PromptTree) {
        for event in tree.events() {
            let (table, name, span) = match &event.step {
                Step::Model(response) => {
                    (&mut self.models, response.model.as_deref().unwrap_or("unknown"), event.span())
                }
                Step::Tool(call) => match (call.run, call.permission) {
                    (Some(run), _) => (&mut self.tools, &*call.name, Some(run)),
                    (None, Some(wait)) => (
                        &mut self.tools,
                        &*call.name,
                        Span::between(Some(wait.end), event.end).filter(|run| run.millis() > 0),
                    ),
                    _ if call.asked == Some(false) && !call.waits_for_user() => {
                        (&mut self.tools, &*call.name, event.span())
                    }
                    _ => (&mut self.unsplit, &*call.name, event.span()),
                },
                _ => continue,
            };
            if let Some(span) = span {
                entry(table, name).push(span.millis());
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (table, more) in
            [(&mut self.tools, other.tools), (&mut self.unsplit, other.unsplit), (&mut self.models, other.models)]
        {
            more.into_iter().for_each(|(name, samples)| table.entry(name).or_default().extend(samples));
        }
    }

    /// The most time first.
    pub fn by_tool(&self) -> Vec<Percentiles> {
        percentiles(self.tools.iter().map(|row| (row, false)).chain(self.unsplit.iter().map(|row| (row, true))))
    }

    pub fn by_model(&self) -> Vec<Percentiles> {
        percentiles(self.models.iter().map(|row| (row, false)))
    }
}

fn percentiles<'a>(rows: impl Iterator<Item = ((&'a String, &'a Vec<u64>), bool)>) -> Vec<Percentiles> {
    let row = |((name, samples), may_include_wait): ((&String, &Vec<u64>), bool)| {
        let mut sorted = samples.clone();
        sorted.sort_unstable();
        let nearest_rank = |percent: usize| sorted[(sorted.len() * percent).div_ceil(100) - 1];
        Percentiles {
            name: name.clone(),
            may_include_wait,
            count: sorted.len(),
            total_ms: sorted.iter().sum(),
            p50_ms: nearest_rank(50),
            p95_ms: nearest_rank(95),
            max_ms: nearest_rank(100),
        }
    };
    let mut rows: Vec<_> = rows.map(row).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.total_ms));
    rows
}
