//! Hook logs. They hold no model responses, so those are inferred from the calls and the closing words.

mod calls;
mod payload;
mod response;

use foldhash::{HashMap, HashSet};

pub(super) use payload::{Hook, is_wrapper};

use self::calls::{At, Calls, Paired};
use super::record::{Fact, Record};
use super::{Chunk, Reader, known, user_text};
use crate::json::Text;
use crate::tree::{Agent, Call, Ended, NoticeKind, Outcome, Response};
use crate::{Payload, Problem};

/// The events of a family, kept until all of its files are read.
#[derive(Default)]
pub(super) struct Log<'a> {
    events: Vec<(&'a Chunk, Record<'a>, Hook<'a>)>,
    seen: HashSet<&'a [u8]>,
}

#[derive(Default)]
struct Session<'a> {
    calls: Calls<'a>,
    /// The id and the words of the latest prompt.
    running: (Option<Text<'a>>, Option<String>),
    branch: Option<Text<'a>>,
    /// Words that were displayed before the next call.
    said: HashMap<Option<Text<'a>>, String>,
    /// The inferred response for the call that each record opens.
    responses: HashMap<usize, Response>,
}

impl<'a> Reader<'a> {
    pub(super) fn add_hook(&mut self, chunk: &'a Chunk, mut record: Record<'a>, mut hook: Hook<'a>, raw: &'a [u8]) {
        // A hook that is registered twice logs everything twice. Without a time or id, equal lines may be two events.
        if (hook.time.is_some() || hook.tool.id.is_some()) && !self.hooks.seen.insert(raw) {
            return;
        }
        if hook.tool.name.is_some() {
            self.problems.add(Problem::UnknownFields, hook.unknown_fields);
        }
        record.at = self.time(hook.time.as_deref(), &record.source);
        (record.session, record.prompt, record.agent) = (hook.session.take(), hook.prompt_id.take(), hook.agent.take());
        record.sidechain = record.agent.is_some();
        record.place.cwd = hook.cwd.take();
        self.hooks.events.push((chunk, record, hook));
    }

    pub(super) fn finish_hooks(&mut self) {
        let mut events = std::mem::take(&mut self.hooks).events;
        // Some loggers keep a file for each kind of event.
        if events.iter().all(|(_, record, _)| record.at.is_some()) {
            events.sort_by_key(|(_, record, _)| record.at);
        }
        let mut sessions: HashMap<Option<Text<'a>>, Session<'a>> = HashMap::default();
        for (chunk, mut record, hook) in events {
            let session = sessions.entry(record.session.clone()).or_default();
            let understood = session.read(chunk, &mut record, hook, self.records.len());
            self.problems.add(Problem::UnknownRecords, u64::from(!understood));
            self.records.push(record);
        }
        for session in sessions.into_values() {
            session.finish(&mut self.records);
        }
    }
}

