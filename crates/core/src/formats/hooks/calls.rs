//! Pairs the events of a call, and infers which calls one response asked for.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::payload::Tool;
use super::response::as_seen;
use crate::formats::Chunk;
use crate::formats::content::unquote;
use crate::formats::outcome::by_wording;
use crate::json::Text;
use crate::tree::{Call, Outcome};
use crate::{Payload, Span, Time};

/// How many unanswered calls a result without an id is compared with.
const MAX_OPEN: usize = 256;

/// A call as one session's hook events show it.
#[derive(Default)]
pub(super) struct Paired<'a> {
    pub call: Call,
    pub key: Text<'a>,
    /// The same for the calls of one response.
    pub group: usize,
    /// The positions of its events among the log's records.
    pub records: Vec<usize>,
    asked_at: Option<Time>,
    announced: bool,
}

/// The calls of one session.
#[derive(Default)]
pub(super) struct Calls<'a> {
    pub all: Vec<Paired<'a>>,
    by_id: HashMap<Text<'a>, usize>,
    /// For each agent, the calls that have no result yet.
    open: HashMap<Option<Text<'a>>, VecDeque<usize>>,
    /// The log has `PostToolUse` events, so a call without one did not succeed.
    records_success: bool,
}

/// Where an event stands.
pub(super) struct At<'a, 'b> {
    pub chunk: &'a Chunk,
    pub agent: &'b Option<Text<'a>>,
    pub time: Option<Time>,
    pub record: usize,
}

impl<'a> Calls<'a> {
    pub fn before(&mut self, tool: &Tool<'a>, at: &At<'a, '_>) {
        let sibling = self.open.get(at.agent).and_then(VecDeque::back).map(|&open| self.all[open].group);
        let known = tool.id.as_ref().and_then(|id| self.by_id.get(id)).copied();
        let index = known.unwrap_or_else(|| self.create(tool, at));
        let paired = &mut self.all[index];
        paired.records.push(at.record);
        paired.call.requested = paired.call.requested.or(at.time);
        paired.announced = true;
        if known.is_none() {
            // The model answers only when every result is in, so calls that overlap come from one response.
            paired.group = sibling.unwrap_or(paired.group);
            let open = self.open.entry(at.agent.clone()).or_default();
            open.push_back(index);
            open.drain(..open.len().saturating_sub(MAX_OPEN));
        }
    }

    pub fn permission_asked(&mut self, tool: &Tool<'a>, at: &At<'a, '_>) {
        if let Some(index) = self.find(tool, at) {
            let paired = &mut self.all[index];
            (paired.asked_at, paired.call.asked) = (at.time, Some(true));
            paired.records.push(at.record);
        }
    }

    pub fn after(&mut self, tool: &Tool<'a>, outcome: Outcome, at: &At<'a, '_>) {
        self.records_success |= outcome == Outcome::Ok;
        let paired = self.close(tool, at);
        let output = tool.error.or(tool.response).map(|raw| at.chunk.payload(raw));
        paired.call.output = paired.call.output.take().or(output.map(|output| output.rendered_by(as_seen)));
        paired.call.run = Span::ending(at.time, tool.duration_ms);
        paired.finish(outcome, at.time);
    }

    /// A batch lists all calls of one response with what the model saw, refused and denied ones too.
    pub fn batch(&mut self, tools: &[Tool<'a>], at: &At<'a, '_>) {
        let (mut group, records_success) = (None, self.records_success);
        for tool in tools {
            let paired = self.close(tool, at);
            paired.group = *group.get_or_insert(paired.group);
            paired.call.output = tool.response.map(|raw| at.chunk.payload(raw)).or(paired.call.output.take());
            if paired.call.outcome == Outcome::Unknown {
                let worded = paired.call.output.as_ref().and_then(|output| by_wording(&output.text()));
                let denied = paired.asked_at.map(|_| Outcome::Denied).filter(|_| records_success || paired.announced);
                paired.finish(worded.or(denied).unwrap_or_default(), at.time);
            }
        }
        self.open.remove(at.agent);
    }

    /// The turn is over, so no open call will be answered.
    pub fn abandon(&mut self, interrupted: bool, at: &At<'a, '_>) {
        for index in self.open.remove(at.agent).unwrap_or_default().into_iter().filter(|_| interrupted) {
            let paired = &mut self.all[index];
            paired
                .finish(if paired.call.asked == Some(true) { Outcome::Denied } else { Outcome::Interrupted }, at.time);
        }
    }

    fn close(&mut self, tool: &Tool<'a>, at: &At<'a, '_>) -> &mut Paired<'a> {
        let index = self.find(tool, at).unwrap_or_else(|| self.create(tool, at));
        let group = self.all[index].group;
        if let Some(open) = self.open.get_mut(at.agent) {
            // Old clients have no event for a failure, so a call may stay open for ever; later ones are not its siblings.
            open.retain(|&other| {
                other != index && (other > index || self.all[other].group == group && tool.id.is_some())
            });
        }
        self.all[index].records.push(at.record);
        &mut self.all[index]
    }

    fn find(&self, tool: &Tool<'a>, at: &At<'a, '_>) -> Option<usize> {
        if let Some(id) = &tool.id {
            return self.by_id.get(id).copied();
        }
        let input = tool.input.map(|raw| unquote(at.chunk.payload(raw)).value()).unwrap_or_default();
        let open = self.open.get(at.agent)?.iter().copied();
        let mut named = open.filter(|&index| Some(self.all[index].call.name.as_str()) == tool.name.as_deref());
        // A hook may have rewritten the input in between.
        named.clone().find(|&index| self.all[index].call.arguments() == input).or_else(|| named.next_back())
    }

    fn create(&mut self, tool: &Tool<'a>, at: &At<'a, '_>) -> usize {
        let call = Call {
            id: tool.id.as_deref().map(str::to_owned),
            name: tool.name.as_deref().unwrap_or_default().into(),
            input: tool.input.map(|raw| unquote(at.chunk.payload(raw))),
            ..Call::default()
        };
        let key = tool.id.clone().unwrap_or_else(|| format!("hook/{}", at.record).into());
        self.by_id.insert(key.clone(), self.all.len());
        self.all.push(Paired { call, key, group: at.record, ..Paired::default() });
        self.all.len() - 1
    }
}

impl Paired<'_> {
    fn finish(&mut self, outcome: Outcome, time: Option<Time>) {
        let call = &mut self.call;
        (call.outcome, call.is_error) = (outcome, !matches!(outcome, Outcome::Ok | Outcome::Unknown));
        call.finished = call.finished.or(time);
        let answered = if outcome == Outcome::Denied { time } else { call.run.map(|run| run.start) };
        call.permission = Span::between(self.asked_at, answered);
    }

    /// The subagent that this call's structured response names.
    pub fn spawned(response: &Payload) -> Option<String> {
        response.get("agentId").map(Text::into_owned)
    }
}
