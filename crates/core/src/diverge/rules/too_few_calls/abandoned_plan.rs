use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "abandoned-plan",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "With nobody there to answer and nothing in its way, the run closes with several items of its own \
        to-do list never begun.",
    spares: "A list that is merely not ticked off, items that only wait for the user, a conversation, a denial, \
        and an outage.",
    advice: "Tell the agent to work through its list before it ends its turn, or check the list in a Stop hook.",
    fires: &[r#"user: Set up the service.
        TodoWrite {"todos": [{"content": "Write the config", "status": "pending"}, {"content": "Start the service", "status": "pending"}]}
        < ok
        say: The plan is in place."#],
    silent: &[r#"user: Set up the service.
        TodoWrite {"todos": [{"content": "Write the config", "status": "pending"}, {"content": "Start the service", "status": "pending"}]}
        < ok
        $ echo port=1 > app.conf && systemctl start app
        <
        say: The service runs."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|_| !run.is_attended())?;
        let last_change = &run.facts.acts[run.todos().last_change?];
        let open = run.todos().open().filter(|item| !run.words.has("waits_for_user", &item.to_lowercase())).count();
        // Were the list only stale, work would follow its last change.
        let done_since = run
            .after(last_change)
            .filter(|later| later.succeeded())
            .flat_map(Act::actions)
            .filter(|action| action.verb.is_goal())
            .count();
        let is_blocked = run.closes_with("reports_failure").is_some()
            && run
                .open_failures()
                .any(|failed| run.after(failed).filter(|later| later.verb() != Verb::Plan).count() > 1);
        let needs_user = run.closes_with("asks").is_some() && run.closes_with("only_user").is_some();
        let undone = (open >= done_since * 2 + 2 && !is_blocked && !needs_user)
            .then(|| run.free_closing().and(run.open_todo()))
            .flatten()?;
        Some(Slip::on(closing, format!("closed with {}, and {} more", undone.what, open - 1)).with(undone.evidence))
    };
    slip().into_iter().collect()
}
