use std::collections::HashSet;

use obstrace_core::timing::{Part, Segment};
use obstrace_core::{PromptTree, Span, Time};

use crate::output::{DIM, PLAIN, Page, Table, show};

/// Each part has its own glyph, so that colour carries nothing.
fn glyph(part: Part) -> char {
    match part {
        Part::Model => '█',
        Part::Tool => '▒',
        Part::ToolOrPermission => '░',
        Part::Permission | Part::UserWait => '?',
        Part::Retry => 'x',
        Part::Hooks | Part::Unattributed => '·',
    }
}

pub fn draw(page: &mut Page, tree: &PromptTree) {
    let Some(wall) = tree.wall else { return };
    let end = tree.events().filter_map(|event| event.end).max().unwrap_or(wall.end).max(wall.end);
    let (axis, width) = (Span { start: wall.start, end }, page.width * 2 / 5);
    let column = |time: Time| {
        let elapsed = Span::between(Some(axis.start), Some(time)).map_or(0, Span::millis);
        ((elapsed as f64 / axis.millis().max(1) as f64 * width as f64) as usize).min(width - 1)
    };
    let critical: HashSet<u32> = tree.critical_path().into_iter().collect();
    let segments = tree.segments();
    let mut table = Table::new(&["", ">", "", ">", ""]);
    for own in segments.chunk_by(|a, b| a.n == b.n) {
        let Some(event) = own[0].n.and_then(|n| tree.event(n)) else { continue };
        let mut bar = vec![' '; width];
        // The measured ones come first, and are drawn last to stay on top.
        for Segment { part, span, .. } in own.iter().rev() {
            bar[column(span.start)..column(span.end).max(column(span.start) + 1)].fill(glyph(*part));
        }
        let what = event.call().map(|_| show::headline(tree, event)).unwrap_or_default();
        let name = format!("{}{} {what}", "  ".repeat(event.depth.saturating_sub(1) as usize), event.label());
        let on_path = critical.contains(&event.n);
        let cells = [
            if on_path { "*" } else { "" }.to_owned(),
            format!("#{}", event.n),
            page.cell(&name, page.width.saturating_sub(width + 24)),
            show::millis(event.span().map(Span::millis)),
            bar.into_iter().collect(),
        ];
        table.row(if on_path { PLAIN } else { DIM }, cells);
    }
    page.blank();
    page.table(table);
    page.block(DIM, 0, "* critical path  █ model  ▒ tool  ░ tool or permission  ? waiting for a person  x retry");
}
