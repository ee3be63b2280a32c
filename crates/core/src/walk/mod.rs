//! A prompt step by step, as the report and the replay show it. All text from here is masked and defused.

mod edits;
mod marks;

use serde_json::Value;

pub use marks::{Mark, Role};

use crate::diverge::Verdict;
use crate::text::{Secrets, duration, excerpt, show};
use crate::tree::{Call, Event, NoticeKind, Outcome, Step};
use crate::{Payload, Prompt, PromptTree};

const NOT_RECORDED: &str = "(not recorded)";

/// A prompt with its verdict laid over its events.
pub struct Walk {
    pub prompt: Prompt,
    pub verdict: Verdict,
    pub secrets: Secrets,
    marks: marks::Marks,
}

/// An event in one line.
pub struct Line {
    pub label: String,
    pub what: String,
    /// `what` only describes the event, which has no words of its own.
    pub is_aside: bool,
    /// A call's outcome or a subagent's ending.
    pub result: String,
}

/// One payload of an event.
pub struct Section {
    pub title: &'static str,
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Prose,
    Code,
    /// Each line starts with `+`, `-`, a space, or `@` between two changes.
    Diff,
}

impl Walk {
    pub fn new(prompt: Prompt, verdict: Verdict, secrets: Secrets) -> Self {
        Self { marks: marks::of(&verdict), prompt, verdict, secrets }
    }

    /// The parts that event `n` plays in the verdict, the weightiest first.
    pub fn marks(&self, n: u32) -> &[Mark] {
        self.marks.get(&n).map_or(&[], Vec::as_slice)
    }

    /// What reached the model between its last response and this one. Empty for any other kind of event.
    pub fn received(&self, event: &Event) -> Vec<&Event> {
        let mut received = Vec::new();
        if event.response().is_none_or(|response| response.auxiliary) {
            return received;
        }
        for earlier in (event.thread..event.n).rev().filter_map(|n| self.prompt.event(n)) {
            match &earlier.step {
                _ if earlier.n == event.thread => received.push(earlier),
                _ if earlier.thread != event.thread => {}
                Step::Model(response) if !response.auxiliary => break,
                Step::Tool(_) => received.push(earlier),
                Step::Notice(notice) if reaches_the_model(notice.kind) => received.push(earlier),
                _ => {}
            }
        }
        received.reverse();
        received
    }

    /// The calls that a response made.
    pub fn calls(&self, event: &Event) -> Vec<&Event> {
        self.prompt.children(event).into_iter().filter(|child| child.call().is_some()).collect()
    }

    /// The `n` of the last event below this one, or its own.
    pub fn last_below(&self, event: &Event) -> u32 {
        let below = (event.n + 1..).map_while(|n| self.prompt.event(n).filter(|next| next.depth > event.depth));
        below.last().unwrap_or(event).n
    }

    pub fn line(&self, event: &Event) -> Line {
        let mut line = Line::new(&self.prompt, event, self.secrets);
        if line.what.is_empty() && event.response().is_some() {
            let names: Vec<_> = self.calls(event).into_iter().map(Event::label).collect();
            let aside = if names.is_empty() { String::new() } else { format!("calls {}", names.join(", ")) };
            (line.what, line.is_aside) = (excerpt(&self.secrets.clean(&aside), 200), true);
        }
        line
    }

    /// What is known of an event beside its payloads.
    pub fn facts(&self, event: &Event) -> Vec<String> {
        let (call, response) = (event.call(), event.response());
        let facts = [
            call.filter(|call| call.name != call.short_name()).map(|call| call.name.to_string()),
            response.map(show::about),
            response.and_then(|response| response.stop_reason.as_deref()).map(str::to_owned),
            call.and_then(|call| call.run).map(|run| format!("ran {}", duration(run.millis()))),
            call.and_then(|call| call.permission)
                .map(|wait| format!("waited {} for permission", duration(wait.millis()))),
            event.start.map(|start| show::ZONE.to_datetime(start.timestamp()).strftime("at %H:%M:%S").to_string()),
            Some(format!("{}:{}", event.source().file.rsplit(['/', '\\']).next().unwrap_or(""), event.source().line)),
        ];
        facts.into_iter().flatten().filter(|fact| !fact.is_empty()).map(|fact| one_line(self.secrets, &fact)).collect()
    }

