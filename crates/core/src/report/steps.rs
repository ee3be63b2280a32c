//! The tree and the waterfall in one: a line for each event, which unfolds to its payloads.

use foldhash::{HashMap, HashSet};
use maud::{Markup, html};

use super::page::Page;
use super::plan::LONGEST_CUT;
use super::{charts, verdict};
use crate::text::{compact, duration, excerpt, plural, show};
use crate::timing::Segment;
use crate::tree::{Event, Step};
use crate::walk::{Form, Line, Mark, Role, Section, is_trouble, one_line};
use crate::{PromptTree, Span};

/// Deeper events are indented no further.
const MAX_INDENT: u32 = 10;
/// A browser lays out only the blocks that are near the screen.
const STEPS_PER_BLOCK: usize = 50;

/// Where each event lies in time.
struct Waterfall {
    axis: Option<Span>,
    segments: HashMap<Option<u32>, Vec<Segment>>,
    critical: HashSet<u32>,
}

impl Waterfall {
    fn of(tree: &PromptTree) -> Self {
        // A subagent in the background may outlast the prompt.
        let last = tree.events().filter_map(|event| event.end).max();
        let axis = tree.wall.map(|wall| Span { end: last.unwrap_or(wall.end).max(wall.end), ..wall });
        let mut segments = HashMap::<_, Vec<_>>::default();
        tree.segments().into_iter().for_each(|segment| segments.entry(segment.n).or_default().push(segment));
        Self { axis, segments, critical: tree.critical_path().into_iter().collect() }
    }

    fn lane(&self, event: &Event) -> Markup {
        let own = |n| self.segments.get(&n).into_iter().flatten();
        let whole = event.span().filter(|_| matches!(event.step, Step::Prompt(_) | Step::Agent(_)));
        // Hooks belong to no event, so they lie on the prompt's line. Measured stretches are drawn last, to stay on top.
        let segments = own(Some(event.n)).rev().chain(own(None).filter(|_| event.n == 1));
        html! {
            @if let Some(axis) = self.axis {
                span.lane {
                    @if let Some(span) = whole { i.whole style=(place(span, axis)) {} }
                    @for Segment { part, span, .. } in segments {
                        i class=(part) style=(place(*span, axis)) title={ (part.label()) " " (duration(span.millis())) } {}
                    }
                }
            }
        }
    }
}

fn place(span: Span, axis: Span) -> String {
    let percent = |millis: u64| charts::percent(millis, axis.millis());
    let before = Span::between(Some(axis.start), Some(span.start)).map_or(0, Span::millis);
    format!("left:{:.2}%;width:{:.2}%", percent(before), percent(span.within(axis).map_or(0, Span::millis)))
}

