//! Self-contained HTML: the report on any number of prompts, and views of one prompt for a notebook.
//!
//! Each function returns a whole document, which makes no request. Trace text in it is escaped and defused.

mod beside;
mod charts;
mod document;
mod groups;
mod overview;
mod page;
mod plan;
mod steps;
mod survey;
mod verdict;

use maud::{Markup, html};

use crate::diverge::compare::Comparer;
use crate::diverge::{Confidence, Verdict};
use crate::text::Secrets;
use crate::usage::Prices;
use crate::walk::Walk;
use crate::{Prompt, PromptTree, Result, Scan, Traces};
use page::Page;
use plan::Plan;
use survey::Survey;

/// With this many steps a report is 20 to 30 MB.
pub const DEFAULT_MAX_STEPS: usize = 20_000;

/// Writes the command line that runs `obs` with these words on the same files.
pub type Command<'a> = &'a (dyn Fn(&[&str]) -> String + Sync);

/// How to make a report.
pub struct Report<'a> {
    /// The rules, with any good runs and expectations.
    pub comparer: &'a Comparer,
    pub command: Command<'a>,
    pub prices: &'a Prices,
    pub secrets: Secrets,
    /// Prompts get a page of their own, the worst first, until their steps add up to this.
    pub max_steps: usize,
}

/// A finished report.
#[derive(Debug, Default)]
pub struct Rendered {
    pub html: String,
    pub prompts: usize,
    pub diverged: usize,
    /// What did not fit, in plain sentences. The report says the same.
    pub left_out: Vec<String>,
}

impl Report<'_> {
    /// Reads the traces twice, to sum them up and then to draw the prompts that fit, so that memory stays bounded.
    pub fn render(&self, traces: &Traces) -> Result<Scan<Rendered>> {
        let Scan { found: mut survey, problems } = traces.reduce(|prompts| Survey::of(prompts, self), Survey::merge)?;
        survey.keep_worst();
        let plan = Plan::new(&survey, self.max_steps);
        let pages = traces.flat_map(|prompts| self.pages(prompts, &survey, &plan))?.found;
        let left_out = plan.left_out(&survey);
        let footer = document::footer(&problems, self.secrets);
        let html = match &pages[..] {
            [(_, page)] if survey.prompts == 1 => document::report(&survey.title(), page, &footer),
            _ => {
                let body = html! {
                    div #overview { (overview::draw(&survey, &plan, &left_out, self)) }
                    div #page {}
                    // As the text of a script, a page costs nothing until it is opened.
                    @for (key, page) in &pages { script type="text/html" data-page=(key) { (page) } }
                };
                document::report(&survey.title(), &body, &footer)
            }
        };
        Ok(Scan { found: Rendered { html, prompts: survey.prompts, diverged: survey.diverged, left_out }, problems })
    }

    /// The planned pages among the prompts of one family, each with its name in links.
    fn pages<'p>(&self, prompts: &[Prompt], survey: &Survey, plan: &'p Plan) -> Vec<(&'p str, Markup)> {
        // Alignments are too large to keep from the first pass, so they are made again.
        let is_needed = survey.is_compared && prompts.iter().any(|prompt| plan.page_of(prompt).is_some());
        let comparisons = if is_needed { self.comparer.compare(prompts) } else { Vec::new() };
        let draw = |prompt: &Prompt| {
            let (index, key) = plan.page_of(prompt)?;
            let walk = Walk::new(prompt.clone(), survey.rows[index].verdict.clone(), self.secrets);
            let page = Page { walk, plan, command: Some(self.command) };
            let beside = comparisons.iter().find_map(|comparison| {
                Some(page.beside(comparison, comparison.prompts.iter().position(|own| own.id == prompt.id)?))
            });
            let usd = self.prices.of_prompt(prompt).and_then(|cost| cost.usd());
            Some((key, page.whole(usd, beside.unwrap_or_default())))
        };
        prompts.iter().filter_map(draw).collect()
    }
}

/// One prompt: its verdict, its time and its steps.
pub fn prompt(prompt: &Prompt, verdict: &Verdict, secrets: Secrets) -> String {
    view(prompt, verdict, secrets, &Plan::of_one(prompt), |page| page.whole(None, html! {}))
}

/// Where one prompt's time went, with the waterfall of its steps.
pub fn durations(prompt: &Prompt, secrets: Secrets) -> String {
    let unjudged = Verdict::new(prompt, Vec::new(), Confidence::High);
    view(prompt, &unjudged, secrets, &Plan::of_one(prompt), |page| html! { (page.steps()) })
}

/// The verdict on one prompt, with its evidence.
pub fn verdict(prompt: &Prompt, verdict: &Verdict, secrets: Secrets) -> String {
    view(prompt, verdict, secrets, &Plan::default(), |page| page.verdict())
}

/// A document in a sandboxed frame, for a page that is not ours. The reader can drag it to another height.
pub fn iframe(document: &str, height_px: u32) -> String {
    let style = format!("width:100%;height:{height_px}px;border:0;resize:vertical");
    html! { iframe title="obs" sandbox="allow-scripts" style=(style) srcdoc=(document) {} }.into_string()
}

fn view(prompt: &Prompt, verdict: &Verdict, secrets: Secrets, plan: &Plan, draw: fn(&Page) -> Markup) -> String {
    let page = Page { walk: Walk::new(prompt.clone(), verdict.clone(), secrets), plan, command: None };
    document::embedded(&draw(&page))
}

/// Ids alone do not tell prompts apart: two files may hold the same run.
type Identity = (String, std::sync::Arc<str>);

fn identity(tree: &PromptTree) -> Identity {
    (tree.id.clone(), tree.event(1).map(|root| root.source().file.clone()).unwrap_or_default())
}
