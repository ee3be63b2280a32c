use std::path::PathBuf;

use anyhow::Context;
use obstrace_core::diverge::Checker;
use obstrace_core::resume::{self, Changes, Cut, Session};
use obstrace_core::text::plural;
use obstrace_core::tree::short_id;
use obstrace_core::{Problems, Prompt};
use serde_json::json;

use crate::Exit;
use crate::output::{self, BOLD, DIM, Format, NOTE, PLAIN, Page, Table, show};
use crate::reading::{Reading, quote};

#[derive(clap::Args)]
pub struct Args {
    /// Keep the events up to this one, as `obs filter` numbers them [default: those before the first divergence]
    #[arg(long, value_name = "N")]
    after: Option<u32>,
    /// How many copies to make, to try the same step again and again
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    times: u16,
    /// Where the copies go [default: the project's folder in your Claude Code folder]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(mut self) -> anyhow::Result<Exit> {
        let checker = Checker::new(&self.reading.config()?)?;
        let (prompt, asked, problems) = self.with_transcript()?;
        let after = asked.or_else(|| checker.check(&prompt).resume_after).with_context(|| {
            let (id, filter) = (prompt.short_id(), self.reading.command_on("filter", &prompt));
            format!("no divergence found in prompt {id}, so say where to cut: --after N\n`{filter}` shows the numbers")
        })?;
        let cut = Cut::new(&prompt, after)?;
        let changes = Changes::after(&prompt, cut.after, &checker);
        let folder = match &self.out_dir {
            Some(folder) => std::path::absolute(folder)?,
            None => cut.folder().context("cannot tell where Claude Code looks for this session; give --out-dir")?,
        };
        let copies = (0..self.times).map(|_| cut.write(&folder)).collect::<Result<Vec<_>, _>>()?;
        if self.format == Format::Json {
            let describe = |copy: &Session| {
                let file = copy.file.to_string_lossy();
                json!({"session_id": copy.session_id, "file": file, "command": command(&cut, copy)})
            };
            let report = json!({
                "prompt_id": prompt.id,
                "after": cut.after,
                "original": cut.original,
                "project": cut.project,
                "copies": copies.iter().map(describe).collect::<Vec<_>>(),
                "changed_files": changes.files,
                "other_commands": changes.other_commands,
                "unanswered_calls": cut.unanswered_calls,
            });
            output::print_json(report, &problems, self.reading.secrets())?;
            return Ok(Exit::Fine);
        }

        let mut page = self.reading.page();
        draw_cut(&mut page, &prompt, &cut, after);
        draw_changes(&mut page, &prompt, &changes);
        let next = if let [copy] = &copies[..] {
            page.whole_line(&format!("copy: {}", copy.file.display()));
            page.block(DIM, 0, "The client waits for a prompt: say \"Continue.\", or what to do differently.");
            command(&cut, copy)
        } else {
            page.block(PLAIN, 0, "The copies share the project's files, so reset those between these runs:");
            copies.iter().for_each(|copy| page.whole_line(&format!("  {} -p Continue.", command(&cut, copy))));
            let (folder, now) = (quote(&folder.to_string_lossy()), jiff::Timestamp::now());
            format!("after the runs, obs triage {folder} --since {now:.0}")
        };
        page.finish(&problems, Some(next))?;
        Ok(Exit::Fine)
    }

    /// The prompt and `--after`. From a hook log alone, both are looked up in the transcript that it names.
    fn with_transcript(&mut self) -> anyhow::Result<(Prompt, Option<u32>, Problems)> {
        let is_named = self.reading.prompt_id.is_some();
        anyhow::ensure!(is_named, "say which prompt: --prompt-id ID, or `last`\n`obs list` shows the prompts");
        let (given, problems) = self.read(|_| true)?;
        let Some(transcript) = resume::missing_transcript(&given).filter(|path| path.is_file()) else {
            return Ok((given, self.after, problems));
        };
        (self.reading.paths, self.reading.prompt_id) = (vec![transcript], None);
        let (prompt, problems) = self.read(|other| resume::is_same_prompt(&given, other))?;
        let after = self.after.map(|n| resume::same_point(&given, n, &prompt)).transpose()?;
        Ok((prompt, after, problems))
    }

    fn read(&self, is_wanted: impl Fn(&Prompt) -> bool) -> anyhow::Result<(Prompt, Problems)> {
        let traces = self.reading.open()?;
        let scan = self.reading.scan(&traces, || traces.prompts())?;
        let prompt = scan.found.into_iter().find(is_wanted).context("the prompt is not in its session's transcript")?;
        Ok((prompt, scan.problems))
    }
}

/// A session in Claude Code's own folder goes by its id, and any other by its path.
fn command(cut: &Cut, copy: &Session) -> String {
    let is_found = copy.file.parent() == cut.folder().as_deref();
    let session = if is_found { copy.session_id.clone() } else { quote(&copy.file.to_string_lossy()) };
    let change_folder = cut.project.as_ref().map(|folder| format!("cd {} && ", quote(&folder.to_string_lossy())));
    format!("{}claude --resume {session}", change_folder.unwrap_or_default())
}

fn draw_cut(page: &mut Page, prompt: &Prompt, cut: &Cut, asked: u32) {
    page.line(BOLD, &format!("Cut prompt {} after #{}. The original is untouched.", prompt.short_id(), cut.after));
    if cut.after != asked {
        let why = if cut.after > asked { "a response keeps all its calls" } else { "a call there has no result" };
        page.block(NOTE, 0, &format!("Not after #{asked}, since {why}."));
    }
    if cut.unanswered_calls > 0 {
        page.block(NOTE, 0, &format!("Left out {} without a result.", plural(cut.unanswered_calls, "earlier call")));
    }
    let mut table = Table::new(&["", ">", "", ""]);
    for (word, n, style) in [("  last kept", cut.after, PLAIN), ("  first dropped", cut.after + 1, DIM)] {
        if let Some(event) = prompt.event(n) {
            // A response is known by its call where it has no words.
            let telling = prompt.children(event).into_iter().find(|_| event.headline().is_empty());
            let what = telling.map_or_else(
                || show::headline(prompt, event),
                |call| format!("calls {} {}", call.label(), show::headline(prompt, call)),
            );
            table.row(style, [word.to_owned(), format!("#{n}"), event.label(), what]);
        }
    }
    page.blank();
    page.table(table);
    page.blank();
}

fn draw_changes(page: &mut Page, prompt: &Prompt, changes: &Changes) {
    match changes.files.len() {
        0 => page.block(PLAIN, 0, "No later call names a file that it changed."),
        count => page.block(NOTE, 0, &format!("Not rewound: {} changed after the cut.", plural(count, "file"))),
    }
    for change in &changes.files {
        let other = (change.prompt_id != prompt.id).then(|| format!("{} ", short_id(&change.prompt_id)));
        let what = if change.deleted { "deleted" } else { "written" };
        page.whole_line(&format!(
            "  {what}  {}  ({}#{} {})",
            change.path,
            other.unwrap_or_default(),
            change.n,
            change.tool
        ));
    }
    if changes.other_commands > 0 {
        let commands = plural(changes.other_commands, "later command");
        page.block(NOTE, 0, &format!("{commands} may have changed files without naming them."));
    }
    page.blank();
}