    /// The payloads of an event, uncut.
    pub fn sections(&self, event: &Event) -> Vec<Section> {
        let prose = |title, text: Option<String>| self.section(title, Form::Prose, text.as_deref());
        match &event.step {
            Step::Prompt(text) => vec![prose("Prompt", text.clone())],
            Step::Notice(notice) if notice.text.is_empty() => Vec::new(),
            Step::Notice(notice) => vec![prose("Notice", Some(notice.text.clone()))],
            Step::Agent(agent) => {
                vec![prose("Brief", agent.brief.clone()), prose("Last message", self.prompt.last_message(event.n))]
            }
            Step::Model(response) => {
                let recorded = |text: String| Some(text).filter(|text| !text.is_empty());
                let thinking = response.thinking().map(|text| prose("Thinking", recorded(text)));
                thinking.into_iter().chain(recorded(response.text()).map(|text| prose("Said", Some(text)))).collect()
            }
            Step::Tool(call) => self.request(call).into_iter().chain(self.delivery(event)).collect(),
        }
    }

    /// What a call asked for, with its edits as a diff.
    pub fn request(&self, call: &Call) -> Vec<Section> {
        let mut input = masked_input(call, self.secrets);
        let diff = edits::take_diff(&mut input, self.secrets);
        let input = call.input.as_ref().map(|_| show::arguments(&input));
        let diff = diff.map(|text| Section { title: "Change", text, form: Form::Diff });
        [self.section("Input", Form::Code, input.as_deref())].into_iter().chain(diff).collect()
    }

    /// The payload by which an event of [`Walk::received`] reached the model.
    pub fn delivery(&self, event: &Event) -> Option<Section> {
        let Some(call) = event.call() else { return self.sections(event).into_iter().next() };
        Some(self.section("Output", Form::Code, call.output.as_ref().map(Payload::text).as_deref()))
    }

    fn section(&self, title: &'static str, form: Form, text: Option<&str>) -> Section {
        let text = text.map_or(NOT_RECORDED, |text| if text.trim().is_empty() { "(empty)" } else { text });
        Section { title, text: self.secrets.clean(text.trim_end()), form }
    }
}

impl Line {
    /// For an event of any tree, such as an earlier prompt's or a good run's.
    pub fn new(tree: &PromptTree, event: &Event, secrets: Secrets) -> Self {
        let (headline, result) = match &event.step {
            Step::Tool(call) => {
                let masked = Call { input: Some(Payload::of(masked_input(call, secrets))), ..Call::default() };
                (masked.argument(), show::outcome(call))
            }
            Step::Agent(agent) => (event.headline(), agent.ended.to_string()),
            Step::Prompt(None) => (NOT_RECORDED.to_owned(), String::new()),
            _ => (event.headline(), String::new()),
        };
        Self {
            label: one_line(secrets, &event.label()),
            what: show::shortened(tree, event, &secrets.clean(&headline)),
            is_aside: matches!(event.step, Step::Prompt(None)),
            result: secrets.clean(&result),
        }
    }
}

/// A call that did not succeed, or an error of the API or a hook.
pub fn is_trouble(event: &Event) -> bool {
    match &event.step {
        Step::Tool(call) => !matches!(call.outcome, Outcome::Ok | Outcome::Unknown),
        Step::Notice(notice) => matches!(notice.kind, NoticeKind::ApiError | NoticeKind::HookFailure),
        _ => false,
    }
}

/// A name or other short text from a trace, safe and bounded.
pub fn one_line(secrets: Secrets, text: &str) -> String {
    excerpt(&secrets.clean(text), 200)
}

fn masked_input(call: &Call, secrets: Secrets) -> Value {
    let mut input = call.arguments();
    secrets.value(&mut input);
    input
}

fn reaches_the_model(kind: NoticeKind) -> bool {
    matches!(
        kind,
        NoticeKind::QueuedMessage | NoticeKind::HookFeedback | NoticeKind::Compaction | NoticeKind::Interrupt
    )
}
