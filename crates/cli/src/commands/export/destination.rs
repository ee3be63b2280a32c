//! Where an export goes: stdout, a file, or a folder of files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use obstrace_core::{Selection, Traces};

/// How an OTLP export names obs as its scope, in JSON and in protobuf.
const OWN_SCOPE: [&str; 2] = [r#""scopeSpans":[{"scope":{"name":"obs","#, "\n\x03obs\x12"];

pub struct Destination {
    /// `None` for stdout.
    path: Option<PathBuf>,
    pub is_folder: bool,
    /// Opened at the first write, so that a failure before it leaves an earlier export as it was.
    open: Option<(PathBuf, File)>,
}

impl Destination {
    pub fn new(path: Option<PathBuf>) -> Self {
        let path = path.filter(|path| path.as_os_str() != "-");
        let is_folder = path
            .as_ref()
            .is_some_and(|path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator));
        Self { path, is_folder, open: None }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Where a part called `name` goes.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        self.path.as_ref().map(|path| if self.is_folder { path.join(name) } else { path.clone() })
    }

    /// Appends to the part called `name`. Only in a folder does each part have a file of its own.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> anyhow::Result<()> {
        let Some(path) = self.file(name) else {
            let mut stdout = io::stdout().lock();
            return Ok(stdout.write_all(bytes).and_then(|()| stdout.flush())?);
        };
        let failed = || format!("cannot write {}", path.display());
        let mut file = match self.open.take() {
            Some((open, file)) if open == path => file,
            _ => self.create(&path).with_context(failed)?,
        };
        file.write_all(bytes).with_context(failed)?;
        self.open = Some((path, file));
        Ok(())
    }

    fn create(&self, path: &Path) -> anyhow::Result<File> {
        anyhow::ensure!(!holds_a_trace(path), "it holds a trace; choose another file with -o");
        if let Some(folder) = self.path().filter(|_| self.is_folder) {
            std::fs::create_dir_all(folder)?;
        }
        Ok(File::create(path)?)
    }
}

/// A slip such as `-o *.jsonl` must not cost a trace. An earlier export may go, though it may read as one.
fn holds_a_trace(path: &Path) -> bool {
    let is_export = || {
        let mut start = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(256).read_to_end(&mut start));
        OWN_SCOPE.iter().any(|scope| String::from_utf8_lossy(&start).contains(scope))
    };
    path.is_file() && !is_export() && Traces::open([path], Selection::default()).is_ok()
}
