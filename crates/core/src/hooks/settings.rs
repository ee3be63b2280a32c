//! A settings file of Claude Code, and the hooks in it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::{Error, Result, folders};

pub(super) const BOM: &str = "\u{feff}";

/// Whose settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The user's, in every project.
    User,
    /// Everyone's in one project.
    Project,
    /// The user's in one project.
    Local,
}

impl Scope {
    /// `None` for a user without a home folder.
    pub fn file(self, project: &Path) -> Option<PathBuf> {
        Some(match self {
            Self::User => folders::claude()?.join("settings.json"),
            Self::Project => project.join(".claude/settings.json"),
            Self::Local => project.join(".claude/settings.local.json"),
        })
    }
}

pub(super) struct Settings {
    pub path: PathBuf,
    /// Empty for a file that does not exist.
    pub text: String,
    pub values: Map<String, Value>,
}

impl Settings {
    pub fn read(path: &Path) -> Result<Self> {
        let text = match std::fs::read_to_string(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|cause| Error::Unreadable { path: path.to_owned(), cause })?,
        };
        let json = text.strip_prefix(BOM).unwrap_or(&text);
        let values = if json.trim().is_empty() { Ok(Map::new()) } else { serde_json::from_str(json) };
        let values = values.map_err(|cause| Error::Invalid(format!("{}: invalid JSON: {cause}", path.display())))?;
        Ok(Self { path: path.to_owned(), text, values })
    }

    /// Each event with its groups of handlers.
    pub fn events(&self) -> Result<Map<String, Value>> {
        match self.values.get("hooks") {
            None | Some(Value::Null) => Ok(Map::new()),
            Some(Value::Object(events)) => Ok(events.clone()),
            Some(_) => Err(self.invalid("`hooks` is not an object of events")),
        }
    }

    pub fn invalid(&self, cause: &str) -> Error {
        Error::Invalid(format!("{}: {cause}", self.path.display()))
    }
}

/// The program and arguments of a handler, after `expand` has filled in its variables.
pub(super) fn words(handler: &Value, expand: impl Fn(&str) -> String) -> Option<Vec<String>> {
    let command = expand(handler["command"].as_str()?);
    match handler["args"].as_array() {
        Some(args) => Some(std::iter::once(command).chain(args.iter().filter_map(Value::as_str).map(expand)).collect()),
        None => shlex::split(&command),
    }
}
