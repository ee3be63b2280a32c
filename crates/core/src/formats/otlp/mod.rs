//! Claude Code's OpenTelemetry logs and spans, as OTLP/JSON.

mod export;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

pub(super) use export::{Signal, parse, parse_resources};

use super::content::unquote;
use super::record::{Fact, Record};
use super::{Chunk, Format, Reader, user_text};
use crate::json::Text;
use crate::tree::{Call, Ended, NoticeKind, Origin, Outcome, Response};
use crate::{Payload, Span, Time, Usage};

/// The signals of a family, kept until all of its files are read: a span needs its logs and its parent.
#[derive(Default)]
pub(super) struct Telemetry<'a> {
    signals: Vec<(Record<'a>, Signal<'a>, Option<Time>)>,
    seen: HashSet<&'a [u8]>,
}

impl<'a> Reader<'a> {
    pub(super) fn add_signals(&mut self, chunk: &'a Chunk, line: u32, signals: Vec<Signal<'a>>) {
        for signal in signals {
            let session = signal.get("session.id");
            let foreign =
                chunk.session.is_some() && session.is_some() && session.as_deref() != chunk.session.as_deref();
            if foreign || !self.telemetry.seen.insert(signal.raw) {
                continue;
            }
            let format = if signal.is_span { Format::OtlpSpans } else { Format::OtlpLogs };
            let mut record = Record::new(format, chunk.source(signal.raw, line));
            let end = self.time(signal.get("event.timestamp").or(signal.end.clone()).as_deref(), &record.source);
            record.at = self.time(signal.start.as_deref(), &record.source).or(end);
            (record.session, record.prompt, record.agent) = (session, signal.get("prompt.id"), signal.get("agent_id"));
            record.sidechain = record.agent.is_some();
            self.telemetry.signals.push((record, signal, end));
        }
    }

    pub(super) fn finish_telemetry(&mut self) {
        let mut signals = std::mem::take(&mut self.telemetry).signals;
        // A span is sent when it ends, so a parent follows its children.
        signals.sort_by_key(|(record, signal, end)| {
            (signal.is_span, record.at, signal.parent.is_some(), std::cmp::Reverse(*end))
        });
        let mut prompt_of_trace = HashMap::default();
        let mut call_of_span = HashMap::default();
        for (record, signal, _) in &signals {
            if let (Some(trace), Some(prompt)) = (&signal.trace, &record.prompt) {
                prompt_of_trace.entry(trace.clone()).or_insert(prompt.clone());
            }
            if let (true, Some(span)) = (kind(signal) == "tool", &signal.span) {
                call_of_span.insert(span.clone(), signal.get("tool_use_id").unwrap_or(span.clone()));
            }
        }
        for (_, signal, _) in signals.iter().filter(|(_, signal, _)| kind(signal) == "tool.execution") {
            let call = signal.parent.as_ref().and_then(|parent| call_of_span.get(parent)).cloned();
            call_of_span.extend(signal.span.clone().zip(call));
        }
        for (mut record, signal, end) in signals {
            let call_of = |span: &Option<Text<'a>>| call_of_span.get(span.as_ref()?).cloned();
            if signal.is_span {
                record.prompt = signal.trace.as_ref().map(|trace| prompt_of_trace.get(trace).unwrap_or(trace).clone());
                if let (Some(agent), "llm_request") = (record.agent.clone(), kind(&signal)) {
                    record.link_agent(&agent, call_of(&signal.parent));
                }
                span(&mut record, &signal, call_of(&signal.span).or_else(|| call_of(&signal.parent)), end);
            } else {
                log(&mut record, &signal, self.records.len());
            }
            if !record.facts.is_empty() {
                self.records.push(record);
            }
        }
    }
}

fn kind<'s>(signal: &'s Signal<'_>) -> &'s str {
    signal.name.strip_prefix("claude_code.").unwrap_or(&signal.name)
}

fn log<'a>(record: &mut Record<'a>, signal: &Signal<'a>, position: usize) {
    let add_call = |record: &mut Record<'a>, call| {
        let key = signal.get("tool_use_id").unwrap_or_else(|| format!("log/{position}").into());
        record.add(Fact::Call { key, response: signal.get("request_id"), call: Box::new(call) });
    };
    let ran = Span::ending(record.at, signal.count("duration_ms"));
    match kind(signal) {
        "user_prompt" if signal.get("delivery.mode").as_deref() == Some("mid_turn") => {
            user_text::add_mid_turn(record, &signal.get("prompt").unwrap_or("(not recorded)".into()));
        }
        "user_prompt" => prompt(record, signal.get("prompt")),
        "api_request" => add_response(record, signal, ran),
        "assistant_response" => {
            let texts = signal.get("response").map(Payload::of).into_iter().collect();
            let response = Box::new(Response { texts, auxiliary: is_auxiliary(signal), ..Response::default() });
            record.facts.extend(signal.get("request_id").map(|key| Fact::Response {
                key: Some(key),
                attempt: None,
                response,
            }));
        }
        "api_error" if !is_auxiliary(signal) => {
            record.notice(NoticeKind::ApiError, signal.get("error").unwrap_or_default());
            record.end(Ended::ApiError);
        }
        // Without an id, an accepted call is known by its result alone.
        "tool_decision" if signal.get("tool_use_id").is_some() || rejected(signal) => {
            add_call(record, decided(signal, record.at, call(signal)));
        }
        "tool_result" => add_call(record, executed(signal, ran, call(signal))),
        "hook_execution_complete" => record.hooks_ran(signal.count("total_duration_ms")),
        "compaction" => record.notice(NoticeKind::Compaction, signal.get("trigger").unwrap_or_default()),
        _ => {}
    }
}

