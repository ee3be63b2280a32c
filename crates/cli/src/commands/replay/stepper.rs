//! One prompt, a step at a time: the steps of one thread beside the step in view.

use std::ops::ControlFlow;

use obstrace_core::tree::{Event, Step};
use obstrace_core::walk::{Role, Walk, is_trouble, one_line};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, Padding};

use super::pager::Pager;
use super::screen::{View, moved, styled, window, wrapped};
use super::search::{Request, Search};
use super::text;
use crate::output::{BOLD, DIM, PLAIN, cut, show};

/// From this width on the two panes lie side by side.
const ROOM_FOR_TWO: u16 = 110;

const KEYS: &str = "\
j k  ↓ ↑      next and previous step; space and b by the page, g and G to the ends
d             the first divergence
e             its evidence; again for the next piece
m             the next marked or failed step
enter  l  →   enter a subagent
h  ←  esc     leave it; from the main thread, back to the prompts
v  enter      view the step's payloads in full
/  n  N       search all steps and payloads; the next and the previous match
q             quit";

pub struct Stepper {
    walk: Walk,
    /// The `n` of the step in view.
    at: u32,
    has_picker: bool,
    height: u16,
    search: Search,
    pager: Option<Pager>,
    message: Option<String>,
}

impl Stepper {
    /// Opens on the first divergence.
    pub fn new(walk: Walk, has_picker: bool) -> Self {
        let at = walk.verdict.first.as_ref().map_or(1, |first| first.event);
        Self { walk, at, has_picker, height: 0, search: Search::default(), pager: None, message: None }
    }

    fn event(&self, n: u32) -> &Event {
        self.walk.prompt.event(n).expect("a step of this prompt")
    }

    /// The steps of the thread in view, and the place of the current one among them.
    fn thread(&self) -> (Vec<&Event>, usize) {
        let thread = self.event(self.at).thread;
        let steps: Vec<_> = self.walk.prompt.events().filter(|event| event.thread == thread).collect();
        let place = steps.partition_point(|event| event.n < self.at);
        (steps, place)
    }

    /// The first step of the subagent that the current step is, or started.
    fn entrance(&self) -> Option<u32> {
        let event = self.event(self.at);
        let children = self.walk.prompt.children(event).into_iter().filter(|_| event.call().is_some());
        let agent = children.chain([event]).find(|event| matches!(event.step, Step::Agent(_)))?;
        (self.walk.last_below(agent) > agent.n).then_some(agent.n + 1)
    }

    /// Goes to the next step that is wanted, starting over at the end.
    fn jump(&mut self, what: &str, is_wanted: impl Fn(&Walk, &Event) -> bool) {
        let wanted = self.walk.prompt.events().filter(|event| is_wanted(&self.walk, event));
        match wanted.min_by_key(|event| (event.n <= self.at, event.n)) {
            Some(event) => self.at = event.n,
            None => self.message = Some(format!("this prompt has no {what}")),
        }
    }

    /// Evidence in an earlier prompt has no step here, so it is quoted.
    fn jump_to_evidence(&mut self) {
        let evidence = self.walk.verdict.first.as_ref().map(|first| first.evidence.clone()).unwrap_or_default();
        let (own, earlier): (Vec<_>, Vec<_>) =
            evidence.iter().partition(|piece| piece.prompt_id == self.walk.prompt.id);
        self.jump("evidence to show", |_, event| own.iter().any(|piece| piece.n == event.n));
        if let Some(piece) = earlier.first() {
            let id = obstrace_core::tree::short_id(&piece.prompt_id);
            self.message =
                Some(one_line(self.walk.secrets, &format!("evidence in prompt {id} #{}: {}", piece.n, piece.quote)));
        }
    }

    fn command(&mut self, key: KeyCode) -> ControlFlow<Option<()>> {
        let thread = self.event(self.at).thread;
        match (key, self.entrance()) {
            (KeyCode::Enter | KeyCode::Right | KeyCode::Char('l'), Some(first)) => self.at = first,
            (KeyCode::Enter | KeyCode::Char('v'), _) => {
                let lines = text::in_context(&self.walk, self.event(self.at), None);
                self.pager = Some(Pager::new(lines, self.search.clone()));
            }
            (KeyCode::Esc | KeyCode::Left | KeyCode::Backspace | KeyCode::Char('h'), _) => match thread {
                1 if self.has_picker => return ControlFlow::Break(None),
                1 => {}
                agent => self.at = agent,
            },
            (KeyCode::Char('d'), _) => {
                self.jump("first divergence", |walk, event| {
                    walk.marks(event.n).iter().any(|mark| mark.role == Role::First)
                });
            }
            (KeyCode::Char('e'), _) => self.jump_to_evidence(),
            (KeyCode::Char('m'), _) => {
                self.jump("marked or failed step", |walk, event| is_trouble(event) || !walk.marks(event.n).is_empty());
            }
            (KeyCode::Char('?'), _) => {
                self.pager =
                    Some(Pager::new(KEYS.lines().map(|line| (PLAIN, line.to_owned())).collect(), Search::default()));
            }
            _ => {
                let (steps, place) = self.thread();
                self.at = steps[moved(key, place, steps.len(), self.height).unwrap_or(place)].n;
            }
        }
        ControlFlow::Continue(())
    }

