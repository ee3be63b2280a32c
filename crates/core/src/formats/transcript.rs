//! Claude Code transcripts, and stream-json, whose lines are the same messages under other key names.

use super::content::{self, Message};
use super::record::{Fact, Record};
use super::{Chunk, Format, Reader, known, user_text};
use crate::json::{Cursor, Parsed, Text};
use crate::tree::{Agent, Call, Ended, Notice, NoticeKind, Origin, Outcome, Reported, Response};
use crate::{Payload, Problem, Span};

#[derive(Default)]
pub(super) struct Line<'a> {
    kind: Option<Text<'a>>,
    subtype: Option<Text<'a>>,
    uuid: Option<Text<'a>>,
    parent: Option<Text<'a>>,
    time: Option<Text<'a>>,
    session: Option<Text<'a>>,
    request_session: Option<Text<'a>>,
    prompt: Option<Text<'a>>,
    turn_prompt: Option<Text<'a>>,
    agent: Option<Text<'a>>,
    parent_call: Option<Text<'a>>,
    call: Option<Text<'a>>,
    request: Option<Text<'a>>,
    attempt: Option<Text<'a>>,
    effort: Option<Text<'a>>,
    permission_mode: Option<Text<'a>>,
    place: super::record::Place<'a>,
    message: Message<'a>,
    /// It has a place in a parent chain, as a stream's line has not.
    chained: bool,
    sidechain: bool,
    by_client: bool,
    is_api_error: bool,
    /// What the line's own fields say of the result in it.
    result: Call,
    run_ms: Option<u64>,
    /// The subagent that a result or a progress line names.
    spawned: Option<Text<'a>>,
    attachment: Option<(Option<Text<'a>>, &'a [u8])>,
    cost_usd: Option<f64>,
    unknown_fields: u64,
}

impl<'a> Line<'a> {
    /// Boxed, as it is large and is handed on several times.
    pub fn parse(c: &mut Cursor<'a>) -> Parsed<Box<Self>> {
        let mut line = Box::<Self>::default();
        c.object(|c, key| line.field(c, key))?;
        Ok(line)
    }

    pub fn fits(&self, format: Format) -> bool {
        self.kind.is_some() && (self.uuid.is_none() || self.chained == (format == Format::Transcript))
    }

    fn field(&mut self, c: &mut Cursor<'a>, key: &[u8]) -> Parsed {
        self.chained |= key == b"parentUuid";
        match key {
            b"type" => self.kind = c.string()?,
            b"subtype" => self.subtype = c.string()?,
            b"uuid" => self.uuid = c.string()?,
            b"parentUuid" | b"logicalParentUuid" => self.parent = c.string()?.or(self.parent.take()),
            b"timestamp" | b"written_at" => self.time = c.scalar()?,
            b"sessionId" => self.session = c.string()?,
            b"session_id" => self.session = self.session.take().or(c.string()?),
            b"requestSessionId" => self.request_session = c.string()?,
            b"promptId" => self.prompt = c.string()?,
            b"turnPromptId" => self.turn_prompt = c.string()?,
            b"agentId" | b"agent_id" => self.agent = c.string()?,
            b"parent_tool_use_id" | b"parentToolUseID" => self.parent_call = c.string()?,
            b"toolUseId" | b"tool_use_id" => self.call = c.string()?,
            b"requestId" | b"request_id" => self.request = c.string()?,
            b"requestRef" | b"id" => self.attempt = c.string()?,
            b"effort" => self.effort = c.string()?,
            b"permissionMode" => self.permission_mode = c.string()?,
            b"cwd" => self.place.cwd = c.string()?,
            b"entrypoint" => {
                self.place.headless = c.string()?.map(|entry| entry.starts_with("sdk") || entry.contains("action"))
            }
            b"gitBranch" => self.place.branch = c.string()?,
            b"version" | b"claude_code_version" => self.place.version = c.string()?,
            b"message" => self.message = Message::parse(c)?,
            b"isSidechain" => self.sidechain = c.flag()?,
            b"isMeta" | b"isCompactSummary" | b"isSynthetic" => self.by_client |= c.flag()?,
            b"isApiErrorMessage" | b"is_api_error_message" => self.is_api_error = c.flag()?,
            b"costUSD" | b"totalCostUSD" | b"total_cost_usd" => self.cost_usd = c.number()?,
            b"toolUseResult" | b"tool_use_result" | b"data" => c.object(|c, key| match key {
                b"agentId" => c.string().map(|id| self.spawned = id),
                b"durationMs" => c.count().map(|millis| self.run_ms = millis),
                _ => c.skip(),
            })?,
            b"permissionDecision" => {
                self.result.asked = c.field("source", Cursor::string)?.map(|source| source.starts_with("user"));
            }
            b"toolDenialKind" => {
                if c.string()?.is_some() && self.result.outcome == Outcome::Unknown {
                    self.result.outcome = Outcome::Denied;
                }
            }
            b"toolDenialBeforeRun" => self.result.asked = c.flag()?.then_some(true).or(self.result.asked),
            b"toolCallEnded" => match c.string()?.as_deref() {
                Some("stopped_during_run") => self.result.outcome = Outcome::Interrupted,
                Some("end_unknown") => (self.result.outcome, self.by_client) = (Outcome::Interrupted, true),
                _ => {}
            },
            b"attachment" => {
                let mut kind = None;
                let raw = c.spanning(|c| c.field("type", Cursor::string).map(|found| kind = found))?;
                self.attachment = Some((kind, raw));
            }
            _ => {
                self.unknown_fields += u64::from(!known::message_field(key));
                c.skip()?;
            }
        }
        Ok(())
    }
}

