//! Finds the newest sessions without reading them all.

use std::cmp::Reverse;
use std::fs::DirEntry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::{Error, Result, Time, folders};

/// The regular `.jsonl` files in a folder with the times of their last change, newest first.
pub(super) fn line_files(folder: &Path) -> Result<Vec<(PathBuf, Time)>> {
    let entries = match folder.read_dir() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(|cause| Error::Unreadable { path: folder.to_owned(), cause })?,
    };
    let dated = |entry: DirEntry| {
        let path = entry.path();
        (path.extension()? == "jsonl" && entry.file_type().ok()?.is_file()).then_some(())?;
        changed(&path).map(|time| (path, time))
    };
    let mut files: Vec<_> = entries.flatten().filter_map(dated).collect();
    files.sort_by_key(|(path, time)| (Reverse(*time), path.clone()));
    Ok(files)
}

pub(super) fn changed(path: &Path) -> Option<Time> {
    Some(jiff::Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?.into())
}

/// The transcripts of the sessions that were started in `project`, newest first.
pub(super) fn of_project(project: &Path) -> Vec<PathBuf> {
    folders::transcripts_of(project).iter().flat_map(|folder| transcripts(folder)).map(|(path, _)| path).collect()
}

/// The transcripts of all projects, newest first.
pub(super) fn all() -> Vec<PathBuf> {
    let projects = folders::claude().and_then(|claude| claude.join("projects").read_dir().ok());
    let mut all: Vec<_> =
        projects.into_iter().flatten().flatten().flat_map(|project| transcripts(&project.path())).collect();
    all.sort_by_key(|(_, time)| Reverse(*time));
    all.into_iter().map(|(path, _)| path).collect()
}

fn transcripts(folder: &Path) -> impl Iterator<Item = (PathBuf, Time)> + use<> {
    let is_subagent = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"agent-"));
    line_files(folder).unwrap_or_default().into_iter().filter(move |(path, _)| !is_subagent(path))
}
