//! Where Claude Code and obs keep their files.

use std::path::{Path, PathBuf};

fn from_env(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The XDG specification says to ignore a relative path.
fn xdg(name: &str, default: &str) -> Option<PathBuf> {
    let base = from_env(name).filter(|path| path.is_absolute());
    Some(base.or_else(|| Some(std::env::home_dir()?.join(default)))?.join("obs"))
}

/// `CLAUDE_CONFIG_DIR`, else `~/.claude`.
pub fn claude() -> Option<PathBuf> {
    from_env("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")))
}

/// Where Claude Code keeps the transcripts of sessions that were started in `project`.
pub(crate) fn transcripts_of(project: &Path) -> Option<PathBuf> {
    let plain = |unit| char::from_u32(u32::from(unit)).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    let name: String = project.to_string_lossy().encode_utf16().map(plain).collect();
    Some(claude()?.join("projects").join(name))
}

/// Where `obs record` writes: `$XDG_DATA_HOME/obs/hooks`, else `~/.local/share/obs/hooks`.
pub fn hook_logs() -> Option<PathBuf> {
    Some(xdg("XDG_DATA_HOME", ".local/share")?.join("hooks"))
}

/// `obs.toml` in the working folder or above it, else in `$XDG_CONFIG_HOME/obs` or `~/.config/obs`.
pub fn config_file() -> Option<PathBuf> {
    let here = std::env::current_dir().unwrap_or_default();
    let folders = here.ancestors().map(PathBuf::from).chain(xdg("XDG_CONFIG_HOME", ".config"));
    folders.map(|folder| folder.join("obs.toml")).find(|file| file.is_file())
}

/// What is read when no path is given.
pub fn default_inputs() -> Vec<PathBuf> {
    claude().map(|claude| claude.join("projects")).into_iter().chain(hook_logs()).collect()
}
