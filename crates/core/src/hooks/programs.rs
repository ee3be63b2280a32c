//! Finding a program as a shell would, without running it.

use std::path::{Path, PathBuf};

pub(super) fn is_executable(path: &Path) -> bool {
    let Ok(file) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file) & 0o111 == 0 {
        return false;
    }
    file.is_file()
}

/// A relative entry of `PATH` is passed over, since a hook runs in whichever folder the agent is in.
pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && is_executable(path))
}

/// The same for all links to one file.
pub(super) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
