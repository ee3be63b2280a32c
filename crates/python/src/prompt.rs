use std::sync::Arc;

use obstrace_cli::{Explainer, explanation};
use obstrace_core::diverge::compare::Comparison;
use obstrace_core::{self as core, report};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::exception;
use crate::standard::Standard;
use crate::traces::Settings;
use crate::{to_json, work};

/// Of the frames in a notebook, in pixels.
const PROMPT_HEIGHT: u32 = 720;
const PART_HEIGHT: u32 = 540;

#[pyclass(frozen, from_py_object)]
#[derive(Clone)]
pub struct Prompt {
    pub prompt: core::Prompt,
    settings: Arc<Settings>,
}

impl Prompt {
    pub fn new(prompt: &core::Prompt, settings: &Arc<Settings>) -> Self {
        Self { prompt: prompt.clone(), settings: settings.clone() }
    }

    /// Python's threads go on meanwhile.
    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        view: impl FnOnce(&core::Prompt, &Settings) -> T + Send + 'static,
    ) -> PyResult<T> {
        let Self { prompt, settings } = self.clone();
        work::run(py, move || Ok(view(&prompt, &settings)))
    }
}

#[pymethods]
impl Prompt {
    fn summary(&self) -> String {
        to_json(self.prompt.summary(), self.settings.secrets)
    }

    fn events(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |prompt, settings| {
            to_json(prompt.events().map(|event| prompt.view(event)).collect::<Vec<_>>(), settings.secrets)
        })
    }

    fn durations(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |prompt, settings| to_json(prompt.durations(), settings.secrets))
    }

    fn diverge(&self, py: Python<'_>, standard: Standard) -> PyResult<Verdict> {
        let compared = self.with(py, move |prompt, settings| {
            Ok(standard.comparer(&settings.config)?.compare(std::slice::from_ref(prompt)).remove(0))
        })?;
        Ok(Verdict { of: self.clone(), run: compared.map_err(exception)? })
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |prompt, settings| {
            report::iframe(&report::prompt(prompt, &settings.checker.check(prompt), settings.secrets), PROMPT_HEIGHT)
        })
    }

    fn durations_html(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |prompt, settings| report::iframe(&report::durations(prompt, settings.secrets), PART_HEIGHT))
    }
}

#[pyclass(frozen)]
pub struct Verdict {
    of: Prompt,
    /// Of that prompt alone.
    run: Comparison,
}

#[pymethods]
impl Verdict {
    fn json(&self) -> String {
        let mut fields = json!(self.run.verdicts[0]);
        (fields["unchecked"], fields["alignment"]) = (json!(self.run.unchecked), json!(self.run.alignment));
        to_json(fields, self.of.settings.secrets)
    }

    fn text(&self) -> String {
        explanation(&self.of.prompt, &self.run.verdicts[0], self.of.settings.secrets)
    }

    /// Why the prompt does not pass a gate, if it does not.
    fn failure(&self) -> Option<String> {
        Explainer::new(Vec::new(), self.of.settings.secrets).failure(&self.of.settings.checker, self.run.clone())
    }

    fn html(&self) -> String {
        report::iframe(&report::verdict(&self.of.prompt, &self.run.verdicts[0], self.of.settings.secrets), PART_HEIGHT)
    }
}
