use std::cmp::Reverse;

use obstrace_core::PromptTree;
use obstrace_core::tree::{Ended, Origin, Summary, short_id};
use serde_json::json;

use crate::Exit;
use crate::output::{self, DIM, Format, PLAIN, Table, show};
use crate::reading::Reading;

const DEFAULT_ROWS: usize = 30;
/// Below this width the counts give way to the prompt's words.
const ROOM_FOR_ALL: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// Only prompts where this text occurs, in any case: in the prompt, an answer or a call's input
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only prompts that called this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only prompts with a tool error or an API error
    #[arg(long)]
    errors: bool,
    /// How many to show; 0 for all [default: 30 as text, all as JSON]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let traces = self.reading.open()?;
        let scan =
            self.reading.scan(&traces, || traces.map(|prompt| self.matches(prompt).then(|| prompt.summary())))?;
        let mut rows: Vec<Summary> = scan.found.into_iter().flatten().rev().collect();
        rows.sort_by_key(|row| Reverse(row.time));
        let total = rows.len();
        match self.limit.or((self.format == Format::Text).then_some(DEFAULT_ROWS)) {
            None | Some(0) => {}
            Some(limit) => rows.truncate(limit),
        }
        if self.format == Format::Json {
            output::print_json(json!({"prompts": rows}), &scan.problems, self.reading.secrets())?;
            return Ok(Exit::Fine);
        }

        let mut page = self.reading.page();
        let columns = ["prompt", "time", "project", ">calls", ">errors", ">took", ">tokens", "opening words"];
        let shown = |column: usize| page.width >= ROOM_FOR_ALL || ![2, 6].contains(&column);
        let mut table = Table::new(
            &(0..).zip(columns).filter(|&(index, _)| shown(index)).map(|(_, name)| name).collect::<Vec<_>>(),
        );
        for row in &rows {
            let cells = (0..).zip(cells(row)).filter(|&(index, _)| shown(index)).map(|(_, cell)| cell);
            table.row(if row.origin == Origin::Typed { PLAIN } else { DIM }, cells.collect::<Vec<_>>());
        }
        if rows.is_empty() {
            page.line(PLAIN, "No prompt matches.")
        } else {
            page.table(table)
        }
        if total > rows.len() {
            page.line(DIM, &format!("the newest {} of {total}; --limit 0 shows all", rows.len()));
        }
        let newest = rows.iter().find(|row| row.origin == Origin::Typed).or(rows.first());
        page.finish(
            &scan.problems,
            newest.map(|row| self.reading.command(&["diverge", "--prompt-id", short_id(&row.prompt_id)])),
        )?;
        Ok(Exit::Fine)
    }

    fn matches(&self, tree: &PromptTree) -> bool {
        let called = |name: &String| {
            tree.calls()
                .any(|(_, call)| [&*call.name, call.short_name()].iter().any(|own| own.eq_ignore_ascii_case(name)))
        };
        let mentions = |text: String| {
            let input = |call: &obstrace_core::tree::Call| call.arguments().to_string();
            tree.events().any(|event| {
                std::iter::once(event.headline())
                    .chain(event.call().map(input))
                    .any(|words| words.to_lowercase().contains(&text))
            })
        };
        (!self.errors || tree.ended == Ended::ApiError || tree.calls().any(|(_, call)| call.is_error))
            && self.tool.as_ref().is_none_or(called)
            && self.grep.as_deref().map(str::to_lowercase).is_none_or(mentions)
    }
}

fn cells(row: &Summary) -> [String; 8] {
    let ended = Some(row.ended)
        .filter(|ended| !matches!(ended, Ended::Completed | Ended::Unknown))
        .map(|ended| format!("[{ended}] "));
    let origin = Some(row.origin)
        .filter(|origin| !matches!(origin, Origin::Typed | Origin::Unknown))
        .map(|origin| format!("[{origin}] "));
    [
        short_id(&row.prompt_id).to_owned(),
        show::time(row.time),
        show::project(row.project.as_deref()),
        row.tool_calls.to_string(),
        row.tool_errors.to_string(),
        show::millis(row.wall_ms),
        show::tokens(row.usage),
        [ended, origin, Some(row.text.clone().unwrap_or_else(|| "(not recorded)".to_owned()))]
            .into_iter()
            .flatten()
            .collect(),
    ]
}
