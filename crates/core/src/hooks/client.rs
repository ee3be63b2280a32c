//! Which version of Claude Code the user has.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{programs, sessions};
use crate::{Error, Selection, Traces};

const PATIENCE: Duration = Duration::from_secs(10);

/// A version of Claude Code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub(super) u32, pub(super) u32, pub(super) u32);

impl std::str::FromStr for Version {
    type Err = Error;

    /// Takes the first version in the text, as in `2.1.358 (Claude Code)`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let (_, [major, minor, patch]) =
                crate::text::regex!(r"([0-9]+)\.([0-9]+)\.([0-9]+)").captures(text)?.extract();
            Some(Self(major.parse().ok()?, minor.parse().ok()?, patch.parse().ok()?))
        };
        parse().ok_or_else(|| Error::Invalid(format!("`{text}` is not a version such as 2.1.358")))
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// The user's Claude Code.
#[derive(Clone, Copy, Debug)]
pub struct Client {
    pub version: Version,
    /// Where the version was found, in words.
    pub told_by: &'static str,
}

impl Client {
    /// Asks the `claude` on the `PATH`. One that an editor brings along is not there, but shows in its transcripts.
    pub fn find() -> Option<Self> {
        let asked = ask().map(|version| Self { version, told_by: "`claude --version`" });
        asked.or_else(|| Some(Self { version: last_used()?, told_by: "your newest transcript" }))
    }
}

fn ask() -> Option<Version> {
    let mut claude = Command::new(programs::on_path("claude")?);
    let mut child =
        claude.arg("--version").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let started = Instant::now();
    while child.try_wait().ok()?.is_none() {
        if started.elapsed() > PATIENCE {
            let _ = child.kill().and_then(|()| child.wait());
            return None;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    let answer = child.wait_with_output().ok().filter(|answer| answer.status.success())?;
    String::from_utf8_lossy(&answer.stdout).parse().ok()
}

fn last_used() -> Option<Version> {
    let traces = Traces::open([sessions::all().first()?], Selection::prompt("last")).ok()?;
    traces.chosen()?.client_version.as_deref()?.parse().ok()
}
