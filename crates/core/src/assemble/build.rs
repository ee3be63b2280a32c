//! Turns drafts into numbered trees, and gives each event its start and end.

use std::mem::take;

use super::drafts::{Drafts, What};
use crate::tree::{Agent, Call, Event, Notice, NoticeKind, Origin, Outcome, PromptTree, Source, Step};
use crate::{Format, Problem, Problems, Span, Time};

/// For each item of a main thread: the position of its record, and the last `n` below it.
type Marks = Vec<(usize, u32)>;

pub(super) fn trees(mut drafts: Drafts, problems: &mut Problems) -> Vec<PromptTree> {
    let is_lost = |draft: &&super::drafts::CallDraft| draft.response.is_none() && draft.call.output.is_some();
    problems.add(Problem::ResultsWithoutCall, drafts.calls.iter().filter(is_lost).count() as u64);
    let mut trees: Vec<PromptTree> = Vec::new();
    // For each thread that became a tree: its index and marks.
    let mut built: Vec<Option<(usize, Marks)>> = vec![None; drafts.threads.len()];
    for index in 0..drafts.threads.len() {
        let thread = &drafts.threads[index];
        if thread.agent.is_some() || thread.sources.is_empty() {
            continue;
        }
        // A prompt without a response is not listed, but it still leads to the history before it.
        let follows = thread.follows.and_then(|(earlier, seen)| {
            if built[earlier].is_some() { Some((earlier, seen)) } else { drafts.threads[earlier].follows }
        });
        let is_activity =
            |what: &What| !matches!(what, What::Notice { notice, .. } if notice.kind != NoticeKind::ApiError);
        if thread.strays.is_empty() && !thread.items.iter().any(|item| is_activity(&item.what)) {
            problems.add(Problem::PromptsWithoutResponse, u64::from(thread.tree.origin == Origin::Typed));
            drafts.threads[index].follows = follows;
            continue;
        }
        let ended = drafts.ended(thread);
        let mut tree = PromptTree { ended, ..take(&mut drafts.threads[index].tree) };
        if let Some(((earlier, marks), seen)) =
            follows.and_then(|(earlier, seen)| Some((built[earlier].as_ref()?, seen)))
        {
            let visible = marks.iter().filter(|(position, _)| *position <= seen).map(|&(_, n)| n).max();
            tree.inherits = Some((*earlier, visible.unwrap_or(1)));
            tree.tools = tree.tools.or_else(|| trees[*earlier].tools.clone());
        }
        let mut builder = Builder { drafts: &mut drafts, tree, marks: Vec::new(), restamped: false };
        let text = builder.drafts.threads[index].text.take();
        let start = builder.tree.time;
        builder.thread(index, None, Step::Prompt(text), start);
        built[index] = Some((trees.len(), take(&mut builder.marks)));
        trees.push(builder.finish());
    }
    trees
}

struct Builder<'d> {
    drafts: &'d mut Drafts,
    tree: PromptTree,
    marks: Marks,
    restamped: bool,
}

