//! Old clients leave out the ids that join sources. Then a prompt, response or call is found again by order and content.

use std::collections::VecDeque;

use compact_str::CompactString;
use foldhash::HashMap;

use super::drafts::Drafts;
use crate::formats::record::Record;
use crate::tree::{Call, Outcome, Response};
use crate::{Format, Usage};

/// How far past the next unclaimed one a twin may lie.
const LOOKAHEAD: usize = 256;
/// Two sources stamp one prompt within this time.
const SAME_PROMPT_MS: u64 = 10_000;

/// What the earlier formats have shown and the current one has not claimed yet.
#[derive(Default)]
pub(super) struct Twins {
    prompts: VecDeque<usize>,
    requests: HashMap<String, usize>,
    responses: HashMap<[u64; 3], VecDeque<usize>>,
    calls: HashMap<CompactString, VecDeque<usize>>,
}

/// A span without logs has only its trace's id to name a prompt by.
pub(super) fn has_recorded_id(record: &Record<'_>) -> bool {
    record.prompt.as_ref().is_some_and(|id| record.format != Format::OtlpSpans || id.contains('-'))
}

fn input_tokens(usage: Usage) -> [u64; 3] {
    [usage.input_tokens, usage.cache_read_tokens, usage.cache_write_tokens]
}

fn claim(queue: &mut VecDeque<usize>, is_twin: impl Fn(usize) -> bool) -> Option<usize> {
    let position = queue.iter().take(LOOKAHEAD).position(|&index| is_twin(index))?;
    let twin = queue.remove(position);
    queue.drain(..position.saturating_sub(LOOKAHEAD / 2));
    twin
}

impl Twins {
    pub fn among(drafts: &Drafts) -> Self {
        let is_prompt =
            |&index: &usize| drafts.threads[index].agent.is_none() && !drafts.threads[index].items.is_empty();
        let mut twins = Self { prompts: (0..drafts.threads.len()).filter(is_prompt).collect(), ..Self::default() };
        for (index, draft) in drafts.responses.iter().enumerate() {
            twins.requests.extend(draft.response.request_id.clone().map(|id| (id, index)));
            if let Some(usage) = draft.response.usage {
                twins.responses.entry(input_tokens(usage)).or_default().push_back(index);
            }
        }
        // A call that the client refused leaves no other trace.
        let mut calls: Vec<_> =
            drafts.calls.iter().enumerate().filter(|(_, draft)| draft.call.outcome != Outcome::Invalid).collect();
        calls.sort_by_key(|(_, draft)| draft.call.requested.or(draft.call.finished));
        for (index, draft) in calls {
            twins.calls.entry(draft.call.name.clone()).or_default().push_back(index);
        }
        twins
    }

    pub fn prompt(&mut self, drafts: &Drafts, record: &Record<'_>, text: Option<&str>) -> Option<usize> {
        claim(&mut self.prompts, |index| {
            let thread = &drafts.threads[index];
            let at_once =
                record.at.zip(thread.tree.time).map(|(a, b)| a.millis().abs_diff(b.millis()) < SAME_PROMPT_MS);
            let same_words = text.zip(thread.text.as_deref()).map(|(a, b)| a == b);
            thread.tree.session_id.as_deref() == record.session.as_deref()
                && !(thread.has_recorded_id && has_recorded_id(record))
                && !thread.opened_by.contains(&record.format)
                && same_words.or(at_once).unwrap_or(true)
        })
    }

    pub fn request(&self, id: &str) -> Option<usize> {
        self.requests.get(id).copied()
    }

    pub fn response(&mut self, drafts: &Drafts, response: &Response) -> Option<usize> {
        response.request_id.as_deref().and_then(|id| self.request(id)).or_else(|| {
            let unnamed = |index: usize| {
                let twin = &drafts.responses[index].response;
                (response.request_id.is_none() || twin.request_id.is_none())
                    && (response.id.is_none() || twin.id.is_none())
            };
            claim(self.responses.get_mut(&input_tokens(response.usage?))?, unnamed)
        })
    }

    pub fn call(&mut self, drafts: &Drafts, call: &Call) -> Option<usize> {
        let queue = self.calls.get_mut(&call.name)?;
        let arguments = call.arguments();
        claim(queue, |index| {
            let twin = &drafts.calls[index].call;
            // A hook's input may have gained defaults.
            let within = |part: &serde_json::Value, whole: &serde_json::Value| {
                part.as_object()
                    .map_or(part == whole, |part| part.iter().all(|(key, value)| whole.get(key) == Some(value)))
            };
            (call.id.is_none() || twin.id.is_none())
                && (call.abridged || twin.abridged || within(&twin.arguments(), &arguments))
        })
    }
}
