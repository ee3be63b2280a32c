//! Writing files that another program reads, and that may hold credentials.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Makes a folder and those above it, for their owner alone.
pub(crate) fn private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// A reader sees the old content or the new, never a part. A symlink stays one, and an existing file keeps its
/// permissions; a new one is its owner's alone.
pub(crate) fn atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let target = link_target(path)?;
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        if let Ok(old) = target.metadata() {
            if old.permissions().readonly() {
                return Err(io::Error::other("the file is read-only"));
            }
            file.as_file().set_permissions(old.permissions())?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only root may give a file away, and only root has to.
                let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
            }
        }
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok(file.persist(&target).map(drop)?)
    };
    write().map_err(|cause| Error::Unwritable { path: path.to_owned(), cause })
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("a symlink loop"))
}
