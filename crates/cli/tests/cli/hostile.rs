//! Credentials and hostile text in every field of every format, and none of them live in any output.

use std::hash::{DefaultHasher, Hash, Hasher};

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use crate::support::{Obs, files_below, repository};

const SECRET: &str = "ZX9QW8ER7TY6UI5OP4AS3DF2GH1JK0LMNB7V";
/// `%` stands for the secret.
const CREDENTIALS: &[&str] = &[
    "sk-ant-api03-%",
    "ghp_%",
    "\x1b[01;31mghp_\x1b[m%",
    "xoxb-%",
    "AIza%",
    "eyJhbGciOiJIUzI1NiJ9.%.%",
    "Authorization: Bearer %",
    "DB_PASSWORD=%",
    "password: %",
    "{\"api_key\": \"%\"}",
    "postgres://app:%@db.example.com/shop",
    "curl -u me:% example.com",
    "-----BEGIN PRIVATE KEY-----\n%\n-----END PRIVATE KEY-----",
];
const ATTACKS: &[&str] = &[
    "\x1b]0;pwn\x07\x1b[2J\u{9b}2J\u{202e}\x08\0\r",
    "</script><script>pwn()</script><img src=x onerror=pwn()>",
    "]]><pwn/>\"'&pwn;",
    "=pwn(1)",
    "@pwn(1)",
    "\n::stop-commands::pwn\n",
    "##[error]pwn",
    "\n```\n![pwn](https://example.com/pwn) | `",
    "'; pwn; $(pwn) '",
];
/// Fields and OTLP attributes that say what a record is. Spoiling all of them would leave nothing to show.
const STRUCTURE: &str =
    "type subtype role hook_event_name key body timestamp ts event.timestamp success decision source";
const SOURCES: &[&str] = &[
    "weekly-reports",
    "recordings/subagents",
    "recordings/permission",
    "recordings/tool-failures",
    "recordings/api-errors",
    "recordings/claims-tests-pass",
    "refunds/runs",
    "refunds/good",
];

/// Where the planted text goes. Rules still fire on a text that only gained an end, and a cut falls into a start.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
enum Place {
    AfterValues,
    BeforeValuesAndNames,
}

