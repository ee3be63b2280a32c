//! Adds responses, calls and notices to their threads, once each however many sources tell of them.

use super::Assembler;
use super::drafts::{CallDraft, ResponseDraft, What, add_source};
use crate::Format;
use crate::formats::record::Record;
use crate::json::Text;
use crate::tree::{Call, Notice, NoticeKind, Response};

impl<'a> Assembler<'a> {
    pub(super) fn response(
        &mut self,
        record: &Record<'a>,
        thread: Option<usize>,
        key: Option<Text<'a>>,
        mut response: Box<Response>,
    ) -> Option<usize> {
        if response.inferred {
            if key.is_none() {
                return self.closing_words(record, thread, response);
            }
            self.implied = Some(response);
            return thread;
        }
        let by_key = key.as_ref().and_then(|key| self.responses.get(key)).copied();
        let Some(index) = by_key.or_else(|| self.twins.response(&self.drafts, &response)) else {
            let thread = self.thread_for_step(record, thread);
            // Old telemetry does not mark the client's side requests, but no transcript shows them.
            response.auxiliary |=
                key.is_none() && self.drafts.threads[thread].tree.formats[0] < record.format.min(Format::OtlpLogs);
            let index = self.new_response(record, thread, response);
            self.responses.extend(key.map(|key| (key, index)));
            return Some(thread);
        };
        let draft = &mut self.drafts.responses[index];
        add_source(&mut draft.sources, &record.source);
        draft.response.inferred = false;
        if draft.format == Some(record.format) {
            draft.response.append(*response)
        } else {
            draft.response.complete(*response)
        }
        if by_key.is_none() {
            self.responses.extend(key.map(|key| (key, index)));
        }
        Some(draft.thread)
    }

    /// A hook or a stream repeats the last message at the end. It is a response only if no source has recorded it.
    fn closing_words(&mut self, record: &Record<'a>, thread: Option<usize>, words: Box<Response>) -> Option<usize> {
        let index = self.thread_for_step(record, thread);
        let thread = &self.drafts.threads[index];
        match thread.last_response.map(|last| &mut self.drafts.responses[last]) {
            Some(last) if last.calls.is_empty() && !last.response.inferred => last.response.complete(*words),
            _ if thread.ended.is_some() && thread.tree.formats[0] != record.format => {}
            _ => drop(self.new_response(record, index, words)),
        }
        Some(index)
    }

    fn new_response(&mut self, record: &Record<'a>, thread: usize, response: Box<Response>) -> usize {
        let index = self.drafts.responses.len();
        let owner = &mut self.drafts.threads[thread];
        owner.push(What::Response(index), record.format, record.at, self.position);
        if !response.auxiliary {
            (owner.last_response, owner.ended) = (Some(index), None);
        }
        let (format, sources) = (Some(record.format), vec![record.source.clone()]);
        self.drafts.responses.push(ResponseDraft { response, format, sources, thread, calls: Vec::new() });
        index
    }

    pub(super) fn call(
        &mut self,
        record: &Record<'a>,
        thread: Option<usize>,
        key: Text<'a>,
        response_key: Option<Text<'a>>,
        call: Box<Call>,
    ) -> Option<usize> {
        if !self.calls.contains_key(&key)
            && let Some(twin) = self.twins.call(&self.drafts, &call)
        {
            self.calls.insert(key.clone(), twin);
        }
        let index = self.result(record, key, call);
        let implied = self.implied.take();
        let response = self.drafts.calls[index].response.unwrap_or_else(|| {
            let named =
                response_key.as_ref().map(|key| self.responses.get(key).copied().or_else(|| self.twins.request(key)));
            let response = named.flatten().unwrap_or_else(|| {
                let thread = self.thread_for_step(record, thread);
                let latest = self.drafts.threads[thread].last_response.filter(|_| named.is_none());
                let inferred =
                    || implied.unwrap_or_else(|| Box::new(Response { inferred: true, ..Response::default() }));
                latest.unwrap_or_else(|| self.new_response(record, thread, inferred()))
            });
            let draft = &mut self.drafts.calls[index];
            draft.response = Some(response);
            // The line that asked for it is its source, even if another came earlier.
            draft.sources.rotate_right(1);
            self.drafts.responses[response].calls.push(index);
            response
        });
        self.responses.extend(response_key.map(|key| (key, response)));
        Some(self.drafts.responses[response].thread)
    }

    pub(super) fn result(&mut self, record: &Record<'a>, key: Text<'a>, call: Box<Call>) -> usize {
        let calls = &mut self.drafts.calls;
        let index = *self.calls.entry(key).or_insert(calls.len());
        match calls.get_mut(index) {
            Some(draft) => draft.call.complete(*call),
            None => calls.push(CallDraft { call, sources: Vec::with_capacity(2), ..CallDraft::default() }),
        }
        add_source(&mut calls[index].sources, &record.source);
        index
    }

    pub(super) fn notice(
        &mut self,
        record: &Record<'a>,
        thread: Option<usize>,
        notice: Notice,
        wait_ms: Option<u64>,
    ) -> Option<usize> {
        let index = if notice.kind == NoticeKind::ApiError { self.thread_for_step(record, thread) } else { thread? };
        let thread = &mut self.drafts.threads[index];
        // Notices have no ids, so a source adds only those beyond the number that another one had.
        let known =
            thread.notices_seen.iter().filter(|((kind, _), _)| *kind == notice.kind).map(|(_, &count)| count).max();
        let seen = thread.notices_seen.entry((notice.kind, record.format)).or_default();
        *seen += 1;
        if Some(*seen) > known {
            let what = What::Notice { notice, at: record.at, wait_ms, source: record.source.clone() };
            thread.push(what, record.format, record.at, self.position);
        }
        Some(index)
    }
}
