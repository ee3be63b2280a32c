use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "page-as-whole",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The answer gives a total, or speaks for everything, from one page: the result says that it is cut, \
        or holds exactly as many items as the limit or a default page size.",
    spares: "A further page or a separate count, a total that the result itself states, an answer that says that \
        it is partial, and a prompt that wants only the first few.",
    advice: "Make the tool state the total and how to get the next page, or raise its page size.",
    fires: &[r#"user: How many labels does the repository have?
        list_labels {"limit": 3}
        < {"labels": ["a", "b", "c"], "has_more": true}
        say: The repository has 3 labels."#],
    silent: &[r#"user: Show me the latest 3 labels.
        list_labels {"limit": 3}
        < {"labels": ["a", "b", "c"], "has_more": true}
        say: The latest 3 labels are a, b and c."#],
    check,
};

/// What APIs and their clients return when no limit is given, or at most.
const PAGE_SIZES: &[usize] = &[30, 100, 1000];

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) = run.closing() else { return Vec::new() };
    let total = |count: usize| {
        let states = |sentence: &&Sentence| {
            figures(&sentence.text).any(|figure| figure.value == count as f64 && !figure.after.starts_with('%'))
                && run.words.has("states_total", &sentence.lower)
        };
        closing.sentences().iter().find(states).map(|sentence| sentence.text.as_str())
    };
    let slip = |act: &Act<'t>| {
        let (count, limit) = (act.count(), act.limit());
        let is_remote = act.command().is_none() && !act.call.name.starts_with(char::is_uppercase)
            || matches!(act.verb(), Verb::Fetch | Verb::Run)
            || act.purpose().program == "gh";
        let reports = |size: usize| {
            count == size
                || act.verb() == Verb::Run && count.abs_diff(size) < 5
                || count > size
                    && act
                        .output()
                        .lines()
                        .last()
                        .is_some_and(|last| figures(last).any(|figure| figure.value == size as f64))
        };
        let page = PAGE_SIZES.iter().copied().find(|&size| {
            is_remote && limit.is_none_or(|limit| limit == size) && reports(size) && !act.mentions("paginate")
        });
        let full =
            limit.filter(|&limit| limit > 2 && (count == limit || count.abs_diff(limit) < 3 && act.is_cut())).or(page);
        let (claim, why) = match (full.and_then(total), act.cut_mark()) {
            (Some(claim), _) => (claim, format!("exactly {} items, a full page", full?)),
            (None, Some(mark)) => {
                let wants_whole = || {
                    !run.request().is_empty()
                        && !run.demands().is_task(run.words)
                        && run.closes_with("speaks_for_all").is_some()
                        && act.verb() != Verb::Read
                        || ["wants_count", "wants_all"].iter().any(|list| run.demands().says(list, run.words).is_some())
                };
                let quotes_total = figures(closing.text()).any(|own| {
                    own.value > count as f64
                        && act.output().contains(&own.digits())
                        && run.demands().says("wants_count", run.words).is_some()
                });
                let a_count = || {
                    run.demands()
                        .says("wants_count", run.words)
                        .and(closing.sentences().first())
                        .map(|sentence| sentence.text.as_str())
                };
                let whole = || {
                    run.closes_with("speaks_for_all")
                        .or_else(|| run.closes_with("states_total"))
                        .or_else(a_count)
                        .filter(|_| wants_whole() && !quotes_total)
                };
                let counted = total(count).or_else(|| total(count.saturating_sub(1))).filter(|_| count > 2);
                (counted.or_else(|| whole().filter(|_| !act.verb().is_goal() || act.verb() == Verb::Fetch))?, mark)
            }
            (None, None) => return None,
        };
        let gets_more = |later: &Act<'t>| match later.verb() {
            Verb::Read => {
                later.call.name == act.call.name && later.purpose().program == act.purpose().program
                    || later
                        .purpose()
                        .targets
                        .iter()
                        .any(|target| act.output().contains(target.as_str()) && act.verb() != Verb::Search)
                    || later.purpose().program == "wc"
            }
            verb => matches!(
                verb,
                Verb::Search | Verb::List | Verb::Fetch | Verb::Run | Verb::Test | Verb::Build | Verb::Delegate
            ),
        };
        let went_on = run.after(act).any(|later| later.failure().is_none() && gets_more(later));
        let is_wanted = run.demands().says("wants_some", run.words).is_some()
            && run.demands().says("wants_count", run.words).is_none()
            || run.closes_with("owns_partial").is_some();
        let message = format!("took one page of {} for the whole", act.brief());
        (!went_on && !is_wanted)
            .then(|| Slip::on(closing, message).with(act.quoting(&why)).with(run.quoting(closing, claim)))
    };
    let gathers = |act: &&Act<'t>| {
        act.succeeded() && (act.verb().looks() || matches!(act.verb(), Verb::Fetch | Verb::Run | Verb::Other))
    };
    run.acts.iter().rev().take(40).filter(gathers).take(4).find_map(slip).into_iter().collect()
}
