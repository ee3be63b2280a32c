use obstrace_core::diverge::compare::{Alignment, Cell, Mark, Row};
use obstrace_core::text::plural;
use obstrace_core::tree::Outcome;

use crate::output::{BAD, DIM, PLAIN, Page, Table};

const MAX_ROWS: usize = 30;
/// How many rows stay on each side of one that matters.
const CONTEXT: usize = 3;

/// The run beside the good run. A long one is folded around what matters, unless `whole`.
pub fn draw(page: &mut Page, alignment: &Alignment, whole: bool) {
    let Alignment { good_file, good_runs, rows } = alignment;
    let about = match good_runs {
        0 => format!("the only good run, {good_file}, is this run itself"),
        1 => format!("beside the good run {good_file}"),
        _ => format!("beside {good_file}, the nearest of {good_runs} good runs"),
    };
    page.block(PLAIN, 0, &about);
    let shown = shown_rows(rows, whole);
    let mut table = Table::new(&["", ">", "this run", ">", "good run"]);
    let mut start = 0;
    for stretch in shown.chunk_by(|a, b| a == b) {
        if stretch[0] {
            rows[start..][..stretch.len()].iter().for_each(|row| add_row(&mut table, row));
        } else {
            let fold = format!("… {}", plural(stretch.len(), "row"));
            table.row(DIM, [String::new(), String::new(), fold, String::new(), String::new()]);
        }
        start += stretch.len();
    }
    page.table(table);
    let unfold = if shown.contains(&false) { "; --all-steps unfolds" } else { "" };
    page.block(DIM, 0, &format!("= same, ~ changed, ^ moved, + extra, - missing; only ! matters{unfold}"));
}

fn shown_rows(rows: &[Row], whole: bool) -> Vec<bool> {
    let mut shown = vec![whole || rows.len() <= MAX_ROWS; rows.len()];
    let telling = (0..rows.len()).filter(|&at| rows[at].matters).take(MAX_ROWS / CONTEXT / 2);
    for at in telling.chain(rows.len().checked_sub(1)) {
        shown[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)].fill(true);
    }
    shown
}

fn add_row(table: &mut Table, row: &Row) {
    let sign = match row.mark {
        Mark::Same => '=',
        Mark::Changed => '~',
        Mark::Moved => '^',
        Mark::Extra => '+',
        Mark::Missing => '-',
    };
    let number = |cell: &Option<Cell>| cell.as_ref().map(|cell| format!("#{}", cell.n)).unwrap_or_default();
    let words = |cell: &Option<Cell>| cell.as_ref().map(describe).unwrap_or_default();
    let (style, flag) = if row.matters { (BAD, '!') } else { (PLAIN, ' ') };
    table
        .row(style, [format!("{flag} {sign}"), number(&row.run), words(&row.run), number(&row.good), words(&row.good)]);
}

fn describe(cell: &Cell) -> String {
    let trouble = cell.outcome.filter(|&outcome| outcome != Outcome::Ok).map(|outcome| format!(" ({outcome})"));
    format!("{}{}{} {}", if cell.in_subagent { "  " } else { "" }, cell.label, trouble.unwrap_or_default(), cell.text)
}
