use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items, repository};

const ALL: &str = "fixtures/recordings";
const SECRET: &str = "ghp_Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNb";

fn export(obs: &Obs, args: &[&str]) -> String {
    let ran = obs.run(&[&["export", "--format"], args].concat());
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    ran.stdout
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn spans(requests: &str) -> Vec<Value> {
    let of = |request: &Value| items(&request["resourceSpans"][0]["scopeSpans"][0]["spans"]).cloned().collect();
    lines(requests).iter().flat_map::<Vec<_>, _>(of).collect()
}

fn attribute<'s>(span: &'s Value, key: &str) -> Option<&'s str> {
    items(&span["attributes"]).find(|it| it["key"] == key)?["value"].as_object()?.values().next()?.as_str()
}

/// A message list with `text` in every field.
fn run_with(obs: &Obs, text: &str) -> String {
    let call = json!({"type": "tool_use", "id": text, "name": text, "input": {"command": text}});
    let result = json!({"type": "tool_result", "tool_use_id": text, "content": text, "is_error": true});
    let turns = [json!(text), json!([call]), json!([result]), json!(text)].into_iter().enumerate();
    let messages = turns.map(|(index, content)| {
        let (role, time) = (["user", "assistant"][index % 2], 1_799_063_967 + index);
        json!({"role": role, "content": content, "timestamp": time})
    });
    obs.write("run.json", json!({"model": text, "messages": messages.collect::<Value>()}).to_string())
}

#[test]
fn tables_add_up_to_the_totals() {
    let obs = Obs::new();
    let totals = &obs.json(&["stats", "fixtures"])["totals"];
    let table = |name| lines(&export(&obs, &["jsonl", "--table", name, "fixtures"]));
    let sum = |rows: &[Value], key: &str| rows.iter().filter_map(|row| row[key].as_u64()).sum::<u64>();
    let (prompts, requests) = (table("prompts"), table("requests"));
    assert_eq!(totals["tool_calls"], table("calls").len());
    assert_eq!(totals["model_requests"], requests.len());
    for key in ["input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens"] {
        assert_eq!(totals[key], sum(&requests, key), "{key}");
        assert_eq!(totals[key], sum(&prompts, key), "{key}");
    }
}

#[test]
fn a_cell_is_never_a_formula() {
    let obs = Obs::new();
    for formula in ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\x1b[0m=1", "＝1", "=\"a\",\n=2"] {
        let run = run_with(&obs, formula);
        for table in ["prompts", "requests", "calls"] {
            let text = export(&obs, &["csv", "--payloads", "--table", table, &run]);
            let rows: Vec<_> = csv::Reader::from_reader(text.as_bytes()).into_records().map(Result::unwrap).collect();
            let mut cells = rows.iter().flatten();
            assert!(cells.clone().any(|cell| cell.starts_with('\'')), "{text}");
            assert!(cells.all(|cell| !cell.trim_start().starts_with(['=', '+', '-', '@', '＝'])), "{text}");
        }
    }
}

#[test]
fn every_format_masks_credentials_and_defuses_escapes() {
    let obs = Obs::new();
    let run = run_with(&obs, &format!("use {SECRET} \x1b[31m\u{9b}"));
    let mut formats = vec![vec!["otlp-json"], vec!["otlp-proto"], vec!["perfetto"]];
    for table in ["prompts", "requests", "calls"] {
        formats.extend(["csv", "jsonl"].map(|format| vec![format, "--payloads", "--table", table]));
    }
    for format in formats {
        let masked = export(&obs, &[&format[..], &[&run]].concat());
        assert!(masked.contains("[masked]") && !masked.contains("Zx9Qw8"), "{format:?}");
        assert!(!masked.contains("\x1b[31m") && !masked.contains('\u{9b}'), "{format:?}");
        assert!(export(&obs, &[&format[..], &[&run, "--show-secrets"]].concat()).contains(SECRET), "{format:?}");
    }
}

#[test]
fn spans_carry_waits_errors_and_usage() {
    let spans = spans(&export(&Obs::new(), &["otlp-json", "fixtures/recordings/permission", "-p", "5ff1e229"]));
    assert!(spans.iter().all(|span| span["traceId"] == "5ff1e229468946b686efdbfaf49b4d9f"));
    let parent = |span: &Value| spans.iter().find(|it| it["spanId"] == span["parentSpanId"]).unwrap();
    let waits: Vec<_> = spans.iter().filter(|span| span["name"] == "permission wait").map(parent).collect();
    assert!(waits.iter().all(|call| call["name"] == "execute_tool Bash"));
    let levels: Vec<_> = waits.iter().map(|call| attribute(call, "langfuse.observation.level")).collect();
    assert_eq!(levels, [None, Some("ERROR")]);
    assert_eq!(waits[1]["status"], json!({"message": "Keep the README.", "code": 2}));

    let details: Value =
        serde_json::from_str(attribute(&spans[1], "langfuse.observation.usage_details").unwrap()).unwrap();
    let count = |key| attribute(&spans[1], key).unwrap().parse::<u64>().unwrap();
    let total: u64 = details.as_object().unwrap().values().filter_map(Value::as_u64).sum();
    assert_eq!(total, count("gen_ai.usage.input_tokens") + count("gen_ai.usage.output_tokens"));
    assert!(attribute(&spans[1], "langfuse.observation.cost_details").is_some());
}

