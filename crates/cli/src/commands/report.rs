use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Context;
use obstrace_core::report::{DEFAULT_MAX_STEPS, Report};
use obstrace_core::text::{compact, plural};

use super::diverge::Standard;
use crate::Exit;
use crate::output::{self, BOLD, NOTE};
use crate::reading::{Reading, quote};

const OPENER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "start"
} else {
    "xdg-open"
};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, or `-` for standard output
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// How many steps the file may hold; the prompts beyond that are only listed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_STEPS)]
    max_steps: usize,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    standard: Standard,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let config = self.reading.config()?;
        let (comparer, traces) = (self.standard.comparer(&config, &self.reading)?, self.reading.open()?);
        let to_stdout = self.output.as_os_str() == "-";
        let name = self.output.display().to_string();
        anyhow::ensure!(
            to_stdout || may_replace(&self.output),
            "{name} exists and is not an HTML file; choose another with -o"
        );
        let report = Report {
            comparer: &comparer,
            command: &|words| self.reading.command(words),
            prices: &config.prices,
            secrets: self.reading.secrets(),
            max_steps: self.max_steps,
        };
        let scan = self.reading.scan(&traces, || report.render(&traces))?;
        let made = scan.found;
        anyhow::ensure!(made.prompts > 0, "no prompt to report on\n`obs list` shows the prompts");
        if to_stdout {
            output::print(made.html.as_bytes())?;
            return Ok(Exit::Fine);
        }
        std::fs::write(&self.output, &made.html).with_context(|| format!("cannot write {name}"))?;
        let mut page = self.reading.page();
        let (size, prompts) = (compact(made.html.len() as u64), plural(made.prompts, "prompt"));
        page.block(BOLD, 0, &format!("wrote {name} ({size}B): {prompts}, {} diverged", made.diverged));
        made.left_out.iter().for_each(|note| page.block(NOTE, 0, note));
        page.finish(&scan.problems, Some(format!("{OPENER} {}", quote(&name))))?;
        Ok(Exit::Fine)
    }
}

/// A slip such as `-o *.jsonl` must not cost a trace, so only an empty file or a page is written over.
fn may_replace(path: &Path) -> bool {
    let mut start = Vec::new();
    if path.is_file() && std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_err() {
        return false;
    }
    start.trim_ascii_start().first().is_none_or(|&first| first == b'<')
}
