//! Values as people read them. What is unknown is shown as `-`, never as zero.

use std::sync::LazyLock;

use anstyle::Style;
use jiff::tz::TimeZone;
use obstrace_core::text::{compact, duration, excerpt};
use obstrace_core::tree::{Call, Event, Outcome, Step};
use obstrace_core::{PromptTree, Time, Usage};

use super::{BAD, BOLD, DIM, NOTE, PLAIN, Page};

pub static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

pub fn or_unknown<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".to_owned(), show)
}

pub fn time(time: Option<Time>) -> String {
    or_unknown(time, |time| ZONE.to_datetime(time.timestamp()).strftime("%Y-%m-%d %H:%M").to_string())
}

pub fn millis(millis: Option<u64>) -> String {
    or_unknown(millis, duration)
}

pub fn tokens(usage: Option<Usage>) -> String {
    or_unknown(usage, |usage| compact(usage.total()))
}

pub fn dollars(usd: Option<f64>) -> String {
    or_unknown(usd, |usd| if usd < 1.0 { format!("${usd:.3}") } else { format!("${usd:.2}") })
}

/// The last part of a project's folder.
pub fn project(folder: Option<&str>) -> String {
    or_unknown(folder.and_then(|folder| folder.rsplit(['/', '\\']).find(|part| !part.is_empty())), str::to_owned)
}

/// The event's headline on one line, with paths relative to the project.
pub fn headline(tree: &PromptTree, event: &Event) -> String {
    let line = excerpt(&event.headline(), 400);
    match (&tree.project, event.call()) {
        (Some(folder), Some(_)) if folder.len() > 1 => line.replace(&format!("{folder}/"), ""),
        _ => line,
    }
}

/// The outcome, with the start of an error's text.
pub fn outcome(call: &Call) -> String {
    let text = call
        .output
        .as_ref()
        .filter(|_| call.is_error)
        .map(|output| output.text().replace("<tool_use_error>", "").replace("</tool_use_error>", ""));
    text.map_or_else(|| call.outcome.to_string(), |text| format!("{}: {}", call.outcome, excerpt(&text, 40)))
}

/// A call's measured run, or else its whole time. `~` marks a time that may include a wait for a person.
pub fn event_time(event: &Event) -> String {
    let whole = event.span().map(|span| span.millis());
    match &event.step {
        Step::Tool(call) => match call.run {
            Some(run) => duration(run.millis()),
            None if call.asked == Some(false) => millis(whole),
            None => or_unknown(whole, |whole| format!("~{}", duration(whole))),
        },
        Step::Notice(_) if whole.unwrap_or(0) == 0 => String::new(),
        _ => millis(whole),
    }
}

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
