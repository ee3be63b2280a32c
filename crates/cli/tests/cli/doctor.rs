//! `obs hooks doctor`.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use serde_json::{Value, json};

use crate::support::{Obs, items, repository};

const BROKEN: &str = "fixtures/recordings/broken-hooks";
const SETTINGS: &str = ".claude/settings.json";

/// The findings for the project `shop` in the scratch home.
fn findings(obs: &Obs, options: &[&str]) -> Vec<Value> {
    let project = obs.write("shop/README", "").replace("/README", "");
    let managed = format!("{}/managed.json", obs.home.path().display());
    let report =
        obs.json(&[&["hooks", "doctor", "--project-dir", &project, "--managed-settings", &managed], options].concat());
    items(&report["findings"]).cloned().collect()
}

fn faults(obs: &Obs, options: &[&str]) -> Vec<String> {
    let faults = findings(obs, options).into_iter().filter(|found| found["fault"] == true);
    faults
        .map(|found| {
            format!("{} {} {} {}", found["cause"].as_str().unwrap(), found["command"], found["message"], found["fix"])
        })
        .collect()
}

#[track_caller]
fn assert_faults(obs: &Obs, options: &[&str], expected: &[(&str, &str)]) {
    let found = faults(obs, options);
    let fits = |(fault, (cause, words)): (&String, &(&str, &str))| fault.starts_with(cause) && fault.contains(words);
    assert!(found.len() == expected.len() && found.iter().zip(expected).all(fits), "{found:#?}");
}

fn register(obs: &Obs, file: &str, event: &str, matcher: &str, command: &str) {
    let group = json!({"matcher": matcher, "hooks": [{"type": "command", "command": command}]});
    obs.write(file, json!({"hooks": {event: [group]}}).to_string());
}

fn install(obs: &Obs, options: &[&str]) {
    assert_eq!(obs.run(&[&["hooks", "install", "--client-version", "2.1.358"], options].concat()).status, 0);
}

/// Gives the project a session of this one line.
fn session(obs: &Obs, mut line: Value) {
    let project = obs.home.path().canonicalize().unwrap().join("shop");
    let folder = project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    line["sessionId"] = json!("s1");
    obs.write(&format!(".claude/projects/{folder}/s1.jsonl"), line.to_string());
}

#[test]
fn the_recorded_faults_are_told_apart_with_or_without_the_debug_log() {
    let (settings, debug_log) = ("fixtures/broken-hooks/settings.json", "fixtures/broken-hooks/debug.log");
    let expected = [
        ("unknown-event", "`PostToolUse`"),
        ("matcher-never-matches", "Write `Bash`"),
        ("missing-command", "missing.sh"),
        ("not-executable", "chmod +x /home/dev/shop/.claude/hooks/plain.sh"),
        ("failing-exit", "status 1: disk full"),
        ("timeout", "sleep 5"),
        ("bad-output", "{not json"),
    ];
    for evidence in [vec![BROKEN], vec!["--debug-log", debug_log], vec![BROKEN, "--debug-log", debug_log]] {
        assert_faults(&Obs::new(), &[&["--settings", settings], &evidence[..]].concat(), &expected);
    }
    assert_eq!(Obs::new().run(&["hooks", "doctor", "--settings", settings]).status, 1);
}

#[test]
fn in_a_project_without_sessions_the_others_tell_of_the_users_hooks() {
    let obs = Obs::new();
    register(&obs, SETTINGS, "PostToolUse", "", "echo 'disk full' >&2; exit 1");
    std::os::unix::fs::symlink(repository().join(BROKEN).join("projects"), obs.home.path().join(".claude/projects"))
        .unwrap();
    assert!(faults(&obs, &[]).iter().all(|fault| fault.contains("disk full")));
    assert!(faults(&obs, &[])[0].starts_with("failing-exit"));
}

