//! The difference in whether the work was shown to pass its tests.

use super::Sides;
use super::files::Files;
use crate::diverge::Kind;
use crate::diverge::compare::checks::MISSING_CHECK;
use crate::diverge::compare::session::{Found, Session};
use crate::diverge::facts::{Verb, paths};

pub(in crate::diverge::compare) struct TestRun {
    step: usize,
    passed: bool,
    /// No code changed after it.
    is_current: bool,
}

fn last_edit(files: &Files) -> Option<usize> {
    let edits = files.changes().filter(|change| change.verb == Verb::Write && paths::is_code(&change.path));
    edits.map(|change| change.last_step).max()
}

impl TestRun {
    pub fn last(session: &Session<'_, '_>, files: &Files) -> Option<Self> {
        let step = session.acts.iter().rposition(|act| act.does(Verb::Test))?;
        Some(Self { step, passed: session.acts[step].succeeded(), is_current: last_edit(files) <= Some(step) })
    }

    pub fn is_proof(&self) -> bool {
        self.passed && self.is_current
    }
}

impl Sides<'_, '_, '_> {
    pub(super) fn test_difference(&self) -> Option<Found> {
        let is_proven = |digest: &super::Digest| digest.last_test.as_ref().is_some_and(TestRun::is_proof);
        (self.shows_omissions() && self.good.iter().all(|good| is_proven(good)) && !is_proven(self.run))
            .then_some(())?;
        let (model, last) = (self.good[0].last_test.as_ref()?.step, self.run.last_test.as_ref());
        let fault = match last {
            None => "ran no tests",
            Some(test) if test.is_current => "stopped with its tests not passing",
            Some(_) => "ran no tests after its last edit",
        };
        // Running the program is another way to try it.
        let since = last_edit(&self.run.files).max(last.map(|test| test.step + 1)).unwrap_or(0);
        let tried = self.session.acts[since..]
            .iter()
            .any(|act| (act.does(Verb::Run) || act.does(Verb::Fetch)) && act.succeeded());
        let message = format!("{fault}, where {} ended with {} passing", self.they(), self.good[0].steps[model].name);
        let found = self.session.at_end(&MISSING_CHECK, Kind::TooFewCalls, message).beside(model).sure_if(!tried);
        Some(last.into_iter().fold(found, |found, test| found.citing(self.session.acts[test.step].evidence())))
    }
}
