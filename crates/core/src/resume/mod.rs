//! Copies of a session that end just before a mistake, for Claude Code to go on from.

mod chain;
mod changes;
mod copy;
mod cut;
mod lines;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use changes::{Change, Changes};

use self::copy::History;
use crate::tree::Source;
use crate::{Error, Format, Payload, Prompt, Result, folders, write};

/// A session, cut after one event. Nothing is written before [`Cut::write`].
#[derive(Debug)]
pub struct Cut {
    /// The last event that is kept. A response stays or goes with all its calls, so it may not be the one asked for.
    pub after: u32,
    /// The transcript that is copied.
    pub original: PathBuf,
    /// The folder that the client must be started in.
    pub project: Option<PathBuf>,
    /// Earlier calls that are left out because their results were never recorded.
    pub unanswered_calls: usize,
    history: History,
}

/// A session that was written.
#[derive(Clone, Debug, Serialize)]
pub struct Session {
    pub session_id: String,
    pub file: PathBuf,
}

impl Cut {
    /// Cuts the session of `prompt` after its event `after`.
    pub fn new(prompt: &Prompt, after: u32) -> Result<Self> {
        let after = cut::settle(prompt, after)?;
        let original = PathBuf::from(&*cut::transcript(prompt)?.file);
        let data = std::fs::read(&original).map_err(|cause| Error::Unreadable { path: original.clone(), cause })?;
        let lines = lines::read(&data);
        let end = cut::end(prompt, after, &lines).ok_or_else(|| {
            let cause = "it must be a transcript as Claude Code wrote it, not packed or piped";
            Error::Invalid(format!("cannot find #{after} in {}; {cause}", original.display()))
        })?;
        let note = format!("obs resume: a copy that ends after #{after} of prompt {}", prompt.id);
        let (history, unanswered_calls) = History::new(&lines[..end], &note);

        // The client looks for a session in the folder that is named after where it was started.
        let mut visited = lines.iter().filter_map(|line| line.cwd.as_deref().map(Path::new));
        let home = original.parent().and_then(Path::file_name);
        let is_start = |folder: &&Path| folders::transcripts_of(folder).is_some_and(|its| its.file_name() == home);
        let project = visited.clone().find(is_start).or_else(|| visited.next()).map(Path::to_owned);
        Ok(Self { after, project, unanswered_calls, history, original })
    }

    /// Where Claude Code will look for the copy: beside the original if that is in its folder.
    pub fn folder(&self) -> Option<PathBuf> {
        let projects = folders::claude()?.join("projects");
        let beside = self.original.canonicalize().ok().and_then(|file| Some(file.parent()?.to_owned()));
        let is_the_clients =
            |folder: &PathBuf| projects.canonicalize().is_ok_and(|projects| folder.starts_with(projects));
        beside.filter(is_the_clients).or_else(|| folders::transcripts_of(self.project.as_ref()?))
    }

    /// Writes one more copy into `folder`, under a new session id.
    pub fn write(&self, folder: &Path) -> Result<Session> {
        let session_id = uuid::Uuid::new_v4().to_string();
        let file = folder.join(format!("{session_id}.jsonl"));
        write::private_folder(folder).map_err(|cause| Error::Unwritable { path: folder.to_owned(), cause })?;
        write::atomically(&file, &self.history.as_session(&session_id))?;
        Ok(Session { session_id, file })
    }
}

/// The transcript that a hook log names, for a prompt that was read without it.
pub fn missing_transcript(prompt: &Prompt) -> Option<PathBuf> {
    let path = |source: &Source| {
        let record = Payload::new(source.record.clone());
        Some(PathBuf::from(&*record.part("payload").unwrap_or(record).get("transcript_path")?))
    };
    let mut sources = prompt.events().flat_map(|event| &event.sources);
    sources.find_map(path).filter(|_| !prompt.formats.contains(&Format::Transcript))
}

/// Old clients give a prompt no id, and it then has another one in each source.
pub fn is_same_prompt(a: &Prompt, b: &Prompt) -> bool {
    let first_call = a.calls().find_map(|(_, call)| call.id.as_ref());
    a.id == b.id || first_call.is_some() && b.calls().any(|(_, call)| call.id.as_ref() == first_call)
}

/// The number in `to` of the point after event `n` of `from`, where both are one prompt read from different sources.
pub fn same_point(from: &Prompt, n: u32, to: &Prompt) -> Result<u32> {
    let n = cut::settle(from, n)?;
    let last_call = from.calls().rfind(|(event, _)| event.n <= n && event.thread == 1);
    let found = match last_call {
        _ if n as usize == from.events().len() => Some(to.events().len() as u32),
        Some((_, last)) => {
            to.calls().find(|(_, call)| call.id.is_some() && call.id == last.id).map(|(event, _)| event.n)
        }
        None => Some(1),
    };
    found.ok_or_else(|| Error::Invalid(format!("cannot find #{n} in the transcript; give the transcript as the path")))
}
