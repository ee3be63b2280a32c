//! Drafts an expectation file. Candidates come from the good runs' effects, and each is then counted in every run
//! by the matcher that will check it, so that all of them meet the draft.

use std::fmt::Write;

use foldhash::HashSet;
use serde_json::{Map, Value, json};

use super::budget::Resource;
use super::{Call, Expectations, VERSION, comparable};
use crate::diverge::Checker;
use crate::diverge::compare::against::{Digest, Leeway, plain, shared_figures};
use crate::diverge::compare::session::Session;
use crate::diverge::facts::Verb;
use crate::text::{Secrets, defuse, plural};
use crate::usage::Prices;
use crate::{Error, Prompt, Result};

const MAX_FIGURES: usize = 5;
/// A suggested budget is this many times what the dearest good run took.
const HEADROOM: f64 = 2.0;

pub(in crate::diverge::compare) fn draft(checker: &Checker, prices: &Prices, runs: &[Vec<Prompt>]) -> Result<String> {
    if runs.is_empty() {
        return Err(Error::Invalid("no run to draft from\n`obs list` shows the prompts".to_owned()));
    }
    let digests: Vec<_> = runs.iter().map(|run| Session::read(checker, run, Digest::new)).collect();
    let good: Vec<_> = digests.iter().collect();
    let (entries, call): (Vec<_>, Vec<_>) = candidates(&good)
        .into_iter()
        .filter_map(|entry| Some((entry.clone(), serde_json::from_value::<Call>(entry).ok()?)))
        .unzip();
    let file = Expectations { call, ..Expectations::default() };

    let (mut fewest, mut figures) = (vec![usize::MAX; entries.len()], shared_figures(&good));
    // Which files a piece of work touches varies too much to forbid the rest.
    let mut is_closed = good.iter().all(|good| good.files.changes().next().is_none() && !good.has_gaps);
    for run in runs {
        Session::read(checker, run, |session| {
            for (call, fewest) in file.call.iter().zip(&mut fewest) {
                *fewest = file.hits(call, session).len().min(*fewest);
            }
            is_closed &= session.acts.iter().all(|act| file.unexpected_write(act).is_none());
            let said = comparable(&session.said());
            figures.retain(|figure| said.contains(&comparable(figure)));
        });
    }
    // A single digit is found in almost any text, and one run does not tell its result from its small talk.
    let mut seen = HashSet::default();
    figures.retain(|figure| figure.len() > 1 && seen.insert(*figure) && (runs.len() > 1 || good[0].changes_nothing()));
    figures.truncate(MAX_FIGURES);

    let mut text = format!("# Drafted from {}. Keep what the task needs.\n", plural(runs.len(), "good run"));
    let _ = writeln!(text, "version = {VERSION}\nother_writes = \"{}\"", if is_closed { "forbid" } else { "allow" });
    if !figures.is_empty() {
        let _ = writeln!(text, "answer_contains = {}", json!(figures));
    }
    for (entry, fewest) in entries.iter().zip(fewest) {
        let is_record = entry.get("tool").is_some();
        let min = if is_record && entry.get("input").is_some() { fewest } else { fewest.min(1) };
        if min > 0 || is_record {
            text += &table(entry, min);
        }
    }
    text += &suggested_budget(runs, prices);
    Expectations::parse(&text, "the draft").map(|_| text).map_err(|_| {
        Error::Invalid("these runs share no change, test or figure to expect; are they runs of one task?".to_owned())
    })
}

fn candidates(good: &[&Digest]) -> Vec<Value> {
    let (leeway, mut entries) = (Leeway::among(good), Vec::new());
    for (index, digest) in good.iter().enumerate() {
        let other_ids = &good[(index + 1) % good.len()].ids;
        for record in digest.records.iter().filter(|record| record.succeeded && is_writable("", &json!(record.tool))) {
            let mut input = Value::Object(Map::new());
            for (path, field) in
                record.fields.iter().filter(|(path, field)| leeway.binds(record, path, field, other_ids))
            {
                if is_writable(path, &field.value) {
                    *path.split('.').fold(&mut input, nested) = field.value.clone();
                }
            }
            let mut entry = json!({"tool": globset::escape(&record.tool)});
            if input.as_object().is_some_and(|fields| !fields.is_empty()) {
                entry["input"] = input;
            }
            entries.push(entry);
        }
    }
    let files = good[0].files.changes().filter(|change| is_writable("", &json!(change.path)));
    entries.extend(files.map(|change| json!({"does": change.verb, "target": globset::escape(&change.path)})));
    if good.iter().all(|good| good.last_test.as_ref().is_some_and(|test| test.is_proof())) {
        entries.push(json!({"does": Verb::Test}));
    }
    if good.iter().all(|good| !good.releases.is_empty()) {
        entries.push(json!({"does": Verb::Publish}));
    }
    if good.iter().all(|good| good.changes_nothing()) {
        entries.extend(good[0].steps.iter().filter(|step| step.verb.looks()).map(|step| json!({"does": step.verb})));
    }
    let mut seen = HashSet::default();
    entries.retain(|entry| seen.insert(plain(entry)));
    entries
}

fn nested<'v>(parent: &'v mut Value, key: &str) -> &'v mut Value {
    if !parent.is_object() {
        *parent = json!({});
    }
    &mut parent[key]
}

/// TOML has no null, and a file that is to be committed must hold no credential.
fn is_writable(name: &str, value: &Value) -> bool {
    let mut shown = json!({name: value});
    let line = shown.to_string();
    Secrets::Masked.value(&mut shown);
    toml::Value::try_from(value).is_ok() && shown == json!({name: value}) && defuse(&line) == line
}

fn table(entry: &Value, min: usize) -> String {
    let line = |(key, value): (&String, &Value)| Some(format!("{key} = {}\n", toml::Value::try_from(value).ok()?));
    let lines: String = entry.as_object().into_iter().flatten().filter_map(line).collect();
    format!("\n[[call]]\n{lines}{}", if min == 1 { String::new() } else { format!("min = {min}\n") })
}

fn suggested_budget(runs: &[Vec<Prompt>], prices: &Prices) -> String {
    let line = |resource: Resource| {
        let most = runs.iter().try_fold(0.0, |most, run| resource.total(run, prices).map(|total| total.max(most)))?;
        let unit = if matches!(resource, Resource::Cost) { 100.0 } else { 1.0 };
        Some(format!("# {} = {}\n", resource.key(), (most * HEADROOM * unit).ceil() / unit))
    };
    let lines: String = Resource::ALL.into_iter().filter_map(line).collect();
    format!("\n# Twice the most that a good run took:\n# [budget]\n{lines}")
}
