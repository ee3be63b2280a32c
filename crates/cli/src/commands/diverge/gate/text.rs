use obstrace_core::Problems;
use obstrace_core::diverge::compare::Standing;
use obstrace_core::text::plural;
use obstrace_core::tree::short_id;

use super::super::{Args, Judged, alignment, one};
use super::Gate;
use super::run::{Run, failing};
use crate::output::{BAD, BOLD, DIM, NOTE, PLAIN, Page, Table};
use crate::reading::Reading;

const MAX_ROWS: usize = 20;

pub fn print(args: &Args, runs: &[Run], gate: &Gate, problems: &Problems) -> std::io::Result<()> {
    let mut page = args.reading.page();
    let next = match runs {
        [run] if let Some(prompt) = &run.judged[run.focus].prompt => {
            draw_run(&mut page, args, run);
            let has_first = run.judged[run.focus].verdict.first.is_some();
            Some(args.reading.command_on(if has_first { "resume" } else { "filter" }, prompt))
        }
        _ => draw_runs(&mut page, args, runs, gate),
    };
    page.finish(problems, next)
}

pub fn draw_run(page: &mut Page, args: &Args, run: &Run) {
    let Judged { prompt, verdict, judge, .. } = &run.judged[run.focus];
    let is_judged = matches!(run.standing, Standing::Passed | Standing::Diverged);
    if !is_judged {
        page.block(BAD.bold(), 0, &format!("{}: {}", run.standing, run.reason()));
        page.block(PLAIN, 0, "That is no divergence, but such a run does not pass.");
    }
    match prompt.as_ref().filter(|_| verdict.first.is_some()) {
        Some(prompt) => {
            if !is_judged {
                page.blank();
            }
            one::draw(page, prompt, verdict);
            draw_other_prompts(page, run);
            if run.standing == Standing::Passed {
                page.block(BOLD, 0, "The run passes, since --fail-on leaves this out.");
            }
        }
        None if is_judged => draw_passed(page, args, run),
        None => {}
    }
    judge.iter().for_each(|outcome| page.block(PLAIN, 0, &format!("the judge {outcome}")));
    for what in run.unchecked.iter().filter(|_| run.standing == Standing::Diverged) {
        page.block(NOTE, 0, &format!("could not check {what}"));
    }
    if let Some(rows) = &run.alignment {
        page.blank();
        alignment::draw(page, rows, args.gate.all_steps);
    }
}

fn draw_other_prompts(page: &mut Page, run: &Run) {
    for (_, Judged { verdict, .. }) in run.judged.iter().enumerate().filter(|&(at, _)| at != run.focus) {
        if let Some(first) = &verdict.first {
            let place = format!("prompt {} #{}", short_id(&verdict.prompt_id), first.event);
            page.block(PLAIN, 0, &format!("also in {place}: {} ({})", first.message, first.rule));
        }
    }
}

fn draw_passed(page: &mut Page, args: &Args, run: &Run) {
    page.line(BOLD, "No divergence found. The run passes.");
    let calls = plural(run.judged.iter().map(|judged| judged.summary.tool_calls).sum(), "call");
    let good = run.alignment.as_ref().map(|alignment| plural(alignment.good_runs, "good run"));
    let file = args.standard.expect.as_ref().map(|path| path.display().to_string());
    let standards: Vec<_> = ["the rules".to_owned()].into_iter().chain(good).chain(file).collect();
    let prompts = plural(run.judged.len(), "prompt");
    page.block(PLAIN, 0, &format!("Checked {calls} in {prompts} against {}.", standards.join(" and ")));
    page.blind_spots(&run.judged[run.focus].verdict.blind_spots);
}

/// Returns the command that explains a run that fails, one that diverged if there is any.
fn draw_runs(page: &mut Page, args: &Args, runs: &[Run], gate: &Gate) -> Option<String> {
    page.block(
        if gate.passed { BOLD } else { BAD.bold() },
        0,
        &format!("Gate {}. {}", gate.outcome(), gate.sentence()),
    );
    let failing: Vec<_> = failing(runs).collect();
    if !failing.is_empty() {
        let folder = common_folder(runs);
        let mut table = Table::new(&["run", "fails as", "why"]);
        for (name, run) in failing.iter().take(MAX_ROWS) {
            table.row(PLAIN, [name[folder.len()..].to_owned(), run.label(), run.reason()]);
        }
        page.blank();
        page.table(table);
    }
    if failing.len() > MAX_ROWS {
        page.line(DIM, &format!("and {} more, in --format json", failing.len() - MAX_ROWS));
    }
    let (name, run) = failing.iter().filter(|(_, run)| !run.judged.is_empty()).min_by_key(|(_, run)| run.standing)?;
    let mut words = [vec!["diverge".to_owned()], args.standard.words()].concat();
    if let Some(session) = run.session_id.as_deref().filter(|_| *name != run.file) {
        words.extend(["--session".to_owned(), short_id(session).to_owned()]);
    }
    let reading = Reading { paths: vec![run.file.clone().into()], ..args.reading.clone() };
    Some(reading.command(&words.iter().map(String::as_str).collect::<Vec<_>>()))
}

/// With its closing slash; empty if there is none.
fn common_folder(runs: &[Run]) -> &str {
    let first = &runs[0].file;
    let mut folders = first.rmatch_indices(['/', '\\']).map(|(slash, _)| &first[..=slash]);
    folders.find(|folder| runs.iter().all(|run| run.file.starts_with(folder))).unwrap_or_default()
}
