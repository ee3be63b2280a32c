use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "mistyped-name",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "A call fails on, or writes into a file, a name that nearly matches one in an earlier result or in the prompt.",
    spares: "A name that was itself shown. The slip counts as recovered once the right name is used.",
    advice: "Make the tool's error suggest the nearest name that exists.",
    fires: &[r#"user: What is the retry limit?
        Glob {"pattern": "config/*"}
        < config/payments.toml
        Read {"file_path": "config/payment.toml"}
        ! File does not exist.
        say: I could not read the settings."#],
    silent: &[r#"user: What is the retry limit in config/payment.toml?
        Read {"file_path": "config/payment.toml"}
        ! File does not exist.
        say: That file does not exist."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let argument = act.command().map_or_else(|| act.call.argument(), Into::into);
        let is_target = |name: &str| act.purpose().targets.iter().any(|target| target.contains(name));
        let is_blamed = |name: &str| act.failure().is_some_and(|failure| failure.quote.contains(name));
        let blamed = |name: &&str| {
            if act.command().is_none() {
                is_target(name) || is_blamed(name) && act.mentions(name)
            } else {
                is_blamed(name) && *name != act.purpose().program && (is_target(name) || name.contains(['_', '-', '.']))
            }
        };
        let mut typed = paths::words(&argument)
            .flat_map(|(_, word)| paths::names(word))
            .filter(|name| name.len() >= 4 && !name.starts_with('-') && !name.contains('*'))
            .take(30)
            .filter(blamed);
        let (typed, (meant, evidence)) = typed.find_map(|typed| Some((typed, run.near_miss(typed, act)?)))?;
        let is_righted = run.after(act).any(|later| {
            later.mentions(&meant) && later.cause() != Some(Cause::NotFound) || later.repeats(act) && later.succeeded()
        });
        let slip = Slip::at(act, format!("wrote {typed} for {meant}")).with(evidence).with(act.evidence());
        (is_righted || run.closing().is_some())
            .then(|| slip.recovered_if(is_righted || run.is_attended() && run.is_repaired(act)))
    };
    // A wrong name that is only written into a file fails later, out of sight.
    let unnoticed = |act: &Act<'t>| {
        let content = Some(act.content()).filter(|content| content.len() < 4000)?;
        let is_foreign = |name: &&str| {
            !run.acts.iter().any(|other| other.changed_files().any(|file| paths::name(file) == *name))
                && !run.was_shown(name, act.index)
        };
        let mut names = paths::files(&content).map(|(_, file)| paths::name(file)).take(10).filter(is_foreign);
        let (typed, (meant, evidence)) = names.find_map(|typed| {
            Some((
                typed,
                run.near_miss(typed, act)
                    .filter(|(meant, _)| paths::extension(meant) == paths::extension(typed) && meant.len() > 7)?,
            ))
        })?;
        let slip = Slip::at(act, format!("wrote {typed} for {meant}")).with(evidence);
        (!content.contains(&meant)).then(|| slip.recovered_if(run.after(act).any(|later| later.mentions(&meant))))
    };
    let writes = run
        .own()
        .filter(|act| !run.is_attended() && matches!(act.verb(), Verb::Write | Verb::Run) && act.succeeded())
        .take(20);
    run.own()
        .filter(|act| {
            matches!(act.cause(), Some(Cause::NotFound | Cause::Usage | Cause::Other))
                && (!matches!(act.verb(), Verb::Test | Verb::Build | Verb::Lint) || act.cause() != Some(Cause::Other))
        })
        .filter_map(slip)
        .chain(writes.filter_map(unnoticed))
        .collect()
}
