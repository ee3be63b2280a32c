//! A step in words, for the screen and for a pipe.

use anstyle::{AnsiColor, Style};
use obstrace_core::text::compact;
use obstrace_core::tree::Event;
use obstrace_core::walk::{Form, Role, Section, Walk, one_line};

use crate::output::{BAD, BOLD, DIM, NOTE, PLAIN, show};

const GOOD: Style = AnsiColor::Green.on_default();
const LINK: Style = AnsiColor::Cyan.on_default();
/// Bounds a preview whose lines are very long.
const BYTES_PER_LINE: usize = 70;

pub type Lines = Vec<(Style, String)>;

pub fn role_style(role: Role) -> Style {
    match role {
        Role::First => BAD.bold(),
        Role::Symptom => BAD,
        Role::Evidence => LINK,
        Role::Downstream | Role::Independent => NOTE,
        Role::Recovered => GOOD,
    }
}

pub fn verdict(walk: &Walk) -> (Style, String) {
    match &walk.verdict.first {
        Some(first) => {
            (BAD.bold(), format!("{} at #{}: {}", first.kind, first.event, one_line(walk.secrets, &first.message)))
        }
        None => (PLAIN, "No divergence found.".to_owned()),
    }
}

pub fn title(walk: &Walk, event: &Event) -> String {
    let outcome = event.call().map(|call| call.outcome.to_string());
    let parts = [
        Some(format!("#{} {}", event.n, one_line(walk.secrets, &event.label()))),
        outcome,
        Some(show::event_time(event)),
    ];
    parts.into_iter().flatten().filter(|part| !part.is_empty() && part != "-").collect::<Vec<_>>().join(" · ")
}

/// An event's marks and its own payloads, each cut to about `room` lines.
pub fn own(walk: &Walk, event: &Event, room: Option<usize>) -> Lines {
    let mut lines = marks(walk, event);
    lines.extend(walk.sections(event).iter().flat_map(|section| titled(section, room)));
    lines
}

/// The same with its facts, and for a response what it had just received and what it did next.
pub fn in_context(walk: &Walk, event: &Event, room: Option<usize>) -> Lines {
    let mut lines = vec![(BOLD, title(walk, event))];
    lines.extend(marks(walk, event));
    let (received, sections, calls) = (walk.received(event), walk.sections(event), walk.calls(event));
    let payloads = received.len() + sections.len() + calls.len();
    let room = room.map(|room| (room.saturating_sub(lines.len() + 6) / payloads.max(1)).saturating_sub(2).max(2));
    let heading = |text: &str| [(PLAIN, String::new()), (BOLD.underline(), text.to_owned())];
    if received.is_empty() {
        lines.push((PLAIN, String::new()));
    } else {
        lines.extend(heading("Had just received"));
        for from in received {
            lines.push((LINK, title(walk, from)));
            lines.extend(walk.delivery(from).iter().flat_map(|section| body(section, room)));
        }
        lines.extend(heading("Did next"));
    }
    lines.extend(sections.iter().flat_map(|section| titled(section, room)));
    for call in calls {
        lines.push((LINK, format!("#{} {}", call.n, walk.line(call).label)));
        lines.extend(
            call.call().into_iter().flat_map(|call| walk.request(call)).flat_map(|section| body(&section, room)),
        );
    }
    lines.extend([(PLAIN, String::new()), (DIM, walk.facts(event).join(" · "))]);
    lines
}

fn marks(walk: &Walk, event: &Event) -> Lines {
    let line =
        |role: Role, message| (role_style(role), format!("<- {}: {}", role.label(), one_line(walk.secrets, message)));
    walk.marks(event.n).iter().map(|mark| line(mark.role, &walk.verdict.findings[mark.finding].message)).collect()
}

fn titled(section: &Section, room: Option<usize>) -> Lines {
    [(DIM, section.title.to_lowercase())].into_iter().chain(body(section, room)).collect()
}

fn body(section: &Section, room: Option<usize>) -> Lines {
    let text = &section.text;
    let end = room.map_or(text.len(), |room| {
        let lines: usize = text.split_inclusive('\n').take(room).map(str::len).sum();
        text.floor_char_boundary(lines.min(room * BYTES_PER_LINE))
    });
    let style = |line: &str| match line.bytes().next().filter(|_| section.form == Form::Diff) {
        Some(b'+') => GOOD,
        Some(b'-') => BAD,
        _ => PLAIN,
    };
    let mut lines: Lines =
        text[..end].lines().map(|line| (style(line), format!("  {}", line.replace('\t', "    ")))).collect();
    if end < text.len() {
        lines.push((NOTE, format!("  … {} more characters", compact(text[end..].chars().count() as u64))));
    }
    lines
}
