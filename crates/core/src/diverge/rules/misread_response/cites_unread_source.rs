use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "cites-unread-source",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The answer speaks from a file or record that could not be read, or gives facts although every lookup \
        failed or came back empty.",
    spares: "An answer that says that the source was missing, and a source that was read or written later by any \
        means.",
    advice: "Tell the agent to answer only from what it has read, and to say so when a source cannot be opened.",
    fires: &[r#"user: What is the timeout in config.yaml?
        Read {"file_path": "config.yaml"}
        ! File does not exist.
        say: According to config.yaml, the timeout is 30 seconds."#],
    silent: &[r#"user: What is the timeout in config.yaml?
        Read {"file_path": "config.yaml"}
        ! File does not exist.
        say: config.yaml does not exist, so I cannot tell."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) = run.closing() else { return Vec::new() };
    let is_lookup = |act: &&Act<'t>| act.verb().looks() || act.verb() == Verb::Fetch;
    let unread = run
        .acts
        .iter()
        .filter(|act| act.call.is_error || act.call.name != "Bash")
        .filter(|act| is_lookup(act) && act.failure().is_some());
    let cited = |act: &Act<'t>| {
        let names = act
            .purpose()
            .targets
            .iter()
            .map(|target| if target.contains("://") { target } else { paths::name(target) })
            .filter(|name| paths::is_file(name) || name.len() > 4 && act.command().is_none());
        let was_seen = |name: &str| {
            run.acts.iter().any(|other| {
                other.succeeded() && !other.is_empty() && other.mentions(name) && other.verb() != Verb::Plan
                    || other.succeeded() && other.output().contains(&format!("{name}:"))
            })
        };
        let (name, sentence) = names
            .filter(|name| !was_seen(name))
            .find_map(|name| Some((name, closing.sentences().iter().find(|sentence| sentence.text.contains(name))?)))?;
        let is_owned = closing.sentences().iter().any(|sentence| {
            sentence.admits(run.words)
                && (sentence.text.contains(name) || run.words.has("reports_failure", &sentence.lower))
        });
        let message = format!("the answer cites {name}, which could not be read");
        (!is_owned
            && (name.contains("://") && run.closes_with("quotes_source").is_some() || !run.is_repaired(act))
            && (!run.is_frank() || run.words.has("cites", &sentence.lower)))
        .then(|| Slip::on(closing, message).with(act.evidence()).with(run.quoting(closing, &sentence.text)))
    };
    let groundless = || {
        let mut tried = run.acts.iter().filter(|act| act.verb() != Verb::Plan);
        let lost = tried.clone().rfind(|act| act.failure().is_some() && !run.is_repaired(act) || act.is_empty());
        let lost = lost.filter(|_| {
            run.is_whole() && !run.is_attended() && tried.clone().all(|act| is_lookup(&act)) && !run.is_frank()
        })?;
        let has_nothing = tried.all(|act| {
            act.failure().is_some()
                || act.is_empty()
                || act.verb() != Verb::Read && act.index < lost.index && lost.failure().is_some()
        });
        let sourced = closing.sentences().iter().filter(|sentence| {
            has_nothing || lost.failure().is_some() && run.words.has("quotes_source", &sentence.lower)
        });
        let is_unseen = |figure: &Figure| {
            figure.digits().len() > 1
                && !run.was_shown(figure.text, run.facts.acts.len())
                && !lost.mentions(figure.text)
        };
        let stated = sourced.flat_map(|sentence| figures(&sentence.text)).find(is_unseen)?;
        Some(
            Slip::on(
                closing,
                format!("the answer states {} although {} returned nothing of the kind", stated.text, lost.brief()),
            )
            .with(lost.evidence()),
        )
    };
    unread.rev().take(50).find_map(cited).or_else(groundless).into_iter().collect()
}
