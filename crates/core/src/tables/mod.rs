//! Prompts, requests, calls and findings as flat tables: the one definition behind CSV, JSON Lines and Arrow.

mod columns;
mod frame;

use serde::{Deserialize, Serialize};

pub use frame::{Column, Frame, Values};

use crate::diverge::Checker;
use crate::text::Secrets;
use crate::usage::Prices;
use crate::{Config, Prompt, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Table {
    Prompts,
    /// Recorded responses of the model, each once.
    Requests,
    Calls,
    /// The only table that runs the rules.
    Findings,
}

crate::text::display_as_serialized!(Table);

impl Table {
    pub const ALL: [Self; 4] = [Self::Prompts, Self::Requests, Self::Calls, Self::Findings];
}

impl std::str::FromStr for Table {
    type Err = serde::de::value::Error;
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(name))
    }
}

/// Turns prompts into rows. Text in them is defused, and masked as `secrets` says.
pub struct Tabulator {
    prices: Prices,
    checker: Checker,
    secrets: Secrets,
    payloads: bool,
}

impl Tabulator {
    /// `payloads` adds columns with the whole text of prompts, responses, inputs and outputs.
    pub fn new(config: &Config, secrets: Secrets, payloads: bool) -> Result<Self> {
        Ok(Self { prices: config.prices.clone(), checker: Checker::new(config)?, secrets, payloads })
    }

    /// The columns are the same for any prompts, also for none.
    pub fn frame(&self, table: Table, prompts: &[Prompt]) -> Frame {
        match table {
            Table::Prompts => self.prompts(prompts),
            Table::Requests => self.requests(prompts),
            Table::Calls => self.calls(prompts),
            Table::Findings => self.findings(prompts),
        }
    }
}
