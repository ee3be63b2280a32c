use std::path::PathBuf;

use obstrace_cli::{Explainer, explanation};
use obstrace_core::diverge::compare::{Comparer, Expectations};
use obstrace_core::{Config, Problems, Result, Traces};
use pyo3::prelude::*;

use crate::prompt::Prompt;
use crate::traces::Settings;

/// What a run is held against beside the rules: the attributes of Python's `Standard`.
#[derive(FromPyObject)]
pub struct Standard {
    good: Vec<Prompt>,
    expect_file: Option<PathBuf>,
    expect_json: Option<String>,
}

impl Standard {
    /// As `obs diverge` judges: each prompt by the rules, or, with a standard, each session at a gate.
    /// Gives the explanation for each that fails. Each of `paths` is owed a run at a gate.
    pub fn failures(
        &self,
        traces: &Traces,
        paths: &[PathBuf],
        settings: &Settings,
    ) -> Result<(Vec<Option<String>>, Problems)> {
        let Settings { checker, config, secrets, .. } = settings;
        if self.good.is_empty() && self.expect_file.is_none() && self.expect_json.is_none() {
            let scan = traces.map(|prompt| {
                let verdict = checker.check(prompt);
                verdict.first.is_some().then(|| explanation(prompt, &verdict, *secrets))
            })?;
            return Ok((scan.found, scan.problems));
        }
        let (comparer, explainer) = (self.comparer(config)?, Explainer::new(paths.to_vec(), *secrets));
        let scan = traces.flat_map(|prompts| {
            comparer.compare(prompts).into_iter().map(|run| {
                let files: Vec<_> = run.prompts.iter().map(|prompt| prompt.summary().file).collect();
                (files, explainer.failure(checker, run))
            })
        })?;
        let (files, mut failures): (Vec<_>, Vec<_>) = scan.found.into_iter().unzip();
        failures.extend(explainer.unread(traces, files.iter().flatten().map(String::as_str)).into_iter().map(Some));
        Ok((failures, scan.problems))
    }

    pub fn comparer(&self, config: &Config) -> Result<Comparer> {
        let good: Vec<_> = self.good.iter().map(|good| good.prompt.clone()).collect();
        let comparer = Comparer::new(config)?.against(&good);
        Ok(match (&self.expect_file, &self.expect_json) {
            (Some(path), _) => comparer.expecting(Expectations::load(path)?),
            (None, Some(json)) => comparer.expecting(Expectations::parse(json, "expect")?),
            (None, None) => comparer,
        })
    }
}
