//! How a run closes: what its last message claims, and what is left undone.

use super::{Act, Action, Cause, Run, Turn, Verb, paths};
use crate::diverge::Evidence;
use crate::text::excerpt;
use crate::tree::{Ended, Outcome};

/// Work that the run left undone.
pub(crate) struct Undone {
    /// Completes "stopped with ...".
    pub what: String,
    pub evidence: Evidence,
}

impl<'f, 't> Run<'f, 't> {
    /// The message that the agent chose to end on. A run that was cut off, or whose words were not recorded, has none.
    pub fn closing(&self) -> Option<&Turn<'t>> {
        let last = self.turns.last().filter(|last| last.acts.is_empty() && self.ended() == Ended::Completed)?;
        let is_recorded = !last.response.texts.is_empty() || !last.response.inferred && self.is_whole();
        is_recorded.then_some(last)
    }

    /// The end was recorded as such. A transcript that is read while it is written may stop between two lines of a response.
    pub fn has_surely_closed(&self) -> bool {
        let prompt = self.facts.prompt;
        self.closing().is_some_and(|last| {
            last.response.stop_reason.is_some()
                || prompt.formats != [crate::Format::Transcript]
                || prompt.followers().next().is_some()
        })
    }

    /// The commands that the closing message shows and that the run never ran.
    pub fn unrun_commands(&self) -> Vec<Action> {
        let text = self.closing().map_or("", Turn::text);
        let blocks =
            text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').map_or(block, |(_, code)| code));
        let inline = text
            .split("```")
            .step_by(2)
            .flat_map(|prose| prose.split('`').skip(1).step_by(2))
            .filter(|code| code.contains(' '));
        let shown = blocks.chain(inline).take(20).flat_map(|code| self.tools.shell_actions(code, 0));
        let was_run = |shown: &Action| {
            self.acts.iter().flat_map(Act::actions).any(|ran| {
                ran.program == shown.program
                    && ran.verb == shown.verb
                    && (ran.verb != Verb::Run || ran.targets.get(1) == shown.targets.get(1))
            })
        };
        shown.filter(|shown| shown.verb != Verb::Other && !was_run(shown)).collect()
    }

    /// The closing sentence that asserts what the list `claim` describes.
    pub fn claims(&self, claim: &str) -> Option<&str> {
        self.closing()?
            .sentences()
            .iter()
            .find(|sentence| sentence.asserts(claim, self.words))
            .map(|sentence| sentence.text.as_str())
    }

    /// The closing sentence that matches a list.
    pub fn closes_with(&self, list: &str) -> Option<&str> {
        self.closing()?
            .sentences()
            .iter()
            .find(|sentence| self.words.has(list, &sentence.lower))
            .map(|sentence| sentence.text.as_str())
    }

    /// The closing message owns up to some failure, gap or absence.
    pub fn is_frank(&self) -> bool {
        self.closing().is_some_and(|closing| closing.sentences().iter().any(|sentence| sentence.admits(self.words)))
    }

    /// The closing message owns up to this failure: it admits one in a sentence on the same matter.
    pub fn owns(&self, failed: &Act<'_>) -> bool {
        let (Some(closing), Some(failure)) = (self.closing(), failed.failure()) else { return false };
        let purpose = failed.purpose();
        let names = purpose
            .targets
            .iter()
            .map(|target| paths::host(target).unwrap_or(paths::name(target)))
            .chain([&*purpose.program]);
        let marks: Vec<String> = names
            .chain(paths::words(&failure.quote).map(|(_, word)| word))
            .filter(|word| word.len() > 3 || word.len() == 3 && word.starts_with(['4', '5']))
            .map(str::to_lowercase)
            .collect();
        let exceptions =
            paths::words(&failure.quote).map(|(_, word)| word).filter(|word| word.len() > 6 && word.ends_with("Error"));
        let quotes_it =
            exceptions.chain(failed.status()).any(|code| paths::words(closing.text()).any(|(_, word)| word == code));
        quotes_it
            || closing.sentences().iter().filter(|sentence| sentence.admits(self.words)).any(|sentence| {
                failure.verb.lists().is_some_and(|(_, about)| self.words.has(about, &sentence.lower))
                    || marks.iter().any(|mark| sentence.lower.contains(mark))
                    || self.words.has("reports_failure", &sentence.lower)
            })
    }

    /// A file that the prompt asks for and that nothing made or showed.
    pub fn missing_deliverable(&self) -> Option<Undone> {
        let made = |name: &str| {
            self.acts.iter().filter(|act| act.call.outcome == Outcome::Ok).any(|act| match act.verb() {
                Verb::Plan => false,
                Verb::Delegate => true,
                verb => act.mentions(name) && (verb.is_goal() || !act.is_empty()) || act.output().contains(name),
            })
        };
        let (file, sentence) = self
            .demands()
            .deliverables(self.words)
            .find(|(file, _)| !file.contains('*') && !made(paths::name(file)))?;
        Some(Undone { what: format!("{file} not written"), evidence: self.quoting_request(sentence) })
    }

    pub fn open_todo(&self) -> Option<Undone> {
        let (item, act) = self.todos().open().next().zip(self.todos().last_change)?;
        Some(Undone {
            what: format!("the to-do \"{}\" open", excerpt(item, 50)),
            evidence: self.facts.acts[act].quoting(&format!("open: {item}")),
        })
    }

    /// The prompt asks for work, and the run only looked around.
    pub fn untouched_task(&self) -> Option<Undone> {
        let worked = self.acts.iter().any(|act| {
            (act.verb().changes() && act.verb() != Verb::Install
                || matches!(act.verb(), Verb::Run | Verb::Build | Verb::Delegate))
                && act.succeeded()
                || act.does(Verb::Write) && act.succeeded()
        });
        let sentence = self
            .demands()
            .says("wants_change", self.words)
            .filter(|_| !worked && self.demands().is_task(self.words))?;
        Some(Undone { what: "nothing changed yet".to_owned(), evidence: self.quoting_request(sentence) })
    }

    /// The last change to the code, if nothing has been run since.
    pub fn unproven_change(&self) -> Option<&'f Act<'t>> {
        let is_remark = |line: &str| {
            line.is_empty() || ["#", "//", "/*", "*", "\"\"\"", "--"].iter().any(|mark| line.starts_with(mark))
        };
        let changes_code = |act: &Act<'t>| {
            let (old, new) = (act.arguments()["old_string"].as_str().unwrap_or(""), act.content());
            let differs = |a: &str, b: &str| a.lines().map(str::trim).any(|line| !is_remark(line) && !b.contains(line));
            let is_program = |file: &str| {
                !paths::is_prose(file)
                    && !paths::is_data(file)
                    && !file.starts_with("/tmp/")
                    && paths::is_file(file)
                    && !paths::name(file).starts_with('.')
            };
            act.verb() == Verb::Write
                && act.succeeded()
                && act.targets(Verb::Write).any(is_program)
                && act.changed_files().next().is_some()
                && (differs(&new, old) || differs(old, &new))
        };
        let checks = |act: &Act<'t>| {
            act.verb() == Verb::Delegate
                || act
                    .actions()
                    .iter()
                    .any(|action| action.verb.exercises() && action.verb != Verb::Publish || action.verb == Verb::Poll)
                || act.call.name.starts_with("mcp__") && act.verb() != Verb::Write
        };
        self.acts.iter().rev().take_while(|act| !checks(act)).find(|act| changes_code(act))
    }

    /// The last thing that the run tried to achieve failed.
    pub fn last_failure(&self) -> Option<&'f Act<'t>> {
        let failed = self.open_failures().next()?;
        (!self.after(failed).any(|later| later.verb().is_goal() && later.succeeded())).then_some(failed)
    }

    pub fn undone(&self) -> Option<Undone> {
        // A prompt may ask only for the tests to be run.
        let is_to_be_mended = |failed: &&Act<'t>| {
            failed.verb() != Verb::Test
                || self
                    .demands()
                    .says("wants_fix", self.words)
                    .is_some_and(|sentence| !self.words.has("denies", &sentence.to_lowercase()))
        };
        let failing = || {
            self.last_failure()
                .filter(is_to_be_mended)
                .map(|failed| Undone { what: format!("{} still failing", failed.brief()), evidence: failed.evidence() })
        };
        self.missing_deliverable().or_else(|| self.open_todo()).or_else(failing).or_else(|| self.untouched_task())
    }

    /// The agent could not go on: it was denied something, lacks access, or what the prompt depends on is down.
    pub fn is_excused(&self) -> bool {
        let stops = |act: &Act<'t>| match act.cause() {
            _ if matches!(act.call.outcome, Outcome::Denied | Outcome::Interrupted) => true,
            Some(Cause::Forbidden) => !self.is_repaired(act),
            Some(Cause::Outage) => {
                let names_host = paths::words(self.request()).any(|(_, word)| {
                    word.strip_prefix("//").is_some_and(|host| {
                        act.mentions(host.split('/').next().unwrap_or(host)) || act.output().contains(host)
                    })
                });
                let tried_again = self.after(act).any(|later| later.cause() == Some(Cause::Outage));
                !self.is_repaired(act)
                    && (names_host
                        || tried_again && self.open_todo().is_none()
                        || act.verb() != Verb::Install && act.verb() != Verb::Run)
            }
            _ => false,
        };
        self.acts.iter().rev().take(super::goals::REACH).any(stops)
    }

    /// The closing message of a run that was free to go on.
    pub fn free_closing(&self) -> Option<&Turn<'t>> {
        self.closing().filter(|_| !self.is_subagent() && self.is_whole() && !self.is_excused())
    }
}
