use std::path::PathBuf;

use obstrace_core::hooks::Version;
use obstrace_core::hooks::doctor::{Cause, Checkup, Diagnosis, Examination};
use obstrace_core::text::{Secrets, plural};
use serde_json::json;

use super::{Project, absolute};
use crate::Exit;
use crate::output::{self, BAD, BOLD, DIM, Format, NOTE, PLAIN, Page};

const EVENTS_SHOWN: usize = 4;

#[derive(clap::Args)]
#[command(after_help = "No hook is run. Exit status: 0 no fault, 1 a fault, 2 trouble.")]
pub struct Args {
    /// Transcripts, or folders of them [default: the project's five newest sessions]
    #[arg(value_name = "PATH")]
    transcripts: Vec<PathBuf>,
    /// What `claude --debug-file FILE` wrote
    #[arg(long, value_name = "FILE")]
    debug_log: Option<PathBuf>,
    /// The file or folder where you expect the log [default: that of `obs record`]
    #[arg(long, value_name = "PATH", value_parser = absolute, alias = "log-dir")]
    log: Option<PathBuf>,
    #[command(flatten)]
    project: Project,
    /// Read only these settings; a later file wins [default: the user's, the project's and the managed ones]
    #[arg(long, value_name = "FILE")]
    settings: Vec<PathBuf>,
    /// The administrator's settings, if they are not in the usual place
    #[arg(long, value_name = "FILE")]
    managed_settings: Option<PathBuf>,
    /// Your version of Claude Code [default: the one in the transcripts]
    #[arg(long, value_name = "VERSION")]
    client_version: Option<Version>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Do not mask credentials
    #[arg(long)]
    show_secrets: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let examination = Examination {
            project: self.project.folder()?,
            settings: self.settings,
            managed_settings: self.managed_settings,
            transcripts: self.transcripts,
            debug_log: self.debug_log,
            log: self.log,
            client: self.client_version,
        };
        let scan = examination.run()?;
        let (checkup, secrets) = (scan.found, if self.show_secrets { Secrets::Shown } else { Secrets::Masked });
        let faults = checkup.findings.iter().filter(|found| found.fault).count();
        let exit = if faults == 0 { Exit::Fine } else { Exit::Diverged };
        if self.format == Format::Json {
            output::print_json(json!(checkup), &scan.problems, secrets)?;
            return Ok(exit);
        }
        let mut page = Page::new(secrets);
        let verdict = if faults == 0 { "No fault".to_owned() } else { plural(faults, "fault") };
        page.line(BOLD, &format!("{verdict} found in {}.", plural(checkup.hooks, "hook")));
        draw_basis(&mut page, &checkup, examination.debug_log.is_some());
        checkup.findings.iter().for_each(|found| draw(&mut page, found));
        let next = match checkup.findings.first() {
            Some(first) if first.cause == Cause::NotRegistered => "obs hooks install",
            Some(first) if first.fault => "after the fixes, start a new session and run `obs hooks doctor` again",
            _ if checkup.sessions == 0 => "give Claude Code a prompt in this folder, then `obs hooks doctor`",
            _ => "obs list",
        };
        page.finish(&scan.problems, Some(next.into()))?;
        Ok(exit)
    }
}

fn draw_basis(page: &mut Page, checkup: &Checkup, has_debug_log: bool) {
    let settings = if checkup.settings.is_empty() { "none".to_owned() } else { checkup.settings.join(", ") };
    page.block(DIM, 0, &format!("settings: {settings}"));
    let client = checkup.client_version.as_ref().map(|version| format!(", Claude Code {version}")).unwrap_or_default();
    let rest = match (has_debug_log, checkup.sessions) {
        (true, _) => " and the debug log",
        (false, 0) => ", so a hook that fails while it runs would not show",
        _ => "",
    };
    page.block(DIM, 0, &format!("read: {}{rest}{client}", plural(checkup.sessions, "session")));
    if let Some(folder) = &checkup.log_dir {
        page.block(DIM, 0, &format!("recorded: {} in {folder}", plural(checkup.logs, "log")));
    }
}

fn draw(page: &mut Page, found: &Diagnosis) {
    let events = match found.events.len() {
        0 => String::new(),
        count if count > EVENTS_SHOWN && found.command.is_some() => format!(" on {count} events"),
        _ => format!(" on {}", found.events.join(", ")),
    };
    page.blank();
    let (style, weight) = if found.fault { (BAD.bold(), "") } else { (NOTE, "note: ") };
    page.block(style, 0, &format!("{weight}{}{events}", found.cause));
    for (label, text) in [("hook", &found.command), ("in", &found.file)] {
        if let Some(text) = text {
            page.line(DIM, &format!("  {label}: {text}"));
        }
    }
    page.block(PLAIN, 2, &found.message);
    page.block(PLAIN, 2, &format!("fix: {}", found.fix));
}
