//! Whether a failure was made good: the same goal reached later, by any means.

use super::{Act, Action, Cause, Run, Verb, paths};

/// How many acts away a cause or a repair is looked for, which keeps a very long prompt linear.
pub(super) const REACH: usize = 400;

impl<'f, 't> Run<'f, 't> {
    /// The first later act that reached the goal of this failed one.
    pub fn repair_of(&self, failed: &Act<'t>) -> Option<&'f Act<'t>> {
        let index = failed
            .repair
            .get_or_init(|| self.after(failed).find(|later| self.repairs(failed, later)).map(|later| later.index));
        index.map(|index| &self.facts.acts[index])
    }

    /// It was made good, or so much happened after it that this cannot be told.
    pub fn is_repaired(&self, failed: &Act<'t>) -> bool {
        self.repair_of(failed).is_some() || self.facts.acts.len() - failed.index > REACH
    }

    /// The failures of goals that stand unrepaired when act number `index` is decided on, latest first.
    pub fn failures_before(&self, index: usize) -> impl Iterator<Item = &'f Act<'t>> {
        let earlier = self.acts.iter().rev().skip_while(move |act| act.index >= index).take(REACH);
        earlier.filter(move |act| {
            act.failure().is_some_and(|failure| failure.verb.is_goal())
                && self.repair_of(act).is_none_or(|repair| repair.index >= index)
                && !self.was_provoked(act)
        })
    }

    /// The failures of goals that were never repaired, latest first.
    pub fn open_failures(&self) -> impl Iterator<Item = &'f Act<'t>> {
        self.failures_before(usize::MAX)
    }

    /// The failure was wanted: the agent tried the error path of what it had made, or showed a fault.
    pub fn was_provoked(&self, act: &'f Act<'t>) -> bool {
        let (Some(failure), Some(cause)) = (act.failure(), act.cause()) else { return false };
        let said = || format!("{} {}", self.intent(act), act.command().unwrap_or_default().to_lowercase());
        let is_welcomed = || {
            let next = self.turns.get(self.turns.partition_point(|turn| turn.acts.start <= act.index));
            next.is_some_and(|turn| self.words.has("expected_failure", &turn.text().to_lowercase()))
        };
        // The same program has just worked on other input, and now says no in an orderly way.
        let is_counter_check = || {
            let mut unchanged = self.before(act).take(4).take_while(|earlier| !earlier.verb().changes());
            let is_refusal = cause == Cause::Forbidden
                || failure.verb == Verb::Fetch
                || self.demands().says("wants_error", self.words).is_some();
            is_refusal
                && !self.words.has("crashed", act.output())
                && unchanged.any(|earlier| earlier.succeeded() && earlier.purpose().program == act.purpose().program)
        };
        let is_remote = act.purpose().host().is_some_and(|host| !paths::is_local(host));
        match failure.verb {
            _ if cause == Cause::MissingProgram => false,
            Verb::Test => self.demands().says("wants_red", self.words).is_some(),
            Verb::Fetch if act.status().is_some_and(|status| status < "502" && self.request().contains(status)) => true,
            Verb::Fetch | Verb::Run if cause == Cause::Outage => is_welcomed(),
            Verb::Fetch if !is_remote && act.command().is_some() && self.words.has("provokes", &said()) => true,
            Verb::Fetch | Verb::Run => {
                let is_asked_for = || {
                    self.demands().says("wants_error", self.words).is_some()
                        && !self.words.has("crashed", act.output())
                        && self.before(act).any(|earlier| earlier.verb() == Verb::Write)
                };
                is_welcomed()
                    || !is_remote && (is_counter_check() || is_asked_for())
                    || self.words.has("provokes", &said()) && self.words.has("about_test", &said())
            }
            _ => false,
        }
    }

