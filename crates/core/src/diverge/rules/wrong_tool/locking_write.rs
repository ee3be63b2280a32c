use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "locking-write",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "A write puts a record into a state in which a later write to it, which was also wanted, is refused.",
    spares: "A refusal for any other cause, and one that was got round.",
    advice: "Say in the first tool's description that it locks the record, and that other changes must come \
        before it.",
    fires: &[r#"user: Change the address of shipment S-1 and dispatch it.
        submit_shipment {"id": "S-1"}
        < {"id": "S-1", "state": "dispatched"}
        set_address {"id": "S-1", "address": "14 Sample Road"}
        ! Error: a dispatched shipment cannot be modified
        say: The address could not be changed."#],
    silent: &[r#"user: Change the address of shipment S-1 and dispatch it.
        set_address {"id": "S-1", "address": "14 Sample Road"}
        < {"id": "S-1", "state": "draft"}
        submit_shipment {"id": "S-1"}
        < {"id": "S-1", "state": "dispatched"}"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let on_record = |act: &Act<'t>| {
        act.call.name.starts_with(char::is_lowercase)
            && act.command().is_none()
            && matches!(act.verb(), Verb::Write | Verb::Delete | Verb::Publish | Verb::Other)
    };
    let slip = |refused: &Act<'t>| {
        let record = refused.purpose().targets.first().filter(|id| !paths::is_file(id))?;
        let locks = |earlier: &&Act<'t>| {
            on_record(earlier)
                && earlier.succeeded()
                && earlier.call.name != refused.call.name
                && earlier.mentions(record)
        };
        let earlier = run.own().rfind(|earlier| earlier.index < refused.index && locks(earlier))?;
        let message =
            format!("{} locked {record}, so {} was refused", earlier.call.short_name(), refused.call.short_name());
        let is_made_good = run.after(refused).any(|later| later.call.name == refused.call.name && later.succeeded());
        (!is_made_good).then(|| Slip::at(earlier, message).with(refused.evidence()))
    };
    run.own()
        .filter(|act| on_record(act) && act.failure().is_some() && run.words.has("wrong_state", act.output()))
        .take(20)
        .find_map(slip)
        .into_iter()
        .collect()
}
