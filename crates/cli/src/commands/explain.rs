use obstrace_core::diverge::compare::CHECKS;
use obstrace_core::diverge::{Confidence, Kind, RULES, Rule};
use obstrace_core::text::Secrets;

use crate::Exit;
use crate::output::{self, BOLD, DIM, PLAIN, Page};

#[derive(clap::Args)]
pub struct Args {
    /// A rule's name [default: list them all]
    rule: Option<String>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        if let Some(check) = CHECKS.iter().find(|check| self.rule.as_deref() == Some(check.name)) {
            let mut page = Page::new(Secrets::Shown);
            page.line(BOLD, &format!("{} · only with --against or --expect", check.name));
            page.block(PLAIN, 2, &format!("{}\n{}", check.sees, check.advice));
            page.print()?;
            return Ok(Exit::Fine);
        }
        let rule = self.rule.as_deref().map(Rule::named).transpose()?;
        let mut page = Page::new(Secrets::Shown);
        match (self.format, rule) {
            (Format::Markdown, _) => output::print(rule.map_or_else(manual, section).as_bytes())?,
            (Format::Text, Some(rule)) => draw_rule(&mut page, rule),
            (Format::Text, None) => draw_list(&mut page),
        }
        page.print()?;
        Ok(Exit::Fine)
    }
}

fn of_kind(kind: Kind) -> impl Iterator<Item = &'static Rule> {
    RULES.iter().copied().filter(move |rule| rule.kind == kind)
}

fn weakness(rule: &Rule) -> &'static str {
    if rule.confidence == Confidence::Low { " (only with --weak)" } else { "" }
}

fn unindented(example: &str) -> String {
    example.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn draw_list(page: &mut Page) {
    for kind in Kind::ALL {
        page.block(BOLD, 0, &format!("{kind}: {}", kind.definition()));
        for rule in of_kind(kind) {
            page.line(PLAIN, &format!("  {}{}", rule.name, weakness(rule)));
            page.block(DIM, 4, rule.sees);
        }
        page.blank();
    }
    page.whole_line(&format!("next: obs explain {}", RULES[0].name));
}

fn draw_rule(page: &mut Page, rule: &Rule) {
    page.line(BOLD, &format!("{} · {}{}", rule.name, rule.kind, weakness(rule)));
    for (title, text) in [("What it sees", rule.sees), ("What it spares", rule.spares), ("What to change", rule.advice)]
    {
        page.blank();
        page.line(BOLD, title);
        page.block(PLAIN, 2, text);
    }
    for (title, example) in [("It fires on", rule.fires[0]), ("It is silent on", rule.silent[0])] {
        page.blank();
        page.line(BOLD, title);
        page.block(DIM, 2, &unindented(example));
    }
    page.blank();
    page.block(PLAIN, 0, &format!("To turn it off, put `rules.off = [\"{}\"]` in obs.toml.", rule.name));
}

fn section(rule: &Rule) -> String {
    let Rule { name, sees, spares, advice, fires, .. } = rule;
    format!(
        "### {name}{}\n\n{sees}\n\n- **Spares:** {spares}\n- **To change:** {advice}\n\n```text\n{}\n```\n",
        weakness(rule),
        unindented(fires[0])
    )
}

fn manual() -> String {
    let preface = "# Rules\n\nThe output of `obs explain --format markdown`. In the examples, `$` is a shell command, `<` a result and `!` an error.\n\
        [Diverge](diverge.md) says how findings are weighed, and [Figures](figures.md) how often each rule is right.\n";
    let chapter = |kind: Kind| {
        let sections: Vec<_> = of_kind(kind).map(section).collect();
        format!("\n## {kind}\n\nThe response {}.\n\n{}", kind.definition(), sections.join("\n"))
    };
    preface.to_owned() + &Kind::ALL.map(chapter).concat()
}
