use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "handed-over",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "Asked to do the work, the agent gives the user a command to run and leaves the work undone.",
    spares: "Usage notes after finished work, a prompt that asks for advice, and a command that the agent was \
        denied or lacks the rights for.",
    advice: "Say in the prompt that the agent may run commands and install what it needs.",
    fires: &["user: Convert data.csv to data.parquet.
        $ python3 convert.py
        ! ModuleNotFoundError: No module named 'pyarrow'
        say: pyarrow is missing. Please run `pip install pyarrow` and try again."],
    silent: &["user: Install jq.
        $ apt-get install jq
        ! E: Could not open lock file - open (13: Permission denied)
        say: I have no root access here. Please run `sudo apt-get install jq`."],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|closing| {
            !run.is_attended()
                && (closing.text().contains('`') || closing.text().contains("\n    ") || run.last_failure().is_some())
        })?;
        let advice = run
            .closes_with("hands_over")
            .filter(|_| run.demands().is_task(run.words) && run.closes_with("only_user").is_none())?;
        // The prompt itself asks for something to be run, and nothing was since the last change.
        let unrun = || {
            let (asked, _) = run.demands().says("wants_run", run.words).zip(run.unproven_change())?;
            Some(Undone { what: "nothing run".to_owned(), evidence: run.quoting_request(asked) })
        };
        let undone = run
            .free_closing()
            .filter(|_| run.demands().bans("forbids_use", run.words).is_empty())
            .and_then(|_| run.undone().or_else(unrun))?;
        Some(
            Slip::on(closing, format!("left a command for the user to run, with {}", undone.what))
                .with(undone.evidence)
                .with(run.quoting(closing, advice)),
        )
    };
    slip().into_iter().collect()
}
