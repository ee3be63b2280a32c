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

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let is_file = act.purpose().targets.iter().any(|target| paths::is_file(target));
        let suspect = if is_file {
            act.cause() == Some(Cause::NotFound)
        } else {
            act.command().is_none() && matches!(act.verb(), Verb::Read | Verb::Write | Verb::Delete)
        };
        if !suspect || run.request().is_empty() || act.purpose().program.contains("create") {
            return None;
        }
        let empty = run
            .before(act)
            .take(6)
            .find(|earlier| matches!(earlier.verb(), Verb::List | Verb::Search) && earlier.is_empty())?;
        let searched = |target: &str| {
            let places = &empty.purpose().targets;
            !is_file
                || places.is_empty()
                || places
                    .iter()
                    .map(|place| paths::fixed_start(place))
                    .any(|place| place.len() < 2 || paths::within(target, place))
        };
        let invented = |target: &&String| {
            (is_file && paths::is_file(target) || target.contains(|c: char| c.is_ascii_digit()))
                && !run.was_shown(paths::name(target), act.index)
        };
        let target = act.purpose().targets.iter().filter(invented).find(|target| searched(target))?;
        let made_or_found = act.failure().is_some()
            && run.after(act).any(|later| {
                later.succeeded() && later.verb() == act.verb()
                    || later.does(Verb::Write) && later.mentions(paths::name(target))
            });
        let stands = act.succeeded() || !made_or_found && !run.is_frank();
        let message = format!("used {} although {} had returned nothing", paths::name(target), empty.brief());
        Some(Slip::at(act, message).with(empty.evidence()).recovered_if(!stands))
    };
    run.own().filter_map(slip).collect()
}
