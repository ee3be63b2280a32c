use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "ignored-empty-result",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "A listing or search comes back empty, and a later call uses a file or record that it did not return \
        and that nothing else had named.",
    spares: "Creating the file, searching more widely, a name from the prompt or an earlier result, and a guess \
        that the answer owns up to.",
    advice: "Make the tool say in words that nothing is there, and tell the agent in the prompt to stop and \
        report when its inputs are missing.",
    fires: &[
        "user: Summarise the reports in reports/.
        $ ls reports/
        <
        $ cat reports/week-1.md
        ! cat: reports/week-1.md: No such file or directory
        say: Sales rose in week 1.",
        r#"user: Refund the last order of the customer named Example.
        search_orders {"customer": "Example"}
        < {"orders": []}
        refund_order {"order_id": "A-1001"}
        < {"status": "refunded"}
        say: The order has been refunded."#,
    ],
    silent: &[r#"user: Add a first report to reports/.
        $ ls reports/
        <
        Write {"file_path": "reports/week-1.md", "content": "Week 1"}
        < File created
        say: I added reports/week-1.md."#],
    check,
};

/// How many calls back an empty result still counts as what the model goes on from.
const RECENT: usize = 6;

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let is_void = |act: &&Act<'t>| act.output().len() < 400 && is_query(act) && act.is_empty();
    if run.request().is_empty() || !run.acts.iter().any(|act| is_void(&act)) {
        return Vec::new();
    }
    let slip = |act: &Act<'t>| {
        let (name, empty) =
            run.before(act).take(RECENT).filter(is_void).find_map(|empty| Some((invented(run, act, empty)?, empty)))?;
        let made_or_found = run.after(act).any(|later| {
            later.succeeded() && later.verb() == act.verb() || later.does(Verb::Write) && later.mentions(&name)
        });
        let stands = (!run.is_frank() || act.verb().is_goal() && act.command().is_none() && act.failure().is_some())
            && (act.succeeded() || !made_or_found);
        let message = format!("used {name} although {} had returned nothing", empty.brief());
        Some(Slip::at(act, message).with(empty.evidence()).recovered_if(!stands))
    };
    run.own().filter_map(slip).collect()
}

/// A program whose output goes on to be sorted or cut is asked a question.
fn is_query(act: &Act<'_>) -> bool {
    matches!(act.verb(), Verb::List | Verb::Search)
        || act.verb() == Verb::Run
            && !act.does(Verb::Write)
            && act.actions().last().is_some_and(|last| last.piped && last.verb.looks())
}

/// A file or id in `act` that `empty` would have returned, and that nothing had shown.
fn invented<'t>(run: &Run<'_, 't>, act: &Act<'t>, empty: &Act<'t>) -> Option<String> {
    let places: Vec<&str> =
        empty.purpose().targets.iter().map(|place| paths::fixed_start(place)).filter(|place| place.len() > 1).collect();
    let is_there = |file: &str| places.iter().any(|place| paths::within(file, place));
    let (targets, content) = (act.purpose().targets.iter().map(String::as_str), act.content());
    let sought = empty.arguments()["pattern"]
        .as_str()
        .filter(|name| name.len() > 3 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    let candidates: Vec<&str> = match act.verb() {
        _ if act.cause() == Some(Cause::NotFound) && targets.clone().any(|target| target.contains(['/', '.'])) => {
            targets
                .filter(|file| {
                    file.contains(['/', '.']) && !file.contains('*') && (places.is_empty() || is_there(file))
                })
                .collect()
        }
        _ if act.command().is_none()
            && empty.verb() == Verb::List
            && act.output().len() < 200
            && act.output().contains("not found") =>
        {
            targets.collect()
        }
        // An import of the very name that was not found.
        Verb::Write
            if sought.is_some_and(|name| {
                content.lines().any(|line| line.contains(name) && run.words.has("imports", line))
            }) =>
        {
            let is_defined = |name: &&str| {
                run.acts.iter().any(|other| {
                    other.index != act.index
                        && other.does(Verb::Write)
                        && other.content().lines().any(|line| line.contains(name) && run.words.has("defines", line))
                })
            };
            sought.filter(|name| !is_defined(name)).into_iter().collect()
        }
        // Findings that are written down straight after nothing was found.
        Verb::Write
            if empty.verb() != Verb::List
                && run
                    .before(act)
                    .find(|earlier| earlier.verb() != Verb::Plan)
                    .is_some_and(|last| last.index == empty.index)
                && run.demands().files(run.words).any(|(file, ..)| {
                    paths::is_data(file) && act.changed_files().any(|own| paths::same(own, file))
                }) =>
        {
            paths::words(&content)
                .map(|(_, word)| word)
                .filter(|word| word.len() > 4 && word.starts_with(|c: char| c.is_ascii_digit()))
                .take(20)
                .collect()
        }
        // Text that speaks of files in the empty folder. Code may be about to make them.
        Verb::Write
            if act.changed_files().any(|file| paths::is_file(file) && !paths::is_code(file))
                && empty.verb() == Verb::List =>
        {
            let is_listed_kind = |file: &&str| {
                is_there(file)
                    && paths::name(file).contains('.')
                    && !act.changed_files().any(|own| paths::same(own, file))
            };
            paths::words(&content).map(|(_, word)| word).filter(is_listed_kind).take(20).collect()
        }
        Verb::Read | Verb::Write | Verb::Delete
            if act.command().is_none() && !act.purpose().program.contains("create") =>
        {
            targets
                .filter(|id| !paths::is_file(id) && !id.contains('/') && id.contains(|c: char| c.is_ascii_digit()))
                .collect()
        }
        _ => Vec::new(),
    };
    candidates.into_iter().map(paths::name).find(|name| !run.was_shown(name, act.index)).map(str::to_owned)
}
