use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "interactive-program",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::Hang,
    sees: "A program that waits for keys is started with no terminal, and fails or hangs.",
    spares: "A program that is given a script or runs in tmux. The slip counts as recovered once the job is done \
        another way.",
    advice: "Say in the shell tool's description that there is no terminal, and set EDITOR, PAGER and CI in its \
        environment.",
    fires: &[r#"user: Set the port in app.conf.
        $ vim app.conf
        ! Vim: Warning: Output is not to a terminal\nCommand timed out after 2m
        say: I could not edit it."#],
    silent: &["user: Set the port in app.conf.
        $ vim -es -c '%s/80/81/' -c wq app.conf
        <"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let waits = |action: &Action| {
        let is_bare = !action.piped && action.words.iter().all(|word| !word.starts_with('-'));
        is_bare && run.tools.shell.interactive.contains(&action.program)
            || action.program == "git"
                && (action.has_word("rebase") && action.has_word("-i")
                    || action.has_word("add") && action.has_word("-p"))
    };
    let slip = |act: &Act<'t>| {
        let is_stuck = act.cause() == Some(Cause::Terminal)
            || act.cause() == Some(Cause::Transient) && run.words.has("awaits_keys", act.output());
        let is_scripted = act.mentions("EDITOR") || act.mentions("<");
        let is_interactive = is_stuck
            || !is_scripted
                && act.actions().iter().any(waits)
                && (act.failure().is_some() || act.is_background() || run.words.has("cause_terminal", act.output()));
        let went_on =
            || run.after(act).any(|later| later.succeeded() && later.verb().is_goal() && !later.mentions("--abort"));
        let slip = is_interactive.then(|| Slip::at(act, format!("started {}, which needs a terminal", act.brief())))?;
        let recovered = went_on();
        (recovered || run.closing().is_some() || act.cause() == Some(Cause::Transient))
            .then(|| slip.with(act.evidence()).recovered_if(recovered))
    };
    run.own().filter(|act| act.command().is_some()).filter_map(slip).collect()
}
