//! The list of prompts to choose from.

use std::ops::ControlFlow;

use obstrace_core::Prompt;
use obstrace_core::diverge::Kind;
use obstrace_core::text::{Secrets, plural};
use obstrace_core::tree::{Summary, short_id};
use obstrace_core::walk::one_line;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Row, Table, TableState};

use super::screen::{View, moved, styled, window};
use super::search::{Request, Search};
use crate::output::{BAD, PLAIN, show};

/// Below this width the time and the project give way to the prompt's words.
const ROOM_FOR_ALL: u16 = 100;

pub struct Choice {
    pub summary: Summary,
    pub diverged: Option<Kind>,
    /// Kept where that costs no memory.
    pub prompt: Option<Prompt>,
}

pub struct Picker {
    cells: Vec<[String; 6]>,
    /// The indices of the rows that the search leaves.
    shown: Vec<usize>,
    at: usize,
    height: u16,
    search: Search,
}

impl Picker {
    pub fn new(choices: &[Choice], secrets: Secrets) -> Self {
        let cells = |Choice { summary, diverged, .. }: &Choice| {
            let cells = [
                short_id(&summary.prompt_id).to_owned(),
                show::time(summary.time),
                show::project(summary.project.as_deref()),
                summary.tool_calls.to_string(),
                diverged.map(|kind| kind.to_string()).unwrap_or_default(),
                summary.text.clone().unwrap_or_else(|| "(not recorded)".to_owned()),
            ];
            cells.map(|cell| one_line(secrets, &cell))
        };
        let (cells, shown) = (choices.iter().map(cells).collect(), (0..choices.len()).collect());
        Self { cells, shown, at: 0, height: 0, search: Search::default() }
    }
}

impl View for Picker {
    type Answer = usize;

    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        self.height = area.height.saturating_sub(1);
        let window = window(self.at, self.shown.len(), self.height);
        let mut state = TableState::new().with_selected(self.at - window.start);
        let rows = self.shown[window].iter().map(|&index| &self.cells[index]);
        let rows =
            rows.map(|cells| Row::new(cells.clone()).style(styled(if cells[4].is_empty() { PLAIN } else { BAD })));
        let wide = u16::from(area.width >= ROOM_FOR_ALL);
        let widths = [9, 17 * wide, 14 * wide, 5, 16].map(Constraint::Length).into_iter().chain([Constraint::Fill(1)]);
        let header = Row::new(["prompt", "time", "project", "calls", "divergence", "opening words"]);
        let table = Table::new(rows, widths).header(header.style(Style::new().dim()));
        frame.render_stateful_widget(
            table.row_highlight_style(Style::new().reversed()).highlight_symbol("> "),
            area,
            &mut state,
        );
    }

    fn status(&self) -> String {
        let count = plural(self.shown.len(), "prompt");
        let filter =
            if self.search.text.is_empty() { String::new() } else { format!(" with \"{}\"", self.search.text) };
        self.search.status().unwrap_or_else(|| format!("{count}{filter}  j k move  enter open  / search  q quit"))
    }

    fn key(&mut self, key: KeyCode) -> ControlFlow<Option<usize>> {
        match (self.search.key(key), key) {
            (Request::None, KeyCode::Enter | KeyCode::Right | KeyCode::Char('l')) if !self.shown.is_empty() => {
                return ControlFlow::Break(Some(self.shown[self.at]));
            }
            (Request::None, KeyCode::Esc) => (self.search, self.at) = (Search::default(), 0),
            (Request::None, _) => self.at = moved(key, self.at, self.shown.len(), self.height).unwrap_or(self.at),
            (Request::Edited, _) => self.at = 0,
            _ => {}
        }
        let fits = |&index: &usize| self.search.text.is_empty() || self.search.matches(&self.cells[index].join(" "));
        self.shown = (0..self.cells.len()).filter(fits).collect();
        ControlFlow::Continue(())
    }

    fn takes_q(&self) -> bool {
        self.search.is_typing
    }
}
