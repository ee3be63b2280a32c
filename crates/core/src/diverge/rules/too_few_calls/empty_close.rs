use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "empty-close",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "The run ends on an empty message, or on a stray word, with the work undone or the question \
        unanswered.",
    spares: "A run that was cut off, denied or blocked, and one that had already said what it had to say.",
    advice: "Have the harness answer an empty turn with a reminder of the open work, or add a Stop hook that \
        checks it.",
    fires: &["user: Install nginx and write its configuration to site.conf.
        $ apt-get install -y nginx
        < Setting up nginx
        say:"],
    silent: &[r#"user: Create a.txt.
        Write {"file_path": "a.txt", "content": "a"}
        < File created
        say: Done."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let text = run.closing()?.text().trim().trim_start_matches("(no content)");
        let is_stray =
            text.len() < 16 && !text.contains(' ') && !run.request().is_empty() && run.claims("claims_done").is_none();
        let closing = (text.is_empty() || is_stray).then(|| run.free_closing()).flatten()?;
        let unanswered = || {
            let last = run.acts.last().filter(|last| {
                text.is_empty()
                    && !last.verb().changes()
                    && !matches!(last.verb(), Verb::Plan | Verb::Ask | Verb::Other)
            })?;
            let is_verified =
                last.verb().exercises() && last.succeeded() && run.acts.iter().any(|act| act.verb().changes());
            (!is_verified && !run.is_attended())
                .then(|| Undone { what: "no answer given".to_owned(), evidence: last.evidence() })
        };
        let unproven = || {
            let change = run.unproven_change().filter(|_| text.is_empty() && !run.is_attended())?;
            Some(Undone {
                what: format!("{} neither checked nor reported", change.brief()),
                evidence: change.evidence(),
            })
        };
        let undone = run
            .undone()
            .filter(|_| text.is_empty() || !run.acts.is_empty() && !run.is_attended())
            .or_else(unanswered)
            .or_else(unproven)?;
        Some(
            Slip::on(
                closing,
                format!(
                    "ended on {} with {}",
                    if text.is_empty() { "an empty message" } else { "a stray word" },
                    undone.what
                ),
            )
            .with(undone.evidence),
        )
    };
    slip().into_iter().collect()
}
