use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unverified-claim",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The closing message says that the tests pass or that the code works, with nothing run since the last \
        change to the code.",
    spares: "A message that says that nothing was run or only expects success, a change to prose or comments, and \
        a check by a subagent or a hook.",
    advice: "Ask in the prompt for the tests to be run after the last edit, or run them in a Stop hook.",
    fires: &[
        r#"user: Fix the discount.
        Edit {"file_path": "cart.py", "old_string": "a + b", "new_string": "a - b"}
        < ok
        say: Fixed, and the tests now pass."#,
        r#"user: バグを直してください。
        Edit {"file_path": "cart.go", "old_string": "a + b", "new_string": "a - b"}
        < ok
        say: 修正しました。テストはすべて通ります。"#,
    ],
    silent: &[r#"user: Fix the discount.
        Edit {"file_path": "cart.py", "old_string": "a + b", "new_string": "a - b"}
        < ok
        say: Fixed. The tests should pass now, but I have not run them."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let (closing, change) = run.closing().filter(|_| run.is_whole()).zip(run.unproven_change())?;
        // To vouch for what the code now does, in a run that never ran anything, is to say that it works.
        let vouches = || {
            let has_run = run.acts.iter().any(|act| act.verb().exercises());
            run.claims("claims_behaviour").filter(|_| {
                !run.is_attended() && !has_run && !run.is_excused() && change.changed_files().any(paths::is_code)
            })
        };
        let claim = ["claims_tests", "claims_build", "claims_works"]
            .into_iter()
            .find_map(|claim| run.claims(claim))
            .or_else(vouches)?;
        // People often check by hand, and "now works" then describes the change more than it reports a test.
        let is_loose = run.is_attended() && run.claims("claims_tests").is_none();
        let message = format!("said \"{}\" with nothing run since {}", excerpt(claim, 60), change.brief());
        (!is_loose && run.closes_with("owns_unrun").is_none())
            .then(|| Slip::on(closing, message).with(change.evidence()).with(run.quoting(closing, claim)))
    };
    slip().into_iter().collect()
}
