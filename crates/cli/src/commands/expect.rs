use obstrace_core::diverge::compare::{Comparer, Expectations};

use super::diverge::good_runs;
use crate::reading::Reading;
use crate::{Exit, output};

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.value_name("GOOD").help("Good runs of one task: files, folders or prompt ids")))]
pub struct Args {
    /// Print the JSON Schema of expectation files instead
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        let text = if self.schema { format!("{:#}\n", Expectations::schema()) } else { self.draft()? };
        output::print(text.as_bytes())?;
        Ok(Exit::Fine)
    }

    fn draft(&self) -> anyhow::Result<String> {
        let reading = &self.reading;
        let good = if reading.selects() {
            let traces = reading.open()?;
            reading.scan(&traces, || traces.prompts())?.found
        } else {
            anyhow::ensure!(!reading.paths.is_empty(), "name the good runs: `obs expect good/ > expect.toml`");
            good_runs(&reading.paths, &Reading { paths: Vec::new(), ..reading.clone() })?
        };
        Ok(Comparer::new(&reading.config()?)?.draft(&good)?)
    }
}
