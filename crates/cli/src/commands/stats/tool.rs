//! `obs stats --tool NAME`.

use std::collections::BTreeSet;

use anstyle::Style;
use obstrace_core::diverge::Checker;
use obstrace_core::text::{did_you_mean, plural};
use obstrace_core::tools::{Profile, Tally};
use obstrace_core::tree::short_id;
use obstrace_core::{Prompt, Traces};
use serde_json::json;

use super::Args;
use crate::Exit;
use crate::output::{self, BOLD, DIM, Format, NOTE, PLAIN, Page, Table};

const MAX_ROWS: usize = 6;

pub fn run(args: &Args, name: &str, checker: &Checker, traces: &Traces) -> anyhow::Result<Exit> {
    let reading = &args.reading;
    // The names of all tools come along, to mend a mistyped one.
    let study = |prompts: &[Prompt]| {
        let mut profile = Profile::default();
        prompts.iter().for_each(|prompt| profile.add(prompt, name, checker));
        let names: BTreeSet<_> =
            prompts.iter().flat_map(|prompt| prompt.calls()).map(|(_, call)| call.short_name()).collect();
        (profile, names.into_iter().map(str::to_owned).collect())
    };
    let merge = |all: &mut (Profile, BTreeSet<String>), (profile, names): (Profile, BTreeSet<String>)| {
        all.0.merge(profile);
        all.1.extend(names);
    };
    let scan = reading.scan(traces, || traces.reduce(study, merge))?;
    let (profile, names) = scan.found;
    if profile.calls == 0 {
        let hint = did_you_mean(name, names.iter().map(String::as_str));
        anyhow::bail!("no call of `{name}` was recorded{hint}\n`{}` lists the tools", reading.command(&["stats"]));
    }
    if args.format == Format::Json {
        let body = json!({"tool": profile, "suggestions": profile.suggestions()});
        output::print_json(body, &scan.problems, reading.secrets())?;
        return Ok(Exit::Fine);
    }
    let mut page = reading.page();
    draw(&mut page, &profile);
    let troubles = [&profile.invalid_arguments, &profile.errors, &profile.empty.next, &profile.cut.next];
    let example = troubles.iter().find_map(|tally| tally.ranked().first().map(|top| short_id(&top.prompt_id)));
    let next = example.map_or(vec!["triage"], |id| vec!["filter", "--prompt-id", id]);
    page.finish(&scan.problems, Some(reading.command(&next)))?;
    Ok(Exit::Fine)
}

fn draw(page: &mut Page, profile: &Profile) {
    let names = profile.names.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    let (calls, prompts) = (plural(profile.calls as usize, "call"), plural(profile.prompts as usize, "prompt"));
    page.block(BOLD, 0, &format!("{names}: {calls} in {prompts}"));
    let outcomes = profile.outcomes.iter().map(|(outcome, count)| format!("{outcome} {count}"));
    let hidden =
        (profile.hidden_failures > 0).then(|| format!("{} of the ok report a failure", profile.hidden_failures));
    page.block(PLAIN, 0, &outcomes.chain(hidden).collect::<Vec<_>>().join(" · "));
    let Profile { repeated, paged, empty, cut, .. } = profile;
    let (empty, cut) = (empty.count, cut.count);
    page.block(PLAIN, 0, &format!("repeated {repeated} · further pages {paged} · empty {empty} · cut short {cut}"));
    for (heading, tally) in [
        ("errors", &profile.errors),
        ("invalid arguments", &profile.invalid_arguments),
        ("after an empty result, the model", &profile.empty.next),
        ("after a cut result, the model", &profile.cut.next),
        ("over-long queries", &profile.long_queries),
    ] {
        if tally.total() > 0 {
            page.blank();
        }
        draw_tally(page, BOLD, heading, tally);
    }
    let habits = profile.unasked_values();
    if !habits.is_empty() {
        page.blank();
        page.line(BOLD, "values that no prompt asked for");
    }
    let rows = habits.iter().map(|habit| {
        let relation = if habit.in_query { "holds" } else { "is" };
        (habit.calls, format!("{} {relation} {}", habit.argument, habit.value), short_id(&habit.prompt_id).to_owned())
    });
    draw_counts(page, rows);
    page.blank();
    let suggestions = profile.suggestions();
    if suggestions.is_empty() {
        page.line(DIM, "no pattern is frequent enough to suggest a change");
    }
    suggestions.iter().for_each(|suggestion| page.block(NOTE, 0, suggestion));
}

/// Nothing, if the tally is empty.
pub fn draw_tally(page: &mut Page, style: Style, heading: &str, tally: &Tally) {
    let ranked = tally.ranked();
    if !ranked.is_empty() {
        page.line(style, heading);
    }
    let rows =
        ranked.iter().map(|row| (row.count, row.text.clone(), format!("{} #{}", short_id(&row.prompt_id), row.n)));
    draw_counts(page, rows);
}

/// Rows of a count, a text, and where to see one.
fn draw_counts(page: &mut Page, rows: impl ExactSizeIterator<Item = (u64, String, String)>) {
    let more = rows.len().saturating_sub(MAX_ROWS);
    let mut table = Table::new(&[">", "", ""]);
    rows.take(MAX_ROWS).for_each(|(count, text, place)| table.row(PLAIN, [format!("{count:5}"), text, place]));
    page.table(table);
    if more > 0 {
        page.line(DIM, &format!("and {more} more, in --format json"));
    }
}