#[test]
fn ids_are_unique_and_survive_a_growing_session() {
    let obs = Obs::new();
    let ids = |path: &str| -> Vec<String> {
        let spans = spans(&export(&obs, &["otlp-json", path]));
        spans.iter().map(|span| format!("{}{}", span["traceId"], span["spanId"])).collect()
    };
    let all = ids("fixtures");
    let unique: BTreeSet<_> = all.iter().collect();
    assert_eq!(unique.len(), all.len());
    assert_eq!(export(&obs, &["otlp-json", ALL]), export(&obs, &["otlp-json", ALL]));

    let file = obs.json(&["list", REFERENCE])["prompts"][0]["file"].as_str().unwrap().to_owned();
    let whole = std::fs::read_to_string(repository().join(file)).unwrap();
    let half: Vec<_> = whole.lines().take(whole.lines().count() * 2 / 3).collect();
    let early = ids(&obs.write("early.jsonl", half.join("\n")));
    assert!(early.len() > 1 && early.iter().all(|id| unique.contains(id)));
}

#[test]
fn requests_stay_within_their_limit() {
    let obs = Obs::new();
    let small = export(&obs, &["otlp-json", ALL, "--max-request", "100000"]);
    assert!(small.lines().count() > 5 && small.lines().all(|request| request.len() <= 100_000));
    assert_eq!(spans(&small), spans(&export(&obs, &["otlp-json", ALL])));

    let huge = export(&obs, &["otlp-json", &run_with(&obs, &"\"週\" ".repeat(200_000))]);
    assert!(huge.len() < 4_000_000 && huge.contains("more bytes]"));
}

#[test]
fn a_prompt_without_times_says_so() {
    let (obs, run) = (Obs::new(), "fixtures/cases/lists-share-call-ids");
    for span in spans(&export(&obs, &["otlp-json", run])) {
        assert!(items(&span["attributes"]).any(|it| it["key"] == "obs.time_unknown"));
        assert!(span["startTimeUnixNano"] == span["endTimeUnixNano"] && span["endTimeUnixNano"] != "0");
    }
    let ran = obs.run(&["export", "--format", "perfetto", run]);
    assert!(ran.status == 2 && ran.stdout.is_empty() && ran.stderr.contains("no prompt has recorded times"));
}

#[test]
fn a_timeline_has_a_track_for_each_agent_and_its_slices_nest() {
    let obs = Obs::new();
    let events = |path| lines(&export(&obs, &["perfetto", path]).replace('\n', "")).remove(0)["traceEvents"].take();
    let agents = events("fixtures/recordings/subagents");
    let names = items(&agents).filter(|it| it["name"] == "thread_name").filter_map(|it| it["args"]["name"].as_str());
    assert_eq!(
        names.filter(|name| !name.contains("parallel")).collect::<Vec<_>>(),
        ["main agent", "#4 agent general-purpose", "#11 agent general-purpose", "#16 agent general-purpose"]
    );
    let mut tracks = BTreeMap::<u64, Vec<(u64, u64)>>::new();
    for slice in items(&events("fixtures")).filter(|it| it["ph"] == "X") {
        let [tid, ts, dur] = ["tid", "ts", "dur"].map(|key| slice[key].as_u64().unwrap());
        let earlier = tracks.entry(tid).or_default();
        assert!(earlier.iter().all(|&(start, end)| end <= ts || start <= ts && ts + dur <= end), "{slice}");
        earlier.push((ts, ts + dur));
    }
    assert!(tracks.len() > 40);
}

#[test]
fn a_folder_gets_every_table_and_an_input_is_never_overwritten() {
    let obs = Obs::new();
    let (run, home) = (run_with(&obs, "hello"), obs.home.path().to_str().unwrap());
    for _ in 0..2 {
        export(&obs, &["jsonl", home, "-o", &format!("{home}/tables/")]);
        for format in ["otlp-json", "otlp-proto", "perfetto", "csv"] {
            export(&obs, &[format, home, "-o", &format!("{home}/{format}")]);
        }
    }
    assert_eq!(std::fs::read_dir(obs.home.path().join("tables")).unwrap().count(), 4);

    let before = std::fs::read(&run).unwrap();
    let ran = obs.run(&["export", "--format", "csv", home, "-o", &run]);
    assert!(ran.status == 2 && ran.stderr.contains("holds a trace"), "{}", ran.stderr);
    assert_eq!(std::fs::read(&run).unwrap(), before);
}
