//! Charts of plain elements. Each value is also written out, and each colour has its own pattern.

use std::cmp::Reverse;

use maud::{Markup, html};

use crate::Usage;
use crate::text::{compact, duration};
use crate::timing::{Breakdown, Part};

const MAX_BARS: usize = 6;
const MAX_COLUMNS: usize = 60;

pub fn percent(part: u64, whole: u64) -> f64 {
    (100.0 * part as f64 / whole.max(1) as f64).min(100.0)
}

pub fn time(breakdown: &Breakdown) -> Markup {
    stack(&Part::ALL.map(|part| (part.to_string(), part.label(), breakdown[part])), duration)
}

pub fn tokens(usage: Usage) -> Markup {
    let kinds = [
        ("cache-read", "cache read", usage.cache_read_tokens),
        ("cache-write", "cache write", usage.cache_write_tokens),
        ("input", "input", usage.input_tokens),
        ("output", "output", usage.output_tokens),
    ];
    stack(&kinds.map(|(class, label, count)| (class.to_owned(), label, count)), compact)
}

/// The shares of a whole, each with its class and label.
fn stack(shares: &[(String, &str, u64)], show: fn(u64) -> String) -> Markup {
    let total = shares.iter().fold(0, |sum: u64, share| sum.saturating_add(share.2));
    let shares = || shares.iter().filter(|share| share.2 > 0).map(|share| (share, percent(share.2, total)));
    html! {
        div.stack { @for ((class, ..), percent) in shares() { i class=(class) style=(format!("flex:{percent:.2}")) {} } }
        ul.legend {
            @for ((class, label, value), percent) in shares() {
                li {
                    i class=(class) {} (label) " " b { (show(*value)) } " "
                    small { @if percent < 1.0 { "<1%" } @else { (format!("{percent:.0}%")) } }
                }
            }
        }
    }
}

/// The largest values, by name.
pub fn bars(title: &str, values: impl Iterator<Item = (String, u64)>, show: fn(u64) -> String) -> Markup {
    let mut values: Vec<_> = values.filter(|(_, value)| *value > 0).collect();
    values.sort_by_key(|(_, value)| Reverse(*value));
    if values.len() > MAX_BARS {
        let rest = values.split_off(MAX_BARS - 1);
        values
            .push((format!("{} others", rest.len()), rest.iter().fold(0, |sum, (_, value)| value.saturating_add(sum))));
    }
    html! {
        @if let Some(largest) = values.iter().map(|(_, value)| *value).max() {
            h3 { (title) }
            div.bars {
                @for (name, value) in &values {
                    span title=(name) { (name) }
                    span { i style=(format!("width:{:.1}%", percent(*value, largest))) {} }
                    b { (show(*value)) }
                }
            }
        }
    }
}

/// The latest of a series of named values, in their order.
pub fn columns(title: &str, series: &[(String, u64)], show: fn(u64) -> String) -> Markup {
    let shown = &series[series.len().saturating_sub(MAX_COLUMNS)..];
    html! {
        @if let ([first, .., last], Some(peak)) = (shown, shown.iter().max_by_key(|(_, value)| value)) {
            h3 { (title) @if shown.len() < series.len() { ", the last " (MAX_COLUMNS) } }
            div.columns {
                @for (name, value) in shown {
                    i title={ (name) ": " (show(*value)) } style=(format!("height:{:.1}%", percent(*value, peak.1))) {}
                }
            }
            p.ends { span { (first.0) } span { "peak " b { (show(peak.1)) } " on " (peak.0) } span { (last.0) } }
        }
    }
}
