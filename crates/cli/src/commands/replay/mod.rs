mod pager;
mod picker;
mod screen;
mod search;
mod stepper;
mod text;

use std::cmp::Reverse;

use anyhow::Context;
use obstrace_core::diverge::Checker;
use obstrace_core::text::plural;
use obstrace_core::tree::{Origin, Summary};
use obstrace_core::walk::Walk;
use obstrace_core::{Problems, Prompt, Selection, Traces};

use crate::Exit;
use crate::output::{DIM, PLAIN};
use crate::reading::Reading;
use picker::{Choice, Picker};
use screen::Screen;
use stepper::Stepper;

/// Of each payload, where there is no terminal to ask for more.
const PRINTED_LINES: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Print the steps with their payloads uncut, even on a terminal
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let (checker, traces) = (Checker::new(&self.reading.config()?)?, self.reading.open()?);
        let is_interactive = !self.full && screen::is_available();
        let list = |prompt: &Prompt| Choice {
            summary: prompt.summary(),
            diverged: is_interactive.then(|| checker.check(prompt).first).flatten().map(|first| first.kind),
            prompt: traces.is_one_family().then(|| prompt.clone()),
        };
        let scan = self.reading.scan(&traces, || traces.map(list))?;
        let mut choices = scan.found;
        anyhow::ensure!(!choices.is_empty(), "no prompt to replay\n`obs list` shows the prompts");
        let open = |choice: &Choice| {
            let prompt = choice.prompt.clone().map_or_else(|| self.reread(&traces, &choice.summary), Ok)?;
            let verdict = checker.check(&prompt);
            Ok(Walk::new(prompt, verdict, self.reading.secrets()))
        };
        if !is_interactive {
            self.print(&choices, open, &scan.problems)?;
        } else if let [only] = &choices[..] {
            Screen::open()?.show(&mut Stepper::new(open(only)?, false))?;
        } else {
            choices.reverse();
            choices.sort_by_key(|choice| Reverse(choice.summary.time));
            let (mut screen, mut picker) = (Screen::open()?, Picker::new(&choices, self.reading.secrets()));
            while let Some(index) = screen.show(&mut picker)? {
                screen.show(&mut Stepper::new(open(&choices[index])?, true))?;
            }
        }
        Ok(Exit::Fine)
    }

    /// Reads only the files that can hold the prompt; standard input has none to name.
    fn reread(&self, traces: &Traces, wanted: &Summary) -> anyhow::Result<Prompt> {
        let families = traces.files().into_iter().filter(|files| files.iter().any(|file| file == &wanted.file));
        let has_stdin = self.reading.paths.iter().any(|path| path == "-");
        let mut files: Vec<_> = families.flatten().filter(|_| !has_stdin).collect();
        files.sort();
        files.dedup();
        let own = (!files.is_empty()).then(|| Traces::open(files, Selection::default())).transpose()?;
        let find = |prompt: &Prompt| {
            (prompt.id == wanted.prompt_id && prompt.summary().file == wanted.file).then(|| prompt.clone())
        };
        let found = own.as_ref().unwrap_or(traces).map(find)?.found.into_iter().flatten().next();
        found.with_context(|| format!("prompt {} is no longer in {}", wanted.prompt_id, wanted.file))
    }

    /// Every prompt of one session, but of many sessions only the last.
    fn print(
        &self,
        choices: &[Choice],
        open: impl Fn(&Choice) -> anyhow::Result<Walk>,
        problems: &Problems,
    ) -> anyhow::Result<()> {
        let last = choices.iter().max_by_key(|choice| (choice.summary.origin == Origin::Typed, choice.summary.time));
        let shown: Vec<_> = if choices[0].prompt.is_some() { choices.iter().collect() } else { Vec::from_iter(last) };
        let (mut page, mut next) = (self.reading.page(), None);
        if shown.len() < choices.len() {
            page.line(
                DIM,
                &format!("the last of {}; choose another with --prompt-id", plural(choices.len(), "prompt")),
            );
        }
        for choice in shown {
            let walk = open(choice)?;
            if next.is_some() {
                page.blank();
            }
            page.heading(&walk.prompt);
            let (style, verdict) = text::verdict(&walk);
            page.block(style, 0, &verdict);
            for event in walk.prompt.events() {
                let indent = 2 * event.depth.min(10) as usize;
                page.blank();
                page.block(PLAIN.bold(), indent, &text::title(&walk, event));
                for (style, line) in text::own(&walk, event, (!self.full).then_some(PRINTED_LINES)) {
                    page.block(style, indent + 2, &line);
                }
            }
            page.blind_spots(&walk.verdict.blind_spots);
            next = Some(
                self.reading.command_on(if walk.verdict.first.is_some() { "resume" } else { "report" }, &walk.prompt),
            );
        }
        Ok(page.finish(problems, next)?)
    }
}
