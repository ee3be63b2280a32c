mod doctor;
mod install;
mod prune;

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Register `obs record` in Claude Code's settings
    Install(install::Install),
    /// Take `obs record` out of the settings; the logs stay
    Uninstall(install::Target),
    /// Find out why a hook, ours or any other, does not work
    Doctor(doctor::Args),
    /// Remove old logs of `obs record`
    Prune(prune::Args),
}

impl Command {
    /// `invoked_as` is the name that this program was started by.
    pub fn run(self, invoked_as: &Path) -> anyhow::Result<Exit> {
        match self {
            Self::Install(args) => args.run(invoked_as),
            Self::Uninstall(target) => target.uninstall(),
            Self::Doctor(args) => args.run(),
            Self::Prune(args) => args.run(),
        }
    }
}

#[derive(clap::Args)]
struct Project {
    /// The folder that you start Claude Code in
    #[arg(long, value_name = "DIR", default_value = ".")]
    project_dir: PathBuf,
}

impl Project {
    fn folder(&self) -> anyhow::Result<PathBuf> {
        self.project_dir.canonicalize().with_context(|| format!("cannot read {}", self.project_dir.display()))
    }
}

/// A hook runs in whichever folder the agent is in.
fn absolute(text: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(text)
}
