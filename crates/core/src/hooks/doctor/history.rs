//! What the client wrote down about hooks, in transcripts and in its debug log.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::WalkDir;

use super::Examination;
use crate::formats::Glance;
use crate::hooks::{Version, sessions};
use crate::json::{Cursor, Frames, Parsed};
use crate::text::regex;
use crate::{Error, Format, Payload, Problem, Problems, Result, Time};

const NEWEST_SESSIONS: usize = 5;

#[derive(Default)]
pub(super) struct History {
    /// Newest first.
    pub sessions: Vec<Session>,
    /// This project has none, but the user's own hooks run in the others too.
    pub of_other_projects: bool,
    pub failures: Vec<Failure>,
    pub tools: BTreeSet<String>,
    /// Where the agent has been, and hooks with it.
    pub folders: BTreeSet<PathBuf>,
    pub client: Option<Version>,
    /// The debug log says that hooks were skipped because the folder is not trusted.
    pub untrusted: bool,
    /// The events that the debug log says were ignored.
    pub ignored_events: BTreeSet<String>,
}

#[derive(Default)]
pub(super) struct Session {
    pub id: String,
    pub last_answer: Option<Time>,
}

/// A run of a hook that went wrong.
pub(super) struct Failure {
    pub event: String,
    /// What the matcher was held against.
    pub subject: Option<String>,
    /// A transcript does not name the hook that timed out.
    pub command: Option<String>,
    pub how: How,
    pub stderr: String,
    /// It is from the project's newest session, or from a file that the user named.
    pub is_current: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum How {
    Exit(Option<i64>),
    Cancelled,
    BadJson,
}

impl Failure {
    /// `name` is `EVENT` or `EVENT:SUBJECT`.
    fn new(name: &str, command: Option<&str>, how: How) -> Self {
        let (event, subject) =
            name.split_once(':').map_or((name, None), |(event, subject)| (event, Some(subject.into())));
        Self {
            event: event.into(),
            subject,
            command: command.map(Into::into),
            how,
            stderr: String::new(),
            is_current: true,
        }
    }
}

impl History {
    pub fn read(asked: &Examination, problems: &mut Problems) -> Result<Self> {
        let read = |path: &Path| std::fs::read(path).map_err(|cause| Error::Unreadable { path: path.into(), cause });
        let mut history = Self::default();
        if let Some(path) = &asked.debug_log {
            history.add_debug_log(&String::from_utf8_lossy(&read(path)?));
        }
        let mut paths = transcripts(asked)?;
        history.of_other_projects = paths.is_empty() && asked.transcripts.is_empty();
        if history.of_other_projects {
            paths = sessions::all().into_iter().take(NEWEST_SESSIONS).collect();
        }
        for (age, path) in paths.iter().enumerate() {
            let before = history.failures.len();
            history.add_transcript(path, &read(path)?, problems);
            let is_current = age == 0 && !history.of_other_projects || !asked.transcripts.is_empty();
            history.failures[before..].iter_mut().for_each(|failure| failure.is_current = is_current);
        }
        if history.sessions.is_empty() && !asked.transcripts.is_empty() {
            let paths: Vec<_> = asked.transcripts.iter().map(|path| path.display().to_string()).collect();
            let advice = "settings go after --settings, and a debug log after --debug-log";
            return Err(Error::Invalid(format!("no transcript in {}; {advice}", paths.join(", "))));
        }
        Ok(history)
    }

    fn add_transcript(&mut self, path: &Path, data: &[u8], problems: &mut Problems) {
        let mut frames = Frames::new(data, 1);
        let (mut session, mut client, mut since_answer) = (None::<Session>, None, self.failures.len());
        let is_line = |json: &[u8]| Glance::format_of(json) == Some(Format::Transcript);
        while let Some((frame, line)) = frames.next(Line::parse, is_line) {
            let line = match line {
                Ok(line) => line,
                Err(cause) => {
                    problems.report(Problem::SkippedLines, &path.to_string_lossy(), Some(frame.line), cause);
                    continue;
                }
            };
            let Some(id) = line.session else { continue };
            let session = session.get_or_insert_default();
            session.id = id;
            client = line.version.or(client);
            self.folders.extend(line.cwd);
            self.tools.extend(line.tools);
            self.failures.extend(line.attachment.as_ref().and_then(failure_in));
            if line.is_answer && !line.is_copy {
                (session.last_answer, since_answer) = (line.time, self.failures.len());
            } else if line.interrupts {
                // The user stopped those hooks, not the clock.
                self.failures.extract_if(since_answer.., |failure| failure.how == How::Cancelled).for_each(drop);
            }
        }
        self.client = self.client.or(client);
        self.sessions.extend(session.filter(|new| self.sessions.iter().all(|old| old.id != new.id)));
    }

