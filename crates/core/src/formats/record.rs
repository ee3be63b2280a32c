//! What every reader gives: records that say where they belong and what they tell.

use crate::json::Text;
use crate::tree::{Agent, Call, Ended, Notice, NoticeKind, Origin, Reported, Response, Source};
use crate::{Format, Payload, Span, Time};

pub(crate) struct Record<'a> {
    pub format: Format,
    pub source: Source,
    pub at: Option<Time>,
    pub session: Option<Text<'a>>,
    /// The prompt that was current when it was written, which may not be the one that caused it.
    pub prompt: Option<Text<'a>>,
    pub agent: Option<Text<'a>>,
    /// Records with the same uuid are copies.
    pub uuid: Option<Text<'a>>,
    pub parent: Option<Text<'a>>,
    /// It belongs to a subagent, named or not.
    pub sidechain: bool,
    /// It says itself that it was copied from another session.
    pub copied: bool,
    pub place: Place<'a>,
    pub facts: Vec<Fact<'a>>,
}

#[derive(Default)]
pub(crate) struct Place<'a> {
    pub cwd: Option<Text<'a>>,
    pub branch: Option<Text<'a>>,
    pub version: Option<Text<'a>>,
    pub headless: Option<bool>,
}

pub(crate) enum Fact<'a> {
    /// A prompt, or a subagent's brief.
    Prompt {
        origin: Origin,
        text: Option<String>,
    },
    /// Words of the client's own in the user's place. They open a prompt only under a new id.
    Context(Payload),
    /// The command that opened this prompt ran locally.
    LocalOutput,
    /// An HTTP attempt began.
    Request(Text<'a>),
    /// All or part of a response. `key` is the same for all of its parts; `attempt` names its [`Fact::Request`].
    Response {
        key: Option<Text<'a>>,
        attempt: Option<Text<'a>>,
        response: Box<Response>,
    },
    /// The model asked for a call, in the response with that key or else in the latest one.
    /// A call without an id is matched to other sources by order and content.
    Call {
        key: Text<'a>,
        response: Option<Text<'a>>,
        call: Box<Call>,
    },
    /// More about a call, which may come before the call itself.
    Result {
        key: Text<'a>,
        call: Box<Call>,
    },
    Agent {
        agent: Box<Agent>,
        call: Option<Text<'a>>,
    },
    /// With how long the client then waited.
    Notice(Notice, Option<u64>),
    HookRun(Span),
    End(Option<Ended>, Box<Reported>),
    Tools(Payload),
    /// A record here could not be read.
    Damage,
}

impl<'a> Record<'a> {
    pub fn new(format: Format, source: Source) -> Self {
        Self {
            format,
            source,
            at: None,
            session: None,
            prompt: None,
            agent: None,
            uuid: None,
            parent: None,
            sidechain: false,
            copied: false,
            place: Place::default(),
            facts: Vec::new(),
        }
    }

    pub fn add(&mut self, fact: Fact<'a>) {
        self.facts.push(fact);
    }

    pub fn notice(&mut self, kind: NoticeKind, text: impl Into<String>) {
        self.add(Fact::Notice(Notice { kind, text: text.into() }, None));
    }

    pub fn end(&mut self, ended: Ended) {
        self.add(Fact::End(Some(ended), Box::default()));
    }

    pub fn link_agent(&mut self, id: &str, call: Option<Text<'a>>) {
        self.add(Fact::Agent { agent: Box::new(Agent { id: id.to_owned(), ..Agent::default() }), call });
    }

    pub fn hooks_ran(&mut self, millis: Option<u64>) {
        self.facts.extend(Span::ending(self.at, millis).map(Fact::HookRun));
    }
}
