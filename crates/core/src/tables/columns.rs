//! The rows and columns of each table.

use super::Values::{Count, Dollars, Duration, Flag, Time};
use super::frame::Builder;
use super::{Frame, Tabulator};
use crate::diverge::Finding;
use crate::timing::Part;
use crate::tree::{Event, PromptTree, Source, Step};
use crate::usage::Cost;
use crate::{Payload, Prompt, Span, Usage};

/// One item of a table, at its event.
struct Row<'t, T> {
    tree: &'t PromptTree,
    event: &'t Event,
    item: T,
}

impl Tabulator {
    pub(super) fn prompts(&self, prompts: &[Prompt]) -> Frame {
        let rows = rows(prompts, |tree| tree.event(1).map(|root| (root, (tree.usage(), tree.durations().split))));
        let mut table = self.table(&rows);
        table.text("git_branch", |row| row.tree.git_branch.as_ref());
        table.text("client_version", |row| row.tree.client_version.as_ref());
        table.word("origin", |row| row.tree.origin);
        table.word("ended", |row| row.tree.ended);
        table.column("time", Time, |row| row.tree.time);
        table.opening("text", |row| row.tree.text());
        table.column("model_requests", Count, |row| {
            let recorded = row.tree.responses().filter(|(_, response)| !response.inferred).count();
            (recorded > 0 || row.tree.responses().next().is_none()).then_some(recorded as u64)
        });
        table.column("tool_calls", Count, |row| Some(row.tree.calls().count() as u64));
        table.column("tool_errors", Count, |row| {
            Some(row.tree.calls().filter(|(_, call)| call.is_error).count() as u64)
        });
        table.spending(|row| row.item.0, |row| self.prices.of_prompt(row.tree));
        table.column("wall", Duration, |row| row.item.1.wall_ms);
        for part in Part::ALL {
            table.column(format!("{part}_time"), Duration, |Row { item: (_, split), .. }| {
                split.wall_ms.map(|_| split.breakdown_ms[part])
            });
        }
        if self.payloads {
            table.text("input", |row| row.tree.text());
            table.text("output", |row| row.tree.last_message(1));
        }
        table.finish(|row| row.event.source())
    }

    pub(super) fn requests(&self, prompts: &[Prompt]) -> Frame {
        let rows = rows(prompts, |tree| {
            let bills = self.prices.by_response(tree);
            let recorded = tree.responses().filter(|(_, response)| !response.inferred);
            recorded.map(move |(event, response)| (event, (response, bills.get(&event.n).copied())))
        });
        let mut table = self.table(&rows);
        table.position();
        table.text("message_id", |row| row.item.0.id.as_ref());
        table.text("request_id", |row| row.item.0.request_id.as_ref());
        table.text("model", |row| row.item.0.model.as_ref());
        table.text("effort", |row| row.item.0.effort.as_ref());
        table.text("stop_reason", |row| row.item.0.stop_reason.as_ref());
        table.column("auxiliary", Flag, |row| row.item.0.auxiliary);
        table.times();
        table.spending(|row| Some(row.item.1?.usage), |row| Some(row.item.1?.cost));
        if self.payloads {
            table.text("output", |row| Some(row.item.0.text()));
            table.text("thinking", |row| row.item.0.thinking());
        }
        table.finish(|row| row.event.source())
    }

    pub(super) fn calls(&self, prompts: &[Prompt]) -> Frame {
        let size = |payload: &Option<Payload>| Some(payload.as_ref()?.json().len() as u64);
        let rows = rows(prompts, |tree| tree.calls());
        let mut table = self.table(&rows);
        table.position();
        table.text("tool_use_id", |row| row.item.id.as_ref());
        table.text("tool", |row| Some(&row.item.name));
        table.opening("argument", |row| row.item.input.as_ref().map(|_| row.item.argument()));
        table.word("outcome", |row| row.item.outcome);
        table.column("is_error", Flag, |row| row.item.is_error);
        table.times();
        table.column("run", Duration, |row| row.item.run.map(Span::millis));
        table.column("permission", Duration, |row| row.item.permission.map(Span::millis));
        table.column("input_bytes", Count, |row| size(&row.item.input));
        table.column("output_bytes", Count, |row| size(&row.item.output));
        if self.payloads {
            table.json("input", |row| row.item.input.as_ref().map(Payload::value));
            table.text("output", |row| row.item.output.as_ref().map(Payload::text));
        }
        table.finish(|row| row.event.source())
    }

