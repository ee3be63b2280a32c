//! Hangs each subagent below the call that started it.

use foldhash::{HashMap, HashSet};

use super::Assembler;
use crate::json::Text;
use crate::tree::Agent;
use crate::{Problem, Problems, Span};

/// Deeper than this, the links are taken to form a cycle.
const MAX_DEPTH: usize = 64;
/// How many of the latest spawning calls are asked whether they were running when an agent began.
const MAX_CANDIDATES: usize = 64;

/// An agent in the background shows its first step within this time after its call has returned.
const LAUNCH_MS: u64 = 10_000;

#[derive(Clone, Copy)]
enum Parent {
    Call(usize),
    Thread(usize),
}

impl<'a> Assembler<'a> {
    pub(super) fn describe_agent(&mut self, agent: Agent, call: Option<Text<'a>>) {
        let (known, known_call) = self.agent_facts.entry(agent.id).or_default();
        known.kind = known.kind.take().or(agent.kind);
        known.description = known.description.take().or(agent.description);
        known.brief = known.brief.take().or(agent.brief);
        *known_call = known_call.take().or(call);
    }

    /// By a recorded link, else by its brief, else by the call that was running, else by the prompt id on its first line.
    pub(super) fn link_agents(&mut self, problems: &mut Problems) {
        let is_agent =
            |&index: &usize| self.drafts.threads[index].agent.is_some() && !self.drafts.threads[index].items.is_empty();
        let agents: Vec<usize> = (0..self.drafts.threads.len()).filter(is_agent).collect();
        if agents.is_empty() {
            return;
        }
        let spawns = |name: &str| matches!(name, "Task" | "Agent" | "Workflow" | "Skill" | "SendMessage");
        let mut spawners: Vec<usize> =
            (0..self.drafts.calls.len()).filter(|&call| spawns(&self.drafts.calls[call].call.name)).collect();
        spawners.sort_by_key(|&call| self.drafts.calls[call].call.requested);
        let mut by_brief = HashMap::<String, Vec<usize>>::default();
        for &call in &spawners {
            let input = self.drafts.calls[call].call.input.as_ref();
            if let Some(brief) = input.and_then(|input| input.get("prompt").or_else(|| input.get("message"))) {
                by_brief.entry(brief.trim().to_owned()).or_default().push(call);
            }
        }

        let (mut parents, mut taken) = (HashMap::default(), HashSet::default());
        for &index in &agents {
            let thread = &mut self.drafts.threads[index];
            let Some(agent) = &mut thread.agent else { continue };
            let (facts, key) = self.agent_facts.remove(&agent.id).unwrap_or_default();
            (agent.kind, agent.description) = (facts.kind, facts.description);
            thread.text = thread.text.take().or(facts.brief);
            if let Some(&call) =
                key.and_then(|key| self.calls.get(&key)).filter(|&&call| self.drafts.calls[call].response.is_some())
            {
                parents.insert(index, Parent::Call(call));
                taken.insert(call);
            }
        }
        for &index in &agents {
            if parents.contains_key(&index) {
                continue;
            }
            let (thread, calls) = (&self.drafts.threads[index], &self.drafts.calls);
            let briefed =
                thread.text.as_ref().and_then(|brief| by_brief.get(brief)?.iter().find(|call| !taken.contains(*call)));
            let began = spawners.partition_point(|&call| calls[call].call.requested <= thread.tree.time);
            let running = spawners[..began].iter().rev().take(MAX_CANDIDATES).filter(|&&call| {
                let is_free = !taken.contains(&call) || calls[call].call.name == "Workflow";
                is_free && thread.tree.time.is_some() && self.drafts.thread_of_call(call) != Some(index)
            });
            // A call in the foreground ends right after its agent; one in the background ended just before it began.
            let running = running.min_by_key(|&&call| {
                let after = Span::between(thread.clock, calls[call].call.finished);
                after.map_or(u64::MAX, Span::millis)
            });
            let is_recent =
                |call: usize| calls[call].call.finished.is_none_or(|end| Some(end + LAUNCH_MS) >= thread.tree.time);
            let running = running.filter(|&&call| is_recent(call));
            let call = briefed.or(running).copied();
            taken.extend(call);
            parents.extend(
                call.map(Parent::Call)
                    .or(thread.follows.map(|(owner, _)| Parent::Thread(owner)))
                    .map(|parent| (index, parent)),
            );
        }

        for index in agents {
            let above = |thread: &usize| match *parents.get(thread)? {
                Parent::Call(call) => self.drafts.thread_of_call(call),
                Parent::Thread(owner) => Some(owner),
            };
            if std::iter::successors(Some(index), above).nth(MAX_DEPTH).is_some() {
                parents.remove(&index);
            }
            self.adopt(index, parents.get(&index).copied(), problems);
        }
    }

    fn adopt(&mut self, index: usize, parent: Option<Parent>, problems: &mut Problems) {
        let thread = &mut self.drafts.threads[index];
        thread.follows = None;
        match parent {
            Some(Parent::Call(call)) => {
                let draft = &mut self.drafts.calls[call];
                let argument = |key| Some(draft.call.input.as_ref()?.get(key)?.into_owned());
                if let Some(agent) = &mut thread.agent {
                    agent.kind = agent.kind.take().or_else(|| argument("subagent_type"));
                    agent.description = agent.description.take().or_else(|| argument("description"));
                }
                thread.text = thread.text.take().or_else(|| argument("prompt"));
                draft.agents.push(index);
            }
            Some(Parent::Thread(owner)) => self.drafts.threads[owner].strays.push(index),
            // It becomes a prompt of unknown origin.
            None => thread.agent = None,
        }
        problems.add(Problem::AgentsWithoutCall, u64::from(!matches!(parent, Some(Parent::Call(_)))));
    }
}
