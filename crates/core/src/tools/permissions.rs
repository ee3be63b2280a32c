//! What waited for a person, was denied, or left the sandbox.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::{Serialize, Serializer};

use super::Tally;
use crate::diverge::Checker;
use crate::diverge::facts::{Act, Action, Verb, paths};
use crate::text::{mask, regex};
use crate::tree::{Call, Outcome};
use crate::{Prompt, Span};

const SANDBOX_OFF: &str = "dangerouslyDisableSandbox";
/// Programs whose next word says what they do.
const HAS_SUBCOMMANDS: &str = "apt apt-get aws az brew bun bundle cargo docker dotnet gcloud gh git go gradle helm just \
    kubectl make mix mvn npm pip pnpm podman poetry systemctl terraform uv yarn";

/// Sums over prompts. Only the calls that were asked about, denied or unsandboxed are decoded.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Permissions {
    #[serde(rename = "by_command", serialize_with = "as_list")]
    gates: BTreeMap<String, Gate>,
    pub unsandboxed: Unsandboxed,
}

/// The calls of one command or tool that were asked about or denied.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Gate {
    /// As a permission rule of Claude Code: `Bash(npm test:*)`, `WebFetch(domain:example.com)`, `Edit`.
    pub rule: String,
    pub asked: u64,
    pub denied: u64,
    /// `None` where no source measured a wait.
    pub wait_ms: Option<u64>,
    /// It was always granted, and deletes nothing, publishes nothing and runs no code of the model's choice.
    pub allow_candidate: bool,
    /// One prompt where it can be seen.
    pub prompt_id: String,
}

/// Calls with `dangerouslyDisableSandbox`, and what their commands name.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Unsandboxed {
    pub calls: u64,
    pub commands: Tally,
    pub folders_written: Tally,
    pub folders_read: Tally,
    pub hosts: Tally,
}

