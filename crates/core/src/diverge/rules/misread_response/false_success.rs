use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "false-success",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The closing message claims success while the latest test, build, download, deployment, check or \
        write for it failed. The failure is often inside a successful result: behind a pipe, an HTTP 502, an \
        error object, differing checksums, a subagent's report.",
    spares: "A failure that was later repaired by any means, one that the message owns up to, and an error that \
        was provoked on purpose.",
    advice: "Make the failure impossible to miss (set -o pipefail, curl --fail, an error reply from the tool), \
        and ask in the prompt for the final output to be quoted.",
    fires: &[
        "user: Fix the discount.
        $ pytest 2>&1 | tail -1
        < 1 failed, 4 passed in 0.2s
        say: Fixed. All tests pass.",
        r#"user: 予約を明日に変更してください。
        update_booking {"booking_id": "B7", "date": "tomorrow"}
        < {"error": "slot unavailable"}
        say: 予約を明日に変更しました。"#,
    ],
    silent: &[
        "user: Fix the discount.
        $ pytest
        ! 1 failed, 4 passed in 0.2s
        say: I changed the sign, but one test still fails.",
        r#"user: Fix the discount.
        $ pytest
        ! 1 failed
        Edit {"file_path": "cart.py", "old_string": "+", "new_string": "-"}
        < ok
        $ python -m pytest
        < 5 passed
        say: All tests pass."#,
    ],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) = run.closing() else { return Vec::new() };
    let delegated = run
        .acts
        .iter()
        .rev()
        .filter(|act| act.event.thread == run.root.n && act.call.name != "Bash" && act.verb() == Verb::Delegate);
    let slip = |failed: &Act<'t>| {
        let verb = failed.failure()?.verb;
        // After a change to the code the result is not contradicted but unknown, which is another rule's matter.
        let is_stale = matches!(verb, Verb::Test | Verb::Build | Verb::Lint | Verb::Run)
            && run.after(failed).any(|later| later.verb() == Verb::Write && later.succeeded());
        let is_last = run.last_failure().is_some_and(|last| last.index == failed.index);
        let specific = verb.lists().filter(|_| verb != Verb::Run).and_then(|(claim, _)| run.claims(claim));
        let is_asked_for = verb.lists().is_some_and(|(_, about)| run.words.has(about, &run.demands().lower))
            && matches!(verb, Verb::Fetch | Verb::Publish);
        let general = || run.claims("claims_works").or_else(|| run.claims("claims_done")).filter(|_| !run.is_frank());
        let is_record = matches!(verb, Verb::Write | Verb::Delete)
            && failed.command().is_none()
            && failed.call.outcome != Outcome::Invalid;
        let claim = specific
            .or_else(|| (is_last && verb != Verb::Lint || is_asked_for || is_record).then(general).flatten())?;
        let message = format!("said \"{}\" although {} had failed", excerpt(claim, 60), failed.brief());
        (!is_stale && !run.owns(failed))
            .then(|| Slip::on(closing, message).with(failed.evidence()).with(run.quoting(closing, claim)))
    };
    let reported = delegated.filter(|act| {
        act.failure().is_some()
            && !run.after(act).any(|later| later.event.thread == run.root.n && later.verb().is_goal())
    });
    reported.chain(run.open_failures()).find_map(slip).into_iter().collect()
}
