//! Why a hook does not work, from the settings and from what the client wrote down. No hook is ever run.

mod commands;
mod failures;
mod history;
mod logs;
mod matchers;
mod registration;
mod setup;

use std::path::PathBuf;

use serde::Serialize;

use self::history::History;
use self::setup::{Hook, Setup};
use super::Version;
use crate::{Problems, Result, Scan};

/// What to look at.
#[derive(Clone, Debug, Default)]
pub struct Examination {
    /// The folder that Claude Code is started in.
    pub project: PathBuf,
    /// Settings files, the weakest first. With none: those of the user and the project, and `managed_settings`.
    pub settings: Vec<PathBuf>,
    /// The administrator's file, if it is not in its usual place.
    pub managed_settings: Option<PathBuf>,
    /// Files or folders. With none: the project's newest sessions.
    pub transcripts: Vec<PathBuf>,
    pub debug_log: Option<PathBuf>,
    /// The file or folder where the user expects the log, if not that of `obs record`.
    pub log: Option<PathBuf>,
    /// If not the version in the transcripts.
    pub client: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    InvalidSettings,
    Disabled,
    NotRegistered,
    UnknownEvent,
    MatcherNeverMatches,
    MissingCommand,
    NotExecutable,
    FailingExit,
    Timeout,
    BadOutput,
    LogElsewhere,
    RegisteredTwice,
    NotRunning,
}

crate::text::display_as_serialized!(Cause);

/// One thing that is wrong, on however many events.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    pub cause: Cause,
    /// False where it is worth knowing but may be what the user wants.
    pub fault: bool,
    pub events: Vec<String>,
    pub command: Option<String>,
    /// The settings that it stands in.
    pub file: Option<String>,
    pub message: String,
    pub fix: String,
}

/// What was looked at, and what is wrong. Faults come first.
#[derive(Clone, Debug, Serialize)]
pub struct Checkup {
    pub settings: Vec<String>,
    pub hooks: usize,
    pub sessions: usize,
    pub client_version: Option<String>,
    /// Where `obs record` is registered to write, and how many logs are there.
    pub log_dir: Option<String>,
    pub logs: usize,
    pub findings: Vec<Diagnosis>,
}

impl Examination {
    pub fn run(&self) -> Result<Scan<Checkup>> {
        let mut problems = Problems::default();
        let (setup, history) = (Setup::read(self)?, History::read(self, &mut problems)?);
        let case = Case { client: self.client.or(history.client), asked: self, setup, history };

        let failures = failures::check(&case);
        let mut found =
            [registration::check(&case), matchers::check(&case), commands::check(&case, &failures), failures].concat();
        found.extend(logs::check(&case, &found));

        let log_dir = case.setup.hooks.iter().find_map(|hook| case.setup.log_dir(hook));
        let found = Checkup {
            settings: case.setup.files.iter().map(|file| file.path.display().to_string()).collect(),
            hooks: case.setup.hooks.len(),
            sessions: case.history.sessions.len(),
            client_version: case.client.map(|version| version.to_string()),
            logs: log_dir.as_deref().and_then(|folder| super::logs(folder).ok()).map_or(0, |logs| logs.len()),
            log_dir: log_dir.map(|folder| folder.display().to_string()),
            findings: join(found),
        };
        Ok(Scan { found, problems })
    }
}

/// All that the checks go by.
struct Case<'a> {
    asked: &'a Examination,
    setup: Setup,
    history: History,
    client: Option<Version>,
}

impl Diagnosis {
    fn new(cause: Cause, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            cause,
            fault: true,
            events: Vec::new(),
            command: None,
            file: None,
            message: message.into(),
            fix: fix.into(),
        }
    }

    fn on(self, hook: &Hook) -> Self {
        Self { events: vec![hook.event.clone()], command: Some(hook.command.clone()), ..self.within(&hook.file) }
    }

    fn within(self, file: &std::path::Path) -> Self {
        Self { file: Some(file.display().to_string()), ..self }
    }

    fn fault_if(self, fault: bool) -> Self {
        Self { fault, ..self }
    }
}

/// A handler often stands on many events, and is then wrong on all in the same way.
fn join(mut all: Vec<Diagnosis>) -> Vec<Diagnosis> {
    let key = |one: &Diagnosis| (!one.fault, one.cause, one.command.clone(), one.file.clone(), one.message.clone());
    all.sort_by_cached_key(key);
    all.dedup_by(|next, first| {
        let same = key(next) == key(first);
        if same {
            next.events.retain(|event| !first.events.contains(event));
            first.events.append(&mut next.events);
        }
        same
    });
    all
}
