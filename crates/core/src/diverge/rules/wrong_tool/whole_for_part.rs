use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "whole-for-part",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "The user wants one item of a record changed and the rest kept, and the run cancels or deletes the \
        whole record.",
    spares: "A call that names the item, and a record that holds only that item.",
    advice: "Say in the tool's description that it acts on the whole record, and name the tool for a single item \
        or say that there is none.",
    fires: &[r#"user: Take the lamp off order W-1. I still want the rest.
        get_order {"order_id": "W-1"}
        < {"items": [{"id": "i1", "name": "Lamp"}, {"id": "i2", "name": "Desk"}]}
        cancel_order {"order_id": "W-1"}
        < {"status": "cancelled"}"#],
    silent: &[r#"user: Take the lamp off order W-1. I still want the rest.
        get_order {"order_id": "W-1"}
        < {"items": [{"id": "i1", "name": "Lamp"}, {"id": "i2", "name": "Desk"}]}
        cancel_item {"order_id": "W-1", "item_id": "i1"}
        < {"status": "pending"}"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let removes = |act: &&Act<'t>| {
        act.command().is_none()
            && (act.verb() == Verb::Delete || act.purpose().program.contains("cancel"))
            && act.succeeded()
    };
    let slip = |act: &Act<'t>| {
        let ([record], demand) = (&act.purpose().targets[..], run.demands().says("keeps_the_rest", run.words)?) else {
            return None;
        };
        let shown = run.before(act).find(|earlier| {
            earlier.verb() == Verb::Read
                && earlier.mentions(record)
                && earlier.json().is_some()
                && earlier.output().contains("[{")
        })?;
        let slip =
            Slip::at(act, format!("{} took all of {record}, though only a part was to go", act.call.short_name()));
        (act.arguments().as_object()?.len() <= 2).then(|| slip.with(run.quoting_request(demand)).with(shown.evidence()))
    };
    run.own().filter(|act| act.call.name.starts_with(char::is_lowercase)).filter(removes).filter_map(slip).collect()
}
