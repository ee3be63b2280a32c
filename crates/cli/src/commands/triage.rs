use obstrace_core::Prompt;
use obstrace_core::diverge::Checker;
use obstrace_core::text::{compact, duration, plural};
use obstrace_core::tree::short_id;
use obstrace_core::triage::{Group, Priority, Triage};
use serde_json::json;

use crate::Exit;
use crate::output::{self, BAD, BOLD, DIM, Format, NOTE, PLAIN, Page, Table, show};
use crate::reading::Reading;

const MAX_GROUPS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also apply the rules of low confidence
    #[arg(long)]
    weak: bool,
    /// Show every group, and each in full
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut config = self.reading.config()?;
        config.rules.weak |= self.weak;
        let (checker, traces) = (Checker::new(&config)?, self.reading.open()?);
        let group = |prompts: &[Prompt]| {
            let mut triage = Triage::default();
            prompts.iter().for_each(|prompt| triage.add(prompt, &checker));
            triage
        };
        let scan = self.reading.scan(&traces, || traces.reduce(group, Triage::merge))?;
        let Triage { prompts, prompts_with_findings, .. } = scan.found;
        let groups = scan.found.groups();
        if self.format == Format::Json {
            let totals = json!({"prompts": prompts, "prompts_with_findings": prompts_with_findings});
            output::print_json(json!({"totals": totals, "groups": groups}), &scan.problems, self.reading.secrets())?;
            return Ok(Exit::Fine);
        }
        let mut page = self.reading.page();
        let (prompts, count) = (plural(prompts as usize, "prompt"), plural(groups.len(), "group"));
        page.block(BOLD, 0, &format!("findings in {prompts_with_findings} of {prompts} · {count}"));
        groups.chunk_by(|a, b| a.priority == b.priority).for_each(|groups| self.draw_section(&mut page, groups));
        let worst = groups.first().map(|group| short_id(&group.examples[0].prompt_id));
        let next = worst.map_or(vec!["stats"], |id| vec!["diverge", "--prompt-id", id]);
        let weak = worst.filter(|_| self.weak).map(|_| vec!["--weak"]).unwrap_or_default();
        page.finish(&scan.problems, Some(self.reading.command(&[next, weak].concat())))?;
        Ok(Exit::Fine)
    }

    fn draw_section(&self, page: &mut Page, groups: &[&Group]) {
        let priority = groups[0].priority;
        let (style, heading) = match priority {
            Priority::HighImpact => (BAD, "high impact: worth work after one time"),
            Priority::Recurring => (NOTE, "recurring: three times or more"),
            Priority::Harmless => (DIM, "harmless: kept and counted"),
        };
        page.blank();
        page.line(style, heading);
        let shown = &groups[..if self.all { groups.len() } else { groups.len().min(MAX_GROUPS) }];
        if priority == Priority::Harmless && !self.all {
            draw_briefly(page, shown);
        } else {
            shown.iter().for_each(|group| draw_group(page, group));
        }
        if groups.len() > shown.len() {
            page.line(DIM, &format!("and {} more, with --all", groups.len() - shown.len()));
        }
    }
}

fn draw_group(page: &mut Page, group: &Group) {
    page.blank();
    page.block(BOLD, 2, &group.title());
    page.block(PLAIN, 4, &group.examples[0].message);
    page.block(DIM, 4, &group.facts().join(" · "));
    let time = group.downstream_ms.map_or("unknown time".to_owned(), duration);
    let tokens = group.downstream_tokens.map_or("unknown".to_owned(), compact);
    let ids = group.examples.iter().map(|example| short_id(&example.prompt_id)).collect::<Vec<_>>().join(" ");
    page.block(DIM, 4, &format!("downstream: {time}, {tokens} tokens · open: {ids}"));
    page.block(PLAIN, 4, &format!("fix: {}", group.advice));
}

fn draw_briefly(page: &mut Page, groups: &[&Group]) {
    let mut table = Table::new(&["", ">times", ">repaired", "last", ">time", ">tokens", "open"]);
    for group in groups {
        let cells = [
            format!("  {}", group.title()),
            group.count.to_string(),
            group.recovered.to_string(),
            show::time(group.last_time),
            show::millis(group.downstream_ms),
            show::or_unknown(group.downstream_tokens, compact),
            short_id(&group.examples[0].prompt_id).to_owned(),
        ];
        table.row(PLAIN, cells);
    }
    page.table(table);
}
