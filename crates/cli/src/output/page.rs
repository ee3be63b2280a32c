use std::fmt::Write as _;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use obstrace_core::Problems;
use obstrace_core::text::Secrets;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const NOTE: Style = AnsiColor::Yellow.on_default();

const DEFAULT_WIDTH: usize = 120;

/// Text for a terminal. Whatever is added is masked, defused and fitted to the width.
pub struct Page {
    text: String,
    pub width: usize,
    pub secrets: Secrets,
}

impl Page {
    pub fn new(secrets: Secrets) -> Self {
        let terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let width = terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(DEFAULT_WIDTH);
        Self { text: String::new(), width: width.max(40), secrets }
    }

    fn clean(&self, text: &str) -> String {
        self.secrets.clean(text).replace('\t', "    ")
    }

    /// Safe text on one line, at most `width` columns wide.
    pub fn cell(&self, text: &str, width: usize) -> String {
        // Masking a whole payload to show one line of it would be slow; a credential is shorter than this margin.
        let start = &text[..text.floor_char_boundary(width * 4 + 4096)];
        cut(&self.clean(start).replace('\n', " "), width)
    }

    pub fn line(&mut self, style: Style, text: &str) {
        self.push(style, &self.cell(text, self.width));
    }

    /// A line that must not be cut, such as a command to copy.
    pub fn whole_line(&mut self, text: &str) {
        self.push(PLAIN, &self.clean(text).replace('\n', " "));
    }

    /// All of `text`, wrapped, with each line indented.
    pub fn block(&mut self, style: Style, indent: usize, text: &str) {
        for line in self.clean(text).lines() {
            for row in wrap(line, self.width.saturating_sub(indent).max(20)) {
                self.push(style, format!("{:indent$}{row}", "").trim_end());
            }
        }
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    /// `text` must be safe already.
    pub(super) fn push(&mut self, style: Style, text: &str) {
        // In the log of a CI job, `::name::` at the start of a line and `##[name]` anywhere are commands to the runner.
        let text = text.replace("##[", "## [");
        let is_command = text.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::"));
        let text = if is_command { text.replacen("::", ": :", 1) } else { text };
        let _ = writeln!(self.text, "{style}{text}{style:#}");
    }

    /// What was skipped or guessed, if anything was.
    pub fn problems(&mut self, problems: &Problems) {
        let counts: Vec<_> = problems
            .counts()
            .map(|(problem, count)| format!("{} {count}", problem.to_string().replace('_', " ")))
            .collect();
        if !counts.is_empty() {
            self.block(DIM, 0, &format!("skipped or guessed: {}", counts.join(", ")));
        }
    }

    /// Closes with what was skipped or guessed and the command to try next, and prints.
    pub fn finish(mut self, problems: &Problems, next: Option<String>) -> io::Result<()> {
        if problems.counts().next().is_some() || next.is_some() {
            self.blank();
        }
        self.problems(problems);
        if let Some(next) = next {
            self.whole_line(&format!("next: {next}"));
        }
        self.print()
    }

    /// With colour only on a terminal.
    pub fn print(self) -> io::Result<()> {
        match anstream::AutoStream::choice(&io::stdout()) {
            anstream::ColorChoice::Never => super::print(self.plain().as_bytes()),
            _ => anstream::stdout().write_all(self.text.as_bytes()).or_else(super::unless_closed),
        }
    }

    pub fn print_to_stderr(self) {
        let _ = anstream::stderr().write_all(self.text.as_bytes());
    }

    /// The text without colour.
    pub fn plain(&self) -> String {
        anstream::adapter::strip_str(&self.text).to_string()
    }
}

/// The longest start of `text` that takes at most `width` columns.
fn fitting(text: &str, width: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > width
    });
    &text[..end.map_or(text.len(), |(end, _)| end)]
}

pub fn cut(text: &str, width: usize) -> String {
    if text.len() <= width || text.width() <= width {
        text.to_owned()
    } else {
        format!("{}…", fitting(text, width.saturating_sub(1)))
    }
}

/// Breaks at a space where there is one, and anywhere in Japanese.
pub fn wrap(mut line: &str, width: usize) -> Vec<&str> {
    let mut rows = Vec::new();
    loop {
        let row = fitting(line, width);
        if row.len() == line.len() {
            rows.push(row);
            return rows;
        }
        let end = row.rfind(' ').filter(|&space| space > row.len() / 2).map_or(row.len(), |space| space + 1);
        rows.push(&line[..end]);
        line = &line[end..];
    }
}
