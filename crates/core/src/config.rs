use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::diverge::facts::Verb;
use crate::usage::Prices;
use crate::{Error, Result};

/// The content of `obs.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub prices: Prices,
    pub rules: RuleSettings,
    /// The user's own tools by what they do.
    pub tools: BTreeMap<Verb, Vec<String>>,
    /// The user's own shell commands by what they do.
    pub commands: BTreeMap<Verb, Vec<String>>,
    /// More patterns for the built-in word lists.
    pub words: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSettings {
    /// The names of rules to leave out.
    pub off: Vec<String>,
    /// Also apply the rules of low confidence, and let them name the first divergence.
    pub weak: bool,
}

impl Config {
    /// Reads `path`, or else the file that [`crate::folders::config_file`] finds, or else gives the defaults.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.map(Path::to_owned).or_else(crate::folders::config_file) else {
            return Ok(Self::default());
        };
        let text =
            crate::catalogue::read_text(&path).map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
        toml::from_str(&text).map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))
    }
}
