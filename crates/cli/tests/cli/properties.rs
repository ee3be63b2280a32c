//! What holds for any input, tried on fixtures that are cut, shuffled and thinned by a seeded generator.

use std::collections::BTreeSet;
use std::path::PathBuf;

use fastrand::Rng;
use obstrace_core::{Input, Problem, Prompt, Scan, Selection, Traces};
use serde_json::{Value, json};

use crate::support::{Obs, files_below, items, repository};

fn recordings() -> Vec<PathBuf> {
    let folders = std::fs::read_dir(repository().join("fixtures/recordings")).unwrap();
    folders.map(|entry| entry.unwrap().path()).collect::<BTreeSet<_>>().into_iter().collect()
}

fn logs(folder: &std::path::Path) -> Vec<Vec<u8>> {
    let is_log = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "jsonl");
    files_below(folder).into_iter().filter(is_log).map(|path| std::fs::read(path).unwrap()).collect()
}

fn read(files: &[Vec<u8>]) -> Scan<Vec<Prompt>> {
    let input = |(index, data): (usize, &Vec<u8>)| Input::Memory { name: index.to_string(), data: data.clone().into() };
    let traces = Traces::open(files.iter().enumerate().map(input), Selection::default());
    traces.map(|traces| traces.prompts().unwrap()).unwrap_or_default()
}

fn events(prompts: &[Prompt]) -> Value {
    prompts.iter().map(|prompt| json!(prompt.events().map(|event| prompt.view(event)).collect::<Vec<_>>())).collect()
}

#[test]
fn a_cut_at_any_byte_loses_only_the_cut_record() {
    let mut rng = Rng::with_seed(1);
    for log in logs(&repository().join("fixtures/recordings")).iter().flat_map(|log| [log; 2]) {
        let cut = rng.usize(..log.len());
        let start = log[..cut].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let end = log[cut..].iter().position(|&byte| byte == b'\n').map_or(log.len(), |newline| cut + newline);
        // Either the file ends there, or its writer went on with the next record.
        let rest = if rng.bool() { &log[end..] } else { &[] };
        let damaged = read(&[[&log[..cut], rest].concat()]);
        let clean = read(&[[&log[..if cut == end { end } else { start }], rest].concat()]);
        assert!(events(&damaged.found) == events(&clean.found), "{}", log[start..cut].escape_ascii());
        let skipped = damaged.problems.count(Problem::SkippedLines);
        assert!(clean.found.is_empty() || skipped == u64::from(start < cut && cut < end));
    }
}

#[test]
fn a_cut_message_list_keeps_the_messages_before_the_cut() {
    let list = std::fs::read(repository().join("fixtures/cases/lists-share-call-ids/run1.json")).unwrap();
    let count = |cut| read(&[list[..cut].to_vec()]).found.iter().map(|prompt| prompt.events().len()).sum::<usize>();
    let counts: Vec<_> = (0..=list.len()).map(count).collect();
    assert!(counts.is_sorted());
    assert_eq!(counts[list.trim_ascii_end().len() - 1], counts[list.len()]);
}

/// Without what names a file, since a copy has another name.
fn placeless(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|key, _| !["file", "problems", "problem_details"].contains(&key.as_str()));
            fields.values_mut().for_each(placeless);
        }
        Value::Array(items) => items.iter_mut().for_each(placeless),
        _ => {}
    }
    if let Some(Value::Array(prompts)) = value.get_mut("prompts") {
        prompts.sort_by_key(|prompt| prompt["prompt_id"].to_string());
    }
}

#[test]
fn file_order_copies_and_threads_change_nothing() {
    let (mut rng, mut folders) = (Rng::with_seed(2), recordings());
    rng.shuffle(&mut folders);
    for folders in folders.chunks(10) {
        let (obs, files) = (Obs::new(), folders.iter().flat_map(|folder| files_below(folder)).collect::<Vec<_>>());
        let mut mixed = files.clone();
        for file in files.iter().filter(|_| rng.bool()) {
            let name = file.strip_prefix(repository()).unwrap().to_str().unwrap();
            mixed.extend([file.clone(), obs.write(name, std::fs::read(file).unwrap()).into()]);
        }
        rng.shuffle(&mut mixed);
        for command in ["filter", "durations", "stats", "triage"] {
            let answer = |paths: &[PathBuf], threads: &str| {
                let mut command = obs.command(&[command, "--format", "json"]);
                let output = command.args(paths).env("RAYON_NUM_THREADS", threads).output().unwrap();
                let mut answer: Value = serde_json::from_slice(&output.stdout).unwrap();
                placeless(&mut answer);
                format!("{answer:#}")
            };
            let (plain, other) = (answer(&files, "1"), answer(&mixed, "7"));
            assert_eq!(plain.lines().zip(other.lines()).find(|(a, b)| a != b), None, "{command} on {folders:?}");
        }
    }
}

#[test]
fn each_call_stands_in_exactly_one_prompt() {
    let mut rng = Rng::with_seed(3);
    for folder in recordings().iter().flat_map(|folder| [folder; 3]) {
        let mut logs = logs(folder);
        logs.retain(|_| rng.u8(..4) > 0);
        rng.shuffle(&mut logs);
        let lines = logs.iter().flat_map(|log| log.split(|&byte| byte == b'\n'));
        let mut recorded = BTreeSet::new();
        for line in lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
            let calls = items(&line["message"]["content"]).filter(|block| block["type"] == "tool_use");
            let hooked = Some(&line["tool_use_id"]).filter(|_| line["hook_event_name"] == "PreToolUse");
            recorded.extend(calls.map(|call| &call["id"]).chain(hooked).filter_map(Value::as_str).map(str::to_owned));
        }
        let prompts = read(&logs).found;
        let ids: Vec<_> =
            prompts.iter().flat_map(|prompt| prompt.calls()).filter_map(|(_, call)| call.id.clone()).collect();
        let distinct: BTreeSet<_> = ids.iter().cloned().collect();
        assert_eq!(ids.len(), distinct.len(), "{folder:?}");
        assert!(recorded.is_subset(&distinct), "{folder:?}");
    }
}

#[test]
fn durations_add_up_whatever_is_missing_or_out_of_order() {
    let (mut rng, mut timed) = (Rng::with_seed(4), 0);
    for folder in recordings().iter().flat_map(|folder| [folder; 4]) {
        let disturb = |log: &Vec<u8>| {
            let mut lines: Vec<_> = log.split(|&byte| byte == b'\n').collect();
            for _ in 0..rng.usize(..4) {
                let (a, b) = (rng.usize(..lines.len()), rng.usize(..lines.len()));
                if rng.bool() { lines.swap(a, b) } else { lines[a] = b"" }
            }
            lines.join(&b'\n')
        };
        for prompt in read(&logs(folder).iter().map(disturb).collect::<Vec<_>>()).found {
            let durations = prompt.durations();
            for split in durations.agents.iter().map(|agent| agent.split).chain([durations.split]) {
                assert_eq!(split.breakdown_ms.total(), split.wall_ms.unwrap_or(0), "{folder:?}");
                assert!(split.measured_ms.total() <= split.breakdown_ms.total());
                timed += usize::from(split.wall_ms > Some(0));
            }
        }
    }
    assert!(timed > 100);
}
