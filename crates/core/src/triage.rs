//! Groups the findings of many prompts, and says which groups deserve work.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

use crate::diverge::facts::{Act, Cause, Facts};
use crate::diverge::{Checker, Finding, Harm, Kind, Status, Verdict};
use crate::text::{plural, show};
use crate::tree::Event;
use crate::{Prompt, PromptTree, Span, Time};

/// A mistake recurs from this many times on.
const RECURS: u64 = 3;
const MAX_EXAMPLES: usize = 5;

/// Sums over prompts. Its size follows the number of groups, not of prompts.
#[derive(Clone, Debug, Default)]
pub struct Triage {
    pub prompts: u64,
    pub prompts_with_findings: u64,
    groups: BTreeMap<Key, Group>,
}

/// Rule, tool and shape.
type Key = (String, Option<String>, Option<String>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Priority {
    /// A false answer, a forbidden or destructive change, or a hang: worth work after one time.
    HighImpact,
    Recurring,
    Harmless,
}

crate::text::display_as_serialized!(Priority);

/// Findings of one rule, on one tool, of one shape. A downstream finding counts as part of its first.
#[derive(Clone, Debug, Serialize)]
pub struct Group {
    pub priority: Priority,
    pub kind: Kind,
    pub rule: String,
    /// The tool of the call where it shows, or else of the call that is its evidence.
    pub tool: Option<String>,
    /// That call's program, if it ran a command, and why it failed, if it did.
    pub shape: Option<String>,
    pub count: u64,
    /// How many of them the agent repaired by itself.
    pub recovered: u64,
    pub prompts: u64,
    /// The worst that one of them did; `None` if all were repaired.
    pub harm: Option<Harm>,
    pub first_time: Option<Time>,
    pub last_time: Option<Time>,
    /// Spent from the mistake to the end of its conversation; of a repaired one, on that step alone.
    pub downstream_ms: Option<u64>,
    pub downstream_tokens: Option<u64>,
    pub advice: String,
    /// Prompts to open: the worst first, then the latest.
    pub examples: Vec<Example>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub prompt_id: String,
    pub event: u32,
    pub time: Option<Time>,
    pub harm: Option<Harm>,
    pub message: String,
}

impl Triage {
    /// Judges the prompt by the rules, and adds what they find.
    pub fn add(&mut self, prompt: &Prompt, checker: &Checker) {
        let facts = checker.facts(prompt);
        self.add_verdict(&facts, &checker.weigh(prompt, checker.findings(&facts)));
    }

    /// Adds a verdict that is already made.
    pub fn add_verdict(&mut self, facts: &Facts<'_>, verdict: &Verdict) {
        self.prompts += 1;
        self.prompts_with_findings += u64::from(!verdict.findings.is_empty());
        // For each group, where the events end that this prompt has already been charged for.
        let mut charged = BTreeMap::<Key, u32>::new();
        for finding in verdict.findings.iter().filter(|finding| finding.status != Status::Downstream) {
            let act = subject(facts, finding);
            let key = (finding.rule.clone(), act.map(|act| act.call.name.to_string()), act.and_then(shape));
            let harm = match finding.status {
                Status::First => verdict.harm(),
                Status::Recovered => None,
                _ => Some(finding.harm),
            };
            let from = charged.get(&key).copied();
            let events = downstream(facts.prompt, finding, from.unwrap_or(0));
            charged.insert(key.clone(), events.end);
            let group = Group::of(facts.prompt, finding, &key, harm, events);
            self.insert(key, Group { prompts: u64::from(from.is_none()), ..group });
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.prompts += other.prompts;
        self.prompts_with_findings += other.prompts_with_findings;
        other.groups.into_iter().for_each(|(key, group)| self.insert(key, group));
    }

    /// What most deserves work comes first.
    pub fn groups(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.groups.values().collect();
        groups.sort_by_key(|group| (group.priority, Reverse((group.count, group.harm, group.downstream_tokens))));
        groups
    }

    fn insert(&mut self, key: Key, group: Group) {
        match self.groups.get_mut(&key) {
            Some(known) => known.merge(group),
            None => drop(self.groups.insert(key, group)),
        }
    }
}

impl Group {
    /// Its rule, tool and shape.
    pub fn title(&self) -> String {
        let parts = [Some(&self.rule), self.tool.as_ref(), self.shape.as_ref()];
        parts.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(" · ")
    }

    /// How often, how badly and when, in words.
    pub fn facts(&self) -> Vec<String> {
        let (first, last) = (show::time(self.first_time), show::time(self.last_time));
        let facts = [
            Some(format!("{} in {}", plural(self.count as usize, "time"), plural(self.prompts as usize, "prompt"))),
            (self.recovered > 0).then(|| format!("{} repaired", self.recovered)),
            self.harm.map(|harm| format!("at worst: {}", harm.to_string().replace('-', " "))),
            self.first_time.map(|_| if first == last { first } else { format!("{first} to {last}") }),
        ];
        facts.into_iter().flatten().collect()
    }

    fn of(tree: &PromptTree, finding: &Finding, key: &Key, harm: Option<Harm>, downstream: Range<u32>) -> Self {
        let events = || downstream.clone().filter_map(|n| tree.event(n));
        let start = events().filter_map(|event| event.start).min();
        let lasted = Span::between(start, events().filter_map(|event| event.end).max());
        let tokens = events().filter_map(|event| Some(event.response()?.usage?.total()));
        let time = tree.event(finding.event).and_then(|event| event.end).or(tree.time);
        let message = finding.message.clone();
        Self {
            priority: Priority::of(harm, 1),
            kind: finding.kind,
            rule: key.0.clone(),
            tool: key.1.clone(),
            shape: key.2.clone(),
            count: 1,
            recovered: u64::from(finding.status == Status::Recovered),
            prompts: 1,
            harm,
            first_time: time,
            last_time: time,
            downstream_ms: tree.wall.and(lasted).map(Span::millis),
            downstream_tokens: tokens.reduce(u64::saturating_add),
            advice: finding.advice.clone(),
            examples: vec![Example { prompt_id: tree.id.clone(), event: finding.event, time, harm, message }],
        }
    }

    fn merge(&mut self, other: Self) {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.count += other.count;
        self.recovered += other.recovered;
        self.prompts += other.prompts;
        self.harm = self.harm.max(other.harm);
        self.priority = Priority::of(self.harm, self.count);
        self.first_time = self.first_time.into_iter().chain(other.first_time).min();
        self.last_time = self.last_time.max(other.last_time);
        self.downstream_ms = sum(self.downstream_ms, other.downstream_ms);
        self.downstream_tokens = sum(self.downstream_tokens, other.downstream_tokens);
        self.examples.extend(other.examples);
        self.examples.sort_by_key(|example| (Reverse((example.harm, example.time)), example.prompt_id.clone()));
        let mut seen = foldhash::HashSet::default();
        self.examples.retain(|example| seen.len() < MAX_EXAMPLES && seen.insert(example.prompt_id.clone()));
    }
}

impl Priority {
    fn of(harm: Option<Harm>, count: u64) -> Self {
        match harm {
            Some(Harm::FalseAnswer | Harm::BadChange | Harm::Hang) => Self::HighImpact,
            _ if count >= RECURS => Self::Recurring,
            _ => Self::Harmless,
        }
    }
}

/// The call where the finding shows, or else the first that it cites.
fn subject<'f, 't>(facts: &'f Facts<'t>, finding: &Finding) -> Option<&'f Act<'t>> {
    let cited = finding.evidence.iter().filter(|evidence| evidence.prompt_id == facts.prompt.id);
    let acts = facts.own();
    let act = |n| acts.binary_search_by_key(&n, |act| act.event.n).ok().map(|index| &acts[index]);
    finding.call.into_iter().chain(cited.map(|evidence| evidence.n)).find_map(act)
}

/// Paths, names and figures differ from run to run, so they are no part of it.
fn shape(act: &Act<'_>) -> Option<String> {
    let program = act.command().map(|_| act.purpose().program.clone()).filter(|program| !program.is_empty());
    let cause = act.cause().filter(|&cause| cause != Cause::Other).map(|cause| cause.to_string().replace('_', " "));
    program.into_iter().chain(cause).reduce(|program, cause| format!("{program}, {cause}"))
}

/// The numbers of the events that a finding cost, leaving out those before `from`.
fn downstream(tree: &PromptTree, finding: &Finding, from: u32) -> Range<u32> {
    let depth = tree.event(finding.event).map_or(0, |response| response.depth);
    let is_past = |event: &&Event| event.depth < depth || event.depth == depth && finding.status == Status::Recovered;
    let end = tree.events().skip(finding.event as usize).find(is_past).map(|event| event.n);
    finding.event.max(from)..end.unwrap_or(tree.events().len() as u32 + 1).max(from)
}
