use compact_str::CompactString;

use crate::{Payload, Time, Usage};

/// One answer of the model, however many lines it was written in.
#[derive(Clone, Debug, Default)]
pub struct Response {
    pub id: Option<String>,
    pub request_id: Option<String>,
    pub model: Option<CompactString>,
    pub effort: Option<CompactString>,
    pub stop_reason: Option<CompactString>,
    /// The largest usage recorded for it.
    pub usage: Option<Usage>,
    /// Other models that were consulted within the request.
    pub advisors: Vec<(CompactString, Usage)>,
    /// The cost that a source recorded.
    pub cost_usd: Option<f64>,
    /// No source recorded it; it stands for calls or words that a hook log shows.
    pub inferred: bool,
    /// A request of the client's own, such as for a title or a compaction.
    pub auxiliary: bool,
    /// When the request was sent, where a source measured that.
    pub requested: Option<Time>,
    pub(crate) finished: Option<Time>,
    pub(crate) texts: Vec<Payload>,
    pub(crate) thoughts: Vec<Payload>,
}

impl Response {
    /// What the model said.
    pub fn text(&self) -> String {
        join(&self.texts)
    }

    /// `None` without thinking, and empty where there was some but its text was not recorded.
    pub fn thinking(&self) -> Option<String> {
        (!self.thoughts.is_empty()).then(|| join(&self.thoughts))
    }

    /// Adds a later line of the same source.
    pub(crate) fn append(&mut self, mut line: Self) {
        self.texts.append(&mut line.texts);
        self.thoughts.append(&mut line.thoughts);
        self.finished = self.finished.max(line.finished);
        self.stop_reason = line.stop_reason.take().or(self.stop_reason.take());
        self.complete(line);
    }

    /// Fills the gaps from another source.
    pub(crate) fn complete(&mut self, other: Self) {
        self.id = self.id.take().or(other.id);
        self.request_id = self.request_id.take().or(other.request_id);
        self.model = self.model.take().or(other.model);
        self.effort = self.effort.take().or(other.effort);
        self.stop_reason = self.stop_reason.take().or(other.stop_reason);
        self.usage = self.usage.zip(other.usage).map(|(a, b)| a.max(b)).or(self.usage).or(other.usage);
        self.cost_usd = other.cost_usd.or(self.cost_usd);
        self.requested = self.requested.or(other.requested);
        self.finished = self.finished.or(other.finished);
        if !other.advisors.is_empty() {
            self.advisors = other.advisors;
        }
        if self.texts.is_empty() {
            self.texts = other.texts;
        }
    }
}

fn join(parts: &[Payload]) -> String {
    let texts: Vec<_> = parts.iter().map(Payload::text).filter(|text| !text.trim().is_empty()).collect();
    texts.join("\n")
}
