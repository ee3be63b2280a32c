use ratatui::crossterm::event::KeyCode;

/// The text after `/`.
#[derive(Clone, Default)]
pub struct Search {
    pub text: String,
    pub is_typing: bool,
    has_failed: bool,
}

/// What a key meant to the search.
pub enum Request {
    /// The key was not for it.
    None,
    Edited,
    Next,
    Previous,
}

impl Search {
    pub fn key(&mut self, key: KeyCode) -> Request {
        self.has_failed = false;
        match (self.is_typing, key) {
            (false, KeyCode::Char('/')) => *self = Self { is_typing: true, ..Self::default() },
            (false, KeyCode::Char('n')) => return Request::Next,
            (false, KeyCode::Char('N')) => return Request::Previous,
            (false, _) => return Request::None,
            (true, KeyCode::Enter) => {
                self.is_typing = false;
                return Request::Next;
            }
            (true, KeyCode::Esc) => *self = Self::default(),
            (true, KeyCode::Backspace) => drop(self.text.pop()),
            (true, KeyCode::Char(letter)) => self.text.push(letter),
            (true, _) => {}
        }
        Request::Edited
    }

    pub fn matches(&self, text: &str) -> bool {
        !self.text.is_empty() && text.to_lowercase().contains(&self.text.to_lowercase())
    }

    /// The match that `request` asks for, going round from `at` among `count` items, or else `at`.
    pub fn find(&mut self, request: Request, at: usize, count: usize, text: impl Fn(usize) -> String) -> usize {
        let step = match request {
            Request::Next if !self.text.is_empty() => 1,
            Request::Previous if !self.text.is_empty() => count - 1,
            _ => return at,
        };
        let found = (1..=count).map(|steps| (at + steps * step) % count).find(|&index| self.matches(&text(index)));
        self.has_failed = found.is_none();
        found.unwrap_or(at)
    }

    /// What the bottom line shows in place of the keys.
    pub fn status(&self) -> Option<String> {
        let failure = self.has_failed.then(|| format!("not found: {}", self.text));
        failure.or_else(|| self.is_typing.then(|| format!("/{}▏", self.text)))
    }
}
