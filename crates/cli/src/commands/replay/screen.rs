//! The terminal, taken over for a while and given back on every exit.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;

use anstyle::Effects;
use ratatui::crossterm::event::{self, KeyCode, KeyModifiers};
use ratatui::crossterm::{cursor, execute};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Modifier, Style, Stylize};
use ratatui::text::Line;
use ratatui::{DefaultTerminal, Frame};

use super::text::Lines;
use crate::output::wrap;

/// Something that fills the screen until a key ends it.
pub trait View {
    type Answer;
    fn draw(&mut self, frame: &mut Frame, area: Rect);
    /// The bottom line: keys, a search, or a message.
    fn status(&self) -> String;
    fn key(&mut self, key: KeyCode) -> ControlFlow<Option<Self::Answer>>;
    /// Whether `q` is text or closes a part of the view, and so does not quit.
    fn takes_q(&self) -> bool;
}

pub struct Screen {
    terminal: DefaultTerminal,
    has_quit: bool,
}

pub fn is_available() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

impl Screen {
    /// Ratatui also gives the terminal back before a panic is printed.
    pub fn open() -> io::Result<Self> {
        #[cfg(unix)]
        restore_on_signals()?;
        Ok(Self { terminal: ratatui::try_init().inspect_err(|_| restore())?, has_quit: false })
    }

    /// The view's answer; `None` if it has none or the user has quit.
    pub fn show<V: View>(&mut self, view: &mut V) -> io::Result<Option<V::Answer>> {
        while !self.has_quit {
            self.terminal.draw(|frame| {
                let [area, bottom] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
                view.draw(frame, area);
                frame.render_widget(Line::from(format!(" {}", view.status())).reversed(), bottom);
            })?;
            let Some(key) = event::read()?.as_key_press_event() else { continue };
            match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
                (KeyCode::Char('c'), true) => self.has_quit = true,
                (KeyCode::Char('q'), false) if !view.takes_q() => self.has_quit = true,
                #[cfg(unix)]
                (KeyCode::Char('z'), true) => {
                    restore();
                    signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
                    self.terminal = ratatui::try_init()?;
                }
                (_, true) => {}
                (code, false) => {
                    if let ControlFlow::Break(answer) = view.key(code) {
                        return Ok(answer);
                    }
                }
            }
        }
        Ok(None)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let _ = ratatui::try_restore();
    let _ = execute!(io::stdout(), cursor::Show);
}

/// On a thread of its own, since reading a key never returns once the terminal has hung up.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _no_more_drawing = io::stdout().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Where a key leads from `at` among `count` rows, if it is one that moves.
pub fn moved(key: KeyCode, at: usize, count: usize, page: u16) -> Option<usize> {
    let to = match key {
        KeyCode::Down | KeyCode::Char('j') => at + 1,
        KeyCode::Up | KeyCode::Char('k') => at.saturating_sub(1),
        KeyCode::PageDown | KeyCode::Char(' ') => at + usize::from(page),
        KeyCode::PageUp | KeyCode::Char('b') => at.saturating_sub(page.into()),
        KeyCode::Home | KeyCode::Char('g') => 0,
        KeyCode::End | KeyCode::Char('G') => count,
        _ => return None,
    };
    Some(to.min(count.saturating_sub(1)))
}

/// The rows to draw, with `at` in the middle where there are enough.
pub fn window(at: usize, count: usize, height: u16) -> std::ops::Range<usize> {
    let height = usize::from(height);
    let top = at.saturating_sub(height / 2).min(count.saturating_sub(height));
    top..count.min(top + height)
}

pub fn styled(style: anstyle::Style) -> Style {
    let mut own = Style::new();
    if let Some(anstyle::Color::Ansi(colour)) = style.get_fg_color() {
        own = own.fg(Color::Indexed(colour as u8));
    }
    let effects =
        [(Effects::BOLD, Modifier::BOLD), (Effects::DIMMED, Modifier::DIM), (Effects::UNDERLINE, Modifier::UNDERLINED)];
    own.add_modifier(
        effects.into_iter().filter(|pair| style.get_effects().contains(pair.0)).map(|pair| pair.1).collect(),
    )
}

/// Rows of at most `width` columns. An indented line keeps its indent on each.
pub fn wrapped(lines: &Lines, width: u16) -> Vec<Line<'static>> {
    let rows = lines.iter().flat_map(|(style, line)| {
        let (indent, line) = line.split_at(if line.starts_with("  ") { 2 } else { 0 });
        let rows = wrap(line, usize::from(width).saturating_sub(indent.len()).max(2));
        rows.into_iter().map(move |row| Line::styled(format!("{indent}{row}"), styled(*style)))
    });
    rows.collect()
}
