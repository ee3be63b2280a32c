//! What is kept of a run for comparing it: the same for every format, and free of the run's own folder.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Cell;
use super::answer::Answer;
use super::files::{self, Files};
use super::record::{self, Record};
use super::releases::Release;
use super::test_runs::TestRun;
use crate::diverge::compare::session::{Session, is_on_records, name};
use crate::diverge::facts::{Act, Verb, paths};
use crate::text::{excerpt, show};
use crate::tree::Outcome;

pub(in crate::diverge::compare) struct Digest {
    pub file: String,
    pub steps: Vec<Step>,
    pub records: Vec<Record>,
    /// The ids that its prompts and results show, if it changes records.
    pub ids: HashSet<String>,
    pub files: Files,
    pub releases: Vec<Release>,
    pub last_test: Option<TestRun>,
    pub answer: Answer,
    /// The words of its prompts, with paths taken apart.
    pub asked: HashSet<String>,
    /// A call lacks its arguments, or a change its outcome.
    pub has_gaps: bool,
    fingerprint: u64,
}

/// One call.
pub(in crate::diverge::compare) struct Step {
    pub cell: Cell,
    /// For a message.
    pub name: String,
    pub verb: Verb,
    /// Equal for calls that do the same to the same thing, by whichever tool.
    pub key: u64,
}

impl Digest {
    pub fn new(session: &Session<'_, '_>) -> Self {
        let request = session.asked();
        let asked = names(&request).map(str::to_owned).collect();
        let (records, ids) = record::read(session, &request);
        let files = Files::new(session, &asked);
        let is_gap =
            |act: &&Act<'_>| act.call.input.is_none() || act.call.outcome == Outcome::Unknown && act.verb().changes();
        let inputs = session.acts.iter().filter_map(|act| act.call.input.as_ref()).map(|input| xxh3_64(input.json()));
        let identity = format!("{} {:?} {}", session.prompts[0].id, inputs.collect::<Vec<_>>(), session.said());
        Self {
            file: session.prompts[0].event(1).map(|root| root.source().file.to_string()).unwrap_or_default(),
            steps: session.acts.iter().map(|act| Step::new(act)).collect(),
            releases: Release::all(session),
            last_test: TestRun::last(session, &files),
            answer: Answer::new(session, &request),
            has_gaps: session.acts.iter().any(is_gap),
            fingerprint: xxh3_64(identity.as_bytes()),
            records,
            ids,
            files,
            asked,
        }
    }

    /// Ids alone do not tell: an edited copy of a transcript keeps them.
    pub fn is_same_run(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    pub fn changes_nothing(&self) -> bool {
        !self.records.iter().any(|record| record.is_certain)
            && self.files.changes().next().is_none()
            && self.releases.is_empty()
    }
}

impl Step {
    fn new(act: &Act<'_>) -> Self {
        let (purpose, succeeded) = (act.purpose(), act.succeeded());
        let object = match purpose.verb {
            Verb::Test | Verb::Build | Verb::Lint | Verb::Plan | Verb::Delegate | Verb::Poll | Verb::Ask => {
                String::new()
            }
            _ if is_on_records(act) => format!("{} {}", purpose.program, record::plain(act.arguments())),
            verb => {
                let program = if verb.looks() || verb.changes() { "" } else { &purpose.program };
                let places = purpose.targets.iter().map(|target| files::relative(act.tree, target));
                let names = places.map(|path| if paths::is_scratch(path) { "" } else { paths::name(path) });
                format!("{program} {}", names.collect::<Vec<_>>().join(" "))
            }
        };
        let cell = Cell {
            prompt_id: act.tree.id.clone(),
            n: act.event.n,
            label: act.call.short_name().to_owned(),
            text: excerpt(&show::headline(act.tree, act.event), 200),
            outcome: Some(if act.call.outcome == Outcome::Ok && !succeeded {
                Outcome::Failed
            } else {
                act.call.outcome
            }),
            in_subagent: act.event.thread != 1,
        };
        let key = xxh3_64(format!("{} {succeeded} {object}", purpose.verb).as_bytes());
        Self { cell, name: name(act), verb: purpose.verb, key }
    }
}

/// The words of a text, and each part of the paths among them.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    paths::words(text).flat_map(|(_, word)| word.split('/')).filter(|name| !name.is_empty())
}
