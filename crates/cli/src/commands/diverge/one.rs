use std::collections::BTreeMap;

use obstrace_core::diverge::{Confidence, Finding, Status, Verdict};
use obstrace_core::text::{excerpt, plural};
use obstrace_core::tree::{Ended, Event, Step};
use obstrace_core::{Prompt, PromptTree};

use crate::output::{BAD, BOLD, DIM, NOTE, PLAIN, Page, Table, show};

/// The verdict on one prompt, with its evidence.
pub fn draw(page: &mut Page, prompt: &Prompt, verdict: &Verdict) {
    match &verdict.first {
        Some(first) => draw_first(page, prompt, first),
        None => draw_nothing_found(page, prompt),
    }
    let groups = [(Status::Downstream, "downstream"), (Status::Independent, "also"), (Status::Recovered, "recovered")];
    for (status, title) in groups {
        let findings: Vec<_> = verdict.findings.iter().filter(|finding| finding.status == status).collect();
        if !findings.is_empty() {
            page.blank();
            page.line(PLAIN, &format!("{title}:"));
        }
        for finding in findings {
            let doubt = if finding.confidence == Confidence::Low { ", low confidence" } else { "" };
            let line =
                format!("#{} {} ({}{doubt})", finding.call.unwrap_or(finding.event), finding.message, finding.rule);
            page.block(if status == Status::Recovered { DIM } else { PLAIN }, 2, &line);
        }
    }
    if verdict.first.is_some() || !verdict.blind_spots.is_empty() {
        page.blank();
    }
    if let Some((first, after)) = verdict.first.as_ref().zip(verdict.resume_after) {
        page.block(PLAIN, 0, &format!("to change: {}", first.advice));
        page.line(PLAIN, &format!("resume after: #{after}"));
    }
    page.blind_spots(&verdict.blind_spots);
}

fn draw_first(page: &mut Page, prompt: &Prompt, first: &Finding) {
    page.block(BAD.bold(), 0, &format!("{} at #{}: {}", first.kind, first.event, first.message));
    let doubt = if first.confidence == Confidence::Low { " · low confidence" } else { "" };
    page.line(DIM, &format!("prompt {} · rule {}{doubt}", prompt.short_id(), first.rule));
    page.blank();

    // Evidence from an earlier prompt sorts first.
    let mut rows = BTreeMap::new();
    for evidence in &first.evidence {
        let Some(tree) = prompt.relative(&evidence.prompt_id) else { continue };
        rows.insert((tree.id == prompt.id, evidence.n), (tree, Some(evidence.quote.as_str()), "<- evidence", NOTE));
    }
    for (n, note, style) in
        first.call.map(|n| (n, "<- shows here", PLAIN)).into_iter().chain([(first.event, "<- first divergence", BOLD)])
    {
        let quote = rows.get(&(true, n)).and_then(|row| row.1);
        rows.insert((true, n), (prompt, quote, note, style));
    }
    let mut table = Table::new(&[">", "", "", ""]);
    for ((is_own, n), (tree, quote, note, style)) in rows {
        let Some(event) = tree.event(n) else { continue };
        let number = if is_own { format!("  #{n}") } else { format!("  {} #{n}", tree.short_id()) };
        let (what, result) = describe(tree, event, quote);
        table.row(style, [number.clone(), event.label(), what, note.to_owned()]);
        if let Some(result) = result {
            table.row(style, [String::new(), String::new(), result, String::new()]);
        }
    }
    page.table(table);
}

/// What the event did, and for a call what came back.
fn describe(tree: &PromptTree, event: &Event, quote: Option<&str>) -> (String, Option<String>) {
    let headline = show::headline(tree, event);
    match (&event.step, quote) {
        (Step::Tool(call), Some(quote)) => (headline, Some(format!("{}: {quote}", call.outcome))),
        (Step::Tool(call), None) => (headline, Some(show::outcome(call))),
        (_, Some(quote)) => (format!("\"{quote}\""), None),
        _ if headline.is_empty() => (show::event_time(event), None),
        _ => (format!("\"{}\"", excerpt(&headline, 200)), None),
    }
}

fn draw_nothing_found(page: &mut Page, tree: &PromptTree) {
    page.line(BOLD, &format!("No divergence found in prompt {}.", tree.short_id()));
    let checked = format!(
        "Checked {} and {} for wrong tools, wrong arguments, missing calls and misread results. Rules cannot see a bug in \
         the code that was written or a wrong reading of the task; `obs explain` lists what they look for.",
        plural(tree.responses().count(), "response"),
        plural(tree.calls().count(), "call"),
    );
    page.block(PLAIN, 0, &checked);
    if tree.ended != Ended::Completed {
        page.block(
            NOTE,
            0,
            &format!("Its ending is `{}`, so nothing was judged that needs the closing message.", tree.ended),
        );
    }
}
