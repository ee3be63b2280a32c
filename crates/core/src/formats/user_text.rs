//! Most text in the user's place was written by the client. This tells which, by its opening tag.

use super::record::{Fact, Record};
use crate::Payload;
use crate::text::tagged;
use crate::tree::{Ended, NoticeKind, Origin};

/// Blocks that the client puts before or after what was typed.
const ASIDES: &[&str] = &["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];
const LOCAL_OUTPUT: &[&str] = &["<local-command-std", "<bash-stdout>", "<bash-stderr>"];
const CLIENT_WORDS: &[&str] =
    &["<local-command-caveat>", "Caveat: The messages below", "This session is being continued from a previous"];

pub(super) fn add(record: &mut Record<'_>, text: String, by_client: bool) {
    let words = without_asides(&text);
    let opens_with = |starts: &[&str]| starts.iter().any(|start| words.starts_with(start));
    let prompt = |origin, text: &str| Fact::Prompt { origin, text: Some(text.trim().to_owned()) };
    if words.starts_with("[Request interrupted by user") {
        record.notice(NoticeKind::Interrupt, "by the user");
        record.end(Ended::Interrupted);
    } else if words.starts_with("<task-notification>") {
        record.add(prompt(Origin::TaskNotice, tagged(&words, "summary").unwrap_or("a background task ended")));
        record.add(Fact::Context(Payload::of(&text)));
    } else if let Some(feedback) = words.strip_prefix("Stop hook feedback:") {
        record.notice(NoticeKind::HookFeedback, feedback.trim());
    } else if opens_with(LOCAL_OUTPUT) {
        record.add(Fact::Context(Payload::of(&text)));
        record.add(Fact::LocalOutput);
    } else if by_client || opens_with(CLIENT_WORDS) || words.is_empty() && !text.trim().is_empty() {
        record.add(Fact::Context(Payload::of(&text)));
    } else if let Some(name) = tagged(&words, "command-name").filter(|_| words.starts_with("<command-")) {
        record.add(prompt(Origin::Typed, &format!("{name} {}", tagged(&words, "command-args").unwrap_or(""))));
    } else if let Some(command) = tagged(&words, "bash-input").filter(|_| words.starts_with('<')) {
        record.add(prompt(Origin::Command, &format!("! {command}")));
    } else {
        record.add(prompt(Origin::Typed, &words));
        if words.len() < text.trim().len() {
            record.add(Fact::Context(Payload::of(&text)));
        }
    }
}

/// Words that arrive while a prompt runs belong to that prompt.
pub(super) fn add_mid_turn(record: &mut Record<'_>, text: &str) {
    let words = without_asides(text);
    if words.starts_with("[Request interrupted by user") {
        add(record, words, false);
    } else if words.starts_with("<task-notification>") {
        record.notice(NoticeKind::Notification, tagged(&words, "summary").unwrap_or("a background task ended"));
        record.add(Fact::Context(Payload::of(text)));
    } else if !words.is_empty() {
        record.notice(NoticeKind::QueuedMessage, words);
    }
}

fn without_asides(text: &str) -> String {
    let mut words = text.to_owned();
    for tag in ASIDES.iter().filter(|tag| text.contains(*tag)) {
        let (open, close) = (format!("<{tag}>"), format!("</{tag}>"));
        let mut parts = words.split(&open);
        let head = parts.next().unwrap_or_default().to_owned();
        words = parts.fold(head, |kept, part| kept + part.split_once(&close).map_or(part, |(_, after)| after));
    }
    words.trim().to_owned()
}
