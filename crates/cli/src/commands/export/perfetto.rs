//! A timeline in the Trace Event Format, which the Perfetto UI opens: a process for each prompt, a track for each agent.

use std::collections::BTreeMap;

use obstrace_core::diverge::{Checker, Finding};
use obstrace_core::text::{excerpt, plural};
use obstrace_core::tree::{Event, Step};
use obstrace_core::{Prompt, PromptTree, Span, Time};
use serde_json::{Value, json};

use super::Export;
use super::clock::{self, Clock};
use super::texts::Texts;

const FILE: &str = "timeline.json";
const OPENING: &str = "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n";
const TITLE_LENGTH: usize = 60;

impl Export<'_> {
    pub fn perfetto(&mut self) -> anyhow::Result<()> {
        let (checker, texts) = (Checker::new(&self.reading.config()?)?, Texts(self.reading.secrets()));
        let draw = |prompt: &Prompt| {
            let clock = Clock::new(prompt, clock::origin(prompt)?);
            Some(Drawing { tree: prompt, clock, texts }.timeline(&checker.check(prompt).findings))
        };
        let (mut drawn, mut untimed, mut ids) = (0, 0, 1);
        self.pass(
            |prompts| prompts.iter().map(draw).collect::<Vec<_>>(),
            |destination, timelines| {
                untimed += timelines.iter().filter(|timeline| timeline.is_none()).count();
                timelines.into_iter().flatten().try_for_each(|timeline| {
                    let before = if drawn == 0 { OPENING } else { ",\n" };
                    drawn += 1;
                    destination.write(FILE, format!("{before}{}", timeline.lines(&mut ids).join(",\n")).as_bytes())
                })
            },
        )?;
        anyhow::ensure!(drawn > 0, "no prompt has recorded times, so there is no timeline to draw");
        self.destination.write(FILE, b"\n]}\n")?;
        self.notes.extend((untimed > 0).then(|| format!("left out {} without times", plural(untimed, "prompt"))));
        self.wrote(&plural(drawn, "prompt"), Some("open it at https://ui.perfetto.dev".to_owned()));
        Ok(())
    }
}

struct Timeline {
    title: String,
    tracks: Vec<Track>,
}

struct Track {
    name: String,
    slices: Vec<Value>,
    free_from: Time,
}

impl Timeline {
    /// `ids` is the next free number for a process or thread.
    fn lines(self, ids: &mut u64) -> Vec<String> {
        let pid = *ids;
        let mut lines =
            vec![json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": self.title}}).to_string()];
        for track in self.tracks {
            let name = json!({"ph": "M", "name": "thread_name", "args": {"name": track.name}});
            for mut slice in std::iter::once(name).chain(track.slices) {
                (slice["pid"], slice["tid"]) = (pid.into(), (*ids).into());
                lines.push(slice.to_string());
            }
            *ids += 1;
        }
        lines
    }
}

struct Drawing<'t> {
    tree: &'t PromptTree,
    clock: Clock,
    texts: Texts,
}

impl Drawing<'_> {
    fn timeline(&self, findings: &[Finding]) -> Timeline {
        // By the `n` of the prompt or subagent, which comes first among its own events.
        let mut threads = BTreeMap::<u32, Vec<&Event>>::new();
        for event in self.tree.events().filter(|event| !self.is_wait(event)) {
            let opens = matches!(event.step, Step::Prompt(_) | Step::Agent(_));
            threads.entry(if opens { event.n } else { event.thread }).or_default().push(event);
        }
        let mut tracks: BTreeMap<_, _> = threads.into_iter().map(|(n, events)| (n, self.tracks(events))).collect();
        for finding in findings {
            let Some(event) = self.tree.event(finding.event) else { continue };
            let (name, at) = (format!("{}: {}", finding.status, finding.kind), self.clock.of(event).end);
            let args = json!({"n": event.n, "rule": self.texts.short(&finding.rule), "message": self.texts.short(&finding.message)});
            let mark = slice(&name, "finding", Span { start: at, end: at }, args);
            tracks.entry(event.thread).and_modify(|tracks| tracks[0].slices.push(mark));
        }
        let words = excerpt(&self.texts.short(self.tree.text().unwrap_or("")), TITLE_LENGTH);
        let title = format!("{} {words}", self.texts.short(self.tree.short_id()));
        Timeline { title, tracks: tracks.into_values().flatten().collect() }
    }

    /// Slices on one track must nest, so steps that overlap go on further tracks beside the agent's own.
    fn tracks(&self, mut events: Vec<&Event>) -> Vec<Track> {
        let root = events.remove(0);
        let whole = self.clock.of(root);
        let name = match root.step {
            Step::Prompt(_) => "main agent".to_owned(),
            _ => format!("#{} {}", root.n, self.texts.short(&root.label())),
        };
        let mut tracks =
            vec![Track { name: name.clone(), slices: vec![self.slice(root, whole)], free_from: whole.start }];
        events.sort_by_key(|event| self.clock.of(event).start);
        for event in events {
            let span = self.clock.of(event);
            let fits = |index: usize| {
                span.millis() == 0 || tracks[index].free_from <= span.start && (index > 0 || span.end <= whole.end)
            };
            let index = (0..tracks.len()).find(|&index| fits(index)).unwrap_or(tracks.len());
            if index == tracks.len() {
                tracks.push(Track { name: format!("{name} (parallel)"), slices: Vec::new(), free_from: span.end });
            }
            let track = &mut tracks[index];
            track.free_from = track.free_from.max(span.end);
            track.slices.push(self.slice(event, span));
            for wait in self.tree.children(event).into_iter().filter(|child| self.is_wait(child)) {
                let Span { start, end } = self.clock.of(wait);
                let inside = |time: Time| time.clamp(span.start, span.end);
                track.slices.push(self.slice(wait, Span { start: inside(start), end: inside(end) }));
            }
        }
        tracks
    }

    /// A permission wait, which is drawn inside its call.
    fn is_wait(&self, event: &Event) -> bool {
        let parent = event.parent.and_then(|n| self.tree.event(n));
        matches!(event.step, Step::Notice(_)) && parent.and_then(Event::call).is_some()
    }

    fn slice(&self, event: &Event, span: Span) -> Value {
        let mut args = json!({"n": event.n, "text": self.texts.short(&event.headline())});
        match &event.step {
            Step::Prompt(_) => args["prompt_id"] = self.texts.short(&self.tree.id).into(),
            Step::Tool(call) => args["outcome"] = json!(call.outcome),
            Step::Model(response) => {
                args["model"] = response.model.as_ref().map(|model| self.texts.short(model)).into();
                args["usage"] = json!(response.usage);
            }
            _ => {}
        }
        if event.span().is_none() {
            args["time_unknown"] = true.into();
        }
        slice(&self.texts.short(&event.label()), event.type_name(), span, args)
    }
}

/// Times are in microseconds. What has no length is an instant.
fn slice(name: &str, category: &str, span: Span, args: Value) -> Value {
    let ts = span.start.millis() * 1000;
    match span.millis() {
        0 => json!({"ph": "i", "s": "t", "name": name, "cat": category, "ts": ts, "args": args}),
        millis => json!({"ph": "X", "name": name, "cat": category, "ts": ts, "dur": millis * 1000, "args": args}),
    }
}
