//! Core's tables as CSV and JSON Lines.

use obstrace_core::tables::{Column, Frame, Table, Tabulator, Values};
use obstrace_core::text::plural;
use serde_json::{Map, Value, json};

use super::Export;

/// A spreadsheet runs a cell that starts with one of these. Japanese Excel also takes the wide forms.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

#[derive(Clone, Copy)]
pub enum Encoding {
    Csv,
    Jsonl,
}

impl Export<'_> {
    pub fn tables(&mut self, encoding: Encoding, only: Option<Table>, payloads: bool) -> anyhow::Result<()> {
        let tabulator = Tabulator::new(&self.reading.config()?, self.reading.secrets(), payloads)?;
        let only = only.or((!self.destination.is_folder).then_some(Table::Calls));
        for table in Table::ALL.into_iter().filter(|&table| only.is_none_or(|only| only == table)) {
            let names: Vec<String> = tabulator.frame(table, &[]).columns.iter().map(name).collect();
            let (file, mut header) = match encoding {
                Encoding::Csv => (format!("{table}.csv"), format!("{}\n", names.join(","))),
                Encoding::Jsonl => (format!("{table}.jsonl"), String::new()),
            };
            let encode = |frame: Frame| match encoding {
                Encoding::Csv => (frame.rows(), csv(&frame)),
                Encoding::Jsonl => (frame.rows(), jsonl(&frame, &names)),
            };
            let mut rows = 0;
            self.pass(
                |prompts| encode(tabulator.frame(table, prompts)),
                |destination, (count, bytes)| {
                    rows += count;
                    destination.write(&file, std::mem::take(&mut header).as_bytes())?;
                    destination.write(&file, &bytes?)
                },
            )?;
            self.wrote(&format!("{} of {table}", plural(rows, "row")), None);
        }
        Ok(())
    }
}

/// Text has no type for a duration, so the name gives the unit.
fn name(column: &Column) -> String {
    format!("{}{}", column.name, if matches!(column.values, Values::Duration(_)) { "_ms" } else { "" })
}

fn cells(frame: &Frame, row: usize) -> impl Iterator<Item = Value> {
    frame.columns.iter().map(move |column| match &column.values {
        Values::Text(values) => json!(values[row]),
        Values::Count(values) | Values::Duration(values) => json!(values[row]),
        Values::Dollars(values) => json!(values[row]),
        Values::Flag(values) => json!(values[row]),
        Values::Time(values) => json!(values[row]),
    })
}

fn csv(frame: &Frame) -> anyhow::Result<Vec<u8>> {
    let field = |cell| match cell {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(FORMULA_SIGNS) => format!("'{text}"),
        Value::String(text) => text,
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    (0..frame.rows()).try_for_each(|row| writer.write_record(cells(frame, row).map(field)))?;
    Ok(writer.into_inner()?)
}

fn jsonl(frame: &Frame, names: &[String]) -> anyhow::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for row in 0..frame.rows() {
        serde_json::to_writer(&mut lines, &names.iter().cloned().zip(cells(frame, row)).collect::<Map<_, _>>())?;
        lines.push(b'\n');
    }
    Ok(lines)
}
