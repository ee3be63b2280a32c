mod one;
mod table;

use obstrace_core::Prompt;
use obstrace_core::diverge::{Checker, Verdict};
use obstrace_core::tree::{Summary, short_id};
use serde_json::json;

use crate::Exit;
use crate::output::{self, Format};
use crate::reading::Reading;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

pub struct Judged {
    pub summary: Summary,
    pub verdict: Verdict,
    /// Kept only while it may be the one to explain in full.
    prompt: Option<Prompt>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let (checker, traces) = (Checker::new(&self.reading.config()?)?, self.reading.open()?);
        let judge = |prompt: &Prompt| Judged {
            summary: prompt.summary(),
            verdict: checker.check(prompt),
            prompt: traces.is_one_family().then(|| prompt.clone()),
        };
        let scan = self.reading.scan(&traces, || traces.map(judge))?;
        let judged = scan.found;
        anyhow::ensure!(!judged.is_empty(), "no prompt to judge\n`obs list` shows the prompts");
        let diverged: Vec<&Judged> = judged.iter().filter(|judged| judged.verdict.first.is_some()).collect();
        let exit = if diverged.is_empty() { Exit::Fine } else { Exit::Diverged };
        if self.format == Format::Json {
            let verdicts: Vec<_> = judged.iter().map(|judged| &judged.verdict).collect();
            output::print_json(json!({"prompts": verdicts}), &scan.problems, self.reading.secrets())?;
            return Ok(exit);
        }
        let mut page = self.reading.page();
        let next = match &judged[..] {
            [Judged { prompt: Some(prompt), verdict, .. }] => {
                one::draw(&mut page, prompt, verdict);
                Some(self.reading.command_on(if verdict.first.is_some() { "resume" } else { "filter" }, prompt))
            }
            _ => table::draw(&mut page, &judged)
                .map(|worst| self.reading.command(&["diverge", "--prompt-id", short_id(worst)])),
        };
        page.finish(&scan.problems, next)?;
        Ok(exit)
    }
}
