//! The same run, however it was saved or handed over.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, repository};

fn hook_log() -> String {
    std::fs::read_to_string(repository().join(REFERENCE).join("hooks.jsonl")).unwrap()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_way_to_save_a_hook_log_gives_the_same_durations() {
    let (obs, log) = (Obs::new(), hook_log());
    let events: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let wrapped = |event: &Value| json!({"timestamp": event["ts"], "hook": event["hook_event_name"], "payload": event});
    let variants: [(&str, Vec<u8>); 5] = [
        ("log.gz", gzip(&log)),
        ("array.json", format!("{:#}", json!(events)).into()),
        ("indented.log", events.iter().map(|event| format!("{event:#}\r\n")).collect::<String>().into()),
        ("wrapped", events.iter().map(|event| format!("{}\n", wrapped(event))).collect::<String>().into()),
        ("powershell.txt", format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ];
    let expected = obs.json(&["durations", &obs.write("plain.jsonl", &log)])["prompts"].clone();
    assert!(expected[0]["breakdown_ms"]["model"].as_u64() > Some(13_000));
    for (name, content) in variants {
        assert_eq!(obs.json(&["durations", &obs.write(name, &content)])["prompts"], expected, "{name}");
        let piped: Value =
            serde_json::from_str(&obs.pipe(&["durations", "-", "--format", "json"], &content).stdout).unwrap();
        assert_eq!(piped["prompts"], expected, "{name} on stdin");
    }
}

#[test]
fn sessions_in_one_log_are_told_apart() {
    let obs = Obs::new();
    let other = std::fs::read_to_string(repository().join("fixtures/recordings/mcp-tool/hooks.jsonl")).unwrap();
    let log = hook_log();
    let mixed: String = log.lines().zip(other.lines()).map(|(a, b)| format!("{a}\n{b}\n")).collect();
    let report = obs.json(&["list", &obs.write("mixed.jsonl", mixed)]);
    assert_eq!([&report["prompts"][0]["tool_calls"], &report["prompts"][1]["tool_calls"]], [4, 4]);
}

#[test]
fn half_a_last_line_is_reported_with_its_place() {
    let (obs, log) = (Obs::new(), hook_log());
    let ran = obs.run(&["list", &obs.write("cut.jsonl", &log[..log.len() - 20])]);
    assert_eq!(ran.status, 0);
    assert!(
        ran.stderr.contains(&format!("cut.jsonl:{}: the file ends inside this record", log.lines().count())),
        "{}",
        ran.stderr
    );
}

#[test]
fn trouble_says_what_to_do() {
    let obs = Obs::new();
    for (args, words) in [
        (vec!["list"], "no trace in"),
        (vec!["list", "missing"], "cannot read missing"),
        (vec!["list", "Cargo.toml"], "no trace in Cargo.toml"),
        (vec!["filter", "-p", "zz", REFERENCE], "`obs list` shows"),
        (vec!["filter", "-p", "3", "fixtures/recordings/multi-turn"], "3f75b3de"),
    ] {
        let ran = obs.run(&args);
        assert_eq!((ran.status, ran.stderr.contains(words)), (2, true), "{args:?}: {}", ran.stderr);
    }
}

#[test]
fn a_run_without_ids_keeps_its_own_wherever_and_however_it_is_saved() {
    let obs = Obs::new();
    let id = |name: &str, text: String| obs.json(&["list", &obs.write(name, text)])["prompts"][0]["prompt_id"].clone();
    let stream = |words| json!([{"type": "assistant", "message": {"content": words}}]);
    assert_eq!(id("a.json", stream("one").to_string()), id("b.json", format!("{:#}", stream("one"))));
    assert_ne!(id("a.json", stream("one").to_string()), id("a.json", stream("two").to_string()));

    let (words, calls) = (r#""content": "Looking.""#, r#""tool_calls": [{"function": {"name": "look"}}]"#);
    let list = |a, b| format!(r#"[{{"role": "User", "content": "Go"}}, {{"role": "assistant", {a}, {b}}}]"#);
    assert!(id("c.json", list(words, calls)).is_string());
    assert_eq!(id("c.json", list(words, calls)), id("c.json", list(calls, words)));
}

#[test]
fn the_nan_that_python_writes_costs_nothing() {
    let obs = Obs::new();
    let call = r#"{"type": "tool_use", "name": "plot", "input": {"y": [NaN, -Infinity, 2], "label": "NaN"}}"#;
    let list = format!(r#"{{"reward": NaN, "messages": [{{"role": "assistant", "content": [{call}]}}]}}"#);
    let filtered = obs.json(&["filter", &obs.write("run.json", list)]);
    assert_eq!(filtered["prompts"][0]["events"][2]["input"], json!({"y": [null, null, 2], "label": "NaN"}));
    assert_eq!(filtered["problems"], json!({}));
}

#[test]
fn a_content_block_of_an_unknown_type_is_counted() {
    let obs = Obs::new();
    let content = json!([{"type": "text", "text": "Look"}, {"type": "image"}, {"type": "hologram"}]);
    let message = json!({"role": "user", "content": content});
    let line = json!({"type": "user", "uuid": "1", "parentUuid": null, "sessionId": "s", "message": message});
    for (name, trace) in [("run.json", json!([message])), ("session.jsonl", line)] {
        let listed = obs.json(&["list", &obs.write(name, trace.to_string())]);
        assert_eq!(listed["problems"]["unknown_fields"], 1, "{name}");
    }
}

#[test]
fn settings_are_read_as_windows_saves_them() {
    let (obs, settings) = (Obs::new(), "\u{feff}[prices.claude-opus-5-6]\r\ninput = 0\r\noutput = 1e6\r\n");
    let run =
        json!([{"role": "assistant", "model": "claude-opus-5-6", "content": "Hi", "usage": {"output_tokens": 7}}]);
    let run = obs.write("run.json", run.to_string());
    for content in [settings.into(), settings.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        assert_eq!(obs.json(&["stats", "--config", &obs.write("obs.toml", content), &run])["totals"]["cost_usd"], 7.0);
    }
}

#[test]
fn an_id_given_as_a_path_points_to_the_option() {
    let ran = Obs::new().run(&["diverge", "ba7a417b", REFERENCE]);
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("`--prompt-id ba7a417b`"), "{}", ran.stderr);
}

#[test]
fn a_stream_whose_result_names_no_session_is_one_run() {
    let stream = json!([
        {"type": "system", "subtype": "init", "session_id": "s"},
        {"type": "assistant", "session_id": "s", "message": {"id": "m", "content": [{"type": "text", "text": "Hi."}]}},
        {"type": "result", "subtype": "success", "result": "Hi."},
    ]);
    let obs = Obs::new();
    let prompts = obs.json(&["list", &obs.write("execution.json", stream.to_string())])["prompts"].clone();
    assert_eq!((prompts.as_array().unwrap().len(), &prompts[0]["ended"]), (1, &json!("completed")));
}

#[test]
fn a_second_log_of_a_session_adds_no_events() {
    let events = |paths: &[&str]| {
        Obs::new().json(&[&["filter"], paths].concat())["prompts"][0]["events"].as_array().unwrap().len()
    };
    assert_eq!(events(&[REFERENCE, "fixtures/cases/hook-json-array"]), events(&[REFERENCE]));
}
