//! Where a name or a figure could have come from.

use memchr::memmem::Finder;

use super::goals::REACH;
use super::{Act, Run, paths};
use crate::Payload;
use crate::diverge::Evidence;
use crate::tree::{Call, PromptTree};

/// How many earlier prompts are searched.
const HISTORY: usize = 50;

impl<'f, 't> Run<'f, 't> {
    /// `text` stood in something that the model was shown before act number `index`: a prompt, its context, a file
    /// that it wrote, or a result that did not merely echo the call.
    pub fn was_shown(&self, text: &str, index: usize) -> bool {
        let finder = Finder::new(text);
        let is_plain = text.is_ascii() && !text.contains(['/', '\\', '"']);
        let holds = |payload: &Payload| {
            if is_plain { finder.find(payload.json()).is_some() } else { payload.text().contains(text) }
        };
        let in_prompt = |tree: &PromptTree| {
            let mut told = tree.events().filter(|event| event.call().is_none() && event.response().is_none());
            tree.context.iter().any(holds) || told.any(|event| event.headline().contains(text))
        };
        let in_call = |call: &Call| match call.input.as_ref().is_some_and(holds) {
            true => !call.is_error && call.name == "Write",
            false => call.output.as_ref().is_some_and(holds),
        };
        let prompt = self.facts.prompt;
        self.request().contains(text)
            || in_prompt(prompt)
            || self.facts.acts[..index].iter().rev().take(REACH).any(|act| in_call(act.call))
            || prompt.history().take(HISTORY).any(|(tree, last)| {
                in_prompt(tree) || tree.calls().any(|(event, call)| event.n <= last && in_call(call))
            })
    }

    /// The name in the prompt or a recent result that `typed` nearly is, if `typed` itself stands in none of them.
    pub fn near_miss(&self, typed: &str, act: &'f Act<'t>) -> Option<(String, Evidence)> {
        let names = |text: &'f str| {
            paths::words(&text[..text.floor_char_boundary(20_000)]).flat_map(|(_, word)| paths::names(word))
        };
        let results =
            || self.before(act).take(12).filter(|earlier| earlier.succeeded() && earlier.verb() != super::Verb::Plan);
        let is_near = |name: &&str| {
            let most = if typed.len() >= 10 { 2 } else { 1 };
            let bare = |name: &str| name.to_ascii_lowercase().replace(['-', '_'], "");
            // Names in a series differ in one digit, and a guess at the next is no typing slip.
            let is_sibling = name.len() == typed.len()
                && name
                    .chars()
                    .zip(typed.chars())
                    .filter(|(a, b)| a != b)
                    .map(|(a, b)| a.is_ascii_digit() && b.is_ascii_digit())
                    .eq([true]);
            name.len().abs_diff(typed.len()) <= most
                && (bare(name) == bare(typed)
                    || strsim::osa_distance(name, typed) <= most
                        && !is_sibling
                        && typed.strip_suffix('s').is_none_or(|one| one != *name || !self.request().contains(one))
                        && !name.bytes().all(|byte| byte.is_ascii_digit() && typed.len() != name.len())
                        && typed.len() > 4)
        };
        let found = results()
            .find_map(|earlier| Some((names(earlier.output()).find(is_near)?, Some(earlier))))
            .or_else(|| {
                Some((
                    names(self.request())
                        .filter(|name| !name.bytes().all(|byte| byte.is_ascii_alphabetic()))
                        .find(is_near)?,
                    None,
                ))
            })?;
        let is_known = results()
            .flat_map(|earlier| names(earlier.output()))
            .chain(names(self.request()))
            .any(|name| name == typed)
            || results().any(|earlier| {
                earlier.purpose().targets.iter().any(|target| target.split('/').any(|name| name == typed))
            });
        let evidence = found.1.map_or_else(|| self.quoting_request(found.0), |earlier| earlier.quoting(found.0));
        // Quoted on its own, a mistyped credential could no longer be masked.
        let is_open = || {
            let mut shown = act.arguments().clone();
            crate::text::Secrets::Masked.value(&mut shown);
            shown.to_string().contains(typed)
        };
        (!is_known && is_open()).then(|| (found.0.to_owned(), evidence))
    }
}
