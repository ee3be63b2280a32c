//! Hooks that the client does not load, or loads twice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Case, Cause, Diagnosis, Hook, matchers};
use crate::hooks::{events, programs};

const SHAPE: &str = r#"{"hooks": {"EVENT": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}"#;

pub(super) fn check(case: &Case<'_>) -> Vec<Diagnosis> {
    [invalid(case), disabled(case), unknown_events(case), twice(case), absent(case).into_iter().collect()].concat()
}

fn invalid(case: &Case<'_>) -> Vec<Diagnosis> {
    let misplaced = case.setup.files.iter().flat_map(|file| {
        let events = events::known_to(events::NEWEST).filter(|&event| file.values.contains_key(event));
        events.map(|event| (file.path.clone(), format!("`{event}` stands outside `hooks`")))
    });
    let diagnose = |(file, cause): (PathBuf, String)| {
        let fix = format!("Correct the file. It is JSON without comments or trailing commas, in the form {SHAPE}");
        Diagnosis::new(Cause::InvalidSettings, format!("The client cannot use it: {cause}."), fix).within(&file)
    };
    case.setup.mistakes.iter().cloned().chain(misplaced).map(diagnose).collect()
}

fn disabled(case: &Case<'_>) -> Vec<Diagnosis> {
    let switched_on = |key: &str| case.setup.value(|file| file.values.get(key)).filter(|(value, _)| **value == true);
    let all = switched_on("disableAllHooks").map(|(_, file)| {
        Diagnosis::new(Cause::Disabled, "`disableAllHooks` is true.", "Remove it, or set it to false.").within(file)
    });
    let unmanaged =
        switched_on("allowManagedHooksOnly").filter(|(_, file)| *file == case.setup.managed).map(|(_, file)| {
            let message = "`allowManagedHooksOnly` is true, so the hooks of users and projects are ignored.";
            Diagnosis::new(Cause::Disabled, message, "Ask your administrator to add the hook to this file.")
                .within(file)
        });
    let untrusted = case.history.untrusted.then(|| {
        let fix = "Start `claude` in this folder and accept its question about trust.";
        Diagnosis::new(Cause::Disabled, "The client skipped hooks because the folder is not trusted.", fix)
    });
    [all, unmanaged, untrusted].into_iter().flatten().collect()
}

fn unknown_events(case: &Case<'_>) -> Vec<Diagnosis> {
    let client = case.client.unwrap_or(events::NEWEST);
    let diagnose = |event: &str| {
        let nearest = events::known_to(events::NEWEST)
            .min_by_key(|known| strsim::levenshtein(&known.to_lowercase(), &event.to_lowercase()))
            .unwrap_or_default();
        let effect = if client <= events::LAST_STRICT { "runs no hook of this file" } else { "ignores the entry" };
        let found = if nearest == event {
            let fix = "Update Claude Code, or remove the entry. For `obs record`, run `obs hooks install` again.";
            Diagnosis::new(Cause::UnknownEvent, format!("Claude Code {client} has no such event, and {effect}."), fix)
        } else {
            let message = format!("There is no event `{event}`, and the client {effect}.");
            Diagnosis::new(Cause::UnknownEvent, message, format!("Correct its name; the nearest is `{nearest}`."))
        };
        Diagnosis { events: vec![event.to_owned()], ..found }
    };
    let mut ignored = case.history.ignored_events.clone();
    let mut found = Vec::new();
    for hook in &case.setup.hooks {
        // A client that is newer than our table may know more, but not the same name in another case.
        let is_miscased = |known: &str| known != hook.event && known.eq_ignore_ascii_case(&hook.event);
        if ignored.remove(&hook.event)
            || events::is_unknown_to(client, &hook.event)
            || events::known_to(events::NEWEST).any(is_miscased)
        {
            found.push(diagnose(&hook.event).on(hook));
        }
    }
    found.extend(ignored.iter().map(|event| diagnose(event)));
    found
}

fn twice(case: &Case<'_>) -> Vec<Diagnosis> {
    let work = |hook: &Hook| match (case.setup.log_dir(hook), hook.words.split_first()) {
        (Some(folder), _) => Some((programs::real(&folder), vec!["obs record".to_owned()])),
        (None, Some((program, args))) => {
            let program = programs::on_path(program).unwrap_or_else(|| case.asked.project.join(program));
            Some((programs::real(&program), args.to_vec()))
        }
        _ => None,
    };
    let hooks: Vec<_> = case
        .setup
        .hooks
        .iter()
        .filter(|hook| !hook.has_condition)
        .filter_map(|hook| Some((hook, work(hook)?)))
        .collect();
    let mut found = Vec::new();
    for (index, (hook, work)) in hooks.iter().enumerate() {
        let is_twin = |(other, its_work): &&(&Hook, _)| {
            other.event == hook.event && its_work == work && matchers::overlap(case, hook, other)
        };
        let Some((other, _)) = hooks[..index].iter().find(is_twin) else { continue };
        let differs = other.command != hook.command;
        let message = match (differs, other.file.display()) {
            (true, file) => {
                format!("It also stands in {file}, as `{}`, so it runs twice for each event.", other.command)
            }
            (false, file) => {
                format!("It also stands in {file}. The client runs it once, as long as both are spelt alike.")
            }
        };
        let fix = match hook.ours() {
            Some(_) => "Remove one of them: `obs hooks uninstall --scope user|project|local`.",
            None => "Remove one of them.",
        };
        found.push(Diagnosis::new(Cause::RegisteredTwice, message, fix).on(hook).fault_if(differs));
    }
    found
}

fn absent(case: &Case<'_>) -> Option<Diagnosis> {
    let hooks = &case.setup.hooks;
    let recorded: BTreeSet<&str> = hooks.iter().filter(|hook| hook.ours().is_some()).map(|hook| &*hook.event).collect();
    let absent = |message| Diagnosis::new(Cause::NotRegistered, message, "To record, run `obs hooks install`.");
    if hooks.is_empty() {
        // A file that cannot be read may well hold some.
        return case.setup.mistakes.is_empty().then(|| absent("No settings file of this project registers a hook."));
    } else if recorded.is_empty() {
        return Some(absent("`obs record` is not among the hooks.").fault_if(false));
    }
    let wanted = events::to_record(case.client.unwrap_or(events::OLDEST));
    let events: Vec<String> = wanted.filter(|event| !recorded.contains(event)).map(Into::into).collect();
    (!events.is_empty()).then(|| Diagnosis { events, ..absent("`obs record` is not on these events.").fault_if(false) })
}
