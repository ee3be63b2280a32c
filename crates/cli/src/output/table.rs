use anstyle::Style;
use comfy_table::{CellAlignment, presets};
use unicode_width::UnicodeWidthStr;

use super::page::{DIM, Page, cut};

const GAP: usize = 2;
/// No column is narrowed below this.
const NARROWEST: usize = 5;

/// Columns without borders, one line a row. The widest columns give way until the table fits the page.
pub struct Table {
    /// A name that starts with `>` is aligned right. If all are empty, there is no header.
    columns: Vec<&'static str>,
    rows: Vec<(Style, Vec<String>)>,
}

impl Table {
    pub fn new(columns: &[&'static str]) -> Self {
        let names: Vec<String> = columns.iter().map(|name| name.trim_start_matches('>').to_owned()).collect();
        let header = names.iter().any(|name| !name.is_empty()).then_some((DIM, names));
        Self { columns: columns.to_vec(), rows: header.into_iter().collect() }
    }

    pub fn row(&mut self, style: Style, cells: impl Into<Vec<String>>) {
        self.rows.push((style, cells.into()));
    }
}

impl Page {
    pub fn table(&mut self, mut table: Table) {
        let mut widths = vec![0; table.columns.len()];
        for (_, cells) in &mut table.rows {
            for (cell, width) in cells.iter_mut().zip(&mut widths) {
                *cell = self.cell(cell, self.width);
                *width = cell.width().max(*width);
            }
        }
        let mut excess = (widths.iter().sum::<usize>() + GAP * (widths.len() - 1)).saturating_sub(self.width);
        while let Some(widest) = widths.iter_mut().max().filter(|widest| excess > 0 && **widest > NARROWEST) {
            *widest -= 1;
            excess -= 1;
        }
        let mut grid = comfy_table::Table::new();
        grid.load_style(presets::NOTHING);
        for (_, cells) in &table.rows {
            grid.add_row(cells.iter().zip(&widths).map(|(cell, &width)| cut(cell, width)));
        }
        for (column, name) in grid.column_iter_mut().zip(&table.columns) {
            column.set_padding((0, GAP as u16));
            column.set_cell_alignment(if name.starts_with('>') { CellAlignment::Right } else { CellAlignment::Left });
        }
        for (line, (style, _)) in grid.lines().zip(&table.rows) {
            self.push(*style, &cut(line.trim_end(), self.width));
        }
    }
}
