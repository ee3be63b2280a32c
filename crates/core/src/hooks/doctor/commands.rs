//! Commands that cannot start, as the disk shows without running them.

use std::path::{Path, PathBuf};

use super::{Case, Cause, Diagnosis, Hook};
use crate::hooks::programs;

const INTERPRETERS: &[&str] = &["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl"];
const SHELL_WORDS: &str = ". : [ [[ ! alias break case cd command declare echo eval exec exit export false for \
    function if kill local printf pwd read return set shopt source test time trap true type ulimit umask unset until \
    wait while";

/// What the client saw when it ran a command says more than the disk, so those in `failures` are passed over.
pub(super) fn check(case: &Case<'_>, failures: &[Diagnosis]) -> Vec<Diagnosis> {
    let is_explained = |hook: &Hook| {
        let cannot_start =
            failures.iter().filter(|found| matches!(found.cause, Cause::MissingCommand | Cause::NotExecutable));
        cannot_start.filter_map(|found| found.command.as_ref()).any(|command| *command == hook.command)
    };
    let hooks = case.setup.hooks.iter().filter(|hook| !is_explained(hook));
    hooks.filter_map(|hook| Some(cannot_start(case, hook)?.on(hook))).collect()
}

/// The file that the hook starts, where the command gives its path.
pub(super) fn program(case: &Case<'_>, hook: &Hook) -> Option<PathBuf> {
    plain_words(hook).next().filter(|word| word.contains('/')).map(|word| case.asked.project.join(word))
}

pub(super) fn make_executable(path: &Path) -> String {
    format!("Run `chmod +x {}`.", shlex::try_quote(&path.to_string_lossy()).unwrap_or_default())
}

pub(super) fn restore(hook: Option<&Hook>) -> &'static str {
    match hook.and_then(Hook::ours) {
        Some(_) => "Run `obs hooks install` again.",
        None => "Correct the path, and put it in quotes. Begin one in the project with \"$CLAUDE_PROJECT_DIR\"/.",
    }
}

/// The words after any assignments, up to the first that a shell would change.
fn plain_words(hook: &Hook) -> impl Iterator<Item = &str> {
    let words = hook.words.iter().skip_while(|word| crate::text::regex!(r"^\w+=").is_match(word));
    words.take_while(|word| !word.contains(|c| "$`;|&<>(){}*?~".contains(c))).map(String::as_str)
}

fn cannot_start(case: &Case<'_>, hook: &Hook) -> Option<Diagnosis> {
    let missing = |message: String| Diagnosis::new(Cause::MissingCommand, message, restore(Some(hook)));
    let absent = |path: &Path| (!path.exists()).then(|| missing(format!("{} does not exist.", path.display())));
    let mut words = plain_words(hook);
    let name = words.next()?;
    let on_disk = match program(case, hook) {
        Some(path) if programs::is_executable(&path) => None,
        Some(path) => absent(&path).or_else(|| {
            let message = format!("{} is not executable.", path.display());
            Some(Diagnosis::new(Cause::NotExecutable, message, make_executable(&path)))
        }),
        None => {
            let is_shells = hook.uses_shell && SHELL_WORDS.split_whitespace().any(|word| word == name);
            let is_lost = !is_shells && std::env::var_os("PATH").is_some() && programs::on_path(name).is_none();
            is_lost.then(|| Diagnosis {
                fix: "Install it, or give its full path.".into(),
                ..missing(format!("`{name}` is not on the PATH."))
            })
        }
    };
    let runs_script = INTERPRETERS.contains(&name.rsplit('/').next()?);
    on_disk.or_else(|| {
        absent(&case.asked.project.join(words.next().filter(|word| runs_script && !word.starts_with('-'))?))
    })
}
