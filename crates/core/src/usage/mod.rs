//! Tokens and what they cost.

mod bills;
mod prices;
mod stats;

use std::ops::AddAssign;

use serde::Serialize;

pub use bills::Bill;
pub use prices::{Cost, Price, Prices};
pub(crate) use stats::entry;
pub use stats::{Stats, ToolTotals, Totals};

use crate::tree::{PromptTree, Response};

/// Tokens. Input leaves out what was read from or written to the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// The part of the cache writes that is kept for an hour, at a higher price.
    #[serde(skip)]
    pub cache_write_1h_tokens: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens
    }

    pub(crate) fn max(self, other: Self) -> Self {
        self.combine(other, u64::max)
    }

    fn combine(self, other: Self, each: fn(u64, u64) -> u64) -> Self {
        Self {
            input_tokens: each(self.input_tokens, other.input_tokens),
            output_tokens: each(self.output_tokens, other.output_tokens),
            cache_read_tokens: each(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: each(self.cache_write_tokens, other.cache_write_tokens),
            cache_write_1h_tokens: each(self.cache_write_1h_tokens, other.cache_write_1h_tokens),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = self.combine(other, u64::saturating_add);
    }
}

/// Tokens that one model used for one response.
#[derive(Clone, Copy, Debug)]
pub struct Charge<'a> {
    pub response: &'a Response,
    pub model: Option<&'a str>,
    pub usage: Usage,
    /// False for an advisor's tokens, and for those that only the closing line of a stream reports.
    pub is_request: bool,
}

impl PromptTree {
    /// Every token of this prompt and its subagents, once.
    pub fn charges(&self) -> impl Iterator<Item = Charge<'_>> {
        let recorded = self.responses().filter(|(_, response)| !response.inferred).flat_map(|(_, response)| {
            let own = response.usage.map(|usage| Charge {
                response,
                model: response.model.as_deref(),
                usage,
                is_request: true,
            });
            let advisors = response.advisors.iter().map(move |(model, usage)| Charge {
                response,
                model: Some(model),
                usage: *usage,
                is_request: false,
            });
            own.into_iter().chain(advisors)
        });
        recorded.chain(self.unplaced())
    }

    /// What the client reported for the main thread beyond what its responses show.
    fn unplaced(&self) -> Option<Charge<'_>> {
        let reported = self.reported.usage?;
        let main = || self.responses().filter(|(event, _)| event.thread == 1).map(|(_, response)| response);
        let usage = main()
            .filter_map(|response| response.usage)
            .fold(reported, |rest, usage| rest.combine(usage, u64::saturating_sub));
        let response = main().rfind(|response| response.model.is_some()).or(main().next())?;
        Some(Charge { response, model: response.model.as_deref(), usage, is_request: false })
    }

    /// `None` where no source records tokens.
    pub fn usage(&self) -> Option<Usage> {
        self.charges().map(|charge| charge.usage).reduce(|sum, usage| sum.combine(usage, u64::saturating_add))
    }
}
