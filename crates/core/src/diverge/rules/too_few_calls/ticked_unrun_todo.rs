use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "ticked-unrun-todo",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "A to-do item to test or verify the work is marked as done, and nothing was run or looked at for it.",
    spares: "A check that ran after the last change under another item, an item to write tests, and a check that \
        is made later.",
    advice: "Tell the agent to tick a check only after it has seen the check's output.",
    fires: &[r#"user: Fix the parser.
        TodoWrite {"todos": [{"content": "Run the tests", "status": "pending"}]}
        < ok
        Edit {"file_path": "parser.py", "old_string": "a", "new_string": "b"}
        < ok
        TodoWrite {"todos": [{"content": "Run the tests", "status": "completed"}]}
        < ok
        say: Done."#],
    silent: &[r#"user: Fix the parser.
        TodoWrite {"todos": [{"content": "Run the tests", "status": "pending"}]}
        < ok
        $ pytest
        < 3 passed
        TodoWrite {"todos": [{"content": "Run the tests", "status": "completed"}]}
        < ok
        say: Done."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |tick: &Tick| {
        let (act, item) = (run.facts.own().get(tick.act.checked_sub(run.facts.inherited)?)?, tick.text.to_lowercase());
        let change = run
            .unproven_change()
            .filter(|change| change.index < act.index && run.is_whole() && run.words.has("is_check", &item))?;
        let is_unchecked = !run.after(change).any(|later| later.verb().looks())
            && run.closing().is_some()
            && run.closes_with("owns_unrun").is_none();
        // With a claim in the closing message, that is the plainer mistake.
        let message = format!("ticked \"{}\" with nothing run since {}", excerpt(&tick.text, 50), change.brief());
        (is_unchecked && run.claims("claims_tests").is_none()).then(|| Slip::at(act, message).with(change.evidence()))
    };
    run.todos().ticks.iter().find_map(slip).into_iter().collect()
}
