//! Ids that follow from the trace alone, so that a receiver knows a span that it is sent again.

use std::collections::HashMap;

use obstrace_core::PromptTree;
use obstrace_core::tree::{Event, Step};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

pub struct Ids {
    trace: u128,
    spans: Vec<u64>,
}

impl Ids {
    /// A span goes by its recorded id and not by its number, which shifts when a running subagent adds steps.
    pub fn new(tree: &PromptTree) -> Self {
        let uuid = Some(tree.id.replace('-', "")).filter(|digits| digits.len() == 32);
        let trace = uuid.and_then(|digits| u128::from_str_radix(&digits, 16).ok()).filter(|&id| id != 0);
        let trace = trace.unwrap_or_else(|| {
            xxh3_128(format!("{}/{}", tree.session_id.as_deref().unwrap_or(""), tree.id).as_bytes())
        });
        let (mut spans, mut seen) = (Vec::<u64>::new(), HashMap::<String, u32>::new());
        for event in tree.events() {
            let recorded = match &event.step {
                Step::Model(response) => response.id.clone(),
                Step::Tool(call) => call.id.clone(),
                Step::Agent(agent) => Some(agent.id.clone()),
                Step::Prompt(_) | Step::Notice(_) => None,
            };
            let parent = event.parent.map_or(0, |n| spans[n as usize - 1]);
            let key = format!("{trace}/{}/{}", event.type_name(), recorded.unwrap_or_else(|| parent.to_string()));
            let repeat = seen.entry(key.clone()).and_modify(|repeats| *repeats += 1).or_default();
            spans.push(xxh3_64(format!("{key}/{repeat}").as_bytes()));
        }
        Self { trace, spans }
    }

    pub fn trace(&self) -> Vec<u8> {
        self.trace.to_be_bytes().into()
    }

    pub fn span(&self, event: &Event) -> Vec<u8> {
        self.spans[event.n as usize - 1].to_be_bytes().into()
    }
}
