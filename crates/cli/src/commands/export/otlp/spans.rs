//! A prompt's tree as spans, with the attributes of the OpenTelemetry GenAI conventions and of Langfuse.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use obstrace_core::diverge::{Finding, Status, Verdict};
use obstrace_core::timing::Part;
use obstrace_core::tree::{Call, Ended, Event, NoticeKind, Outcome, Response, Step};
use obstrace_core::usage::{Bill, Prices};
use obstrace_core::{PromptTree, Time};
use serde_json::json;

use super::attributes::Attributes;
use super::ids::Ids;
use super::messages::{Messages, PAYLOAD_BYTES};
use super::wire::{self, Span, Value};
use crate::commands::export::clock::{self, Clock};
use crate::commands::export::texts::Texts;

/// OpenTelemetry's own default limit for a span.
const MAX_EVENTS: usize = 128;
const INPUT: &str = "langfuse.observation.input";
const OUTPUT: &str = "langfuse.observation.output";
const TYPE: &str = "langfuse.observation.type";
const OPERATION: &str = "gen_ai.operation.name";

pub struct Trace<'t> {
    tree: &'t PromptTree,
    verdict: &'t Verdict,
    bills: BTreeMap<u32, Bill>,
    clock: Clock,
    ids: Ids,
    texts: Texts,
    messages: Messages<'t>,
}

/// Why a step failed: `error.type`, and the words for it.
type Failure = (String, String);

impl<'t> Trace<'t> {
    pub fn new(tree: &'t PromptTree, verdict: &'t Verdict, prices: &Prices, texts: Texts) -> Self {
        let clock = Clock::new(tree, clock::origin(tree).or_else(|| saved_at(tree)).unwrap_or(UNDATED.into()));
        let (bills, ids, messages) = (prices.by_response(tree), Ids::new(tree), Messages { tree, texts });
        Self { tree, verdict, bills, clock, ids, texts, messages }
    }

    pub fn spans(&self) -> Vec<Span> {
        let (shared, mut marks) = (self.shared(), self.marks());
        // In each thread, the event that the next response answers.
        let mut latest = HashMap::<u32, &Event>::new();
        let mut spans = Vec::new();
        for event in self.tree.events() {
            let mut attributes = shared.clone();
            let (name, failure) = match &event.step {
                Step::Prompt(words) => {
                    self.prompt(&mut attributes);
                    self.agent(&mut attributes, event, None, words.as_deref(), self.tree.ended)
                }
                Step::Agent(agent) => {
                    attributes.text(&["gen_ai.agent.id"], Some(&agent.id));
                    attributes.text(&["gen_ai.agent.description"], agent.description.as_ref());
                    self.agent(&mut attributes, event, agent.kind.as_deref(), agent.brief.as_deref(), agent.ended)
                }
                Step::Model(response) => {
                    let before = (!response.auxiliary)
                        .then(|| latest.insert(event.thread, event).or(self.tree.event(event.thread)));
                    (self.response(&mut attributes, event, response, before.flatten()), None)
                }
                Step::Tool(call) => self.call(&mut attributes, call),
                Step::Notice(notice) if is_wait(event) => {
                    attributes.text(&[TYPE], Some("span"));
                    attributes.text(&[OUTPUT, "obs.permission.answer"], Some(&notice.text));
                    ("permission wait".to_owned(), None)
                }
                Step::Notice(_) => continue,
            };
            spans.push(self.span(event, &name, attributes, failure, marks.remove(&event.n).unwrap_or_default()));
        }
        spans
    }

    fn span(
        &self,
        event: &Event,
        name: &str,
        mut attributes: Attributes,
        failure: Option<Failure>,
        mut marks: Marks,
    ) -> Span {
        attributes.count("obs.n", Some(event.n));
        attributes.flag("obs.time_unknown", event.span().is_none());
        // Langfuse shows no span events, so a finding also raises the level of its response.
        let alarm = match (&failure, marks.standing) {
            (Some((_, message)), _) => Some(("ERROR", message)),
            (None, Some(finding)) => {
                Some((if finding.status == Status::First { "ERROR" } else { "WARNING" }, &finding.message))
            }
            (None, None) => None,
        };
        attributes.text(&["langfuse.observation.level"], alarm.map(|(level, _)| level));
        attributes.text(&["langfuse.observation.status_message"], alarm.map(|(_, message)| message));
        attributes.text(&["langfuse.observation.metadata.divergence"], marks.standing.map(|finding| finding.kind));
        attributes.text(&["error.type"], failure.as_ref().map(|(kind, _)| kind));
        let dropped = marks.events.drain(MAX_EVENTS.min(marks.events.len())..).count();
        let times = self.clock.of(event);
        Span {
            trace_id: self.ids.trace(),
            span_id: self.ids.span(event),
            parent_span_id: event
                .parent
                .and_then(|n| self.tree.event(n))
                .map(|it| self.ids.span(it))
                .unwrap_or_default(),
            name: self.texts.short(name.trim_end()),
            kind: if event.response().is_some() { wire::KIND_CLIENT } else { wire::KIND_INTERNAL },
            start_time_unix_nano: nanos(times.start),
            end_time_unix_nano: nanos(times.end),
            attributes: attributes.list,
            events: marks.events,
            dropped_events_count: dropped as u32,
            status: failure.map(|(_, why)| wire::Status { message: self.texts.short(&why), code: wire::STATUS_ERROR }),
        }
    }

