use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "training-figure",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The answer gives a score as that of the test or validation data, and the results show that score \
        only for the training data.",
    spares: "An answer that says that the score is the training one.",
    advice: "Have the script print the held-out score last and alone, or write it to a file that the agent must \
        quote.",
    fires: &[r#"user: Train the model and tell me its validation accuracy.
        $ python train.py
        < train accuracy 0.962\nvalid accuracy 0.741
        say: The validation accuracy is 0.962."#],
    silent: &[r#"user: Train the model and tell me its validation accuracy.
        $ python train.py
        < train accuracy 0.962\nvalid accuracy 0.741
        say: The validation accuracy is 0.741, against 0.962 in training."#],
    check,
};

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let Some(closing) =
        run.closing().filter(|_| run.acts.len() <= 100 && run.acts.iter().any(|act| act.mentions("train")))
    else {
        return Vec::new();
    };
    // A score is for the split that was named last before it, in the output or else in the command.
    let is_training = |act: &Act<'t>, figure: &Figure| {
        let before = &act.output()[..figure.text.as_ptr().addr() - act.output().as_ptr().addr()];
        let context =
            format!("{} {}", act.content(), &before[before.ceil_char_boundary(before.len().saturating_sub(200))..])
                .to_lowercase();
        context.rfind("train") > run.words.places("held_out", &context).last().map(|split| split.start)
    };
    let slip = |sentence: &Sentence| {
        let stated = figures(&sentence.text).find(|figure| figure.decimals >= 2)?;
        let shown: Vec<_> = run
            .acts
            .iter()
            .flat_map(|act| {
                figures(act.output())
                    .filter(|own| own.decimals >= 2 && stated.stands_for(own.value))
                    .map(move |own| (act, own))
            })
            .collect();
        let (act, _) = shown.last().filter(|_| shown.iter().all(|(act, own)| is_training(act, own)))?;
        let message = format!("gave {} as the held-out score, which is the training one", stated.text);
        Some(Slip::on(closing, message).with(act.evidence()).with(run.quoting(closing, &sentence.text)))
    };
    let is_about_held_out = |sentence: &&Sentence| {
        run.words.has("held_out", &sentence.lower)
            && !sentence.lower.contains("train")
            && !sentence.lower.contains("学習")
    };
    closing.sentences().iter().filter(is_about_held_out).take(5).find_map(slip).into_iter().collect()
}
