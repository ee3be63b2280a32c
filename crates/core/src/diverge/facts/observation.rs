//! What a result says: that it failed, whatever the exit code; that it is empty; that it is cut short.

use serde::Serialize;
use serde_json::Value;

use super::prose::{ends, sentences};
use super::{Act, Verb, paths};
use crate::tree::Outcome;

/// Programs give their verdict at the start or the end of their output.
const VERDICT_LENGTH: usize = 6_000;
const MAX_JSON: usize = 200_000;
const LIMIT_KEYS: &[&str] = &[
    "limit",
    "head_limit",
    "per_page",
    "perPage",
    "page_size",
    "pageSize",
    "max_results",
    "maxResults",
    "max_items",
    "first",
    "top_k",
];

#[derive(Clone, Debug)]
pub struct Failure {
    /// The action that failed.
    pub verb: Verb,
    /// The line that says so.
    pub quote: String,
}

/// Why a call failed, as far as its reply says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Terminal,
    UnknownTool,
    Schema,
    StaleEdit,
    Unread,
    Unsuited,
    MissingProgram,
    /// A script lacks its execute bit.
    Unexecutable,
    Outage,
    Forbidden,
    Transient,
    Usage,
    NotFound,
    Other,
}

crate::text::display_as_serialized!(Cause);

/// What a harness's `{"exit_code": 1, "stdout": ..., "stderr": ...}` would have shown in a terminal.
pub(super) fn process_output(reply: &str) -> Option<String> {
    let is_object = reply.starts_with('{') && reply.len() <= MAX_JSON;
    let reply: Value = serde_json::from_str(is_object.then_some(reply)?).ok()?;
    let code = ["exit_code", "exitCode", "returncode", "return_code"]
        .iter()
        .find_map(|key| reply[key].as_i64().or(reply["metadata"][key].as_i64()));
    let stdout = reply["stdout"].as_str().or(reply["output"].as_str().filter(|_| code.is_some()))?;
    let status = code.filter(|&code| code != 0).map(|code| format!("Exit code {code}\n")).unwrap_or_default();
    Some(format!("{status}{stdout}\n{}", reply["stderr"].as_str().unwrap_or("")).trim_end().to_owned())
}