impl Page<'_> {
    pub fn steps(&self) -> Markup {
        let tree = &self.walk.prompt;
        let (waterfall, split) = (Waterfall::of(tree), tree.durations().split);
        let fits = |event: &&Event| event.n as usize <= self.plan.max_steps || !self.walk.marks(event.n).is_empty();
        let shown: Vec<_> = tree.events().filter(fits).collect();
        let left_out = tree.events().len() - shown.len();
        html! {
            section.card.steps.untimed[waterfall.axis.is_none()] aria-label="Steps" {
                div.time {
                    h2 { (plural(tree.events().len(), "step")) @if let Some(wall) = split.wall_ms { " in " (duration(wall)) } }
                    @if split.wall_ms.is_some() { (charts::time(&split.breakdown_ms)) } @else { p.note { "Their times are unknown." } }
                }
                div.tools {
                    button data-key="k" { "Previous" kbd { "k" } }
                    button data-key="j" { "Next" kbd { "j" } }
                    @if self.walk.verdict.first.is_some() { button data-key="d" { "Divergence" kbd { "d" } } }
                    @if tree.events().any(|event| event.thread > 1) { button data-key="s" { "Subagents" kbd { "s" } } }
                    input type="search" placeholder="Search steps" aria-label="Search steps";
                    label { input type="checkbox"; " Marked or failed" }
                    output {}
                }
                @if let Some(axis) = waterfall.axis {
                    div.axis {
                        span { "◆ on the critical path" }
                        span.lane { span { "0" } span { (duration(axis.millis() / 2)) } span { (duration(axis.millis())) } }
                    }
                }
                @for block in shown.chunks(STEPS_PER_BLOCK) {
                    div.block style={ "--steps:" (block.len()) } { @for event in block { (self.step(event, &waterfall)) } }
                }
                @if left_out > 0 { p.note { (plural(left_out, "later step")) " did not fit. " (self.see_all()) } }
                @if tree.calls().any(|(event, _)| show::event_time(event).starts_with('~')) {
                    p.note { "~ from call to result, which may include a wait for permission" }
                }
            }
        }
    }

    fn step(&self, event: &Event, waterfall: &Waterfall) -> Markup {
        let (line, marks) = (self.walk.line(event), self.walk.marks(event.n));
        let is_critical = waterfall.critical.contains(&event.n);
        let role = marks.first().map(|mark| mark.role);
        let classes = [
            Some(["step is-", event.type_name()].concat()),
            role.map(|role| format!("marked {}", verdict::class(role))),
            is_trouble(event).then(|| "trouble".to_owned()),
            is_critical.then(|| "critical".to_owned()),
        ];
        let last = matches!(event.step, Step::Agent(_)).then(|| self.walk.last_below(event));
        html! {
            details id=[self.anchor(&self.walk.prompt, event.n)] data-last=[last] style={ "--d:" (event.depth.min(MAX_INDENT)) }
                class=(classes.into_iter().flatten().collect::<Vec<_>>().join(" "))
            {
                summary {
                    span.n { (event.n) }
                    span.what { (words(&line)) @if let Some(role) = role { (verdict::tag(role)) } }
                    span.took { (show::event_time(event)) }
                    (waterfall.lane(event))
                }
                // With scripts on, a browser keeps this as text, and ours turns it into elements when it is unfolded.
                noscript { (self.fold(event, marks, last)) }
            }
        }
    }

    fn fold(&self, event: &Event, marks: &[Mark], last: Option<u32>) -> Markup {
        let room =
            if marks.is_empty() { self.plan.payload_bytes } else { self.plan.payload_bytes.max(LONGEST_CUT / 8) };
        let sections = html! { @for section in self.walk.sections(event) { (self.section(&section, room)) } };
        let received = self.walk.received(event);
        html! {
            div.fold {
                @for mark in marks { (self.mark(mark)) }
                @if received.is_empty() { (sections) } @else {
                    div.turn {
                        div.received { h3 { "Had just received" } @for from in received { (self.mention(from)) } }
                        div { h3 { "Did next" } (sections) @for call in self.walk.calls(event) { (self.mention(call)) } }
                    }
                }
                p.facts {
                    span { (self.link(event.n)) }
                    @for fact in self.walk.facts(event) { " " span { (fact) } }
                    @if let Some(last) = last { " " button.branch aria-expanded="true" { "its " (plural((last - event.n) as usize, "step")) } }
                }
            }
        }
    }

    fn mark(&self, mark: &Mark) -> Markup {
        let verdict = &self.walk.verdict;
        let finding = &verdict.findings[mark.finding];
        let evidence = finding.evidence.iter().filter(|evidence| evidence.prompt_id == verdict.prompt_id);
        html! {
            p.why {
                (verdict::tag(mark.role)) " " (self.message(finding)) " "
                small {
                    @if let (Role::Symptom | Role::Evidence | Role::Downstream, Some(first)) = (mark.role, &verdict.first) {
                        span { "first divergence " (self.link(first.event)) } " "
                    }
                    @for evidence in evidence { span { "evidence " (self.link(evidence.n)) } " " }
                }
            }
        }
    }

    /// A link to another event. The script puts that event's payload below it, so the file holds each payload once.
    fn mention(&self, event: &Event) -> Markup {
        html! { p.mention { (self.link(event.n)) " " b { (one_line(self.walk.secrets, &event.label())) } } }
    }

    fn section(&self, section: &Section, room: usize) -> Markup {
        let lines = |text: &str| match section.form {
            Form::Diff => diff(text),
            _ => html! { (text) },
        };
        html! {
            figure {
                figcaption { (section.title) }
                pre.prose[section.form == Form::Prose] {
                    @match cut(&section.text, room) {
                        None => (lines(&section.text)),
                        Some((head, cut, tail)) => {
                            (lines(head))
                            mark { "✂ " (compact(cut.chars().count() as u64)) " characters cut. " (self.see_all()) }
                            (lines(tail))
                        }
                    }
                }
            }
        }
    }

    fn see_all(&self) -> Markup {
        html! { code { "obs replay" } " shows everything." }
    }
}

/// The label, the headline and the result of a line.
pub fn words(line: &Line) -> Markup {
    html! {
        b { (line.label) } " "
        span.aside[line.is_aside] { (excerpt(&line.what, 140)) } " "
        @if !line.result.is_empty() { small { (line.result) } " " }
    }
}

fn diff(text: &str) -> Markup {
    html! {
        @for line in text.split_inclusive('\n') {
            @match line.as_bytes()[0] {
                b'+' => ins { (line) },
                b'-' => del { (line) },
                _ => (line),
            }
        }
    }
}

/// The start, the middle and the end of a text that is too long. The end stays, since errors and totals stand there.
fn cut(text: &str, room: usize) -> Option<(&str, &str, &str)> {
    // A cut must save more than its mark takes.
    (text.len() > room + 200).then(|| {
        let (head, rest) = text.split_at(text.floor_char_boundary(room * 2 / 3));
        let start = rest.ceil_char_boundary(rest.len() - room / 3);
        // From a line's start, so that a diff keeps its signs.
        let start = rest[start..].find('\n').map_or(start, |end| start + end + 1);
        (head, &rest[..start], &rest[start..])
    })
}
