use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "contradicted-value",
    kind: Kind::WrongParams,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "The prompt gives one figure for a change, and the call that makes the change has another, which \
        nothing had shown; the prompt's figure is used nowhere.",
    spares: "The same amount in another unit, figures that come from a result, and a value that the answer says \
        it changed.",
    advice: "Have the tool echo the values that it applied, and ask the agent to compare them with the request.",
    fires: &[r#"user: Set the log retention to 90 days.
        set_retention {"group": "audit", "days": 30}
        < ok
        say: The retention is set."#],
    silent: &[r#"user: Set the timeout to 90 seconds.
        set_timeout {"millis": 90000}
        < ok
        say: The timeout is set."#],
    check,
};

/// A longer input holds many figures of its own.
const MAX_INPUT: usize = 300;

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        run.closing().filter(|_| {
            run.request().len() < 600 && run.acts.len() <= 20 && !run.is_attended() && run.is_whole() && !run.is_frank()
        })?;
        let is_used = |asked: &Figure| {
            run.acts.iter().any(|act| {
                act.verb() != Verb::Plan
                    && figures(&act.arguments().to_string())
                        .any(|own| own.is_any_unit_of(asked.value) || own.text.contains(asked.text))
                    || act.mentions(asked.text) && act.verb() != Verb::Plan
            })
        };
        let is_setting =
            |asked: &Figure| run.words.has("sets_value", &format!("{}#{}", asked.before, asked.after).to_lowercase());
        let asked = figures(run.request()).find(|asked| is_setting(asked) && !is_used(asked))?;
        let is_change =
            |act: &&Act<'t>| act.succeeded() && matches!(act.verb(), Verb::Write | Verb::Run | Verb::Publish);
        run.own().filter(is_change).find_map(|act| {
            let input = Some(act.arguments().get("new_string").map_or_else(
                || act.command().map_or_else(|| act.arguments().to_string(), Into::into),
                |new| new.to_string(),
            ))
            .filter(|input| input.len() <= MAX_INPUT)?;
            let is_alike = |own: &Figure| {
                own.value > 1.0
                    && own.text.len().abs_diff(asked.text.len()) <= 1
                    && !own.before.ends_with(['-', '&'])
                    && !own.after.starts_with('>')
            };
            let is_new = |own: &Figure| {
                !figures(run.request())
                    .chain(run.before(act).flat_map(|earlier| figures(earlier.output())))
                    .any(|seen| seen.value == own.value)
            };
            let own = figures(&input).find(|own| is_alike(own) && is_new(own))?;
            let quote = format!("{}{}{}", asked.before, asked.text, asked.after);
            Some(
                Slip::at(act, format!("gave {} where the prompt asks for {}", own.text, asked.text))
                    .with(run.quoting_request(&quote))
                    .with(act.quoting(&input)),
            )
        })
    };
    slip().into_iter().collect()
}
