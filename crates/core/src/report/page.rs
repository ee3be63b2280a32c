//! The page of one prompt.

use maud::{Markup, html};

use super::Command;
use super::plan::Plan;
use crate::text::{excerpt, plural, show};
use crate::tree::short_id;
use crate::walk::{Walk, one_line};
use crate::{Format, PromptTree};

pub struct Page<'a> {
    pub walk: Walk,
    pub plan: &'a Plan,
    pub command: Option<Command<'a>>,
}

impl Page<'_> {
    pub fn whole(&self, usd: Option<f64>, beside: Markup) -> Markup {
        html! { (self.heading(usd)) (self.verdict()) (beside) (self.steps()) }
    }

    fn heading(&self, usd: Option<f64>) -> Markup {
        let tree = &self.walk.prompt;
        let facts = [
            Some(format!("prompt {}", tree.short_id())),
            tree.session_id.as_deref().map(|id| format!("session {}", short_id(id))),
            tree.time.map(|time| show::time(Some(time))),
            tree.project.clone(),
            tree.git_branch.as_ref().map(|branch| format!("branch {branch}")),
            Some(format!("ended: {}", tree.ended)),
            Some(plural(tree.calls().count(), "call")),
            tree.usage().map(|usage| format!("{} tokens", show::tokens(Some(usage)))),
            usd.map(|usd| show::dollars(Some(usd))),
        ];
        html! {
            header.heading {
                h1 tabindex="-1" { (excerpt(&self.safe(tree.text().unwrap_or("The prompt's text was not recorded")), 240)) }
                p.facts { @for fact in facts.iter().flatten() { span { (one_line(self.walk.secrets, fact)) } " " } }
            }
        }
    }

    pub fn safe(&self, text: &str) -> String {
        self.walk.secrets.clean(text)
    }

    /// The id of event `n`, if its prompt has a page.
    pub fn anchor(&self, tree: &PromptTree, n: u32) -> Option<String> {
        self.plan.page_of(tree).map(|(_, key)| format!("{key}/{n}"))
    }

    pub fn href(&self, tree: &PromptTree, n: u32) -> Option<String> {
        self.anchor(tree, n).map(|anchor| format!("#{anchor}"))
    }

    /// `#4`, as a link to that event of this prompt.
    pub fn link(&self, n: u32) -> Markup {
        html! { a href=[self.href(&self.walk.prompt, n)] { "#" (n) } }
    }

    /// The command line that goes on after event `n`. Only a transcript can be resumed.
    pub fn resume_command(&self, n: u32) -> Option<String> {
        let tree = &self.walk.prompt;
        let command = self.command.filter(|_| tree.formats.contains(&Format::Transcript))?;
        Some(self.safe(&command(&["resume", "--prompt-id", tree.short_id(), "--after", &n.to_string()])))
    }
}
