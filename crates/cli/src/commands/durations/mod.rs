mod waterfall;

use obstrace_core::text::{duration, plural};
use obstrace_core::timing::{Durations, Latencies, Part, Percentiles, Split};
use obstrace_core::tree::short_id;
use obstrace_core::{Prompt, PromptTree};
use serde_json::json;

use crate::Exit;
use crate::output::{self, BOLD, DIM, Format, PLAIN, Page, Table, show};
use crate::reading::Reading;

const MAX_ROWS: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Default)]
struct Timed {
    prompts: Vec<Durations>,
    latencies: Latencies,
    /// Kept while it is the only one, for its waterfall.
    only: Option<Prompt>,
}

impl Timed {
    fn of(prompts: &[Prompt]) -> Self {
        let mut latencies = Latencies::default();
        prompts.iter().for_each(|prompt| latencies.add(prompt));
        let only = prompts.first().filter(|_| prompts.len() == 1).cloned();
        Self { prompts: prompts.iter().map(|prompt| prompt.durations()).collect(), latencies, only }
    }

    fn merge(&mut self, other: Self) {
        self.prompts.extend(other.prompts);
        self.latencies.merge(other.latencies);
        self.only = self.only.take().or(other.only).filter(|_| self.prompts.len() == 1);
    }

    fn total(&self) -> Split {
        let mut total = Split::default();
        for Durations { split, .. } in self.prompts.iter().filter(|prompt| prompt.split.wall_ms.is_some()) {
            total.breakdown_ms += split.breakdown_ms;
            total.measured_ms += split.measured_ms;
            total.wall_ms = Some(total.breakdown_ms.total());
        }
        total
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let traces = self.reading.open()?;
        let scan = self.reading.scan(&traces, || traces.reduce(Timed::of, Timed::merge))?;
        let timed = scan.found;
        if self.format == Format::Json {
            let (by_tool, by_model) = (timed.latencies.by_tool(), timed.latencies.by_model());
            let mut body =
                json!({"prompts": timed.prompts, "totals": timed.total(), "by_tool": by_tool, "by_model": by_model});
            if let Some(prompt) = &timed.only {
                body["prompts"][0]["critical_path"] = json!(prompt.critical_path());
                body["prompts"][0]["segments"] = json!(prompt.segments());
            }
            output::print_json(body, &scan.problems, self.reading.secrets())?;
            return Ok(Exit::Fine);
        }
        let mut page = self.reading.page();
        let next = match &timed.only {
            Some(prompt) => {
                draw_one(&mut page, prompt, &timed.prompts[0]);
                Some(self.reading.command_on("filter", prompt))
            }
            None => {
                draw_many(&mut page, &timed);
                let slowest = timed.prompts.iter().max_by_key(|prompt| prompt.split.wall_ms);
                slowest.map(|slowest| self.reading.command(&["durations", "--prompt-id", short_id(&slowest.prompt_id)]))
            }
        };
        page.finish(&scan.problems, next)?;
        Ok(Exit::Fine)
    }
}

fn draw_one(page: &mut Page, tree: &PromptTree, durations: &Durations) {
    page.heading(tree);
    page.blank();
    draw_split(page, "wall time", &durations.split);
    for agent in &durations.agents {
        let Some(event) = tree.event(agent.n) else { continue };
        let background = if event.end > tree.wall.map(|wall| wall.end) { " (outlasts the prompt)" } else { "" };
        page.blank();
        draw_split(page, &format!("#{} {}{background}", agent.n, event.label()), &agent.split);
    }
    waterfall::draw(page, tree);
    page.blind_spots(&tree.blind_spots());
}

fn draw_many(page: &mut Page, timed: &Timed) {
    let untimed = timed.prompts.iter().filter(|prompt| prompt.split.wall_ms.is_none()).count();
    draw_split(page, &format!("wall time of {}", plural(timed.prompts.len() - untimed, "prompt")), &timed.total());
    if untimed > 0 {
        page.line(DIM, &format!("left out: {} with missing or restamped times", plural(untimed, "prompt")));
    }
    draw_percentiles(page, "tool", &timed.latencies.by_tool());
    draw_percentiles(page, "model", &timed.latencies.by_model());
}

fn draw_split(page: &mut Page, title: &str, split: &Split) {
    page.line(BOLD, &format!("{title}: {}", split.wall_ms.map_or("unknown".to_owned(), duration)));
    let mut table = Table::new(&["", ">", ">", ""]);
    for part in Part::ALL.into_iter().filter(|&part| split.breakdown_ms[part] > 0) {
        let (millis, measured) = (split.breakdown_ms[part], split.measured_ms[part]);
        let basis = match part {
            Part::Unattributed => String::new(),
            Part::ToolOrPermission => "may include waits for a person".to_owned(),
            _ if measured == 0 => "inferred".to_owned(),
            _ if measured == millis => "measured".to_owned(),
            _ => format!("{}% measured, the rest inferred", measured * 100 / millis),
        };
        let share = format!("{:.0}%", 100.0 * millis as f64 / split.breakdown_ms.total() as f64);
        table.row(PLAIN, [format!("  {}", part.label()), duration(millis), share, basis]);
    }
    page.table(table);
}

fn draw_percentiles(page: &mut Page, of: &'static str, rows: &[Percentiles]) {
    if rows.is_empty() {
        return;
    }
    let mut table = Table::new(&[of, ">count", ">total", ">p50", ">p95", ">max"]);
    for row in rows.iter().take(MAX_ROWS) {
        let name = format!("{}{}", row.name, if row.may_include_wait { " ~" } else { "" });
        let times = [row.total_ms, row.p50_ms, row.p95_ms, row.max_ms].map(|millis| show::millis(Some(millis)));
        table.row(PLAIN, [name, row.count.to_string()].into_iter().chain(times).collect::<Vec<_>>());
    }
    page.blank();
    page.table(table);
    if rows.len() > MAX_ROWS {
        page.line(DIM, &format!("and {} more, in --format json", rows.len() - MAX_ROWS));
    }
    if rows.iter().take(MAX_ROWS).any(|row| row.may_include_wait) {
        page.line(DIM, "~ from call to result, which may include a wait for a person");
    }
}
