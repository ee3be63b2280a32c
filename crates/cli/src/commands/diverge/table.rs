use std::cmp::Reverse;

use obstrace_core::text::plural;
use obstrace_core::tree::short_id;

use super::Judged;
use crate::output::{BOLD, DIM, PLAIN, Page, Table, show};

const MAX_ROWS: usize = 20;

/// The prompts that diverged, worst first. Returns the id of the worst.
pub fn draw<'j>(page: &mut Page, judged: &'j [Judged]) -> Option<&'j str> {
    let mut rows: Vec<_> = judged.iter().filter_map(|judged| Some((judged, judged.verdict.first.as_ref()?))).collect();
    rows.sort_by_key(|(judged, first)| Reverse((first.confidence, judged.verdict.harm(), judged.summary.time)));
    if rows.is_empty() {
        page.line(BOLD, &format!("No divergence found in {}.", plural(judged.len(), "prompt")));
        page.block(PLAIN, 0, "Rules cannot see a bug in the code that was written or a wrong reading of the task; `obs explain` lists what they look for.");
        let mut spots: Vec<_> = judged.iter().flat_map(|judged| judged.verdict.blind_spots.iter().copied()).collect();
        spots.sort_unstable();
        spots.dedup();
        page.blind_spots(&spots);
        return None;
    }
    page.line(BOLD, &format!("{} of {} diverged", rows.len(), plural(judged.len(), "prompt")));
    page.blank();
    let mut table = Table::new(&["prompt", "time", "kind", ">at", "what went wrong"]);
    for (Judged { summary, .. }, first) in rows.iter().take(MAX_ROWS) {
        let id = short_id(&summary.prompt_id).to_owned();
        table.row(
            PLAIN,
            [id, show::time(summary.time), first.kind.to_string(), format!("#{}", first.event), first.message.clone()],
        );
    }
    page.table(table);
    if rows.len() > MAX_ROWS {
        page.line(DIM, &format!("and {} more, in --format json; `obs triage` groups them", rows.len() - MAX_ROWS));
    }
    Some(&rows[0].0.summary.prompt_id)
}
