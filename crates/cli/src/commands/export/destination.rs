//! Where an export goes: stdout, a file, or a folder of files.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use obstrace_core::{Selection, Traces, folders};

use crate::reading::Reading;

pub struct Destination {
    /// `None` for stdout.
    path: Option<PathBuf>,
    pub is_folder: bool,
    /// Files and folders that were read.
    inputs: Vec<PathBuf>,
    /// Opened at the first write, so that a failure before it leaves an earlier export as it was.
    open: Option<(PathBuf, File)>,
}

impl Destination {
    pub fn new(path: Option<PathBuf>, reading: &Reading, traces: &Traces) -> Self {
        let path = path.filter(|path| path.as_os_str() != "-");
        let is_folder = path
            .as_ref()
            .is_some_and(|path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator));
        let named = if reading.paths.is_empty() { folders::default_inputs() } else { reading.paths.clone() };
        Self { path, is_folder, inputs: named.into_iter().chain(traces.files().concat()).collect(), open: None }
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
        anyhow::ensure!(!self.is_input(path), "it is one of the traces that are read; write somewhere else");
        if let Some(folder) = self.path().filter(|_| self.is_folder) {
            std::fs::create_dir_all(folder)?;
        }
        Ok(File::create(path)?)
    }

    fn is_input(&self, path: &Path) -> bool {
        let is_read =
            |real: PathBuf| self.inputs.iter().flat_map(|input| input.canonicalize()).any(|it| real.starts_with(it));
        path.is_file() && Traces::open([path], Selection::default()).is_ok() && path.canonicalize().is_ok_and(is_read)
    }
}
