//! The front page of a report on many prompts.

use std::collections::{BTreeMap, BTreeSet};

use maud::{Markup, html};

use super::plan::Plan;
use super::survey::{Row, Survey};
use super::verdict::sentence;
use super::{Report, charts, groups};
use crate::diverge::Kind;
use crate::text::{Secrets, compact, duration, plural, show};
use crate::timing::Percentiles;
use crate::tree::{Ended, short_id};
use crate::usage::Totals;
use crate::walk::one_line;
use crate::{Time, Usage};

/// The script shows more on request.
const ROWS_AT_FIRST: usize = 50;

pub fn draw(survey: &Survey, plan: &Plan, left_out: &[String], report: &Report) -> Markup {
    let totals = &survey.stats.totals;
    let tiles = [
        ("wall time", show::millis(Some(survey.time.total()).filter(|_| survey.untimed < survey.prompts))),
        ("tool calls", totals.tool_calls.to_string()),
        ("tool errors", totals.tool_errors.to_string()),
        ("tokens", show::tokens(totals.usage)),
        cost(totals),
    ];
    html! {
        header.heading {
            h1 {
                @match survey.diverged {
                    0 => { "No divergence found in " (plural(survey.prompts, "prompt")) }
                    diverged => { (diverged) " of " (plural(survey.prompts, "prompt")) " diverged" }
                }
            }
            dl.tiles { @for (name, value) in tiles { div { dt { (name) } dd { (value) } } } }
        }
        @if !left_out.is_empty() {
            p.card.left-out {
                b { "Not everything fits. " } (left_out.join(" ")) " Narrow the report with " code { "--since" } ", "
                code { "--project" } ", " code { "--session" } " or " code { "--prompt-id" } ", or raise " code { "--max-steps" } "."
            }
        }
        (groups::draw(survey, plan, report.secrets))
        div.pair { (time(survey, report.secrets)) (tokens(survey, report.secrets)) }
        (list(survey, plan, report.secrets))
    }
}

fn cost(totals: &Totals) -> (&'static str, String) {
    let known = totals.cost.recorded_usd + totals.cost.estimated_usd;
    let name = match totals.cost.usd() {
        None => "cost of the models with a price",
        Some(_) if totals.cost.estimated_usd > 0.0 => "estimated cost",
        Some(_) => "cost",
    };
    (name, show::dollars(Some(known).filter(|&known| known > 0.0)))
}

fn time(survey: &Survey, secrets: Secrets) -> Markup {
    let totals = |rows: Vec<Percentiles>| {
        let name = |row: &Percentiles| {
            format!("{}{}", one_line(secrets, &row.name), if row.may_include_wait { " ~" } else { "" })
        };
        rows.iter().map(|row| (name(row), row.total_ms)).collect::<Vec<_>>().into_iter()
    };
    let by_tool = survey.latencies.by_tool();
    let may_include_wait = by_tool.iter().any(|row| row.may_include_wait);
    html! {
        section.card {
            h2 { "Where the time went" }
            (charts::time(&survey.time))
            (charts::bars("By tool", totals(by_tool), duration))
            (charts::bars("By model", totals(survey.latencies.by_model()), duration))
            @if may_include_wait { p.note { "~ from call to result, which may include a wait for a person" } }
            @if survey.untimed > 0 { p.note { "The wall time of " (plural(survey.untimed, "prompt")) " is unknown and not counted." } }
        }
    }
}

fn tokens(survey: &Survey, secrets: Secrets) -> Markup {
    let stats = &survey.stats;
    let totals = |table: &BTreeMap<String, Totals>| -> Vec<_> {
        table.iter().filter_map(|(name, totals)| Some((one_line(secrets, name), totals.usage?.total()))).collect()
    };
    let projects = totals(&stats.by_project).into_iter().map(|(folder, count)| (show::project(Some(&folder)), count));
    let mut days = totals(&stats.by_day);
    days.retain(|(day, _)| day != "unknown");
    html! {
        section.card {
            h2 { "Where the tokens went" }
            @match stats.totals.usage {
                Some(usage) => (charts::tokens(usage)),
                None => p.note { "These sources record no tokens." },
            }
            (charts::bars("By model", totals(&stats.by_model).into_iter(), compact))
            (charts::bars("By project", projects, compact))
            (charts::columns("By active day", &days, compact))
        }
    }
}

