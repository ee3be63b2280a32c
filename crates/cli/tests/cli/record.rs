//! `obs record` and `obs hooks prune`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items, repository};

const PAYLOAD: &str = r#"{"session_id":"s1","hook_event_name":"UserPromptSubmit","prompt":"hello"}"#;

fn logs(obs: &Obs) -> PathBuf {
    obs.home.path().join(".local/share/obs/hooks")
}

fn lines(log: &Path) -> Vec<Value> {
    fs::read_to_string(log).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn record(obs: &Obs, payload: impl AsRef<[u8]>) {
    let ran = obs.pipe(&["record"], payload.as_ref());
    assert_eq!((ran.status, &*ran.stdout, &*ran.stderr), (0, "", ""));
}

#[test]
fn a_recorded_session_is_found_without_a_path() {
    let obs = Obs::new();
    let original = format!("{REFERENCE}/hooks.jsonl");
    for mut event in lines(&repository().join(&original)) {
        event.as_object_mut().unwrap().remove("ts");
        record(&obs, event.to_string());
    }
    let calls = |report: Value| -> Vec<_> {
        items(&report["prompts"][0]["events"]).map(|event| json!([event["tool_use_id"], event["outcome"]])).collect()
    };
    let expected = calls(obs.json(&["filter", &original]));
    assert_eq!(expected.len(), 10);
    assert_eq!(calls(obs.json(&["filter"])), expected);
}

#[test]
fn a_log_of_version_1_opens_whole() {
    let (obs, log) = (Obs::new(), "fixtures/log-version-1");
    let report = obs.json(&["list", log]);
    let prompt = &report["prompts"][0];
    assert_eq!(report["problems"], json!({}));
    assert_eq!(
        json!([prompt["ended"], prompt["tool_calls"], prompt["tool_errors"], prompt["git_branch"]]),
        json!(["completed", 4, 2, "main"])
    );
    assert!(prompt["wall_ms"].as_u64() > Some(1000));
}

#[test]
fn the_payload_is_kept_as_it_came_and_for_its_owner_alone() {
    let obs = Obs::new();
    let odd = r#"{"new":{"big":123456789012345678901234567890,"half":"\ud83d","f":1.50},"session_id":"s1"}"#;
    record(&obs, format!("{odd}\n"));
    record(&obs, "\u{feff}{\r\n  \"session_id\": \"s1\",\r\n  \"text\": \"a\\nb\"\r\n}\r\n");

    let log = logs(&obs).join("s1.jsonl");
    let text = fs::read_to_string(&log).unwrap();
    let [first, second] = text.lines().collect::<Vec<_>>()[..] else { panic!("{text}") };
    assert!(first.starts_with(r#"{"obs":1,"ts":""#) && first.ends_with(&format!(r#","payload":{odd}}}"#)), "{first}");
    let second: Value = serde_json::from_str(second).unwrap();
    assert_eq!(second["payload"], json!({"session_id": "s1", "text": "a\nb"}));
    assert_eq!(second["ts"].as_str().unwrap().len(), "2027-01-04T12:00:00.000Z".len());
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&log), mode(&logs(&obs))), (0o600, 0o700));
}

#[test]
fn trouble_is_status_1_and_never_on_stdout() {
    let obs = Obs::new();
    let file = obs.write("a-file", "");
    for (options, input, cause) in [
        (vec!["--bogus"], PAYLOAD, "the only option is"),
        (vec!["--log-dir"], PAYLOAD, "the only option is"),
        (vec!["--version", "x"], PAYLOAD, "the only option is"),
        (vec!["--log-dir", &file], PAYLOAD, "cannot write"),
        (vec![], "", "is empty"),
        (vec![], "{\"cut\":", "not a JSON object"),
        (vec![], "[1]", "not a JSON object"),
        (vec![], "{} {}", "not a JSON object"),
    ] {
        let ran = obs.pipe(&[&["record"], &options[..]].concat(), input.as_bytes());
        assert_eq!((ran.status, &*ran.stdout), (1, ""), "{options:?} {input}");
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
    }
    let kept: Vec<_> =
        lines(&logs(&obs).join("unknown-session.jsonl")).iter().map(|line| line["unparsed"].clone()).collect();
    assert_eq!(kept, ["{\"cut\":", "[1]", "{} {}"]);
}

