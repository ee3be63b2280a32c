//! Runs that are written a step a line.

use serde_json::{Value, json};

use crate::support::{Obs, items};

impl Obs {
    /// Writes a message list. A line is `user: TEXT`, `say: TEXT`, `$ COMMAND` or `TOOL ARGUMENTS`; a call may go on
    /// with ` => RESULT` or ` !> ERROR`.
    pub fn script(&self, name: &str, script: &str) -> String {
        let mut messages = Vec::new();
        for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (step, result) = line.split_once(" => ").or(line.split_once(" !> ")).unwrap_or((line, "done"));
            let (tool, input): (_, Value) = match step.split_once(' ').unwrap() {
                (role @ ("user:" | "say:"), text) => {
                    messages.push(json!({"role": if role == "say:" { "assistant" } else { "user" }, "content": text}));
                    continue;
                }
                ("$", command) => ("Bash", json!({"command": command})),
                (tool, arguments) => (tool, serde_json::from_str(arguments).unwrap()),
            };
            messages
                .push(json!({"role": "assistant", "content": [{"type": "tool_use", "name": tool, "input": input}]}));
            messages.push(json!({"role": "tool", "content": result, "is_error": line.contains(" !> ")}));
        }
        self.write(name, json!(messages).to_string())
    }

    /// The run's first divergence as `kind rule #n`, or else its standing.
    pub fn outcome(&self, args: &[&str]) -> String {
        let report = self.json(&[&["diverge"], args].concat());
        match items(&report["prompts"]).map(|prompt| &prompt["first"]).find(|first| !first.is_null()) {
            Some(first) => format!("{} {} #{}", first["kind"], first["rule"], first["event"]),
            None => report["runs"][0]["standing"].to_string(),
        }
        .replace('"', "")
    }
}
