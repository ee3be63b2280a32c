//! The hooks that the settings register.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Examination;
use crate::hooks::settings::{self, Settings};
use crate::hooks::{Handler, Scope};
use crate::{Error, Result, folders};

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

#[derive(Default)]
pub(super) struct Setup {
    /// Those that exist, the weakest first.
    pub files: Vec<Settings>,
    pub managed: PathBuf,
    pub hooks: Vec<Hook>,
    /// What the client cannot read, and the file that it is in.
    pub mistakes: Vec<(PathBuf, String)>,
}

/// One handler on one event.
pub(super) struct Hook {
    pub file: PathBuf,
    pub event: String,
    /// `None` where it takes everything.
    pub matcher: Option<String>,
    /// As written. A hook of another type has its address or prompt here.
    pub command: String,
    /// The command with its variables filled in; none where it is no command or a shell could not split it.
    pub words: Vec<String>,
    pub uses_shell: bool,
    pub has_condition: bool,
    pub timeout_s: Option<f64>,
}

impl Hook {
    pub fn ours(&self) -> Option<Handler> {
        Handler::parse(&self.words)
    }
}

impl Setup {
    pub fn read(asked: &Examination) -> Result<Self> {
        let managed = asked.managed_settings.clone().unwrap_or_else(|| MANAGED.into());
        let mut paths = asked.settings.clone();
        for path in &paths {
            path.metadata().map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
        }
        if paths.is_empty() {
            let scopes = [Scope::User, Scope::Project, Scope::Local];
            paths = scopes.iter().filter_map(|scope| scope.file(&asked.project)).chain([managed.clone()]).collect();
            paths.retain(|path| path.exists());
            // In the home folder, the user's settings are the project's too.
            paths.dedup_by_key(|path| crate::hooks::programs::real(path));
        }
        let mut setup = Self { managed, ..Self::default() };
        for path in paths {
            match Settings::read(&path).and_then(|file| Ok((file.events()?, file))) {
                Ok((events, file)) => {
                    events.iter().for_each(|(event, groups)| setup.add(&path, event, groups, &asked.project));
                    setup.files.push(file);
                }
                Err(error) => {
                    let cause = error.to_string().replacen(&format!("{}: ", path.display()), "", 1);
                    setup.mistakes.push((path, cause));
                }
            }
        }
        Ok(setup)
    }

    /// The value that wins, with its file.
    pub fn value(&self, find: impl Fn(&Settings) -> Option<&Value>) -> Option<(&Value, &Path)> {
        self.files.iter().rev().find_map(|file| Some((find(file)?, file.path.as_path())))
    }

    /// Where a hook writes, if it is `obs record` and that can be known.
    pub fn log_dir(&self, hook: &Hook) -> Option<PathBuf> {
        let data_home = self.value(|file| file.values.get("env")?.get("XDG_DATA_HOME"));
        let by_settings = data_home.and_then(|(folder, _)| Some(Path::new(folder.as_str()?).join("obs/hooks")));
        let folder = hook.ours()?.log_dir.or(by_settings.filter(|path| path.is_absolute())).or_else(folders::hook_logs);
        folder.filter(|folder| !folder.to_string_lossy().contains('$'))
    }

    fn add(&mut self, file: &Path, event: &str, groups: &Value, project: &Path) {
        let mut mistake = |cause: &str| self.mistakes.push((file.to_owned(), format!("`hooks.{event}` {cause}")));
        let Some(groups) = groups.as_array() else { return mistake("is not a list") };
        for group in groups {
            if !matches!(group["matcher"], Value::Null | Value::String(_)) {
                mistake("has a matcher that is not a string");
            }
            let Some(handlers) = group["hooks"].as_array() else {
                mistake("has an entry without a `hooks` list");
                continue;
            };
            for handler in handlers {
                let Some(kind) = handler["type"].as_str() else {
                    mistake("has a handler without a `type`");
                    continue;
                };
                if kind == "command" && !handler["command"].is_string() {
                    mistake("has a handler without a `command`");
                    continue;
                }
                let args = handler["args"].as_array().into_iter().flatten();
                let written = ["command", "url", "prompt", "type"].iter().find_map(|&key| handler.get(key));
                let is_posix = handler["shell"].as_str().is_none_or(|shell| shell == "bash");
                self.hooks.push(Hook {
                    file: file.to_owned(),
                    event: event.to_owned(),
                    matcher: group["matcher"].as_str().filter(|matcher| !matches!(*matcher, "" | "*")).map(Into::into),
                    command: written.into_iter().chain(args).filter_map(Value::as_str).collect::<Vec<_>>().join(" "),
                    words: settings::words(handler, |text| expand(text, project))
                        .filter(|_| is_posix)
                        .unwrap_or_default(),
                    uses_shell: !handler["args"].is_array(),
                    has_condition: handler["if"].is_string(),
                    timeout_s: handler["timeout"].as_f64(),
                });
            }
        }
    }
}

/// Fills in the project and the home folder. Any other variable stays, since the client's environment is not ours.
fn expand(text: &str, project: &Path) -> String {
    let home = std::env::home_dir().map_or("$HOME".into(), |home| home.display().to_string());
    let pattern =
        crate::text::regex!(r"\$(CLAUDE_PROJECT_DIR\b|\{CLAUDE_PROJECT_DIR\})|\$HOME\b|\$\{HOME\}|(^|[\s>])~/");
    let value = |found: &regex::Captures<'_>| match (found.get(1), found.get(2)) {
        (Some(_), _) => project.display().to_string(),
        // A shell does not split what a tilde stands for.
        (_, Some(before)) => format!("{}{}/", before.as_str(), shlex::try_quote(&home).unwrap_or_default()),
        _ => home.clone(),
    };
    pattern.replace_all(text, value).into_owned()
}
