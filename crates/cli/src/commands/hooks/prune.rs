use std::path::PathBuf;

use obstrace_core::text::{Secrets, plural};
use obstrace_core::{Problems, Time, hooks};

use crate::Exit;
use crate::commands::record::log_dir;
use crate::output::{BOLD, Page, show};
use crate::reading::bound;

#[derive(clap::Args)]
pub struct Args {
    /// Logs whose last event is older than this: 30d, 12h, 2027-01-04
    #[arg(long, value_name = "AGE", value_parser = bound)]
    older_than: Time,
    /// Where the logs are [default: ~/.local/share/obs/hooks]
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
    /// List them, and remove nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let folder = log_dir(self.log_dir)?;
        let (old, recent): (Vec<_>, Vec<_>) =
            hooks::logs(&folder)?.into_iter().partition(|(_, time)| *time < self.older_than);
        let (mut page, mut failures) = (Page::new(Secrets::Masked), Vec::new());
        for (log, time) in &old {
            if self.dry_run {
                page.whole_line(&format!("{}  {}", show::time(Some(*time)), log.display()));
            } else if let Err(cause) = std::fs::remove_file(log) {
                failures.push(format!("cannot remove {}: {cause}", log.display()));
            }
        }
        let (removed, kept) = if self.dry_run { ("Would remove", "keep") } else { ("Removed", "kept") };
        let count = plural(old.len() - failures.len(), "log");
        page.block(BOLD, 0, &format!("{removed} {count} and {kept} {} in {}", recent.len(), folder.display()));
        let next = if self.dry_run && !old.is_empty() { "the same without --dry-run" } else { "obs list" };
        page.finish(&Problems::default(), Some(next.into()))?;
        anyhow::ensure!(failures.is_empty(), failures.join("\n"));
        Ok(Exit::Fine)
    }
}
