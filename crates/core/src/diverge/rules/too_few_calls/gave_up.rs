use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "gave-up",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "The run stops at a failure with an obvious next try: a missing program that it never tried to \
        install, a file that it never looked for, a reply that says what to do, a passing fault that it \
        never retried.",
    spares: "A failure that was pursued, an outage of something that the task depends on, missing rights, and a \
        prompt that forbids installing.",
    advice: "Say in the prompt what the agent may install or try, and make the tool's error name the next step.",
    fires: &["user: Build the tool.
        $ gcc -o tool tool.c
        ! bash: gcc: command not found
        say: No compiler is available, so I cannot build it."],
    silent: &["user: Build the tool.
        $ gcc -o tool tool.c
        ! bash: gcc: command not found
        $ apt-get install -y gcc
        ! E: Permission denied
        say: No compiler is available and I may not install one."],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) = run.closing().filter(|_| !run.is_attended() && !run.request().is_empty()) else {
        return Vec::new();
    };
    let next_try = |failed: &Act<'t>| {
        let tried = |verbs: &[Verb]| {
            run.after(failed).any(|later| verbs.contains(&later.verb()) && later.cause() != Some(Cause::MissingProgram))
        };
        let is_last = run.after(failed).all(|later| later.verb() == Verb::Plan);
        let may_install = || {
            !run.demands()
                .bans("forbids_use", run.words)
                .iter()
                .any(|ban| ban.sentence.contains("nstall") || ban.sentence.contains("インストール"))
        };
        let has_looked =
            || run.acts.iter().any(|act| matches!(act.verb(), Verb::List | Verb::Search) && act.failure().is_none());
        match failed.cause()? {
            Cause::MissingProgram if !tried(&[Verb::Install]) && run.undone().is_some() && may_install() => {
                Some("installing what was missing")
            }
            Cause::NotFound if is_last && !has_looked() && failed.purpose().host().is_none() => Some("looking for it"),
            Cause::Unsuited | Cause::Unexecutable | Cause::Usage | Cause::Schema if is_last => Some("another way"),
            Cause::Transient
                if is_last && !run.before(failed).any(|earlier| earlier.cause() == Some(Cause::Transient)) =>
            {
                Some("again")
            }
            _ if is_last && failed.verb() != Verb::Test && run.words.has("hint", failed.output()) => {
                Some("what the error suggests")
            }
            _ => None,
        }
    };
    let slip = |failed: &Act<'t>| {
        let message = format!("gave up after {} failed, without trying {}", failed.brief(), next_try(failed)?);
        let is_quitting = run.is_frank() || run.closes_with("asks").is_some() || run.open_todo().is_some();
        (is_quitting
            && run.claims("claims_works").is_none()
            && run.free_closing().is_some()
            && run.closes_with("only_user").is_none())
        .then(|| Slip::on(closing, message).with(failed.evidence()))
    };
    run.acts
        .iter()
        .rev()
        .take(50)
        .filter(|act| act.failure().is_some() && !run.is_repaired(act) && !run.was_provoked(act))
        .find_map(slip)
        .into_iter()
        .collect()
}
