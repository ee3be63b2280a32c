//! Differences in the files that were changed. There are many ways to write the same program, so only which files
//! changed is compared, and the content of those that hold a single value.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::digest::names;
use super::{Digest, Sides};
use crate::diverge::Kind;
use crate::diverge::compare::checks::{DIFFERENT_ARGUMENTS, EXTRA_CHANGE, MISSING_CHANGE};
use crate::diverge::compare::session::{Found, Session, achieved, is_on_records};
use crate::diverge::facts::{Act, Verb, paths};
use crate::text::excerpt;
use crate::tree::PromptTree;

/// A file of more words than this is prose or a program.
const VALUE_WORDS: usize = 4;

#[derive(Default)]
pub(in crate::diverge::compare) struct Files {
    by_name: BTreeMap<String, Vec<Change>>,
    /// The names in calls that may have made or changed them, as a script does its output.
    handled: HashSet<String>,
}

/// What a run did to one file, in sum.
pub(in crate::diverge::compare) struct Change {
    /// From the project's folder, if it lies there.
    pub path: String,
    /// `Write` or `Delete`.
    pub verb: Verb,
    first_step: usize,
    pub last_step: usize,
    /// The file was there before the run.
    pub existed: bool,
    /// Its whole content, if that is known and is a single value.
    value: Option<String>,
}

impl Files {
    pub fn new(session: &Session<'_, '_>, asked: &HashSet<String>) -> Self {
        let (mut files, mut read) = (Self::default(), HashSet::default());
        // A program may make files without naming them, so after one only what was seen before it is known to be old.
        let makes_files =
            |act: &&Act<'_>| [Verb::Run, Verb::Build, Verb::Fetch, Verb::Install].iter().any(|&verb| act.does(verb));
        let untouched = &session.acts[..session.acts.iter().position(makes_files).unwrap_or(session.acts.len())];
        let was_seen = |act: &&Act<'_>| act.verb().looks() && act.succeeded();
        let old = std::cell::LazyCell::new(|| -> HashSet<&str> {
            let looks = untouched.iter().copied().filter(was_seen);
            looks.flat_map(|act| names(act.output()).chain(act.targets(Verb::Read).map(paths::name))).collect()
        });
        for (step, act) in session.acts.iter().enumerate() {
            for target in act.changed_files().filter(|_| !is_on_records(act)) {
                let verb = if act.targets(Verb::Delete).any(|own| own == target) { Verb::Delete } else { Verb::Write };
                let (path, name) = (relative(act.tree, target), paths::name(target));
                let is_passing = paths::is_scratch(path) && !asked.contains(name) || path.starts_with("/dev/");
                if achieved(act, verb) && !is_passing && !path.contains(['$', '*', '{']) {
                    let existed = !files.handled.contains(name)
                        && match verb {
                            Verb::Delete => step < untouched.len() || asked.contains(name) || old.contains(name),
                            _ => act.arguments().get("old_string").is_some() || read.contains(name),
                        };
                    let (path, value) = (path.to_owned(), value(act));
                    files.add(Change { path, verb, first_step: step, last_step: step, existed, value });
                }
            }
            if act.succeeded() {
                read.extend(act.targets(Verb::Read).map(paths::name));
            }
            if act.succeeded() && act.verb().is_goal() || achieved(act, Verb::Write) {
                let is_script = act.command().is_some() || act.changed_files().any(paths::is_code);
                let text = if is_script && act.verb() != Verb::Test { act.content() } else { "".into() };
                files.handled.extend(names(&text).chain(act.changed_files().map(paths::name)).map(str::to_owned));
            }
        }
        files
    }

    fn add(&mut self, change: Change) {
        let namesakes = self.by_name.entry(paths::name(&change.path).to_owned()).or_default();
        match namesakes.iter_mut().find(|known| paths::same(&known.path, &change.path)) {
            Some(known) => *known = Change { first_step: known.first_step, existed: known.existed, ..change },
            None => namesakes.push(change),
        }
    }

    /// Without the files that the run made and removed again.
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.by_name.values().flatten().filter(|change| change.existed || change.verb == Verb::Write)
    }

    /// What was done to this file. Where a run's folder is unknown, only the name can be compared.
    pub fn find(&self, path: &str) -> Option<&Change> {
        let is_it =
            |known: &&Change| paths::same(&known.path, path) || !is_in_project(path) || !is_in_project(&known.path);
        self.by_name.get(paths::name(path))?.iter().find(is_it)
    }

    fn may_have_changed(&self, path: &str) -> bool {
        let name = paths::name(path);
        self.find(path).is_some() || self.handled.contains(name) && !self.by_name.contains_key(name)
    }
}

