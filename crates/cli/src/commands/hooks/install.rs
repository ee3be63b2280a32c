use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use obstrace_core::Problems;
use obstrace_core::hooks::{Client, Edit, Handler, Scope, Version};
use obstrace_core::text::{Secrets, plural};

use super::{Project, absolute};
use crate::Exit;
use crate::commands::record::log_dir;
use crate::output::{BOLD, DIM, NOTE, PLAIN, Page};
use crate::reading::quote;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Whose {
    /// Yours, in every project: ~/.claude/settings.json
    User,
    /// Everyone's in this project: .claude/settings.json
    Project,
    /// Yours in this project: .claude/settings.local.json
    Local,
}

#[derive(clap::Args)]
pub struct Target {
    /// Which settings
    #[arg(long, value_enum, default_value = "user")]
    scope: Whose,
    #[command(flatten)]
    project: Project,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct Install {
    #[command(flatten)]
    target: Target,
    /// Where the logs go [default: ~/.local/share/obs/hooks]
    #[arg(long, value_name = "DIR", value_parser = absolute)]
    log_dir: Option<PathBuf>,
    /// The oldest Claude Code that will read these settings [default: ask `claude --version`]
    #[arg(long, value_name = "VERSION")]
    client_version: Option<Version>,
    /// The obs that the hooks run [default: this one]
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
}

impl Install {
    pub fn run(self, invoked_as: &Path) -> anyhow::Result<Exit> {
        let program = match self.program {
            Some(path) if path.components().count() > 1 => std::path::absolute(path)?,
            Some(name) => name,
            None => Handler::this_program(invoked_as, self.target.scope())
                .context("cannot tell where the obs program is; give --program")?,
        };
        let handler = Handler { program, log_dir: self.log_dir };
        let client =
            self.client_version.map(|version| Client { version, told_by: "--client-version" }).or_else(Client::find);
        let version = client.map(|client| client.version);
        let (edit, mut page) = self.target.change(|file| Edit::install(file, &handler, version))?;

        if !edit.changes_anything() {
            page.block(BOLD, 0, &format!("Already installed, on {}.", plural(edit.kept.len(), "event")));
        }
        page.whole_line(&format!("  settings  {}", edit.file.display()));
        page.whole_line(&format!("  command   {}", handler.command()?));
        page.whole_line(&format!("  logs      {}", log_dir(handler.log_dir.clone())?.display()));
        page.blank();
        match client {
            Some(Client { version, told_by }) => {
                let note = format!(
                    "These are the events of Claude Code {version} (from {told_by}). Install again after you update it."
                );
                page.block(DIM, 0, &note);
            }
            None => page.block(
                NOTE,
                0,
                "Claude Code was not found, so only the events that every version knows are recorded. Failed calls and \
                 permission requests are not among them: give --client-version.",
            ),
        }
        if self.target.scope == Whose::Project {
            let note =
                "Everyone in the project needs obs and a client that is no older. `--scope local` is for you alone.";
            page.block(NOTE, 0, note);
        }
        let log = handler.log_dir.map(|folder| format!(" --log {}", quote(&folder.to_string_lossy())));
        let next = format!("start a new session, then `obs hooks doctor{}`", log.unwrap_or_default());
        page.finish(
            &Problems::default(),
            Some(if self.target.dry_run { "the same without --dry-run".into() } else { next }),
        )?;
        Ok(Exit::Fine)
    }
}

impl Target {
    pub fn uninstall(self) -> anyhow::Result<Exit> {
        let (edit, mut page) = self.change(Edit::uninstall)?;
        if !edit.changes_anything() {
            page.block(BOLD, 0, "`obs record` is not in these settings.");
        }
        page.whole_line(&format!("  settings  {}", edit.file.display()));
        let next = match (edit.changes_anything(), self.dry_run) {
            (false, _) => "obs hooks doctor",
            (true, true) => "the same without --dry-run",
            (true, false) => "obs hooks prune --older-than 0s --dry-run",
        };
        page.finish(&Problems::default(), Some(next.into()))?;
        Ok(Exit::Fine)
    }

    fn scope(&self) -> Scope {
        match self.scope {
            Whose::User => Scope::User,
            Whose::Project => Scope::Project,
            Whose::Local => Scope::Local,
        }
    }

    /// Makes the change, unless this is a dry run, and tells of it.
    fn change(&self, plan: impl FnOnce(&Path) -> obstrace_core::Result<Edit>) -> anyhow::Result<(Edit, Page)> {
        let file =
            self.scope().file(&self.project.folder()?).context("there is no home folder; set CLAUDE_CONFIG_DIR")?;
        let edit = plan(&file).map_err(|error| anyhow!("{error}\nnothing was changed"))?;
        if !self.dry_run {
            edit.apply()?;
        }
        let mut page = Page::new(Secrets::Masked);
        let [added, removed] = if self.dry_run { ["Would add", "Would remove"] } else { ["Added", "Removed"] };
        for (verb, word, events) in [(added, "to", &edit.added), (removed, "from", &edit.removed)] {
            if !events.is_empty() {
                page.line(BOLD, &format!("{verb} `obs record` {word} {}:", plural(events.len(), "event")));
                page.block(PLAIN, 2, &events.join(", "));
                page.blank();
            }
        }
        Ok((edit, page))
    }
}