    fn add_debug_log(&mut self, log: &str) {
        let run =
            regex!(r"\] (?:Hooks: )?([A-Z]\S*) \[(.*)\] (?:(?:finished|completed) with status (\d+)|timed out after)");
        let mut last = None;
        for line in log.lines() {
            if let Some(found) = run.captures(line) {
                let (name, command) = (found[1].to_owned(), found[2].to_owned());
                let how = found.get(3).map_or(How::Cancelled, |status| How::Exit(status.as_str().parse().ok()));
                // Status 2 is how a hook blocks on purpose.
                if !matches!(how, How::Exit(Some(0 | 2))) {
                    self.failures.push(Failure::new(&name, Some(&command), how));
                }
                last = Some((name, command));
            } else if let (true, Some((name, command))) = (line.contains("starts with { but is not"), &last) {
                self.failures.push(Failure::new(name, Some(command), How::BadJson));
            } else if let Some(found) = regex!(r#"\[ERROR\] ("Hook ([^ ]+) .*)"#).captures(line) {
                let report: String = serde_json::from_str(&found[1]).unwrap_or_default();
                let failure = self.failures.last_mut().filter(|failure| found[2].starts_with(&failure.event));
                if let Some((failure, (_, stderr))) = failure.zip(report.split_once("stderr:\n")) {
                    failure.stderr = stderr.to_owned();
                }
            } else if let Some(found) = regex!(r#"Unknown hook event \\?"(\w+)"#).captures(line) {
                self.ignored_events.insert(found[1].to_owned());
            }
            self.untrusted |= line.contains("hook") && line.contains("workspace trust not accepted");
        }
    }
}

fn transcripts(asked: &Examination) -> Result<Vec<PathBuf>> {
    if asked.transcripts.is_empty() {
        return Ok(sessions::of_project(&asked.project).into_iter().take(NEWEST_SESSIONS).collect());
    }
    let mut files = Vec::new();
    for path in &asked.transcripts {
        for entry in WalkDir::new(path) {
            let entry = entry.map_err(|cause| Error::Unreadable { path: path.clone(), cause: cause.into() })?;
            let is_wanted = entry.depth() == 0 || entry.path().extension().is_some_and(|ending| ending == "jsonl");
            files.extend((is_wanted && !entry.path().is_dir()).then(|| entry.into_path()));
        }
    }
    files.sort_by_cached_key(|path| std::cmp::Reverse(sessions::changed(path)));
    Ok(files)
}

fn failure_in(attachment: &Value) -> Option<Failure> {
    let output = attachment["stdout"].as_str().unwrap_or_default().trim();
    let how = match attachment["type"].as_str()? {
        "hook_non_blocking_error" | "hook_error_during_execution" => How::Exit(attachment["exitCode"].as_i64()),
        "hook_cancelled" => How::Cancelled,
        "hook_success" if output.starts_with('{') && Cursor::new(output.as_bytes()).skip().is_err() => How::BadJson,
        _ => return None,
    };
    let stderr = attachment["stderr"].as_str().or(attachment["content"].as_str()).unwrap_or_default();
    let stderr = stderr.trim_start_matches("Failed with non-blocking status code: ").to_owned();
    Some(Failure { stderr, ..Failure::new(attachment["hookName"].as_str()?, attachment["command"].as_str(), how) })
}

/// A line of a transcript, as far as hooks go.
#[derive(Default)]
struct Line {
    session: Option<String>,
    time: Option<Time>,
    version: Option<Version>,
    cwd: Option<PathBuf>,
    is_answer: bool,
    is_copy: bool,
    interrupts: bool,
    tools: Vec<String>,
    attachment: Option<Value>,
}

impl Line {
    fn parse(c: &mut Cursor<'_>) -> Parsed<Self> {
        let mut line = Self::default();
        c.object(|c, key| match key {
            b"type" => c.string().map(|kind| line.is_answer = kind.as_deref() == Some("assistant")),
            b"sessionId" => c.string().map(|id| line.session = id.map(Into::into)),
            b"requestSessionId" => c.string().map(|id| line.is_copy = id.is_some()),
            b"timestamp" => c.string().map(|time| line.time = time.and_then(|time| Time::parse(&time))),
            b"version" => c.string().map(|version| line.version = version.and_then(|text| text.parse().ok())),
            b"cwd" => c.string().map(|cwd| line.cwd = cwd.map(|cwd| cwd.into_owned().into())),
            b"attachment" => c.raw().map(|raw| line.attachment = Some(Payload::new(raw.to_vec().into()).value())),
            b"message" => c.object(|c, key| if key == b"content" { c.array(|c| line.block(c)) } else { c.skip() }),
            _ => c.skip(),
        })?;
        Ok(line)
    }

    fn block(&mut self, c: &mut Cursor<'_>) -> Parsed {
        c.object(|c, key| match key {
            b"name" => c.string().map(|name| self.tools.extend(name.map(Into::into))),
            b"text" => c.raw().map(|text| self.interrupts |= text.starts_with(b"\"[Request interrupted by user")),
            _ => c.skip(),
        })
    }
}
