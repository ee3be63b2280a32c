use crate::diverge::rules::prelude::*;

pub static RULE: Rule = Rule {
    name: "wrong-figure",
    kind: Kind::MisreadResponse,
    confidence: Confidence::High,
    harm: Harm::FalseAnswer,
    sees: "The answer gives a figure that no result holds, where a result gives another figure under the same \
        label, or one that differs only by a slipped digit.",
    spares: "Rounding, other units, and sums, differences, shares and other arithmetic on the figures in the \
        results.",
    advice: "Ask the agent to quote the line that each figure comes from, or have a tool compute the final \
        figure.",
    fires: &[r#"user: How many invoices are overdue?
        count_invoices {"state": "overdue"}
        < {"overdue": 1284}
        say: There are 1,248 overdue invoices."#],
    silent: &[r#"user: How many invoices are open?
        count_invoices {}
        < {"overdue": 1284, "due": 10}
        say: There are 1,294 open invoices, overdue or due."#],
    check,
};

/// With more figures than this in the results, some arithmetic explains nearly anything, or a likeness is chance.
const MAX_FIGURES: usize = 120;
const MAX_OUTPUT: usize = 20_000;

fn check<'t>(run: &Run<'_, 't>) -> Vec<Slip<'t>> {
    let is_small = || {
        run.acts.iter().map(|act| act.call.output.as_ref().map_or(0, |output| output.json().len())).sum::<usize>()
            <= MAX_OUTPUT
    };
    let Some(closing) = run.closing().filter(|_| run.is_whole() && is_small()) else { return Vec::new() };
    let prose: String = closing.text().split("```").step_by(2).collect();
    let stated: Vec<Figure> = figures(&prose).collect();
    let results = run.acts.iter().filter(|act| !stated.is_empty() && act.verb() != Verb::Plan);
    let shown: Vec<(&Act, Figure)> =
        results.flat_map(|act| figures(act.output()).map(move |figure| (act, figure))).collect();
    let mut values: Vec<f64> =
        shown.iter().map(|(_, figure)| figure.value).chain(figures(run.request()).map(|figure| figure.value)).collect();
    if values.len() > MAX_FIGURES {
        return Vec::new();
    }
    values.extend(run.acts.iter().map(|act| act.count() as f64));
    let is_left_out = |figure: &Figure| !stated.iter().any(|own| own.stands_for(figure.value));
    let slip = |figure: &Figure| {
        let is_rough = ["about ", "around ", "roughly ", "~", "approximately ", "nearly ", "over ", "under ", "約"]
            .iter()
            .any(|word| figure.before.trim_end_matches(['*', '$']).ends_with(word));
        let is_known = || {
            run.was_shown(figure.text, run.facts.acts.len()) && figure.digits().len() > 2
                || run.acts.iter().any(|act| act.mentions(figure.text) && !is_sent(act))
        };
        if is_rough
            || figure.digits().len() < 2
            || values.iter().any(|&value| figure.is_any_unit_of(value))
            || is_known()
        {
            return None;
        }
        let mut candidates = shown.iter().filter(|(_, source)| is_left_out(source));
        let (act, source) = candidates
            .clone()
            .filter(|(_, source)| is_slipped(figure, source))
            .max_by_key(|(_, source)| is_transposed(figure, source))
            .or_else(|| candidates.rfind(|(act, source)| is_same_matter(figure, act, source, &shown)))?;
        let message = format!("the answer says {} where {} returned {}", figure.text, act.brief(), source.text);
        let quote = |figure: &Figure| {
            format!(
                "{}{}{}",
                &figure.before[figure.before.ceil_char_boundary(figure.before.len().saturating_sub(40))..],
                figure.text,
                figure.after
            )
        };
        (is_transposed(figure, source) || !is_derived(figure, &values, &shown)).then(|| {
            match run.own().find(|sent| is_sent(sent) && sent.mentions(figure.text)) {
                Some(sent) => Slip::at(sent, message),
                None => Slip::on(closing, message),
            }
            .with(act.quoting(&quote(source)))
            .with(run.quoting(closing, &quote(figure)))
        })
    };
    stated.iter().take(MAX_FIGURES).find_map(slip).into_iter().collect()
}

/// It passes a result on, to a message or a report.
fn is_sent(act: &Act<'_>) -> bool {
    act.verb() == Verb::Write
        && act.command().is_none()
        && act.changed_files().all(|file| !paths::is_file(file) || paths::is_prose(file))
}

fn is_slipped(figure: &Figure, source: &Figure) -> bool {
    let (own, other) = (figure.digits(), source.digits());
    own.len() >= 3
        && !own.ends_with("00")
        && figure.decimals == source.decimals
        && strsim::osa_distance(&own, &other) == 1
}

fn is_transposed(figure: &Figure, source: &Figure) -> bool {
    is_slipped(figure, source) && strsim::levenshtein(&figure.digits(), &source.digits()) == 2
}

/// The word next to the result's figure stands next to the answer's too, or the figure is all that was returned.
fn is_same_matter(figure: &Figure, act: &Act, source: &Figure, shown: &[(&Act, Figure)]) -> bool {
    let label = |figure: &Figure, reach: usize| {
        let words = |text: &str| {
            text.split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_lowercase)
                .collect::<Vec<_>>()
        };
        let near =
            words(figure.before).into_iter().rev().take(reach).chain(
                words(figure.after).into_iter().take(if figure.after.starts_with([',', '}']) { 0 } else { reach }),
            );
        near.filter(|word| word.len() > 3 && word.chars().all(char::is_alphabetic)).collect::<Vec<_>>()
    };
    let (own, other) = (label(figure, 4), label(source, 1));
    // A label that stands by several figures is a column, and the answer may count or sum it.
    let is_unique = || shown.iter().filter(|(_, rival)| label(rival, 1) == other).count() == 1;
    let is_alone = shown.len() == 1 && act.output().len() < 80;
    (is_alone || other.iter().any(|word| own.contains(word)) && is_unique())
        && (source.decimals > 0) == (figure.decimals > 0)
}

fn is_derived(figure: &Figure, values: &[f64], shown: &[(&Act, Figure)]) -> bool {
    let pairs = values.iter().flat_map(|a| values.iter().map(move |b| (a, b)));
    let is_share = figure.after.trim_start().starts_with('%');
    let mut of_two = pairs.flat_map(|(a, b)| {
        if is_share {
            [a / b * 100.0, (a - b).abs() / b * 100.0, 100.0 - a, a - b, a + b]
        } else {
            [a + b, a - b, a * b, a / b, a * (1.0 + b / 100.0)]
        }
    });
    let column_of = |source: &Figure| {
        (
            source
                .before
                .trim_end_matches(|c: char| !c.is_alphabetic())
                .rsplit(|c: char| !c.is_alphabetic())
                .next()
                .map(str::to_owned),
            source.decimals,
        )
    };
    let columns = shown.iter().flat_map(|(_, source)| {
        let column =
            shown.iter().filter(|(_, other)| column_of(other) == column_of(source)).map(|(_, other)| other.value);
        let (sum, count) = (column.clone().sum::<f64>(), column.count() as f64);
        [sum, sum / count, count]
    });
    let place = |source: &Figure| source.after.matches([',', '|', '\t']).count();
    let tables = (0..8)
        .map(|column| shown.iter().filter(|(_, source)| place(source) == column).map(|(_, source)| source.value).sum());
    of_two.any(|value| figure.stands_for(value)) || columns.chain(tables).any(|value| figure.stands_for(value))
}