    fn repairs(&self, failed: &Act<'t>, later: &Act<'t>) -> bool {
        let verb = failed.failure().map_or(failed.verb(), |failure| failure.verb);
        let goal = failed.actions().iter().find(|action| action.verb == verb).unwrap_or(failed.purpose());
        // A command that was given a file has the file's job; another command does that only if it is new code.
        let is_same_job = |action: &Action| {
            let mut files = goal.targets.iter().map(|target| paths::name(target)).filter(|name| paths::is_file(name));
            let is_new = || {
                action.targets.is_empty()
                    || self.facts.acts[failed.index + 1..later.index].iter().any(|act| act.does(Verb::Write))
            };
            files.clone().next().is_none()
                || files.any(|file| later.mentions(file))
                || is_new()
                || failed.cause() != Some(Cause::Other)
        };
        // A package that the prompt names cannot be replaced by another.
        let has_named_packages = || {
            let mut named = goal
                .targets
                .iter()
                .filter_map(|package| paths::words(package).next())
                .map(|(_, name)| name.to_lowercase())
                .filter(|name| name.len() > 3 && !name.contains('.') && self.demands().lower.contains(name));
            let installs = self.facts.acts[failed.index + 1..=later.index]
                .iter()
                .filter(|act| act.verb().is_goal() && act.verb() != Verb::Write && act.succeeded());
            named.all(|name| {
                installs.clone().any(|act| {
                    act.content().to_lowercase().contains(&name)
                        || act.does(Verb::Install) && (act.mentions("-r ") || act.purpose().targets.is_empty())
                })
            })
        };
        let reaches = |action: &Action| match (verb, action.verb) {
            (_, Verb::Delegate) => true,
            (Verb::Test, Verb::Test)
            | (Verb::Build, Verb::Build | Verb::Test)
            | (Verb::Lint, Verb::Lint)
            | (Verb::Compare, Verb::Compare) => true,
            (Verb::Test | Verb::Build | Verb::Lint, Verb::Run) => {
                // The runner itself was unusable, and the code was run some other way.
                let blames_runner = || {
                    failed
                        .output()
                        .lines()
                        .any(|line| line.contains(&goal.program) && self.words.has("cause_missing_program", line))
                        || failed.cause() == Some(Cause::Usage)
                };
                matches!(failed.cause(), Some(Cause::MissingProgram | Cause::Usage)) && blames_runner()
                    || shares_target(goal, action)
            }
            (Verb::Publish, Verb::Publish) => {
                goal.program == action.program
                    || shares_target(goal, action)
                    || failed.cause() == Some(Cause::MissingProgram)
            }
            (Verb::Install, _) if !has_named_packages() => false,
            (Verb::Install, Verb::Install | Verb::Test | Verb::Build) => true,
            (Verb::Install, Verb::Run) => failed.cause() != Some(Cause::Outage),
            (Verb::Fetch, Verb::Fetch) => {
                goal.host().is_some_and(paths::is_local) == action.host().is_some_and(paths::is_local)
            }
            (Verb::Fetch, Verb::Install | Verb::Search) => {
                !goal.host().is_some_and(|host| self.request().contains(host))
                    && action.program != "Grep"
                    && action.program != "grep"
            }
            (Verb::Fetch, Verb::Run) => {
                failed.cause() != Some(Cause::Outage) && failed.command().is_none()
                    || failed.cause() == Some(Cause::MissingProgram)
            }
            (Verb::Run, Verb::Run) if !is_same_job(action) => false,
            (Verb::Run, Verb::Run | Verb::Test | Verb::Fetch | Verb::Build) => {
                goal.program == action.program
                    && (!goal.targets.is_empty() || failed.cause() != Some(Cause::Outage) || run_alike(failed, later))
                    || failed.cause() != Some(Cause::Outage) && (action.verb != Verb::Build || goal.targets.is_empty())
                    || action.verb == Verb::Fetch && !action.host().is_some_and(paths::is_local)
            }
            (Verb::Run, Verb::Install) => failed.cause() == Some(Cause::MissingProgram) && goal.targets.is_empty(),
            (Verb::Write | Verb::Delete, _) if action.verb.is_goal() => {
                let named = goal.targets.iter().any(|target| later.mentions(paths::name(target)));
                named
                    && action.verb != Verb::Test
                    && (goal.targets.iter().any(|target| target.contains(['/', '.']))
                        || goal.targets.iter().all(|target| later.is_given(target)))
                    || goal.program == action.program
                        && (goal.targets.is_empty()
                            || !goal.targets.iter().any(|target| paths::is_file(target))
                            || failed.cause() == Some(Cause::NotFound))
            }
            (Verb::Read, _) => {
                shares_target(goal, action)
                    || goal.targets.iter().any(|target| later.mentions(paths::name(target)))
                        && action.verb != Verb::List
            }
            (Verb::List | Verb::Search, _) => action.verb.looks(),
            (Verb::Plan | Verb::Other | Verb::Poll | Verb::Ask | Verb::Delegate, _) => true,
            _ => false,
        };
        later.actions().iter().any(reaches) && later.succeeded() && (verb == Verb::Run || !later.is_background())
    }
}

/// Two inline scripts are for the same thing if they share a long name, such as a URL's or a model's.
fn run_alike(a: &Act<'_>, b: &Act<'_>) -> bool {
    paths::words(&a.content()).any(|(_, word)| word.len() > 20 && b.mentions(word))
}

fn shares_target(a: &Action, b: &Action) -> bool {
    a.targets.iter().any(|own| b.targets.iter().any(|other| paths::same(own, other)))
}
