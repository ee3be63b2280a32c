mod clock;
mod destination;
mod otlp;
mod perfetto;
mod tables;
mod texts;

use std::path::PathBuf;

use obstrace_core::tables::Table;
use obstrace_core::{Problems, Prompt, Traces};

use self::destination::Destination;
use crate::Exit;
use crate::reading::Reading;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_enum)]
    format: Format,
    /// A file, or a folder (ending in `/`) for a file for each table or OTLP request [default: stdout]
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// For csv and jsonl: prompts, requests, calls or findings [default: calls; all of them into a folder]
    #[arg(long, value_name = "NAME")]
    table: Option<Table>,
    /// For csv and jsonl: add columns with the whole inputs and outputs
    #[arg(long)]
    payloads: bool,
    /// For OTLP: the size that a request stays within
    #[arg(long, value_name = "BYTES", default_value_t = otlp::REQUEST_BYTES)]
    max_request: usize,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// OpenTelemetry traces for Langfuse and others, a request on each line
    OtlpJson,
    /// The same as protobuf, which Phoenix needs
    OtlpProto,
    /// A timeline for ui.perfetto.dev
    Perfetto,
    /// A table, safe to open in a spreadsheet
    Csv,
    /// A table, a JSON object on each line
    Jsonl,
}

/// One run of the command.
struct Export<'a> {
    reading: &'a Reading,
    traces: &'a Traces,
    destination: Destination,
    problems: Option<Problems>,
    /// For stderr, once all is written.
    notes: Vec<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        anyhow::ensure!(
            matches!(self.format, Format::Csv | Format::Jsonl) || self.table.is_none() && !self.payloads,
            "--table and --payloads go with --format csv or jsonl"
        );
        let traces = self.reading.open()?;
        let destination = Destination::new(self.output);
        let mut export =
            Export { reading: &self.reading, traces: &traces, destination, problems: None, notes: Vec::new() };
        match self.format {
            Format::OtlpJson => export.otlp(otlp::Encoding::Json, self.max_request)?,
            Format::OtlpProto => export.otlp(otlp::Encoding::Protobuf, self.max_request)?,
            Format::Perfetto => export.perfetto()?,
            Format::Csv => export.tables(tables::Encoding::Csv, self.table, self.payloads)?,
            Format::Jsonl => export.tables(tables::Encoding::Jsonl, self.table, self.payloads)?,
        }
        let mut page = self.reading.page();
        page.problems(&export.problems.unwrap_or_default());
        export.notes.iter().for_each(|note| page.whole_line(note));
        page.print_to_stderr();
        Ok(Exit::Fine)
    }
}

impl Export<'_> {
    /// Makes something of each family in parallel, and writes the results in order.
    fn pass<T: Send>(
        &mut self,
        view: impl Fn(&[Prompt]) -> T + Sync,
        mut write: impl FnMut(&mut Destination, T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let (traces, mut prompts) = (self.traces, 0);
        let counted = |family: &[Prompt]| (family.len(), view(family));
        let sink = |(count, made)| {
            prompts += count;
            if count == 0 { Ok(()) } else { write(&mut self.destination, made) }
        };
        let pass = || traces.stream(counted, sink);
        // A later pass would only repeat the warnings of the first.
        let scan = if self.problems.is_none() { self.reading.scan(traces, pass)? } else { pass()? };
        scan.found?;
        anyhow::ensure!(prompts > 0, "no prompt matches\n`obs list` shows the prompts");
        self.problems = Some(scan.problems);
        Ok(())
    }

    /// Says what went where, unless it went to stdout.
    fn wrote(&mut self, what: &str, next: Option<String>) {
        if let Some(path) = self.destination.path() {
            self.notes.push(format!("wrote {what} to {}", path.display()));
            self.notes.extend(next.map(|next| format!("next: {next}")));
        }
    }
}
