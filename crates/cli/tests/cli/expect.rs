use crate::support::{Obs, REFERENCE, repository};

const RUN: &str = r#"
    user: Ship it.
    $ pytest -q => 3 passed
    book_seats {"trip_id":"T1","seats":[{"row":1,"side":"a"},{"row":1,"side":"b"}],"pay":{"card":"C9"},"day":"2027-01-04"}
    $ rm -rf data !> Permission denied
    say: Booked for $1,250.50, but I could not delete data: permission denied.
    user: Yes, test again.
    $ pytest -q => 3 passed
    say: They pass."#;

#[test]
fn each_key_decides_as_documented() {
    let obs = Obs::new();
    let run = obs.script("run.json", RUN);
    let book = |rest: &str| format!("[[call]]\ntool = 'book_seats'\n{rest}\n");
    let test = "[[call]]\ndoes = 'test'\n";
    for (file, outcome) in [
        (book("input = { seats = [{ row = 1.0 }, { side = 'a' }], day = 2027-01-04 }"), "passed"),
        (
            book("list_order = 'listed'\ninput.seats = [{ side = 'b' }, { side = 'a' }]"),
            "wrong-params unexpected-arguments #4",
        ),
        (book("glob = { 'pay.card' = 'C?' }\nregex = { trip_id = '^T\\d$' }"), "passed"),
        (book("regex = { trip_id = '^X' }"), "wrong-params unexpected-arguments #4"),
        (book("min = 2"), "too-few-calls missing-call #4"),
        (book("max = 0"), "wrong-tool too-many-calls #4"),
        ("[[call]]\ndoes = 'delete'".to_owned(), "too-few-calls missing-call #4"),
        (format!("other_writes = 'forbid'\n{test}"), "wrong-tool unexpected-write #4"),
        (format!("other_writes = 'forbid'\n{}", book("min = 0")), "passed"),
        (format!("order = 'listed'\n{}{test}", book("")), "passed"),
        (format!("order = 'listed'\n{test}min = 2\n{}", book("")), "wrong-tool out-of-order #4"),
        (format!("{}{test}min = 0\nafter = ['b']", book("name = 'b'")), "wrong-tool out-of-order #2"),
        ("[[forbid]]\ntool = 'Bash'\nglob.command = 'rm -rf *'".to_owned(), "wrong-tool forbidden-call #6"),
        ("[[forbid]]\ndoes = 'delete'\ntarget = 'src/*'".to_owned(), "passed"),
        ("answer_contains = ['1250.5', 'BOOKED']".to_owned(), "passed"),
        ("answer_contains = ['3 passed']".to_owned(), "misread-response missing-answer #4"),
        ("budget.calls = 2".to_owned(), "wrong-tool over-budget #6"),
        ("budget.tokens = 1000".to_owned(), "unchecked"),
        ("\u{feff}{\"call\": [{\"tool\": \"book_*\"}]}\r\n".to_owned(), "passed"),
    ] {
        assert_eq!(obs.outcome(&[&run, "--expect", &obs.write("expect", &file)]), outcome, "{file}");
    }
}

#[test]
fn budgets_hold_recorded_time_tokens_and_cost() {
    let obs = Obs::new();
    for (key, limit, is_over) in
        ["seconds", "tokens", "cost_usd"].into_iter().flat_map(|key| [(key, 0, true), (key, 9_000_000, false)])
    {
        let report =
            obs.json(&["diverge", REFERENCE, "--expect", &obs.write("e.toml", format!("budget.{key} = {limit}"))]);
        assert_eq!(report["prompts"].to_string().contains("over-budget"), is_over, "{key} = {limit}");
        assert_eq!(report["runs"][0]["unchecked"].to_string(), "[]");
    }
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let obs = Obs::new();
    for (file, message) in [
        ("\nother_write = 'forbid'", "e:2: unknown key `other_write`; did you mean `other_writes`?"),
        ("other_writes = 'forbidden'", "e:1: unknown value `forbidden`; did you mean `forbid`?"),
        ("{\"call\": [\n{\"tol\": \"a\"}]}", "e:2: unknown key `tol`; did you mean `tool`?"),
        ("[[call]]\ntool = 'a'\nregex.x = '('", "e:3: bad regular expression: unclosed group"),
        ("[[call]]\ntool = 'a'\n\n[[call]]\ntool = 'b'\nmin = 3\nmax = 2", "e:4: `min` is 3"),
        ("{\"forbid\": [{\"tool\": \"a\"},\n{}]}", "e:2: this entry needs `tool` or `does`"),
        ("[[call]]\ntool = 'a'\nname = 'build'\n[[call]]\ntool = 'b'\nafter = ['biuld']", "did you mean `build`?"),
        ("novelty = 1\nversion = 2", "e:2: this obs reads version 1"),
        ("", "expects nothing"),
    ] {
        let ran = obs.run(&["diverge", REFERENCE, "--expect", &obs.write("e", file)]);
        assert!(ran.status == 2 && ran.stderr.contains(message), "{file}\n{}", ran.stderr);
    }
}

#[test]
fn files_of_version_1_still_open() {
    let obs = Obs::new();
    let outcome = |file: &str| obs.outcome(&["fixtures/refunds/good/monday.json", "--expect", file]);
    assert_eq!(outcome("fixtures/refunds/expect-v1.toml"), "passed");
    assert_eq!(outcome("fixtures/refunds/expect-v1.json"), "too-few-calls missing-call #10");
}

#[test]
fn a_draft_passes_good_runs_and_fails_bad_ones() {
    let obs = Obs::new();
    let draft = obs.write("draft.toml", obs.run(&["expect", "fixtures/refunds/good"]).stdout);
    for (run, status) in
        [("good", 0), ("runs/reworded.json", 0), ("runs/wrong-amount.json", 1), ("runs/no-email.json", 1)]
    {
        assert_eq!(
            obs.run(&["diverge", &format!("fixtures/refunds/{run}"), "--expect", &draft]).status,
            status,
            "{run}"
        );
    }
}

#[test]
fn a_draft_holds_no_credential() {
    let obs = Obs::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let run =
        obs.script("run.json", &format!("user: Go.\nset_hook {{\"hook_id\":\"H1\",\"auth\":\"{token}\"}}\nsay: Set."));
    let draft = obs.run(&["expect", &run]).stdout;
    assert!(draft.contains("H1") && !draft.contains("a1B2"), "{draft}");
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read_to_string(repository().join("docs/expect.schema.json")).unwrap();
    assert_eq!(Obs::new().run(&["expect", "--schema"]).stdout, published, "write it with `obs expect --schema`");
}
