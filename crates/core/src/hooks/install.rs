//! Puts the handler into a settings file, or takes it out.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value, json};

use super::settings::{self, BOM, Settings};
use super::{Handler, Version, events};
use crate::json::Members;
use crate::{Error, Result, write};

/// The client's own limit is minutes, which is too long to wait for a disk that hangs.
const TIMEOUT_S: u32 = 10;

/// A change to one settings file. Nothing is written before [`Edit::apply`].
#[derive(Debug)]
pub struct Edit {
    pub file: PathBuf,
    /// The events where the handler is new or different.
    pub added: Vec<String>,
    /// The events where it is already as it should be.
    pub kept: Vec<String>,
    pub removed: Vec<String>,
    /// The new content, unless it is the old one.
    text: Option<Vec<u8>>,
}

impl Edit {
    /// Registers `handler` once on each event that `client` knows. Without a version, on those that all know.
    pub fn install(file: &Path, handler: &Handler, client: Option<Version>) -> Result<Self> {
        let client = client.unwrap_or(events::OLDEST);
        if client < events::OLDEST {
            return Err(Error::Invalid(format!(
                "recording needs Claude Code {} or newer, not {client}",
                events::OLDEST
            )));
        }
        let command = handler.command()?;
        Self::new(file, &events::to_record(client).map(|event| (event, &*command)).collect::<Vec<_>>())
    }

    pub fn uninstall(file: &Path) -> Result<Self> {
        Self::new(file, &[])
    }

    pub fn changes_anything(&self) -> bool {
        self.text.is_some()
    }

    pub fn apply(&self) -> Result<()> {
        self.text.as_ref().map_or(Ok(()), |text| write::atomically(&self.file, text))
    }

    /// `wanted` has the command for each event.
    fn new(file: &Path, wanted: &[(&str, &str)]) -> Result<Self> {
        let settings = Settings::read(file)?;
        let mut events = settings.events()?;
        let (mut added, mut kept, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for &(event, command) in wanted {
            let groups = events.entry(event).or_insert(json!([])).as_array_mut();
            let groups = groups.ok_or_else(|| settings.invalid(&format!("`hooks.{event}` is not a list")))?;
            if is_in_place(groups, command) {
                kept.push(event.to_owned());
            } else {
                remove_ours(groups);
                groups.push(json!({"hooks": [{"type": "command", "command": command, "timeout": TIMEOUT_S}]}));
                added.push(event.to_owned());
            }
        }
        events.retain(|event, groups| {
            let Some(groups) = groups.as_array_mut() else { return true };
            let lost_ours = wanted.iter().all(|(name, _)| name != event) && remove_ours(groups);
            removed.extend(lost_ours.then(|| event.clone()));
            !(lost_ours && groups.is_empty())
        });
        let text = (added.len() + removed.len() > 0).then(|| rewrite(&settings, &events)).transpose()?;
        Ok(Self { file: file.to_owned(), added, kept, removed, text })
    }
}

fn is_ours(handler: &Value) -> bool {
    settings::words(handler, str::to_owned).is_some_and(|words| Handler::parse(&words).is_some())
}

/// It stands there once and for everything. A timeout that the user has changed stays.
fn is_in_place(groups: &[Value], command: &str) -> bool {
    let mut ours = groups.iter().flat_map(|group| {
        let handlers = group["hooks"].as_array().into_iter().flatten();
        handlers.filter(|handler| is_ours(handler)).map(move |handler| (group, handler))
    });
    let is_right = |(group, handler): (&Value, &Value)| {
        handler["command"] == command && group["matcher"].as_str().is_none_or(|matcher| matches!(matcher, "" | "*"))
    };
    ours.next().is_some_and(is_right) && ours.next().is_none()
}

/// Says whether there was any. A group goes only if it held nothing else.
fn remove_ours(groups: &mut Vec<Value>) -> bool {
    let mut any = false;
    groups.retain_mut(|group| {
        let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
        let found = handlers.extract_if(.., |handler| is_ours(handler)).count() > 0;
        any |= found;
        !(found && handlers.is_empty())
    });
    any
}

/// The file with `events` as its hooks, in its own indentation and line ends. All else stays byte for byte.
fn rewrite(settings: &Settings, events: &Map<String, Value>) -> Result<Vec<u8>> {
    let (bom, json) = settings.text.strip_prefix(BOM).map_or(("", &*settings.text), |json| (BOM, json));
    let json = if settings.values.is_empty() { "{\n  \"hooks\": {}\n}\n" } else { json };
    let members = Members::of(json.as_bytes()).map_err(|cause| settings.invalid(&cause.to_string()))?;
    if members.count("hooks") > 1 {
        return Err(settings.invalid("`hooks` stands in it twice; merge the two"));
    }
    if events.is_empty() {
        return Ok([bom.as_bytes(), &members.without("hooks")].concat());
    }
    let lead = String::from_utf8_lossy(members.lead().unwrap_or_default());
    let hooks = match lead.rsplit_once('\n') {
        Some((_, indent)) => {
            let line_end = if lead.contains('\r') { "\r\n" } else { "\n" };
            pretty(events, indent).replace('\n', &format!("{line_end}{indent}"))
        }
        None => json!(events).to_string(),
    };
    Ok([bom.as_bytes(), &members.with("hooks", hooks.as_bytes())].concat())
}

fn pretty(events: &Map<String, Value>, indent: &str) -> String {
    let mut serializer = Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(indent.as_bytes()));
    events.serialize(&mut serializer).expect("JSON values serialise");
    String::from_utf8_lossy(&serializer.into_inner()).into_owned()
}
