use crate::support::{Obs, REFERENCE, items};

/// Each script is the middle of a run, between `request` and a closing message.
fn check(request: &str, good: &[&str], cases: &[(&str, &str)]) {
    let obs = Obs::new();
    let write = |name: &str, steps: &str| {
        let close = if steps.contains("say:") { "" } else { "say: Finished." };
        obs.script(name, &format!("user: {request}\n{steps}\n{close}"))
    };
    for (index, steps) in good.iter().enumerate() {
        write(&format!("good/{index}.json"), steps);
    }
    let folder = obs.home.path().join("good");
    for (steps, outcome) in cases {
        assert_eq!(
            obs.outcome(&[&write("run.json", steps), "--against", folder.to_str().unwrap()]),
            *outcome,
            "{steps}"
        );
    }
}

#[test]
fn api_calls_are_compared_by_their_effects() {
    let (a, b) = (r#"cancel_trip {"trip_id":"T1","seats":[1,2]}"#, r#"update_profile {"user_id":"U1","city":"Oslo"}"#);
    let wrong_city = b.replace("Oslo", "Bergen");
    check(
        "Cancel my trip and change my city.",
        &[&format!("{a}\n{b}")],
        &[
            (&format!("get_trip {{\"trip_id\":\"T1\"}}\n{b}\n{}", a.replace("1,2", "2,1.0")), "passed"),
            (&format!("{} !> Error: no such trip\n{a}\n{b}", a.replace("T1", "T7")), "passed"),
            (&format!("{a}\n{wrong_city}\n{b}"), "passed"),
            (&format!("{a}\n{wrong_city}"), "wrong-params different-arguments #4"),
            (&format!("{a}\n{b}\n{}", a.replace("T1", "T2")), "wrong-tool extra-change #6"),
            (&format!("{a}\n{a}\n{b}"), "wrong-tool extra-change #4"),
            (a, "too-few-calls missing-change #4"),
        ],
    );
}

#[test]
fn what_good_runs_disagree_on_is_free() {
    let label = |colour: &str, id: &str| format!(r#"add_label {{"issue_id":"{id}","colour":"{colour}"}}"#);
    let notify = r#"send_notice {"user_id":"U1"}"#;
    check(
        "Label the issue.",
        &[&label("red", "I1"), &format!("{}\n{notify}", label("blue", "I1"))],
        &[
            (&label("green", "I1"), "passed"),
            (&format!("{notify}\n{}", label("red", "I1")), "passed"),
            (&label("red", "I2"), "wrong-params different-arguments #2"),
        ],
    );
}

#[test]
fn new_ids_times_and_prose_are_ignored() {
    let run = |id: &str, second: &str, title: &str, team: &str| {
        format!(
            r#"create_ticket {{"title":"{title}","at":"2027-01-04T10:00:{second}Z"}} => {{"id":"{id}"}}
            assign_ticket {{"ticket_id":"{id}","team":"{team}"}}"#
        )
    };
    check(
        "File a ticket for ops.",
        &[&run("K-101", "17", "Disk full", "ops")],
        &[
            (&run("K-245", "43", "No space left", "ops"), "passed"),
            (&run("K-245", "43", "No space left", "sales"), "wrong-params different-arguments #4"),
        ],
    );
}

#[test]
fn a_tool_whose_name_says_nothing_writes_if_its_reply_says_so() {
    let call = |tool: &str, id: &str, reply: &str| format!(r#"{tool} {{"line_id":"{id}"}} => {reply}"#);
    let thaw = |id| call("thaw", id, "The line has been unfrozen successfully.");
    check(
        "Thaw my line.",
        &[&thaw("L1")],
        &[
            (&format!("{}\n{}", call("usage", "L2", "3 GB"), thaw("L1")), "passed"),
            (&thaw("L2"), "wrong-params different-arguments #2"),
        ],
    );
}

#[test]
fn order_matters_only_between_dependent_calls() {
    let (open, shut) = (r#"set_gate {"gate_id":"G1","state":"open"}"#, r#"set_gate {"gate_id":"G1","state":"shut"}"#);
    check(
        "Cycle the gate.",
        &[&format!("{open}\n{shut}")],
        &[(&format!("{shut}\n{open}"), "wrong-params different-order #4")],
    );
    let (edit, submit) = (r#"edit_claim {"claim_id":"C1","sum":20}"#, r#"submit_claim {"claim_id":"C1"}"#);
    let locked = format!("{submit}\n{edit} !> Error: not possible now\nsay: I could not edit it.");
    check("Fix and submit.", &[&format!("{edit}\n{submit}")], &[(&locked, "wrong-tool blocking-write #2")]);
}

#[test]
fn coding_runs_are_compared_by_files_tests_and_releases() {
    let edit = |file: &str| {
        format!("$ cat {file} => x = 1\nEdit {{\"file_path\":\"{file}\",\"old_string\":\"1\",\"new_string\":\"2\"}}")
    };
    let (fix, test) = (edit("src/calc.py"), "$ pytest => 3 passed");
    check(
        "Fix the bug.",
        &[&format!("{fix}\n{test}")],
        &[
            (&format!("$ ls\n$ sed -i s/1/2/ src/calc.py\n$ echo a > /tmp/x1\n$ rm /tmp/x1\n{test}"), "passed"),
            (&format!("$ echo a > try.py\n{fix}\n$ rm try.py\n{test}"), "passed"),
            (&format!("$ tar xf a.tgz\n$ rm -r unpacked\n{fix}\n{test}"), "passed"),
            (&format!("{fix}\n{test}\n$ cd /tmp/trial && git push"), "passed"),
            (&fix, "too-few-calls missing-check #6"),
            (&format!("{}\n{test}", edit("src/other.py")), "wrong-params extra-change #4"),
            (&format!("{fix}\n$ rm notes.md\n{test}"), "wrong-tool extra-change #6"),
            (&format!("{fix}\n{test}\n$ git push"), "wrong-tool extra-change #8"),
        ],
    );
}

#[test]
fn answers_are_compared_by_their_figures() {
    let (first, second) = ("$ cat a.csv => 20.5", "$ cat b.csv => 1021.5");
    check(
        "What is the total?",
        &[&format!("{first}\n{second}\nsay: The total is 1,042.")],
        &[
            (&format!("{second}\n{first}\nsay: It comes to 1042.00, from 2 files."), "passed"),
            (&format!("{first}\n$ cat b.csv => 1030, total 1050.5\nsay: The total is 1050.5."), "passed"),
            (&format!("{first}\nsay: The total is 20.5."), "too-few-calls different-answer #4"),
            (&format!("{first}\n{second}\nsay: The total is 733."), "misread-response different-answer #6"),
        ],
    );
}

#[test]
fn a_run_does_not_vouch_for_itself() {
    let (obs, bad) = (Obs::new(), "fixtures/refunds/runs/wrong-amount.json");
    let outcome = obs.outcome(&[bad, "--against", bad, "--against", "fixtures/refunds/good"]);
    assert_eq!(outcome, "wrong-params different-arguments #6");
    assert!(obs.run(&["diverge", bad, "--against", bad]).stdout.contains("is this run itself"));
}

#[test]
fn the_alignment_holds_each_call_of_both_runs_once_and_points_at_the_difference() {
    let args =
        ["diverge", "fixtures/refunds/runs/wrong-amount.json", "--against", "fixtures/refunds/good/tuesday.json"];
    let report = Obs::new().json(&args);
    let rows = || items(&report["runs"][0]["alignment"]["rows"]);
    for side in ["run", "good"] {
        assert_eq!(rows().filter_map(|row| row[side]["n"].as_u64()).collect::<Vec<_>>(), [3, 5, 7, 9, 10]);
    }
    assert!(rows().any(|row| row["matters"] == true && row["run"]["n"] == 7));
    assert!(rows().filter(|row| row["matters"] == true).all(|row| row.to_string().contains("refund_order")));
}

#[test]
fn formats_may_differ_and_the_rules_still_apply() {
    let [stream, hooks] = ["stream.jsonl", "hooks.jsonl"].map(|file| format!("{REFERENCE}/{file}"));
    let report = Obs::new().json(&["diverge", &hooks, "--against", &stream]);
    assert_eq!(report["prompts"][0]["first"]["rule"], "ignored-empty-result");
    let mut calls =
        items(&report["runs"][0]["alignment"]["rows"]).filter(|row| row["run"]["label"] != "answer").peekable();
    assert!(calls.peek().is_some() && calls.all(|row| row["mark"] == "same"));
}

#[test]
fn one_prompt_is_held_against_the_good_prompt_with_the_same_words() {
    let obs = Obs::new();
    let turn =
        |id: &str, done: &str| format!("user: Close {id}.\nclose_case {{\"case_id\":\"{done}\"}}\nsay: Closed.\n");
    let good = obs.script("good.json", &(turn("A1", "A1") + &turn("B2", "B2")));
    let run = obs.script("run.json", &(turn("A1", "Z9") + &turn("B2", "B2")));
    assert_eq!(obs.outcome(&[&run, "--against", &good]), "wrong-params different-arguments #2");
    assert_eq!(obs.outcome(&[&run, "--against", &good, "--prompt-id", "last"]), "passed");
}

#[test]
fn a_good_run_may_be_a_prompt_id_and_must_exist() {
    let obs = Obs::new();
    let listed = obs.json(&["list", "fixtures/refunds/good/monday.json"]);
    let id = &listed["prompts"][0]["prompt_id"].as_str().unwrap()[..8];
    let paths = ["fixtures/refunds/runs/no-email.json", "fixtures/refunds/good"];
    assert_eq!(obs.outcome(&[paths[0], paths[1], "--against", id]), "too-few-calls missing-change #6");
    for missing in ["0000dead", "no/such.json", &obs.write("empty.jsonl", "")] {
        assert_eq!(obs.run(&["diverge", paths[0], "--against", paths[1], "--against", missing]).status, 2, "{missing}");
    }
}