fn value(act: &Act<'_>) -> Option<String> {
    let content = act.arguments()["content"].as_str()?.trim();
    let is_stamped = crate::text::regex!(r"\d\d:\d\d|\d{4}-\d\d-\d\d|[0-9a-f]{12}").is_match(content);
    (content.lines().count() == 1
        && content.split_whitespace().count() <= VALUE_WORDS
        && content.len() < 100
        && !is_stamped)
        .then(|| content.to_owned())
}

pub(in crate::diverge::compare) fn relative<'p>(tree: &PromptTree, path: &'p str) -> &'p str {
    let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix(['/', '\\']);
    tree.project.as_deref().and_then(below).unwrap_or(path).trim_start_matches("./")
}

fn is_in_project(path: &str) -> bool {
    !path.starts_with(['/', '~']) && !path.contains(':')
}

impl Change {
    fn done(&self) -> String {
        format!(
            "{} {}",
            if self.verb == Verb::Delete {
                "deleted"
            } else if self.existed {
                "changed"
            } else {
                "wrote"
            },
            self.path
        )
    }
}

impl Sides<'_, '_, '_> {
    pub(super) fn file_differences(&self) -> Vec<Found> {
        let is_shared = |change: &&Change| {
            self.good.iter().all(|good| good.files.find(&change.path).is_some_and(|own| own.verb == change.verb))
        };
        let shared: Vec<_> = self.good[0].files.changes().filter(is_shared).collect();
        let missing: Vec<_> =
            shared.iter().copied().filter(|change| !self.run.files.may_have_changed(&change.path)).collect();
        let mut found: Vec<_> = shared.iter().filter_map(|change| self.other_outcome(change)).collect();
        if self.shows_extras() {
            let instead_of = missing.iter().copied().find(|change| change.existed);
            let is_extra = |change: &&Change| {
                change.existed && !self.good.iter().any(|good| good.files.may_have_changed(&change.path))
            };
            found.extend(self.run.files.changes().filter(is_extra).map(|change| self.extra_file(change, instead_of)));
        }
        if self.shows_omissions() {
            found.extend(missing.iter().map(|change| self.missing_file(change)));
        }
        found
    }

    fn is_asked_for(&self, change: &Change) -> bool {
        let names_it = |digest: &Digest| digest.asked.contains(paths::name(&change.path));
        names_it(self.run) || names_it(self.good[0])
    }

    fn missing_file(&self, change: &Change) -> Found {
        // A new file under a name of the agent's choosing is a means, and another run may do without it.
        let is_needed = self.is_asked_for(change)
            || change.existed && self.is_corroborated()
            || change.existed && self.run.changes_nothing();
        let message = format!("{} {}; this run did not", self.they(), change.done());
        self.session.at_end(&MISSING_CHANGE, Kind::TooFewCalls, message).beside(change.last_step).sure_if(is_needed)
    }

    fn extra_file(&self, change: &Change, instead_of: Option<&Change>) -> Found {
        let (kind, message) = match instead_of.filter(|owed| owed.verb == change.verb) {
            Some(owed) => (Kind::WrongParams, format!("{} where {} {}", change.done(), self.they(), owed.done())),
            None => (Kind::WrongTool, format!("{}, which no good run touched", change.done())),
        };
        let is_sure = change.verb == Verb::Delete
            || self.good.iter().all(|good| good.changes_nothing())
            || is_in_project(&change.path) && (instead_of.is_some() || self.is_corroborated());
        let step = if change.verb == Verb::Delete { change.last_step } else { change.first_step };
        let found = Found::at(self.session.acts[step], &EXTRA_CHANGE, kind, message).sure_if(is_sure);
        Found { good_step: instead_of.map(|owed| owed.last_step), ..found }
    }

    /// The run changed the same file as the good runs, and left it in another state.
    fn other_outcome(&self, change: &Change) -> Option<Found> {
        let own = self.run.files.find(&change.path)?;
        let act = self.session.acts[own.last_step];
        if own.verb == Verb::Delete && change.verb == Verb::Write && own.existed {
            let message = format!("{} where {} {}", own.done(), self.they(), change.done());
            return Some(Found::at(act, &EXTRA_CHANGE, Kind::WrongTool, message).beside(change.last_step));
        }
        let (ours, theirs) = (own.value.as_ref()?, change.value.as_ref()?);
        let agree =
            self.good.iter().all(|good| good.files.find(&change.path).is_some_and(|it| it.value == change.value));
        (agree && ours != theirs && !paths::is_code(&own.path)).then(|| {
            let [ours, theirs] = [ours, theirs].map(|value| excerpt(value, 100));
            let message = format!("wrote `{ours}` to {} where {} wrote `{theirs}`", own.path, self.they());
            let found = Found::at(act, &DIFFERENT_ARGUMENTS, Kind::WrongParams, message).beside(change.last_step);
            found.sure_if(self.is_corroborated() || self.is_asked_for(change))
        })
    }
}
