//! `obs replay` in a real terminal: a tmux server of the test's own.
#![cfg(unix)]

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::report::{SECRET, run_with};
use crate::support::{Obs, REFERENCE, repository};

const SUBAGENTS: &str = "fixtures/recordings/subagents";

struct Terminal {
    obs: Obs,
}

impl Terminal {
    /// Runs `obs replay` from a shell, which then reports its status and whether the terminal's modes are as before.
    fn start(obs: Obs, arguments: &str) -> Self {
        let script = format!(
            r#"before=$(stty -g)
            sh -c 'echo $$ > "$HOME/pid"; exec "$0" replay {arguments}' '{}'
            echo "status $?"; [ "$before" = "$(stty -g)" ] && echo "modes restored"; read _"#,
            env!("CARGO_BIN_EXE_obs")
        );
        let terminal = Self { obs };
        terminal.tmux(&["new-session", "-d", "-x", "120", "-y", "30", "sh", "-c", &script]);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let home = self.obs.home.path();
        let mut tmux = Command::new("tmux");
        tmux.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home).env("LANG", "C.UTF-8");
        tmux.current_dir(repository()).args(["-u", "-f", "/dev/null", "-S"]).arg(home.join("tmux")).args(args);
        String::from_utf8_lossy(&tmux.output().expect("these tests need tmux").stdout).into_owned()
    }

    /// Presses the keys, then waits until the screen shows all of `texts`.
    fn press(&self, keys: &[&str], texts: &[&str]) -> String {
        self.tmux(&[&["send-keys"], keys].concat());
        let mut screen = String::new();
        for _ in 0..600 {
            screen = self.tmux(&["capture-pane", "-p"]);
            if texts.iter().all(|text| screen.contains(text)) {
                return screen;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        panic!("after {keys:?} the screen lacks some of {texts:?}:\n{screen}");
    }

    fn assert_restored(&self, keys: &[&str], status: u8) {
        self.press(keys, &[&format!("status {status}"), "modes restored"]);
        assert_eq!(self.tmux(&["display-message", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn it_opens_on_the_divergence_and_walks_to_its_evidence() {
    let terminal = Terminal::start(Obs::new(), &format!("--prompt-id last {REFERENCE}"));
    let opening =
        ["misread-response at #4", "今期の週報3本", ">   4", "Had just received", r#"{"entries": []}"#, "Did next"];
    terminal.press(&[], &opening);
    terminal.press(&["e"], &[">   3", "<- evidence:"]);
    terminal.press(&["j", "Down"], &[">   5", "#5 read_file · failed"]);
    terminal.press(&["d"], &[">   4"]);
    terminal.press(&["/", "query: q2", "Enter"], &["#9 search_notes · ok"]);
    terminal.press(&["/", "nowhere", "Enter"], &["not found: nowhere"]);
    terminal.tmux(&["resize-window", "-x", "80", "-y", "24"]);
    terminal.press(&["d"], &opening);
    terminal.assert_restored(&["q"], 0);
}

#[test]
fn the_picker_leads_to_a_prompt_and_into_its_subagents() {
    let terminal = Terminal::start(Obs::new(), &format!("{REFERENCE} {SUBAGENTS}"));
    terminal.press(&[], &["2 prompts", "misread-response"]);
    terminal.press(&["/", "two agents", "Enter"], &["1 prompt with"]);
    assert!(!terminal.press(&["Enter"], &["[5 steps]"]).contains("wc -l"));
    terminal.press(&["j", "j", "Enter"], &["› #4 agent general-purpose", "wc -l cart.py", ">   5"]);
    terminal.press(&["h"], &[">   4", "Review the tests"]);
    terminal.press(&["h"], &["opening words"]);
    terminal.assert_restored(&["C-c"], 0);
}

#[test]
fn a_payload_opens_in_full_as_harmless_text() {
    let obs = Obs::new();
    let lines: String = (0..500).map(|number| format!("row {number}\n")).collect();
    obs.write("run.json", run_with("Look.", json!({}), &format!("\x1b]0;taken\x07\x1b[2J{SECRET}\n{lines}")));
    let terminal = Terminal::start(obs, r#"- < "$HOME/run.json""#);
    terminal.press(&[], &[">   1"]);
    terminal.press(&["j", "j"], &["[masked]", "more characters"]);
    terminal.press(&["v", "G"], &["row 499"]);
    terminal.press(&["/", "row 250", "Enter"], &["row 250"]);
    terminal.press(&["q"], &[">   3"]);
    assert!(!terminal.tmux(&["display-message", "-p", "#{pane_title}"]).contains("taken"));
}

#[test]
fn a_signal_gives_the_terminal_back() {
    for (signal, status) in [("-TERM", 143), ("-HUP", 129)] {
        let terminal = Terminal::start(Obs::new(), REFERENCE);
        terminal.press(&[], &["q quit"]);
        let pid = std::fs::read_to_string(terminal.obs.home.path().join("pid")).unwrap();
        assert!(Command::new("sh").args(["-c", &format!("kill {signal} {pid}")]).status().unwrap().success());
        terminal.assert_restored(&[], status);
    }
}

#[test]
fn without_a_terminal_it_prints_the_steps() {
    let obs = Obs::new();
    let printed = obs.run(&["replay", REFERENCE, SUBAGENTS]).stdout;
    for text in
        ["the last of 2 prompts", "#3 list_files · ok", r#"{"entries": []}"#, "<- first divergence", "#10 model"]
    {
        assert!(printed.contains(text), "{text} in {printed}");
    }
    assert!(!printed.contains('\x1b'));

    let long = run_with("Look.", json!({}), &format!("{}the end", "row\n".repeat(50)));
    assert!(!obs.pipe(&["replay", "-"], long.as_bytes()).stdout.contains("the end"));
    assert!(obs.pipe(&["replay", "-", "--full"], long.as_bytes()).stdout.contains("the end"));
}
