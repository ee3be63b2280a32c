//! Which prompt or subagent a record belongs to.

use super::Assembler;
use super::drafts::{Thread, add_source};
use crate::formats::derived_id;
use crate::formats::record::Record;
use crate::json::Text;
use crate::tree::{Agent, Notice, NoticeKind, Origin, Outcome, PromptTree};
use crate::{Format, Payload};

/// Old clients write a message that was typed mid-turn right behind the result that it waited for.
const QUEUED_WITHIN_MS: u64 = 500;

impl<'a> Assembler<'a> {
    /// The parent chain decides where there is one, because a prompt id names the prompt that was current
    /// when the record was written, and a fork overwrites it.
    pub(super) fn thread_of(&mut self, record: &Record<'a>) -> Option<usize> {
        if let Some(agent) = &record.agent {
            return self.agents.get(agent).copied();
        }
        let is_alike = |thread: &usize| self.drafts.threads[*thread].agent.is_some() == record.sidechain;
        let by_parent = record.parent.as_ref().and_then(|parent| self.lines.get(parent)?.0).filter(is_alike);
        let current = || self.current.get(&(record.session.clone(), record.sidechain)).copied();
        match &record.prompt {
            _ if record.sidechain && record.parent.is_none() => None,
            Some(id) if record.format != Format::Transcript => self.prompts.get(id).copied(),
            _ => by_parent.or_else(current),
        }
    }

