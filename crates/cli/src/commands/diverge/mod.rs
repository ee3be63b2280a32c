mod judge;
mod one;
mod table;

use obstrace_core::Prompt;
use obstrace_core::diverge::{Checker, Verdict};
use obstrace_core::text::Secrets;
use obstrace_core::tree::{Summary, short_id};
use serde_json::json;

use crate::Exit;
use crate::output::{self, Format, Page};
use crate::reading::Reading;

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
    judge: judge::Judge,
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
        let (checker, traces) = (Checker::new(&config)?, self.reading.open()?);
        let judge = |prompt: &Prompt| {
            let mut findings = checker.check(prompt).findings;
            let judge = self.judge.consult(prompt, &mut findings);
            let kept = traces.is_one_family().then(|| prompt.clone());
            Judged { summary: prompt.summary(), verdict: checker.weigh(prompt, findings), judge, prompt: kept }
        };
        let scan = self.reading.scan(&traces, || traces.map(judge))?;
        let judged = scan.found;
        anyhow::ensure!(!judged.is_empty(), "no prompt to judge\n`obs list` shows the prompts");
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

    fn warn_of_judge(&self, judged: &[Judged]) {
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
