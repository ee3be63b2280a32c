//! What `obs report` writes. How it behaves in a browser is tested in tests/browser.

use serde_json::{Value, json};

use crate::support::{Obs, REFERENCE};

pub const SECRET: &str = "ghp_Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0LmNb";

/// A message list with one prompt and one call.
pub fn run_with(prompt: &str, input: Value, output: &str) -> String {
    let messages = json!([
        {"role": "user", "content": prompt},
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "lookup", "input": input}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": output}]},
        {"role": "assistant", "content": "Done."},
    ]);
    messages.to_string()
}

fn page_of(run: &str, options: &[&str]) -> String {
    Obs::new().pipe(&[&["report", "-", "-o", "-"], options].concat(), run.as_bytes()).stdout
}

#[test]
fn a_report_replaces_a_report_but_never_a_trace() {
    let obs = Obs::new();
    let run = run_with("Look.", json!({}), "found");
    let (trace, page) = (obs.write("run.json", &run), obs.write("report.html", "<!DOCTYPE html>"));
    let ran = obs.run(&["report", REFERENCE, "-o", &page]);
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert!(std::fs::read_to_string(&page).unwrap().contains("今期の週報3本の結論"));

    let ran = obs.run(&["report", &trace, "-o", &trace]);
    assert_eq!((ran.status, ran.stderr.contains("is not an HTML file")), (2, true));
    assert_eq!(std::fs::read_to_string(&trace).unwrap(), run);
}

#[test]
fn an_empty_selection_and_a_missing_folder_are_trouble() {
    let obs = Obs::new();
    assert!(obs.run(&["report", REFERENCE, "--project", "elsewhere", "-o", "-"]).stderr.contains("no prompt"));
    let ran = obs.run(&["report", REFERENCE, "-o", "no/such/folder.html"]);
    assert_eq!((ran.status, ran.stderr.contains("cannot write no/such/folder.html")), (2, true));
}

#[test]
fn credentials_are_masked_unless_asked_for() {
    let input = json!({"authorization": "Zx9Qw8", "old_string": SECRET, "new_string": format!("{SECRET}\nmore")});
    let run = run_with(&format!("Use {SECRET}"), input, &SECRET.replace("ghp_", "ghp_\x1b[0m"));
    assert!(!page_of(&run, &[]).contains("Zx9Qw8"));
    let shown = page_of(&run, &["--show-secrets"]);
    assert!(shown.contains(SECRET) && shown.contains("Credentials are not masked"));
}

#[test]
fn a_large_payload_is_cut_in_the_middle_and_says_so() {
    let page = page_of(&run_with("Look.", json!({}), &format!("first {} last", "週報".repeat(500_000))), &[]);
    assert!(page.len() < 100_000);
    assert!(["first 週報", "週報 last", "characters cut"].iter().all(|part| page.contains(part)));
}

#[test]
fn what_does_not_fit_is_named_in_the_terminal_and_on_the_page() {
    let obs = Obs::new();
    for number in 0..10 {
        obs.write(&format!("runs/{number}.json"), run_with(&format!("Look at {number}."), json!({}), "found"));
    }
    let (runs, file) = (obs.home.path().join("runs"), obs.write("report.html", ""));
    let ran = obs.run(&["report", runs.to_str().unwrap(), "-o", &file, "--max-steps", "21"]);
    let page = std::fs::read_to_string(file).unwrap();
    assert_eq!((page.matches("<tr data-flags").count(), page.matches("data-page=").count()), (10, 3));
    assert!([ran.stdout, page].iter().all(|text| text.contains("The steps of 7 prompts")));

    let page = page_of(&run_with("Look.", json!({}), "found"), &["--max-steps", "2"]);
    assert!(page.contains("2 later steps did not fit"));
}
