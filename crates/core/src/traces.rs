use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::catalogue::{self, Family};
use crate::text::excerpt;
use crate::tree::{Origin, Prompt};
use crate::{Error, Input, Problems, Result, Selection, folders};

const MAX_MATCHES_SHOWN: usize = 10;
/// How many families each thread reads before a stream hands them on.
const FAMILIES_AHEAD: usize = 32;

/// A set of recorded files. Opening it only finds and groups them; each pass over it reads one family at a
/// time on each thread, so memory follows the largest session and not the whole.
pub struct Traces {
    families: Vec<Family>,
    selection: Selection,
    /// The one prompt that the selection names.
    chosen: Option<Prompt>,
    problems: Problems,
    progress: Arc<Progress>,
}

/// What a pass over [`Traces`] gave, and what it had to skip or guess.
#[derive(Debug, Default)]
pub struct Scan<T> {
    pub found: T,
    pub problems: Problems,
}

/// Lets another thread follow a pass, or stop it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    /// Families read, and families to read.
    pub fn position(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Ends the running pass with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

impl Traces {
    /// Finds the traces in files and folders. With no input: in the user's Claude Code folder and the logs of `obs record`.
    pub fn open(inputs: impl IntoIterator<Item = impl Into<Input>>, selection: Selection) -> Result<Self> {
        let mut inputs: Vec<Input> = inputs.into_iter().map(Into::into).collect();
        let mut looked_in: Vec<String> = inputs.iter().map(name).collect();
        if inputs.is_empty() {
            let defaults = folders::default_inputs();
            looked_in = defaults.iter().map(|path| path.display().to_string()).collect();
            inputs = defaults.into_iter().filter(|path| path.exists()).map(Input::Path).collect();
        }
        let mut problems = Problems::default();
        let (families, any_trace) = catalogue::families(&inputs, selection.id_prefix(), &mut problems)?;
        if !any_trace {
            return Err(Error::NoTraces {
                looked_in: looked_in.join(", "),
                cause: problems.details().first().map(ToString::to_string),
            });
        }
        let mut traces = Self { families, selection, chosen: None, problems, progress: Arc::default() };
        if let Some(id) = traces.selection.prompt_id.clone() {
            let Scan { found, problems } = if id == "last" { traces.last()? } else { traces.only(&id)? };
            (traces.chosen, traces.problems) = (Some(found.ok_or(Error::NoSuchPrompt(id))?), problems);
        }
        Ok(traces)
    }

    /// The prompt that [`Selection::prompt_id`] names, if it names one.
    pub fn chosen(&self) -> Option<&Prompt> {
        self.chosen.as_ref()
    }

    /// Keeping prompts then costs no more memory than reading them does.
    pub fn is_one_family(&self) -> bool {
        self.chosen.is_some() || self.families.len() == 1
    }

    /// What had to be skipped to find the files. Each pass reports these again.
    pub fn problems(&self) -> &Problems {
        &self.problems
    }

    pub fn progress(&self) -> Arc<Progress> {
        self.progress.clone()
    }

    /// The files of each family. Files of different families share nothing, unless one file holds several sessions.
    pub fn files(&self) -> Vec<Vec<PathBuf>> {
        self.families.iter().map(|family| family.paths().map(PathBuf::from).collect()).collect()
    }

    /// All selected prompts, which keeps all their files in memory.
    pub fn prompts(&self) -> Result<Scan<Vec<Prompt>>> {
        self.map(Prompt::clone)
    }

    /// What `view` makes of each selected prompt, in parallel. The order is that of the files, then of the prompts in them.
    pub fn map<T: Send>(&self, view: impl Fn(&Prompt) -> T + Sync) -> Result<Scan<Vec<T>>> {
        self.flat_map(|prompts| prompts.par_iter().with_min_len(64).map(&view).collect::<Vec<_>>())
    }

    /// Like [`Traces::map`], but `view` gets the selected prompts of a whole family and gives any number of values.
    pub fn flat_map<T: Send, I: IntoIterator<Item = T>>(
        &self,
        view: impl Fn(&[Prompt]) -> I + Sync,
    ) -> Result<Scan<Vec<T>>> {
        self.reduce(|prompts| view(prompts).into_iter().collect(), |all: &mut Vec<T>, more| all.extend(more))
    }

    /// Sums up each family's selected prompts with `view`, and joins the sums, in order, with `merge`.
    pub fn reduce<T: Send + Default>(
        &self,
        view: impl Fn(&[Prompt]) -> T + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<Scan<T>> {
        if let Some(prompt) = &self.chosen {
            return Ok(Scan { found: view(std::slice::from_ref(prompt)), problems: self.problems.clone() });
        }
        self.begin_pass();
        let mut scan = self.read(&self.families, view, merge)?;
        scan.problems.merge(self.problems.clone());
        Ok(scan)
    }

    /// Hands what `view` makes of each family to `sink`, in order, and holds only a few results at a time.
    /// The pass ends at the first error of `sink`, which is then what it found.
    pub fn stream<T: Send, E>(
        &self,
        view: impl Fn(&[Prompt]) -> T + Sync,
        mut sink: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Scan<Result<(), E>>> {
        let mut scan = Scan { found: Ok(()), problems: self.problems.clone() };
        if let Some(prompt) = &self.chosen {
            return Ok(Scan { found: sink(view(std::slice::from_ref(prompt))), ..scan });
        }
        self.begin_pass();
        for families in self.families.chunks(FAMILIES_AHEAD * rayon::current_num_threads()) {
            let batch = self.read(families, |prompts| vec![view(prompts)], |all, more| all.extend(more))?;
            scan.problems.merge(batch.problems);
            scan.found = batch.found.into_iter().try_for_each(&mut sink);
            if scan.found.is_err() {
                break;
            }
        }
        Ok(scan)
    }

    fn begin_pass(&self) {
        self.progress.done.store(0, Relaxed);
        self.progress.total.store(self.families.len(), Relaxed);
    }

    fn read<T: Send + Default>(
        &self,
        families: &[Family],
        view: impl Fn(&[Prompt]) -> T + Sync,
        merge: impl Fn(&mut T, T) + Sync,
    ) -> Result<Scan<T>> {
        let progress = &self.progress;
        let read = |family: &Family| {
            (!progress.cancelled.load(Relaxed)).then_some(())?;
            let (trees, problems) = family.read();
            let mut prompts = Prompt::all(trees);
            prompts.retain(|prompt| self.selection.admits(prompt));
            let found = view(&prompts);
            progress.done.fetch_add(1, Relaxed);
            Some(Scan { found, problems })
        };
        let join = |mut all: Scan<T>, more: Scan<T>| {
            merge(&mut all.found, more.found);
            all.problems.merge(more.problems);
            Some(all)
        };
        let scan = families.par_iter().with_max_len(64).map(read).try_reduce(Scan::default, join);
        progress.cancelled.store(false, Relaxed);
        scan.ok_or(Error::Cancelled)
    }

    /// Without times, the last in the order of the files.
    fn last(&self) -> Result<Scan<Option<Prompt>>> {
        let rank = |prompt: &Prompt| (prompt.origin == Origin::Typed, prompt.time);
        self.reduce(
            |prompts| prompts.iter().max_by_key(|prompt| rank(prompt)).cloned(),
            |last, other| *last = last.take().into_iter().chain(other).max_by_key(rank),
        )
    }

    fn only(&self, prefix: &str) -> Result<Scan<Option<Prompt>>> {
        type Matches = (usize, Vec<Prompt>);
        // A whole id wins over longer ones that start with it.
        let keep_few = |(count, all): &mut Matches, (more, prompts): Matches| {
            *count += more;
            all.extend(prompts);
            all.sort_by_key(|prompt| prompt.id != prefix);
            all.truncate(MAX_MATCHES_SHOWN);
        };
        let Scan { found: (count, matches), problems } =
            self.reduce(|prompts| (prompts.len(), prompts.to_vec()), keep_few)?;
        if count > 1 && matches[0].id != prefix {
            let describe = |prompt: &Prompt| format!("{}  {}", prompt.id, excerpt(prompt.text().unwrap_or(""), 50));
            return Err(Error::AmbiguousPrompt {
                prefix: prefix.to_owned(),
                count,
                matches: matches.iter().map(describe).collect(),
            });
        }
        Ok(Scan { found: matches.into_iter().next(), problems })
    }
}

fn name(input: &Input) -> String {
    match input {
        Input::Path(path) => path.display().to_string(),
        Input::Memory { name, .. } => name.clone(),
    }
}