    pub(super) fn findings(&self, prompts: &[Prompt]) -> Frame {
        let rows = rows(prompts, |prompt| {
            let placed = |finding: Finding| Some((prompt.event(finding.event)?, finding));
            self.checker.check(prompt).findings.into_iter().filter_map(placed)
        });
        let mut table = self.table(&rows);
        table.column("time", Time, |row| row.event.start);
        table.word("kind", |row| row.item.kind);
        table.text("rule", |row| Some(&row.item.rule));
        table.word("status", |row| row.item.status);
        table.word("confidence", |row| row.item.confidence);
        table.word("harm", |row| row.item.harm);
        table.text("message", |row| Some(&row.item.message));
        table.text("advice", |row| Some(&row.item.advice));
        table.column("event", Count, |row| Some(row.item.event.into()));
        table.column("call", Count, |row| row.item.call.map(u64::from));
        table.text("tool_use_id", |row| row.item.tool_use_id.as_ref());
        table.text("tool", |row| row.item.tool.as_ref());
        table.json("evidence", |row| serde_json::to_value(&row.item.evidence).ok());
        table.finish(|row| &row.item.source)
    }

    /// Every table opens with the columns that join it to the others.
    fn table<'r, 't, T>(&self, rows: &'r [Row<'t, T>]) -> Builder<'r, Row<'t, T>> {
        let mut table = Builder::new(rows, self.secrets);
        table.text("prompt_id", |row| Some(&row.tree.id));
        table.text("session_id", |row| row.tree.session_id.as_ref());
        table.text("project", |row| row.tree.project.as_ref());
        table
    }
}

fn rows<'t, T, I>(prompts: &'t [Prompt], items: impl Fn(&'t Prompt) -> I) -> Vec<Row<'t, T>>
where
    I: IntoIterator<Item = (&'t Event, T)>,
{
    let of = |tree: &'t Prompt| items(tree).into_iter().map(move |(event, item)| Row { tree, event, item });
    prompts.iter().flat_map(of).collect()
}

impl<'r, 't, T> Builder<'r, Row<'t, T>> {
    fn position(&mut self) {
        self.column("n", Count, |row| Some(row.event.n.into()));
        self.column("parent", Count, |row| row.event.parent.map(u64::from));
        self.text("agent_id", |row| match &row.tree.event(row.event.thread)?.step {
            Step::Agent(agent) => Some(&agent.id),
            _ => None,
        });
    }

    /// Not `start` and `end`, since `end` is a reserved word of SQL.
    fn times(&mut self) {
        self.column("start_time", Time, |row| row.event.start);
        self.column("end_time", Time, |row| row.event.end);
        self.column("duration", Duration, |row| row.event.span().map(Span::millis));
    }

    fn spending(&mut self, usage: impl Fn(&Row<'t, T>) -> Option<Usage>, cost: impl Fn(&Row<'t, T>) -> Option<Cost>) {
        self.column("input_tokens", Count, |row| Some(usage(row)?.input_tokens));
        self.column("output_tokens", Count, |row| Some(usage(row)?.output_tokens));
        self.column("cache_read_tokens", Count, |row| Some(usage(row)?.cache_read_tokens));
        self.column("cache_write_tokens", Count, |row| Some(usage(row)?.cache_write_tokens));
        self.column("cost_usd", Dollars, |row| cost(row)?.usd());
    }

    fn finish(mut self, source: impl Fn(&'r Row<'t, T>) -> &'r Source) -> Frame {
        self.text("file", |row| Some(&source(row).file));
        self.column("line", Count, |row| Some(source(row).line.into()));
        self.frame
    }
}
