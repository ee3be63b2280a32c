//! Input that is huge, tangled or changing ends in an answer or a message. `benches/limits.py` tries the largest.

use std::fs::File;
use std::io::Write;

use obstrace_core::{Problem, Selection, Traces};
use serde_json::{Value, json};

use crate::support::{Obs, items};

fn line(uuid: &str, parent: Option<&str>, role: &str, content: Value) -> Value {
    let message = json!({"role": role, "id": uuid, "content": content});
    json!({"type": role, "uuid": uuid, "parentUuid": parent, "sessionId": "s", "message": message})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!([{"type": "tool_use", "id": id, "name": name, "input": input}])
}

fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// A prompt with one call. `INPUT` and `OUTPUT` are there to be replaced.
fn transcript() -> String {
    jsonl(&[
        line("1", None, "user", json!("Save it")),
        line("2", Some("1"), "assistant", call("t", "save", json!({"rows": "INPUT"}))),
        line("3", Some("2"), "user", json!([{"type": "tool_result", "tool_use_id": "t", "content": "OUTPUT"}])),
        line("4", Some("3"), "assistant", json!("Saved.")),
    ])
}

fn calls_and_skips(obs: &Obs, path: &str) -> [Value; 2] {
    let totals = &obs.json(&["stats", path])["totals"];
    [totals["tool_calls"].clone(), totals["skipped_lines"].clone()]
}

#[test]
fn a_line_of_100_mb_is_read() {
    let obs = Obs::new();
    let path = obs.write("long.jsonl", transcript().replace("OUTPUT", &"0123456789".repeat(10_000_000)));
    assert_eq!(calls_and_skips(&obs, &path), [1, 0]);
}

#[test]
fn a_line_past_the_limit_is_refused_before_it_is_loaded() {
    let obs = Obs::new();
    let path = obs.write("endless.jsonl", transcript());
    File::options().write(true).open(&path).unwrap().set_len(300_000_000).unwrap();
    let ran = obs.run(&["list", &path]);
    assert_eq!((ran.status, ran.stderr.contains("endless.jsonl: a line")), (2, true), "{}", ran.stderr);
}

#[test]
fn a_payload_that_is_too_deep_or_too_wide_stays_text() {
    let obs = Obs::new();
    for rows in ["[".repeat(100_000) + &"]".repeat(100_000), format!("[{}1]", "1,".repeat(1_100_000))] {
        let path = obs.write("rows.jsonl", transcript().replace("\"INPUT\"", &rows));
        let filtered = obs.json(&["filter", &path]);
        assert!(filtered["prompts"][0]["events"][2]["input"] == format!("{{\"rows\":{rows}}}"));
    }
}

/// Each of these once took time in the square of its length, and would not end here.
#[test]
fn records_that_never_close_cost_only_themselves() {
    let obs = Obs::new();
    for (opening, skips) in [("{\"a\":", 1), ("{\"a\":\n", 50_000), ("{\"a\":[\"\\ud83d\",\n", 50_000)] {
        let path = obs.write("open.jsonl", transcript() + &opening.repeat(50_000));
        assert_eq!(calls_and_skips(&obs, &path), [1, skips]);
    }
}

#[test]
fn cycles_of_parents_and_of_subagents_lose_no_call() {
    let obs = Obs::new();
    let in_agent = |agent: &str, spawns: &str| {
        let mut lines = [
            line(&format!("{agent}1"), None, "assistant", call(agent, "Agent", json!({}))),
            line(&format!("{agent}2"), None, "user", json!([{"type": "tool_result", "tool_use_id": agent}])),
        ];
        for line in &mut lines {
            (line["agentId"], line["isSidechain"]) = (json!(agent), json!(true));
            line["toolUseResult"] = json!({"agentId": spawns});
        }
        jsonl(&lines)
    };
    let looped = transcript().replace(r#""parentUuid":null"#, r#""parentUuid":"4""#);
    let own_parent = jsonl(&[line("5", Some("5"), "assistant", call("u", "save", json!({})))]);
    let text = [looped, own_parent, in_agent("a", "b"), in_agent("b", "a"), in_agent("c", "c")].concat();
    let path = obs.write("cycles.jsonl", text);
    assert_eq!(calls_and_skips(&obs, &path), [5, 0]);
    assert_eq!(obs.json(&["diverge", &path])["problems"]["agents_without_call"], 2);
}

#[cfg(unix)]
#[test]
fn loops_dangling_links_and_pipes_in_a_folder_cost_nothing_else() {
    use std::os::unix::fs::symlink;
    let obs = Obs::new();
    obs.write("runs/0/agent-a.jsonl", transcript().replace(r#""sessionId""#, r#""isSidechain":true,"sessionId""#));
    let runs = obs.home.path().join("runs");
    (0..14).for_each(|folder| std::fs::create_dir_all(runs.join(folder.to_string())).unwrap());
    for (from, to) in (0..14).flat_map(|from| (0..14).map(move |to| (from, to))) {
        symlink(runs.join(to.to_string()), runs.join(format!("{from}/to-{to}"))).unwrap();
    }
    symlink("itself", runs.join("itself")).unwrap();
    symlink("nowhere", runs.join("dangling.jsonl")).unwrap();
    let pipes = [runs.join("pipe.jsonl"), runs.join("0/agent-a.meta.json")];
    assert!(std::process::Command::new("mkfifo").args(pipes).status().unwrap().success());
    let stats = obs.json(&["stats", runs.to_str().unwrap()]);
    assert_eq!(stats["totals"]["tool_calls"], 1);
    assert!(stats["problems"]["unreadable_files"].as_u64() >= Some(2));
    assert!(items(&stats["problem_details"]).any(|detail| detail["cause"] == "a symlink loop"));
}

#[test]
fn files_that_vanish_shrink_or_grow_after_they_are_found_are_reported() {
    let obs = Obs::new();
    let hook = |session: &str| json!({"session_id": session, "hook_event_name": "PostToolUse", "tool_name": "Read"});
    let vanishing = obs.write("vanishing.jsonl", jsonl(&[hook("a")]));
    let shrinking = obs.write("shrinking.jsonl", jsonl(&[hook("b"), hook("c")]));
    let growing = obs.write("growing.jsonl", transcript());
    let traces = Traces::open([&vanishing, &shrinking, &growing], Selection::default()).unwrap();
    std::fs::remove_file(vanishing).unwrap();
    std::fs::write(shrinking, jsonl(&[hook("b")])).unwrap();
    File::options().append(true).open(growing).unwrap().write_all(br#"{"type":"assis"#).unwrap();

    let scan = traces.map(|prompt| prompt.session_id.clone().unwrap()).unwrap();
    assert_eq!(scan.found, ["s", "b"]);
    assert_eq!([Problem::UnreadableFiles, Problem::SkippedLines].map(|problem| scan.problems.count(problem)), [2, 1]);
    assert!(scan.problems.details().iter().any(|detail| detail.cause.contains("shrank")));
}
