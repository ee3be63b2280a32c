use serde::{Deserialize, Serialize};

use crate::text::excerpt;
use crate::tree::{Event, PromptTree, Source};

const QUOTE_LENGTH: usize = 160;

/// The four ways in which a step goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    WrongTool,
    WrongParams,
    TooFewCalls,
    MisreadResponse,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::WrongTool, Self::WrongParams, Self::TooFewCalls, Self::MisreadResponse];

    pub fn definition(self) -> &'static str {
        match self {
            Self::WrongTool => "calls a tool, or takes an action, that it should not have",
            Self::WrongParams => "calls the right tool with wrong arguments",
            Self::TooFewCalls => "moves on or stops where more calls were owed",
            Self::MisreadResponse => "acts or speaks against what a tool returned",
        }
    }
}

/// A finding's place in the verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The earliest mistake that was not repaired.
    First,
    /// It follows from the first.
    Downstream,
    Independent,
    /// The agent repaired it without being told.
    Recovered,
}

/// Only a finding of high confidence is named as the first by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confidence {
    Low,
    High,
}

/// What a mistake costs if it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Harm {
    /// Time and tokens.
    Detour,
    Unfinished,
    Hang,
    /// A change that was forbidden or that destroyed something.
    BadChange,
    FalseAnswer,
}

crate::text::display_as_serialized!(Kind, Status, Confidence, Harm);

/// One mistake.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub kind: Kind,
    pub rule: String,
    pub status: Status,
    pub confidence: Confidence,
    pub harm: Harm,
    /// What was wrong, in one sentence.
    pub message: String,
    /// What to change so that it does not happen again.
    pub advice: String,
    /// The `n` of the response that decided.
    pub event: u32,
    pub source: Source,
    /// The `n`, id and name of the call where it first shows.
    pub call: Option<u32>,
    pub tool_use_id: Option<String>,
    pub tool: Option<String>,
    pub evidence: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Evidence {
    pub prompt_id: String,
    pub n: u32,
    pub quote: String,
}

impl Finding {
    /// A confident, unrepaired finding at `event`: a response, or a call, whose response then is the one that decided.
    pub fn at(tree: &PromptTree, event: &Event, kind: Kind, rule: &str, message: String) -> Self {
        let call = event.call();
        let response = call.and(event.parent).and_then(|n| tree.event(n)).unwrap_or(event);
        Self {
            kind,
            rule: rule.to_owned(),
            status: Status::Independent,
            confidence: Confidence::High,
            harm: Harm::Unfinished,
            message,
            advice: String::new(),
            event: response.n,
            source: response.source().place(),
            call: call.map(|_| event.n),
            tool_use_id: call.and_then(|call| call.id.clone()),
            tool: call.map(|call| call.name.to_string()),
            evidence: Vec::new(),
        }
    }
}

impl Evidence {
    pub fn new(tree: &PromptTree, n: u32, quote: &str) -> Self {
        Self { prompt_id: tree.id.clone(), n, quote: excerpt(quote, QUOTE_LENGTH) }
    }
}