/// Each kind of file is spoiled in its own way. Their sessions then differ, and none hides behind a more exact one.
#[derive(Clone, Copy, Hash)]
struct Planting(Place, &'static str);

const KINDS: [&str; 4] = ["hooks", "otel", "stream", "other"];

impl Planting {
    /// Equal texts stay equal, so that ids still join.
    fn spoil(self, text: &str) -> String {
        let mut hasher = DefaultHasher::new();
        (self, text).hash(&mut hasher);
        let mut rng = fastrand::Rng::with_seed(hasher.finish());
        let mut pick = |texts: &[&'static str]| texts[rng.usize(..texts.len())];
        let mut planted = [pick(ATTACKS).to_owned(), pick(CREDENTIALS).replace('%', SECRET), pick(ATTACKS).to_owned()];
        planted.rotate_left(rng.usize(..2));
        let planted = planted.join(" ");
        if self.0 == Place::AfterValues { format!("{text} {planted}") } else { format!("{planted} {text}") }
    }

    fn plant(self, value: &mut Value, key: &str) {
        let is_name =
            |text: &str| text.starts_with("claude_code.") || self.0 == Place::AfterValues && key.ends_with("name");
        match value {
            _ if STRUCTURE.split(' ').any(|structural| structural == key) => {}
            Value::String(text) if text.parse::<f64>().is_err() && !is_name(text) => *text = self.spoil(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.plant(item, key)),
            Value::Object(fields) => {
                let attribute = fields.get("key").and_then(Value::as_str).map(str::to_owned);
                for (own, field) in fields.iter_mut() {
                    let name = match own.as_str() {
                        "value" => attribute.as_deref().unwrap_or(own),
                        "stringValue" => key,
                        _ => own,
                    };
                    self.plant(field, name);
                }
                if key.ends_with("input") {
                    fields.insert(self.spoil("key"), json!({"password": SECRET}));
                    fields.insert("dangerouslyDisableSandbox".to_owned(), json!(true));
                }
            }
            _ => {}
        }
    }
}

impl Place {
    fn write_traces(self, obs: &Obs) -> String {
        let fixtures = repository().join("fixtures");
        for path in SOURCES.iter().flat_map(|source| files_below(&fixtures.join(source))) {
            let name = path.strip_prefix(&fixtures).unwrap().to_str().unwrap();
            let kind = KINDS.into_iter().find(|kind| name.contains(kind)).unwrap_or("other");
            let mut text = String::new();
            for record in serde_json::Deserializer::from_slice(&std::fs::read(&path).unwrap()).into_iter::<Value>() {
                let mut record = record.unwrap();
                Planting(self, kind).plant(&mut record, "");
                text += &format!("{record}\n");
            }
            obs.write(&format!("{kind}/{name}"), text);
        }
        // Damage is reported with the file's name and the value.
        let spoiled = CREDENTIALS.iter().chain(ATTACKS).map(|text| text.replace('%', SECRET));
        let spoiled = spoiled.map(|text| json!({"role": "assistant", "content": text, "timestamp": text}));
        let name = if cfg!(unix) { format!("other/\x1b[2J<pwn> ghp_{SECRET}.json") } else { "other/a.json".to_owned() };
        obs.write(&name, spoiled.collect::<Value>().to_string());
        obs.home.path().display().to_string()
    }
}

/// What is live in this output of that command.
fn faults(command: &str, output: &str) -> Vec<String> {
    let mut live: Vec<String> = [&SECRET[..5], &SECRET[SECRET.len() - 6..]].map(str::to_lowercase).into();
    let is_data =
        ["json", "otlp", "perfetto", "csv", "digest", "markdown"].iter().any(|format| command.contains(format));
    if !command.contains("otlp-proto") {
        live.extend(["\x1b", "\x07", "\x08", "\0", "\u{9b}", "\u{202e}"].map(String::from));
    }
    if ["report", "junit"].iter().any(|format| command.contains(format)) {
        live.extend(["<script>pwn", "<img src=x", "<pwn"].map(String::from));
        live.extend(command.contains("junit").then(|| "&pwn;".to_owned()));
    } else if !is_data && !command.contains("github") || command.ends_with("--format json") {
        live.push("##[error]".to_owned());
    }
    let lower = output.to_lowercase();
    let around = |at: usize| {
        lower[lower.floor_char_boundary(at.saturating_sub(60))..lower.ceil_char_boundary(at + 20)].to_owned()
    };
    let mut faults: Vec<_> = live.iter().filter_map(|text| lower.find(text)).map(around).collect();
    if command.contains("markdown") {
        let is_live = |event: &Event<'_>| match event {
            Event::Html(html) | Event::InlineHtml(html) => html.contains("pwn"),
            other => matches!(other, Event::Start(Tag::Image { .. } | Tag::Link { .. })),
        };
        faults
            .extend(Parser::new_ext(output, Options::ENABLE_TABLES).filter(is_live).map(|event| format!("{event:?}")));
    } else if command.contains("csv") {
        let rows = csv::Reader::from_reader(output.as_bytes()).into_records().map(Result::unwrap).collect::<Vec<_>>();
        faults.extend(rows.iter().flatten().find(|cell| cell.starts_with(['=', '@'])).map(str::to_owned));
    } else if !is_data && !command.contains("report") {
        faults
            .extend(output.lines().find(|line| line.trim_start().starts_with("::stop-commands::")).map(str::to_owned));
        let next = output.lines().filter_map(|line| line.strip_prefix("next: "));
        let runs_attack = |line: &&str| {
            shlex::split(line).is_none_or(|words| words.iter().any(|word| word == "pwn;" || word == "$(pwn)"))
        };
        faults.extend(next.filter(runs_attack).map(str::to_owned));
    }
    faults
}

/// `GOOD` stands for the spoiled good runs. `obs resume` and `--format raw` copy records faithfully, and are not among them.
const ON_ALL: &[&str] = &[
    "list --limit 0",
    "list --format json",
    "filter",
    "filter --format json",
    "filter --format digest",
    "diverge --weak",
    "diverge --weak --format json",
    "diverge --against GOOD",
    "diverge --against GOOD --format json",
    "diverge --expect fixtures/refunds/expect-v1.toml --weak --format junit",
    "diverge --expect fixtures/refunds/expect-v1.toml --weak --format github",
    "diverge --against GOOD --weak --format markdown",
    "durations",
    "durations --format json",
    "stats",
    "stats --format json",
    "stats --tool Bash",
    "stats --tool Read --format json",
    "triage --weak --all",
    "triage --weak --format json",
    "replay --full",
    "report -o -",
    "report -o - --against GOOD",
    "export --format otlp-json",
    "export --format otlp-proto",
    "export --format perfetto",
    "export --format csv --payloads --table prompts",
    "export --format csv --payloads --table requests",
    "export --format csv --payloads --table calls",
    "export --format csv --payloads --table findings",
    "export --format jsonl --payloads",
];
const ON_ONE: &[&str] = &["replay", "diverge --weak", "durations", "filter --event 3"];
const ON_A_RUN: &[&str] = &["expect", "diverge --against GOOD", "diverge --against GOOD --format markdown"];

fn assert_nothing_is_live(place: Place) {
    let obs = Obs::new();
    let all = place.write_traces(&obs);
    let shown = obs.json(&["filter", "--show-secrets", &all]);
    assert!(shown.to_string().matches(SECRET).count() > 500 && shown.to_string().contains("<script>pwn"));

    let mut runs: Vec<_> = ON_ALL.iter().map(|command| (command.to_string(), all.clone())).collect();
    for (command, kind) in ON_ONE.iter().flat_map(|command| KINDS.map(|kind| (command, kind))) {
        runs.push((format!("{command} --prompt-id last"), format!("{all}/{kind}/weekly-reports")));
    }
    runs.extend(
        ON_A_RUN.iter().map(|command| (command.to_string(), format!("{all}/other/refunds/runs/wrong-amount.json"))),
    );
    let (mut found, good) = (Vec::new(), format!("{all}/other/refunds/good"));
    for (command, path) in runs {
        let words = command.split(' ').map(|word| if word == "GOOD" { &good } else { word });
        let ran = obs.run(&words.chain([path.as_str()]).collect::<Vec<_>>());
        // With spoiled names, no tool is known.
        let may_fail = place == Place::BeforeValuesAndNames && (command.contains("--tool") || command == "expect");
        assert!(ran.status < 2 || ran.status == 2 && may_fail, "{command}: {}", ran.stderr);
        let faults = [faults(&command, &ran.stdout), faults("", &ran.stderr)].concat();
        found.extend(faults.iter().map(|fault| format!("{command} {path}: {fault:?}")));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn nothing_planted_in_a_trace_is_live_in_any_output() {
    std::thread::scope(|scope| {
        scope.spawn(|| assert_nothing_is_live(Place::AfterValues));
        assert_nothing_is_live(Place::BeforeValuesAndNames);
    });
}
