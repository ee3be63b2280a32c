//! What each event says about a stretch of time. Stretches may overlap.

use serde::Serialize;

use super::Part;
use crate::Span;
use crate::tree::{Call, Event, NoticeKind, PromptTree, Step};

/// The client gives up on a request after ten minutes, so a longer gap before a response is something else.
const LONGEST_REQUEST_MS: u64 = 600_000;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Segment {
    /// The event that it belongs to; `None` for a hook.
    pub n: Option<u32>,
    pub part: Part,
    pub span: Span,
    pub measured: bool,
    /// It spans a subagent, whose own steps say more.
    #[serde(skip)]
    pub(super) encloses: bool,
}

impl PromptTree {
    /// The timed stretches in the order of their events, and then the hooks.
    pub fn segments(&self) -> Vec<Segment> {
        let mut segments = Vec::with_capacity(self.events().len());
        for event in self.events() {
            let mut add = |part, span: Option<Span>, measured, encloses| {
                segments.extend(span.map(|span| Segment { n: Some(event.n), part, span, measured, encloses }));
            };
            let plausible = event.span().filter(|span| span.millis() <= LONGEST_REQUEST_MS);
            match &event.step {
                Step::Model(response) if response.requested.is_some() => {
                    add(Part::Model, event.span(), true, response.auxiliary)
                }
                Step::Model(_) => add(Part::Model, plausible, false, false),
                Step::Tool(call) if call.waits_for_user() => add(Part::UserWait, event.span(), false, false),
                Step::Tool(call) => {
                    let encloses = self
                        .event(event.n + 1)
                        .into_iter()
                        .chain(self.event(event.n + 2))
                        .any(|next| next.parent == Some(event.n) && matches!(next.step, Step::Agent(_)));
                    add(Part::Permission, call.permission, true, false);
                    add(Part::Tool, call.run, true, encloses);
                    if let Some((part, span)) = unmeasured(event, call) {
                        add(if encloses { Part::Tool } else { part }, Some(span), false, encloses);
                    }
                }
                Step::Notice(notice) => match notice.kind {
                    NoticeKind::Retry | NoticeKind::ApiError => add(Part::Retry, plausible, false, false),
                    // A request was under way, and no response records it.
                    NoticeKind::Compaction | NoticeKind::Interrupt => add(Part::Model, plausible, false, true),
                    _ => {}
                },
                Step::Prompt(_) | Step::Agent(_) => {}
            }
        }
        let hooks = self.hook_runs.iter().filter(|_| self.wall.is_some());
        segments.extend(hooks.map(|&span| Segment {
            n: None,
            part: Part::Hooks,
            span,
            measured: true,
            encloses: false,
        }));
        segments
    }
}

/// The part of a call that no source measured.
fn unmeasured(event: &Event, call: &Call) -> Option<(Part, Span)> {
    let whole = event.span()?;
    let wait_is_known = call.permission.is_some() || call.asked == Some(false);
    match (call.run, wait_is_known) {
        (Some(_), true) => None,
        (Some(run), false) => Some((Part::ToolOrPermission, Span::between(Some(whole.start), Some(run.start))?)),
        (None, true) => {
            Some((Part::Tool, Span::between(call.permission.map(|wait| wait.end).or(event.start), event.end)?))
        }
        (None, false) => Some((Part::ToolOrPermission, whole)),
    }
}
