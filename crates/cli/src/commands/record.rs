//! The hook handler. The client may feed its stdout to the model, and blocks the agent's call on status 2,
//! so it gives neither, whatever goes wrong.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use obstrace_core::text::{defuse, mask};
use obstrace_core::{folders, hooks};

/// The client shows the cause, notes it in the transcript, and goes on.
const FAILED: u8 = 1;

/// For the help and the completions. A hook's own call is read by [`run`], since clap exits with 2 on a mistake.
#[derive(clap::Args)]
pub struct Args {
    /// Where the logs go [default: ~/.local/share/obs/hooks]
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
}

/// The options of `obs record`, unless `args` are another command or ask for help.
pub fn options(args: &[OsString]) -> Option<&[OsString]> {
    match args {
        [_, _, only] if only == "--help" || only == "-h" => None,
        [_, command, options @ ..] if command == "record" => Some(options),
        _ => None,
    }
}

pub fn run(options: &[OsString]) -> u8 {
    let Err(error) = record(options) else { return 0 };
    if !io::stdin().is_terminal() {
        // The client takes a pipe that was closed early for another fault.
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
    }
    let _ = writeln!(io::stderr(), "obs record: {}", mask(&defuse(&format!("{error:#}"))));
    FAILED
}

fn record(options: &[OsString]) -> anyhow::Result<()> {
    let folder = match options {
        [] => None,
        [option, folder] if option == "--log-dir" && !folder.is_empty() => Some(folder.into()),
        [option] if let Some(folder) = option.to_str().and_then(|option| option.strip_prefix("--log-dir=")) => {
            Some(folder).filter(|folder| !folder.is_empty()).map(PathBuf::from)
        }
        _ => bail!("cannot understand {options:?}; the only option is --log-dir DIR"),
    };
    ensure!(!io::stdin().is_terminal(), "Claude Code runs this as a hook; `obs hooks install` sets that up");
    Ok(hooks::record(io::stdin().lock(), &log_dir(folder)?)?)
}

pub fn log_dir(given: Option<PathBuf>) -> anyhow::Result<PathBuf> {
    given.or_else(folders::hook_logs).context("there is no home folder; give --log-dir")
}
