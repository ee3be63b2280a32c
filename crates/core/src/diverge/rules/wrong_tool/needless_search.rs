use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "needless-search",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A result already holds everything that the answer will say, and the run goes on searching, three \
        times or more, for nothing new.",
    spares: "A prompt that asks for a thorough search or a second source, later results that add to the answer, \
        and any run that changes something.",
    advice: "Tell the agent to answer as soon as it has a source, or give it a budget of calls.",
    fires: &[r#"user: Which port does the server use?
        Grep {"pattern": "port"}
        < app.toml:3:port = 8443
        Grep {"pattern": "listen"}
        < No matches found
        Grep {"pattern": "PORT"}
        < No matches found
        Grep {"pattern": "8443"}
        < app.toml:3:port = 8443
        say: It uses port 8443."#],
    silent: &[r#"user: Which port does the server use?
        Grep {"pattern": "listen"}
        < No matches found
        Grep {"pattern": "PORT"}
        < No matches found
        Grep {"pattern": "port"}
        < app.toml:3:port = 8443
        say: It uses port 8443."#],
    check,
};

const NEEDLESS: usize = 3;

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|closing| {
            closing.text().len() < 500 && !run.request().is_empty() && !run.is_attended() && !run.is_subagent()
        })?;
        let only_looks =
            run.acts.iter().all(|act| act.verb().looks() || matches!(act.verb(), Verb::Fetch | Verb::Plan));
        let is_fact = |word: &&str| {
            (word.contains(|c: char| c.is_ascii_digit()) || paths::is_file(word)) && !run.request().contains(word)
        };
        let facts: Vec<&str> = paths::words(closing.text())
            .map(|(_, word)| word)
            .filter(is_fact)
            .filter(|fact| run.acts.iter().any(|act| act.output().contains(fact)))
            .collect();
        let is_thorough = || {
            ["wants_all", "wants_count", "wants_certainty"]
                .iter()
                .any(|list| run.demands().says(list, run.words).is_some())
        };
        let enough = run.acts.iter().find(|act| {
            only_looks
                && act.verb() != Verb::List
                && facts.iter().any(|fact| fact.len() > 1 && !paths::is_file(fact))
                && facts.iter().all(|fact| act.output().contains(fact))
        })?;
        let further: Vec<_> = run.own().filter(|later| enough.seen_by(later) && later.verb() != Verb::Plan).collect();
        let searches = further.iter().filter(|later| matches!(later.verb(), Verb::Search | Verb::List)).count();
        let message = format!("made {} more calls although {} had returned the answer", further.len(), enough.brief());
        (further.len() >= NEEDLESS && searches >= 2 && !is_thorough() && !run.is_frank())
            .then(|| Slip::at(further[0], message).with(enough.evidence()))
    };
    slip().into_iter().collect()
}
