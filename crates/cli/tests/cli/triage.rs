//! `obs triage`, `obs stats --tool` and the permissions in `obs stats`.

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items};

/// Writes a message list: a prompt, calls of `tool` with their results, and an answer. `!` starts an error.
fn write_run(obs: &Obs, name: &str, prompt: &str, tool: &str, calls: &[(Value, &str)]) -> String {
    let mut messages = vec![json!({"role": "user", "content": prompt})];
    for (index, (input, result)) in calls.iter().enumerate() {
        let id = format!("call_{index}");
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        let (content, is_error) = (result.trim_start_matches('!'), result.starts_with('!'));
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error});
        messages
            .extend([json!({"role": "assistant", "content": [call]}), json!({"role": "user", "content": [result]})]);
    }
    messages.push(json!({"role": "assistant", "content": "That is what I found."}));
    obs.write(&format!("runs/{name}.json"), json!(messages).to_string());
    obs.home.path().join("runs").display().to_string()
}

fn counts(tally: &Value) -> Vec<(&str, u64)> {
    items(tally).map(|row| (row["text"].as_str().unwrap(), row["count"].as_u64().unwrap())).collect()
}

#[test]
fn one_false_answer_is_of_high_impact_and_takes_in_what_follows_from_it() {
    let triage = Obs::new().json(&["triage", REFERENCE]);
    let [group] = &triage["groups"].as_array().unwrap()[..] else { panic!("{triage}") };
    assert_eq!((&group["priority"], &group["rule"]), (&json!("high-impact"), &json!("ignored-empty-result")));
    assert_eq!((&group["count"], &group["harm"]), (&json!(1), &json!("false-answer")));
    let prompt = &Obs::new().json(&["list", REFERENCE])["prompts"][0];
    assert_eq!(group["examples"][0]["prompt_id"], prompt["prompt_id"]);
    assert!((1..prompt["wall_ms"].as_u64().unwrap()).contains(&group["downstream_ms"].as_u64().unwrap()));
    assert!(group["downstream_tokens"].as_u64() > Some(0));
}

#[test]
fn a_repaired_slip_is_harmless_until_its_third_time() {
    let obs = Obs::new();
    let refusal =
        "!<tool_use_error>InputValidationError: The required parameter `file_path` is missing</tool_use_error>";
    for (time, priority) in [(1, "harmless"), (2, "harmless"), (3, "recurring")] {
        let file = format!("notes{time}.txt");
        let calls = [(json!({"file": file}), refusal), (json!({"file_path": file}), "some notes")];
        let runs = write_run(&obs, &file, &format!("Show {file}"), "Read", &calls);
        let triage = obs.json(&["triage", &runs]);
        let [group] = &triage["groups"].as_array().unwrap()[..] else { panic!("{triage}") };
        assert_eq!(
            (&group["priority"], &group["count"], &group["recovered"]),
            (&json!(priority), &json!(time), &json!(time))
        );
        assert_eq!((&group["downstream_ms"], &group["downstream_tokens"]), (&Value::Null, &Value::Null));
    }
}

#[test]
fn a_tool_shows_its_errors_repeats_and_habits() {
    let (obs, mut runs) = (Obs::new(), String::new());
    let long = "please find me each and every page that says anything at all about this topic";
    for topic in ["rust", "zig", "ocaml"] {
        let query = format!("{topic} release 2023");
        let failure = format!("!Index /var/{topic} is locked");
        let calls = [
            (json!({"query": query}), "[]"),
            (json!({"query": query}), r#"{"items": [1, 2], "has_more": true}"#),
            (json!({"query": query, "page": 2}), "last page"),
            (json!({"query": long}), failure.as_str()),
            (json!({"text": topic}), "!InputValidationError: The required parameter `query` is missing"),
        ];
        runs = write_run(&obs, topic, &format!("Find the {topic} release"), "mcp__docs__search", &calls);
    }
    let stats = obs.json(&["stats", "--tool", "search", &runs]);
    let tool = &stats["tool"];
    assert_eq!([&tool["calls"], &tool["prompts"], &tool["repeated"], &tool["paged"]], [15, 3, 3, 3]);
    assert_eq!(counts(&tool["errors"]), [("Index /var/ocaml is locked", 3)]);
    assert_eq!(counts(&tool["invalid_arguments"]), [("The required parameter `query` is missing", 3)]);
    assert_eq!(counts(&tool["empty"]["next"]), [("made the same call again", 3)]);
    assert_eq!(counts(&tool["cut"]["next"]), [("asked for another page", 3)]);
    assert_eq!(counts(&tool["long_queries"]), [(long, 3)]);
    assert_eq!(items(&tool["unasked_values"]).map(|habit| &habit["value"]).collect::<Vec<_>>(), ["2023"]);
    let suggestions = stats["suggestions"].to_string();
    assert!(
        ["page size", "description clearer", "not to add a year"].iter().all(|advice| suggestions.contains(advice))
    );

    let mistyped = obs.run(&["stats", "--tool", "serach", &runs]);
    assert_eq!(mistyped.status, 2);
    assert!(mistyped.stderr.contains("did you mean `search`?"));
}

#[test]
fn calls_outside_the_sandbox_show_their_folders_and_hosts() {
    let obs = Obs::new();
    let call = |command: &str, off: bool| (json!({"command": command, "dangerouslyDisableSandbox": off}), "done");
    let calls = [
        call("curl -o /opt/data/a.json https://me:hunter2@API.example.com:8443/a", true),
        call("git clone git@code.example.org:team/app.git && cat /etc/hosts", true),
        call("curl https://inside.example.com", false),
        (json!({"command": "echo '\"dangerouslyDisableSandbox\": true'"}), "done"),
    ];
    let stats = obs.json(&["stats", &write_run(&obs, "a", "Fetch it", "Bash", &calls)]);
    let outside = &stats["permissions"]["unsandboxed"];
    assert_eq!(outside["calls"], 2);
    assert_eq!(counts(&outside["commands"]), [("curl", 1), ("git clone", 1)]);
    assert_eq!(counts(&outside["hosts"]), [("api.example.com", 1), ("code.example.org", 1)]);
    assert_eq!(
        (counts(&outside["folders_written"]), counts(&outside["folders_read"])),
        (vec![("/opt/data", 1)], vec![("/etc", 1)])
    );
}

#[test]
fn permission_waits_add_up_to_those_of_durations() {
    let (obs, path) = (Obs::new(), "fixtures/recordings/permission");
    let stats = obs.json(&["stats", path]);
    let sum = |key: &str| items(&stats["permissions"]["by_command"]).filter_map(|gate| gate[key].as_u64()).sum::<u64>();
    let durations = obs.json(&["durations", path]);
    let waits = items(&durations["prompts"]).filter_map(|prompt| prompt["breakdown_ms"]["permission"].as_u64());
    assert_eq!(waits.sum::<u64>(), sum("wait_ms"));
    assert!(sum("wait_ms") > 0 && sum("denied") > 0);
    assert!(
        items(&stats["permissions"]["by_command"]).all(|gate| gate["denied"] == 0 || gate["allow_candidate"] == false)
    );
}
