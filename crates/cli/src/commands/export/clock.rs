//! Spans and slices need both their times, and a trace may lack either.

use obstrace_core::tree::Event;
use obstrace_core::{PromptTree, Span, Time};

/// Where each event of a prompt stands in time.
pub struct Clock(Vec<Span>);

impl Clock {
    /// An event that lacks a time has no length. One that lacks both stands a millisecond after the event before it,
    /// which keeps the order, and the first then stands at `origin`.
    pub fn new(tree: &PromptTree, origin: Time) -> Self {
        let mut next = origin;
        let place = |event: &Event| {
            let at = event.start.or(event.end).unwrap_or(next);
            let span = event.span().unwrap_or(Span { start: at, end: at });
            next = span.end + 1;
            span
        };
        Self(tree.events().map(place).collect())
    }

    pub fn of(&self, event: &Event) -> Span {
        self.0[event.n as usize - 1]
    }
}

/// The first time that the prompt has, if it has any.
pub fn origin(tree: &PromptTree) -> Option<Time> {
    tree.time.or_else(|| tree.events().find_map(|event| event.start.or(event.end)))
}