#[test]
fn a_write_that_runs_out_of_room_costs_only_its_own_record() {
    let obs = Obs::new();
    record(&obs, PAYLOAD);
    let large = obs.write("large.json", json!({"session_id": "s1", "text": "x".repeat(100_000)}).to_string());
    let limited = Command::new("/bin/sh")
        .args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" record --log-dir "$1""#, env!("CARGO_BIN_EXE_obs")])
        .arg(logs(&obs))
        .env_clear()
        .stdin(File::open(large).unwrap())
        .output()
        .unwrap();
    assert_eq!((limited.status.code(), limited.stdout.len()), (Some(1), 0));
    record(&obs, r#"{"session_id":"s1","hook_event_name":"Stop","last_assistant_message":"bye"}"#);

    let log = fs::read_to_string(logs(&obs).join("s1.jsonl")).unwrap();
    let whole: Vec<_> = log.lines().map(|line| serde_json::from_str::<Value>(line).is_ok()).collect();
    assert_eq!(whole, [true, false, true]);
    let report = obs.json(&["list"]);
    assert_eq!(
        (&report["problems"]["skipped_lines"], &report["prompts"][0]["ended"]),
        (&json!(1), &json!("completed"))
    );
}

#[test]
fn many_writers_lose_and_mix_nothing() {
    let obs = Obs::new();
    let text =
        |writer: u64| (writer % 10).to_string().repeat(if writer.is_multiple_of(16) { 10_000_000 } else { 70_000 });
    let mut writers: Vec<_> =
        (0..64).map(|_| obs.command(&["record"]).stdin(Stdio::piped()).spawn().unwrap()).collect();
    let mut pipes: Vec<_> = writers.iter_mut().map(|writer| writer.stdin.take().unwrap()).collect();
    for (writer, pipe) in (0..).zip(&mut pipes) {
        write!(pipe, r#"{{"session_id":"s1","writer":{writer},"text":"{}"}}"#, text(writer)).unwrap();
    }
    // Each waits for the end of its input, so this sets them all off at once.
    drop(pipes);
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));

    let lines = lines(&logs(&obs).join("s1.jsonl"));
    let writer = |line: &Value| line["payload"]["writer"].as_u64().unwrap();
    assert!(lines.iter().all(|line| line["payload"]["text"] == text(writer(line))));
    assert_eq!((lines.len(), lines.iter().map(writer).collect::<BTreeSet<_>>().len()), (64, 64));
}

#[test]
fn nothing_leads_out_of_the_log_folder() {
    let obs = Obs::new();
    let outside = obs.write("outside.jsonl", "");
    let long = "x".repeat(5000);
    let ids = ["../../../../outside", outside.trim_end_matches(".jsonl"), "..", "a\0b", "a\\b", &long];
    ids.iter().for_each(|id| record(&obs, json!({"session_id": id}).to_string()));
    assert_eq!(logs(&obs).read_dir().unwrap().count(), ids.len());

    std::os::unix::fs::symlink(&outside, logs(&obs).join("s1.jsonl")).unwrap();
    assert_eq!(obs.pipe(&["record"], PAYLOAD.as_bytes()).status, 1);
    assert_eq!(fs::read_to_string(outside).unwrap(), "");
}

#[test]
fn only_a_session_start_notes_the_branch_and_commit() {
    let (obs, path) = (Obs::new(), std::env::var_os("PATH").unwrap());
    let git = |words: &str| {
        let mut git = Command::new("git");
        git.args(words.split(' ')).current_dir(obs.home.path()).env_clear().env("PATH", &path);
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    };
    git("init -b topic/x");
    git("-c user.name=obs -c user.email=obs@example.com commit --allow-empty -m start");
    for event in ["SessionStart", "Stop"] {
        let payload = json!({"session_id": "s1", "hook_event_name": event, "cwd": obs.home.path()});
        let input = File::open(obs.write("payload", payload.to_string())).unwrap();
        assert!(obs.command(&["record"]).env("PATH", &path).stdin(input).status().unwrap().success());
    }
    let noted: Vec<_> = lines(&logs(&obs).join("s1.jsonl")).iter().map(|line| line["git"].clone()).collect();
    assert_eq!(noted, [json!({"branch": "topic/x", "commit": git("rev-parse HEAD").trim()}), Value::Null]);
}

#[test]
fn pruning_removes_old_logs_of_obs_and_nothing_else() {
    let obs = Obs::new();
    let folder = logs(&obs);
    ["old", "new"].iter().for_each(|id| record(&obs, json!({"session_id": id}).to_string()));
    fs::write(folder.join("theirs.jsonl"), PAYLOAD).unwrap();
    fs::copy(folder.join("old.jsonl"), folder.join("saved.txt")).unwrap();
    std::os::unix::fs::symlink("saved.txt", folder.join("link.jsonl")).unwrap();
    for name in ["old.jsonl", "theirs.jsonl", "saved.txt"] {
        File::open(folder.join(name)).unwrap().set_modified(SystemTime::now() - Duration::from_hours(24 * 40)).unwrap();
    }
    let left = || folder.read_dir().unwrap().count();

    assert_eq!(obs.run(&["hooks", "prune"]).status, 2);
    assert!(obs.run(&["hooks", "prune", "--older-than", "30d", "--dry-run"]).stdout.contains("old.jsonl"));
    assert_eq!(left(), 5);
    assert!(obs.run(&["hooks", "prune", "--older-than", "30d"]).stdout.starts_with("Removed 1 log and kept 1"));
    assert_eq!((left(), folder.join("old.jsonl").exists()), (4, false));
}
