mod alignment;
mod gate;
mod judge;
mod one;
mod standard;
mod table;
mod unread;

use obstrace_core::diverge::{Checker, Verdict};
use obstrace_core::text::Secrets;
use obstrace_core::tree::{Summary, short_id};
use obstrace_core::{Prompt, Traces};
use serde_json::json;

pub use self::gate::Explainer;
pub use self::standard::{Standard, good_runs};
use crate::Exit;
use crate::output::{self, Page};
use crate::reading::Reading;

const NO_PROMPT: &str = "no prompt to judge\n`obs list` shows the prompts";

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also apply the rules of low confidence, and let them name the first divergence
    #[arg(long)]
    weak: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    standard: Standard,
    #[command(flatten)]
    gate: gate::Options,
    #[command(flatten)]
    judge: judge::Judge,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// JUnit XML, one test case a run
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// A job summary or a comment
    Markdown,
}

#[derive(serde::Serialize)]
pub struct Judged {
    #[serde(skip)]
    pub summary: Summary,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// What came of asking the judge.
    judge: Option<String>,
    #[serde(skip)]
    /// Kept only while it may be the one to explain in full.
    prompt: Option<Prompt>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut config = self.reading.config()?;
        config.rules.weak |= self.weak;
        let comparer = self.standard.comparer(&config, &self.reading)?;
        let traces = self.reading.open()?;
        let is_for_ci = !matches!(self.format, Format::Text | Format::Json);
        if is_for_ci || self.standard.is_given() || self.gate.is_given() {
            gate::run(&self, &comparer, &traces)
        } else {
            self.survey(comparer.checker(), &traces)
        }
    }

    /// The verdict with the judge's finding in it.
    fn judged(&self, checker: &Checker, prompt: &Prompt, verdict: Verdict, keep: bool) -> Judged {
        let mut findings = verdict.findings;
        let judge = self.judge.consult(prompt, &mut findings);
        let verdict = checker.weigh(prompt, findings);
        Judged { summary: prompt.summary(), verdict, judge, prompt: keep.then(|| prompt.clone()) }
    }

    /// Judges each prompt on its own.
    fn survey(&self, checker: &Checker, traces: &Traces) -> anyhow::Result<Exit> {
        let judge = |prompt: &Prompt| self.judged(checker, prompt, checker.check(prompt), traces.is_one_family());
        let scan = self.reading.scan(traces, || traces.map(judge))?;
        let judged = scan.found;
        anyhow::ensure!(!judged.is_empty(), NO_PROMPT);
        self.warn_of_judge(&judged);
        let diverged: Vec<&Judged> = judged.iter().filter(|judged| judged.verdict.first.is_some()).collect();
        let exit = if diverged.is_empty() { Exit::Fine } else { Exit::Diverged };
        if self.format == Format::Json {
            output::print_json(json!({"prompts": judged}), &scan.problems, self.reading.secrets())?;
            return Ok(exit);
        }
        let mut page = self.reading.page();
        let next = match &judged[..] {
            [Judged { prompt: Some(prompt), verdict, judge, .. }] => {
                one::draw(&mut page, prompt, verdict);
                judge.iter().for_each(|outcome| page.block(output::PLAIN, 0, &format!("the judge {outcome}")));
                Some(self.reading.command_on(if verdict.first.is_some() { "resume" } else { "filter" }, prompt))
            }
            _ => table::draw(&mut page, &judged)
                .map(|worst| self.reading.command(&["diverge", "--prompt-id", short_id(worst)])),
        };
        page.finish(&scan.problems, next)?;
        Ok(exit)
    }

    fn warn_of_judge<'j>(&self, judged: impl IntoIterator<Item = &'j Judged>) {
        let mut page = self.reading.page();
        for Judged { summary, judge, .. } in judged {
            if let Some(failure) = judge.as_ref().filter(|outcome| outcome.starts_with("failed")) {
                page.whole_line(&format!(
                    "obs: on prompt {} the judge {failure}; the rules' verdict stands",
                    short_id(&summary.prompt_id)
                ));
            }
        }
        page.print_to_stderr();
    }
}

/// What `obs diverge` says about one prompt, without colour.
pub fn explanation(prompt: &Prompt, verdict: &Verdict, secrets: Secrets) -> String {
    let mut page = Page::new(secrets);
    one::draw(&mut page, prompt, verdict);
    page.plain()
}