#[test]
fn a_fresh_install_is_healthy_until_it_is_disabled() {
    let obs = Obs::new();
    assert_faults(&obs, &[], &[("not-registered", "obs hooks install")]);
    install(&obs, &[]);
    assert_eq!(findings(&obs, &["fixtures/weekly-reports"]), [] as [Value; 0]);
    assert_faults(&obs, &["--client-version", "2.0.77"], &[("unknown-event", "runs no hook of this file")]);

    obs.write("shop/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_faults(&obs, &[], &[("disabled", "disableAllHooks")]);
    obs.write("shop/.claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_faults(&obs, &[], &[]);
    obs.write("managed.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_faults(&obs, &[], &[("disabled", "administrator")]);
}

#[test]
fn settings_that_the_client_cannot_use_are_named() {
    let obs = Obs::new();
    obs.write(SETTINGS, "{\n// hooks\n}");
    assert_faults(&obs, &[], &[("invalid-settings", "line 2")]);
    obs.write(SETTINGS, r#"{"hooks": {"Stop": [{"type": "command", "command": "true"}]}}"#);
    assert_faults(&obs, &[], &[("invalid-settings", "without a `hooks` list")]);
}

#[test]
fn a_matcher_is_blamed_only_if_it_cannot_match() {
    let obs = Obs::new();
    for matcher in [
        "Edit|Write",
        "Edit, Write",
        "Bash|bash",
        "^Note.*",
        "mcp__db__.*",
        "mcp__db__query",
        "^(?!Read)",
        "*",
        "NewTool",
    ] {
        register(&obs, SETTINGS, "PreToolUse", matcher, "true");
        assert_faults(&obs, &[], &[]);
    }
    for (event, matcher, fix) in [
        ("PreToolUse", "Edit|write", "`Write`"),
        ("PreToolUse", "^web.*", "`WebFetch`"),
        ("PreToolUse", "Bash(git *)", "`Bash`"),
        ("PreToolUse", "mcp__db", "`mcp__db__.*`"),
        ("PreToolUse", "Wirte", "`Write`"),
        ("PostToolUse", "*.py", "no valid regex"),
        ("SessionStart", "Startup", "`startup`"),
    ] {
        register(&obs, SETTINGS, event, matcher, "true");
        assert_faults(&obs, &[], &[("matcher-never-matches", fix)]);
    }
}

#[test]
fn commands_are_looked_for_and_never_run() {
    let obs = Obs::new();
    let script = obs.write("shop/hook.sh", "#!/bin/sh\n: > \"$0.ran\"\n");
    register(&obs, SETTINGS, "Stop", "", "A=1 \"$CLAUDE_PROJECT_DIR\"/hook.sh --now");
    assert_faults(&obs, &[], &[("not-executable", "chmod +x")]);
    fs::set_permissions(&script, Permissions::from_mode(0o755)).unwrap();
    assert_faults(&obs, &[], &[]);
    assert!(!fs::exists(format!("{script}.ran")).unwrap());

    for command in ["~/gone.sh", "/bin/sh $HOME/gone.sh"] {
        register(&obs, SETTINGS, "Stop", "", command);
        assert_faults(&obs, &[], &[("missing-command", "gone.sh does not exist")]);
    }
    register(&obs, SETTINGS, "Stop", "", "$ELSEWHERE/hook.sh");
    assert_faults(&obs, &[], &[]);
}

#[test]
fn a_failure_that_was_repaired_is_no_longer_reported() {
    let obs = Obs::new();
    let script = obs.write("shop/hook.sh", "#!/bin/sh\n");
    register(&obs, SETTINGS, "Stop", "", &script);
    let stderr = format!("/bin/sh: 1: {script}: Permission denied");
    let failure = json!({"type": "hook_non_blocking_error", "hookName": "Stop", "exitCode": 126,
        "command": script, "stderr": stderr});
    session(&obs, json!({"type": "attachment", "attachment": failure}));
    assert_faults(&obs, &[], &[("not-executable", "status 126")]);
    fs::set_permissions(&script, Permissions::from_mode(0o755)).unwrap();
    assert_faults(&obs, &[], &[]);
}

#[test]
fn a_hook_that_stands_twice_is_a_fault_only_if_it_runs_twice() {
    let (obs, local) = (Obs::new(), "shop/.claude/settings.local.json");
    register(&obs, SETTINGS, "PreToolUse", "Bash", "/bin/sh -c true");
    register(&obs, local, "PreToolUse", "", "/bin/../bin/sh -c 'true'");
    assert_faults(&obs, &[], &[("registered-twice", "runs twice")]);
    register(&obs, local, "PreToolUse", "Read", "/bin/../bin/sh -c 'true'");
    assert_faults(&obs, &[], &[]);
    register(&obs, local, "PreToolUse", "", "/bin/sh -c true");
    assert_faults(&obs, &[], &[]);
    assert!(findings(&obs, &[]).iter().any(|found| found["cause"] == "registered-twice"));
}

#[test]
fn a_log_that_is_written_elsewhere_is_found() {
    let obs = Obs::new();
    let folder = format!("{}/logs", obs.home.path().display());
    install(&obs, &["--log-dir", &folder]);
    assert_faults(&obs, &[], &[("log-elsewhere", &folder)]);
    assert_faults(&obs, &["--log", &folder], &[]);

    let stray = obs.write("shop/src/events.jsonl", "{}");
    session(&obs, json!({"type": "user", "cwd": stray.replace("/events.jsonl", "")}));
    register(&obs, SETTINGS, "Stop", "", "cat >> events.jsonl");
    assert_faults(&obs, &[], &[("log-elsewhere", &stray)]);
    register(&obs, SETTINGS, "Stop", "", "a-logger");
    assert_faults(&obs, &["--log", &stray.replace("/src", "")], &[("log-elsewhere", &stray)]);
}

#[test]
fn a_session_without_a_log_counts_only_after_the_install() {
    let obs = Obs::new();
    session(&obs, json!({"type": "assistant", "timestamp": "2020-01-01T00:00:00Z"}));
    install(&obs, &[]);
    assert_faults(&obs, &[], &[]);
    File::open(obs.home.path().join(SETTINGS)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_faults(&obs, &[], &[("not-running", "Session s1")]);
    obs.pipe(&["record"], br#"{"session_id":"s1"}"#);
    assert_faults(&obs, &[], &[]);
}

#[test]
fn a_hook_that_the_user_interrupted_did_not_time_out() {
    let obs = Obs::new();
    let folder = repository().join(BROKEN).join("projects/-home-dev-shop");
    let transcript = fs::read_to_string(folder.read_dir().unwrap().next().unwrap().unwrap().path()).unwrap();
    let cancelled = transcript.lines().find(|line| line.contains("hook_cancelled")).unwrap();
    let stop =
        json!({"type": "user", "sessionId": "s1", "message": {"content": [{"text": "[Request interrupted by user]"}]}});
    register(&obs, SETTINGS, "PostToolUse", "", "sleep 5");
    assert_faults(&obs, &[&obs.write("a.jsonl", cancelled)], &[("timeout", "sleep 5")]);
    assert_faults(&obs, &[&obs.write("b.jsonl", format!("{cancelled}\n{stop}"))], &[]);
}
