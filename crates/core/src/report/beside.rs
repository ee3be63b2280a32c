//! A run and a good run side by side.

use maud::{Markup, html};

use super::page::Page;
use crate::diverge::compare::{Cell, Comparison, Mark, Row};
use crate::text::{excerpt, plural};
use crate::tree::Outcome;
use crate::walk::one_line;

/// A longer comparison is folded around the rows that matter.
const ROWS_IN_VIEW: usize = 16;
const CONTEXT: usize = 2;

/// The rows of a session's alignment that belong on the page of its prompt `index`. A call that only the good run
/// makes stands with the call before it, and where it matters also under the verdict that it led to.
pub fn rows(comparison: &Comparison, index: usize) -> Vec<&Row> {
    let (verdict, mut owner) = (&comparison.verdicts[index], &comparison.verdicts[0].prompt_id);
    let rows = comparison.alignment.iter().flat_map(|alignment| &alignment.rows);
    rows.filter(|row| {
        owner = row.run.as_ref().map_or(owner, |cell| &cell.prompt_id);
        *owner == verdict.prompt_id || row.matters && row.run.is_none() && verdict.first.is_some()
    })
    .collect()
}

impl Page<'_> {
    pub fn beside(&self, comparison: &Comparison, index: usize) -> Markup {
        let all = rows(comparison, index);
        let rows = &all[..all.len().min(self.plan.max_steps)];
        let is_in_view = |at: usize| {
            let mut near = rows[at.saturating_sub(CONTEXT)..].iter().take(at.min(CONTEXT) + CONTEXT + 1);
            rows.len() <= ROWS_IN_VIEW || at + 1 == rows.len() || near.any(|row| row.matters)
        };
        let rows: Vec<_> = rows.iter().enumerate().map(|(at, row)| (is_in_view(at), row)).collect();
        html! {
            @for what in &comparison.unchecked { p.card.left-out { b { "Not checked: " } (self.safe(what)) } }
            @if let Some(alignment) = &comparison.alignment {
                section.card.beside {
                    h2 { "Beside a good run" }
                    p.note {
                        code { (self.safe(&alignment.good_file)) }
                        @match alignment.good_runs {
                            0 => ", which is this run itself",
                            1 => "",
                            count => { ", the nearest of " (count) " good runs" }
                        }
                    }
                    div.pairing { h3 { "This run" } span {} h3 { "Good run" } }
                    @for stretch in rows.chunk_by(|a, b| a.0 == b.0) {
                        @let drawn = html! { @for (_, row) in stretch { (self.pairing(row)) } };
                        @if stretch[0].0 { (drawn) } @else {
                            details.more { summary { (plural(stretch.len(), "row")) " without a finding" } (drawn) }
                        }
                    }
                    @if all.len() > rows.len() { p.note { (plural(all.len() - rows.len(), "later row")) " did not fit." } }
                }
            }
        }
    }

    fn pairing(&self, row: &Row) -> Markup {
        let sign = match row.mark {
            Mark::Same => "=",
            Mark::Changed => "≠",
            Mark::Moved => "↕",
            Mark::Extra => "+",
            Mark::Missing => "−",
        };
        html! {
            div.pairing.matters[row.matters] {
                p { @if let Some(cell) = &row.run { (self.link(cell.n)) " " (self.cell(cell, row.matters)) } }
                span { (sign) " " (row.mark) @if row.matters { " " em.tag.first { "matters" } } }
                p { @if let Some(cell) = &row.good { span.n { "#" (cell.n) } " " (self.cell(cell, row.matters)) } }
            }
        }
    }

    fn cell(&self, cell: &Cell, matters: bool) -> Markup {
        html! {
            @if cell.in_subagent { small { "subagent " } }
            b { (one_line(self.walk.secrets, &cell.label)) } " "
            @if let Some(outcome) = cell.outcome.filter(|&outcome| outcome != Outcome::Ok) { small { "(" (outcome) ") " } }
            span.argument[cell.outcome.is_some()] { (excerpt(&self.safe(&cell.text), if matters { 400 } else { 120 })) }
        }
    }
}