/// What a line's meaning depends on among the lines before it in the file.
#[derive(Default)]
pub(super) struct State<'a> {
    /// A fork overwrites every `promptId`; this is the overwritten id and the true one of the current prompt.
    renamed: Option<(Text<'a>, Text<'a>)>,
    session: Option<Text<'a>>,
    never_asks: bool,
    cost_so_far: f64,
    /// Prompts since the last running total of the cost.
    unpriced_prompts: u32,
    /// The file holds copied history, whose cost that total includes.
    inherited_cost: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn add_line(&mut self, chunk: &Chunk, mut record: Record<'a>, mut line: Box<Line<'a>>) {
        let stream = record.format == Format::Stream;
        let kind = line.kind.take().unwrap_or_default();
        if kind != "progress" {
            record.at = self.time(line.time.as_deref(), &record.source);
        }
        if let Some(mode) = &line.permission_mode {
            self.lines.never_asks = mode == "bypassPermissions";
        }
        if let (Some(written), Some(true_id)) = (&line.prompt, &line.turn_prompt) {
            self.lines.renamed = (written != true_id).then(|| (written.clone(), true_id.clone()));
        }
        let renamed = self.lines.renamed.as_ref().filter(|(written, _)| Some(written) == line.prompt.as_ref());
        record.copied =
            renamed.is_some() || line.request_session.as_ref().is_some_and(|id| Some(id) != line.session.as_ref());
        record.prompt = renamed.map(|(_, true_id)| true_id.clone()).or(line.prompt.take());
        self.lines.inherited_cost |= record.copied;
        record.agent = line.agent.take().or_else(|| line.parent_call.clone().filter(|_| stream));
        record.sidechain = line.sidechain || record.agent.is_some();
        (record.session, record.uuid, record.parent) = (line.session.take(), line.uuid.take(), line.parent.take());
        if stream {
            // Not every line of a stream names its session.
            self.lines.session = record.session.take().or(self.lines.session.take());
            record.session.clone_from(&self.lines.session);
        }
        record.place = std::mem::take(&mut line.place);
        if let (true, Some(agent)) = (stream && line.parent_call.is_some(), record.agent.clone()) {
            record.link_agent(&agent, line.parent_call.clone());
        }

        let whole = Payload::new(record.source.record.clone());
        match &*kind {
            "assistant" | "user" => {
                self.problems.add(Problem::UnknownFields, line.unknown_fields + line.message.unknown_blocks());
                if kind == "user" { self.user(chunk, &mut record, line) } else { assistant(chunk, &mut record, line) }
            }
            "attachment" => {
                if let Some((Some(kind), raw)) = line.attachment {
                    attachment(&mut record, &kind, chunk.payload(raw));
                }
            }
            "system" => system(&mut record, line, &whole),
            "progress" => {
                if let Some(agent) = line.spawned {
                    record.link_agent(&agent, line.parent_call);
                }
            }
            "api-request" => record.facts.extend(line.attempt.map(Fact::Request)),
            "call-started" => {
                let call = Box::new(Call { released: record.at, ..Call::default() });
                record.facts.extend(line.call.map(|key| Fact::Result { key, call }));
            }
            "api-request-shape" => {
                record.facts.extend(whole.part("shape").and_then(|shape| shape.part("tools")).map(Fact::Tools));
            }
            "result" => {
                let cost_usd = self.lines.cost_since(line.cost_usd);
                result(&mut record, line.subtype.as_deref(), &whole, cost_usd);
            }
            "cost-state" => {
                // A running total says what a prompt cost only if that prompt was alone.
                let alone = std::mem::take(&mut self.lines.unpriced_prompts) == 1 && !self.lines.inherited_cost;
                let priced = whole.get("hasUnknownModelCost").as_deref() != Some("true");
                let cost_usd = self.lines.cost_since(line.cost_usd).filter(|_| alone && priced);
                record.add(Fact::End(None, Box::new(Reported { cost_usd, ..Reported::default() })));
            }
            other => self.problems.add(Problem::UnknownRecords, u64::from(!known::line_type(other))),
        }
        if record.uuid.is_some() || !record.facts.is_empty() {
            self.records.push(record);
        }
    }

    fn user(&mut self, chunk: &Chunk, record: &mut Record<'a>, line: Box<Line<'a>>) {
        let answered = line.message.blocks.iter().find(|block| block.is_result()).map(|block| block.id.clone());
        if let (Some(agent), Some(call)) = (&line.spawned, &answered) {
            record.link_agent(agent, call.clone());
        }
        if answered.is_some() && line.by_client {
            // A later resume closed a call that a killed client left open, so the line's time is not the call's.
            record.at = None;
        }
        let known = Call {
            finished: record.at,
            run: Span::ending(record.at, line.run_ms),
            asked: line.result.asked.or(self.lines.never_asks.then_some(false)),
            ..line.result
        };
        line.message.add_user_turn(chunk, record, known, line.by_client);
        self.lines.unpriced_prompts += u32::from(matches!(record.facts.first(), Some(Fact::Prompt { .. })));
    }
}

