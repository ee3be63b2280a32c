//! A second opinion from a model of the user's choice. This writes the question and checks the answer; the caller carries them.

mod digest;

use serde::Deserialize;

pub use digest::{DEFAULT_BUDGET, digest};

use super::{Evidence, Finding, Kind};
use crate::text::{Secrets, excerpt};
use crate::{Error, Prompt, Result};

const MIN_QUOTE: usize = 4;
const MAX_TRIES: usize = 200;

/// What a judge is asked about one prompt.
pub struct Question<'p> {
    prompt: &'p Prompt,
    digest: String,
    /// For the judge's standard input.
    pub text: String,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(deserialize_with = "Option::deserialize")]
    first: Option<Opinion>,
}

#[derive(Deserialize)]
struct Opinion {
    event: u32,
    kind: Kind,
    message: String,
    evidence: Vec<Quote>,
    #[serde(default)]
    advice: String,
}

#[derive(Deserialize)]
struct Quote {
    n: u32,
    quote: String,
}

impl<'p> Question<'p> {
    /// Credentials are always masked, since the text leaves the machine.
    pub fn new(prompt: &'p Prompt, findings: &[Finding], budget: usize) -> Self {
        let digest = digest(prompt, budget, Secrets::Masked);
        let kinds: String =
            Kind::ALL.iter().map(|kind| format!("- {kind}: the response {}\n", kind.definition())).collect();
        let found = findings.iter().take(20).map(|finding| {
            format!("#{} {} ({}): {}\n", finding.event, finding.kind, finding.status, excerpt(&finding.message, 300))
        });
        let found = crate::text::mask(&crate::text::defuse(&found.collect::<String>())).into_owned();
        // The trace cannot close the fence, because it cannot hold its own hash.
        let fence = format!("data-{:016x}", xxhash_rust::xxh3::xxh3_64(digest.as_bytes()));
        let text = format!(include_str!("question.txt"), kinds = kinds, fence = fence, digest = digest, found = found);
        Self { prompt, digest, text }
    }

    /// The judge's finding, or `None` if it found nothing. An answer that cannot be checked against the trace is an error.
    pub fn check(&self, reply: &str) -> Result<Option<Finding>> {
        let starts = reply.match_indices('{').take(MAX_TRIES);
        let mut parsed = starts
            .filter_map(|(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter::<Answer>().next()?.ok());
        let answer = parsed.next().ok_or_else(|| {
            Error::Invalid(format!("its answer is not the JSON that was asked for: {}", excerpt(reply, 80)))
        })?;
        let Some(Opinion { event, kind, message, evidence, advice }) = answer.first else { return Ok(None) };
        let response = self.prompt.event(event).filter(|event| event.response().is_some());
        let response = response.ok_or_else(|| Error::Invalid(format!("it names #{event}, which is not a response")))?;
        if evidence.is_empty() {
            return Err(Error::Invalid("it gives no evidence".to_owned()));
        }
        let evidence = evidence.iter().map(|quote| self.verified(quote)).collect::<Result<_>>()?;
        Ok(Some(Finding {
            evidence,
            advice: excerpt(&advice, 300),
            ..Finding::at(self.prompt, response, kind, "judge", excerpt(&message, 300))
        }))
    }

    fn verified(&self, Quote { n, quote }: &Quote) -> Result<Evidence> {
        let words = quote.split_whitespace().collect::<Vec<_>>().join(" ");
        let line = self.digest.lines().find(|line| line.starts_with(&format!("#{n} ")));
        match line.is_some_and(|line| words.chars().count() >= MIN_QUOTE && line.contains(&words)) {
            true => Ok(Evidence::new(self.prompt, *n, &words)),
            false => Err(Error::Invalid(format!("#{n} does not hold its quote \"{}\"", excerpt(quote, 60)))),
        }
    }
}

/// Whether a prompt is among `percent` of all. The same ids are picked every time, and a larger sample holds a smaller one.
pub fn is_sampled(prompt_id: &str, percent: f64) -> bool {
    ((xxhash_rust::xxh3::xxh3_64(prompt_id.as_bytes()) % 1_000_000) as f64) < percent * 10_000.0
}
