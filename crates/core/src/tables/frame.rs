use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::Time;
use crate::text::{Secrets, defuse, excerpt};

const OPENING_LENGTH: usize = 200;
/// How much is masked to show an opening. It is long enough for a credential that begins within the opening.
const MASKED_BYTES: usize = 4096;

/// Rows of one table, by column.
#[derive(Debug, Default)]
pub struct Frame {
    pub columns: Vec<Column>,
}

#[derive(Debug)]
pub struct Column {
    pub name: Cow<'static, str>,
    pub values: Values,
}

/// `None` is a value that the sources do not give.
#[derive(Debug)]
pub enum Values {
    Text(Vec<Option<Arc<str>>>),
    Count(Vec<Option<u64>>),
    Dollars(Vec<Option<f64>>),
    Flag(Vec<bool>),
    Time(Vec<Option<Time>>),
    /// In milliseconds.
    Duration(Vec<Option<u64>>),
}

impl Frame {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| match &column.values {
            Values::Text(values) => values.len(),
            Values::Count(values) | Values::Duration(values) => values.len(),
            Values::Dollars(values) => values.len(),
            Values::Flag(values) => values.len(),
            Values::Time(values) => values.len(),
        })
    }

    /// Adds the rows of another frame. Panics if that is of another table.
    pub fn append(&mut self, other: Self) {
        if self.columns.is_empty() {
            return *self = other;
        }
        for (column, more) in self.columns.iter_mut().zip(other.columns) {
            match (&mut column.values, more.values) {
                (Values::Text(all), Values::Text(more)) => all.extend(more),
                (Values::Count(all), Values::Count(more)) => all.extend(more),
                (Values::Dollars(all), Values::Dollars(more)) => all.extend(more),
                (Values::Flag(all), Values::Flag(more)) => all.extend(more),
                (Values::Time(all), Values::Time(more)) => all.extend(more),
                (Values::Duration(all), Values::Duration(more)) => all.extend(more),
                _ => panic!("frames of different tables"),
            }
        }
    }
}

/// Makes a frame one column at a time, each from a function of a row.
pub(super) struct Builder<'r, R> {
    rows: &'r [R],
    secrets: Secrets,
    pub frame: Frame,
}

impl<'r, R> Builder<'r, R> {
    pub fn new(rows: &'r [R], secrets: Secrets) -> Self {
        Self { rows, secrets, frame: Frame::default() }
    }

    pub fn column<T>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        kind: fn(Vec<T>) -> Values,
        cell: impl FnMut(&'r R) -> T,
    ) {
        self.frame.columns.push(Column { name: name.into(), values: kind(self.rows.iter().map(cell).collect()) });
    }

    /// Ids and paths repeat from row to row, so a run of one text is cleaned and kept once.
    pub fn text<T: AsRef<str>>(&mut self, name: &'static str, cell: impl Fn(&'r R) -> Option<T>) {
        let secrets = self.secrets;
        let mut last: Option<(T, Arc<str>)> = None;
        self.column(name, Values::Text, |row| {
            let text = cell(row)?;
            last.take_if(|(seen, _)| seen.as_ref() != text.as_ref());
            let (_, clean) = last.get_or_insert_with(|| {
                let clean = secrets.clean(text.as_ref()).into();
                (text, clean)
            });
            Some(clean.clone())
        });
    }

    /// The name of an enum's variant.
    pub fn word<T: ToString>(&mut self, name: &'static str, cell: impl Fn(&'r R) -> T) {
        self.column(name, Values::Text, |row| Some(cell(row).to_string().into()));
    }

    /// The start of a text, on one line.
    pub fn opening<T: AsRef<str>>(&mut self, name: &'static str, cell: impl Fn(&'r R) -> Option<T>) {
        let secrets = self.secrets;
        self.column(name, Values::Text, |row| {
            let text = cell(row)?;
            let text = text.as_ref().trim_start();
            let start = &text[..text.floor_char_boundary(MASKED_BYTES)];
            Some(excerpt(&secrets.clean(start), OPENING_LENGTH).into())
        });
    }

    pub fn json(&mut self, name: &'static str, cell: impl Fn(&'r R) -> Option<Value>) {
        let secrets = self.secrets;
        self.column(name, Values::Text, |row| {
            let mut value = cell(row)?;
            secrets.value(&mut value);
            Some(defuse(&value.to_string()).into())
        });
    }
}
