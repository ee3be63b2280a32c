//! How a thread ended.

use super::drafts::{Drafts, Thread};
use crate::tree::{Ended, Outcome, Reported};
use crate::{Format, Time};

impl Thread {
    pub fn end(&mut self, ended: Option<Ended>, reported: Reported, at: Option<Time>) {
        if ended.is_some() {
            self.ended = self.ended.or(ended);
            self.ended_at = self.ended_at.max(at);
        }
        let known = &mut self.tree.reported;
        known.duration_ms = known.duration_ms.or(reported.duration_ms);
        known.usage = known.usage.or(reported.usage);
        known.cost_usd = known.cost_usd.or(reported.cost_usd);
    }
}

impl Drafts {
    /// What a source says, or else what the last response shows.
    pub fn ended(&self, thread: &Thread) -> Ended {
        let (None, Some(last)) = (thread.ended, thread.last_response) else { return thread.ended.unwrap_or_default() };
        let (draft, format) = (&self.responses[last], thread.tree.formats[0]);
        let stopped = |&call: &usize| matches!(self.calls[call].call.outcome, Outcome::Interrupted);
        match (format, draft.response.stop_reason.as_deref()) {
            // A log that shows no prompts may show no ends either, and a stream does not show a subagent's.
            (Format::Hooks, _) if thread.opened_by.is_empty() => Ended::Unknown,
            (Format::Stream, _) if thread.agent.is_some() => Ended::Unknown,
            (Format::Stream, _) => Ended::CutOff,
            _ if draft.calls.iter().any(stopped) => Ended::Interrupted,
            _ if !draft.calls.is_empty() => Ended::CutOff,
            (_, Some("tool_use" | "tool_calls" | "max_tokens" | "length" | "pause_turn")) => Ended::CutOff,
            // Many responses never get a stop reason, so a last line that leads up to a call is all there is to go by.
            (Format::Transcript, None) if thread.tree.damaged || draft.response.texts.is_empty() => Ended::CutOff,
            (Format::Transcript, None) if draft.response.text().trim_end().ends_with(':') => Ended::Unknown,
            (Format::Messages, _) if thread.tree.damaged => Ended::CutOff,
            _ => Ended::Completed,
        }
    }
}