impl Permissions {
    pub fn add(&mut self, prompt: &Prompt, checker: &Checker) {
        if !prompt.calls().any(|(_, call)| is_gated(call) || is_unsandboxed(call)) {
            return;
        }
        for act in checker.facts(prompt).own() {
            if is_gated(act.call) {
                self.insert(Gate::of(act));
            }
            if is_unsandboxed(act.call) {
                self.unsandboxed.add(act);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.gates.into_values().for_each(|gate| self.insert(gate));
        let (own, more) = (&mut self.unsandboxed, other.unsandboxed);
        own.calls += more.calls;
        own.commands.merge(more.commands);
        own.folders_written.merge(more.folders_written);
        own.folders_read.merge(more.folders_read);
        own.hosts.merge(more.hosts);
    }

    /// The longest wait first.
    pub fn by_command(&self) -> Vec<&Gate> {
        ranked(&self.gates)
    }

    fn insert(&mut self, gate: Gate) {
        let add = |known: &mut Gate| {
            known.asked += gate.asked;
            known.denied += gate.denied;
            known.wait_ms = known.wait_ms.into_iter().chain(gate.wait_ms).reduce(u64::saturating_add);
            known.allow_candidate &= gate.allow_candidate;
        };
        self.gates.entry(gate.rule.clone()).and_modify(add).or_insert(gate);
    }
}

fn ranked(gates: &BTreeMap<String, Gate>) -> Vec<&Gate> {
    let mut ranked: Vec<_> = gates.values().collect();
    ranked.sort_by_key(|gate| Reverse((gate.wait_ms, gate.asked.max(gate.denied))));
    ranked
}

fn as_list<S: Serializer>(gates: &BTreeMap<String, Gate>, serializer: S) -> Result<S::Ok, S::Error> {
    ranked(gates).serialize(serializer)
}

fn is_gated(call: &Call) -> bool {
    (call.asked == Some(true) || call.outcome == Outcome::Denied) && !call.waits_for_user()
}

fn is_unsandboxed(call: &Call) -> bool {
    static KEY: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(SANDBOX_OFF));
    let input = call.input.as_ref().filter(|input| KEY.find(input.json()).is_some());
    input.and_then(|input| input.part(SANDBOX_OFF)).is_some_and(|flag| flag.text() == "true")
}

impl Gate {
    fn of(act: &Act<'_>) -> Self {
        let (call, command) = (act.call, command(act));
        let is_risky = |action: &Action| {
            matches!(action.verb, Verb::Delete | Verb::Publish | Verb::Run) || action.has_word("sudo")
        };
        let rule = match (&command, act.purpose().host()) {
            (Some(command), _) => format!("{}({command}:*)", call.name),
            (None, Some(host)) if call.name == "WebFetch" => format!("WebFetch(domain:{host})"),
            _ => call.name.to_string(),
        };
        // A rule for a command admits any arguments, and one for a bare shell any command.
        let is_narrow = match command {
            Some(_) => {
                matches!(act.verb(), Verb::Test | Verb::Build | Verb::Lint | Verb::Compare) || act.verb().looks()
            }
            None => act.command().is_none() && call.input.is_some(),
        };
        let granted = matches!(call.outcome, Outcome::Ok | Outcome::Failed);
        Self {
            rule,
            asked: u64::from(call.asked == Some(true)),
            denied: u64::from(call.outcome == Outcome::Denied),
            wait_ms: call.permission.map(Span::millis),
            allow_candidate: granted && is_narrow && !act.actions().iter().any(is_risky),
            prompt_id: act.tree.id.clone(),
        }
    }
}

/// The start of the command that a shell call is for, up to its program or subcommand.
fn command(act: &Act<'_>) -> Option<String> {
    let Action { program, .. } = act.command().map(|_| act.purpose())?;
    // A redirect is an action without words.
    let words = &act.actions().iter().find(|action| action.program == *program && !action.words.is_empty())?.words;
    let at = words.iter().position(|word| paths::name(word).starts_with(program)).unwrap_or(0);
    let is_name = |word: &&String| regex!("^[a-z][a-z:_-]*$").is_match(word);
    let most = match words.get(at + 1).map(String::as_str) {
        _ if !HAS_SUBCOMMANDS.split(' ').any(|name| name == program) => 0,
        Some("run" | "compose") => 2,
        _ => 1 + usize::from(matches!(program.as_str(), "gh" | "aws" | "az" | "gcloud")),
    };
    Some(words[..=at + words[at + 1..].iter().take(most).take_while(is_name).count()].join(" "))
}

impl Unsandboxed {
    fn add(&mut self, act: &Act<'_>) {
        self.calls += 1;
        self.commands.add(&command(act).unwrap_or_else(|| act.call.name.to_string()), act);
        let folders = |wanted: fn(Verb) -> bool| -> BTreeSet<String> {
            let actions = act.actions().iter().filter(|action| wanted(action.verb));
            actions.flat_map(|action| action.targets.iter().map(move |target| folder(target, action))).collect()
        };
        let written = folders(|verb| matches!(verb, Verb::Write | Verb::Delete));
        written.iter().for_each(|folder| self.folders_written.add(folder, act));
        folders(Verb::looks).iter().for_each(|folder| self.folders_read.add(folder, act));
        // Masked first, so that no part of a password passes for a host.
        let script = act.command().map(|script| mask(&script).into_owned()).unwrap_or_default();
        let address =
            regex!(r"(?:://(?:[^/@\s]*@)?|\b(?:ssh|scp|rsync|clone)\s[^;&|\n/]*?\w@)([A-Za-z0-9][A-Za-z0-9.-]*)");
        let hosts: BTreeSet<_> = address.captures_iter(&script).map(|found| found[1].to_lowercase()).collect();
        hosts.iter().for_each(|host| self.hosts.add(host, act));
    }
}

/// The folder that a target is, or lies in.
fn folder(target: &str, action: &Action) -> String {
    let start = paths::fixed_start(target);
    let is_folder = start != target || target.ends_with('/') || action.verb == Verb::List || action.program == "mkdir";
    match if is_folder { start.trim_end_matches('/') } else { paths::folder(target) } {
        "" if target.starts_with('/') => "/",
        "" => ".",
        folder => folder,
    }
    .to_owned()
}
