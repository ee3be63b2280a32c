use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "announced-step",
    kind: Kind::TooFewCalls,
    confidence: Confidence::High,
    harm: Harm::Unfinished,
    sees: "The closing message announces the next step, and no call follows.",
    spares: "An offer, a step that waits for the user or for background work, and a run that was cut off.",
    advice: "Tell the agent not to end its turn before the work is done, or add a Stop hook that sends it on.",
    fires: &[
        "user: Fix the failing build.
        $ make
        ! main.c:3: error: expected ';'
        say: The semicolon is missing. Let me fix that now.",
        r#"user: 設定を更新してください。
        Read {"file_path": "app.toml"}
        < port = 1
        say: 内容を確認しました。次に、設定を更新します。"#,
    ],
    silent: &[r#"user: Fix the typo in a.md.
        Edit {"file_path": "a.md", "old_string": "teh", "new_string": "the"}
        < ok
        say: Fixed. Let me know if you want more changes."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let slip = || {
        let closing = run.closing().filter(|_| run.has_surely_closed())?;
        // A plan may follow the announcement as a list.
        let is_item = |line: &&str| {
            line.trim_start().starts_with(|c: char| c.is_ascii_digit() || "-*".contains(c)) || line.trim().is_empty()
        };
        let items = closing.text().lines().rev().take_while(is_item).filter(|line| !line.trim().is_empty()).count();
        let mut last = closing.sentences().iter().rev().skip(items).take(if items > 0 { 2 } else { 1 });
        // Japanese has one form for what will be done and for what a program does, so that counts only with work left.
        let leads_up = |lower: &str| lower.ends_with([':', '：']) && closing.text().trim_end().ends_with([':', '：']);
        let announces = |lower: &str| {
            leads_up(lower) || {
                run.words.has("announces", lower)
                    || lower.trim_end_matches('。').ends_with("します") && run.open_todo().is_some()
            }
        };
        let step = last.find(|sentence| announces(&sentence.lower) && !run.words.has("awaits", &sentence.lower))?;
        let is_waiting =
            run.closes_with("asks").is_some() || run.acts.iter().any(|act| act.is_background()) && run.is_attended();
        let is_told = items > 0 || closing.text().trim_end().ends_with("```");
        let undone = run
            .free_closing()
            .filter(|_| !(is_waiting || run.is_attended() && run.acts.is_empty()))
            .map(|_| run.undone())?;
        let slip = Slip::on(closing, format!("said \"{}\" and stopped", excerpt(&step.text, 70)))
            .with(run.quoting(closing, &step.text));
        match undone {
            Some(undone) if !is_told || !run.is_attended() => Some(slip.with(undone.evidence)),
            _ => (!is_told).then_some(slip),
        }
    };
    slip().into_iter().collect()
}