    pub(super) fn enter(&mut self, record: &Record<'a>, thread: Option<usize>) {
        let Some(index) = thread else { return };
        let thread = &mut self.drafts.threads[index];
        thread.saw(record.format);
        let fill = |field: &mut Option<String>, text: &Option<Text<'_>>| {
            if field.is_none() {
                *field = text.as_deref().filter(|text| !text.is_empty()).map(str::to_owned);
            }
        };
        fill(&mut thread.tree.project, &record.place.cwd);
        fill(&mut thread.tree.git_branch, &record.place.branch);
        fill(&mut thread.tree.client_version, &record.place.version);
        thread.tree.headless = thread.tree.headless.or(record.place.headless);
        self.current.insert((record.session.clone(), thread.agent.is_some()), index);
    }

    /// The thread for a step whose prompt may not have been recorded.
    pub(super) fn thread_for_step(&mut self, record: &Record<'a>, thread: Option<usize>) -> usize {
        // A copy that goes on without a new prompt must not add to the original's.
        let is_own = |index: &usize| {
            let thread = &self.drafts.threads[*index];
            record.format != Format::Transcript
                || record.copied
                || record.sidechain
                || thread.tree.session_id.as_deref() == record.session.as_deref()
        };
        let origin = if record.format == Format::Hooks && !record.sidechain { Origin::Typed } else { Origin::Unknown };
        thread.filter(is_own).unwrap_or_else(|| self.open(record, origin, None))
    }

    pub(super) fn prompt(
        &mut self,
        record: &Record<'a>,
        thread: Option<usize>,
        origin: Origin,
        text: Option<String>,
    ) -> usize {
        if record.sidechain {
            return self.brief(record, thread, text);
        }
        let by_id = record.prompt.as_ref().and_then(|id| self.prompts.get(id)).copied();
        let unopened =
            thread.filter(|&index| record.format == Format::Stream && self.drafts.threads[index].items.is_empty());
        let known = by_id.or(unopened).or_else(|| self.twins.prompt(&self.drafts, record, text.as_deref()));
        if let Some(index) = known {
            let thread = &self.drafts.threads[index];
            if thread.items.is_empty() || !thread.opened_by.contains(&record.format) {
                self.reopen(record, index, origin, text);
                return index;
            }
        }
        match known.or(thread).filter(|&index| self.is_mid_turn(record, index, known.is_some())).zip(text.clone()) {
            Some((index, text)) if record.format == Format::Stream => {
                self.context(record, Some(index), Payload::of(text))
            }
            Some((index, text)) => {
                self.notice(record, Some(index), Notice { kind: NoticeKind::QueuedMessage, text }, None)
            }
            None => None,
        }
        .unwrap_or_else(|| {
            let index = self.open(record, origin, text);
            self.drafts.threads[index].opened_by.push(record.format);
            index
        })
    }

    fn is_mid_turn(&self, record: &Record<'a>, index: usize, same_id: bool) -> bool {
        let thread = &self.drafts.threads[index];
        match record.format {
            Format::Messages => false,
            Format::Stream => thread.ended.is_none(),
            Format::Transcript if record.prompt.is_none() && self.drafts.is_mid_work(index) => {
                let calls = thread.last_response.iter().flat_map(|&last| &self.drafts.responses[last].calls);
                let last = calls.map(|&call| &self.drafts.calls[call].call).max_by_key(|call| call.finished);
                let handed_over = last.filter(|call| call.outcome != Outcome::Denied).and_then(|call| call.finished);
                record.at.zip(handed_over).is_some_and(|(at, finished)| at <= finished + QUEUED_WITHIN_MS)
            }
            Format::Transcript => same_id && self.drafts.is_mid_work(index),
            _ => same_id,
        }
    }

    /// Another source, or a later line, tells of a prompt that is already there.
    fn reopen(&mut self, record: &Record<'a>, index: usize, origin: Origin, text: Option<String>) {
        let thread = &mut self.drafts.threads[index];
        if text.is_some() && (thread.text.is_none() || thread.items.is_empty() && thread.opened_by == [record.format]) {
            let typed_before = thread
                .text
                .take()
                .filter(|before| thread.tree.origin == Origin::Typed && Some(before) != text.as_ref());
            thread.text = typed_before.into_iter().chain(text).reduce(|before, text| format!("{before}\n{text}"));
            thread.tree.origin = origin;
        } else if thread.tree.origin == Origin::Unknown {
            thread.tree.origin = origin;
        }
        thread.tree.time = thread.tree.time.or(record.at);
        thread.opened_by.push(record.format);
        add_source(&mut thread.sources, &record.source);
        if let Some(id) = &record.prompt {
            self.prompts.insert(id.clone(), index);
            if !thread.has_recorded_id && super::twins::has_recorded_id(record) {
                (thread.tree.id, thread.has_recorded_id) = (id.to_string(), true);
            }
        }
    }

    /// A subagent that is given a second brief has been resumed, perhaps by another prompt.
    fn brief(&mut self, record: &Record<'a>, thread: Option<usize>, text: Option<String>) -> usize {
        let running = |index: &usize| {
            let thread = &self.drafts.threads[*index];
            thread.items.is_empty() || self.drafts.is_mid_work(*index) || record.format != Format::Transcript
        };
        let Some(index) = thread.filter(running) else { return self.open(record, Origin::Unknown, text) };
        let thread = &mut self.drafts.threads[index];
        thread.text = thread.text.take().or(text);
        index
    }

    pub(super) fn context(&mut self, record: &Record<'a>, thread: Option<usize>, text: Payload) -> Option<usize> {
        let by_id = record.prompt.as_ref().filter(|_| !record.sidechain).map(|id| self.prompts.get(id).copied());
        let index = match by_id {
            Some(None)
                if thread.is_none_or(|index| !self.drafts.is_mid_work(index))
                    || self.is_other_session(record, thread) =>
            {
                self.open(record, Origin::Command, None)
            }
            _ => thread?,
        };
        self.drafts.threads[index].tree.context.push(text);
        Some(index)
    }

    fn is_other_session(&self, record: &Record<'a>, thread: Option<usize>) -> bool {
        thread.is_some_and(|index| self.drafts.threads[index].tree.session_id.as_deref() != record.session.as_deref())
    }

    fn open(&mut self, record: &Record<'a>, origin: Origin, text: Option<String>) -> usize {
        let index = self.drafts.threads.len();
        let new_id = record.prompt.as_ref().filter(|id| !record.sidechain && !self.prompts.contains_key(*id));
        let id = new_id.or(record.uuid.as_ref()).map(Text::to_string).unwrap_or_else(|| {
            let scope = record.session.as_deref().unwrap_or(&self.scope);
            derived_id(&[scope.as_bytes(), &index.to_le_bytes(), text.as_deref().unwrap_or("").as_bytes()])
        });
        let by_parent = record
            .parent
            .as_ref()
            .and_then(|parent| self.lines.get(parent))
            .map(|&(thread, seen)| thread.map(|thread| (thread, seen)));
        let latest = || self.current.get(&(record.session.clone(), false)).map(|&thread| (thread, usize::MAX));
        let starts_afresh = record.format == Format::Transcript && record.parent.is_none();
        let follows = by_parent.unwrap_or_else(latest).filter(|_| !starts_afresh);
        let agent = record
            .sidechain
            .then(|| Agent { id: record.agent.as_deref().unwrap_or(&id).to_owned(), ..Agent::default() });
        let owner = record.prompt.as_ref().and_then(|id| self.prompts.get(id)).map(|&thread| (thread, 0));
        let thread = Thread {
            tree: PromptTree {
                id,
                session_id: record.session.as_deref().map(str::to_owned),
                origin,
                time: record.at,
                formats: vec![record.format],
                ..PromptTree::default()
            },
            text,
            agent,
            sources: vec![record.source.clone()],
            has_recorded_id: new_id.is_some() && super::twins::has_recorded_id(record),
            clock: record.at,
            follows: if record.sidechain { owner } else { follows },
            ..Thread::default()
        };
        self.drafts.threads.push(thread);
        self.prompts.extend(new_id.map(|id| (id.clone(), index)));
        self.agents.extend(record.agent.clone().map(|agent| (agent, index)));
        index
    }
}
