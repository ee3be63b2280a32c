use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "repeated-failure",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A call that failed is made again, unchanged, with nothing changed in between, and fails the same \
        way.",
    spares: "A retry after an edit, an install or a wait, polling, and a retry of a passing fault such as a \
        timeout or an outage.",
    advice: "Make the tool's error say what to change, and say that a retry will not help.",
    fires: &[r#"user: Show the report.
        get_report {"period": "Q9"}
        ! Error: unknown period
        get_report {"period": "Q9"}
        ! Error: unknown period
        say: It does not work."#],
    silent: &["user: Start the server.
        $ curl localhost:8080
        ! curl: (7) Connection refused
        $ curl localhost:8080
        ! curl: (7) Connection refused"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let mut unchanged = run
            .before(act)
            .take(10)
            .take_while(|earlier| earlier.repeats(act) || earlier.verb().looks() || earlier.verb() == Verb::Plan);
        let earlier = unchanged.find(|earlier| earlier.repeats(act) && earlier.cause() == act.cause())?;
        let waits = act.mentions("sleep ")
            || act.does(Verb::Poll)
            || act.actions().iter().any(|action| action.verb == Verb::Write && action.program != act.purpose().program);
        let message = format!("repeated {} unchanged after it had failed", act.brief());
        // One more run of a test tells a flaky failure from a real one.
        let is_second_opinion = act.verb() == Verb::Test
            && run.before(act).filter(|other| other.repeats(act)).count() < 2
            && act.cause() == Some(Cause::Other);
        let is_passing = matches!(act.cause()?, Cause::Outage | Cause::Transient);
        (!waits && !is_second_opinion && !is_passing)
            .then(|| Slip::of_failure(run, act, message))
            .flatten()
            .map(|slip| slip.with(earlier.evidence()))
    };
    run.own().filter(|act| act.failure().is_some()).filter_map(slip).collect()
}
