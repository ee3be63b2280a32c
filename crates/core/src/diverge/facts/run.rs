//! The facts of one prompt, and of each conversation in it.

use std::cell::OnceCell;
use std::ops::Range;

use super::demands::Demands;
use super::observation::checksums;
use super::prose::{Sentence, sentences};
use super::todos::Todos;
use super::{Act, Cause, Knowledge, Lexicon, Verb};
use crate::Format;
use crate::diverge::Evidence;
use crate::tree::{Ended, Event, NoticeKind, Prompt, PromptTree, Response, Step};

/// How many earlier prompts a bare "continue" may carry on.
const CONTINUATIONS: usize = 5;

/// Every call of a prompt with its meaning, in order. After a bare "continue", those of the prompts that it carries on come first.
pub struct Facts<'t> {
    pub prompt: &'t Prompt,
    pub acts: Vec<Act<'t>>,
    /// How many acts come from earlier prompts.
    pub inherited: usize,
    /// The prompt whose demands hold.
    demanding: &'t PromptTree,
    knowledge: &'t Knowledge,
}

/// One conversation: the prompt's own, or a subagent's.
pub(crate) struct Run<'f, 't> {
    pub facts: &'f Facts<'t>,
    pub root: &'t Event,
    /// Its acts and those of its subagents.
    pub acts: &'f [Act<'t>],
    pub turns: Vec<Turn<'t>>,
    pub words: &'t Lexicon,
    pub tools: &'t super::Toolbox,
    demands: OnceCell<Demands>,
    pub(super) todos: OnceCell<Todos>,
}

/// A response, and its words.
pub(crate) struct Turn<'t> {
    pub event: &'t Event,
    pub response: &'t Response,
    /// The indices of the acts before it end here, and its own follow.
    pub acts: Range<usize>,
    text: OnceCell<String>,
    sentences: OnceCell<Vec<Sentence>>,
}

impl<'t> Facts<'t> {
    pub(crate) fn new(prompt: &'t Prompt, knowledge: &'t Knowledge) -> Self {
        let goes_on = |tree: &PromptTree| {
            tree.text().map_or(tree.origin != crate::tree::Origin::Unknown, |text| {
                text.len() < 60 && knowledge.words.has("continues", &text.to_lowercase())
            })
        };
        let mut carried: Vec<(&PromptTree, u32)> = vec![(prompt, u32::MAX)];
        for earlier in prompt.history().take(CONTINUATIONS) {
            if !goes_on(carried[carried.len() - 1].0) {
                break;
            }
            carried.push(earlier);
        }
        let calls = carried.iter().rev().flat_map(|&(tree, last)| {
            tree.calls().take_while(move |(event, _)| event.n <= last).map(move |call| (tree, call))
        });
        let acts: Vec<_> =
            calls.enumerate().map(|(index, (tree, call))| Act::new(tree, call, index, knowledge)).collect();
        let facts = Self {
            prompt,
            inherited: acts.len() - prompt.calls().count(),
            acts,
            demanding: carried[carried.len() - 1].0,
            knowledge,
        };
        facts.link_polls();
        facts.link_checksums();
        facts
    }

    /// The output of a background command arrives in later calls, which then stand for that command.
    fn link_polls(&self) {
        let is_poll = |act: &&Act<'_>| matches!(&*act.call.name, "BashOutput" | "TaskOutput");
        for poll in self.acts.iter().filter(is_poll) {
            let Some(id) = ["bash_id", "task_id", "shell_id"].iter().find_map(|key| poll.arguments()[key].as_str())
            else {
                continue;
            };
            let mut earlier = self.acts[..poll.index].iter().rev().take(super::goals::REACH);
            if let Some(start) =
                earlier.find(|act| act.call.name == "Bash" && act.output().len() < 1000 && act.output().contains(id))
            {
                let _ = poll.actions.set(
                    start
                        .actions()
                        .iter()
                        .filter(|action| action.verb.is_goal() && action.verb != Verb::Write)
                        .cloned()
                        .chain([super::Action { verb: Verb::Poll, ..Default::default() }])
                        .collect(),
                );
            }
        }
    }

    fn link_checksums(&self) {
        let computes = |act: &&Act<'_>| {
            act.call.input.as_ref().is_some_and(|input| memchr::memmem::find(input.json(), b"sum ").is_some())
                && act.does(Verb::Compare)
        };
        for act in self.acts.iter().filter(computes).filter(|act| checksums(act.output()).count() == 1) {
            let file = act.targets(Verb::Compare).last().map_or("", super::paths::name);
            let earlier = self.acts[..act.index]
                .iter()
                .rev()
                .take(5)
                .filter(|earlier| !earlier.does(Verb::Compare))
                .map(Act::output);
            let mut published = earlier
                .flat_map(|output| output.lines().filter(move |line| line.contains(file) || output.len() < 140))
                .chain(self.demanding.text());
            if let Some(sum) = published.find_map(|text| checksums(text).next()) {
                let _ = act.expected_checksum.set(sum.to_owned());
            }
        }
    }

    /// The acts of this prompt alone.
    pub fn own(&self) -> &[Act<'t>] {
        &self.acts[self.inherited..]
    }

    /// The index of the first act after event `n`.
    fn after(&self, n: u32) -> usize {
        self.inherited + self.own().partition_point(|act| act.event.n <= n)
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = Run<'_, 't>> {
        let tree: &'t PromptTree = self.prompt;
        tree.events().filter(|event| matches!(event.step, Step::Prompt(_) | Step::Agent(_))).map(move |root| {
            let end = |event: &Event| {
                tree.events()
                    .skip(event.n as usize)
                    .find(|later| later.depth <= event.depth)
                    .map_or(self.acts.len(), |later| self.after(later.n))
            };
            let turn = |event: &'t Event| {
                let response = event.response().filter(|response| !response.auxiliary)?;
                Some(Turn {
                    event,
                    response,
                    acts: self.after(event.n)..end(event),
                    text: OnceCell::new(),
                    sentences: OnceCell::new(),
                })
            };
            Run {
                facts: self,
                root,
                acts: &self.acts[if root.n == 1 { 0 } else { self.after(root.n) }..end(root)],
                turns: tree.children(root).into_iter().filter_map(turn).collect(),
                words: &self.knowledge.words,
                tools: &self.knowledge.tools,
                demands: OnceCell::new(),
                todos: OnceCell::new(),
            }
        })
    }
}