impl Builder<'_> {
    fn add(
        &mut self,
        parent: Option<u32>,
        step: Step,
        (start, end): (Option<Time>, Option<Time>),
        sources: Vec<Source>,
    ) -> u32 {
        let n = self.tree.graph.node_count() as u32 + 1;
        let above = parent.and_then(|parent| self.tree.event(parent));
        let thread = above.map_or(n, |above| if let Step::Agent(_) = above.step { above.n } else { above.thread });
        let depth = above.map_or(0, |above| above.depth + 1);
        let node = self.tree.graph.add_node(Event { n, parent, thread, depth, start, end, step, sources });
        if let Some(parent) = parent {
            self.tree.graph.add_edge((parent - 1).into(), node, ());
        }
        n
    }

    fn thread(&mut self, index: usize, parent: Option<u32>, opening: Step, start: Option<Time>) {
        let thread = &mut self.drafts.threads[index];
        let (mut items, sources, strays, ended_at) =
            (take(&mut thread.items), take(&mut thread.sources), take(&mut thread.strays), thread.ended_at);
        self.restamped |= thread.restamped;
        self.tree.damaged |= thread.tree.damaged;
        self.tree.hook_runs.append(&mut thread.tree.hook_runs);
        items.sort_by_key(|item| item.order);
        let root = self.add(parent, opening, (start, None), sources);
        // When the model could next be asked.
        let mut ready = start;
        for item in items {
            match item.what {
                What::Response(response) => ready = self.response(response, root, ready),
                What::Notice { notice, at, wait_ms, source } => {
                    let ends_turn = matches!(notice.kind, NoticeKind::Interrupt | NoticeKind::ApiError);
                    let took_time = ends_turn || matches!(notice.kind, NoticeKind::Retry | NoticeKind::Compaction);
                    let end = at.map(|at| at + wait_ms.unwrap_or(0));
                    let start = if took_time { ready.min(at) } else { at };
                    self.add(Some(root), Step::Notice(notice), (start, end), vec![source]);
                    ready = if took_time { ready.max(end) } else { ready };
                }
            }
            if parent.is_none() {
                self.marks.push((item.position, self.tree.graph.node_count() as u32));
            }
        }
        strays.into_iter().for_each(|agent| self.agent(agent, root));
        self.tree.graph[petgraph::graph::NodeIndex::from(root - 1)].end = ready.max(ended_at);
    }

    /// Returns when the response and its calls were done.
    fn response(&mut self, index: usize, parent: u32, ready: Option<Time>) -> Option<Time> {
        let draft = take(&mut self.drafts.responses[index]);
        let (finished, auxiliary) = (draft.response.finished, draft.response.auxiliary);
        let start = draft.response.requested.or(ready.min(finished));
        let n = self.add(Some(parent), Step::Model(draft.response), (start, finished), draft.sources);
        let mut done = ready.max(finished);
        let mut turn = None;
        for index in draft.calls {
            let mut draft = take(&mut self.drafts.calls[index]);
            settle_times(&mut draft.call, turn);
            let call = &draft.call;
            let times = (call.requested.or(call.permission.or(call.run).map(|span| span.start)), call.finished);
            let asked = (call.asked == Some(true) && !call.waits_for_user())
                .then(|| (call.permission, call.outcome, draft.sources[0].clone()));
            (done, turn) = (done.max(times.1).max(times.0), turn.max(times.1));
            let n = self.add(Some(n), Step::Tool(draft.call), times, draft.sources);
            if let Some((wait, outcome, source)) = asked {
                let text = match outcome {
                    Outcome::Denied => "denied",
                    Outcome::Unknown => "not answered in the record",
                    _ => "allowed",
                };
                let notice = Step::Notice(Notice { kind: NoticeKind::PermissionRequest, text: text.to_owned() });
                self.add(Some(n), notice, (wait.map(|wait| wait.start), wait.map(|wait| wait.end)), vec![source]);
            }
            draft.agents.into_iter().for_each(|agent| self.agent(agent, n));
        }
        if auxiliary { ready } else { done }
    }

    fn agent(&mut self, index: usize, parent: u32) {
        let ended = self.drafts.ended(&self.drafts.threads[index]);
        let thread = &mut self.drafts.threads[index];
        let agent = Agent { ended, brief: thread.text.take(), ..thread.agent.clone().unwrap_or_default() };
        // Only a transcript's first line is written when the agent starts; elsewhere it comes after the first request.
        let recorded = thread.tree.time.filter(|_| thread.tree.formats[0] == Format::Transcript);
        let start = recorded.or(self.tree.event(parent).and_then(|call| call.start)).or(thread.tree.time);
        self.thread(index, Some(parent), Step::Agent(Box::new(agent)), start);
    }

    fn finish(mut self) -> PromptTree {
        let tree = &mut self.tree;
        let root = tree.event(1).map(|root| (root.start, root.end)).unwrap_or_default();
        let start = root.0.or_else(|| Some(root.1? - tree.reported.duration_ms?));
        let is_timed =
            tree.responses().all(|(event, response)| event.end.is_some() || response.inferred || event.thread != 1);
        tree.wall = Span::between(start, root.1).filter(|_| is_timed && !self.restamped);
        tree.time = tree.time.or(start.filter(|_| !self.restamped));
        for event in tree.graph.node_weights_mut() {
            match &mut event.step {
                _ if !self.restamped => {}
                Step::Tool(call) => (event.start, event.end, call.run, call.permission) = (None, None, None, None),
                _ => (event.start, event.end) = (None, None),
            }
            if let (1 | 2, Some(wall)) = (event.n, tree.wall) {
                event.start = event.start.or(Some(wall.start));
            }
        }
        self.tree
    }
}

/// Fits the measured run into the call's own times, since each source has its own clock,
/// and finds the permission wait in a transcript. `turn` is when the calls before it in the response were done.
fn settle_times(call: &mut Call, turn: Option<Time>) {
    if let Some((run, whole)) = call.run.zip(Span::between(call.requested, call.finished)) {
        let end = run.end.clamp((whole.start + run.millis()).min(whole.end), whole.end);
        call.run = Span::ending(Some(end), Some(run.millis())).and_then(|run| run.within(whole));
    }
    if call.asked == Some(true) && call.permission.is_none() {
        let answered = if call.outcome == Outcome::Denied { call.finished } else { call.released };
        call.permission = Span::between(
            call.requested.map(|at| at.max(turn.filter(|&turn| Some(turn) <= answered).unwrap_or(at))),
            answered,
        );
    }
}
