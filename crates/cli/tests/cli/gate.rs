use quick_xml::events::Event;

use crate::support::{Obs, REFERENCE, items, repository};

const GATE: [&str; 4] = ["diverge", "fixtures/refunds/runs", "--against", "fixtures/refunds/good"];

#[test]
fn the_pass_rate_counts_runs_under_their_own_names() {
    let obs = Obs::new();
    let report = obs.json(&GATE);
    let standings: Vec<_> = items(&report["runs"]).map(|run| run["standing"].as_str().unwrap()).collect();
    assert_eq!(standings, ["cut-off", "diverged", "passed", "diverged"]);
    assert!(report["prompts"][0]["first"].is_null());
    assert_eq!(report["gate"]["pass_rate"]["rate"], 0.25);
    for (options, status) in [
        ("--min-pass-rate 25%", 0),
        ("--min-pass-rate 0.26", 1),
        ("--min-pass-rate 0.5 --fail-on wrong-tool,wrong-params", 0),
        ("--fail-on none", 1),
        ("--fail-on wrong", 2),
        ("--min-pass-rate 80", 2),
    ] {
        let args: Vec<_> = GATE.into_iter().chain(options.split(' ')).collect();
        assert_eq!(obs.run(&args).status, status, "{options}");
    }
}

#[test]
fn an_input_without_a_whole_run_never_passes() {
    let obs = Obs::new();
    let good = std::fs::read(repository().join("fixtures/refunds/good/monday.json")).unwrap();
    let stream = std::fs::read_to_string(repository().join(REFERENCE).join("stream.jsonl")).unwrap();
    let start = stream.lines().next().unwrap();
    for (index, content) in ["", "claude: command not found\n", start].into_iter().enumerate() {
        let (good, bad) =
            (obs.write(&format!("{index}/a.json"), &good), obs.write(&format!("{index}/b.jsonl"), content));
        obs.write(&format!("{index}/grade.json"), "{\"score\": 1}");
        assert_eq!(obs.run(&["diverge", &good, "--format", "junit"]).status, 0);
        assert_eq!(obs.run(&["diverge", &bad, "--format", "junit"]).status, 2, "{content}");
        for paths in [&[&*good, &bad][..], &[bad.trim_end_matches("b.jsonl")]] {
            let report = obs.json(&[&["diverge", "--fail-on", "any"], paths].concat());
            assert_eq!(report["runs"][1]["standing"], "unreadable", "{content}");
            assert!(report["gate"]["passed"] == false && report["gate"]["pass_rate"]["runs"] == 2);
        }
    }
    let result = obs.write("result.json", stream.lines().last().unwrap());
    assert_eq!(obs.outcome(&[&result, "--expect", "fixtures/refunds/expect-v1.toml"]), "unchecked");
    let cut = "fixtures/refunds/runs/cut-off.json";
    assert_eq!(obs.run(&["diverge", cut]).status, 0);
    assert_eq!(obs.run(&["diverge", cut, "--format", "github", "--min-pass-rate", "0"]).status, 1);
}

#[test]
fn a_hand_over_to_a_person_completes_a_run() {
    let obs = Obs::new();
    let run = obs.script("run.json", "user: I want a manager.\nescalate_to_human {\"summary\":\"asks for one\"}");
    assert_eq!(obs.outcome(&[&run, "--fail-on", "any"]), "passed");
}

#[test]
fn junit_tells_failures_from_errors() {
    let xml = Obs::new().run(&[&GATE[..], &["--format", "junit"]].concat()).stdout;
    for part in [r#"tests="4" failures="2" errors="1""#, r#"<error type="cut-off""#, r#"<failure type="wrong-params""#]
    {
        assert!(xml.contains(part), "{part}\n{xml}");
    }
}

#[test]
fn trace_text_stays_text_in_each_format() {
    let obs = Obs::new();
    let nasty = format!(r"</failure> & 5%0A \n::stop-commands::x \u001b[31m\uffff ``` | @all ghp_{}", "a1B2".repeat(9));
    let run = obs.script("a,b:c.json", &format!("user: Go.\nset_flag {{\"v\":\"{nasty}\"}}\nsay: Set."));
    let expect = obs.write("e.toml", "other_writes = 'forbid'");
    let [junit, github, markdown] = ["junit", "github", "markdown"].map(|format| {
        let text = obs.run(&["diverge", &run, "--expect", &expect, "--format", format]).stdout;
        assert!(text.contains("stop-commands") && !text.contains("a1B2") && !text.contains('\u{1b}'), "{text}");
        text
    });
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&junit), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(_) => elements += 1,
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(elements == 5 && !junit.contains('\u{ffff}'), "{junit}");
    assert!(github.lines().all(|line| line.starts_with("::error ")), "{github}");
    assert!(github.contains("a%2Cb%3Ac.json,line=1,") && github.contains("5%250A"), "{github}");
    assert!(markdown.contains("| ```` #2 ") && markdown.contains("\\| @all"), "{markdown}");
}
