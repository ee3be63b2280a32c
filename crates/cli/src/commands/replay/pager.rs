//! A long text on the whole screen.

use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};

use super::screen::{moved, wrapped};
use super::search::{Request, Search};
use super::text::Lines;

#[derive(Default)]
pub struct Pager {
    lines: Lines,
    /// The lines, wrapped for `area`.
    rows: Vec<Line<'static>>,
    area: Rect,
    top: usize,
    search: Search,
}

impl Pager {
    pub fn new(lines: Lines, search: Search) -> Self {
        Self { lines, search, ..Self::default() }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        if self.area != area || self.rows.is_empty() {
            (self.rows, self.area) = (wrapped(&self.lines, area.width), area);
            self.top = self.top.min(self.rows.len() - 1);
        }
        let rows = self.rows[self.top..].iter().take(area.height.into()).cloned();
        let rows = rows.map(|row| if self.search.matches(&row.to_string()) { row.reversed() } else { row });
        frame.render_widget(Text::from_iter(rows), area);
    }

    pub fn status(&self) -> String {
        let last = self.rows.len().min(self.top + usize::from(self.area.height));
        let keys = || format!("{}-{last} of {}  j k space b scroll  / search  q back", self.top + 1, self.rows.len());
        self.search.status().unwrap_or_else(keys)
    }

    /// Whether it stays open.
    pub fn key(&mut self, key: KeyCode) -> bool {
        let (count, height) = (self.rows.len(), self.area.height);
        match (self.search.key(key), key) {
            (Request::None, KeyCode::Esc | KeyCode::Enter | KeyCode::Left | KeyCode::Char('q' | 'v' | 'h')) => {
                return false;
            }
            (Request::None, _) => {
                self.top = moved(key, self.top, count.saturating_sub(height.into()) + 1, height).unwrap_or(self.top);
            }
            (request, _) => self.top = self.search.find(request, self.top, count, |row| self.rows[row].to_string()),
        }
        true
    }
}
