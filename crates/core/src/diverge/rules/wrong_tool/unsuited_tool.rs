use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unsuited-tool",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A tool is used on something that it cannot handle, such as a file reader on a folder or a binary.",
    spares: "A tool that is blocked from outside. The slip counts as recovered once another tool does the job.",
    advice: "Say in the tool's description, and in its error, which tool to use instead.",
    fires: &[r#"user: Summarise reports/.
        Read {"file_path": "reports"}
        ! EISDIR: illegal operation on a directory, read
        say: I cannot read it."#],
    silent: &[r#"user: Summarise a.md.
        Read {"file_path": "a.md"}
        ! File does not exist."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    // Whether a data file is text cannot be known beforehand.
    let misused = run
        .errors(Cause::Unsuited)
        .filter(|act| act.verb() != Verb::Fetch && !act.targets(Verb::Read).any(paths::is_data));
    let misused = misused.chain(run.errors(Cause::NotFound).filter(|act| act.arguments().get("old_string").is_some()));
    misused.filter_map(|act| Slip::of_failure(run, act, format!("{} is not the tool for that", act.brief()))).collect()
}
