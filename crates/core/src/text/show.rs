//! Values as people read them, in a terminal or on a page. What is unknown is shown as `-`, never as zero.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use serde_json::Value;

use super::{compact, duration, excerpt};
use crate::tree::{Call, Event, Response, Step};
use crate::{PromptTree, Time, Usage};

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
    shortened(tree, event, &event.headline())
}

pub(crate) fn shortened(tree: &PromptTree, event: &Event, headline: &str) -> String {
    let line = excerpt(headline, 400);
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

pub fn about(response: &Response) -> String {
    let tokens = response.usage.map(|usage| {
        format!("{} in, {} out", compact(usage.total() - usage.output_tokens), compact(usage.output_tokens))
    });
    let facts = [
        response.model.as_deref().map(str::to_owned),
        response.effort.as_deref().map(str::to_owned),
        tokens,
        response.inferred.then(|| "inferred".to_owned()),
        response.auxiliary.then(|| "the client's own request".to_owned()),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// Strings as they are, so that a file's content or a script reads as it would in an editor.
pub fn arguments(input: &Value) -> String {
    let field = |(key, value): (&String, &Value)| match value {
        Value::String(text) if text.contains('\n') => format!("{key}:\n  {}", text.replace('\n', "\n  ")),
        other => format!("{key}: {}", other.as_str().map_or_else(|| format!("{other:#}"), str::to_owned)),
    };
    match input {
        Value::Object(fields) => fields.iter().map(field).collect::<Vec<_>>().join("\n"),
        other => other.as_str().map_or_else(|| other.to_string(), str::to_owned),
    }
}
