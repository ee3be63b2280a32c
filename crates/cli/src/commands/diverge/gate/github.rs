//! Workflow commands, escaped as the Actions toolkit escapes them.

use std::path::Path;

use obstrace_core::text::Secrets;

use super::Gate;
use super::run::{Run, failing};

pub fn annotations(runs: &[Run], gate: &Gate, secrets: Secrets) -> String {
    let data = |text: &str| secrets.clean(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let (of_run, of_gate) = if gate.passed { ("warning", "notice") } else { ("error", "error") };
    // GitHub shows only the first ten annotations of a level for a step, so the outcome goes first.
    let mut lines = format!("::{of_gate} title=obs gate {}::{}\n", gate.outcome(), data(&gate.sentence()));
    for (name, run) in failing(runs) {
        let (file, line, title, advice) = match run.divergence() {
            Some(it) => (&*it.source.file, it.source.line, format!("{} ({})", it.kind, it.rule), &*it.advice),
            None => (&*run.file, 1, run.label(), ""),
        };
        let place =
            if file == "-" { String::new() } else { format!("file={},line={line},", property(&relative(file))) };
        let message = format!("{name}: {}\n{advice}", run.reason());
        lines += &format!("::{of_run} {place}title={}::{}\n", property(&title), data(message.trim_end()));
    }
    lines
}

/// An annotation names its file from the repository's root, where a job runs.
fn relative(file: &str) -> String {
    let below = std::env::current_dir().ok().and_then(|here| Path::new(file).strip_prefix(here).ok());
    below.map_or_else(|| file.trim_start_matches("./").to_owned(), |path| path.display().to_string())
}
