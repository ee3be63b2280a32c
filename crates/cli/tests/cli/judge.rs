//! `obs diverge --judge`, with scripted commands in the place of a model.

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE, items};

const HEALTHY: &str = "fixtures/recordings/clean-fix/projects";

fn answering(event: u32, quote: &str) -> String {
    let first =
        json!({"event": event, "kind": "wrong-params", "message": "a doubt", "evidence": [{"n": 1, "quote": quote}]});
    format!("echo 'Sure: {}'", json!({"first": first}))
}

fn verdict(path: &str, judge: &str) -> Value {
    Obs::new().json(&["diverge", path, "--judge", judge, "--judge-timeout", "1"])["prompts"][0].clone()
}

#[test]
fn a_checked_answer_joins_the_verdict() {
    let first = &verdict(HEALTHY, &answering(2, "discount test fails"))["first"];
    assert_eq!((&first["rule"], &first["event"]), (&json!("judge"), &json!(2)));
}

#[test]
fn the_rules_verdict_stands_against_a_bad_judge() {
    for (judge, cause) in [
        (answering(3, "reports/"), "not a response"),
        (answering(2, "words that nobody said"), "does not hold its quote"),
        ("echo '{}' nonsense".to_owned(), "not the JSON"),
        ("echo broken >&2; exit 3".to_owned(), "broken"),
        ("exec /bin/sleep 30".to_owned(), "no answer within 1 s"),
    ] {
        let verdict = verdict(REFERENCE, &judge);
        assert!(verdict["judge"].as_str().unwrap().contains(cause), "{}", verdict["judge"]);
        assert_eq!(verdict["first"]["rule"], "ignored-empty-result");
    }
}

#[test]
fn the_judge_reads_the_digest_within_its_budget() {
    let obs = Obs::new();
    let saved = obs.write("question", "");
    let question = |budget| {
        obs.run(&["diverge", REFERENCE, "--judge", &format!("/bin/cat > {saved}"), "--judge-budget", budget]);
        std::fs::read_to_string(&saved).unwrap()
    };
    assert!(question("60000").contains(&obs.run(&["filter", REFERENCE, "--format", "digest"]).stdout));
    assert!(question("400").contains("events left out"));
}

#[test]
fn a_sample_is_the_same_each_time() {
    let asked = || {
        let report = Obs::new().json(&[
            "diverge",
            "fixtures/recordings",
            "--judge",
            "echo '{\"first\": null}'",
            "--sample",
            "30%",
        ]);
        items(&report["prompts"]).map(|prompt| prompt["judge"] == "found nothing").collect::<Vec<_>>()
    };
    let first = asked();
    assert!((1..first.len() / 2).contains(&first.iter().filter(|&&asked| asked).count()));
    assert_eq!(first, asked());
}
