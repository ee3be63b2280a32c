//! The logs of `obs record`: a file for each session, a line for each event. `docs/recording.md` has the format.

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::formats::derived_id;
use crate::json::{Cursor, Text, flatten};
use crate::{Error, Result, Time, write};

const LINE_START: &str = r#"{"obs":"#;
const FORMAT_VERSION: u32 = 1;
const NO_SESSION: &str = "unknown-session";
/// A writer that was suspended with the lock in its hand must not hold up the agent for longer.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

/// Appends the hook payload in `input` to its session's log in `folder`.
/// Input that is no payload is kept as text, and is an error too.
pub fn record(mut input: impl Read, folder: &Path) -> Result<()> {
    let stamp = format!(r#"{LINE_START}{FORMAT_VERSION},"ts":"{}","#, Time::from(jiff::Timestamp::now()));
    // The payload is read to where it stands in the line, so that a large one is not copied.
    let mut line = format!(r#"{stamp}"payload":"#).into_bytes();
    let start = line.len();
    input.read_to_end(&mut line).map_err(|cause| Error::Unreadable { path: "standard input".into(), cause })?;
    if line[start..].starts_with("\u{feff}".as_bytes()) {
        line.drain(start..start + 3);
    }
    line.truncate(line.trim_ascii_end().len());

    let Some(envelope) = Envelope::of(&line[start..]) else {
        let (log, text) = (log_of(folder, None), json!(String::from_utf8_lossy(&line[start..])));
        if line.len() == start {
            return Err(Error::Invalid("standard input is empty; Claude Code sends a hook's payload there".into()));
        }
        append(&log, format!("{stamp}\"unparsed\":{text}}}\n").as_bytes())?;
        return Err(Error::Invalid(format!("the payload is not a JSON object; it is kept in {}", log.display())));
    };
    let log = log_of(folder, envelope.session.as_deref());
    if let Some(git) = envelope.git() {
        line.splice(stamp.len()..stamp.len(), format!(r#""git":{git},"#).into_bytes());
    }
    flatten(&mut line);
    line.extend(b"}\n");
    append(&log, &line)
}

/// The files in `folder` that [`record`] wrote, each with the time of its last event.
pub fn logs(folder: &Path) -> Result<Vec<(PathBuf, Time)>> {
    let is_ours = |path: &Path| {
        let mut start = [0; LINE_START.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == LINE_START.as_bytes()
    };
    let mut files = super::sessions::line_files(folder)?;
    files.retain(|(path, _)| is_ours(path));
    Ok(files)
}

/// An id that is no plain file name is hashed, so that it cannot lead out of the folder.
pub(super) fn log_of(folder: &Path, session: Option<&str>) -> PathBuf {
    let id = session.filter(|id| !id.is_empty()).unwrap_or(NO_SESSION);
    let is_plain = id.len() <= 128 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    folder.join(if is_plain { id.to_owned() } else { derived_id(&[id.as_bytes()]) } + ".jsonl")
}

/// The little that the recorder needs to know of a payload.
#[derive(Default)]
struct Envelope<'a> {
    session: Option<Text<'a>>,
    event: Option<Text<'a>>,
    cwd: Option<Text<'a>>,
}

impl<'a> Envelope<'a> {
    fn of(payload: &'a [u8]) -> Option<Self> {
        let (mut envelope, mut cursor) = (Self::default(), Cursor::new(payload));
        cursor.peek().ok().filter(|&first| first == b'{')?;
        let read = cursor.object(|c, key| match key {
            b"session_id" => c.string().map(|id| envelope.session = id),
            b"hook_event_name" => c.string().map(|name| envelope.event = name),
            b"cwd" => c.string().map(|cwd| envelope.cwd = cwd),
            _ => c.skip(),
        });
        (read.is_ok() && cursor.offset() == payload.len()).then_some(envelope)
    }

    fn git(&self) -> Option<serde_json::Value> {
        self.event.as_deref().filter(|&event| event == "SessionStart")?;
        let ask = |question: [&str; 4]| {
            let mut git = Command::new("git");
            let answer = git.args(question).current_dir(self.cwd.as_deref()?).stderr(Stdio::null()).output().ok()?;
            answer.status.success().then(|| String::from_utf8_lossy(&answer.stdout).trim().to_owned())
        };
        let branch = ask(["symbolic-ref", "--quiet", "--short", "HEAD"]);
        let commit = ask(["rev-parse", "--quiet", "--verify", "HEAD"]);
        (branch.is_some() || commit.is_some()).then(|| json!({"branch": branch, "commit": commit}))
    }
}

fn append(log: &Path, line: &[u8]) -> Result<()> {
    let write = || {
        let mut file =
            open(log).or_else(|_| write::private_folder(log.parent().unwrap_or(log)).and_then(|()| open(log)))?;
        let asked = Instant::now();
        // Without the lock, as on a file system that has none, one appending write still keeps the line whole.
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && asked.elapsed() < LOCK_PATIENCE {
            std::thread::sleep(Duration::from_millis(1));
        }
        if ends_mid_line(&mut file)? {
            file.write_all(b"\n")?;
        }
        file.write_all(line)
    };
    write().map_err(|cause| Error::Unwritable { path: log.to_owned(), cause })
}

fn open(log: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        // In a shared folder, someone else could have put a link or a pipe in the log's place.
        options.mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    }
    options.read(true).append(true).create(true).open(log)
}

/// A writer was killed, or the disk was full.
fn ends_mid_line(file: &mut File) -> io::Result<bool> {
    let mut last = *b"\n";
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    Ok(&last != b"\n")
}
