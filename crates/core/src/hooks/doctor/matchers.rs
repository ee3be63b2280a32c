//! Matchers, read as the client reads them: names with `|` between them match exactly, and all else is a regex.

use regex::RegexBuilder;

use super::{Case, Cause, Diagnosis, Hook};
use crate::hooks::events;
use crate::text::regex;

const TOOL_EVENTS: &[&str] =
    &["PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied"];
const TOOLS: &str = "Agent AskUserQuestion Bash BashOutput CronCreate CronDelete CronList Edit EnterPlanMode \
    EnterWorktree ExitPlanMode ExitWorktree Glob Grep KillShell LS LSP ListAgents Monitor MultiEdit NotebookEdit \
    NotebookRead PowerShell Read ReportFindings ScheduleWakeup SendMessage Skill SlashCommand Task TaskCreate TaskGet \
    TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write";

pub(super) fn check(case: &Case<'_>) -> Vec<Diagnosis> {
    let diagnose = |hook: &Hook| Some(dead(case, hook.matcher.as_deref()?, &subjects(case, &hook.event)?)?.on(hook));
    case.setup.hooks.iter().filter_map(diagnose).collect()
}

/// A regex that only JavaScript can read is taken to match.
pub(super) fn matches(hook: &Hook, subject: &str) -> bool {
    hook.matcher.as_deref().is_none_or(|matcher| match names(matcher) {
        Some(names) => names.contains(&subject),
        None => regex::Regex::new(matcher).map_or(true, |pattern| pattern.is_match(subject)),
    })
}

pub(super) fn overlap(case: &Case<'_>, a: &Hook, b: &Hook) -> bool {
    let both = |subject: &&str| matches(a, subject) && matches(b, subject);
    a.matcher == b.matcher || subjects(case, &a.event).is_some_and(|subjects| subjects.iter().any(both))
}

/// What the event's matcher is known to be held against.
fn subjects<'a>(case: &'a Case<'_>, event: &str) -> Option<Vec<&'a str>> {
    match event {
        "SessionStart" => Some(vec!["startup", "resume", "fork", "clear", "compact"]),
        "PreCompact" | "PostCompact" => Some(vec!["manual", "auto"]),
        _ if TOOL_EVENTS.contains(&event) => {
            let called = case.history.tools.iter().map(String::as_str);
            Some(TOOLS.split_whitespace().chain(called).collect())
        }
        _ => None,
    }
}

fn names(matcher: &str) -> Option<Vec<&str>> {
    let is_list = regex!(r"^[A-Za-z0-9_|, -]+$").is_match(matcher);
    is_list.then(|| matcher.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect())
}

fn dead(case: &Case<'_>, matcher: &str, subjects: &[&str]) -> Option<Diagnosis> {
    let never = |part: &str, why: &str, fix: String| {
        Diagnosis::new(Cause::MatcherNeverMatches, format!("The matcher `{part}` never matches: {why}."), fix)
    };
    let miscased = |part: &str, right: &str| never(part, "case matters", format!("Write `{right}`."));
    let unseen = |part: &str| {
        let message = format!("The matcher `{part}` fits nothing that is built in or was seen in these sessions.");
        let fix = "Check its spelling. A tool of an MCP server is named `mcp__SERVER__TOOL`.";
        let may_be_unused = part.contains("mcp__") || case.history.tools.is_empty();
        (!may_be_unused).then(|| Diagnosis::new(Cause::MatcherNeverMatches, message, fix).fault_if(false))
    };
    let Some(names) = names(matcher) else {
        let rule = regex!(r"^(\w+)\(.*\)$").captures(matcher).filter(|rule| subjects.contains(&&rule[1]));
        let fit = |any_case| {
            let pattern = RegexBuilder::new(matcher).case_insensitive(any_case).build()?;
            Ok::<_, regex::Error>(subjects.iter().find(|subject| pattern.is_match(subject)))
        };
        return match (fit(false), rule) {
            (Ok(Some(_)), _) => None,
            (_, Some(rule)) => {
                let fix = format!("Write `{}`, and test the arguments in the hook or in its `if`.", &rule[1]);
                Some(never(matcher, "it is held against the tool's name alone", fix))
            }
            // JavaScript also has look-arounds, back-references and bare braces.
            (Err(_), _) if regex!(r"\(\?|\\|\{").is_match(matcher) => None,
            (Err(_), _) => Some(never(matcher, "it is no valid regex", "Correct it; `.*` stands for any text.".into())),
            (Ok(None), _) => fit(true).ok()?.map(|right| miscased(matcher, right)).or_else(|| unseen(matcher)),
        };
    };
    if matcher.contains([',', ' '])
        && names.len() > 1
        && case.client.is_some_and(|client| client <= events::LAST_STRICT)
    {
        return Some(never(
            matcher,
            "this client takes commas and spaces as they stand",
            format!("Write `{}`.", names.join("|")),
        ));
    }
    let diagnose = |name: &&str| {
        let like = |is_like: &dyn Fn(&str) -> bool| subjects.iter().find(|subject| is_like(subject));
        if let Some(right) = like(&|subject| subject.eq_ignore_ascii_case(name)) {
            (!names.contains(right)).then(|| miscased(name, right))
        } else if name.strip_prefix("mcp__").is_some_and(|rest| !rest.trim_end_matches('_').contains("__")) {
            let fix = format!("Write `{}__.*`.", name.trim_end_matches('_'));
            Some(never(name, "it names a server, and a plain name must be a whole tool's", fix))
        } else if let Some(right) = like(&|subject| subject.ends_with(&format!("__{name}"))) {
            Some(never(name, "an MCP tool goes by its full name", format!("Write `{right}`.")))
        } else if let Some(right) = like(&|subject| name.len() > 3 && strsim::damerau_levenshtein(subject, name) == 1) {
            Some(never(name, "it is misspelt", format!("Write `{right}`.")))
        } else {
            unseen(name)
        }
    };
    names.iter().filter(|name| !subjects.contains(name)).filter_map(diagnose).max_by_key(|found| found.fault)
}
