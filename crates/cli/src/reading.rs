//! The options that every reading command shares.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use obstrace_core::text::{Secrets, defuse};
use obstrace_core::{Config, Input, Problem, Problems, PromptTree, Scan, Selection, Time, Traces};

use crate::output::{Page, with_progress};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "What to read")]
pub struct Reading {
    /// Files, folders or `-` [default: your Claude Code folder and the logs of `obs record`]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// One prompt, by the start of its id, or `last`
    #[arg(long, short, value_name = "ID")]
    pub prompt_id: Option<String>,
    /// Prompts of one session, by the start of its id
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// Prompts whose working folder contains this text
    #[arg(long, value_name = "TEXT")]
    pub project: Option<String>,
    /// Prompts from this time on: 2027-01-04, "2027-01-04 09:30", 2h, 3d
    #[arg(long, value_name = "TIME", value_parser = bound)]
    pub since: Option<Time>,
    /// Prompts before this time
    #[arg(long, value_name = "TIME", value_parser = bound)]
    pub until: Option<Time>,
    /// Settings [default: obs.toml here or above, else in ~/.config/obs]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Do not mask credentials
    #[arg(long)]
    pub show_secrets: bool,
}

pub fn bound(text: &str) -> obstrace_core::Result<Time> {
    Time::parse_bound(text, &jiff::ZonedDateTime::now())
}

impl Reading {
    pub fn open(&self) -> anyhow::Result<Traces> {
        if let Some(id) = self.paths.iter().filter(|path| !path.exists()).find_map(|path| as_prompt_id(path)) {
            anyhow::bail!("there is no file or folder {id}\nfor a prompt, write `--prompt-id {id}`");
        }
        // When memory runs out, the runtime says so and aborts. That is trouble like any other, and needs no core dump.
        #[cfg(unix)]
        signal_hook::flag::register_conditional_shutdown(
            signal_hook::consts::SIGABRT,
            crate::TROUBLE.into(),
            std::sync::Arc::new(true.into()),
        )?;
        let selection = Selection {
            prompt_id: self.prompt_id.clone(),
            session: self.session.clone(),
            project: self.project.clone(),
            since: self.since,
            until: self.until,
        };
        let inputs = self.paths.iter().map(|path| if path.as_os_str() == "-" { stdin() } else { Ok(path.into()) });
        let inputs = inputs.collect::<anyhow::Result<Vec<Input>>>()?;
        Ok(with_progress(None, || Traces::open(inputs, selection))?)
    }

    /// An option narrows the prompts.
    pub fn selects(&self) -> bool {
        self.prompt_id.is_some()
            || self.session.is_some()
            || self.project.is_some()
            || self.since.or(self.until).is_some()
    }

    /// Runs a pass with a progress bar, and says on stderr what it could not read.
    pub fn scan<T>(
        &self,
        traces: &Traces,
        pass: impl FnOnce() -> obstrace_core::Result<Scan<T>>,
    ) -> anyhow::Result<Scan<T>> {
        let scan = with_progress(Some(traces.progress()), pass)?;
        self.warn(&scan.problems);
        Ok(scan)
    }

    fn warn(&self, problems: &Problems) {
        const SHOWN: usize = 5;
        let mut page = self.page();
        for detail in problems.details().iter().take(SHOWN) {
            page.whole_line(&format!("obs: {detail}"));
        }
        let lost = problems.count(Problem::SkippedLines) + problems.count(Problem::UnreadableFiles);
        if lost > SHOWN as u64 {
            page.whole_line(&format!("obs: {lost} lines or files could not be read in all"));
        }
        page.print_to_stderr();
    }

    pub fn config(&self) -> anyhow::Result<Config> {
        Ok(Config::load(self.config.as_deref())?)
    }

    pub fn secrets(&self) -> Secrets {
        if self.show_secrets { Secrets::Shown } else { Secrets::Masked }
    }

    pub fn page(&self) -> Page {
        Page::new(self.secrets())
    }

    /// A command on the same files, quoted for a shell.
    pub fn command(&self, words: &[&str]) -> String {
        const MAX_PATHS: usize = 4;
        let paths = self.paths.iter().take(MAX_PATHS).map(|path| path.to_string_lossy());
        let words = words.iter().map(|&word| word.into()).chain(paths);
        let quoted: Vec<String> = words.map(|word| quote(&word)).collect();
        format!("obs {}{}", quoted.join(" "), if self.paths.len() > MAX_PATHS { " ..." } else { "" })
    }

    pub fn command_on(&self, command: &str, tree: &PromptTree) -> String {
        self.command(&[command, "--prompt-id", tree.short_id()])
    }
}

/// One word for a POSIX shell, on one line.
pub fn quote(word: &str) -> String {
    shlex::try_quote(&defuse(word).replace(char::is_control, "?")).map(Into::into).unwrap_or_default()
}

fn as_prompt_id(path: &Path) -> Option<&str> {
    let is_id = |word: &str| word.len() >= 8 && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    path.to_str().filter(|&word| word == "last" || is_id(word))
}

fn stdin() -> anyhow::Result<Input> {
    let mut data = Vec::new();
    std::io::stdin().read_to_end(&mut data).context("cannot read standard input")?;
    Ok(Input::Memory { name: "-".to_owned(), data: data.into() })
}
