//! Hooks that look right, while their log is not where the user looks for it.

use std::path::{Path, PathBuf};

use super::{Case, Cause, Diagnosis, Hook};
use crate::folders;
use crate::hooks::log::log_of;
use crate::hooks::{programs, sessions};

/// `known` is what the other checks have found.
pub(super) fn check(case: &Case<'_>, known: &[Diagnosis]) -> Vec<Diagnosis> {
    let elsewhere = |hook: &Hook| Some(elsewhere(case, hook)?.on(hook));
    let mut found: Vec<_> = case.setup.hooks.iter().filter_map(elsewhere).collect();
    if found.is_empty() {
        found.extend(strays(case));
    }
    if !case.history.of_other_projects && !found.iter().chain(known).any(|found| found.fault) {
        found.extend(not_running(case));
    }
    found
}

fn elsewhere(case: &Case<'_>, hook: &Hook) -> Option<Diagnosis> {
    let ours = case.setup.log_dir(hook);
    let log = ours.clone().or_else(|| redirected_to(hook))?;
    if log.is_relative() {
        let project = &case.asked.project;
        let mut copies =
            case.history.folders.iter().filter(|folder| *folder != project).map(|folder| folder.join(&log));
        let stray = copies.find(|path| path.exists());
        let seen = stray.as_ref().map(|path| format!(" Some of it is in {}.", path.display())).unwrap_or_default();
        let message = format!("It writes to {}, below whichever folder the agent is in.{seen}", log.display());
        let fix = format!("Give a full path, such as \"$CLAUDE_PROJECT_DIR\"/{}.", log.display());
        return Some(Diagnosis::new(Cause::LogElsewhere, message, fix).fault_if(stray.is_some()));
    }
    let expected = match (&ours, &case.asked.log) {
        (Some(_), None) => folders::hook_logs()?,
        (Some(_), Some(folder)) if folder.extension().is_none() || folder.is_dir() => folder.clone(),
        (None, Some(file)) if file.file_name() == log.file_name() => file.clone(),
        _ => return None,
    };
    let message = format!("It writes to {}, not to {}.", log.display(), expected.display());
    let fix = match ours {
        Some(_) => "Give that folder to the commands that read, or install again with another `--log-dir` or none.",
        None => "Read that file, or change the path in the command.",
    };
    (programs::real(&log) != programs::real(&expected)).then(|| Diagnosis::new(Cause::LogElsewhere, message, fix))
}

/// The file that the command appends to, unless it changes its folder or names the file by a variable.
fn redirected_to(hook: &Hook) -> Option<PathBuf> {
    let words: Vec<&str> = hook.words.iter().map(String::as_str).collect();
    let target = (0..words.len()).find_map(|at| match words[at..] {
        [">>", file, ..] | ["tee", "-a", file, ..] => Some(file),
        _ => words[at].strip_prefix(">>").filter(|file| !file.is_empty()),
    })?;
    let is_plain = !words.contains(&"cd") && !target.contains(['$', '`', '~']) && !target.starts_with("/dev/");
    is_plain.then(|| target.trim_end_matches(';').into())
}

/// A script may hide its relative path, but files of the expected name in the agent's other folders give it away.
fn strays(case: &Case<'_>) -> Option<Diagnosis> {
    let expected = case.asked.log.as_ref()?;
    let relative = expected.strip_prefix(&case.asked.project).ok().or(expected.file_name().map(Path::new))?;
    let mut places = case.history.folders.iter().map(|folder| folder.join(relative));
    let stray = places.find(|path| path.is_file() && programs::real(path) != programs::real(expected))?;
    let message = format!("There is a log in {}: a relative path follows the agent's `cd`.", stray.display());
    Some(Diagnosis::new(Cause::LogElsewhere, message, "Give a full path in the hook's script."))
}

/// The agent has answered since `obs record` was registered, and has left no log.
fn not_running(case: &Case<'_>) -> Option<Diagnosis> {
    let always_fires = |hook: &&Hook| matches!(&*hook.event, "UserPromptSubmit" | "Stop");
    let (hook, folder) =
        case.setup.hooks.iter().filter(always_fires).find_map(|hook| Some((hook, case.setup.log_dir(hook)?)))?;
    let session = case.history.sessions.iter().max_by_key(|session| session.last_answer)?;
    let is_silent =
        session.last_answer? > sessions::changed(&hook.file)? && !log_of(&folder, Some(&session.id)).exists();
    let message = format!(
        "Session {} went on after the hook was registered, and has no log in {}.",
        session.id,
        folder.display()
    );
    let fix = "Start Claude Code anew, accept its question about trust, and give it the same XDG_DATA_HOME as this \
               shell. If that does not help, run `claude --debug-file FILE` and pass the file with --debug-log.";
    (is_silent && folder.is_absolute())
        .then(|| Diagnosis { events: Vec::new(), ..Diagnosis::new(Cause::NotRunning, message, fix).on(hook) })
}
