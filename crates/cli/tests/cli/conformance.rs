//! Holds obs against `fixtures/expected`: what was scripted for each recording, and the right answer for each case.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items, repository};

struct Fixture {
    folder: String,
    expected: Value,
}

impl Fixture {
    fn with(key: &str) -> Vec<Self> {
        let load = |file: std::io::Result<std::fs::DirEntry>| {
            let path = file.unwrap().path();
            let name = path.file_stem().unwrap().to_str().unwrap();
            let folders =
                ["fixtures/recordings", "fixtures/cases", "fixtures"].map(|parent| format!("{parent}/{name}"));
            let folder = folders.into_iter().find(|folder| repository().join(folder).exists()).unwrap();
            Self { folder, expected: serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap() }
        };
        let all = std::fs::read_dir(repository().join("fixtures/expected")).unwrap().map(load);
        let fixtures: Vec<_> = all.filter(|fixture| fixture.expected.get(key).is_some()).collect();
        assert!(!fixtures.is_empty());
        fixtures
    }

    /// One of a recording's sources, or all of a case.
    fn source(&self, name: &str) -> String {
        let path = format!("{}/{name}", self.folder);
        if repository().join(&path).exists() { path } else { self.folder.clone() }
    }
}

#[test]
fn totals_count_everything_once() {
    for fixture in Fixture::with("totals") {
        let totals = &Obs::new().json(&["stats", &fixture.source("projects")])["totals"];
        for (key, expected) in fixture.expected["totals"].as_object().unwrap() {
            assert_eq!(&totals[key], expected, "{key} of {}", fixture.folder);
        }
    }
}

fn places_of_calls(path: &str) -> Value {
    let mut places = BTreeMap::new();
    for prompt in items(&Obs::new().json(&["filter", path])["prompts"]) {
        let parent = |event: &&Value| prompt["events"].get(event["parent"].as_u64()? as usize - 1);
        for call in items(&prompt["events"]).filter(|event| event["type"] == "tool") {
            let under = std::iter::successors(parent(&call), parent).find(|event| event["type"] == "tool");
            let place = json!({"prompt_id": prompt["prompt_id"], "under": under.map(|event| &event["tool_use_id"])});
            assert!(
                places.insert(call["tool_use_id"].as_str().unwrap().to_owned(), place).is_none(),
                "{call} twice in {path}"
            );
        }
    }
    json!(places)
}

#[test]
fn each_call_stands_once_below_what_caused_it() {
    for fixture in Fixture::with("calls") {
        for path in [fixture.source("projects"), fixture.folder.clone()] {
            assert_eq!(places_of_calls(&path), fixture.expected["calls"], "{path}");
        }
    }
}

#[test]
fn any_one_source_gives_the_same_tree_of_calls() {
    for fixture in Fixture::with("calls")
        .iter()
        .filter(|fixture| fixture.folder.contains("subagent") || fixture.folder == REFERENCE)
    {
        for path in [fixture.source("hooks.jsonl"), fixture.source("otel-logs.jsonl")] {
            assert_eq!(places_of_calls(&path), fixture.expected["calls"], "{path}");
        }
    }
}

#[test]
fn sources_without_ids_are_joined_by_order_and_content() {
    for name in ["clean-fix-1.0.128", "clean-fix-2.0.77", "clean-fix-2.1.100"] {
        let folder = format!("fixtures/recordings/{name}");
        let totals = |path: &str| Obs::new().json(&["stats", path])["totals"].clone();
        let (joined, alone) = (totals(&folder), totals(&format!("{folder}/projects")));
        for key in ["prompts", "tool_calls", "inferred_responses"] {
            assert_eq!(joined[key], alone[key], "{key} of {name}");
        }
    }
}

#[test]
fn durations_add_up_and_match_the_script() {
    for fixture in Fixture::with("ms") {
        let report = Obs::new().json(&["durations", &fixture.folder]);
        for prompt in items(&report["prompts"]) {
            let parts = prompt["breakdown_ms"].as_object().unwrap().values().filter_map(Value::as_u64);
            assert_eq!(Some(parts.sum()), prompt["wall_ms"].as_u64());
        }
        for (part, scripted) in fixture.expected["ms"].as_object().unwrap() {
            let (took, scripted) =
                (report["totals"]["breakdown_ms"][part].as_u64().unwrap(), scripted.as_u64().unwrap());
            assert!(
                took.abs_diff(scripted) <= scripted / 20 + 300,
                "{part} of {} took {took}, not {scripted}",
                fixture.folder
            );
        }
    }
}

#[test]
fn each_source_gives_the_scripted_first_divergence() {
    for fixture in Fixture::with("first") {
        let hooks = fixture.expected.get("calls").map(|_| fixture.source("hooks.jsonl"));
        for path in [fixture.source("projects"), fixture.folder.clone()].into_iter().chain(hooks) {
            let report = Obs::new().json(&["diverge", &path]);
            let firsts = items(&report["prompts"]).map(|prompt| &prompt["first"]).filter(|first| !first.is_null());
            let firsts: Vec<_> =
                firsts.map(|first| json!({"kind": first["kind"], "tool_use_id": first["tool_use_id"]})).collect();
            assert_eq!(
                firsts,
                Some(fixture.expected["first"].clone()).filter(|first| !first.is_null()).as_slice(),
                "{path}"
            );
            for call in items(&fixture.expected["recovered"]) {
                let mut findings = items(&report["prompts"]).flat_map(|prompt| items(&prompt["findings"]));
                assert!(
                    findings.any(|finding| &finding["tool_use_id"] == call && finding["status"] == "recovered"),
                    "{path}"
                );
            }
        }
    }
}
