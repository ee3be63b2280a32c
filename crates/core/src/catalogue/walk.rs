//! Finds the files to look at.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// `tool-results` holds what tools printed, which may well look like a trace.
const SKIPPED_FOLDERS: &[&str] = &["tool-results", ".git", "node_modules"];

/// How a file came to be looked at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Named,
    InFolder,
    /// It lies beside a named transcript, and counts only if it belongs to it.
    Companion,
}

pub(super) type Found = Result<(PathBuf, Reason), walkdir::Error>;

pub(super) fn files(path: &Path) -> Box<dyn Iterator<Item = Found> + Send> {
    if path.is_dir() {
        return Box::new(below(path, usize::MAX, Reason::InFolder));
    }
    let subagents = path.with_file_name(stem(path)).join("subagents");
    let subagents = subagents.is_dir().then(|| below(&subagents, usize::MAX, Reason::Companion));
    Box::new(std::iter::once(Ok((path.to_owned(), Reason::Named))).chain(subagents.into_iter().flatten()))
}

/// Clients of 2.0 keep a session's subagents in `agent-*.jsonl` beside it.
pub(super) fn agents_beside(folder: &Path) -> impl Iterator<Item = Found> + use<> {
    let is_agent = |found: &Found| found.as_ref().is_ok_and(|(path, _)| stem(path).starts_with("agent-"));
    below(if folder == Path::new("") { Path::new(".") } else { folder }, 1, Reason::Companion).filter(is_agent)
}

/// The file's name up to its first dot.
pub(super) fn stem(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).and_then(|name| name.split('.').next()).unwrap_or_default()
}

fn below(folder: &Path, depth: usize, reason: Reason) -> impl Iterator<Item = Found> + use<> {
    // Folders that link to each other hold no loop on any one path, yet have countless paths.
    let mut linked = foldhash::HashSet::default();
    let wanted = move |entry: &walkdir::DirEntry| {
        let (name, is_linked) = (entry.file_name(), entry.path_is_symlink() && entry.file_type().is_dir());
        entry.depth() == 0
            || !SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
                && !name.as_encoded_bytes().ends_with(b".meta.json")
                && (!is_linked || linked.insert(entry.path().canonicalize().ok()))
    };
    let entries = WalkDir::new(folder).follow_links(true).max_depth(depth).into_iter().filter_entry(wanted);
    entries.filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok((entry.into_path(), reason))),
        Err(error) => Some(Err(error)),
    })
}
