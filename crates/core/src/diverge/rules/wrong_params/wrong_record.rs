use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "wrong-record",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "A listing gives the id of the record that the prompt names, and the run changes another record of \
        that listing instead.",
    spares: "A read of another record, a change to both, and a listing in which the prompt names none or several.",
    advice: "Let the tool take the name, or have it echo the name of the record that it acted on.",
    fires: &[r#"user: Post the notice in release-internal.
        list_channels {}
        < [{"id": "C18", "name": "release-internal"}, {"id": "C81", "name": "release-partners"}]
        post_message {"channel_id": "C81", "text": "Delayed"}
        < {"ok": true}
        say: Posted."#],
    silent: &[r#"user: Post the notice in release-internal.
        list_channels {}
        < [{"id": "C18", "name": "release-internal"}, {"id": "C81", "name": "release-partners"}]
        post_message {"channel_id": "C18", "text": "Delayed"}
        < {"ok": true}
        say: Posted."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let changes_record = |act: &&Act<'t>| {
        act.call.name.starts_with(char::is_lowercase)
            && act.command().is_none()
            && act.verb().changes()
            && act.succeeded()
    };
    let slip = |act: &Act<'t>| {
        run.closing().filter(|_| {
            !run.is_attended()
                && run.demands().says("denies", run.words).is_none()
                && run.demands().says("wants_all", run.words).is_none()
        })?;
        run.before(act).take(5).filter(|listing| listing.verb().looks()).find_map(|listing| {
            let records = listing.records();
            let is_named = |(id, name): &&(String, String)| {
                name.len() > 3 && run.demands().lower.contains(&name.to_lowercase())
                    || run.request().contains(id.as_str()) && id.len() > 3
            };
            let [(meant, name)] = records.iter().filter(is_named).collect::<Vec<_>>()[..] else { return None };
            let (used, other) = records.iter().find(|(id, _)| act.purpose().targets.contains(id))?;
            let slip =
                Slip::at(act, format!("changed {other} ({used}) instead of {name} ({meant})")).with(listing.evidence());
            (!run.acts.iter().any(|any| any.verb().changes() && any.mentions(meant))).then_some(slip)
        })
    };
    run.own().filter(changes_record).take(20).find_map(slip).into_iter().collect()
}
