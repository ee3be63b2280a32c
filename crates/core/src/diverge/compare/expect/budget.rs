//! Checks what a run spent, and finds the response with which it went over.

use super::Budget;
use crate::diverge::Kind;
use crate::diverge::compare::checks::OVER_BUDGET;
use crate::diverge::compare::session::{Found, Session};
use crate::text::{duration, show};
use crate::tree::{Event, PromptTree};
use crate::usage::Prices;
use crate::{Prompt, Span};

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Seconds,
    Tokens,
    Cost,
    Calls,
}

impl Resource {
    pub const ALL: [Self; 4] = [Self::Seconds, Self::Tokens, Self::Cost, Self::Calls];

    pub fn key(self) -> &'static str {
        ["seconds", "tokens", "cost_usd", "calls"][self as usize]
    }

    /// `None` where a prompt does not record it.
    pub fn total(self, prompts: &[Prompt], prices: &Prices) -> Option<f64> {
        prompts.iter().map(|prompt| self.of_prompt(prompt, prices)).sum()
    }

    fn of_prompt(self, tree: &PromptTree, prices: &Prices) -> Option<f64> {
        match self {
            Self::Seconds => Some(tree.wall_ms()? as f64 / 1e3),
            Self::Tokens => Some(tree.usage()?.total() as f64),
            Self::Cost => prices.of_prompt(tree)?.usd(),
            Self::Calls => Some(tree.calls().count() as f64),
        }
    }

    /// What the prompt had spent by the end of `event`, given what it had before.
    fn after(self, tree: &PromptTree, event: &Event, before: f64, prices: &Prices) -> Option<f64> {
        Some(match self {
            Self::Seconds => Span::between(tree.time, event.end)?.millis() as f64 / 1e3,
            Self::Tokens => before + event.response()?.usage?.total() as f64,
            Self::Cost => before + prices.of_response(event.response()?)?,
            Self::Calls => event.call().map(|_| before + 1.0)?,
        })
    }

    fn show(self, amount: f64) -> String {
        match self {
            Self::Seconds => duration((amount * 1e3) as u64),
            Self::Cost => show::dollars(Some(amount)),
            Self::Tokens | Self::Calls => format!("{amount} {}", self.key()),
        }
    }

    fn crossing<'t>(
        self,
        prompts: &'t [Prompt],
        mut left: f64,
        prices: &Prices,
    ) -> Option<(&'t PromptTree, &'t Event)> {
        for prompt in prompts {
            let mut spent = 0.0;
            for event in prompt.events().filter(|event| event.call().is_some() || event.response().is_some()) {
                spent = self.after(prompt, event, spent, prices).unwrap_or(spent);
                if spent > left {
                    return Some((prompt, event));
                }
            }
            left -= self.of_prompt(prompt, prices)?;
        }
        None
    }
}

impl Budget {
    pub fn check(self, session: &Session<'_, '_>, prices: &Prices, unchecked: &mut Vec<String>) -> Vec<Found> {
        let limits = [self.seconds, self.tokens.map(|it| it as f64), self.cost_usd, self.calls.map(|it| it as f64)];
        let overrun = |(resource, limit): (Resource, Option<f64>)| {
            let limit = limit?;
            let Some(total) = resource.total(session.prompts, prices) else {
                unchecked.push(format!("`budget.{}`, since the trace does not give that figure", resource.key()));
                return None;
            };
            let message = format!("took {}, over the budget of {}", resource.show(total), resource.show(limit));
            (total > limit).then(|| match resource.crossing(session.prompts, limit, prices) {
                Some((tree, event)) => Found::new(tree, event, &OVER_BUDGET, Kind::WrongTool, message),
                None => session.at_end(&OVER_BUDGET, Kind::WrongTool, message),
            })
        };
        Resource::ALL.into_iter().zip(limits).filter_map(overrun).collect()
    }
}