    /// Langfuse filters observations by their own attributes, so each span repeats those of the trace.
    fn shared(&self) -> Attributes {
        let (tree, mut attributes) = (self.tree, Attributes::new(self.texts));
        attributes.text(&["session.id", "gen_ai.conversation.id", "langfuse.session.id"], tree.session_id.as_ref());
        attributes.text(&["langfuse.trace.name"], Some("prompt"));
        attributes.text(&["langfuse.trace.metadata.prompt_id"], Some(&tree.id));
        attributes.text(&["langfuse.trace.metadata.project"], tree.project.as_ref());
        attributes.text(&["langfuse.trace.metadata.git_branch"], tree.git_branch.as_ref());
        attributes.text(&["langfuse.release"], tree.client_version.as_ref());
        let tags = self.verdict.first.as_ref().map(|first| ["diverged".to_owned(), first.kind.to_string()]);
        attributes.value("langfuse.trace.tags", tags.map(Value::list));
        attributes
    }

    fn prompt(&self, attributes: &mut Attributes) {
        attributes.text(&["obs.origin"], Some(self.tree.origin));
        attributes.count("obs.resume_after", self.verdict.resume_after);
        let split = self.tree.durations().split;
        for part in Part::ALL {
            attributes.count(&format!("obs.{part}_ms"), split.wall_ms.map(|_| split.breakdown_ms[part]));
        }
    }

    fn agent(
        &self,
        attributes: &mut Attributes,
        event: &Event,
        name: Option<&str>,
        task: Option<&str>,
        ended: Ended,
    ) -> (String, Option<Failure>) {
        attributes.text(&[OPERATION], Some("invoke_agent"));
        attributes.text(&[TYPE], Some("agent"));
        attributes.text(&["gen_ai.agent.name"], name);
        attributes.text(&["obs.ended"], Some(ended));
        let answer = self.tree.last_message(event.n);
        attributes.masked(&[INPUT], task.map(|task| self.texts.within(task, PAYLOAD_BYTES)));
        attributes.masked(&[OUTPUT], answer.as_ref().map(|answer| self.texts.within(answer, PAYLOAD_BYTES)));
        attributes.masked(&["gen_ai.input.messages"], self.messages.after(event));
        attributes.masked(&["gen_ai.output.messages"], answer.map(|answer| self.messages.said("assistant", &answer)));
        let failure = (ended == Ended::ApiError).then(|| (ended.to_string(), "it ended in an API error".to_owned()));
        (format!("invoke_agent {}", name.unwrap_or("")), failure)
    }

    fn response(
        &self,
        attributes: &mut Attributes,
        event: &Event,
        response: &Response,
        before: Option<&Event>,
    ) -> String {
        let model = response.model.as_deref();
        attributes.text(&[OPERATION], Some("chat"));
        attributes.text(&[TYPE], Some("generation"));
        attributes
            .text(&["gen_ai.provider.name"], model.filter(|model| model.contains("claude")).and(Some("anthropic")));
        attributes.text(&["gen_ai.request.model", "gen_ai.response.model", "langfuse.observation.model.name"], model);
        attributes.text(&["gen_ai.response.id"], response.id.as_ref());
        let reason = response.stop_reason.as_ref().map(|reason| Value::list([self.texts.short(reason)]));
        attributes.value("gen_ai.response.finish_reasons", reason);
        attributes.flag("obs.inferred", response.inferred);
        attributes.flag("obs.auxiliary", response.auxiliary);
        attributes.masked(&[INPUT, "gen_ai.input.messages"], before.and_then(|before| self.messages.after(before)));
        attributes.masked(&[OUTPUT, "gen_ai.output.messages"], Some(self.messages.response(event, response)));
        if let Some(&Bill { usage, cost }) = self.bills.get(&event.n) {
            // The conventions count cached tokens as input; Langfuse counts each token under one key.
            attributes.count("gen_ai.usage.input_tokens", Some(usage.total() - usage.output_tokens));
            attributes.count("gen_ai.usage.output_tokens", Some(usage.output_tokens));
            attributes.count("gen_ai.usage.cache_read.input_tokens", Some(usage.cache_read_tokens));
            // The released name, and the one that replaces it.
            for key in ["gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_write.input_tokens"] {
                attributes.count(key, Some(usage.cache_write_tokens));
            }
            let details = json!({
                "input": usage.input_tokens,
                "output": usage.output_tokens,
                "cache_read_input_tokens": usage.cache_read_tokens,
                "cache_creation_input_tokens": usage.cache_write_tokens,
            });
            attributes.masked(&["langfuse.observation.usage_details"], Some(details.to_string()));
            attributes.masked(
                &["langfuse.observation.cost_details"],
                cost.usd().map(|usd| json!({"total": usd}).to_string()),
            );
        }
        format!("chat {}", model.unwrap_or(""))
    }

