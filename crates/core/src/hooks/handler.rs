//! The command that stands in the settings.

use std::path::{Path, PathBuf};

use super::{Scope, programs};
use crate::{Error, Result};

/// A call of `obs record`.
#[derive(Clone, Debug)]
pub struct Handler {
    pub program: PathBuf,
    pub log_dir: Option<PathBuf>,
}

impl Handler {
    /// How settings of this scope should name the running `obs`, which was started as `invoked_as`.
    pub fn this_program(invoked_as: &Path, scope: Scope) -> Option<PathBuf> {
        let on_path = programs::on_path("obs");
        let started = match invoked_as.to_str().filter(|_| invoked_as.components().count() == 1) {
            Some(name) => programs::on_path(name),
            None => std::path::absolute(invoked_as).ok(),
        };
        // The name that it was started by comes first: a package manager's link outlives an upgrade, and under
        // Python the running executable is the interpreter.
        let mut candidates = started.into_iter().chain(std::env::current_exe()).chain(on_path.clone());
        let program = candidates.find(|path| is_obs(path) && programs::is_executable(path))?;
        // A project's settings go to people who keep the program elsewhere.
        let shared =
            scope == Scope::Project && on_path.is_some_and(|path| programs::real(&path) == programs::real(&program));
        Some(if shared { "obs".into() } else { program })
    }

    /// Only a command that does nothing else is ours to change or remove.
    pub(super) fn parse(words: &[String]) -> Option<Self> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let (program, log_dir) = match words[..] {
            [program, "record"] => (program, None),
            [program, "record", "--log-dir", folder] => (program, Some(folder)),
            [program, "record", option] => (program, Some(option.strip_prefix("--log-dir=")?)),
            _ => return None,
        };
        is_obs(program.as_ref()).then(|| Self { program: program.into(), log_dir: log_dir.map(Into::into) })
    }

    /// For a POSIX shell. The form without a shell is newer, and an old client would run it without its arguments.
    pub fn command(&self) -> Result<String> {
        if !is_obs(&self.program) {
            let name = self.program.display();
            return Err(Error::Invalid(format!("{name} must be named obs or obs-SOMETHING, to be found again")));
        }
        let mut words = vec![self.program.as_path(), "record".as_ref()];
        words.extend(self.log_dir.iter().flat_map(|folder| ["--log-dir".as_ref(), folder.as_path()]));
        let words: Option<Vec<&str>> = words.into_iter().map(Path::to_str).collect();
        let command = words.and_then(|words| shlex::try_join(words).ok());
        command.ok_or_else(|| Error::Invalid("settings can hold only paths that are UTF-8".into()))
    }
}

fn is_obs(program: &Path) -> bool {
    let rest = program.file_name().and_then(|name| name.to_str()?.strip_prefix("obs"));
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}
