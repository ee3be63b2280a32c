use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Charge, Cost, Prices, Usage};
use crate::tree::{Origin, Outcome, PromptTree};

const UNKNOWN: &str = "unknown";

/// Totals over prompts, and the same by tool, model, effort, project and day.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Stats {
    pub totals: Totals,
    pub by_tool: BTreeMap<String, ToolTotals>,
    pub by_model: BTreeMap<String, Totals>,
    pub by_effort: BTreeMap<String, Totals>,
    pub by_project: BTreeMap<String, Totals>,
    pub by_day: BTreeMap<String, Totals>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    /// Those that a person typed.
    pub prompts: u64,
    pub model_requests: u64,
    /// Responses that only a hook log implies.
    pub inferred_responses: u64,
    pub tool_calls: u64,
    pub tool_errors: u64,
    /// `None` where no source records tokens.
    pub usage: Option<Usage>,
    pub cost: Cost,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct ToolTotals {
    pub calls: u64,
    pub errors: u64,
    pub outcomes: BTreeMap<Outcome, u64>,
}

impl Stats {
    /// Days are those of `zone`.
    pub fn add(&mut self, tree: &PromptTree, prices: &Prices, zone: &TimeZone) {
        let cost = prices.of_prompt(tree).unwrap_or_default();
        let mut totals =
            Totals { prompts: u64::from(tree.origin == Origin::Typed), usage: tree.usage(), cost, ..Totals::default() };
        for (_, call) in tree.calls() {
            let tool = entry(&mut self.by_tool, &call.name);
            tool.calls += 1;
            tool.errors += u64::from(call.is_error);
            *tool.outcomes.entry(call.outcome).or_default() += 1;
            totals.tool_calls += 1;
            totals.tool_errors += u64::from(call.is_error);
        }
        for (_, response) in tree.responses() {
            *if response.inferred { &mut totals.inferred_responses } else { &mut totals.model_requests } += 1;
            if !response.inferred {
                entry(&mut self.by_model, response.model.as_deref().unwrap_or(UNKNOWN)).model_requests += 1;
                entry(&mut self.by_effort, response.effort.as_deref().unwrap_or(UNKNOWN)).model_requests += 1;
            }
        }
        for charge @ Charge { response, model, usage, .. } in tree.charges() {
            let share = Totals { usage: Some(usage), cost: prices.of_charge(&charge), ..Totals::default() };
            entry(&mut self.by_model, model.unwrap_or(UNKNOWN)).merge(share);
            entry(&mut self.by_effort, response.effort.as_deref().unwrap_or(UNKNOWN)).merge(share);
        }
        let day = tree.time.map(|time| zone.to_datetime(time.timestamp()).date().to_string());
        entry(&mut self.by_day, day.as_deref().unwrap_or(UNKNOWN)).merge(totals);
        entry(&mut self.by_project, tree.project.as_deref().unwrap_or(UNKNOWN)).merge(totals);
        self.totals.merge(totals);
    }

    pub fn merge(&mut self, other: Self) {
        self.totals.merge(other.totals);
        let tables = [
            (&mut self.by_model, other.by_model),
            (&mut self.by_effort, other.by_effort),
            (&mut self.by_project, other.by_project),
            (&mut self.by_day, other.by_day),
        ];
        for (table, more) in tables {
            more.into_iter().for_each(|(key, totals)| table.entry(key).or_default().merge(totals));
        }
        for (name, more) in other.by_tool {
            let tool = self.by_tool.entry(name).or_default();
            tool.calls += more.calls;
            tool.errors += more.errors;
            more.outcomes.into_iter().for_each(|(outcome, count)| *tool.outcomes.entry(outcome).or_default() += count);
        }
    }
}

/// Like `entry().or_default()`, without a new key for each look-up.
pub(crate) fn entry<'m, T: Default>(table: &'m mut BTreeMap<String, T>, key: &str) -> &'m mut T {
    if !table.contains_key(key) {
        table.insert(key.to_owned(), T::default());
    }
    table.get_mut(key).expect("just inserted")
}

impl Totals {
    fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.model_requests += other.model_requests;
        self.inferred_responses += other.inferred_responses;
        self.tool_calls += other.tool_calls;
        self.tool_errors += other.tool_errors;
        if let Some(usage) = other.usage {
            *self.usage.get_or_insert_default() += usage;
        }
        self.cost += other.cost;
    }

    /// `None` where there were responses but no source recorded any.
    pub fn requests(&self) -> Option<u64> {
        (self.model_requests > 0 || self.inferred_responses == 0).then_some(self.model_requests)
    }
}

impl Serialize for Totals {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tokens = |count: fn(Usage) -> u64| self.usage.map(count);
        serde_json::json!({
            "prompts": self.prompts,
            "model_requests": self.requests(),
            "inferred_responses": self.inferred_responses,
            "tool_calls": self.tool_calls,
            "tool_errors": self.tool_errors,
            "input_tokens": tokens(|usage| usage.input_tokens),
            "output_tokens": tokens(|usage| usage.output_tokens),
            "cache_read_tokens": tokens(|usage| usage.cache_read_tokens),
            "cache_write_tokens": tokens(|usage| usage.cache_write_tokens),
            "cost_usd": self.usage.and(self.cost.usd()),
            "cost": self.cost,
        })
        .serialize(serializer)
    }
}
