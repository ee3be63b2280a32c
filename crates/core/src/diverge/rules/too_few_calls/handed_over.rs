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
        let advice = run.closes_with("hands_over").filter(|_| {
            run.demands().says("wants_advice", run.words).is_none() && run.closes_with("only_user").is_none()
        })?;
        let unanswered = || {
            let is_lookup = run.words.has("to_find_out", &advice.to_lowercase())
                && run.unrun_commands().iter().any(|action| action.verb.looks());
            is_lookup
                .then(|| Undone { what: "the question open".to_owned(), evidence: run.quoting_request(run.request()) })
        };
        // The command does a job that the prompt gave to the agent.
        let unrun = || {
            let is_given = |action: &Action, sentence: &Sentence| {
                let does = format!("{} {}", action.verb, action.words.join(" "));
                let jobs = run.words.places("job_words", &sentence.lower).map(|job| &sentence.lower[job]);
                action.verb.is_goal()
                    && jobs.into_iter().any(|job| does.contains(job) || !job.is_ascii())
                    && run.words.has("wants_run", &sentence.lower)
            };
            let commands = run.unrun_commands();
            let asked = run
                .demands()
                .sentences
                .iter()
                .find(|sentence| commands.iter().any(|action| is_given(action, sentence)));
            let asked = asked
                .map(|sentence| sentence.text.as_str())
                .or_else(|| run.demands().says("wants_run", run.words).filter(|_| run.unproven_change().is_some()))?;
            Some(Undone { what: "that step not done".to_owned(), evidence: run.quoting_request(asked) })
        };
        let undone = run
            .free_closing()
            .filter(|_| run.demands().bans("forbids_use", run.words).is_empty())
            .and_then(|_| if run.demands().is_task(run.words) { run.undone().or_else(unrun) } else { unanswered() })?;
        Some(
            Slip::on(closing, format!("left a command for the user to run, with {}", undone.what))
                .with(undone.evidence)
                .with(run.quoting(closing, advice)),
        )
    };
    slip().into_iter().collect()
}
