//! The difference in what was answered. Wording is free, so only figures are compared.

use foldhash::HashSet;

use super::{Cell, Digest, Sides};
use crate::diverge::Kind;
use crate::diverge::compare::checks::DIFFERENT_ANSWER;
use crate::diverge::compare::session::{Found, Session};
use crate::diverge::facts::{Figure, figures};
use crate::text::{excerpt, regex};

/// An answer with more figures than this is a table, of which only the start is compared.
const MAX_FIGURES: usize = 200;
/// By this share a live counter may move between two runs.
const DRIFT: f64 = 0.001;

pub(in crate::diverge::compare) struct Answer {
    /// The last thing said.
    pub cell: Option<Cell>,
    /// The figures that are news to the user: in the closing message, or anywhere in a conversation.
    claims: Vec<Claim>,
    /// Every figure in all that was said.
    said: Vec<(f64, i32)>,
    is_conversation: bool,
}

struct Claim {
    text: String,
    value: (f64, i32),
    /// The words next to it, which say what it counts.
    neighbours: [Option<String>; 2],
}

impl Answer {
    pub fn new(session: &Session<'_, '_>, request: &str) -> Self {
        let mut texts = session.replies().rev().map(|(tree, event, response)| (tree, event, response.text()));
        let last = texts.find(|(_, _, text)| !text.is_empty());
        let (said, is_conversation) = (session.said(), session.prompts.len() > 1);
        let closing = last.as_ref().filter(|_| !is_conversation).map_or(&said, |(_, _, text)| text);
        let given: HashSet<_> = figures(request).map(|figure| figure.value.to_bits()).collect();
        let is_news = |figure: &Figure<'_>| {
            let is_numbering =
                figure.before.trim_matches([' ', '#', '*']).is_empty() && figure.after.starts_with(['.', ')']);
            let is_time = regex!(r"^ ?(?:ms|s|secs?|seconds?|minutes?)\b|^秒").is_match(figure.after);
            let is_place = ["line ", "lines ", "PID ", "pid "].iter().any(|word| figure.before.ends_with(word));
            !is_numbering && !is_time && !is_place && !given.contains(&figure.value.to_bits())
        };
        Self {
            claims: figures(closing).filter(is_news).take(MAX_FIGURES).map(Claim::new).collect(),
            said: figures(&said).map(|figure| (figure.value, figure.decimals)).collect(),
            cell: last.map(|(tree, event, text)| Cell {
                prompt_id: tree.id.clone(),
                n: event.n,
                label: "answer".to_owned(),
                text: excerpt(&text, 200),
                outcome: None,
                in_subagent: false,
            }),
            is_conversation,
        }
    }

    fn states(&self, claim: &Claim) -> bool {
        self.said.iter().any(|&said| claim.is(said))
    }
}

impl Claim {
    fn new(figure: Figure<'_>) -> Self {
        let is_gap = |c: char| !c.is_alphabetic();
        let is_telling = |word: &&str| word.len() > 3 || !word.is_ascii();
        let before = figure.before.rsplit(is_gap).filter(|word| !word.is_empty()).take(3).find(is_telling);
        let after = figure.after.trim_start_matches([' ', '*']).split(is_gap).next().filter(is_telling);
        let neighbours = [before, after].map(|word| word.map(str::to_lowercase));
        Self { text: figure.text.to_owned(), value: (figure.value, figure.decimals), neighbours }
    }

    /// One is the other, rounded.
    fn is(&self, (value, decimals): (f64, i32)) -> bool {
        (value - self.value.0).abs() <= 0.5001 * 10f64.powi(-decimals.min(self.value.1))
    }

    fn counts_the_same(&self, other: &Self) -> bool {
        self.neighbours.iter().zip(&other.neighbours).any(|(ours, theirs)| ours.is_some() && ours == theirs)
    }
}

fn shared<'d>(good: &[&'d Digest]) -> Vec<&'d Claim> {
    good[0].answer.claims.iter().filter(|claim| good.iter().all(|good| good.answer.states(claim))).collect()
}

/// The figures that all these runs give, as the first writes them.
pub(in crate::diverge::compare) fn shared_figures<'d>(good: &[&'d Digest]) -> Vec<&'d str> {
    shared(good).into_iter().map(|claim| &*claim.text).collect()
}

impl Sides<'_, '_, '_> {
    pub(super) fn answer_difference(&self) -> Option<Found> {
        let (answer, shared) = (&self.run.answer, shared(self.good));
        self.session.is_finished().then_some(())?;
        let missing: Vec<_> = shared.iter().copied().filter(|claim| !answer.states(claim)).collect();
        let novel: Vec<_> =
            answer.claims.iter().filter(|claim| !self.good.iter().any(|good| good.answer.states(claim))).collect();
        let contradiction =
            missing.iter().find_map(|&owed| Some((owed, *novel.iter().find(|own| own.counts_the_same(owed))?)));
        let owed = contradiction.map(|(owed, _)| owed).or(missing.first().copied())?;
        let shares_none = missing.len() == shared.len() && (self.is_corroborated() || !novel.is_empty());
        (contradiction.is_some() || shares_none).then_some(())?;
        // Where the task is to change something, the answer only reports on it; and in a conversation it follows the user's turns.
        let is_the_result = self.good.iter().all(|good| good.changes_nothing());
        let is_sure = !answer.is_conversation && !self.good[0].answer.is_conversation && is_the_result;

        let own = contradiction.map(|(_, own)| own).or(novel.first().copied().filter(|_| novel.len() == 1));
        let mut message = match own {
            Some(own) => format!("answered {} where {} answered {}", own.text, self.they(), owed.text),
            None => format!("the answer lacks {}, which {} gave", owed.text, self.they()),
        };
        let source_of = |claim: &Claim| {
            self.session.acts.iter().rev().find(|act| figures(act.output()).any(|it| it.value == claim.value.0))
        };
        let source = source_of(owed);
        let skipped = self.skipped_look().filter(|_| source.is_none());
        // Live data moves: the run quotes its own result, from the same calls or off by a hair.
        let has_moved = own
            .filter(|own| source.is_none() && source_of(own).is_some())
            .is_some_and(|own| skipped.is_none() || (own.value.0 - owed.value.0).abs() < owed.value.0 * DRIFT);
        if let Some(step) = skipped {
            message += &format!(", after {}, which this run left out", self.good[0].steps[step].name);
        }
        let kind = if skipped.is_some() { Kind::TooFewCalls } else { Kind::MisreadResponse };
        let found = Found { good_step: skipped, ..self.session.at_end(&DIFFERENT_ANSWER, kind, message) };
        Some(source.into_iter().fold(found.sure_if(is_sure && !has_moved), |found, act| found.citing(act.evidence())))
    }

    /// A call for information that every good run made and this one did not.
    fn skipped_look(&self) -> Option<usize> {
        let keys = |digest: &Digest| digest.steps.iter().map(|step| step.key).collect::<HashSet<_>>();
        let (own, theirs) = (keys(self.run), self.good.iter().map(|good| keys(good)).collect::<Vec<_>>());
        self.good[0].steps.iter().position(|step| {
            (step.verb.looks() || step.verb.exercises())
                && !own.contains(&step.key)
                && theirs.iter().all(|keys| keys.contains(&step.key))
        })
    }
}
