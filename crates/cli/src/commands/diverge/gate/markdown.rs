//! GitHub-flavoured Markdown. Trace text stands only in code, where it makes no link, image or mention.

use obstrace_core::text::{Secrets, excerpt};

use super::Gate;
use super::run::{Run, failing};

/// These keep the whole below the 65,536 characters of a comment.
const MAX_ROWS: usize = 40;
const MAX_DETAILS: usize = 30_000;

pub fn summary(runs: &[Run], gate: &Gate, secrets: Secrets) -> String {
    let code = |text: &str| {
        let line = excerpt(&secrets.clean(text), 300);
        format!("{0} {line} {0}", fence(&line, 1))
    };
    let mut text = format!("### obs gate {}\n\n{}\n", gate.outcome(), gate.sentence());
    let failing: Vec<_> = failing(runs).collect();
    if !failing.is_empty() {
        text += "\n| Run | Fails as | Why |\n|---|---|---|\n";
    }
    for (name, run) in failing.iter().take(MAX_ROWS) {
        let [name, reason] = [name, &run.reason()].map(|cell| code(cell).replace('|', "\\|"));
        text += &format!("| {name} | {} | {reason} |\n", run.label());
    }
    if failing.len() > MAX_ROWS {
        text += &format!("\nAnd {} more.\n", failing.len() - MAX_ROWS);
    }
    let mut room = MAX_DETAILS;
    for (name, Run { details, .. }) in failing.iter().take(MAX_ROWS).filter(|(_, run)| run.divergence().is_some()) {
        let block = format!("\n{}\n\n{1}text\n{details}{1}\n", code(name), fence(details, 3));
        let Some(left) = room.checked_sub(block.len()) else {
            return text + "\nThe other explanations do not fit; `obs diverge` gives them run by run.\n";
        };
        (room, text) = (left, text + &block);
    }
    text
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