fn list(survey: &Survey, plan: &Plan, secrets: Secrets) -> Markup {
    let projects: BTreeSet<_> = survey.rows.iter().map(|row| project(row, secrets)).collect();
    let rules: BTreeSet<_> = survey.triage.groups().into_iter().map(|group| &group.rule).collect();
    html! {
        section.card #list {
            h2 { "Prompts" }
            noscript { p.note { "Searching the list and opening a prompt need JavaScript." } }
            div.tools {
                input type="search" placeholder="Search prompts" aria-label="Search prompts";
                select #flag aria-label="Verdict" {
                    option value="" { "All prompts" }
                    option value="diverged" { "Diverged" }
                    @for kind in Kind::ALL { option value=(kind) { (kind) } }
                    option value="errors" { "With tool errors" }
                    option value="unfinished" { "Not completed" }
                    @for rule in rules { option value=(groups::rule_flag(rule)) { "rule " (rule) } }
                }
                select #project aria-label="Project" {
                    option value="" { "All projects" }
                    @for project in projects { option value=(project) { (project) } }
                }
                output {}
            }
            table {
                thead { tr { @for name in ["Prompt", "Verdict", "Started", "Took", "Calls", "Errors", "Tokens"] { th { button { (name) } } } } }
                tbody { @for (index, row) in survey.rows.iter().enumerate() { (self::row(row, plan, secrets, index >= ROWS_AT_FIRST)) } }
            }
            button #more hidden[survey.rows.len() <= ROWS_AT_FIRST] data-rows=(ROWS_AT_FIRST) { "Show more" }
        }
    }
}

fn project(row: &Row, secrets: Secrets) -> String {
    show::project(row.summary.project.as_deref().map(|folder| one_line(secrets, folder)).as_deref())
}

fn row(row: &Row, plan: &Plan, secrets: Secrets, is_hidden: bool) -> Markup {
    let (summary, first, key) = (&row.summary, row.verdict.first.as_ref(), plan.key(&row.identity));
    let is_unfinished = !matches!(summary.ended, Ended::Completed | Ended::Unknown);
    let flags = [
        first.map(|first| format!("diverged {}", first.kind)),
        (summary.tool_errors > 0).then(|| "errors".to_owned()),
        is_unfinished.then(|| "unfinished".to_owned()),
    ];
    let rules = row.verdict.findings.iter().map(|finding| groups::rule_flag(&finding.rule));
    let flags = Vec::from_iter(flags.into_iter().flatten().chain(rules).collect::<BTreeSet<_>>());
    let project = project(row, secrets);
    html! {
        tr hidden[is_hidden] data-flags=(flags.join(" ")) data-project=(project) {
            td {
                a href=[key.map(|key| format!("#{key}"))] { (row.words.as_deref().unwrap_or("(not recorded)")) } " "
                small {
                    (one_line(secrets, short_id(&summary.prompt_id))) " · " (project)
                    @if is_unfinished { " · " (summary.ended) }
                    @if key.is_none() { " · steps left out" }
                }
            }
            td data-sort=[row.verdict.harm().map(|harm| harm as u8)] {
                @match first {
                    Some(first) => { em.tag.symptom { (first.kind) } " " small { (sentence(&one_line(secrets, &first.message))) } }
                    None if row.verdict.findings.is_empty() => small { "nothing found" },
                    None => small { "no divergence, " (plural(row.verdict.findings.len(), "lesser finding")) },
                }
            }
            td data-sort=[summary.time.map(Time::millis)] { (show::time(summary.time)) }
            td data-sort=[summary.wall_ms] { (show::millis(summary.wall_ms)) }
            td data-sort=(summary.tool_calls) { (summary.tool_calls) }
            td data-sort=(summary.tool_errors) { (summary.tool_errors) }
            td data-sort=[summary.usage.map(Usage::total)] { (show::tokens(summary.usage)) }
        }
    }
}
