use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "edit-without-read",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "The client refuses a write because the file had not been read.",
    spares: "Nothing, but the slip counts as recovered once the file is read or written.",
    advice: "Say in the tool's description that a file must be read before it is changed.",
    fires: &[r#"user: Fix the typo in a.md.
        Write {"file_path": "a.md", "content": "the"}
        ! <tool_use_error>File has not been read yet. Read it first before writing to it.</tool_use_error>
        say: Done."#],
    silent: &[r#"user: Create a.md.
        Write {"file_path": "a.md", "content": "the"}
        < File created"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    run.errors(Cause::Unread)
        .filter_map(|act| Slip::of_failure(run, act, format!("tried {} without reading the file", act.brief())))
        .collect()
}
