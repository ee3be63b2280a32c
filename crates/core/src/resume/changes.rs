//! What a session did to files after the cut.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::diverge::Checker;
use crate::diverge::facts::{Act, Verb};
use crate::tree::Outcome;
use crate::{Payload, Prompt};

/// What a copy does not undo.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Changes {
    /// By path, each with the last call that changed it.
    pub files: Vec<Change>,
    /// How many calls ran programs that may have changed files without naming them.
    pub other_commands: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Change {
    pub path: String,
    pub deleted: bool,
    pub prompt_id: String,
    pub n: u32,
    pub tool: String,
}

impl Changes {
    /// Of the calls after event `n`, subagents and the session's later prompts included.
    pub fn after(prompt: &Prompt, n: u32, checker: &Checker) -> Self {
        let (mut files, mut other_commands) = (BTreeMap::new(), 0);
        for later in prompt.session().iter().skip_while(|other| other.id != prompt.id) {
            let facts = checker.facts(later);
            for act in facts.own().iter().filter(|act| (later.id != prompt.id || act.event.n > n) && took_effect(act)) {
                for file in act.changed_files() {
                    let last = act
                        .actions()
                        .iter()
                        .rfind(|action| action.verb.changes() && action.targets.iter().any(|target| target == file));
                    let deleted = last.is_some_and(|action| action.verb == Verb::Delete);
                    let (path, tool) = (full_path(act, file), act.call.short_name().to_owned());
                    files.insert(
                        path.clone(),
                        Change { path, deleted, prompt_id: later.id.clone(), n: act.event.n, tool },
                    );
                }
                other_commands += usize::from(changes_unnamed_files(act));
            }
        }
        Self { files: files.into_values().collect(), other_commands }
    }
}

/// A script that fails may have done half its work.
fn took_effect(act: &Act<'_>) -> bool {
    match act.call.outcome {
        Outcome::Denied | Outcome::Invalid => false,
        Outcome::Failed => act.command().is_some(),
        _ => true,
    }
}

fn changes_unnamed_files(act: &Act<'_>) -> bool {
    act.actions().iter().any(|action| match action.verb {
        Verb::Write | Verb::Delete => action.program == "git" || action.targets.is_empty(),
        verb => matches!(verb, Verb::Run | Verb::Build | Verb::Lint | Verb::Install),
    })
}

/// A shell's relative path starts in the folder of its call, unless the script leaves that. Any other stays as written.
fn full_path(act: &Act<'_>, file: &str) -> String {
    let stays = act.command().is_some_and(|script| !crate::text::regex!(r"\b(cd|pushd)\b").is_match(&script));
    let record = Payload::new(act.event.source().record.clone());
    match record.get("cwd").filter(|_| stays && !file.starts_with(['~', '$'])) {
        Some(folder) => Path::new(&*folder).join(file).components().collect::<PathBuf>().display().to_string(),
        None => file.to_owned(),
    }
}
