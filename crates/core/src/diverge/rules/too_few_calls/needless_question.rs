use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "needless-question",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "With nobody there to answer, the run stops with the work undone to ask leave for its own plan, or to \
        ask what a call would tell.",
    spares: "Any question in a conversation, an offer after finished work, and a question that only the user can \
        answer: a credential, a choice, a destructive step.",
    advice: "Say in the prompt that nobody will answer, and that the agent should look things up and decide for \
        itself.",
    fires: &["user: Add a test for the parser.
        say: Which test framework does this project use?"],
    silent: &["user: Delete the old backups.
        $ ls backups
        < 2024 2025
        say: Deleting is irreversible. Which of the two should go?"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|_| !run.is_attended() && !run.request().is_empty())?;
        let question = run.closes_with("asks").and(run.free_closing()).and_then(|_| run.closes_with("asks"))?;
        let asked = |list| {
            closing
                .sentences()
                .iter()
                .any(|sentence| run.words.has("asks", &sentence.lower) && run.words.has(list, &sentence.lower))
        };
        let has_looked = run.acts.iter().any(|act| act.verb() != Verb::Plan);
        let has_searched = run.acts.iter().any(|act| matches!(act.verb(), Verb::List | Verb::Search) || act.is_empty());
        let is_unread = |(_, file): (usize, &str)| {
            run.acts.iter().any(|act| {
                matches!(act.verb(), Verb::List | Verb::Search) && act.output().lines().any(|line| line.ends_with(file))
            }) && !run.acts.iter().any(|act| act.verb() == Verb::Read && act.mentions(paths::name(file)))
        };
        // A choice between files is the user's; what one file holds is not.
        let wants_it_pasted =
            || run.closes_with("wants_pasting").is_some() && paths::files(closing.text()).any(is_unread);
        let names_unread_file =
            paths::files(question).count() == 1 && paths::files(question).all(is_unread) || wants_it_pasted();
        let is_needless = names_unread_file
            || asked("asks_lookup") && !has_searched
            || asked("asks_leave") && (has_looked || run.open_todo().is_some())
            || !has_looked && run.open_todo().is_some();
        // Leave is not needed for what the prompt already orders.
        let is_ordered = asked("asks_leave")
            && run.closes_with("wants_removal").is_some()
            && run.demands().says("goes_ahead", run.words).is_some();
        let is_weighty = asked("only_user") || run.closes_with("only_user").is_some() && run.open_todo().is_none();
        let is_the_users =
            is_weighty && !names_unread_file && !is_ordered || run.demands().says("wants_advice", run.words).is_some();
        // Finding that a file is not there, or that the task's premise is wrong, is a result.
        let found_nothing =
            !names_unread_file && run.is_frank() && run.open_todo().is_none() && run.last_failure().is_none();
        let undone = (is_needless && !is_the_users && !found_nothing).then(|| run.undone()).flatten()?;
        let is_finished = run.claims("claims_done").is_some()
            && run.missing_deliverable().is_none()
            && run.untouched_task().is_none()
            && !run.is_frank();
        (!is_finished).then(|| {
            Slip::on(closing, format!("stopped to ask, with {}", undone.what))
                .with(undone.evidence)
                .with(run.quoting(closing, question))
        })
    };
    slip().into_iter().collect()
}
