//! Finds the first step that went wrong.

mod finding;
mod verdict;

pub use finding::{Confidence, Evidence, Finding, Harm, Kind, Status};
pub use verdict::Verdict;

use crate::{Config, Prompt};

/// Applies the rules that need no reference.
#[derive(Default)]
pub struct Checker;

impl Checker {
    pub fn new(_config: &Config) -> crate::Result<Self> {
        Ok(Self)
    }

    pub fn check(&self, prompt: &Prompt) -> Verdict {
        Verdict::new(prompt, Vec::new(), Confidence::High)
    }
}