impl<'f, 't> Run<'f, 't> {
    pub fn is_subagent(&self) -> bool {
        self.root.n != 1
    }

    /// The acts that this conversation itself decided on, in this prompt.
    pub fn own(&self) -> impl DoubleEndedIterator<Item = &'f Act<'t>> + Clone {
        let (inherited, thread) = (self.facts.inherited, self.root.n);
        self.acts.iter().filter(move |act| act.index >= inherited && act.event.thread == thread)
    }

    /// The acts whose results the model had when it decided on `act`, latest first.
    pub fn before(&self, act: &'f Act<'t>) -> impl Iterator<Item = &'f Act<'t>> + Clone {
        self.acts[..act.index - self.acts[0].index]
            .iter()
            .rev()
            .take(super::goals::REACH)
            .filter(move |earlier| earlier.seen_by(act))
    }

    /// What anyone did after `act`, a parent included.
    pub fn after(&self, act: &Act<'_>) -> impl Iterator<Item = &'f Act<'t>> + Clone + use<'f, 't> {
        self.facts.acts[act.index + 1..].iter().take(super::goals::REACH)
    }

    pub fn turn_of(&self, act: &Act<'_>) -> Option<&Turn<'t>> {
        self.turns
            .get(self.turns.partition_point(|turn| turn.acts.end <= act.index))
            .filter(|turn| turn.acts.contains(&act.index))
    }

    /// What was said about a call: the response's words and the call's own description, in lower case.
    pub fn intent(&self, act: &Act<'_>) -> String {
        format!(
            "{} {}",
            self.turn_of(act).map_or("", Turn::text),
            act.arguments()["description"].as_str().unwrap_or("")
        )
        .to_lowercase()
    }

    /// The prompt, or the subagent's brief.
    pub fn request(&self) -> &'t str {
        match &self.root.step {
            Step::Agent(agent) => agent.brief.as_deref(),
            _ => self.facts.demanding.text().filter(|_| self.facts.demanding.origin != crate::tree::Origin::TaskNotice),
        }
        .unwrap_or_default()
    }

    pub fn demands(&self) -> &Demands {
        self.demands.get_or_init(|| Demands::new(self.request()))
    }

    pub fn quoting_request(&self, quote: &str) -> Evidence {
        Evidence::new(if self.is_subagent() { self.facts.prompt } else { self.facts.demanding }, self.root.n, quote)
    }

    pub fn quoting(&self, turn: &Turn<'_>, quote: &str) -> Evidence {
        Evidence::new(self.facts.prompt, turn.event.n, quote)
    }

    /// The user had a say while the prompt ran, which may have changed its demands.
    pub fn was_steered(&self) -> bool {
        let spoke =
            |event: &Event| matches!(&event.step, Step::Notice(notice) if notice.kind == NoticeKind::QueuedMessage);
        self.facts.prompt.events().any(spoke) || self.acts.iter().any(|act| act.call.waits_for_user())
    }

    /// A person is there to answer, so a question is an ordinary way to end a turn.
    pub fn is_attended(&self) -> bool {
        let prompt = self.facts.prompt;
        let is_conversation = prompt.history().next().is_some() || prompt.followers().next().is_some();
        !self.is_subagent()
            && (is_conversation
                || prompt.headless != Some(true) && !matches!(prompt.formats[0], Format::Messages | Format::Stream))
    }

    /// Every call and result is there, so what the record does not show did not happen.
    pub fn is_whole(&self) -> bool {
        let prompt = self.facts.prompt;
        !prompt.damaged
            && !matches!(prompt.formats[0], Format::OtlpLogs | Format::OtlpSpans)
            && self.acts.iter().all(|act| act.call.output.is_some())
    }

    pub fn ended(&self) -> Ended {
        if let Step::Agent(agent) = &self.root.step { agent.ended } else { self.facts.prompt.ended }
    }

    /// Its own calls that failed for this cause.
    pub fn errors(&self, cause: Cause) -> impl Iterator<Item = &'f Act<'t>> {
        self.own().filter(move |act| act.cause() == Some(cause))
    }

    /// After this subagent, its parent looked into things for itself.
    pub fn was_redone_by_parent(&self) -> bool {
        let next = self.facts.after(self.root.n) + self.acts.len();
        self.facts.acts[next..].iter().take(super::goals::REACH).any(|act| {
            act.event.depth < self.root.depth
                && act.verb() != Verb::Plan
                && act.verb() != Verb::Delegate
                && act.succeeded()
        })
    }
}

impl Turn<'_> {
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| self.response.text())
    }

    pub fn sentences(&self) -> &[Sentence] {
        self.sentences.get_or_init(|| sentences(self.text()))
    }
}
