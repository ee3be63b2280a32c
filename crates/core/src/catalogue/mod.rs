//! Finds the files and groups them into families: a session with its subagents, hook and OTel records,
//! forks and resumed copies. A family is the unit of work, and ids mean something only within one.

mod input;
mod part;
mod sessions;
mod survey;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

pub use input::Input;
pub(crate) use input::read_text;

use self::part::{Part, key};
use self::survey::Survey;
use self::walk::Reason;
use crate::formats::{Chunk, Reader};
use crate::tree::PromptTree;
use crate::{Error, Format, Problem, Problems, Result, assemble};

pub(crate) struct Family {
    parts: Vec<Part>,
}

impl Family {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().filter_map(|part| part.path.as_deref())
    }

    pub fn read(&self) -> (Vec<PromptTree>, Problems) {
        let (mut chunks, mut problems) = (Vec::<Chunk>::new(), Problems::default());
        let mut whole_files = HashSet::default();
        for part in &self.parts {
            let first = chunks.len();
            if let Err(cause) = part.load(&mut chunks) {
                problems.report(Problem::UnreadableFiles, &part.name, None, cause);
            }
            // A transcript's copies are known by their uuids; other records may have nothing to know them by.
            let content = || chunks[first..].iter().map(|chunk| key(&chunk.data)).collect::<Vec<_>>();
            if self.parts.len() > 1
                && part.format != Format::Transcript
                && !whole_files.insert((part.session.clone(), content()))
            {
                chunks.truncate(first);
            }
        }
        let mut reader = Reader::default();
        chunks.iter().for_each(|chunk| reader.read(chunk));
        let (records, found) = reader.finish();
        problems.merge(found);
        (assemble::trees(records, &mut problems), problems)
    }
}

/// The families that may hold a prompt whose id starts with `needle`, in the order of their paths,
/// and whether there was any trace at all.
pub(crate) fn families(inputs: &[Input], needle: Option<&str>, problems: &mut Problems) -> Result<(Vec<Family>, bool)> {
    let mut parts = survey_all(inputs, needle.map(Finder::new).as_ref(), problems)?;
    parts.sort_by(|a, b| {
        (a.sidechain, &a.name, &a.session, a.reason).cmp(&(b.sidechain, &b.name, &b.session, b.reason))
    });
    parts.dedup_by(|a, b| a.path.is_some() && (&a.path, &a.session) == (&b.path, &b.session));
    link_continuations(&mut parts);

    let mut groups = UnionFind::<usize>::new(parts.len());
    let mut first_with_key = HashMap::default();
    for (index, part) in parts.iter().enumerate() {
        for &key in &part.keys {
            groups.union(index, *first_with_key.entry(key).or_insert(index));
        }
    }
    let any_trace = !parts.is_empty();
    let (mut families, mut position) = (Vec::<Family>::new(), HashMap::default());
    for (part, group) in parts.into_iter().zip(groups.into_labeling()) {
        let position = *position.entry(group).or_insert_with(|| {
            families.push(Family { parts: Vec::new() });
            families.len() - 1
        });
        families[position].parts.push(part);
    }
    families.retain(|Family { parts }| {
        parts.iter().any(|part| part.candidate) && parts.iter().any(|part| part.reason != Reason::Companion)
    });
    Ok((families, any_trace))
}

fn survey_all(inputs: &[Input], needle: Option<&Finder<'_>>, problems: &mut Problems) -> Result<Vec<Part>> {
    let (mut parts, mut paths) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Input::Path(path) => {
                paths.push((path, path.metadata().map_err(|cause| unreadable(path, cause))?.is_file()))
            }
            Input::Memory { name, data } => {
                let survey = Survey { name: name.as_str().into(), path: None, reason: Reason::Named, needle, problems };
                parts.extend(survey.memory(data.clone()).map_err(|cause| unreadable(name.as_ref(), cause))?);
            }
        }
    }
    let folders: BTreeSet<_> =
        paths.iter().filter(|(_, is_file)| *is_file).filter_map(|(path, _)| path.parent()).collect();
    let found =
        paths.iter().flat_map(|(path, _)| walk::files(path)).chain(folders.into_iter().flat_map(walk::agents_beside));
    let surveyed = found.par_bridge().try_fold(<(Vec<Part>, Problems)>::default, |(mut parts, mut problems), found| {
        match found {
            Ok((path, reason)) => {
                let name: Arc<str> = path.to_string_lossy().into();
                let survey = Survey {
                    name: name.clone(),
                    path: Some(path.as_path().into()),
                    reason,
                    needle,
                    problems: &mut problems,
                };
                match survey.file(&path) {
                    Ok(more) => parts.extend(more),
                    Err(cause) if reason == Reason::Named => return Err(unreadable(&path, cause)),
                    Err(cause) => problems.report(Problem::UnreadableFiles, &name, None, cause),
                }
            }
            Err(error) => {
                let cause = error.io_error().map_or("a symlink loop".to_owned(), ToString::to_string);
                problems.report(
                    Problem::UnreadableFiles,
                    &error.path().unwrap_or(Path::new("")).to_string_lossy(),
                    None,
                    cause,
                );
            }
        }
        Ok((parts, problems))
    });
    for (more, found) in surveyed.collect::<Result<Vec<_>>>()? {
        parts.extend(more);
        problems.merge(found);
    }
    Ok(parts)
}

/// A copy made after a compaction starts in the middle of its original, so their first lines differ.
/// Its first uuid is looked for in the transcripts beside it.
fn link_continuations(parts: &mut [Part]) {
    let mut folders = BTreeMap::<PathBuf, Vec<&mut Part>>::new();
    for part in parts.iter_mut().filter(|part| part.format == Format::Transcript && !part.sidechain) {
        if let Some(folder) = part.path.as_deref().and_then(Path::parent) {
            folders.entry(folder.to_owned()).or_default().push(part);
        }
    }
    folders.retain(|_, parts| parts.len() > 1 && parts.iter().any(|part| part.candidate));
    folders.into_par_iter().for_each(|(_, parts)| {
        let uuids: Vec<String> = parts.iter().filter_map(|part| part.continues.clone()).collect();
        let Some(longest) = uuids.iter().map(String::len).max() else { return };
        let Ok(finder) = AhoCorasick::new(&uuids) else { return };
        parts.into_par_iter().for_each(|Part { path, keys, .. }| {
            // A file that cannot be read is reported when its family is.
            let _ = path.as_deref().map(File::open).map(|file| {
                input::search(&mut file?, &[], longest, |block| {
                    keys.extend(finder.find_iter(block).map(|hit| key(&uuids[hit.pattern().as_usize()])));
                    false
                })
            });
        });
    });
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::Unreadable { path: path.to_owned(), cause }
}
