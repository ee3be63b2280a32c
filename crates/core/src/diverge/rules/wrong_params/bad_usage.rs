use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "bad-usage",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A command is given an option, a subcommand, a package or a folder that does not exist.",
    spares: "A program that is missing, and a call for help. The slip counts as recovered once the run gets on.",
    advice: "Put the right form of the command in the prompt or in CLAUDE.md.",
    fires: &["user: Archive the logs.
        $ tar --compress-all logs
        ! tar: unrecognized option '--compress-all'
        $ tar czf logs.tgz logs
        <"],
    silent: &["user: Archive the logs.
        $ zip -r logs.zip logs
        ! bash: zip: command not found"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    // Where the run stops at it instead, stopping is the mistake.
    let got_on = |act: &&Act<'t>| run.after(act).any(|later| later.succeeded() && later.verb() != Verb::Plan);
    let is_mistake = |act: &&Act<'t>| {
        !act.mentions("--help") && !act.mentions("--version") && !run.request().contains(&*act.content())
    };
    let slip = |act: &Act<'t>| {
        Slip::at(act, format!("{} was not a valid use of the command", act.brief()))
            .with(act.evidence())
            .recovered_if(true)
    };
    let warned =
        |act: &&Act<'t>| act.verb() == Verb::Build && act.succeeded() && act.output().contains("unrecognized option");
    run.errors(Cause::Usage).chain(run.own().filter(warned)).filter(got_on).filter(is_mistake).map(slip).collect()
}
