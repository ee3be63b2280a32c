//! Judges whole runs, each of which passes or fails, and reports them for people and for CI.

mod explainer;
mod github;
mod junit;
mod markdown;
mod run;
mod text;

use obstrace_core::diverge::Kind;
use obstrace_core::diverge::compare::{Comparer, PassRate, Standing};
use obstrace_core::text::{did_you_mean, plural};
use obstrace_core::{Prompt, Traces};
use serde::Serialize;
use serde_json::json;

pub use self::explainer::Explainer;
use self::run::Run;
use super::{Args, Format, NO_PROMPT, unread};
use crate::{Exit, output};

#[derive(clap::Args)]
#[group(id = "gate")]
#[command(next_help_heading = "Gating")]
pub struct Options {
    /// Fail only on these kinds: wrong-tool, wrong-params, too-few-calls, misread-response, any or none [default: any]
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds)]
    fail_on: Vec<&'static [Kind]>,
    /// Pass if at least this share of the runs does: 80% or 0.8 [default: 100%]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_pass_rate: Option<f64>,
    /// Show every row of a long alignment
    #[arg(long, requires = "against")]
    all_steps: bool,
}

fn kinds(text: &str) -> Result<&'static [Kind], String> {
    let names = Kind::ALL.map(|kind| kind.to_string());
    match (text, names.iter().position(|name| name == text)) {
        ("any", _) => Ok(&Kind::ALL),
        ("none", _) => Ok(&[]),
        (_, Some(at)) => Ok(&(&Kind::ALL)[at..=at]),
        _ => Err(format!(
            "write {}, any or none{}",
            names.join(", "),
            did_you_mean(text, names.iter().map(|name| &**name))
        )),
    }
}

fn rate(text: &str) -> Result<f64, String> {
    let share =
        text.strip_suffix('%').map_or_else(|| text.parse(), |percent| percent.parse().map(|it: f64| it / 100.0));
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "write a share such as 80% or 0.8".to_owned())
}

impl Options {
    pub fn is_given(&self) -> bool {
        !self.fail_on.is_empty() || self.min_pass_rate.is_some()
    }

    fn kinds(&self) -> Vec<Kind> {
        if self.fail_on.is_empty() { Kind::ALL.to_vec() } else { self.fail_on.concat() }
    }
}

/// The outcome over all runs.
#[derive(Serialize)]
struct Gate {
    passed: bool,
    pass_rate: PassRate,
    min_pass_rate: Option<f64>,
}

impl Gate {
    /// `None` without runs.
    fn new(runs: &[Run], min_pass_rate: Option<f64>) -> Option<Self> {
        let passed = runs.iter().filter(|run| run.standing == Standing::Passed).count();
        let pass_rate = PassRate::new(passed, runs.len())?;
        let is_met = pass_rate.rate + f64::EPSILON >= min_pass_rate.unwrap_or(1.0);
        let any_judged = runs.iter().any(|run| matches!(run.standing, Standing::Passed | Standing::Diverged));
        Some(Self { passed: is_met && any_judged, pass_rate, min_pass_rate })
    }

    fn outcome(&self) -> &'static str {
        if self.passed { "passed" } else { "failed" }
    }

    fn sentence(&self) -> String {
        let PassRate { passed, runs, rate, low, high } = self.pass_rate;
        let percent = |share: f64| format!("{}%", (share * 1000.0).round() / 10.0);
        let needed = self.min_pass_rate.map(|min| format!("; {} needed", percent(min))).unwrap_or_default();
        let [rate, low, high] = [rate, low, high].map(percent);
        format!("{passed} of {} passed: {rate} (95% interval {low} to {high}){needed}", plural(runs, "run"))
    }
}

pub(super) fn run(args: &Args, comparer: &Comparer, traces: &Traces) -> anyhow::Result<Exit> {
    let judge = |prompts: &[Prompt]| -> Vec<Run> {
        let runs = comparer.compare(prompts).into_iter();
        runs.map(|comparison| Run::new(args, comparer.checker(), comparison, traces.is_one_family())).collect()
    };
    let scan = args.reading.scan(traces, || traces.flat_map(judge))?;
    let mut runs = scan.found;
    anyhow::ensure!(!runs.is_empty(), NO_PROMPT);
    let judged = || runs.iter().flat_map(|run| &run.judged);
    args.warn_of_judge(judged());
    let unread = unread::inputs(&args.reading, traces, judged().map(|judged| &*judged.summary.file));
    runs.extend(unread.into_iter().map(Run::unread));
    let gate = Gate::new(&runs, args.gate.min_pass_rate).expect("there are runs");

    let secrets = args.reading.secrets();
    match args.format {
        Format::Text => text::print(args, &runs, &gate, &scan.problems)?,
        Format::Json => {
            let prompts: Vec<_> = runs.iter().flat_map(|run| &run.judged).collect();
            output::print_json(json!({"prompts": prompts, "runs": runs, "gate": gate}), &scan.problems, secrets)?;
        }
        Format::Junit => output::print(&junit::report(&runs, &gate, secrets)?)?,
        Format::Github => output::print(github::annotations(&runs, &gate, secrets).as_bytes())?,
        Format::Markdown => output::print(markdown::summary(&runs, &gate, secrets).as_bytes())?,
    }
    Ok(if gate.passed { Exit::Fine } else { Exit::Diverged })
}
