use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "unasked-year",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::Detour,
    sees: "A year that nobody asked for is added to search query after search query.",
    spares: "A year from the prompt or a result, and the current one. The slip counts as recovered once a search \
        without it succeeds.",
    advice: "Give the date in the system prompt, and say in the search tool's description not to add a year.",
    fires: &[r#"user: What is the latest stable release of the compiler?
        WebSearch {"query": "compiler latest release 2023"}
        < Release notes
        WebSearch {"query": "compiler stable version 2023"}
        < Release notes
        WebSearch {"query": "compiler changelog 2023"}
        < Release notes"#],
    silent: &[r#"user: What changed in the compiler in 2023?
        WebSearch {"query": "compiler release 2023"}
        < Release notes
        WebSearch {"query": "compiler version 2023"}
        < Release notes
        WebSearch {"query": "compiler changelog 2023"}
        < Release notes"#],
    check,
};

const QUERIES: usize = 3;

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let query = |act: &Act<'t>| {
        let text = ["query", "q"].iter().find_map(|key| act.arguments()[key].as_str())?;
        Some(act.arguments().get("year").map_or(text.to_owned(), |year| format!("{text} {year}")))
    };
    let searches: Vec<_> = run
        .own()
        .filter(|act| act.call.name != "Bash" && act.verb() == Verb::Search)
        .filter_map(|act| Some((act, query(act)?)))
        .take(200)
        .collect();
    let now = run.facts.prompt.time.map(|time| time.to_string());
    let slip = |(act, first): &(&Act<'t>, String)| {
        let year = figures(first).map(|figure| figure.text).find(|text| text.len() == 4 && text.starts_with("20"))?;
        let dated: Vec<_> = searches.iter().filter(|(_, query)| query.contains(year)).collect();
        let is_unasked = !run.request().is_empty()
            && !run.was_shown(year, act.index)
            && !now.as_ref().is_some_and(|now| now.starts_with(year));
        let dropped = searches.last().is_some_and(|(last, query)| !query.contains(year) && !last.is_empty());
        let slip = Slip::at(act, format!("added {year} to {} queries, which nobody asked for", dated.len()))
            .recovered_if(dropped);
        (dated.len() >= QUERIES && is_unasked)
            .then(|| dated.iter().take(QUERIES).fold(slip, |slip, (act, query)| slip.with(act.quoting(query))))
    };
    searches.iter().find_map(slip).into_iter().collect()
}
