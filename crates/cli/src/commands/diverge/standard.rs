//! Reads what a run is held against.

use std::path::PathBuf;

use anyhow::Context;
use obstrace_core::diverge::compare::{Comparer, Expectations};
use obstrace_core::{Config, Prompt};

use super::unread;
use crate::reading::Reading;

#[derive(clap::Args)]
#[command(next_help_heading = "What to compare with")]
pub struct Standard {
    /// A good run of the same task: a file, a folder of them or a prompt id. Repeat it for more
    #[arg(long, value_name = "GOOD")]
    against: Vec<PathBuf>,
    /// An expectation file in TOML or JSON; `obs expect` drafts one
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
}

impl Standard {
    pub fn is_given(&self) -> bool {
        !self.against.is_empty() || self.expect.is_some()
    }

    pub fn comparer(&self, config: &Config, reading: &Reading) -> anyhow::Result<Comparer> {
        let mut comparer = Comparer::new(config)?;
        if let Some(path) = &self.expect {
            comparer = comparer.expecting(Expectations::load(path)?);
        }
        Ok(comparer.against(&good_runs(&self.against, reading).context("--against")?))
    }

    /// The options as they were given.
    pub fn words(&self) -> Vec<String> {
        let against = self.against.iter().map(|good| ("--against", good));
        let options = against.chain(self.expect.iter().map(|file| ("--expect", file)));
        options.flat_map(|(option, path)| [option.to_owned(), path.display().to_string()]).collect()
    }
}

/// The prompts of these files, folders and prompt ids. An id is looked for in the paths of `reading`, and then
/// in the default folders.
pub fn good_runs(names: &[PathBuf], reading: &Reading) -> anyhow::Result<Vec<Prompt>> {
    let read = |paths: Vec<PathBuf>, prompt_id: Option<String>| {
        let reading =
            Reading { paths, prompt_id, session: None, project: None, since: None, until: None, ..reading.clone() };
        let traces = reading.open()?;
        let prompts = reading.scan(&traces, || traces.prompts())?.found;
        let files: Vec<_> = prompts.iter().map(|prompt| prompt.summary().file).collect();
        if let Some(file) = unread::inputs(&reading, &traces, files.iter().map(String::as_str)).first() {
            anyhow::bail!("{file} is empty or holds no run that can be read");
        }
        Ok(prompts)
    };
    let is_id = |name: &PathBuf| {
        let could_be = |name: &str| name != "-" && !name.contains(['/', '\\', '.']);
        !name.exists() && name.to_str().is_some_and(could_be)
    };
    let (ids, paths): (Vec<_>, Vec<_>) = names.iter().cloned().partition(is_id);
    let mut prompts = if paths.is_empty() { Vec::new() } else { read(paths, None)? };
    for id in ids.iter().map(|id| id.display().to_string()) {
        let nearby: Vec<_> = reading.paths.iter().filter(|path| path.is_file() || path.is_dir()).cloned().collect();
        let found = read(nearby.clone(), Some(id.clone())).or_else(|error: anyhow::Error| match error.downcast_ref() {
            Some(obstrace_core::Error::NoSuchPrompt(_)) if !nearby.is_empty() => {
                read(Vec::new(), Some(id.clone())).map_err(|_| error)
            }
            _ => Err(error),
        });
        prompts.extend(found.with_context(|| format!("`{id}` is no file or folder, so it was taken for a prompt id"))?);
    }
    Ok(prompts)
}
