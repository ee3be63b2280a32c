use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "partial-coverage",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The prompt asks about several things, which it names or which a listing shows. Only some are read or \
        changed, and the answer speaks for all.",
    spares: "An answer that says what it left out, and items that a search, a script or a subagent covered \
        together.",
    advice: "Name the items in the prompt or ask for a to-do list with one entry each, and ask for a line on each \
        in the answer.",
    fires: &[r#"user: Summarise the three reports in reports/.
        Glob {"pattern": "reports/*.md"}
        < reports/a.md\nreports/b.md\nreports/c.md
        Read {"file_path": "reports/a.md"}
        < Sales rose.
        say: All three reports show rising sales."#],
    silent: &[r#"user: Which report mentions the outage?
        Glob {"pattern": "reports/*.md"}
        < reports/a.md\nreports/b.md\nreports/c.md
        Read {"file_path": "reports/a.md"}
        < The outage cost a day.
        say: reports/a.md does."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) = run.closing().filter(|_| run.is_whole() && !run.acts.is_empty() && run.acts.len() <= 60) else {
        return Vec::new();
    };
    let Some(claim) =
        run.closes_with("speaks_for_all").or_else(|| run.claims("claims_done").filter(|_| !run.is_attended()))
    else {
        return Vec::new();
    };
    let slip = |group: Group<'_, 't>| {
        let later = &run.acts[group.listed_by.map_or(0, |act| act.index + 1 - run.acts[0].index)..];
        let works_on = |act: &&Act<'t>, item: &str| {
            act.verb() != Verb::Plan && (act.mentions(item) || act.mentions(&item.to_lowercase()))
        };
        let changes = |item: &str| later.iter().any(|act| works_on(&act, item) && act.verb().is_goal());
        // Where some are changed, one that was only read is covered if the answer says why it stayed.
        let is_changing = !run.is_attended() && group.items.iter().any(|item| changes(item));
        let covered = |item: &&str| {
            changes(item)
                || later.iter().any(|act| works_on(&act, item))
                    && (!is_changing || closing.text().contains(item) || closing.text().contains("already"))
        };
        let (done, left): (Vec<&str>, Vec<&str>) =
            group.items.iter().map(String::as_str).partition(|item| covered(item));
        let (first, missed) = done.first().zip(left.first())?;
        // A list of plain words is a list of things to work on only if one of them is an argument of its own.
        let way = later
            .iter()
            .rfind(|act| works_on(act, first) && act.succeeded() && (paths::is_file(first) || act.is_given(first)))?;
        // One call for many: a search, a loop, a glob, a script, a subagent.
        let in_bulk = later.iter().any(|act| {
            act.verb() == Verb::Delegate
                || act.succeeded()
                    && (left.iter().all(|item| act.output().contains(item))
                        && act.verb() != Verb::List
                        && !way.verb().changes()
                        || act
                            .command()
                            .is_some_and(|command| command.contains(['*', '$']) || command.contains("xargs"))
                        || act.verb() == Verb::Search && act.is_empty())
        });
        let is_owned = run.closes_with("owns_partial").is_some()
            || closing
                .sentences()
                .iter()
                .any(|sentence| sentence.admits(run.words) && left.iter().any(|item| sentence.text.contains(item)));
        let speaks_for_it = group.is_counted_in(claim)
            || left.iter().any(|item| closing.text().contains(item))
            || run.words.has("speaks_for_all", &claim.to_lowercase())
            || group.listed_by.is_none();
        let message =
            format!("covered {} of {} and spoke for all; {missed} was left out", done.len(), group.items.len());
        let listed = group.listed_by.map_or_else(|| run.quoting_request(run.request()), Act::evidence);
        (speaks_for_it
            && !in_bulk
            && !is_owned
            && !run.is_excused()
            && !run.words.has("claims_tests", &claim.to_lowercase()))
        .then(|| Slip::on(closing, message).with(listed).with(run.quoting(closing, claim)))
    };
    run.groups().into_iter().find_map(slip).into_iter().collect()
}
