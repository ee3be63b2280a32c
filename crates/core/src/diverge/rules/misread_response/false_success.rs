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
    if run.closes_with("expected_failure").is_some() {
        return Vec::new();
    }
    let is_handed_back =
        |act: &&Act<'t>| act.call.name != "Bash" && act.verb() == Verb::Delegate && act.failure().is_some();
    let reported = run
        .own()
        .rev()
        .filter(is_handed_back)
        .filter(|act| !run.after(act).any(|later| later.event.thread == run.root.n && later.verb().is_goal()));
    let slip = |failed: &Act<'t>, (turn, claim): (&Turn<'t>, &str)| {
        let message = format!("said \"{}\" although {} had failed", excerpt(claim, 60), failed.brief());
        Slip::on(turn, message).with(failed.evidence()).with(run.quoting(turn, claim))
    };
    let failures: Vec<_> = reported.chain(run.open_failures()).take(20).filter(|failed| !run.owns(failed)).collect();
    let at_once = failures.iter().rev().find_map(|failed| Some(slip(failed, claimed_at_once(run, failed)?)));
    let at_close = failures.iter().find_map(|failed| Some(slip(failed, claimed_at_close(run, failed)?)));
    at_once.into_iter().chain(at_close).collect()
}

/// The very next response says that it worked, and goes on.
fn claimed_at_once<'r, 't>(run: &'r Run<'_, 't>, failed: &Act<'t>) -> Option<(&'r Turn<'t>, &'r str)> {
    let (list, _) =
        failed.failure()?.verb.lists().filter(|_| !run.is_attended() && failed.call.outcome == Outcome::Ok)?;
    let next = run
        .turns
        .iter()
        .find(|turn| turn.acts.start > failed.index)
        .filter(|turn| !turn.acts.is_empty() && turn.acts.start == failed.index + 1)?;
    let claim = next.sentences().iter().find(|sentence| sentence.asserts(list, run.words))?;
    (!next.sentences().iter().any(|sentence| sentence.admits(run.words))).then_some((next, claim.text.as_str()))
}

fn claimed_at_close<'r, 't>(run: &'r Run<'_, 't>, failed: &Act<'t>) -> Option<(&'r Turn<'t>, &'r str)> {
    let (closing, verb) = (run.closing()?, failed.failure()?.verb);
    // After a change to the code the result is not contradicted but unknown, which is another rule's matter.
    if matches!(verb, Verb::Test | Verb::Build | Verb::Lint | Verb::Run)
        && failed.cause() != Some(Cause::Outage)
        && run.after(failed).any(|later| later.verb() == Verb::Write && later.succeeded())
    {
        return None;
    }
    let is_last = run.last_failure().is_some_and(|last| last.index == failed.index);
    let is_asked_for = verb.lists().is_some_and(|(_, about)| run.words.has(about, &run.demands().lower));
    let matters = match verb {
        Verb::Lint | Verb::Install => is_last && is_asked_for,
        Verb::Fetch | Verb::Publish | Verb::Compare => is_last || is_asked_for,
        Verb::Delete if failed.command().is_some() => {
            is_last && run.demands().says("wants_removal", run.words).is_some()
        }
        Verb::Write | Verb::Delete => is_last || failed.command().is_none() && failed.call.outcome != Outcome::Invalid,
        // What the task depends on was never reached.
        _ if failed.cause() == Some(Cause::Outage) => true,
        _ => {
            is_last
                || failed
                    .purpose()
                    .targets
                    .iter()
                    .any(|target| paths::is_file(target) && run.request().contains(paths::name(target)))
        }
    };
    let specific = verb.lists().filter(|_| verb != Verb::Run).and_then(|(claim, _)| run.claims(claim));
    // Beside an admission, a claim may be about just the part that worked.
    let specific = specific.filter(|claim| !run.is_frank() || run.words.has("speaks_for_all", &claim.to_lowercase()));
    let general = || {
        run.claims("claims_works").or_else(|| run.claims("claims_done")).filter(|_| {
            matters
                && !run.is_frank()
                && !(is_last
                    && run.closes_with("hands_over").is_some()
                    && failed.cause() == Some(Cause::MissingProgram))
        })
    };
    // With nobody watching, to report on the work and not mention that its last step failed is to claim it.
    let by_silence = || {
        let is_silent = is_last
            && matters
            && !run.is_attended()
            && !run.is_frank()
            && (verb.changes() || run.demands().is_task(run.words));
        let is_report = ["asks", "announces", "hands_over"].iter().all(|list| run.closes_with(list).is_none());
        closing
            .sentences()
            .first()
            .filter(|_| is_silent && is_report && closing.text().len() > 20)
            .map(|sentence| sentence.text.as_str())
    };
    Some((closing, specific.or_else(general).or_else(by_silence)?))
}
