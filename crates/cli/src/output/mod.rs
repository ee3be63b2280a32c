//! Getting answers to the user. Trace text passes through here, and is masked and defused on the way.

mod page;
mod progress;
pub mod show;
mod table;

use std::io::{self, Write};

use obstrace_core::Problems;
use obstrace_core::text::Secrets;
use serde_json::{Value, json};

pub use page::{BAD, BOLD, DIM, NOTE, PLAIN, Page, cut, wrap};
pub use progress::with_progress;
pub use table::Table;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// A reader that has gone away is no failure, and must not change the exit status.
pub fn print(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush()).or_else(unless_closed)
}

fn unless_closed(error: io::Error) -> io::Result<()> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) }
}

/// Prints the keys of `body` as one document, with the schema's version and the problems.
pub fn print_json(body: Value, problems: &Problems, secrets: Secrets) -> anyhow::Result<()> {
    let mut document = json!({"schema": 1});
    if let (Some(keys), Value::Object(body)) = (document.as_object_mut(), body) {
        keys.extend(body);
    }
    document["problems"] = json!(problems);
    document["problem_details"] = json!(problems.details());
    secrets.value(&mut document);
    let mut text = serde_json::to_string_pretty(&document)? + "\n";
    // JSON escapes only the C0 controls; a terminal also obeys the C1 ones and the direction marks.
    let is_control = |c: char| matches!(c, '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    while let Some(control) = text.chars().find(|&c| is_control(c)) {
        text = text.replace(control, &format!("\\u{:04x}", u32::from(control)));
    }
    // In the log of a CI job, this would open a command to the runner.
    Ok(print(text.replace("##[", r"##\u005b").as_bytes())?)
}