impl<'a> Session<'a> {
    /// Says whether the event is a known one.
    fn read(&mut self, chunk: &'a Chunk, record: &mut Record<'a>, hook: Hook<'a>, position: usize) -> bool {
        let agent = record.agent.clone();
        let at = At { chunk, agent: &agent, time: record.at, record: position };
        let words = hook.words.map(|raw| chunk.payload(raw).text().into_owned());
        self.branch = hook.branch.clone().or(self.branch.take());
        record.place.branch = self.branch.clone();
        let inferred = |text: Option<String>| Response {
            inferred: true,
            model: hook.model.as_deref().map(Into::into),
            effort: hook.effort.as_deref().map(Into::into),
            texts: text.map(Payload::of).into_iter().collect(),
            ..Response::default()
        };
        let calls_before = self.calls.all.len();
        let event = hook.event.as_deref().unwrap_or(match (&hook.tool.name, hook.tool.error) {
            (Some(_), Some(_)) => "PostToolUseFailure",
            (Some(_), None) => "PostToolUse",
            (None, _) if words.is_some() => "UserPromptSubmit",
            (None, _) => "SessionStart",
        });
        match event {
            // A second log of the same session repeats the prompt.
            "UserPromptSubmit" if record.prompt.is_some() && self.running == (record.prompt.clone(), words.clone()) => {
            }
            "UserPromptSubmit" if record.prompt.is_some() && self.running.0 == record.prompt => {
                user_text::add_mid_turn(record, &words.unwrap_or_default());
            }
            "UserPromptSubmit" => {
                self.calls.abandon(false, &at);
                self.running = (record.prompt.clone(), words.clone());
                user_text::add(record, words.unwrap_or_default(), false);
            }
            "PreToolUse" => self.calls.before(&hook.tool, &at),
            "PermissionRequest" => self.calls.permission_asked(&hook.tool, &at),
            "PostToolUse" => self.calls.after(&hook.tool, Outcome::Ok, &at),
            "PostToolUseFailure" if hook.tool.interrupted => self.calls.after(&hook.tool, Outcome::Interrupted, &at),
            "PostToolUseFailure" => self.calls.after(&hook.tool, Outcome::Failed, &at),
            "PermissionDenied" => self.calls.after(&hook.tool, Outcome::Denied, &at),
            "PostToolBatch" => self.calls.batch(&hook.batch, &at),
            "MessageDisplay" => self.said.entry(agent.clone()).or_default().push_str(&words.unwrap_or_default()),
            // Compaction runs as an agent without a type, and old clients do not say which agent stopped.
            "SubagentStop" if hook.agent_type.is_none() || agent.is_none() => {}
            "Stop" | "SubagentStop" => {
                self.calls.abandon(false, &at);
                let shown = self.said.remove(&agent);
                let response = Box::new(Response { finished: record.at, ..inferred(words.or(shown)) });
                record.add(Fact::Response { key: None, attempt: None, response });
                record.end(Ended::Completed);
            }
            "StopFailure" => {
                let error = hook.tool.error.map(|raw| chunk.payload(raw).text().into_owned());
                record.notice(NoticeKind::ApiError, words.or(error).unwrap_or_default());
                record.end(Ended::ApiError);
            }
            "Interrupt" => {
                self.calls.abandon(true, &at);
                self.said.clear();
                record.notice(NoticeKind::Interrupt, "by the user");
                record.end(Ended::Interrupted);
            }
            "SubagentStart" => {
                let (id, kind) =
                    (agent.as_deref().unwrap_or_default().to_owned(), hook.agent_type.as_deref().map(str::to_owned));
                record.add(Fact::Agent { agent: Box::new(Agent { id, kind, ..Agent::default() }), call: None });
            }
            "PostCompact" => record.notice(NoticeKind::Compaction, words.unwrap_or_default()),
            // An idle reminder comes between prompts.
            "Notification" if words.as_deref().is_some_and(|words| words.contains("waiting for your input")) => {}
            "Notification" => record.notice(NoticeKind::Notification, words.unwrap_or_default()),
            other => return known::hook_event(other),
        }
        if self.calls.all.len() > calls_before {
            self.responses.insert(position, inferred(self.said.remove(&agent)));
        }
        if let Some(spawned) = hook.tool.response.and_then(|raw| Paired::spawned(&chunk.payload(raw))) {
            record.link_agent(&spawned, hook.tool.id);
        }
        true
    }

    /// Puts each call, and the response that it implies, on the call's first record.
    fn finish(mut self, records: &mut [Record<'a>]) {
        let mut opened = HashSet::default();
        for Paired { call, key, group, records: positions, .. } in self.calls.all {
            let record = &mut records[positions[0]];
            let response: Text<'a> = format!("hook/{group}").into();
            if opened.insert(group) {
                let finished = call.requested.or(call.run.map(|run| run.start));
                let inferred =
                    Response { finished, inferred: true, ..self.responses.remove(&positions[0]).unwrap_or_default() };
                record.add(Fact::Response { key: Some(response.clone()), attempt: None, response: Box::new(inferred) });
            }
            record.add(Fact::Call { key: key.clone(), response: Some(response), call: Box::new(call) });
            for &position in &positions[1..] {
                records[position].add(Fact::Result { key: key.clone(), call: Box::<Call>::default() });
            }
        }
    }
}
