//! The triage groups on the front page.

use maud::{Markup, html};

use super::plan::Plan;
use super::survey::Survey;
use super::verdict::sentence;
use crate::text::{Secrets, compact, plural, show};
use crate::tree::short_id;
use crate::triage::{Example, Group, Priority};
use crate::walk::one_line;

const GROUPS_IN_VIEW: usize = 5;
pub const MAX_GROUPS: usize = 200;

pub fn draw(survey: &Survey, plan: &Plan, secrets: Secrets) -> Markup {
    let groups = survey.triage.groups();
    let kept = &groups[..groups.len().min(MAX_GROUPS)];
    let worth_work = kept.iter().take(GROUPS_IN_VIEW).filter(|group| group.priority != Priority::Harmless).count();
    let (shown, folded) = kept.split_at(worth_work.max(1).min(kept.len()));
    let link = |example: &Example| {
        let row = survey.rows.iter().find(|row| row.identity.0 == example.prompt_id);
        let href = row.and_then(|row| plan.key(&row.identity)).map(|key| format!("#{key}/{}", example.event));
        html! { a href=[href] { (one_line(secrets, short_id(&example.prompt_id))) } " " }
    };
    let list = |groups: &[&Group]| html! { @for group in groups { (self::group(group, link, secrets)) } };
    html! {
        @if !groups.is_empty() {
            section.card #groups {
                h2 { "What deserves work" }
                (list(shown))
                @if !folded.is_empty() {
                    details.more { summary { (plural(groups.len() - shown.len(), "more group")) } (list(folded)) }
                }
                @if groups.len() > kept.len() {
                    p.note { "The last " (groups.len() - kept.len()) " are only in " code { "obs triage --all" } "." }
                }
            }
        }
    }
}

fn group(group: &Group, link: impl Fn(&Example) -> Markup, secrets: Secrets) -> Markup {
    let (class, priority) = match group.priority {
        Priority::HighImpact => ("first", "high impact"),
        Priority::Recurring => ("downstream", "recurring"),
        Priority::Harmless => ("recovered", "harmless"),
    };
    html! {
        article.group {
            div { em class={ "tag " (class) } { (priority) } }
            div {
                b { (one_line(secrets, &group.title())) }
                p { (sentence(&one_line(secrets, &group.examples[0].message))) }
                p.note { (sentence(&secrets.clean(&group.advice))) }
                p.examples {
                    @for example in &group.examples { (link(example)) }
                    button data-flag=(rule_flag(&group.rule)) { "List this rule's prompts" }
                }
            }
            div.note {
                @for fact in group.facts() { p { (fact) } }
                p { "downstream: " (show::millis(group.downstream_ms)) ", " (show::or_unknown(group.downstream_tokens, compact)) " tokens" }
            }
        }
    }
}

/// What the list filters by.
pub fn rule_flag(rule: &str) -> String {
    format!("rule:{rule}")
}
