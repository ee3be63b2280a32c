use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;

use super::{Call, Response};
use crate::{Span, Time};

/// One numbered node of a [`super::PromptTree`].
#[derive(Clone, Debug)]
pub struct Event {
    /// From 1, depth first.
    pub n: u32,
    pub parent: Option<u32>,
    /// The `n` of the prompt or subagent whose conversation this event is part of.
    pub thread: u32,
    pub depth: u32,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub step: Step,
    /// The records that it was built from, the most exact source first. Never empty.
    pub sources: Vec<Source>,
}

/// What happened at an [`Event`].
#[derive(Clone, Debug)]
pub enum Step {
    /// The user's words, where they were recorded.
    Prompt(Option<String>),
    Model(Box<Response>),
    Tool(Box<Call>),
    Agent(Box<Agent>),
    Notice(Notice),
}

/// One run of a subagent.
#[derive(Clone, Debug, Default)]
pub struct Agent {
    pub id: String,
    pub kind: Option<String>,
    pub description: Option<String>,
    /// What it was asked to do.
    pub brief: Option<String>,
    pub ended: super::Ended,
}

/// Something that the client or the user did while a prompt ran.
#[derive(Clone, Debug)]
pub struct Notice {
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NoticeKind {
    PermissionRequest,
    Notification,
    Compaction,
    Retry,
    ApiError,
    Interrupt,
    QueuedMessage,
    HookFailure,
    HookFeedback,
}

crate::text::display_as_serialized!(NoticeKind);

/// Where a record stands in the input.
#[derive(Clone, Serialize)]
pub struct Source {
    pub file: Arc<str>,
    pub line: u32,
    /// The 0-based index, where the file is a message list.
    pub message: Option<u32>,
    #[serde(skip)]
    pub(crate) record: Bytes,
}

impl Source {
    /// The record as it was written, credentials included.
    pub fn record(&self) -> &[u8] {
        &self.record
    }

    /// The same without the record, which would keep its whole file in memory.
    pub(crate) fn place(&self) -> Self {
        Self { record: Bytes::new(), ..self.clone() }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Event {
    pub fn source(&self) -> &Source {
        &self.sources[0]
    }

    pub fn span(&self) -> Option<Span> {
        Span::between(self.start, self.end)
    }

    /// `prompt`, `model`, `tool`, `agent` or `notice`.
    pub fn type_name(&self) -> &'static str {
        match self.step {
            Step::Prompt(_) => "prompt",
            Step::Model(_) => "model",
            Step::Tool(_) => "tool",
            Step::Agent(_) => "agent",
            Step::Notice(_) => "notice",
        }
    }

    pub fn call(&self) -> Option<&Call> {
        if let Step::Tool(call) = &self.step { Some(call) } else { None }
    }

    pub fn response(&self) -> Option<&Response> {
        if let Step::Model(response) = &self.step { Some(response) } else { None }
    }

    /// The tool's name, the subagent's or notice's kind, or else the type.
    pub fn label(&self) -> String {
        match &self.step {
            Step::Tool(call) => call.short_name().to_owned(),
            Step::Agent(agent) => agent.kind.as_ref().map_or("agent".to_owned(), |kind| format!("agent {kind}")),
            Step::Notice(notice) => notice.kind.to_string(),
            _ => self.type_name().to_owned(),
        }
    }

    /// What tells this event from its like: the prompt, the response's words, the call's main argument.
    pub fn headline(&self) -> String {
        match &self.step {
            Step::Prompt(text) => text.clone().unwrap_or_default(),
            Step::Model(response) => response.text(),
            Step::Tool(call) => call.argument(),
            Step::Agent(agent) => agent.description.clone().or_else(|| agent.brief.clone()).unwrap_or_default(),
            Step::Notice(notice) => notice.text.clone(),
        }
    }
}
