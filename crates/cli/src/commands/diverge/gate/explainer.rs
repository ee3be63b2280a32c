use std::path::PathBuf;

use clap::{Args as _, FromArgMatches};
use obstrace_core::Traces;
use obstrace_core::diverge::Checker;
use obstrace_core::diverge::compare::{Comparison, Standing};
use obstrace_core::text::Secrets;

use super::super::{Args, unread};
use super::run::Run;
use super::text::draw_run;

/// The gate of `obs diverge` with its default options, for a program that runs its own tests.
pub struct Explainer(Args);

impl Explainer {
    /// Each of `paths` is owed a run.
    pub fn new(paths: Vec<PathBuf>, secrets: Secrets) -> Self {
        let no_options = Args::augment_args(clap::Command::new("diverge")).get_matches_from(["diverge"]);
        let mut args = Args::from_arg_matches(&no_options).expect("no option is required");
        (args.reading.paths, args.reading.show_secrets) = (paths, secrets == Secrets::Shown);
        Self(args)
    }

    /// Why the run does not pass, if it does not.
    pub fn failure(&self, checker: &Checker, comparison: Comparison) -> Option<String> {
        let run = Run::new(&self.0, checker, comparison, true);
        (run.standing != Standing::Passed).then(|| {
            let mut page = self.0.reading.page();
            draw_run(&mut page, &self.0, &run);
            page.whole_line(&format!("in {}", run.file));
            page.plain()
        })
    }

    /// A line for each input that gave no run, given the files that did.
    pub fn unread<'f>(&self, traces: &Traces, with_runs: impl Iterator<Item = &'f str>) -> Vec<String> {
        let explain = |run: Run| self.0.reading.secrets().clean(&format!("{}: {}", run.file, run.reason()));
        unread::inputs(&self.0.reading, traces, with_runs).into_iter().map(Run::unread).map(explain).collect()
    }
}
