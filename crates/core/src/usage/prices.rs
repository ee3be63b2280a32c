use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Charge;
use crate::tree::{PromptTree, Response};

/// US dollars for a million tokens. A cache price that is left out follows from the input price.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub cache_write_1h: Option<f64>,
}

/// The user's prices by model, over the built-in table.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Prices(BTreeMap<String, Price>);

#[derive(Deserialize)]
struct Table {
    date: String,
    models: BTreeMap<String, Price>,
}

static BUILT_IN: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/prices.toml")).expect("a valid price table"));

/// A sum of costs that knows what it leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Cost {
    /// As the client recorded it.
    pub recorded_usd: f64,
    /// From the price table.
    pub estimated_usd: f64,
    /// Tokens of models without a price.
    pub unpriced_tokens: u64,
}

impl Cost {
    /// `None` if any part is unknown.
    pub fn usd(self) -> Option<f64> {
        (self.unpriced_tokens == 0).then_some(self.recorded_usd + self.estimated_usd)
    }
}

/// In whole nanodollars, so that the order of a sum does not show in its result.
fn sum(a: f64, b: f64) -> f64 {
    ((a * 1e9).round() + (b * 1e9).round()) / 1e9
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.recorded_usd = sum(self.recorded_usd, other.recorded_usd);
        self.estimated_usd = sum(self.estimated_usd, other.estimated_usd);
        self.unpriced_tokens += other.unpriced_tokens;
    }
}

impl Prices {
    /// The day on which the built-in prices held.
    pub fn date() -> &'static str {
        &BUILT_IN.date
    }

    /// By the exact name, or else without a provider's prefix and a date or context suffix.
    pub fn of_model(&self, model: &str) -> Option<Price> {
        let name = model.find("claude-").map_or(model, |start| &model[start..]);
        let name = name.split(['[', '@']).next().unwrap_or(name);
        let name = name.split("-20").next().unwrap_or(name);
        self.0.get(model).or_else(|| self.0.get(name)).or_else(|| BUILT_IN.models.get(name)).copied()
    }

    pub fn of_charge(&self, charge: &Charge<'_>) -> Cost {
        let usage = charge.usage;
        match (charge.response.cost_usd, charge.model.and_then(|model| self.of_model(model))) {
            (Some(recorded_usd), _) if charge.is_request => Cost { recorded_usd, ..Cost::default() },
            (Some(_), _) => Cost::default(),
            (None, Some(price)) => {
                let long_lived = usage.cache_write_1h_tokens.min(usage.cache_write_tokens);
                let parts = [
                    (usage.input_tokens, price.input),
                    (usage.output_tokens, price.output),
                    (usage.cache_read_tokens, price.cache_read.unwrap_or(price.input * 0.1)),
                    (usage.cache_write_tokens - long_lived, price.cache_write.unwrap_or(price.input * 1.25)),
                    (long_lived, price.cache_write_1h.unwrap_or(price.input * 2.0)),
                ];
                Cost {
                    estimated_usd: parts.iter().map(|&(tokens, price)| tokens as f64 * price / 1e6).sum(),
                    ..Cost::default()
                }
            }
            (None, None) => Cost { unpriced_tokens: usage.total(), ..Cost::default() },
        }
    }

    /// `None` where its tokens or its model's price are unknown.
    pub fn of_response(&self, response: &Response) -> Option<f64> {
        self.of_charge(&Charge { response, model: response.model.as_deref(), usage: response.usage?, is_request: true })
            .usd()
    }

    /// The client's figure for the turn, or else the sum over its responses; `None` where no source records tokens.
    pub fn of_prompt(&self, tree: &PromptTree) -> Option<Cost> {
        let by_response = tree.responses().any(|(_, response)| response.cost_usd.is_some());
        let reported = tree
            .reported
            .cost_usd
            .filter(|_| !by_response)
            .map(|recorded_usd| Cost { recorded_usd, ..Cost::default() });
        reported.or_else(|| {
            tree.charges().map(|charge| self.of_charge(&charge)).reduce(|mut sum, cost| {
                sum += cost;
                sum
            })
        })
    }
}