    fn heading(&self) -> Text<'static> {
        let (walk, thread) = (&self.walk, self.event(self.at).thread);
        let within = |n| {
            let line = walk.line(self.event(n));
            if n == 1 { line.what } else { format!("› #{n} {}: {}", line.label, line.what) }
        };
        let title = format!("prompt {} {}", one_line(walk.secrets, walk.prompt.short_id()), within(thread));
        let (style, verdict) = text::verdict(walk);
        Text::from(vec![Line::styled(title, styled(BOLD)), Line::styled(verdict, styled(style))])
    }

    fn row(&self, event: &Event, depth: u32, width: u16) -> Line<'static> {
        let line = self.walk.line(event);
        let role = self.walk.marks(event.n).first().map(|mark| mark.role);
        let mut note = role.map(|role| format!(" <- {}", role.label())).unwrap_or_default();
        if matches!(event.step, Step::Agent(_)) {
            note = format!(" [{} steps]{note}", self.walk.last_below(event) - event.n);
        } else if let Some(call) = event.call().filter(|_| is_trouble(event)) {
            note = format!(" {}{note}", call.outcome);
        }
        let (cursor, indent) = (if event.n == self.at { '>' } else { ' ' }, 2 * (event.depth - depth) as usize);
        let words = format!("{cursor}{:>4} {:indent$}{} {}", event.n, "", line.label, line.what);
        let style = if line.is_aside { DIM } else { show::style(event) };
        let row = Line::from(vec![
            Span::styled(cut(&words, usize::from(width).saturating_sub(note.len())), styled(style)),
            Span::styled(note, styled(role.map_or(style, text::role_style))),
        ]);
        if event.n == self.at { row.reversed() } else { row }
    }
}

impl View for Stepper {
    type Answer = ();

    fn draw(&mut self, frame: &mut Frame, area: Rect) {
        if let Some(pager) = &mut self.pager {
            return pager.draw(frame, area);
        }
        let [top, panes] = Layout::vertical([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
        let rule = |side| Block::new().borders(side).border_style(styled(DIM));
        frame.render_widget(rule(Borders::BOTTOM), top);
        frame.render_widget(self.heading(), top);
        let (layout, border) = if area.width >= ROOM_FOR_TWO {
            (Layout::horizontal([Constraint::Fill(1); 2]), rule(Borders::LEFT).padding(Padding::left(1)))
        } else {
            (Layout::vertical([Constraint::Fill(1), Constraint::Fill(2)]), rule(Borders::TOP))
        };
        let [list, pane] = layout.areas(panes);
        self.height = list.height;
        let (steps, place) = self.thread();
        let rows = steps[window(place, steps.len(), list.height)].iter();
        frame.render_widget(Text::from_iter(rows.map(|event| self.row(event, steps[0].depth, list.width))), list);

        let inner = border.inner(pane);
        let mut rows = wrapped(&text::in_context(&self.walk, steps[place], Some(inner.height.into())), inner.width);
        if rows.len() > inner.height.into() {
            rows.truncate(inner.height.saturating_sub(1).into());
            rows.push(Line::from("… v shows the rest").dim());
        }
        frame.render_widget(border, pane);
        frame.render_widget(Text::from(rows), inner);
    }

    fn status(&self) -> String {
        let keys = || {
            let keys = [
                (true, "j k step"),
                (self.entrance().is_some(), "l enter"),
                (self.has_picker || self.event(self.at).thread > 1, "h back"),
                (self.walk.verdict.first.is_some(), "d divergence  e evidence"),
                (true, "v view  / search  ? keys  q quit"),
            ];
            keys.into_iter().filter_map(|(applies, keys)| applies.then_some(keys)).collect::<Vec<_>>().join("  ")
        };
        self.pager.as_ref().map(Pager::status).or(self.search.status()).or(self.message.clone()).unwrap_or_else(keys)
    }

    fn key(&mut self, key: KeyCode) -> ControlFlow<Option<()>> {
        self.message = None;
        if self.pager.is_some() {
            self.pager.take_if(|pager| !pager.key(key));
            return ControlFlow::Continue(());
        }
        let request = self.search.key(key);
        if let Request::None = request {
            return self.command(key);
        }
        let events: Vec<_> = self.walk.prompt.events().collect();
        let text = |index: usize| {
            let own = text::own(&self.walk, events[index], None).into_iter().map(|(_, line)| line);
            own.chain([text::title(&self.walk, events[index])]).collect::<Vec<_>>().join("\n")
        };
        self.at = events[self.search.find(request, self.at as usize - 1, events.len(), text)].n;
        ControlFlow::Continue(())
    }

    fn takes_q(&self) -> bool {
        self.search.is_typing || self.pager.is_some()
    }
}
