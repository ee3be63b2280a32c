use std::path::Path;

use serde::Deserialize;

use crate::usage::Prices;
use crate::{Error, Result};

/// The content of `obs.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub prices: Prices,
}

impl Config {
    /// Reads `path`, or else the file that [`crate::folders::config_file`] finds, or else gives the defaults.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.map(Path::to_owned).or_else(crate::folders::config_file) else {
            return Ok(Self::default());
        };
        let text = std::fs::read_to_string(&path).map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
        toml::from_str(&text).map_err(|error| Error::Invalid(format!("{}: {error}", path.display())))
    }
}
