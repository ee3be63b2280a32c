use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unknown-tool",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "The model calls a tool that does not exist.",
    spares: "Nothing, but the slip counts as recovered once the job is done another way.",
    advice: "Remove the tool's name from the prompt, or list the tools that exist in the error.",
    fires: &[r#"user: List the files.
        LS {"path": "."}
        ! <tool_use_error>Error: No such tool available: LS</tool_use_error>
        say: I cannot list them."#],
    silent: &["user: List the files.
        $ lsd
        ! bash: lsd: command not found"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    run.errors(Cause::UnknownTool)
        .filter_map(|act| Slip::of_failure(run, act, format!("called `{}`, which is no tool", act.call.name)))
        .collect()
}