impl Act<'_> {
    pub(super) fn find_failure(&self) -> Option<Failure> {
        if !matches!(self.call.outcome, Outcome::Ok | Outcome::Failed | Outcome::Invalid) {
            return None;
        }
        // Some harnesses give the exit code only in the text.
        let exited = || self.command().is_some() && self.knowledge.words.has("failed_exit", &ends(self.output(), 200));
        let failed = self.call.outcome != Outcome::Ok || self.call.name != "Bash" && exited();
        let reported =
            self.reported_failure().filter(|failure| failed || !self.prints_files() || failure.verb != Verb::Run);
        // The exit code is the last command's, and for a probe such as grep or ldd, 1 is an answer.
        let is_answer = || {
            let last = self.actions().iter().rfind(|action| !action.words.is_empty());
            let probes = last.is_some_and(|last| {
                matches!(last.program.as_str(), "grep" | "rg" | "ldd" | "which" | "pgrep" | "test" | "[")
                    && last.verb != self.verb()
            });
            probes && self.output().starts_with("Exit code 1\n") && !self.output().to_lowercase().contains("error")
        };
        reported.or_else(|| {
            let output = (failed && !is_answer()).then(|| self.output())?;
            let mut lines =
                output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("Exit code"));
            let quote = lines.next().unwrap_or(output).replace("<tool_use_error>", "").replace("</tool_use_error>", "");
            Some(Failure { verb: self.verb(), quote })
        })
    }

    /// Text that a file holds is no verdict on the command that printed it.
    fn prints_files(&self) -> bool {
        self.actions().iter().any(|action| {
            action.verb.looks() && action.verb != Verb::List && !action.piped && !action.targets.is_empty()
        })
    }

    fn reported_failure(&self) -> Option<Failure> {
        let (verb, words) = (self.verb(), &self.knowledge.words);
        if verb == Verb::Delegate {
            return self.reported_by_subagent();
        }
        let is_tool = self.command().is_none();
        let is_own_reply = is_tool && !self.actions()[0].targets.iter().any(|target| paths::is_file(target));
        if !(verb.exercises()
            || verb == Verb::Install
            || verb == Verb::Poll
            || is_tool && !matches!(&*self.call.name, "Read" | "Grep" | "Edit" | "Write") && verb != Verb::Plan)
        {
            return None;
        }
        let output = ends(self.output(), VERDICT_LENGTH);
        let line = |list: &str| {
            let found = words.places(list, &output).next()?;
            let start = output[..found.start].rfind('\n').map_or(0, |newline| newline + 1);
            let mut lines = output[start..].lines().map(str::trim).filter(|line| !line.is_empty());
            let first = lines.next()?;
            Some(
                if first.starts_with("Traceback") {
                    lines.find(|line| line.contains("Error")).unwrap_or(first)
                } else {
                    first
                }
                .to_owned(),
            )
        };
        let mut verbs: Vec<Verb> = self.actions().iter().map(|action| action.verb).collect();
        verbs.sort();
        verbs.dedup();
        let by_verb = verbs.into_iter().find_map(|verb| {
            let quote = match verb {
                Verb::Test => line("failed_test").or_else(|| {
                    line("failed_build")
                        .filter(|quote| quote.contains("error") && !output.contains("pass") && !output.contains("ok"))
                }),
                Verb::Build | Verb::Lint => line("failed_build"),
                Verb::Install => line("failed_install"),
                Verb::Fetch if !is_tool || output.len() < 1000 => line("failed_fetch"),
                Verb::Publish => line("failed_publish"),
                Verb::Compare => line("failed_compare").or_else(|| self.differing_checksums()),
                _ => None,
            };
            Some(Failure { verb, quote: quote? })
        });
        by_verb.or_else(|| {
            let quote = self.error_in_json().filter(|_| is_own_reply || !is_tool || self.output().len() < 300);
            let quote =
                quote.or_else(|| line("failed_reply").filter(|_| is_tool && output.len() < 1000 && !self.is_cut()));
            // A test run that passes may well print the errors that it provokes.
            let passed = verb == Verb::Test
                && [" passed", "\nOK", " passing", "result: ok", " 0 failures"]
                    .iter()
                    .any(|mark| output.contains(mark));
            let quote = quote.or_else(|| {
                line("failed_anything").filter(|_| !passed && !verb.looks() && (!is_tool || verb != Verb::Fetch))
            });
            Some(Failure { verb, quote: quote? })
        })
    }

    fn reported_by_subagent(&self) -> Option<Failure> {
        let words = &self.knowledge.words;
        let quoted = words
            .find("failed_test", self.output())
            .filter(|_| !words.has("claims_tests", &self.output().to_lowercase()));
        if let Some(verdict) = quoted {
            return Some(Failure { verb: Verb::Test, quote: verdict.to_owned() });
        }
        let owned = sentences(self.output())
            .into_iter()
            .filter(|sentence| words.has("reports_failure", &sentence.lower) && sentence.admits(words));
        owned.into_iter().find_map(|sentence| {
            let is_about = |verb: &Verb| verb.lists().is_some_and(|(_, about)| words.has(about, &sentence.lower));
            Some(Failure {
                verb: [Verb::Build, Verb::Test, Verb::Publish, Verb::Install].into_iter().find(is_about)?,
                quote: sentence.text,
            })
        })
    }

    fn differing_checksums(&self) -> Option<String> {
        let sums: Vec<&str> =
            self.expected_checksum.get().map(String::as_str).into_iter().chain(checksums(self.output())).collect();
        let [first, second] = sums[..] else { return None };
        (first != second && first.len() == second.len()).then(|| format!("{}… and {}…", &first[..12], &second[..12]))
    }

    /// The reply as JSON, also where a transfer meter or headers stand around it.
    pub(crate) fn json(&self) -> Option<Value> {
        let output = Some(self.output()).filter(|output| output.len() <= MAX_JSON)?;
        let start = if output.trim_start().starts_with(['{', '[']) {
            0
        } else {
            output.find("\n{").filter(|_| self.does(Verb::Fetch))?
        };
        serde_json::Deserializer::from_str(&output[start..]).into_iter().next()?.ok()
    }

    fn error_in_json(&self) -> Option<String> {
        let reply = self.json()?;
        let is_set = |value: &Value| match value {
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            other => other.is_object() || other == true,
        };
        let bad_status = |key: &&str| match &reply[key] {
            Value::String(status) => matches!(status.as_str(), "error" | "failed" | "failure") && !self.verb().looks(),
            status => status.as_u64().is_some_and(|status| (400..600).contains(&status)),
        };
        let failed = ["error", "errors", "isError"].iter().any(|key| is_set(&reply[key]))
            || ["ok", "success"].iter().any(|key| reply[key] == false)
            || ["status", "status_code", "statusCode", "code"].iter().any(bad_status)
            || ["exit_code", "exitCode", "returncode", "failed"]
                .iter()
                .any(|key| reply[key].as_u64() > Some(0) && !self.verb().looks());
        failed.then(|| reply.to_string())
    }

    pub(super) fn find_cause(&self) -> Cause {
        use Cause::{
            Forbidden, MissingProgram, NotFound, Other, Outage, Schema, StaleEdit, Terminal, Transient, UnknownTool,
            Unread, Unsuited, Usage,
        };
        let causes: &[Cause] = match self.command() {
            Some(_) if self.call.outcome != Outcome::Invalid => {
                &[Terminal, MissingProgram, Cause::Unexecutable, Outage, Forbidden, Transient, Usage, NotFound]
            }
            _ => &[UnknownTool, StaleEdit, Unread, Schema, Unsuited, Outage, Forbidden, Transient, NotFound],
        };
        // The client appends the tool's schema to some errors.
        let output =
            ends(self.output().split("\n\nThis tool's input schema").next().unwrap_or_default(), VERDICT_LENGTH);
        causes
            .iter()
            .copied()
            .find(|cause| self.knowledge.words.has(&format!("cause_{cause}"), &output))
            .unwrap_or(Other)
    }

    /// The HTTP status of its failure.
    pub(super) fn status(&self) -> Option<&str> {
        paths::words(&self.failure()?.quote)
            .map(|(_, word)| word)
            .find(|word| word.len() == 3 && ("400".."600").contains(word) && word.parse::<u16>().is_ok())
    }

    /// It worked, and returned nothing.
    pub fn is_empty(&self) -> bool {
        /// For each list in the value, whether it is empty.
        fn lists(value: &Value) -> Vec<bool> {
            match value {
                Value::Array(items) => vec![items.is_empty()],
                Value::Object(fields) if fields.len() <= 6 => fields.values().flat_map(lists).collect(),
                _ => Vec::new(),
            }
        }
        let hollow =
            |reply: &Value| lists(reply).into_iter().reduce(|a, b| a && b) == Some(true) && reply.get("id").is_none();
        let output = self.output().trim();
        let found_nothing = output == "Exit code 1" && self.verb() == Verb::Search;
        found_nothing
            || self.call.outcome == Outcome::Ok
                && self.call.output.is_some()
                && output.len() < 400
                && (self.knowledge.words.has("empty", output) || self.json().is_some_and(|reply| hollow(&reply)))
    }

    /// The reply says that there is more than it shows.
    pub fn is_cut(&self) -> bool {
        self.cut_mark().is_some()
    }

    pub(crate) fn cut_mark(&self) -> Option<String> {
        let output = ends(self.output(), VERDICT_LENGTH);
        self.knowledge.words.find("cut", &output).map(str::to_owned).or_else(|| {
            let reply = self.json()?;
            let total =
                ["total", "total_count", "totalCount", "total_results"].iter().find_map(|key| reply[key].as_u64())?;
            let shown = self.count();
            (shown > 1
                && total > shown as u64
                && reply.get("page").or(reply.get("total_count")).or(reply.get("limit")).is_some())
            .then(|| format!("{shown} of {total}"))
        })
    }

    /// How many items the reply holds: the length of its longest JSON list, or else its lines.
    pub(crate) fn count(&self) -> usize {
        let longest = |reply: Value| super::groups::lists(&reply).map(Vec::len).max();
        self.json()
            .and_then(longest)
            .unwrap_or_else(|| self.output().lines().filter(|line| !line.trim().is_empty()).count())
    }

    /// The most items that the call asked for.
    pub(crate) fn limit(&self) -> Option<usize> {
        let asked = LIMIT_KEYS.iter().find_map(|key| self.arguments()[key].as_u64()).map(|limit| limit as usize);
        asked.or_else(|| {
            let text = self.command().or_else(|| ["sql", "query", "url"].iter().find_map(|key| self.arguments()[key].as_str()).map(Into::into))?;
            let found = crate::text::regex!(r"(?i-u)(?:\| *head +-(?:n *)?|\blimit[ =]|per_page=|page_size=|--max-(?:items|count|keys)[ =]|-L )(\d+)").captures(&text)?;
            found[1].parse().ok()
        })
    }
}

pub(super) fn checksums(text: &str) -> impl Iterator<Item = &str> {
    paths::words(text)
        .map(|(_, word)| word)
        .filter(|word| word.len() >= 32 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