impl State<'_> {
    /// A total that falls was begun anew by another process.
    fn cost_since(&mut self, total: Option<f64>) -> Option<f64> {
        let before = std::mem::replace(&mut self.cost_so_far, total?);
        total.map(|total| if total >= before { total - before } else { total })
    }
}

fn assistant<'a>(chunk: &Chunk, record: &mut Record<'a>, line: Box<Line<'a>>) {
    if line.message.model.as_deref() == Some("<synthetic>") {
        let text = line.message.text(chunk);
        if line.is_api_error || text.starts_with("API Error") {
            record.notice(NoticeKind::ApiError, text);
            record.end(Ended::ApiError);
        }
        return;
    }
    let response = Response {
        request_id: line.request.map(Text::into_owned),
        effort: line.effort.map(Into::into),
        cost_usd: line.cost_usd,
        ..Response::default()
    };
    line.message.add_response(chunk, record, line.attempt, response);
}

fn attachment(record: &mut Record<'_>, kind: &str, body: Payload) {
    let millis = || body.get("durationMs")?.parse().ok();
    match kind {
        "queued_command" => {
            user_text::add_mid_turn(record, &body.part("prompt").map(|p| p.text().into_owned()).unwrap_or_default())
        }
        "hook_success" => record.hooks_ran(millis()),
        "hook_non_blocking_error" | "hook_cancelled" | "hook_error_during_execution" => {
            let cause =
                body.get("stderr").unwrap_or(if kind == "hook_cancelled" { "cancelled" } else { "failed" }.into());
            record.notice(NoticeKind::HookFailure, format!("{}: {cause}", body.get("hookName").unwrap_or_default()));
            record.hooks_ran(millis());
        }
        "file"
        | "directory"
        | "nested_memory"
        | "edited_text_file"
        | "compact_file_reference"
        | "instructions"
        | "hook_additional_context" => record.add(Fact::Context(body)),
        _ => {}
    }
}

