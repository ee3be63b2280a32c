//! The answer at the top of a prompt's page.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::page::Page;
use crate::PromptTree;
use crate::diverge::{Confidence, Finding, Status};
use crate::text::{excerpt, plural};
use crate::tree::{Ended, Event};
use crate::walk::{Line, Role, one_line};

const FINDINGS_IN_VIEW: usize = 4;

impl Page<'_> {
    pub fn verdict(&self) -> Markup {
        let verdict = &self.walk.verdict;
        let mut others: Vec<_> = verdict.findings.iter().filter(|finding| finding.status != Status::First).collect();
        others.sort_by_key(|finding| Role::of(finding));
        let (shown, folded) = others.split_at(others.len().min(FINDINGS_IN_VIEW));
        html! {
            section.card.verdict.diverged[verdict.first.is_some()] aria-label="Verdict" {
                @match &verdict.first {
                    Some(first) => (self.first(first)),
                    None => (self.nothing_found()),
                }
                (self.findings(shown))
                @if !folded.is_empty() {
                    details.more { summary { (plural(folded.len(), "more finding")) } (self.findings(folded)) }
                }
                @if let Some((first, after)) = verdict.first.as_ref().zip(verdict.resume_after) {
                    dl.next {
                        @if !first.advice.is_empty() { dt { "To change" } dd { (sentence(&self.safe(&first.advice))) } }
                        dt { "Resume" }
                        dd { "after " (self.link(after)) @if let Some(command) = self.resume_command(after) { " " code.command { (command) } } }
                    }
                }
                @if !verdict.blind_spots.is_empty() {
                    p.note { "Not shown by the sources: " (verdict.blind_spots.join("; ")) "." }
                }
            }
        }
    }

    fn findings(&self, findings: &[&Finding]) -> Markup {
        html! {
            ul.findings {
                @for finding in findings {
                    li {
                        (tag(Role::of(finding)))
                        (self.link(finding.call.unwrap_or(finding.event)))
                        span { (self.message(finding)) " " small { (self.origin(finding)) } }
                    }
                }
            }
        }
    }

    fn first(&self, first: &Finding) -> Markup {
        let prompt = &self.walk.prompt;
        // Evidence from an earlier prompt sorts first.
        let mut chain: BTreeMap<_, (&PromptTree, Role, Option<&str>)> = BTreeMap::new();
        for evidence in &first.evidence {
            let Some(tree) = prompt.relative(&evidence.prompt_id) else { continue };
            chain.insert((tree.id == prompt.id, &tree.id, evidence.n), (tree, Role::Evidence, Some(&evidence.quote)));
        }
        for (n, role) in first.call.map(|n| (n, Role::Symptom)).into_iter().chain([(first.event, Role::First)]) {
            chain.entry((true, &prompt.id, n)).or_insert((prompt, role, None)).1 = role;
        }
        html! {
            p.kind { b { (first.kind) " at " (self.link(first.event)) } " " span { (first.kind.definition()) " · " (self.origin(first)) } }
            h2 { (self.message(first)) }
            ol.chain {
                @for ((_, _, n), (tree, role, quote)) in chain {
                    @if let Some(event) = tree.event(n) { (self.quoted(tree, event, role, quote)) }
                }
            }
        }
    }

    fn quoted(&self, tree: &PromptTree, event: &Event, role: Role, quote: Option<&str>) -> Markup {
        let is_own = tree.id == self.walk.prompt.id;
        let line = if is_own { self.walk.line(event) } else { Line::new(tree, event, self.walk.secrets) };
        let quote = quote.map(|quote| self.safe(quote)).filter(|quote| !quote.is_empty());
        let (argument, words) = match event.call() {
            Some(call) => {
                let output = || is_own.then(|| self.walk.delivery(event)).flatten();
                let opening = || output()?.text.split("\n\n").next().map(str::to_owned);
                let words = quote.or_else(opening).map_or(line.result, |words| format!("{}: {words}", call.outcome));
                (Some(line.what), words)
            }
            None => (None, quote.unwrap_or(line.what)),
        };
        html! {
            li class=(class(role)) {
                a href=[self.href(tree, event.n)] {
                    (tag(role))
                    p {
                        span.n { @if !is_own { "prompt " (one_line(self.walk.secrets, tree.short_id())) " " } "#" (event.n) }
                        " " b { (line.label) }
                        @if let Some(argument) = argument { " " code { (excerpt(&argument, 120)) } }
                    }
                    @if !words.is_empty() { blockquote { (excerpt(&words, 220)) } }
                }
            }
        }
    }

    fn nothing_found(&self) -> Markup {
        let tree = &self.walk.prompt;
        html! {
            h2 { "No divergence found" }
            p.note {
                "Checked " (plural(tree.responses().count(), "response")) " and " (plural(tree.calls().count(), "call"))
                ". That does not make the run correct: rules cannot see a bug in the code or a wrong reading of the task."
                @if tree.ended != Ended::Completed {
                    " Its ending is " b { (tree.ended) } ", so nothing was judged that needs the closing message."
                }
            }
        }
    }

    pub fn message(&self, finding: &Finding) -> Markup {
        sentence(&excerpt(&self.safe(&finding.message), 400))
    }

    fn origin(&self, finding: &Finding) -> String {
        let doubt = if finding.confidence == Confidence::Low { ", low confidence" } else { "" };
        format!("rule {}{doubt}", one_line(self.walk.secrets, &finding.rule))
    }
}

/// A sentence of a rule, with what it quotes in backticks set as code.
pub fn sentence(text: &str) -> Markup {
    let parts: Vec<_> =
        if text.matches('`').count().is_multiple_of(2) { text.split('`').collect() } else { vec![text] };
    html! { @for (index, part) in parts.iter().enumerate() { @if index % 2 == 1 { code.quoted { (part) } } @else { (part) } } }
}

pub fn class(role: Role) -> &'static str {
    ["first", "symptom", "evidence", "downstream", "independent", "recovered"][role as usize]
}

pub fn tag(role: Role) -> Markup {
    html! { em class={ "tag " (class(role)) } { (role.label()) } }
}
