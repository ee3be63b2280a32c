//! Prompts, responses and calls while their records are still coming in.

use foldhash::HashMap;

use crate::tree::{Agent, Call, Ended, Notice, NoticeKind, PromptTree, Response, Source};
use crate::{Format, Time};

#[derive(Default)]
pub(super) struct Drafts {
    pub threads: Vec<Thread>,
    pub responses: Vec<ResponseDraft>,
    pub calls: Vec<CallDraft>,
}

/// One conversation: a prompt's, or one run of a subagent.
#[derive(Default)]
pub(super) struct Thread {
    /// All but the events. A subagent has one too, for when its parent is lost.
    pub tree: PromptTree,
    pub text: Option<String>,
    pub agent: Option<Agent>,
    pub sources: Vec<Source>,
    pub items: Vec<Item>,
    /// The id was recorded as a prompt id, not made from something else.
    pub has_recorded_id: bool,
    /// The formats that have shown its opening.
    pub opened_by: Vec<Format>,
    /// The latest time of its items.
    pub clock: Option<Time>,
    pub last_response: Option<usize>,
    pub ended: Option<Ended>,
    pub ended_at: Option<Time>,
    pub restamped: bool,
    /// The thread that it goes on from, and the last record of that one which was in view.
    pub follows: Option<(usize, usize)>,
    pub notices_seen: HashMap<(NoticeKind, Format), usize>,
    /// Subagents whose call is not known.
    pub strays: Vec<usize>,
}

pub(super) struct Item {
    /// Sorts it among the thread's items without ever reordering a transcript.
    pub order: Option<Time>,
    /// The position of its first record in the family.
    pub position: usize,
    pub what: What,
}

pub(super) enum What {
    Response(usize),
    Notice { notice: Notice, at: Option<Time>, wait_ms: Option<u64>, source: Source },
}

#[derive(Default)]
pub(super) struct ResponseDraft {
    pub response: Box<Response>,
    pub format: Option<Format>,
    pub sources: Vec<Source>,
    pub thread: usize,
    pub calls: Vec<usize>,
}

#[derive(Default)]
pub(super) struct CallDraft {
    pub call: Box<Call>,
    pub sources: Vec<Source>,
    /// `None` while only its result has been seen.
    pub response: Option<usize>,
    pub agents: Vec<usize>,
}

impl Drafts {
    /// The model has asked for calls and has not answered their results.
    pub fn is_mid_work(&self, thread: usize) -> bool {
        let thread = &self.threads[thread];
        thread.ended.is_none() && thread.last_response.is_some_and(|last| !self.responses[last].calls.is_empty())
    }

    pub fn thread_of_call(&self, call: usize) -> Option<usize> {
        Some(self.responses[self.calls[call].response?].thread)
    }
}

impl Thread {
    pub fn push(&mut self, what: What, format: Format, at: Option<Time>, position: usize) {
        self.clock = self.clock.max(at);
        let is_main_source = self.tree.formats.first() == Some(&format);
        let order = if is_main_source { self.clock } else { at.or(self.clock) };
        self.items.push(Item { order, position, what });
    }

    pub fn saw(&mut self, format: Format) {
        if !self.tree.formats.contains(&format) {
            self.tree.formats.push(format);
        }
    }
}

/// One line can tell several things about the same event.
pub(super) fn add_source(sources: &mut Vec<Source>, source: &Source) {
    if sources.last().is_none_or(|last| last.record.as_ptr() != source.record.as_ptr()) {
        sources.push(source.clone());
    }
}
