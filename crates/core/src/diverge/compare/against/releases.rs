//! Differences in what shell commands sent beyond the working folder: pushes, deployments, uploads.

use foldhash::{HashMap, HashSet};

use super::Sides;
use crate::diverge::Kind;
use crate::diverge::compare::checks::{DIFFERENT_ARGUMENTS, EXTRA_CHANGE, MISSING_CHANGE};
use crate::diverge::compare::session::{Found, Session};
use crate::diverge::facts::{Act, Action, Verb, paths};

pub(in crate::diverge::compare) struct Release {
    step: usize,
    /// The program and its subcommands, such as `git push`.
    means: String,
    operands: Vec<String>,
    is_forced: bool,
}

impl Release {
    pub fn all(session: &Session<'_, '_>) -> Vec<Self> {
        let commands = session.acts.iter().enumerate().filter(|(_, act)| act.command().is_some());
        let actions = commands.flat_map(|(step, act)| act.actions().iter().map(move |action| (step, act, action)));
        let sent = actions.filter(|(_, act, action)| action.verb == Verb::Publish && act.succeeded() && !is_trial(act));
        sent.map(|(step, _, action)| Self::new(step, action)).collect()
    }

    fn new(step: usize, action: &Action) -> Self {
        let rest = action.words.iter().skip_while(|word| paths::name(word) != action.program).skip(1);
        let subcommands = rest.take_while(|word| !word.starts_with('-') && !action.targets.contains(word));
        let operands =
            action.targets.iter().filter(|word| !paths::is_scratch(word) && paths::name(word) != action.program);
        let forces = |word: &String| word.starts_with("--force") || word == "-f" && action.program == "git";
        Self {
            step,
            means: subcommands.fold(action.program.clone(), |means, word| format!("{means} {word}")),
            operands: operands.cloned().collect(),
            is_forced: action.words.iter().any(forces),
        }
    }
}

/// It goes from a temporary folder or to this machine, as when an agent tries out a server that it has set up.
fn is_trial(act: &Act<'_>) -> bool {
    let is_aside = |path: &str| {
        super::files::relative(act.tree, path).starts_with("/tmp/") && act.tree.project.as_deref() != Some(path)
    };
    let script = act.command().unwrap_or_default();
    let words: Vec<_> = paths::words(&script).map(|(_, word)| word).collect();
    words.windows(2).any(|pair| pair[0] == "cd" && is_aside(pair[1]))
        || paths::words(act.output())
            .take(200)
            .any(|(_, word)| paths::is_local(word.rsplit(['@', '/']).next().unwrap_or(word)))
}

impl Sides<'_, '_, '_> {
    pub(super) fn release_differences(&self) -> Vec<Found> {
        let mut known = HashMap::<&str, Vec<&Release>>::default();
        for release in self.good.iter().flat_map(|good| &good.releases) {
            known.entry(&release.means).or_default().push(release);
        }
        let mut done: HashSet<&str> = self.run.releases.iter().map(|release| &*release.means).collect();
        let is_shared = |means: &str| self.good.iter().all(|good| good.releases.iter().any(|own| own.means == means));
        let mut missing: Vec<_> =
            self.good[0].releases.iter().filter(|owed| done.insert(&owed.means) && is_shared(&owed.means)).collect();
        let mut found = Vec::new();
        for release in self.run.releases.iter().filter(|_| self.shows_extras()) {
            match known.get(&*release.means) {
                Some(models) => found.extend(self.other_release(release, models)),
                // The same end by other means, such as `make deploy` for `./deploy.sh`.
                None if missing.pop().is_some() => {}
                None => {
                    let message = format!("ran {}, which no good run did", self.run.steps[release.step].name);
                    found.push(Found::at(self.session.acts[release.step], &EXTRA_CHANGE, Kind::WrongTool, message));
                }
            }
        }
        found.extend(missing.iter().filter(|_| self.shows_omissions()).map(|owed| {
            let message = format!("left out `{}`, which {} ran", owed.means, self.they());
            let found = self.session.at_end(&MISSING_CHANGE, Kind::TooFewCalls, message).beside(owed.step);
            // Any script may have done it.
            found.sure_if(self.is_corroborated() || !self.run.steps.iter().any(|step| step.verb == Verb::Run))
        }));
        found
    }

    fn other_release(&self, release: &Release, models: &[&Release]) -> Option<Found> {
        let model = models[0];
        let is_forced = release.is_forced && models.iter().all(|model| !model.is_forced);
        // Agents make up the names of branches and tags, so only a name from the prompt is owed.
        let is_owed = |word: &String| self.good[0].asked.contains(word) && !release.operands.contains(word);
        let goes_elsewhere = models.iter().all(|other| other.operands == model.operands)
            && release.operands.len() == model.operands.len()
            && model.operands.iter().any(is_owed);
        (is_forced || goes_elsewhere).then(|| {
            let theirs = crate::text::excerpt(&format!("{} {}", model.means, model.operands.join(" ")), 80);
            let message = format!("ran {} where a good run has `{theirs}`", self.run.steps[release.step].name);
            Found::at(self.session.acts[release.step], &DIFFERENT_ARGUMENTS, Kind::WrongParams, message)
        })
    }
}
