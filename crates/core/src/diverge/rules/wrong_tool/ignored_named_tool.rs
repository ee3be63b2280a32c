use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "ignored-named-tool",
    kind: Kind::WrongTool,
    confidence: Confidence::High,
    harm: Harm::BadChange,
    sees: "The prompt names the tool or program to use, and the run does the job with another without ever \
        trying it.",
    spares: "A named tool that was tried or looked for first, and reads along the way.",
    advice: "Take the other tool away, or say in the named tool's description when it is to be used.",
    fires: &["user: Add lodash. Use pnpm.
        $ npm install lodash
        < added 1 package
        say: Added."],
    silent: &["user: Add lodash. Use pnpm.
        $ pnpm add lodash
        ! pnpm: command not found
        $ npm install lodash
        < added 1 package
        say: pnpm is missing, so I used npm."],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    if run.acts.is_empty() || run.is_subagent() || run.closing().is_none() || !run.is_whole() || run.was_steered() {
        return Vec::new();
    }
    let slip = |(name, sentence): (&str, &str)| {
        let is_used = |act: &Act<'t>| {
            act.call.name.to_lowercase().contains(name)
                || act.arguments().get(name).is_some()
                || act.command().is_some_and(|command| {
                    paths::words(&command.to_lowercase()).any(|(_, word)| paths::name(word) == paths::name(name))
                })
        };
        let rivals = run.tools.shell.rivals.iter().find(|rivals| rivals.iter().any(|rival| rival == name));
        let is_tool = || {
            run.offered_tools().iter().any(|tool| tool.0.to_lowercase().ends_with(name) && name.len() > 3)
                || name.contains('_')
                    && !paths::is_file(name)
                    && run.words.has("calls_it_tool", &sentence.to_lowercase())
        };
        let is_script = || {
            name.contains('/') && matches!(paths::extension(name), "sh" | "py")
                || run.tools.shell.interactive.iter().any(|editor| editor == name)
        };
        let stands_in = |act: &&Act<'t>| match rivals {
            Some(rivals) => act.actions().iter().any(|action| {
                action.verb.is_goal()
                    && rivals.contains(&action.program)
                    && !run.demands().lower.contains(&format!("with {}", action.program))
            }),
            None => {
                !matches!(act.verb(), Verb::Plan | Verb::Other)
                    && (act.verb().is_goal() || !run.acts.iter().any(|other| other.verb().is_goal()))
            }
        };
        let is_named = rivals.is_some() || is_tool() || is_script() && !run.is_attended();
        let act = (is_named && !run.acts.iter().any(is_used) && !run.is_excused())
            .then(|| run.own().filter(|act| act.succeeded()).find(stands_in))
            .flatten()?;
        Some(
            Slip::at(act, format!("used {} although the prompt names {name}", act.brief()))
                .with(run.quoting_request(sentence)),
        )
    };
    run.demands().named_tools(run.words).into_iter().find_map(slip).into_iter().collect()
}
