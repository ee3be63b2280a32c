//! Follows a to-do list, whether a tool rewrites it whole or changes one item at a time.

use serde_json::Value;

use super::{Act, Run, Verb};

#[derive(Default)]
pub(crate) struct Todos {
    pub ticks: Vec<Tick>,
    items: Vec<Item>,
    /// The act that last changed the list.
    pub last_change: Option<usize>,
}

/// An item was marked as done.
pub(crate) struct Tick {
    pub text: String,
    pub act: usize,
    /// Work on it began after this act.
    pub since: usize,
    /// It had been marked as in progress.
    pub was_started: bool,
}

#[derive(Clone)]
struct Item {
    id: String,
    text: String,
    done: bool,
    started: Option<usize>,
}

impl Todos {
    pub fn open(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter(|item| !item.done).map(|item| item.text.as_str())
    }

    fn follow(&mut self, act: &Act<'_>) {
        let arguments = act.arguments();
        let text = |item: &Value| {
            ["content", "subject", "title", "text", "step", "task"]
                .iter()
                .find_map(|key| item[key].as_str())
                .map(str::to_owned)
        };
        let id = ["taskId", "task_id", "id"]
            .iter()
            .find_map(|key| arguments.get(key))
            .map(|id| id.to_string().replace('"', ""));
        if let Some(list) = ["todos", "plan", "tasks", "items"].iter().find_map(|key| arguments[key].as_array()) {
            let before = std::mem::take(&mut self.items);
            for (text, item) in list.iter().filter_map(|item| Some((text(item)?, item))) {
                let known = before.iter().find(|old| old.text == text).cloned();
                self.items.push(known.unwrap_or(Item { id: String::new(), text, done: false, started: None }));
                self.set_status(self.items.len() - 1, item, act);
            }
        } else if let Some(position) = id.and_then(|id| self.items.iter().rposition(|item| item.id == id)) {
            self.set_status(position, arguments, act);
        } else if let Some(text) = text(arguments) {
            let id = act.output().split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
            self.items.push(Item {
                id: id.map_or((self.items.len() + 1).to_string(), str::to_owned),
                text,
                done: false,
                started: None,
            });
        } else {
            return;
        }
        self.last_change = Some(act.index);
    }

    fn set_status(&mut self, position: usize, update: &Value, act: &Act<'_>) {
        let item = &mut self.items[position];
        match update["status"].as_str().unwrap_or_default() {
            "completed" | "done" if !std::mem::replace(&mut item.done, true) => {
                let since = item.started.or(self.last_change).unwrap_or(0);
                self.ticks.push(Tick {
                    text: item.text.clone(),
                    act: act.index,
                    since,
                    was_started: item.started.is_some(),
                });
            }
            "in_progress" => (item.done, item.started) = (false, item.started.or(Some(act.index))),
            "pending" => item.done = false,
            "deleted" | "cancelled" => item.done = true,
            _ => {}
        }
    }
}

impl Run<'_, '_> {
    pub fn todos(&self) -> &Todos {
        self.todos.get_or_init(|| {
            let mut todos = Todos::default();
            let is_planning = |act: &&Act<'_>| {
                act.event.thread == self.root.n
                    && act.call.name != "Bash"
                    && act.verb() == Verb::Plan
                    && !act.call.is_error
            };
            self.acts.iter().filter(is_planning).for_each(|act| todos.follow(act));
            todos
        })
    }
}
