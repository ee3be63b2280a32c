//! `obs resume`. `tests/real_client` has the real client go on from its copies.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items, repository};

const PROJECT: &str = ".claude/projects/-home-dev-shop";

/// A home whose Claude Code folder holds the transcripts of a recording.
fn home_with(recording: &str) -> Obs {
    let obs = Obs::new();
    let folder = repository().join(recording).join("projects/-home-dev-shop");
    for file in folder.read_dir().unwrap().flatten().filter(|file| file.path().is_file()) {
        obs.write(&format!("{PROJECT}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    obs
}

fn resume(obs: &Obs, prompt: &str, options: &[&str]) -> Value {
    obs.json(&[&["resume", "--prompt-id", prompt], options].concat())
}

fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap().into()
}

fn lines(file: &Path) -> Vec<Value> {
    fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn ids(lines: &[Value], kind: &str, key: &str) -> BTreeSet<String> {
    let blocks = lines.iter().flat_map(|line| items(&line["message"]["content"]));
    blocks.filter(|block| block["type"] == kind).map(|block| block[key].as_str().unwrap().to_owned()).collect()
}

/// Checks what the client needs of any copy, and gives the ids of its calls.
#[track_caller]
fn calls_of(copy: &Value) -> BTreeSet<String> {
    let lines = lines(&path(&copy["file"]));
    let calls = ids(&lines, "tool_use", "id");
    assert_eq!(calls, ids(&lines, "tool_result", "tool_use_id"));
    let parent = |line: &Value| lines.iter().find(|parent| parent["uuid"] == line["parentUuid"]);
    for line in &lines {
        assert_eq!(line["sessionId"], copy["session_id"]);
        assert!(line["parentUuid"].is_null() || parent(line).is_some());
    }
    calls
}

/// Appends what a client does that goes on with a prompt, or without one, and answers at once.
fn go_on(copy: &Value, prompt: Option<&str>) {
    let (file, session) = (path(&copy["file"]), copy["session_id"].as_str().unwrap());
    let mut all = lines(&file);
    let answer = json!({"id": format!("msg-{session}"), "role": "assistant", "model": "m", "stop_reason": "end_turn",
        "content": [{"type": "text", "text": "It is empty."}], "usage": {"input_tokens": 0, "output_tokens": 7}});
    let asked =
        prompt.map(|id| json!({"type": "user", "promptId": id, "message": {"role": "user", "content": "Continue."}}));
    for mut line in asked.into_iter().chain([json!({"type": "assistant", "message": answer})]) {
        line["parentUuid"] = all.last().unwrap()["uuid"].clone();
        line["uuid"] = json!(format!("{session}-{}", all.len()));
        (line["sessionId"], line["timestamp"]) = (json!(session), json!(jiff::Timestamp::now()));
        all.push(line);
    }
    fs::write(file, all.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
}

#[test]
fn the_copy_ends_just_before_the_first_divergence() {
    let obs = home_with(REFERENCE);
    let original = path(&obs.json(&["list"])["prompts"][0]["file"]);
    let before = fs::read(&original).unwrap();
    let report = resume(&obs, "last", &[]);
    let copy = &report["copies"][0];
    let id = copy["session_id"].as_str().unwrap();

    assert_eq!(report["after"], 3);
    assert_eq!(calls_of(copy), ["toolu_01vBuLIqq6KNaQUDE2YUaQjV".to_owned()].into());
    assert_eq!(copy["command"], format!("cd /home/dev/shop && claude --resume {id}"));
    assert_eq!(path(&copy["file"]), original.canonicalize().unwrap().with_file_name(format!("{id}.jsonl")));
    assert_eq!(fs::read(&original).unwrap(), before);
}

#[test]
fn every_cut_of_every_shape_is_whole_and_changes_no_total() {
    for recording in
        ["parallel-tools", "interrupt", "compaction-auto", "multi-turn", "tui", "resume-at", "clean-fix-2.0.77"]
    {
        let obs = home_with(&format!("fixtures/recordings/{recording}"));
        let state = || (obs.json(&["stats"])["totals"].take(), obs.json(&["list"])["prompts"].take());
        let before = state();
        let typed = items(&before.1).filter(|prompt| prompt["origin"] == "typed");
        for id in typed.map(|prompt| prompt["prompt_id"].as_str().unwrap()) {
            let events = obs.json(&["filter", "--prompt-id", id])["prompts"][0]["events"].take();
            let mut copies = Vec::new();
            // A cut at a response is the same as one at its last call.
            for cut in items(&events).filter(|event| event["type"] != "model" || event["n"] == 2) {
                let report = resume(&obs, id, &["--after", &cut["n"].to_string()]);
                let kept = calls_of(&report["copies"][0]);
                for call in items(&events).filter(|event| event["type"] == "tool") {
                    let is_kept = kept.contains(call["tool_use_id"].as_str().unwrap());
                    assert_eq!(
                        is_kept,
                        call["n"].as_u64() <= report["after"].as_u64(),
                        "{recording} {id} {}",
                        cut["n"]
                    );
                }
                copies.push(path(&report["copies"][0]["file"]));
            }
            assert_eq!(state(), before, "{recording} {id}");
            copies.iter().for_each(|copy| fs::remove_file(copy).unwrap());
        }
    }
}

#[test]
fn parallel_calls_become_one_chain_and_a_rewind_stays_a_branch() {
    let branches = |recording, after| {
        let obs = home_with(recording);
        let lines = lines(&path(&resume(&obs, "last", &["--after", after])["copies"][0]["file"]));
        lines.windows(2).filter(|pair| pair[1]["parentUuid"] != pair[0]["uuid"]).count()
    };
    assert_eq!(branches("fixtures/recordings/parallel-tools", "17"), 0);
    assert_eq!(branches("fixtures/recordings/tui", "2"), 1);
}

#[test]
fn retries_and_their_own_copies_add_only_what_they_did() {
    let obs = home_with(REFERENCE);
    let (totals, listed) = (obs.json(&["stats"])["totals"].take(), obs.json(&["list"])["prompts"][0].take());
    let copies = resume(&obs, "last", &["--after", "3", "--times", "4"])["copies"].take();
    go_on(&copies[0], Some("retry-a"));
    go_on(&copies[1], Some("retry-b"));
    go_on(&copies[2], None);
    resume(&obs, "retry-b", &["--after", "2"]);
    go_on(&resume(&obs, "retry-a", &["--after", "1"])["copies"][0], Some("retry-c"));

    let after = obs.json(&["stats"])["totals"].take();
    let grown = ["prompts", "model_requests", "tool_calls", "input_tokens", "output_tokens"]
        .map(|key| after[key].as_u64().unwrap() - totals[key].as_u64().unwrap());
    assert_eq!(grown, [3, 4, 0, 0, 28]);
    let prompts = obs.json(&["list"])["prompts"].take();
    let find = |id: &Value| items(&prompts).find(|prompt| prompt["prompt_id"] == *id).unwrap();
    assert_eq!(find(&listed["prompt_id"]), &listed);
    assert_eq!(find(&json!("retry-a"))["session_id"], copies[0]["session_id"]);
    assert_eq!(find(&json!("retry-b"))["session_id"], copies[1]["session_id"]);
}

#[test]
fn a_call_without_a_result_is_not_kept() {
    let obs = home_with(REFERENCE);
    let original = path(&obs.json(&["list"])["prompts"][0]["file"]);
    let text = fs::read_to_string(&original).unwrap();
    let is_lost = |line: &&str| line.contains(r#""tool_use_id":"toolu_01t2lg7xRP4oYTGybcJFIQBg""#);
    let damaged: String = text.lines().filter(|line| !is_lost(line)).map(|line| format!("{line}\r\n")).collect();
    fs::write(&original, format!("\u{feff}{damaged}")).unwrap();

    let at_the_call = resume(&obs, "last", &["--after", "5"]);
    assert_eq!((&at_the_call["after"], calls_of(&at_the_call["copies"][0]).len()), (&json!(3), 1));
    let past_it = resume(&obs, "last", &["--after", "7"]);
    assert_eq!((&past_it["unanswered_calls"], calls_of(&past_it["copies"][0]).len()), (&json!(1), 2));
}

#[test]
fn a_hook_log_leads_to_its_transcript() {
    for recording in [REFERENCE, "fixtures/recordings/clean-fix-2.0.77"] {
        let obs = home_with(recording);
        let log = fs::read_to_string(repository().join(recording).join("hooks.jsonl")).unwrap();
        let log =
            obs.write("log.jsonl", log.replace("/home/dev/.claude", &format!("{}/.claude", obs.home.path().display())));
        assert_eq!(calls_of(&resume(&obs, "last", &["--after", "5", &log])["copies"][0]).len(), 2, "{recording}");
    }
}

#[test]
fn a_transcript_from_elsewhere_is_copied_to_where_the_client_looks() {
    let obs = Obs::new();
    let copy = resume(&obs, "last", &["--after", "3", REFERENCE])["copies"][0].take();
    assert_eq!(path(&copy["file"]).parent().unwrap(), obs.home.path().join(PROJECT));
    let folder = format!("{}/my tries", obs.home.path().display());
    let copy = resume(&obs, "last", &["--after", "3", REFERENCE, "--out-dir", &folder])["copies"][0].take();
    assert!(copy["command"].as_str().unwrap().ends_with(&format!("--resume '{}'", copy["file"].as_str().unwrap())));
}

#[test]
fn files_that_changed_after_the_cut_are_listed() {
    let obs = home_with("fixtures/recordings/clean-fix");
    let changed = |after| -> Vec<_> {
        items(&resume(&obs, "last", &["--after", after])["changed_files"])
            .map(|file| json!([file["path"], file["deleted"]]))
            .collect()
    };
    assert_eq!(changed("3"), [json!(["/home/dev/shop/cart.py", false])]);
    assert_eq!(changed("5"), [] as [Value; 0]);

    let original = path(&obs.json(&["list"])["prompts"][0]["file"]);
    let text = fs::read_to_string(&original).unwrap();
    fs::write(&original, text.replace("python3 -m unittest test_cart", "echo x > out.txt && rm README.md")).unwrap();
    assert_eq!(changed("5"), [json!(["/home/dev/shop/README.md", true]), json!(["/home/dev/shop/out.txt", false])]);
}

#[test]
fn trouble_says_what_to_do_and_writes_nothing() {
    let (obs, log) = (Obs::new(), format!("{REFERENCE}/otel-logs.jsonl"));
    for (args, words) in [
        (vec![REFERENCE], "--prompt-id"),
        (vec!["-p", "last", "fixtures/recordings/clean-fix"], "--after N"),
        (vec!["-p", "last", "--after", "11", REFERENCE], "#1 to #10"),
        (vec!["-p", "last", "--after", "0", REFERENCE], "#1 to #10"),
        (vec!["-p", "last", "--after", "3", &log], "transcript"),
    ] {
        let ran = obs.run(&[&["resume"], &args[..]].concat());
        assert_eq!((ran.status, ran.stderr.contains(words)), (2, true), "{args:?}: {}", ran.stderr);
    }
    assert_eq!(obs.home.path().read_dir().unwrap().count(), 0);
}
