//! Turns the start of a transcript into a session of its own.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::chain::Chain;
use super::lines::Line;
use crate::Time;
use crate::json::{Members, flatten};

/// Lines that lack only the id of their new session.
#[derive(Debug)]
pub(super) struct History {
    lines: Vec<Vec<u8>>,
    /// The last line. It tells the client where to go on, and its time tells obs that the copy is the younger file.
    note: Value,
}

impl History {
    /// Also gives the number of calls that were left out.
    pub fn new(lines: &[Line<'_>], note: &str) -> (Self, usize) {
        let answered: HashSet<_> = lines.iter().flat_map(|line| &line.results).collect();
        let is_answered = |line: &&Line<'_>| line.calls.iter().all(|id| answered.contains(id));
        let called: HashSet<_> = lines.iter().filter(is_answered).flat_map(|line| &line.calls).collect();

        let (mut kept, mut left_out, mut chain) = (Vec::new(), 0, Chain::default());
        for line in lines {
            let Some(uuid) = line.uuid.as_deref() else {
                // The other lines without a uuid hold the state of the old process: its queue, its cost, its last line.
                kept.extend((line.kind == "content-replacement").then(|| line.json.to_vec()));
                continue;
            };
            let is_paired = is_answered(&line) && line.results.iter().all(|id| called.contains(id));
            let parent = chain.add(uuid, line, is_paired);
            if !is_paired {
                left_out += line.calls.len();
                continue;
            }
            // A fork by the client marks its copied lines in the same way.
            let mut json =
                set(line.json, "requestSessionId", json!(line.first_session.as_ref().or(line.session.as_ref())));
            if parent != line.parent.as_deref() {
                json = set(&json, "parentUuid", json!(parent));
            }
            kept.push(json);
        }
        kept.iter_mut().for_each(|line| flatten(line));

        let place = lines.iter().rfind(|line| line.cwd.is_some());
        let note = json!({
            "parentUuid": chain.last,
            "isSidechain": false,
            "type": "system",
            "subtype": "informational",
            "level": "info",
            "content": note,
            "isMeta": false,
            "timestamp": Time::from(jiff::Timestamp::now()),
            "cwd": place.map(|line| &line.cwd),
            "version": place.map(|line| &line.version),
        });
        (Self { lines: kept, note }, left_out)
    }

    pub fn as_session(&self, id: &str) -> Vec<u8> {
        let note = set(self.note.to_string().as_bytes(), "uuid", json!(uuid::Uuid::new_v4().to_string()));
        let mut text = Vec::new();
        for line in self.lines.iter().chain([&note]) {
            text.append(&mut set(line, "sessionId", json!(id)));
            text.push(b'\n');
        }
        text
    }
}

/// The rest of the line is not decoded, so it stays as it was recorded.
fn set(line: &[u8], key: &str, value: Value) -> Vec<u8> {
    Members::of(line).expect("a line that was read before").with(key, value.to_string().as_bytes())
}
