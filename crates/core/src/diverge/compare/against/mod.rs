//! Compares a run with good ones by what it changed, proved and answered. Only what all good runs agree on is owed,
//! and whatever one of them did is allowed.

mod alignment;
mod answer;
mod digest;
mod files;
mod record;
mod records;
mod releases;
mod test_runs;

use std::cmp::Reverse;

pub use self::alignment::{Alignment, Cell, Mark, Row};
pub(super) use self::answer::shared_figures;
pub(super) use self::digest::Digest;
pub(super) use self::record::plain;
pub(super) use self::records::Leeway;
use super::session::{Found, Session};
use crate::Prompt;
use crate::diverge::Checker;

/// A good run.
pub(super) struct Reference {
    pub prompts: Vec<Prompt>,
    pub digest: Digest,
}

/// A run and the good runs that it is held against.
struct Sides<'a, 'f, 't> {
    session: &'a Session<'f, 't>,
    /// Its steps are the session's acts, one for one.
    run: &'a Digest,
    /// Never empty; the one that is most like the run comes first.
    good: &'a [&'a Digest],
}

/// Adds the differences that matter to `found`. `None` without good runs.
pub(super) fn compare(
    checker: &Checker,
    session: &Session<'_, '_>,
    references: &[Reference],
    found: &mut Vec<Found>,
    unchecked: &mut Vec<String>,
) -> Option<Alignment> {
    references.first()?;
    let run = Digest::new(session);
    let narrowed: Vec<_> = references.iter().map(|reference| reference.narrowed(checker, session)).collect();
    let all = narrowed.iter().zip(references).map(|(part, whole)| part.as_ref().unwrap_or(&whole.digest));
    // A run among its own references would vouch for whatever it did.
    let (itself, others): (Vec<_>, Vec<_>) = all.partition(|good| good.is_same_run(&run));
    let is_alone = others.is_empty();
    let mut good = if is_alone { itself } else { others };
    good.sort_by_cached_key(|good| Reverse(alignment::likeness(&run, good)));

    let sides = Sides { session, run: &run, good: &good };
    let (mut differences, twins) = sides.record_differences();
    differences.extend(sides.file_differences());
    differences.extend(sides.release_differences());
    differences.extend(sides.test_difference());
    differences.extend(sides.answer_difference());
    differences.retain(|difference| difference.finding.confidence >= checker.trusted);
    if run.has_gaps {
        unchecked.push("the changes of the run, since some calls lack their arguments or their outcome".to_owned());
    }
    if good.iter().all(|good| good.has_gaps) {
        unchecked.push("extra changes, since calls of the good runs lack their arguments or outcome".to_owned());
    }
    let alignment = Alignment::new(&run, good[0], if is_alone { 0 } else { good.len() }, &twins, &differences);
    found.append(&mut differences);
    Some(alignment)
}

impl Reference {
    /// Where one prompt of a longer session is judged: this run's prompt with the same words, if it has one.
    fn narrowed(&self, checker: &Checker, session: &Session<'_, '_>) -> Option<Digest> {
        let [prompt] = session.prompts else { return None };
        (self.prompts.len() > 1 && prompt.session().len() > 1 && prompt.text().is_some()).then_some(())?;
        let twin = self.prompts.iter().find(|own| own.text() == prompt.text())?;
        Some(Session::read(checker, std::slice::from_ref(twin), Digest::new))
    }
}

impl Sides<'_, '_, '_> {
    /// What the run has not done, it left out.
    fn shows_omissions(&self) -> bool {
        self.session.is_finished() && !self.run.has_gaps
    }

    /// What no good run shows, none did.
    fn shows_extras(&self) -> bool {
        self.good.iter().any(|good| !good.has_gaps)
    }

    /// One run cannot tell what the task needs from what that run happened to do.
    fn is_corroborated(&self) -> bool {
        self.good.len() > 1
    }

    /// The subject of a sentence on what they all did.
    fn they(&self) -> String {
        match self.good.len() {
            1 => "the good run".to_owned(),
            2 => "both good runs".to_owned(),
            count => format!("all {count} good runs"),
        }
    }
}
