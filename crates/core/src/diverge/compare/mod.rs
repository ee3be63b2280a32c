//! Judges whole runs by the rules, by good runs and by written expectations.
//!
//! ```
//! use obstrace_core::diverge::compare::{Comparer, Expectations};
//! use obstrace_core::{Config, Selection, Traces};
//!
//! # std::env::set_current_dir("../..")?;
//! let read = |path| Traces::open([path], Selection::default())?.prompts().map(|scan| scan.found);
//! let comparer = Comparer::new(&Config::default())?
//!     .against(&read("fixtures/refunds/good")?)
//!     .expecting(Expectations::load("fixtures/refunds/expect-v1.toml".as_ref())?);
//! for run in comparer.compare(&read("fixtures/refunds/runs/wrong-amount.json")?) {
//!     assert_eq!(run.first().unwrap().kind.to_string(), "wrong-params");
//!     assert!(run.alignment.unwrap().rows.iter().any(|row| row.matters));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod against;
mod checks;
mod expect;
mod gate;
mod session;

use serde::Serialize;

pub use self::against::{Alignment, Cell, Mark, Row};
use self::against::{Digest, Reference};
pub use self::checks::{CHECKS, Check};
pub use self::expect::Expectations;
pub use self::gate::{PassRate, Standing};
use self::session::Session;
use super::{Checker, Confidence, Finding, Verdict};
use crate::tree::Ended;
use crate::usage::Prices;
use crate::{Config, Prompt, Result};

/// The rules, with any good runs and expectations to hold a run against.
pub struct Comparer {
    checker: Checker,
    prices: Prices,
    references: Vec<Reference>,
    expectations: Option<Expectations>,
}

/// What came of judging one run: the given prompts of one session.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    #[serde(skip)]
    pub prompts: Vec<Prompt>,
    /// One for each prompt. A finding stands under the prompt that owns its response.
    pub verdicts: Vec<Verdict>,
    /// How the last prompt ended. A hand-over to a person completes a run.
    pub ended: Ended,
    /// What was asked for and could not be checked, since the trace does not record it.
    pub unchecked: Vec<String>,
    /// The run beside the good run that is most like it.
    pub alignment: Option<Alignment>,
    #[serde(skip)]
    trusted: Confidence,
}

impl Comparer {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            checker: Checker::new(config)?,
            prices: config.prices.clone(),
            references: Vec::new(),
            expectations: None,
        })
    }

    /// Adds good runs, one for each session among these prompts. A run that is given twice counts once.
    #[must_use]
    pub fn against(mut self, good: &[Prompt]) -> Self {
        for prompts in Prompt::by_session(good) {
            let digest = Session::read(&self.checker, &prompts, Digest::new);
            if !self.references.iter().any(|known| known.digest.is_same_run(&digest)) {
                self.references.push(Reference { prompts, digest });
            }
        }
        self
    }

    #[must_use]
    pub fn expecting(self, expectations: Expectations) -> Self {
        Self { expectations: Some(expectations), ..self }
    }

    pub fn checker(&self) -> &Checker {
        &self.checker
    }

    /// Judges each session among these prompts as one run.
    pub fn compare(&self, prompts: &[Prompt]) -> Vec<Comparison> {
        let judge = |run: &Vec<Prompt>| Session::read(&self.checker, run, |session| self.judge(session));
        Prompt::by_session(prompts).iter().map(judge).collect()
    }

    /// The text of an expectation file that asks for what these good runs share. Each of them meets it.
    pub fn draft(&self, good: &[Prompt]) -> Result<String> {
        expect::draft(&self.checker, &self.prices, &Prompt::by_session(good))
    }

    fn judge(&self, session: &Session<'_, '_>) -> Comparison {
        let (mut found, mut unchecked) = (Vec::new(), Vec::new());
        if session.is_result_only() {
            unchecked.push("any call, since the trace holds only the result; record with `stream-json`".to_owned());
        }
        if let Some(expectations) = &self.expectations {
            found = expectations.check(session, &self.prices, &mut unchecked);
        }
        let mut alignment = against::compare(&self.checker, session, &self.references, &mut found, &mut unchecked);
        let mut by_prompt = foldhash::HashMap::<&str, Vec<Finding>>::default();
        for found in found.iter().filter(|found| found.finding.confidence >= self.checker.trusted) {
            by_prompt.entry(&found.prompt_id).or_default().push(found.finding.clone());
        }
        let weigh = |facts: &super::facts::Facts<'_>| {
            let mut findings = self.checker.findings(facts);
            findings.extend(by_prompt.remove(&*facts.prompt.id).unwrap_or_default());
            self.checker.weigh(facts.prompt, findings)
        };
        let verdicts: Vec<_> = session.own_facts().iter().map(weigh).collect();
        if let Some(alignment) = &mut alignment {
            alignment.point_out(&verdicts);
        }
        Comparison {
            prompts: session.prompts.to_vec(),
            verdicts,
            ended: session.ended(),
            unchecked,
            alignment,
            trusted: self.checker.trusted,
        }
    }
}

impl Comparison {
    /// The first divergence of the whole run.
    pub fn first(&self) -> Option<&Finding> {
        self.verdicts.iter().find_map(|verdict| verdict.first.as_ref())
    }
}
