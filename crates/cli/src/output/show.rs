//! Core's values for people, with what a terminal adds to them.

use anstyle::Style;
use obstrace_core::PromptTree;
pub use obstrace_core::text::show::*;
use obstrace_core::tree::{Event, Outcome, Step};

use super::{BAD, BOLD, DIM, NOTE, PLAIN, Page};

pub fn style(event: &Event) -> Style {
    match &event.step {
        Step::Tool(call) if call.outcome == Outcome::Ok => PLAIN,
        Step::Tool(call) if matches!(call.outcome, Outcome::Failed | Outcome::Invalid) => BAD,
        Step::Tool(_) | Step::Notice(_) => NOTE,
        Step::Prompt(_) | Step::Agent(_) => BOLD,
        Step::Model(_) => PLAIN,
    }
}

impl Page {
    /// Which prompt this is, and where and when it ran.
    pub fn heading(&mut self, tree: &PromptTree) {
        self.line(BOLD, &format!("prompt {}  {}", tree.id, tree.ended));
        let branch = tree.git_branch.as_ref().map(|branch| format!("branch {branch}"));
        let session = tree.session_id.as_deref().map(|id| format!("session {}", obstrace_core::tree::short_id(id)));
        let formats = tree.formats.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ");
        let facts = [tree.time.map(|at| time(Some(at))), tree.project.clone(), branch, session, Some(formats)];
        self.block(DIM, 0, &facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    }

    pub fn blind_spots(&mut self, spots: &[&str]) {
        if !spots.is_empty() {
            self.block(DIM, 0, &format!("not shown by the sources: {}", spots.join("; ")));
        }
    }
}
