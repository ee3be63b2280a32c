mod permissions;
mod tool;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use obstrace_core::diverge::Checker;
use obstrace_core::text::compact;
use obstrace_core::tools::Permissions;
use obstrace_core::tree::Outcome;
use obstrace_core::usage::{Prices, Stats, Totals};
use obstrace_core::{Problem, Prompt, Usage};
use serde_json::json;

use crate::Exit;
use crate::output::{self, BOLD, DIM, Format, PLAIN, Page, Table, show};
use crate::reading::Reading;

const MAX_ROWS: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Show how this tool fares: errors, repeats, empty results, and what they suggest
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let config = self.reading.config()?;
        let (checker, traces) = (Checker::new(&config)?, self.reading.open()?);
        if let Some(name) = &self.tool {
            return tool::run(&self, name, &checker, &traces);
        }
        let count = |prompts: &[Prompt]| {
            let (mut stats, mut permissions) = (Stats::default(), Permissions::default());
            for prompt in prompts {
                stats.add(prompt, &config.prices, &show::ZONE);
                permissions.add(prompt, &checker);
            }
            (stats, permissions)
        };
        let merge = |all: &mut (Stats, Permissions), (stats, permissions)| {
            all.0.merge(stats);
            all.1.merge(permissions);
        };
        let scan = self.reading.scan(&traces, || traces.reduce(count, merge))?;
        let (stats, permissions) = scan.found;
        if self.format == Format::Json {
            let mut body = json!(stats);
            body["totals"]["skipped_lines"] = json!(scan.problems.count(Problem::SkippedLines));
            body["permissions"] = json!(permissions);
            body["prices_date"] = json!(Prices::date());
            output::print_json(body, &scan.problems, self.reading.secrets())?;
            return Ok(Exit::Fine);
        }
        let mut page = self.reading.page();
        draw_totals(&mut page, &stats.totals);
        draw_tools(&mut page, &stats);
        for (name, rows) in [
            ("model", &stats.by_model),
            ("effort", &stats.by_effort),
            ("project", &stats.by_project),
            ("day", &stats.by_day),
        ] {
            draw_groups(&mut page, name, rows);
        }
        permissions::draw(&mut page, &permissions);
        let worst = stats.by_tool.iter().filter(|(_, tool)| tool.errors > 0).max_by_key(|(_, tool)| tool.errors);
        let next = worst.map_or(vec!["durations"], |(name, _)| vec!["stats", "--tool", name]);
        page.finish(&scan.problems, Some(self.reading.command(&next)))?;
        Ok(Exit::Fine)
    }
}

fn tokens(totals: &Totals) -> [String; 4] {
    let counts: [fn(Usage) -> u64; 4] =
        [|u| u.input_tokens, |u| u.output_tokens, |u| u.cache_read_tokens, |u| u.cache_write_tokens];
    counts.map(|count| show::or_unknown(totals.usage.map(count), compact))
}

fn draw_totals(page: &mut Page, totals: &Totals) {
    let Totals { prompts, tool_calls, tool_errors, cost, .. } = totals;
    let requests = show::or_unknown(totals.requests(), |count| count.to_string());
    page.block(
        BOLD,
        0,
        &format!("prompts {prompts} · model requests {requests} · tool calls {tool_calls} · tool errors {tool_errors}"),
    );
    if totals.usage.is_none() {
        return page.line(PLAIN, "tokens and cost: not recorded");
    }
    let [input, output, read, write] = tokens(totals);
    page.block(PLAIN, 0, &format!("tokens: {input} input · {output} output · {read} cache read · {write} cache write"));
    let parts = [
        (cost.recorded_usd > 0.0).then(|| format!("{} recorded", show::dollars(Some(cost.recorded_usd)))),
        (cost.estimated_usd > 0.0)
            .then(|| format!("{} at the list prices of {}", show::dollars(Some(cost.estimated_usd)), Prices::date())),
        (cost.unpriced_tokens > 0).then(|| {
            format!("unknown for {} tokens (add their model's price to obs.toml)", compact(cost.unpriced_tokens))
        }),
    ];
    page.block(
        PLAIN,
        0,
        &format!(
            "cost: {}",
            parts.into_iter().flatten().reduce(|a, b| format!("{a} + {b}")).unwrap_or("$0".to_owned())
        ),
    );
}

fn draw_tools(page: &mut Page, stats: &Stats) {
    let mut rows: Vec<_> = stats.by_tool.iter().collect();
    rows.sort_by_key(|(_, tool)| Reverse(tool.calls));
    let mut table =
        Table::new(&["tool", ">calls", ">ok", ">failed", ">invalid", ">denied", ">interrupted", ">unknown"]);
    for (name, tool) in rows.iter().take(MAX_ROWS) {
        let outcomes =
            [Outcome::Ok, Outcome::Failed, Outcome::Invalid, Outcome::Denied, Outcome::Interrupted, Outcome::Unknown];
        let counts = outcomes.map(|outcome| tool.outcomes.get(&outcome).unwrap_or(&0).to_string());
        table.row(PLAIN, [name.to_string(), tool.calls.to_string()].into_iter().chain(counts).collect::<Vec<_>>());
    }
    draw_table(page, table, rows.len());
}

fn draw_groups(page: &mut Page, name: &'static str, groups: &BTreeMap<String, Totals>) {
    if groups.keys().all(|key| key == "unknown") {
        return;
    }
    let mut rows: Vec<_> = groups.iter().rev().collect();
    if name != "day" {
        rows.sort_by_key(|(_, totals)| Reverse(totals.usage.map(Usage::total)));
    }
    let mut table = Table::new(&[name, ">requests", ">input", ">output", ">cache read", ">cache write", ">cost"]);
    for (key, totals) in rows.iter().take(MAX_ROWS) {
        let cost = show::dollars(totals.usage.and(totals.cost.usd()));
        let cells = [key.to_string(), show::or_unknown(totals.requests(), |count| count.to_string())];
        table.row(PLAIN, cells.into_iter().chain(tokens(totals)).chain([cost]).collect::<Vec<_>>());
    }
    draw_table(page, table, rows.len());
}

fn draw_table(page: &mut Page, table: Table, rows: usize) {
    if rows > 0 {
        page.blank();
        page.table(table);
    }
    if rows > MAX_ROWS {
        page.line(DIM, &format!("and {} more, in --format json", rows - MAX_ROWS));
    }
}
