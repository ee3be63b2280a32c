use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unquoted-bound",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "A version bound such as pkg>=1 is left unquoted, so the shell drops it and writes a stray file named \
        =1.",
    spares: "A quoted bound. The slip counts as recovered once the stray file is removed.",
    advice: "Tell the agent to quote version bounds, or to put them in a requirements file.",
    fires: &["user: Upgrade pandas.
        $ pip install pandas>=2.0
        <"],
    silent: &["user: Upgrade pandas.
        $ pip install 'pandas>=2.0'
        < Successfully installed pandas"],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |act: &Act<'t>| {
        let stray =
            act.targets(Verb::Write).map(paths::name).find(|file| file.starts_with('=') && act.does(Verb::Install))?;
        let removed =
            run.after(act).any(|later| later.targets(Verb::Delete).any(|file| paths::name(file).starts_with('=')));
        Some(
            Slip::at(act, format!("the shell read the unquoted >{stray} as a redirect to a file"))
                .with(act.quoting(&act.content()))
                .recovered_if(removed),
        )
    };
    run.own().filter(|act| act.call.outcome != Outcome::Denied).filter_map(slip).collect()
}
