//! Joins a family's records, from all sources, into one tree for each prompt.

mod agents;
mod build;
mod drafts;
mod ending;
mod order;
mod steps;
mod threads;
mod twins;

use foldhash::{HashMap, HashSet};

use self::drafts::Drafts;
use self::twins::Twins;
use crate::formats::derived_id;
use crate::formats::record::{Fact, Record};
use crate::json::Text;
use crate::tree::{Agent, Origin, PromptTree};
use crate::{Format, Problem, Problems, Time};

pub(crate) fn trees(mut records: Vec<Record<'_>>, problems: &mut Problems) -> Vec<PromptTree> {
    order::by_authority(&mut records);
    let (restamped, scope) = (order::restamped_times(&records), scope(&records));
    let mut assembler = Assembler { restamped, scope, ..Assembler::default() };
    assembler.lines.reserve(records.len());
    for record in &mut records {
        assembler.add(record, problems);
    }
    assembler.link_agents(problems);
    build::trees(assembler.drafts, problems)
}

/// What tells this family from others: a session, or else all that it holds, however that was laid out.
fn scope(records: &[Record<'_>]) -> String {
    records.iter().find_map(|record| record.session.as_deref().map(str::to_owned)).unwrap_or_else(|| {
        let content = records.iter().flat_map(|record| record.source.record());
        derived_id(&[&content.copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>()])
    })
}

#[derive(Default)]
struct Assembler<'a> {
    /// Stands for the session of a record that names none.
    scope: String,
    drafts: Drafts,
    /// How many records have been added.
    position: usize,
    format: Option<Format>,
    /// The thread of each line, and its position.
    lines: HashMap<Text<'a>, (Option<usize>, usize)>,
    prompts: HashMap<Text<'a>, usize>,
    /// The latest run of each subagent.
    agents: HashMap<Text<'a>, usize>,
    /// What is said about a subagent, with the key of its call.
    agent_facts: HashMap<String, (Agent, Option<Text<'a>>)>,
    responses: HashMap<Text<'a>, usize>,
    calls: HashMap<Text<'a>, usize>,
    requests: HashMap<Text<'a>, Time>,
    /// The thread that the current format last spoke of, for each session's main line and its sidechains.
    current: HashMap<(Option<Text<'a>>, bool), usize>,
    /// A response that stands for a hook's call only if no source recorded the real one.
    implied: Option<Box<crate::tree::Response>>,
    twins: Twins,
    restamped: HashSet<Time>,
}

impl<'a> Assembler<'a> {
    fn add(&mut self, record: &mut Record<'a>, problems: &mut Problems) {
        self.position += 1;
        if self.format.replace(record.format) != Some(record.format) {
            self.current.clear();
            self.twins = Twins::among(&self.drafts);
        }
        if let Some(&(thread, _)) = record.uuid.as_ref().and_then(|uuid| self.lines.get(uuid)) {
            return self.enter(record, thread);
        }
        let mut thread = self.thread_of(record);
        for fact in std::mem::take(&mut record.facts) {
            thread = self.apply(record, thread, fact);
        }
        if record.at.is_some_and(|at| self.restamped.contains(&at)) {
            problems.add(Problem::RestampedLines, 1);
            if let Some(thread) = thread.map(|thread| &mut self.drafts.threads[thread]) {
                thread.restamped = true;
                thread.tree.time = thread.tree.time.filter(|time| !self.restamped.contains(time));
            }
        }
        if let Some(uuid) = record.uuid.take() {
            self.lines.insert(uuid, (thread, self.position));
        }
        self.enter(record, thread);
    }

    /// Returns the thread that the record turns out to be in.
    fn apply(&mut self, record: &Record<'a>, thread: Option<usize>, fact: Fact<'a>) -> Option<usize> {
        match fact {
            Fact::Prompt { origin, text } => return Some(self.prompt(record, thread, origin, text)),
            Fact::Context(text) => return self.context(record, thread, text),
            Fact::Response { key, attempt, mut response } => {
                response.requested = response.requested.or_else(|| self.requests.get(&attempt?).copied());
                return self.response(record, thread, key, response);
            }
            Fact::Call { key, response, call } => return self.call(record, thread, key, response, call),
            Fact::Result { key, call } => drop(self.result(record, key, call)),
            Fact::Notice(notice, wait_ms) => return self.notice(record, thread, notice, wait_ms),
            Fact::Request(id) => self.requests.extend(record.at.map(|at| (id, at))),
            Fact::Agent { agent, call } => self.describe_agent(*agent, call),
            Fact::End(ended, reported) => self.drafts.threads[thread?].end(ended, *reported, record.at),
            Fact::HookRun(span) => self.drafts.threads[thread?].tree.hook_runs.push(span),
            Fact::Tools(tools) => self.drafts.threads[thread?].tree.tools = Some(tools),
            Fact::Damage => self.drafts.threads[thread?].tree.damaged = true,
            Fact::LocalOutput => {
                let thread = &mut self.drafts.threads[thread?];
                if thread.last_response.is_none() && thread.text.as_ref().is_some_and(|text| text.starts_with('/')) {
                    thread.tree.origin = Origin::Command;
                }
            }
        }
        thread
    }
}