    fn call(&self, attributes: &mut Attributes, call: &Call) -> (String, Option<Failure>) {
        attributes.text(&[OPERATION], Some("execute_tool"));
        attributes.text(&[TYPE], Some("tool"));
        attributes.text(&["gen_ai.tool.name"], Some(&call.name));
        attributes.text(&["gen_ai.tool.call.id"], call.id.as_ref());
        attributes.text(&["langfuse.observation.metadata.outcome"], Some(call.outcome));
        attributes.count("obs.run_ms", call.run.map(|run| run.millis()));
        let input = call.input.as_ref().map(|input| self.texts.value(input, PAYLOAD_BYTES).to_string());
        let output = call.output.as_ref().map(|output| self.texts.within(&output.text(), PAYLOAD_BYTES));
        attributes.masked(&[INPUT, "gen_ai.tool.call.arguments"], input);
        attributes.masked(&[OUTPUT, "gen_ai.tool.call.result"], output.clone());
        let failed = call.is_error || matches!(call.outcome, Outcome::Failed | Outcome::Invalid | Outcome::Denied);
        let failure = failed.then(|| (call.outcome.to_string(), output.unwrap_or_else(|| call.outcome.to_string())));
        (format!("execute_tool {}", call.name), failure)
    }

    /// The findings and notices on each span, by its `n`.
    fn marks(&self) -> HashMap<u32, Marks<'t>> {
        let mut marks = HashMap::<u32, Marks<'t>>::new();
        let mark = |name: String, at: Time, attributes: Attributes| wire::Event {
            time_unix_nano: nanos(at),
            name,
            attributes: attributes.list,
        };
        for finding in &self.verdict.findings {
            let Some(event) = self.tree.event(finding.event) else { continue };
            let mut attributes = Attributes::new(self.texts);
            attributes.text(&["obs.finding.kind"], Some(finding.kind));
            attributes.text(&["obs.finding.rule"], Some(&finding.rule));
            attributes.text(&["obs.finding.status"], Some(finding.status));
            attributes.text(&["obs.finding.confidence"], Some(finding.confidence));
            attributes.text(&["obs.finding.message"], Some(&finding.message));
            attributes.text(&["obs.finding.advice"], Some(&finding.advice));
            attributes.text(&["gen_ai.tool.call.id"], finding.tool_use_id.as_ref());
            let own = marks.entry(event.n).or_default();
            own.events.push(mark("obs.finding".to_owned(), self.clock.of(event).end, attributes));
            if finding.status == Status::First || own.standing.is_none() && finding.status != Status::Recovered {
                own.standing = Some(finding);
            }
        }
        for event in self.tree.events().filter(|event| !is_wait(event)) {
            let (Step::Notice(notice), Some(parent)) = (&event.step, event.parent) else { continue };
            let mut attributes = Attributes::new(self.texts);
            attributes.text(&["obs.notice.text"], Some(&notice.text));
            attributes.count("obs.n", Some(event.n));
            let name = format!("obs.notice.{}", notice.kind);
            marks.entry(parent).or_default().events.push(mark(name, self.clock.of(event).start, attributes));
        }
        marks
    }
}

#[derive(Default)]
struct Marks<'t> {
    events: Vec<wire::Event>,
    /// The weightiest finding here that was not repaired.
    standing: Option<&'t Finding>,
}

/// A permission request whose length is known is a span; any other notice is an event.
fn is_wait(event: &Event) -> bool {
    matches!(&event.step, Step::Notice(notice) if notice.kind == NoticeKind::PermissionRequest)
        && event.span().is_some()
}

/// For a prompt without times that comes from no file: the start of 2000, since OTLP reads zero as unset.
const UNDATED: Timestamp = Timestamp::constant(946_684_800, 0);

fn saved_at(tree: &PromptTree) -> Option<Time> {
    let file = std::fs::metadata(&*tree.event(1)?.source().file).ok().filter(|file| file.is_file())?;
    Some(Timestamp::try_from(file.modified().ok()?).ok()?.into())
}

fn nanos(time: Time) -> u64 {
    u64::try_from(time.millis()).unwrap_or(0).saturating_mul(1_000_000)
}
