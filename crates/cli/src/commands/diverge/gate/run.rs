use obstrace_core::diverge::compare::{Alignment, Comparison, Standing};
use obstrace_core::diverge::{Checker, Finding};
use obstrace_core::tree::short_id;
use serde::Serialize;

use super::super::{Args, Format, Judged};
use super::text;

/// The width of the explanation in a CI report, which no terminal limits.
const REPORT_WIDTH: usize = 110;

/// One session at the gate, or an input that held none.
#[derive(Serialize)]
pub struct Run {
    pub file: String,
    pub session_id: Option<String>,
    pub prompt_ids: Vec<String>,
    pub standing: Standing,
    /// The first unrepaired finding of a kind that fails the gate.
    pub failure: Option<Finding>,
    pub unchecked: Vec<String>,
    pub alignment: Option<Alignment>,
    #[serde(skip)]
    pub judged: Vec<Judged>,
    /// The index of the prompt to look at: that of the failure, else of any divergence, else the last.
    #[serde(skip)]
    pub focus: usize,
    /// The full explanation, for a run that fails in a CI format.
    #[serde(skip)]
    pub details: String,
}

impl Run {
    /// Prompts hold their files in memory, so they are let go unless `keep`.
    pub fn new(args: &Args, checker: &Checker, mut comparison: Comparison, keep: bool) -> Self {
        let verdicts = comparison.prompts.iter().zip(comparison.verdicts);
        let judged: Vec<_> = verdicts.map(|(prompt, verdict)| args.judged(checker, prompt, verdict, true)).collect();
        comparison.verdicts = judged.iter().map(|judged| judged.verdict.clone()).collect();
        let kinds = args.gate.kinds();
        let failure = comparison.failures(&kinds).next();
        let diverged = || judged.iter().position(|judged| judged.verdict.first.is_some());
        let mut run = Self {
            file: judged[0].summary.file.clone(),
            session_id: judged[0].summary.session_id.clone(),
            prompt_ids: judged.iter().map(|judged| judged.summary.prompt_id.clone()).collect(),
            standing: comparison.standing(&kinds),
            focus: failure.map(|(at, _)| at).or_else(diverged).unwrap_or(judged.len() - 1),
            failure: failure.map(|(_, finding)| finding.clone()),
            unchecked: comparison.unchecked,
            alignment: comparison.alignment,
            details: String::new(),
            judged,
        };
        if run.standing != Standing::Passed && matches!(args.format, Format::Junit | Format::Markdown) {
            let mut page = args.reading.page();
            page.width = REPORT_WIDTH;
            text::draw_run(&mut page, args, &run);
            run.details = page.plain();
        }
        run.judged.iter_mut().filter(|_| !keep).for_each(|judged| judged.prompt = None);
        run
    }

    pub fn unread(file: String) -> Self {
        let (session_id, prompt_ids, failure, unchecked, alignment, judged, focus, details) = Default::default();
        let standing = Standing::Unreadable;
        Self { file, session_id, prompt_ids, standing, failure, unchecked, alignment, judged, focus, details }
    }

    /// The file, with the session where that file holds other runs too.
    pub fn name(&self, is_shared: bool) -> String {
        let id = self.session_id.as_ref().or(self.prompt_ids.first()).filter(|_| is_shared);
        id.map_or_else(|| self.file.clone(), |id| format!("{} ({})", self.file, short_id(id)))
    }

    /// The finding, if it is why the run fails.
    pub fn divergence(&self) -> Option<&Finding> {
        self.failure.as_ref().filter(|_| self.standing == Standing::Diverged)
    }

    /// The kind of its divergence, or else its standing.
    pub fn label(&self) -> String {
        self.divergence().map_or_else(|| self.standing.to_string(), |finding| finding.kind.to_string())
    }

    /// Why it fails, in one sentence.
    pub fn reason(&self) -> String {
        match self.standing {
            Standing::Passed => String::new(),
            Standing::Diverged => {
                self.divergence().map(|it| format!("#{} {}", it.event, it.message)).unwrap_or_default()
            }
            Standing::CutOff => "the record stops in the middle of the work".to_owned(),
            Standing::ApiError => "the run ended in an API error".to_owned(),
            Standing::Interrupted => "the run was interrupted".to_owned(),
            Standing::Unreadable if self.judged.is_empty() => "it is empty or holds no run that can be read".to_owned(),
            Standing::Unreadable => "a damaged record of the run was skipped".to_owned(),
            Standing::Unchecked => format!("could not check {}", self.unchecked.join("; ")),
        }
    }
}

/// Each run with a name that tells it from the others, and stays the same from one CI job to the next where it can.
pub fn named(runs: &[Run]) -> impl Iterator<Item = (String, &Run)> {
    let mut counts = std::collections::HashMap::<&str, usize>::new();
    runs.iter().for_each(|run| *counts.entry(&run.file).or_default() += 1);
    runs.iter().map(move |run| (run.name(counts[&*run.file] > 1), run))
}

/// Likewise, those that fail.
pub fn failing(runs: &[Run]) -> impl Iterator<Item = (String, &Run)> {
    named(runs).filter(|(_, run)| run.standing != Standing::Passed)
}
