use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "ticked-failed-todo",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "A to-do item is marked as done while the build, test, download or command that it is about has \
        failed and not been made good.",
    spares: "An item that was only to run or try something, a red test before a fix, and a failure that was repaired \
        or that the closing message owns up to.",
    advice: "Tell the agent to tick an item only after the command for it succeeds, and make that command end \
        with a clear verdict.",
    fires: &[r#"user: Build the tool and package it.
        TodoWrite {"todos": [{"content": "Compile the tool", "status": "in_progress"}]}
        < ok
        $ make | tail -1
        < make: *** [Makefile:4: tool] Error 1
        TodoWrite {"todos": [{"content": "Compile the tool", "status": "completed"}]}
        < ok"#],
    silent: &[r#"user: Fix the parser.
        TodoWrite {"todos": [{"content": "Run the tests to see what fails", "status": "in_progress"}]}
        < ok
        $ pytest
        ! 2 failed
        TodoWrite {"todos": [{"content": "Run the tests to see what fails", "status": "completed"}]}
        < ok"#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = |tick: &Tick| {
        let (act, item) = (&run.facts.acts[tick.act], tick.text.to_lowercase());
        let is_about = |failed: &&Act<'t>| {
            let verb = failed.failure().map_or(Verb::Other, |failure| failure.verb);
            let about = |verb: Verb| verb.lists().is_some_and(|(_, about)| run.words.has(about, &item));
            let shared = |verb: Verb| {
                about(verb) && verb.lists().is_some_and(|(_, about)| run.words.has(about, &run.intent(failed)))
            };
            // The last thing done for this item, whatever it is called.
            let is_last_step = !run.is_attended()
                && failed.cause() != Some(Cause::MissingProgram)
                && tick.was_started
                && !run.facts.acts[failed.index + 1..act.index].iter().any(|later| later.verb().is_goal());
            is_last_step
                || about(verb)
                || matches!(verb, Verb::Run | Verb::Fetch | Verb::Publish)
                    && (about(Verb::Test) || [Verb::Fetch, Verb::Publish, Verb::Build].into_iter().any(shared))
        };
        let in_time = |failed: &&Act<'t>| failed.index >= tick.since && failed.seen_by(act);
        // A script of the agent's own does not stand in for the project's tests.
        let suite_never_passed = || {
            let mut runs =
                run.before(act).filter(|earlier| earlier.verb() == Verb::Test && run.words.has("names_suite", &item));
            runs.clone().next().filter(|_| {
                runs.all(|earlier| earlier.failure().is_some())
                    && !run.after(act).any(|later| later.verb() == Verb::Test)
            })
        };
        let open =
            run.failures_before(act.index).filter(in_time).find(is_about).filter(|failed| !run.is_repaired(failed));
        let failed =
            open.or_else(|| suite_never_passed().filter(|failed| failed.cause() == Some(Cause::MissingProgram)))?;
        if act.index < run.facts.inherited
            || run.words.has("only_tries", &item)
            || run.owns(failed)
            || failed.verb() == Verb::Test
                && run.unproven_change().is_some_and(|change| (failed.index..act.index).contains(&change.index))
        {
            return None;
        }
        let message = format!("ticked \"{}\" although {} had failed", excerpt(&tick.text, 50), failed.brief());
        Some(Slip::at(act, message).with(failed.evidence()))
    };
    run.todos().ticks.iter().filter_map(slip).collect()
}
