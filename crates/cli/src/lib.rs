//! The `obs` command. It only renders what `obstrace-core` returns.

mod commands;
mod output;
mod reading;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use clap::{CommandFactory, Parser, Subcommand};
use obstrace_core::text::{defuse, mask};

pub use commands::diverge::{Explainer, explanation};

/// Finds the first step that went wrong in a Claude Code or agent run.
#[derive(Parser)]
#[command(name = "obs", version, after_help = "Start with `obs list`. Exit status: 0 fine, 1 a divergence, 2 trouble.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List prompts, newest first
    List(commands::list::Args),
    /// Show a prompt's events as a numbered tree
    Filter(commands::filter::Args),
    /// Name the first step that went wrong
    Diverge(commands::diverge::Args),
    /// Draft an expectation file from good runs, for `obs diverge --expect`
    Expect(commands::expect::Args),
    /// Say what a rule looks for
    Explain(commands::explain::Args),
    /// Show where the time went
    Durations(commands::durations::Args),
    /// Count calls, tokens, cost and permission waits, or study one tool
    Stats(commands::stats::Args),
    /// Group the findings of many prompts by what deserves work
    Triage(commands::triage::Args),
    /// Walk through a prompt step by step
    Replay(commands::replay::Args),
    /// Write one HTML file that shows prompts step by step
    Report(commands::report::Args),
    /// Write OpenTelemetry traces, a Perfetto timeline or tables
    Export(commands::export::Args),
    /// Copy a session up to just before its first divergence, to go on from there
    Resume(commands::resume::Args),
    /// Set up recording, or find out why a hook does not work
    #[command(subcommand)]
    Hooks(commands::hooks::Command),
    /// Append the hook payload on stdin to its session's log; Claude Code runs this
    Record(commands::record::Args),
    /// Print a completion script for your shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ended, short of trouble.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    Diverged = 1,
}

const TROUBLE: u8 = 2;

/// Runs `obs` with these arguments, the first being the program's name, and returns its exit status.
pub fn run(args: Vec<OsString>) -> u8 {
    if let Some(options) = commands::record::options(&args) {
        return commands::record::run(options);
    }
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { TROUBLE } else { Exit::Fine as u8 };
        }
    };
    match dispatch(cli.command, &args) {
        Ok(exit) => exit as u8,
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            Exit::Fine as u8
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "obs: {}", mask(&defuse(&format!("{error:#}"))));
            TROUBLE
        }
    }
}

fn dispatch(command: Command, words: &[OsString]) -> anyhow::Result<Exit> {
    match command {
        Command::List(args) => args.run(),
        Command::Filter(args) => args.run(),
        Command::Diverge(args) => args.run(),
        Command::Expect(args) => args.run(),
        Command::Explain(args) => args.run(),
        Command::Durations(args) => args.run(),
        Command::Stats(args) => args.run(),
        Command::Triage(args) => args.run(),
        Command::Replay(args) => args.run(),
        Command::Report(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Resume(args) => args.run(),
        Command::Hooks(command) => command.run(words[0].as_ref()),
        Command::Record(_) => unreachable!("it is run before the arguments are parsed"),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "obs", &mut script);
            output::print(&script)?;
            Ok(Exit::Fine)
        }
    }
}