fn system<'a>(record: &mut Record<'a>, line: Box<Line<'a>>, whole: &Payload) {
    let text = |key| whole.get(key).map(Text::into_owned);
    match line.subtype.as_deref().unwrap_or_default() {
        "init" => record.add(Fact::Prompt { origin: Origin::Unknown, text: None }),
        "api_error" | "api_retry" => {
            let wait = text("retryInMs").or_else(|| text("retry_delay_ms")).and_then(|wait| wait.parse::<f64>().ok());
            let error = whole
                .part("error")
                .and_then(|error| Some(error.get("formatted").or(error.get("status"))?.into_owned()));
            let text = error.or_else(|| text("error")).unwrap_or_else(|| "the request failed".to_owned());
            record.add(Fact::Notice(Notice { kind: NoticeKind::Retry, text }, wait.map(|wait| wait.min(1e12) as u64)));
        }
        "compact_boundary" => {
            let details = whole.part("compactMetadata").or_else(|| whole.part("compact_metadata"));
            record.notice(
                NoticeKind::Compaction,
                details.as_ref().and_then(|details| details.get("trigger")).unwrap_or_default(),
            );
        }
        "stop_hook_summary" => {
            let hooks = whole.part("hookInfos").map(|hooks| hooks.value()).unwrap_or_default();
            let millis = hooks.as_array().into_iter().flatten().filter_map(|hook| hook["durationMs"].as_u64());
            record.hooks_ran(millis.max());
            record.end(Ended::Completed);
        }
        "local_command" => record.add(Fact::LocalOutput),
        "task_started" if text("task_type").is_none_or(|kind| kind.contains("agent")) => {
            let (kind, description, brief) = (text("subagent_type"), text("description"), text("prompt"));
            let agent = Agent { id: text("task_id").unwrap_or_default(), kind, description, brief, ..Agent::default() };
            record.add(Fact::Agent { agent: Box::new(agent), call: line.call });
        }
        _ => {}
    }
}

/// The line that closes a prompt in a stream. Its subtype says `success` even after a fatal API error.
fn result(record: &mut Record<'_>, subtype: Option<&str>, whole: &Payload, cost_usd: Option<f64>) {
    let ended = match (whole.get("terminal_reason").as_deref(), subtype) {
        (Some("aborted_tools" | "aborted_streaming"), _) => Ended::Interrupted,
        (Some("api_error"), _) => Ended::ApiError,
        (_, Some(subtype)) if subtype.starts_with("error") => Ended::CutOff,
        _ if whole.get("is_error").as_deref() == Some("true") => Ended::ApiError,
        _ => Ended::Completed,
    };
    if let Some(answer) = whole.part("result").filter(|_| ended == Ended::Completed) {
        let response = Response { inferred: true, texts: vec![answer], finished: record.at, ..Response::default() };
        record.add(Fact::Response { key: None, attempt: None, response: Box::new(response) });
    }
    // Unlike the running total, this leaves out what a resumed session had cost before.
    let own_cost = whole
        .part("model_usage_since_last_result")
        .map(|models| models.value())
        .and_then(|models| models.as_object()?.values().map(|model| model["costUSD"].as_f64()).sum());
    let reported = Reported {
        duration_ms: Cursor::new(whole.json()).field("duration_ms", Cursor::count).ok().flatten(),
        usage: whole.part("usage").and_then(|usage| Some(content::usage(&mut Cursor::new(usage.json()), None).ok()?.1)),
        cost_usd: own_cost.or(cost_usd),
    };
    record.add(Fact::End(Some(ended), Box::new(reported)));
}
