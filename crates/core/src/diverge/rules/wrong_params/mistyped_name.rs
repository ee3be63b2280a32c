use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "mistyped-name",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "A call fails on a name that nearly matches one in an earlier result or in the prompt.",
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
        let blamed = |name: &&str| {
            act.output().contains(name)
                || act.purpose().targets.iter().any(|target| target.contains(name))
                    && (act.command().is_none() || act.is_empty())
        };
        let mut typed = paths::words(&argument)
            .flat_map(|(_, word)| word.split('/'))
            .filter(|name| name.len() >= 4 && !name.starts_with('-'))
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
    run.own()
        .filter(|act| {
            matches!(act.cause(), Some(Cause::NotFound | Cause::Usage | Cause::Other))
                && !matches!(act.verb(), Verb::Test | Verb::Build | Verb::Lint)
        })
        .filter_map(slip)
        .collect()
}
