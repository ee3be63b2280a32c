//! The event tree of one prompt: prompt > model response > tool call > subagent > its responses and calls.

mod call;
mod event;
mod prompt;
mod response;
mod view;

use petgraph::graph::{DiGraph, NodeIndex};
use serde::Serialize;

pub use call::{Call, Outcome};
pub use event::{Agent, Event, Notice, NoticeKind, Source, Step};
pub use prompt::Prompt;
pub use response::Response;
pub use view::{EventView, Summary};

use crate::{Format, Payload, Span, Time, Usage};

/// Everything that one prompt caused, from all sources.
#[derive(Debug, Default)]
pub struct PromptTree {
    pub id: String,
    pub session_id: Option<String>,
    pub origin: Origin,
    pub ended: Ended,
    /// The working folder when the prompt was given.
    pub project: Option<String>,
    pub git_branch: Option<String>,
    pub client_version: Option<String>,
    /// The client ran with no person at it, as with `claude -p`.
    pub headless: Option<bool>,
    /// When it was given.
    pub time: Option<Time>,
    /// From the prompt to the end of its turn; `None` where times are missing or restamped.
    pub wall: Option<Span>,
    /// The formats that contributed.
    pub formats: Vec<Format>,
    /// What the client itself reported at the end of the turn.
    pub reported: Reported,
    /// A record of this prompt's session could not be read, so a call or result may be missing.
    pub damaged: bool,
    /// The schemas of the tools on offer, where the trace has them.
    pub(crate) tools: Option<Payload>,
    /// What the model was shown beside the prompt: a system prompt, a command's body, attached files.
    pub(crate) context: Vec<Payload>,
    pub(crate) hook_runs: Vec<Span>,
    /// The earlier prompt in the family that this one goes on from, and its last event that was still in view.
    pub(crate) inherits: Option<(usize, u32)>,
    pub(crate) graph: DiGraph<Event, ()>,
}

/// Totals that the client gave for a whole turn.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reported {
    pub duration_ms: Option<u64>,
    /// Of the main thread. A stream's own responses hold only placeholders for output tokens.
    pub usage: Option<Usage>,
    pub cost_usd: Option<f64>,
}

/// What opened a prompt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Typed,
    TaskNotice,
    Command,
    #[default]
    Unknown,
}

/// How a prompt's turn, or a subagent's run, came to its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ended {
    Completed,
    Interrupted,
    ApiError,
    /// The record stops in the middle of the work.
    CutOff,
    #[default]
    Unknown,
}

crate::text::display_as_serialized!(Origin, Ended);

impl PromptTree {
    /// All events in the order of their numbers.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Event> + ExactSizeIterator + Clone {
        self.graph.raw_nodes().iter().map(|node| &node.weight)
    }

    pub fn event(&self, n: u32) -> Option<&Event> {
        self.graph.node_weight(NodeIndex::new(n.checked_sub(1)? as usize))
    }

    pub fn children(&self, event: &Event) -> Vec<&Event> {
        let mut children: Vec<_> = self.graph.neighbors((event.n - 1).into()).map(|index| &self.graph[index]).collect();
        children.reverse();
        children
    }

    /// Every call, those of subagents included.
    pub fn calls(&self) -> impl DoubleEndedIterator<Item = (&Event, &Call)> {
        self.events().filter_map(|event| Some((event, event.call()?)))
    }

    /// Every response, those of subagents included.
    pub fn responses(&self) -> impl DoubleEndedIterator<Item = (&Event, &Response)> {
        self.events().filter_map(|event| Some((event, event.response()?)))
    }

    /// The user's words, where they were recorded.
    pub fn text(&self) -> Option<&str> {
        if let Step::Prompt(text) = &self.event(1)?.step { text.as_deref() } else { None }
    }

    /// The last thing said in the thread that event `n` opens: the prompt's answer, or a subagent's report.
    pub fn last_message(&self, n: u32) -> Option<String> {
        let responses = self.children(self.event(n)?).into_iter().rev().filter_map(Event::response);
        responses.filter(|response| !response.auxiliary).map(Response::text).find(|text| !text.is_empty())
    }

    /// The first characters of the id, which are enough for `--prompt-id`.
    pub fn short_id(&self) -> &str {
        short_id(&self.id)
    }

    pub fn wall_ms(&self) -> Option<u64> {
        self.wall.map(Span::millis).or(self.reported.duration_ms)
    }

    /// What the sources of this prompt cannot show, in plain sentences.
    pub fn blind_spots(&self) -> Vec<&'static str> {
        let only = |formats: &[Format]| self.formats.iter().all(|format| formats.contains(format));
        let hooks_only = only(&[Format::Hooks]);
        let telemetry_only = only(&[Format::OtlpLogs, Format::OtlpSpans]);
        let post_only = hooks_only && self.calls().all(|(_, call)| call.requested.is_none() && !call.is_error);
        let spots = [
            (self.text().is_none(), "the prompt's text was not recorded"),
            (hooks_only, "a hook log has no tokens or thinking, and its model responses are inferred"),
            (
                post_only && self.calls().next().is_some() && self.ended == Ended::Unknown,
                "a log of PostToolUse alone leaves out failed, refused and denied calls",
            ),
            (telemetry_only, "telemetry leaves out refused calls and most tool output"),
            (!telemetry_only && self.calls().any(|(_, call)| call.output.is_none()), "some results were not recorded"),
            (self.damaged, "a damaged record of this prompt was skipped"),
            (self.wall.is_none(), "times are missing or restamped"),
        ];
        spots.into_iter().filter_map(|(applies, spot)| applies.then_some(spot)).collect()
    }
}

/// The first eight characters of a UUID; any other id whole, since its start may not tell it apart.
pub fn short_id(id: &str) -> &str {
    id.get(..8).filter(|start| id.len() >= 32 && start.bytes().all(|byte| byte.is_ascii_hexdigit())).unwrap_or(id)
}
