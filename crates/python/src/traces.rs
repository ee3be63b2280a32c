use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;

use obstrace_core::diverge::Checker;
use obstrace_core::tables::{self, Frame, Tabulator};
use obstrace_core::text::Secrets;
use obstrace_core::{self as core, Config, Input, Problems, Selection, Time};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::{InvalidInputError, exception};
use crate::prompt::Prompt;
use crate::standard::Standard;
use crate::table::Table;
use crate::{to_json, work};

/// The attributes of Python's `Options`.
#[derive(FromPyObject)]
struct Options {
    session: Option<String>,
    project: Option<String>,
    since: Option<String>,
    until: Option<String>,
    config: Option<PathBuf>,
    payloads: bool,
    show_secrets: bool,
}

pub struct Settings {
    selection: Selection,
    tabulator: Tabulator,
    pub config: Config,
    pub checker: Checker,
    pub secrets: Secrets,
}

/// Options, checked and ready to apply to any files.
#[pyclass(frozen)]
pub struct Reader(Arc<Settings>);

#[pyclass(frozen)]
pub struct Traces {
    inputs: Vec<Input>,
    traces: Arc<core::Traces>,
    settings: Arc<Settings>,
}

pub fn bound(text: &str) -> PyResult<Time> {
    Time::parse_bound(text, &jiff::ZonedDateTime::now()).map_err(exception)
}

fn table_named(name: &str) -> PyResult<tables::Table> {
    name.parse::<tables::Table>().map_err(|error| InvalidInputError::new_err(error.to_string()))
}

#[pymethods]
impl Reader {
    #[new]
    fn new(options: Options) -> PyResult<Self> {
        let Options { session, project, since, until, config, payloads, show_secrets } = options;
        let [since, until] = [since, until].map(|text| text.as_deref().map(bound).transpose());
        // The caller has looked for the file, so that no worker of a cluster finds one of its own.
        let config = config.map(|path| Config::load(Some(&path))).transpose().map_err(exception)?.unwrap_or_default();
        let secrets = if show_secrets { Secrets::Shown } else { Secrets::Masked };
        Ok(Self(Arc::new(Settings {
            selection: Selection { prompt_id: None, session, project, since: since?, until: until? },
            tabulator: Tabulator::new(&config, secrets, payloads).map_err(exception)?,
            checker: Checker::new(&config).map_err(exception)?,
            config,
            secrets,
        })))
    }

    /// `documents` are names with their content.
    fn open(&self, py: Python<'_>, paths: Vec<PathBuf>, documents: Vec<(String, String)>) -> PyResult<Traces> {
        let documents = documents.into_iter().map(|(name, text)| Input::Memory { name, data: text.into() });
        let inputs: Vec<Input> = paths.into_iter().map(Input::Path).chain(documents).collect();
        let traces = open(py, &inputs, self.0.selection.clone())?.into();
        Ok(Traces { inputs, traces, settings: self.0.clone() })
    }

    fn empty_table(&self, name: &str) -> PyResult<Table> {
        Ok(self.0.tabulator.frame(table_named(name)?, &[]).into())
    }
}

fn open(py: Python<'_>, inputs: &[Input], selection: Selection) -> PyResult<core::Traces> {
    let inputs = inputs.to_vec();
    work::run(py, || core::Traces::open(inputs, selection))
}

/// Each pass also gives what it had to skip or guess, as JSON.
#[pymethods]
impl Traces {
    fn table(&self, py: Python<'_>, name: &str) -> PyResult<(Table, String)> {
        let (table, settings) = (table_named(name)?, self.settings.clone());
        self.pass(py, move |traces| {
            let mut scan = traces.reduce(|prompts| settings.tabulator.frame(table, prompts), Frame::append)?;
            // With no family to read, nothing has named the columns yet.
            scan.found.append(settings.tabulator.frame(table, &[]));
            Ok((scan.found.into(), scan.problems))
        })
    }

    fn prompts(&self, py: Python<'_>) -> PyResult<(Vec<Prompt>, String)> {
        let settings = self.settings.clone();
        self.pass(py, move |traces| {
            let scan = traces.map(|prompt| Prompt::new(prompt, &settings))?;
            Ok((scan.found, scan.problems))
        })
    }

    /// Opens the files anew, since a search for the id spares reading most of them.
    fn prompt(&self, py: Python<'_>, id: String) -> PyResult<(Prompt, String)> {
        let selection = Selection { prompt_id: Some(id), ..self.settings.selection.clone() };
        let mut scan = open(py, &self.inputs, selection)?.prompts().map_err(exception)?;
        Ok((Prompt::new(&scan.found.remove(0), &self.settings), self.describe(&scan.problems)))
    }

    fn failures(&self, py: Python<'_>, standard: Standard) -> PyResult<(Vec<Option<String>>, String)> {
        let settings = self.settings.clone();
        let Selection { session, project, since, until, .. } = &settings.selection;
        let is_whole = session.is_none() && project.is_none() && since.or(*until).is_none();
        let path = |input: &Input| if let Input::Path(path) = input { Some(path.clone()) } else { None };
        let owed: Vec<_> = self.inputs.iter().filter(|_| is_whole).filter_map(path).collect();
        self.pass(py, move |traces| standard.failures(traces, &owed, &settings))
    }

    fn problems(&self, py: Python<'_>) -> PyResult<((), String)> {
        self.pass(py, |traces| Ok(((), traces.map(|_| ())?.problems)))
    }

    fn partitions(&self, py: Python<'_>, count: Option<NonZeroU64>) -> PyResult<(Vec<Vec<PathBuf>>, String)> {
        self.pass(py, move |traces| Ok((traces.partitions(count), traces.problems().clone())))
    }
}

impl Traces {
    fn pass<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl Fn(&core::Traces) -> core::Result<(T, Problems)> + Send + 'static,
    ) -> PyResult<(T, String)> {
        let (found, problems) = work::pass(py, &self.traces, work)?;
        Ok((found, self.describe(&problems)))
    }

    fn describe(&self, problems: &Problems) -> String {
        let secrets = self.settings.secrets;
        let details: Vec<_> = problems.details().iter().map(|detail| secrets.clean(&detail.to_string())).collect();
        to_json(json!({"counts": problems, "details": details}), secrets)
    }
}
