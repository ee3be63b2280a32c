//! Finds the inputs that gave no run. Other commands pass over them, but a gate must not: an agent that crashed
//! at its start leaves just such a file.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use obstrace_core::Traces;
use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use crate::reading::Reading;

/// Their names, given the files in which runs were found.
pub fn inputs<'f>(reading: &Reading, traces: &Traces, with_runs: impl Iterator<Item = &'f str>) -> Vec<String> {
    if reading.selects() || reading.paths.is_empty() {
        return Vec::new();
    }
    let (with_runs, families): (HashSet<_>, _) = (with_runs.map(Path::new).collect(), traces.files());
    let known: HashSet<&Path> = families.iter().flatten().map(AsRef::as_ref).chain(with_runs.iter().copied()).collect();
    let barren = families.iter().filter(|files| !files.iter().any(|file| with_runs.contains(&**file)));
    let mut unread: BTreeSet<_> = barren.filter_map(|files| files.first().cloned()).collect();
    for path in &reading.paths {
        if path.is_dir() {
            let is_open = |entry: &DirEntry| {
                entry.depth() == 0
                    || !matches!(entry.file_name().to_str(), Some("tool-results" | ".git" | "node_modules"))
            };
            let files = WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_open).flatten();
            let files = files.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path);
            unread.extend(files.filter(|file| !known.contains(&**file) && is_broken_json(file)));
        } else if !known.contains(&**path) {
            unread.insert(path.clone());
        }
    }
    unread.iter().map(|path| path.display().to_string()).collect()
}

/// A folder may well hold other JSON, such as grades or expectations.
fn is_broken_json(path: &Path) -> bool {
    let opens =
        |file| IgnoredAny::deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(file))).is_ok();
    path.extension().is_some_and(|extension| extension == "json" || extension == "jsonl")
        && !File::open(path).is_ok_and(opens)
}
