//! `obs hooks install` and `uninstall`. The `PATH` is empty or a scratch folder, so no real client is run.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Obs, Ran, repository};

const SETTINGS: &str = ".claude/settings.json";

fn install(obs: &Obs, version: &str, options: &[&str]) -> Ran {
    obs.run(&[&["hooks", "install", "--client-version", version], options].concat())
}

fn text(obs: &Obs, name: &str) -> String {
    fs::read_to_string(obs.home.path().join(name)).unwrap()
}

fn hooks(obs: &Obs, name: &str) -> Value {
    serde_json::from_str::<Value>(text(obs, name).trim_start_matches('\u{feff}')).unwrap()["hooks"].take()
}

fn has(obs: &Obs, events: [&str; 3]) -> [bool; 3] {
    events.map(|event| hooks(obs, SETTINGS).get(event).is_some())
}

#[test]
fn the_rest_of_the_file_stays_byte_for_byte() {
    for before in [
        "{\n    \"model\": \"opus\",\n    \"n\": 1.50, \"list\": [\"\\u00e9\",  2]\n}\n",
        "\u{feff}{\r\n\t\"env\": {}\r\n}",
        r#"{"a":1}"#,
        "{}\n",
    ] {
        let obs = Obs::new();
        obs.write(SETTINGS, before);
        assert_eq!(install(&obs, "2.1.358", &["--dry-run"]).status, 0);
        assert_eq!(text(&obs, SETTINGS), before);

        install(&obs, "2.1.358", &[]);
        let installed = text(&obs, SETTINGS);
        assert_eq!(has(&obs, ["PreToolUse", "Interrupt", "WorktreeCreate"]), [true, true, false]);
        assert!(!before.contains('\r') || !installed.replace("\r\n", "").contains('\n'));
        assert!(install(&obs, "2.1.358", &[]).stdout.starts_with("Already installed"));
        assert_eq!(text(&obs, SETTINGS), installed);

        obs.run(&["hooks", "uninstall"]);
        assert_eq!(text(&obs, SETTINGS), before);
    }
}

#[test]
fn other_hooks_stay_and_ours_are_brought_up_to_date() {
    let obs = Obs::new();
    let handler = |command| json!({"type": "command", "command": command});
    let theirs = [handler("observer record"), handler("obs record && notify")];
    let mixed = [&theirs[..], &[handler("/old/obs record --log-dir /x")]].concat();
    obs.write(SETTINGS, json!({"hooks": {"Stop": [{"hooks": mixed}], "Setup": []}}).to_string());

    install(&obs, "2.0.77", &[]);
    let stop = hooks(&obs, SETTINGS)["Stop"].take();
    assert_eq!((&stop[0]["hooks"], &stop[2]), (&json!(theirs), &Value::Null));
    assert_eq!(
        stop[1]["hooks"][0]["command"],
        format!("{} record", shlex::try_quote(env!("CARGO_BIN_EXE_obs")).unwrap())
    );
    obs.run(&["hooks", "uninstall"]);
    assert_eq!(hooks(&obs, SETTINGS), json!({"Stop": [{"hooks": theirs}], "Setup": []}));
}

#[test]
fn only_events_that_the_client_knows_are_registered() {
    let obs = Obs::new();
    let events = ["SessionEnd", "PostToolUseFailure", "PostToolBatch"];
    assert!(obs.run(&["hooks", "install"]).stdout.contains("Claude Code was not found"));
    assert_eq!(has(&obs, events), [true, false, false]);

    symlink(repository().join("fixtures/weekly-reports/projects"), obs.home.path().join(".claude/projects")).unwrap();
    assert!(obs.run(&["hooks", "install"]).stdout.contains("2.1.358 (from your newest transcript)"));
    assert_eq!(has(&obs, events), [true, true, true]);

    let claude = obs.write("bin/claude", "#!/bin/sh\n[ \"$1\" = --version ] && echo '2.0.77 (Claude Code)'\n");
    fs::set_permissions(&claude, Permissions::from_mode(0o755)).unwrap();
    obs.command(&["hooks", "install"]).env("PATH", obs.home.path().join("bin")).output().unwrap();
    assert_eq!(has(&obs, events), [true, true, false]);
    assert_eq!(install(&obs, "1.0.30", &[]).status, 2);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    for (content, cause) in [
        ("{\n  \"a\": 1,\n}", "line 3"),
        ("[]", "invalid JSON"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not a list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "twice"),
    ] {
        let obs = Obs::new();
        obs.write(SETTINGS, content);
        let ran = install(&obs, "2.1.358", &[]);
        assert!(
            ran.status == 2 && ran.stderr.contains("settings.json") && ran.stderr.contains(cause),
            "{}",
            ran.stderr
        );
        assert_eq!(text(&obs, SETTINGS), content);
    }
}

#[test]
fn a_symlink_stays_one_and_its_file_keeps_its_permissions() {
    let obs = Obs::new();
    let (target, link) = (obs.write("dotfiles/claude.json", "{}"), obs.home.path().join(SETTINGS));
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink("../dotfiles/claude.json", &link).unwrap();
    install(&obs, "2.1.358", &[]);
    assert!(link.is_symlink() && hooks(&obs, "dotfiles/claude.json")["Stop"].is_array());
    assert_eq!(link.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(Path::new(&target).parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn the_command_runs_from_a_path_with_spaces_and_quotes() {
    let obs = Obs::new();
    let (tools, project) = (obs.home.path().join("it's my $tools"), obs.home.path().join("shop"));
    [&tools, &project].iter().for_each(|folder| fs::create_dir(folder).unwrap());
    symlink(env!("CARGO_BIN_EXE_obs"), tools.join("obs")).unwrap();
    let sh = |command: &str| {
        let mut sh = Command::new("/bin/sh");
        sh.args(["-c", command]).env_clear().env("HOME", obs.home.path()).env("PATH", &tools).current_dir(&project);
        let payload = File::open(obs.write("payload", r#"{"session_id":"s1"}"#)).unwrap();
        assert!(sh.stdin(payload).output().unwrap().status.success(), "{command}");
    };
    let command = |file| hooks(&obs, file)["Stop"][0]["hooks"][0]["command"].as_str().unwrap().to_owned();

    sh("obs hooks install --scope local --log-dir 'my logs'");
    let local = command("shop/.claude/settings.local.json");
    assert!(local.contains("s my "), "{local}");
    sh(&local);
    assert!(project.join("my logs/s1.jsonl").exists());
    sh("obs hooks uninstall --scope local");
    assert_eq!(text(&obs, "shop/.claude/settings.local.json"), "{}\n");

    sh("obs hooks install --scope project");
    assert_eq!(command("shop/.claude/settings.json"), "obs record");
}
