//! The tree as programs read it. These structs are the JSON contract, apart from the tree's own types.

use serde::Serialize;
use serde_json::Value;

use super::{Ended, Event, NoticeKind, Origin, Outcome, PromptTree, Source, Step};
use crate::text::excerpt;
use crate::{Span, Time, Usage};

/// A prompt in one row.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub prompt_id: String,
    pub session_id: Option<String>,
    pub origin: Origin,
    pub ended: Ended,
    pub time: Option<Time>,
    pub project: Option<String>,
    pub git_branch: Option<String>,
    /// The prompt's opening words.
    pub text: Option<String>,
    pub tool_calls: usize,
    pub tool_errors: usize,
    pub wall_ms: Option<u64>,
    pub usage: Option<Usage>,
    pub file: String,
}

/// An event with its payloads decoded.
#[derive(Clone, Debug, Serialize)]
pub struct EventView {
    pub n: u32,
    pub parent: Option<u32>,
    #[serde(rename = "type")]
    pub type_name: &'static str,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub duration_ms: Option<u64>,
    /// A prompt's, response's or notice's words; a subagent's last message.
    pub text: Option<String>,
    /// The tool, or the subagent's kind.
    pub name: Option<String>,
    pub tool_use_id: Option<String>,
    pub outcome: Option<Outcome>,
    pub input: Option<Value>,
    pub output: Option<String>,
    pub run_ms: Option<u64>,
    pub permission_ms: Option<u64>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub stop_reason: Option<String>,
    pub usage: Option<Usage>,
    pub thinking: Option<String>,
    pub inferred: Option<bool>,
    pub agent_id: Option<String>,
    pub notice: Option<NoticeKind>,
    pub source: Source,
}

impl PromptTree {
    pub fn summary(&self) -> Summary {
        Summary {
            prompt_id: self.id.clone(),
            session_id: self.session_id.clone(),
            origin: self.origin,
            ended: self.ended,
            time: self.time,
            project: self.project.clone(),
            git_branch: self.git_branch.clone(),
            text: self.text().map(|text| excerpt(text, 200)),
            tool_calls: self.calls().count(),
            tool_errors: self.calls().filter(|(_, call)| call.is_error).count(),
            wall_ms: self.wall_ms(),
            usage: self.usage(),
            file: self.event(1).map(|root| root.source().file.to_string()).unwrap_or_default(),
        }
    }

    pub fn view(&self, event: &Event) -> EventView {
        let (call, response) = (event.call(), event.response());
        let agent = if let Step::Agent(agent) = &event.step { Some(agent) } else { None };
        let text = match &event.step {
            Step::Tool(_) => None,
            Step::Agent(_) => self.last_message(event.n),
            _ => Some(event.headline()).filter(|text| !text.is_empty()),
        };
        EventView {
            n: event.n,
            parent: event.parent,
            type_name: event.type_name(),
            start: event.start,
            end: event.end,
            duration_ms: event.span().map(Span::millis),
            text,
            name: call.map(|call| call.name.to_string()).or_else(|| agent?.kind.clone()),
            tool_use_id: call.and_then(|call| call.id.clone()),
            outcome: call.map(|call| call.outcome),
            input: call
                .and_then(|call| Some(call.input.as_ref()?.value()))
                .or_else(|| Some(agent?.brief.clone()?.into())),
            output: call.and_then(|call| Some(call.output.as_ref()?.text().into_owned())),
            run_ms: call.and_then(|call| call.run).map(Span::millis),
            permission_ms: call.and_then(|call| call.permission).map(Span::millis),
            model: response.and_then(|response| response.model.as_deref()).map(str::to_owned),
            effort: response.and_then(|response| response.effort.as_deref()).map(str::to_owned),
            stop_reason: response.and_then(|response| response.stop_reason.as_deref()).map(str::to_owned),
            usage: response.and_then(|response| response.usage),
            thinking: response.and_then(|response| response.thinking()),
            inferred: response.map(|response| response.inferred),
            agent_id: agent.map(|agent| agent.id.clone()),
            notice: if let Step::Notice(notice) = &event.step { Some(notice.kind) } else { None },
            source: event.source().clone(),
        }
    }
}
