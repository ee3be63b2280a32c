//! Finds the first step that went wrong, in three layers: facts, rules that see only facts, and a verdict.

pub mod compare;
pub mod facts;
mod finding;
pub mod judge;
mod rules;
mod verdict;

pub use finding::{Confidence, Evidence, Finding, Harm, Kind, Status};
pub use rules::{RULES, Rule};
pub use verdict::Verdict;

use self::facts::{Facts, Knowledge, Lexicon, Toolbox};
use crate::{Config, Prompt, Result};

/// Applies the rules that need no reference.
pub struct Checker {
    knowledge: Knowledge,
    rules: Vec<&'static Rule>,
    trusted: Confidence,
}

impl Checker {
    pub fn new(config: &Config) -> Result<Self> {
        let off = config.rules.off.iter().map(|name| Ok(Rule::named(name)?.name)).collect::<Result<Vec<_>>>()?;
        let trusted = if config.rules.weak { Confidence::Low } else { Confidence::High };
        let rules =
            RULES.iter().copied().filter(|rule| rule.confidence >= trusted && !off.contains(&rule.name)).collect();
        Ok(Self {
            knowledge: Knowledge { tools: Toolbox::new(config), words: Lexicon::new(&config.words)? },
            rules,
            trusted,
        })
    }

    pub fn check(&self, prompt: &Prompt) -> Verdict {
        self.weigh(prompt, self.findings(&self.facts(prompt)))
    }

    /// What each call of the prompt does, and what came of it.
    pub fn facts<'t>(&'t self, prompt: &'t Prompt) -> Facts<'t> {
        Facts::new(prompt, &self.knowledge)
    }

    /// What the rules find, not yet weighed.
    pub fn findings(&self, facts: &Facts<'_>) -> Vec<Finding> {
        let mut findings: Vec<_> = facts
            .runs()
            .flat_map(|run| self.rules.iter().flat_map(|rule| rule.apply(&run)).collect::<Vec<_>>())
            .collect();
        // Two rules that see the same kind of mistake in one step see one mistake.
        let mut seen = foldhash::HashSet::default();
        findings.retain(|finding| {
            seen.insert((finding.event, finding.call, finding.kind, finding.status == Status::Recovered))
        });
        findings
    }

    /// The verdict on findings of any origin.
    pub fn weigh(&self, prompt: &Prompt, findings: Vec<Finding>) -> Verdict {
        Verdict::new(prompt, findings, self.trusted)
    }
}

impl Default for Checker {
    fn default() -> Self {
        Self::new(&Config::default()).expect("the defaults are valid")
    }
}
