mod event;
mod tree;

use anyhow::Context;
use obstrace_core::PromptTree;
use obstrace_core::diverge::judge::{DEFAULT_BUDGET, digest};
use obstrace_core::tree::{Event, Source};
use serde_json::{Value, json};

use crate::Exit;
use crate::output;
use crate::reading::Reading;

#[derive(clap::Args)]
pub struct Args {
    /// Show this one event in full
    #[arg(long, short, value_name = "N")]
    event: Option<u32>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// The source records as they were written, credentials included
    Raw,
    /// What `obs diverge --judge` shows its judge
    Digest,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let traces = self.reading.open()?;
        let scan = self.reading.scan(&traces, || traces.prompts())?;
        anyhow::ensure!(!scan.found.is_empty(), "no prompt matches\n`obs list` shows the prompts");
        anyhow::ensure!(
            self.event.is_none() || scan.found.len() == 1,
            "--event needs --prompt-id, as each prompt has its own numbers"
        );
        let chosen = scan
            .found
            .iter()
            .map(|prompt| Ok((&**prompt, self.events(prompt)?)))
            .collect::<anyhow::Result<Vec<_>>>()?;
        match self.format {
            Format::Json => {
                let prompts: Vec<_> = chosen.iter().map(|(tree, events)| as_json(tree, events)).collect();
                output::print_json(json!({"prompts": prompts}), &scan.problems, self.reading.secrets())?;
            }
            Format::Raw => chosen.iter().try_for_each(|(_, events)| output::print(&records(events)))?,
            Format::Digest => {
                let digests: Vec<_> =
                    scan.found.iter().map(|prompt| digest(prompt, DEFAULT_BUDGET, self.reading.secrets())).collect();
                output::print(digests.join("\n").as_bytes())?;
            }
            Format::Text => {
                let mut page = self.reading.page();
                for (index, (tree, events)) in chosen.iter().enumerate() {
                    if index > 0 {
                        page.blank();
                    }
                    if self.event.is_some() {
                        event::draw(&mut page, tree, events[0])
                    } else {
                        tree::draw(&mut page, tree)
                    }
                }
                page.finish(&scan.problems, chosen.last().map(|(tree, _)| self.reading.command_on("diverge", tree)))?;
            }
        }
        Ok(Exit::Fine)
    }

    fn events<'t>(&self, tree: &'t PromptTree) -> anyhow::Result<Vec<&'t Event>> {
        let Some(n) = self.event else { return Ok(tree.events().collect()) };
        Ok(vec![
            tree.event(n)
                .with_context(|| format!("there is no event {n}; this prompt has 1 to {}", tree.events().len()))?,
        ])
    }
}

fn as_json(tree: &PromptTree, events: &[&Event]) -> Value {
    let mut prompt = json!(tree.summary());
    prompt["formats"] = json!(tree.formats);
    prompt["blind_spots"] = json!(tree.blind_spots());
    prompt["events"] = events.iter().map(|event| json!(tree.view(event))).collect();
    prompt
}

/// Each record once, in the order of its file.
fn records(events: &[&Event]) -> Vec<u8> {
    let mut sources: Vec<&Source> = events.iter().flat_map(|event| &event.sources).collect();
    sources.sort_by_key(|source| (&source.file, source.line, source.record().as_ptr()));
    sources.dedup_by_key(|source| source.record().as_ptr());
    sources.iter().flat_map(|source| [source.record(), b"\n"]).collect::<Vec<_>>().concat()
}
