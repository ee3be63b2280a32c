//! The client rebuilds a conversation by following parents up from the last line, and misses whatever is off that way.

use foldhash::{HashMap, HashSet};

use super::lines::Line;

/// Gives each line of a copy a parent that is in the copy.
#[derive(Default)]
pub(super) struct Chain<'a> {
    pub last: Option<&'a str>,
    /// Every line so far: itself, or for one that was left out, its parent.
    stand_ins: HashMap<&'a str, Option<&'a str>>,
    /// The latest response's id, and the lines since it began.
    response: Option<&'a str>,
    turn: HashSet<&'a str>,
}

impl<'a> Chain<'a> {
    /// Adds the next line of the file, and returns its parent in the copy.
    pub fn add(&mut self, uuid: &'a str, line: &'a Line<'_>, is_kept: bool) -> Option<&'a str> {
        let is_typed = line.kind == "user" && line.results.is_empty() && !line.by_client;
        let is_repeat = self.stand_ins.contains_key(uuid);
        let parent = line.parent.as_deref().and_then(|parent| match self.stand_ins.get(parent) {
            _ if is_repeat => Some(parent),
            // Parallel calls branch, and a client of 2.0 would keep one branch. A prompt branches only in a rewind.
            Some(_) if self.turn.contains(parent) && !is_typed => self.last,
            Some(&stand_in) => stand_in,
            // Its parent was damaged.
            None => self.last.or(Some(parent)),
        });
        if line.kind == "assistant" && line.message_id.as_deref() != self.response {
            (self.response, self.turn) = (line.message_id.as_deref(), HashSet::default());
        }
        if is_typed {
            self.turn.clear();
        }
        self.turn.insert(uuid);
        self.stand_ins.insert(uuid, if is_kept { Some(uuid) } else { parent });
        self.last = if is_kept { Some(uuid) } else { parent };
        parent
    }
}
