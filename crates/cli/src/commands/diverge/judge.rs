//! Runs the user's judge command. It comes from the command line alone, never from a settings file.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Context;
use obstrace_core::Prompt;
use obstrace_core::diverge::Finding;
use obstrace_core::diverge::judge::{DEFAULT_BUDGET, Question, is_sampled};
use obstrace_core::text::excerpt;
use process_control::{ChildExt, Control};

const MAX_REPLY: usize = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "A second opinion")]
pub struct Judge {
    /// A command that reads a question about the run on stdin and answers on stdout, such as a model's CLI
    #[arg(long = "judge", value_name = "CMD")]
    command: Option<String>,
    /// Ask the judge about only this share of the prompts, the same ones each time
    #[arg(long, value_name = "PERCENT", value_parser = percent, requires = "command")]
    sample: Option<f64>,
    /// Give up on the judge after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    judge_timeout: u64,
    /// The most characters of a run that the judge is shown
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    judge_budget: usize,
}

fn percent(text: &str) -> Result<f64, String> {
    let share = text.strip_suffix('%').and_then(|number| number.parse().ok());
    share.filter(|share| (0.0..=100.0).contains(share)).ok_or_else(|| "write a share from 0% to 100%".to_owned())
}

impl Judge {
    /// Adds the judge's finding. Returns what came of asking, or `None` if it was not asked.
    pub fn consult(&self, prompt: &Prompt, findings: &mut Vec<Finding>) -> Option<String> {
        let command =
            self.command.as_ref().filter(|_| self.sample.is_none_or(|share| is_sampled(&prompt.id, share)))?;
        let question = Question::new(prompt, findings, self.judge_budget);
        Some(match self.ask(command, &question.text).and_then(|reply| Ok(question.check(&reply)?)) {
            Ok(None) => "found nothing".to_owned(),
            Ok(Some(finding)) => {
                let outcome = format!("named #{}", finding.event);
                findings.push(finding);
                outcome
            }
            Err(cause) => format!("failed: {cause:#}"),
        })
    }

    fn ask(&self, command: &str, question: &str) -> anyhow::Result<String> {
        // A file, unlike a pipe, cannot block on a judge that does not read it.
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(question.as_bytes())?;
        stdin.rewind()?;
        let (shell, option) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
        let child = Command::new(shell)
            .args([option, command])
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let bounded = || {
            let mut seen = 0;
            move |bytes: &[u8]| {
                seen += bytes.len();
                Ok(seen <= MAX_REPLY)
            }
        };
        let waiting =
            child.controlled_with_output().time_limit(Duration::from_secs(self.judge_timeout)).terminate_for_timeout();
        let output = waiting.stdout_filter(bounded()).stderr_filter(bounded()).wait()?;
        let output = output.with_context(|| format!("no answer within {} s", self.judge_timeout))?;
        let said = excerpt(&String::from_utf8_lossy(&output.stderr), 200);
        anyhow::ensure!(output.status.success(), "{}{}{said}", output.status, if said.is_empty() { "" } else { ": " });
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
