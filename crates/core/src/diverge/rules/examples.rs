//! Runs each rule on its own examples.

use serde_json::{Value, json};

use super::{RULES, Rule};
use crate::diverge::Checker;
use crate::{Config, Input, RuleSettings, Selection, Traces};

fn messages(example: &str) -> Value {
    let message = |line: &str| {
        let (mark, rest) = line.split_once(' ').unwrap_or((line, ""));
        let call = |name: &str, input: Value| json!({"role": "assistant", "content": [{"type": "tool_use", "name": name, "input": input}]});
        match mark {
            "user:" => json!({"role": "user", "content": rest}),
            "say:" => json!({"role": "assistant", "content": rest}),
            "<" | "!" => json!({"role": "tool", "content": rest.replace("\\n", "\n"), "is_error": mark == "!"}),
            "$" => call("Bash", json!({"command": rest})),
            tool => call(tool, serde_json::from_str(rest).unwrap()),
        }
    };
    example.lines().map(str::trim).map(message).collect()
}

fn fires(checker: &Checker, rule: &Rule, example: &str) -> bool {
    let input = Input::Memory { name: rule.name.to_owned(), data: messages(example).to_string().into() };
    let verdicts = Traces::open([input], Selection::default()).unwrap().map(|prompt| checker.check(prompt)).unwrap();
    verdicts.found.iter().flat_map(|verdict| &verdict.findings).any(|finding| finding.rule == rule.name)
}

#[test]
fn each_rule_fires_on_its_examples_and_spares_its_near_misses() {
    let mut wrong = Vec::new();
    for rule in RULES {
        let off = RULES.iter().filter(|other| other.name != rule.name).map(|other| other.name.to_owned()).collect();
        let checker = Checker::new(&Config { rules: RuleSettings { off, weak: true }, ..Config::default() }).unwrap();
        assert!(!rule.fires.is_empty() && !rule.silent.is_empty(), "{} lacks examples", rule.name);
        let examples =
            rule.fires.iter().map(|example| (example, true)).chain(rule.silent.iter().map(|example| (example, false)));
        let failed = examples.filter(|&(example, expected)| fires(&checker, rule, example) != expected);
        wrong.extend(failed.map(|(example, expected)| {
            format!("{} must {}fire on\n{example}", rule.name, if expected { "" } else { "not " })
        }));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
