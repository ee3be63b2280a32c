//! Old clients and message lists say why a call did not run only in the result's wording.

use crate::Payload;
use crate::tree::Outcome;

const REFUSAL_TAG: &str = "<tool_use_error>";

/// Words near the start of an error, and what they mean. The first that matches counts.
const WORDINGS: &[(&str, Outcome)] = &[
    ("Exit code ", Outcome::Failed),
    ("[Request interrupted", Outcome::Interrupted),
    ("[Tool call interrupted", Outcome::Interrupted),
    ("Sibling tool call errored", Outcome::Interrupted),
    ("Cancelled: parallel tool call", Outcome::Interrupted),
    ("The user doesn't want to", Outcome::Denied),
    ("Claude requested permissions to", Outcome::Denied),
    ("Permission to use ", Outcome::Denied),
    ("Permission for this ", Outcome::Denied),
    ("requires approval", Outcome::Denied),
    ("require approval", Outcome::Denied),
    ("was blocked. For security", Outcome::Denied),
    (" hook error: ", Outcome::Denied),
    (" operation blocked by hook", Outcome::Denied),
    ("File does not exist", Outcome::Failed),
    (REFUSAL_TAG, Outcome::Invalid),
    ("InputValidationError", Outcome::Invalid),
    ("No such tool available", Outcome::Invalid),
    ("File has not been read yet", Outcome::Invalid),
    ("File has been modified since read", Outcome::Invalid),
    ("String to replace not found", Outcome::Invalid),
    ("matches of the string to replace", Outcome::Invalid),
];

/// The outcome of a result. `marked` is what the record's own fields say, if anything.
pub(super) fn classify(output: &Payload, is_error: bool, marked: Outcome) -> Outcome {
    let refused = output.json().get(1..).is_some_and(|text| text.starts_with(REFUSAL_TAG.as_bytes()));
    match marked {
        _ if !is_error && !refused => Outcome::Ok,
        Outcome::Unknown => by_wording(&output.text()).unwrap_or(Outcome::Failed),
        marked => marked,
    }
}

pub(super) fn by_wording(error: &str) -> Option<Outcome> {
    let start = &error[..error.floor_char_boundary(200)];
    WORDINGS.iter().find(|(words, _)| start.contains(words)).map(|&(_, outcome)| outcome)
}