fn span<'a>(record: &mut Record<'a>, signal: &Signal<'a>, key: Option<Text<'a>>, end: Option<Time>) {
    let lasted = Span::between(record.at, end);
    match (kind(signal), key) {
        ("interaction", _) => prompt(record, signal.get("user_prompt")),
        ("llm_request", _) if signal.get("success").as_deref() != Some("false") => add_response(record, signal, lasted),
        ("tool", Some(key)) => {
            let output = signal.get("output").or_else(|| signal.get("content")).map(Payload::of);
            let call = Call { requested: record.at, finished: end, output, ..call(signal) };
            record.add(Fact::Call { key, response: None, call: Box::new(call) });
        }
        ("tool.blocked_on_user", Some(key)) => {
            let mut call = decided(signal, end, Call::default());
            // The span is there even when nobody is asked, and old clients do not say who decided.
            call.asked = call.asked.or(lasted.map(|wait| wait.millis() > 500));
            call.permission = lasted.filter(|_| call.asked == Some(true));
            record.add(Fact::Result { key, call: Box::new(call) });
        }
        ("tool.execution", Some(key)) => {
            record.add(Fact::Result { key, call: Box::new(executed(signal, lasted, Call::default())) });
        }
        _ => {}
    }
}

fn prompt(record: &mut Record<'_>, text: Option<Text<'_>>) {
    match text {
        Some(text) => user_text::add(record, text.into_owned(), false),
        None => record.add(Fact::Prompt { origin: Origin::Typed, text: None }),
    }
}

fn is_auxiliary(signal: &Signal<'_>) -> bool {
    let source = signal.get("query_source").or_else(|| signal.get("query_source_safe"));
    source.is_some_and(|source| !["sdk", "repl_main_thread", "agent"].iter().any(|start| source.starts_with(start)))
}

fn add_response<'a>(record: &mut Record<'a>, signal: &Signal<'a>, lasted: Option<Span>) {
    let tokens = |name| signal.count(name).unwrap_or(0);
    let cancelled = signal.get("request_status").as_deref() == Some("cancelled");
    let usage = Usage {
        input_tokens: tokens("input_tokens"),
        output_tokens: if cancelled { 0 } else { tokens("output_tokens") },
        cache_read_tokens: tokens("cache_read_tokens"),
        cache_write_tokens: tokens("cache_creation_tokens"),
        cache_write_1h_tokens: tokens("cache_creation_1h_tokens"),
    };
    let response = Response {
        request_id: signal.get("request_id").map(Text::into_owned),
        model: signal.get("model").map(Into::into),
        effort: signal.get("effort").map(Into::into),
        stop_reason: signal.get("stop_reason").map(Into::into),
        usage: Some(usage),
        cost_usd: signal.get("cost_usd").and_then(|cost| cost.parse().ok()),
        auxiliary: is_auxiliary(signal),
        requested: lasted.map(|span| span.start),
        finished: lasted.map(|span| span.end),
        ..Response::default()
    };
    record.add(Fact::Response { key: signal.get("request_id"), attempt: None, response: Box::new(response) });
}

fn call(signal: &Signal<'_>) -> Call {
    let parameters: Value =
        signal.get("tool_parameters").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    let name = match (parameters["mcp_server_name"].as_str(), parameters["mcp_tool_name"].as_str()) {
        (Some(server), Some(tool)) => format!("mcp__{server}__{tool}").into(),
        _ => signal.get("tool_name").unwrap_or_default().into(),
    };
    // A call that never ran has no `tool_input`, only these.
    let outline: Map<String, Value> = [("command", "full_command"), ("file_path", "file_path")]
        .into_iter()
        .filter_map(|(key, name)| {
            Some((key.to_owned(), signal.get(name).map(Value::from).or(parameters.get(name).cloned())?))
        })
        .collect();
    let outline =
        (!outline.is_empty() && (kind(signal) != "tool_decision" || rejected(signal))).then(|| Payload::of(outline));
    let input = signal.get("tool_input").map(|json| unquote(Payload::of(json))).or(outline);
    Call { id: signal.get("tool_use_id").map(Text::into_owned), name, input, abridged: true, ..Call::default() }
}

fn rejected(signal: &Signal<'_>) -> bool {
    signal.get("decision").as_deref() == Some("reject")
}

fn decided(signal: &Signal<'_>, time: Option<Time>, call: Call) -> Call {
    let asked = signal.get("source").filter(|source| source != "unknown").map(|source| source.starts_with("user"));
    match rejected(signal) {
        true => Call { asked, outcome: Outcome::Denied, is_error: true, finished: time, ..call },
        false => Call { asked, released: time, ..call },
    }
}

fn executed(signal: &Signal<'_>, run: Option<Span>, call: Call) -> Call {
    let outcome = match signal.get("success").as_deref() {
        Some("true") => Outcome::Ok,
        Some("false") => Outcome::Failed,
        _ => Outcome::Unknown,
    };
    let output = signal.get("error").map(Payload::of);
    Call { outcome, is_error: outcome == Outcome::Failed, output, run, finished: run.map(|run| run.end), ..call }
}
