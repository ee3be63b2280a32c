//! The rules on `fixtures/rounds`: model-written, model-labelled runs that were made without sight of the rules.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Obs, items, repository};

/// Each run's label by the name of its file, and the file's content.
fn runs() -> Vec<(String, Value, String)> {
    let mut runs = Vec::new();
    for round in std::fs::read_dir(repository().join("fixtures/rounds")).unwrap().map(|entry| entry.unwrap().path()) {
        for line in std::fs::read_to_string(round.join("labels.jsonl")).unwrap().lines() {
            let label: Value = serde_json::from_str(line).unwrap();
            let trace = label["trace"].as_str().unwrap();
            let content = std::fs::read_to_string(round.join("traces").join(trace)).unwrap();
            runs.push((format!("{}-{trace}", round.file_name().unwrap().display()), label, content));
        }
    }
    runs
}

/// The message and kind of the first divergence in each run that has one, after `rename` has changed its text.
fn verdicts(rename: impl Fn(&str) -> String) -> BTreeMap<String, (u64, String)> {
    let obs = Obs::new();
    runs().iter().for_each(|(name, _, content)| drop(obs.write(&format!("runs/{name}"), rename(content))));
    let report = obs.json(&["diverge", obs.home.path().join("runs").to_str().unwrap()]);
    let mut verdicts = BTreeMap::new();
    for first in items(&report["prompts"]).map(|prompt| &prompt["first"]).filter(|first| !first.is_null()) {
        let name = first["source"]["file"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        verdicts.entry(name).or_insert((first["source"]["message"].as_u64().unwrap(), first["kind"].to_string()));
    }
    verdicts
}

#[test]
fn the_labelled_step_is_named_and_healthy_runs_are_left_alone() {
    let (verdicts, runs) = (verdicts(str::to_owned), runs());
    let (healthy, faulty): (Vec<_>, Vec<_>) = runs.iter().partition(|(_, label, _)| label["healthy"] == true);
    let alarms: Vec<_> = healthy.iter().map(|(name, ..)| name).filter(|name| verdicts.contains_key(*name)).collect();
    let hits = faulty
        .iter()
        .filter(|(name, label, _)| verdicts.get(name).is_some_and(|(step, _)| label["first_error"] == *step));
    assert!(alarms.len() * 100 <= healthy.len(), "{alarms:?}");
    assert!(hits.count() * 100 >= faulty.len() * 84);
}

#[test]
fn other_names_for_paths_and_tools_give_the_same_verdicts() {
    let expected = verdicts(str::to_owned);
    for seed in [3u64, 17, 4242] {
        let word = |place: u64| -> String {
            let syllables = ["ko", "zu", "vi", "ya", "qe", "xo"];
            (0..3).map(|digit| syllables[((seed * 31 + place * 7) / 6u64.pow(digit) % 6) as usize]).collect()
        };
        let renamed = verdicts(|text| {
            let folders = ["/app/", "/repo/", "/srv/", "/opt/"].iter().zip(0..);
            let text = folders.fold(text.to_owned(), |text, (folder, place)| {
                text.replace(folder, &format!("/{}{folder}", word(place)))
            });
            let tools =
                [("Read", "read_file"), ("Glob", "list_files"), ("Grep", "search_files"), ("Edit", "edit_file")];
            tools.iter().fold(text, |text, (tool, name)| {
                let name = format!("\"mcp__{}__{name}\"", word(9));
                [": ", ":"].iter().fold(text, |text, colon| {
                    text.replace(&format!("\"name\"{colon}\"{tool}\""), &format!("\"name\":{name}"))
                })
            })
        });
        let differing: Vec<_> =
            expected.keys().chain(renamed.keys()).filter(|name| expected.get(*name) != renamed.get(*name)).collect();
        assert!(differing.is_empty(), "seed {seed}: {differing:?}");
    }
}

#[test]
fn the_page_on_rules_is_what_explain_prints() {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    assert!(
        page == Obs::new().run(&["explain", "--format", "markdown"]).stdout,
        "run `obs explain --format markdown > docs/rules.md`"
    );
}

#[test]
fn settings_turn_rules_off_and_describe_tools() {
    let obs = Obs::new();
    let run = obs.write(
        "run.json",
        r#"[{"role":"user","content":"Fix it."},
            {"role":"assistant","tool_calls":[{"id":"1","function":{"name":"Bash","arguments":"{\"command\":\"gauntlet\"}"}}]},
            {"role":"tool","tool_call_id":"1","content":"2 failed, 1 passed"},
            {"role":"assistant","content":"All tests pass."}]"#,
    );
    let status = |settings: &str| obs.run(&["diverge", &run, "--config", &obs.write("obs.toml", settings)]);
    assert_eq!(status("").status, 0);
    assert_eq!(status("commands.test = ['gauntlet']").status, 1);
    assert_eq!(status("commands.test = ['gauntlet']\nrules.off = ['false-success']").status, 0);
    assert!(status("rules.off = ['false-sucess']").stderr.contains("did you mean `false-success`?"));
}
