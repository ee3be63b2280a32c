//! Hooks that the client ran, and that failed.

use foldhash::HashSet;

use super::history::{Failure, How};
use super::{Case, Cause, Diagnosis, Hook, commands, matchers};
use crate::hooks::programs;
use crate::text::excerpt;

const STDERR_SHOWN: usize = 300;

pub(super) fn check(case: &Case<'_>) -> Vec<Diagnosis> {
    let failures = &case.history.failures;
    let place = |failure: &Failure| (failure.event.clone(), failure.subject.clone(), failure.how == How::Cancelled);
    let named: HashSet<_> = failures.iter().filter(|failure| failure.command.is_some()).map(place).collect();
    let mut found: Vec<Diagnosis> = Vec::new();
    for failure in failures.iter().filter(|failure| failure.command.is_some() || !named.contains(&place(failure))) {
        let hook = culprit(case, failure);
        // An old failure of a hook that is gone is history.
        let Some(mut new) = diagnose(case, failure, hook).filter(|_| hook.is_some() || failure.is_current) else {
            continue;
        };
        new = match hook {
            Some(hook) => new.on(hook),
            None => Diagnosis { events: vec![failure.event.clone()], command: failure.command.clone(), ..new },
        };
        // One report stands for all of a kind, whose stderr may differ in a time or a path.
        let is_alike = |old: &&mut Diagnosis| (old.cause, &old.command) == (new.cause, &new.command);
        match found.iter_mut().find(is_alike) {
            Some(old) if old.events.contains(&failure.event) => {}
            Some(old) => old.events.push(failure.event.clone()),
            None => found.push(new),
        }
    }
    found
}

/// The hook that the record names, or else the only one that it can mean.
fn culprit<'a>(case: &'a Case<'_>, failure: &Failure) -> Option<&'a Hook> {
    let mut hooks = case.setup.hooks.iter().filter(|hook| hook.event == failure.event);
    if let Some(command) = &failure.command {
        return hooks.find(|hook| hook.command == *command);
    }
    let fits = |hook: &&Hook| failure.subject.as_ref().is_none_or(|subject| matchers::matches(hook, subject));
    let mut suspects: Vec<_> = hooks.filter(fits).collect();
    if failure.how == How::Cancelled {
        // Of hooks that start together, the one with the least time is the likely one.
        let limit = |hook: &Hook| hook.timeout_s.unwrap_or(f64::INFINITY);
        let least = suspects.iter().filter(|hook| hook.ours().is_none()).map(|hook| limit(hook)).reduce(f64::min);
        suspects.retain(|hook| least.is_none_or(|least| hook.ours().is_none() && limit(hook) == least));
    }
    suspects.pop().filter(|_| suspects.is_empty())
}

/// `None` where the disk shows that it has been repaired since.
fn diagnose(case: &Case<'_>, failure: &Failure, hook: Option<&Hook>) -> Option<Diagnosis> {
    let stderr = excerpt(&failure.stderr, STDERR_SHOWN);
    let said = if stderr.is_empty() { ".".to_owned() } else { format!(": {stderr}") };
    // A script also exits with 126 or 127 when a command in it does.
    let program = hook.and_then(|hook| commands::program(case, hook)).filter(|path| {
        let blames = |why: &&str| failure.stderr.contains(&format!("{}: {why}", path.display()));
        ["not found", "No such file", "Permission denied"].iter().any(blames)
    });
    Some(match failure.how {
        How::Exit(Some(126 | 127)) if program.as_deref().is_some_and(starts_now) => return None,
        How::Exit(Some(127)) => {
            let message = format!("A command was not found (status 127){said}");
            Diagnosis::new(Cause::MissingCommand, message, commands::restore(hook))
        }
        How::Exit(Some(126)) => {
            let fix = program
                .map_or("Make that file executable, with `chmod +x`.".into(), |path| commands::make_executable(&path));
            Diagnosis::new(Cause::NotExecutable, format!("A command could not be executed (status 126){said}"), fix)
        }
        How::Exit(status) => {
            let how = status.map_or("failed".to_owned(), |status| format!("exited with status {status}"));
            let fix = "Repair what it reports. To try it, pipe a payload into the command in a shell.";
            Diagnosis::new(Cause::FailingExit, format!("It {how}{said}"), fix)
        }
        How::Cancelled => {
            let limit =
                hook.and_then(|hook| hook.timeout_s).map(|seconds| format!(" of {seconds} s")).unwrap_or_default();
            let message = match (&failure.command, hook) {
                (Some(_), _) => format!("The client stopped it at its timeout{limit}."),
                (None, Some(_)) => format!("The client stopped a hook, most likely this one at its timeout{limit}."),
                (None, None) => "The client stopped a hook at its timeout. Only a debug log says which.".to_owned(),
            };
            Diagnosis::new(
                Cause::Timeout,
                message,
                "Raise its `timeout` (in seconds), make it faster, or set `\"async\": true`.",
            )
        }
        How::BadJson => {
            let message = "Its output starts with `{` but is not JSON, so the client took it as plain text.";
            Diagnosis::new(Cause::BadOutput, message, "Print one JSON object, or nothing.")
        }
    })
}

/// A shell also calls a script "not found" when the interpreter on its first line is.
fn starts_now(program: &std::path::Path) -> bool {
    let mut start = [0; 256];
    let read = std::fs::File::open(program).and_then(|mut file| std::io::Read::read(&mut file, &mut start));
    let start = String::from_utf8_lossy(&start[..read.unwrap_or(0)]);
    let interpreter = start.strip_prefix("#!").and_then(|line| line.trim_start().split([' ', '\n']).next());
    programs::is_executable(program) && interpreter.is_none_or(|path| programs::is_executable(path.as_ref()))
}
