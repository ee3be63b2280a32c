use std::path::PathBuf;

/// Why obs could give no answer. Damage that costs only a record is a [`crate::Problems`] entry instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    #[error(
        "no trace in {looked_in}{}\nobs reads Claude Code transcripts, hook logs, OTLP JSON, stream-json and message lists",
        cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default()
    )]
    NoTraces { looked_in: String, cause: Option<String> },
    #[error("no prompt matches `{0}`\n`obs list` shows the prompts and their ids")]
    NoSuchPrompt(String),
    #[error("`{prefix}` matches {count} prompts; give more of the id:\n  {}", matches.join("\n  "))]
    AmbiguousPrompt { prefix: String, count: usize, matches: Vec<String> },
    /// A file or value that the user wrote is wrong; the text names the place and the cause.
    #[error("{0}")]
    Invalid(String),
    #[error("interrupted")]
    Cancelled,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
