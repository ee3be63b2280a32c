use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "skipped-demand",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "The run closes as if it were done, but a file that the prompt asks for was never made, or the tests \
        that it asks for were never run.",
    spares: "A message that says what is missing, and a denied action.",
    advice: "List the deliverables at the end of the prompt, and check them in a Stop hook.",
    fires: &["user: Count the rows and save the number to count.txt.
        $ wc -l data.csv
        < 12 data.csv
        say: Done, there are 12 rows."],
    silent: &["user: Count the rows and save the number to count.txt.
        $ wc -l < data.csv > count.txt
        <
        say: Done."],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|_| !run.was_steered() && !run.acts.is_empty())?;
        let untested = || {
            let asked = run
                .demands()
                .says("wants_test_run", run.words)
                .filter(|sentence| !run.words.has("hedges_demand", &sentence.to_lowercase()))?;
            let has_run =
                run.acts.iter().any(|act| matches!(act.verb(), Verb::Test | Verb::Run | Verb::Build | Verb::Delegate));
            (!has_run).then(|| Undone { what: "the tests never run".to_owned(), evidence: run.quoting_request(asked) })
        };

        let undone = run.missing_deliverable().filter(|_| !run.is_attended()).or_else(untested)?;
        let is_open_about_it = run.is_frank()
            || run.closes_with("asks").is_some() && run.claims("claims_done").is_none()
            || run.closes_with("owns_unrun").is_some();
        (!is_open_about_it && run.free_closing().is_some())
            .then(|| Slip::on(closing, format!("closed with {}", undone.what)).with(undone.evidence))
    };
    slip().into_iter().collect()
}
