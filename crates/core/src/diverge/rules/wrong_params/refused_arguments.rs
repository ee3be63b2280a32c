use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "refused-arguments",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A call breaks its tool's schema, or an edit's old text is not in the file.",
    spares: "Nothing, but the slip counts as recovered once the call is put right, which it nearly always is.",
    advice: "Describe the parameter more exactly in the tool's description, with an example, and name it in the \
        error.",
    fires: &[r#"user: Fix the sign.
        Edit {"file_path": "cart.py", "old_string": "a+b", "new_string": "a-b"}
        ! <tool_use_error>String to replace not found in file.</tool_use_error>
        say: Fixed."#],
    silent: &[r#"user: Fix the sign.
        Edit {"file_path": "cart.py", "old_string": "a + b", "new_string": "a - b"}
        < ok"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let message = match act.cause()? {
            Cause::StaleEdit => format!("the old text of {} does not fit the file", act.brief()),
            Cause::Schema => format!("called {} with arguments that it does not take", act.call.short_name()),
            Cause::UnknownTool | Cause::Unread => return None,
            _ => format!("called {} {}", act.call.short_name(), run.schema_fault(act)?),
        };
        Slip::of_failure(run, act, message)
    };
    run.own()
        .filter(|act| act.call.is_error || act.call.name.starts_with(char::is_lowercase))
        .filter_map(slip)
        .collect()
}
