use std::sync::Arc;

use obstrace_core::{self as core, diverge, report};
use pyo3::prelude::*;

use crate::traces::Settings;
use crate::{to_json, work};

/// Of the frames in a notebook, in pixels.
const PROMPT_HEIGHT: u32 = 720;
const PART_HEIGHT: u32 = 540;

#[pyclass(frozen)]
#[derive(Clone)]
pub struct Prompt {
    prompt: core::Prompt,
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

    fn diverge(&self, py: Python<'_>) -> PyResult<Verdict> {
        let verdict = self.with(py, |prompt, settings| settings.checker.check(prompt))?;
        Ok(Verdict { of: self.clone(), verdict })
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
    verdict: diverge::Verdict,
}

#[pymethods]
impl Verdict {
    fn json(&self) -> String {
        to_json(&self.verdict, self.of.settings.secrets)
    }

    fn text(&self) -> String {
        obstrace_cli::explanation(&self.of.prompt, &self.verdict, self.of.settings.secrets)
    }

    fn html(&self) -> String {
        report::iframe(&report::verdict(&self.of.prompt, &self.verdict, self.of.settings.secrets), PART_HEIGHT)
    }
}
