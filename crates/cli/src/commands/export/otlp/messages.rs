//! What a model received and said, as the JSON messages of the GenAI conventions.

use obstrace_core::PromptTree;
use obstrace_core::tree::{Event, Response, Step};
use serde_json::{Value, json};

use crate::commands::export::texts::{Texts, cut};

/// The most that one input or output holds.
pub const PAYLOAD_BYTES: usize = 32_000;

pub struct Messages<'t> {
    pub tree: &'t PromptTree,
    pub texts: Texts,
}

impl Messages<'_> {
    /// What is new to the model after `before`: the words that open its thread, or the results of its last calls.
    pub fn after(&self, before: &Event) -> Option<String> {
        match &before.step {
            Step::Prompt(words) => Some(self.said("user", words.as_ref()?)),
            Step::Agent(agent) => Some(self.said("user", agent.brief.as_ref()?)),
            _ => {
                let calls: Vec<_> = self.tree.children(before).into_iter().filter_map(Event::call).collect();
                let results = calls.iter().filter_map(|call| {
                    let response = self.texts.within(&call.output.as_ref()?.text(), PAYLOAD_BYTES / calls.len());
                    let part = json!({"type": "tool_call_response", "id": self.id(&call.id), "response": response});
                    Some(json!({"role": "tool", "parts": [part]}))
                });
                Some(results.collect::<Vec<_>>()).filter(|results| !results.is_empty()).map(bounded)
            }
        }
    }

    pub fn said(&self, role: &str, words: &str) -> String {
        let part = json!({"type": "text", "content": self.texts.within(words, PAYLOAD_BYTES)});
        let mut message = json!({"role": role, "parts": [part]});
        if role == "assistant" {
            message["finish_reason"] = "unknown".into();
        }
        bounded(vec![message])
    }

    pub fn response(&self, event: &Event, response: &Response) -> String {
        let words = [("reasoning", response.thinking().unwrap_or_default()), ("text", response.text())];
        let words: Vec<_> = words.into_iter().filter(|(_, words)| !words.is_empty()).collect();
        let calls: Vec<_> = self.tree.children(event).into_iter().filter_map(Event::call).collect();
        let share = PAYLOAD_BYTES / (words.len() + calls.len()).max(1);
        let words = words.iter().map(|(kind, words)| json!({"type": kind, "content": self.texts.within(words, share)}));
        let calls = calls.iter().map(|call| {
            let arguments = call.input.as_ref().map(|input| self.texts.value(input, share));
            json!({"type": "tool_call", "id": self.id(&call.id), "name": self.texts.short(&call.name), "arguments": arguments})
        });
        let reason = self.texts.short(response.stop_reason.as_deref().unwrap_or("unknown"));
        bounded(vec![
            json!({"role": "assistant", "parts": words.chain(calls).collect::<Value>(), "finish_reason": reason}),
        ])
    }

    fn id(&self, id: &Option<String>) -> Option<String> {
        id.as_ref().map(|id| self.texts.short(id))
    }
}

/// The parts are cut so that the JSON stays whole. Only hundreds of calls in one response get past that.
fn bounded(messages: Vec<Value>) -> String {
    cut(Value::from(messages).to_string(), 4 * PAYLOAD_BYTES)
}
