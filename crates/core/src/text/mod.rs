//! Making trace text safe to show: credentials masked, control characters defused, length bounded.

mod mask;
pub mod show;

use std::borrow::Cow;

pub use mask::{Secrets, mask};

const LONGEST_CREDENTIAL: usize = 4096;

/// A regex that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("a valid pattern"));
        &*REGEX
    }};
}

/// Shows a plain enum under the name that it has in JSON, so that each name is written once.
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    )+};
}

pub(crate) use {display_as_serialized, regex};

/// The start of `text` on one line, about `max` characters long.
///
/// A credential that the cut falls into is masked, since half of one would escape [`mask`].
pub fn excerpt(text: &str, max: usize) -> String {
    let mut line = String::new();
    let mut room = max;
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        if let Some((cut, _)) = word.char_indices().nth(room) {
            let (start, whole) = (line.len(), &word[..word.floor_char_boundary(cut + LONGEST_CREDENTIAL)]);
            line.push_str(whole);
            // The words before may be what marks it as one.
            let shown = mask(&line);
            let end = if shown.ends_with(whole) { shown.len() - whole.len() } else { mask(&line[..start]).len() } + cut;
            line = shown[..shown.floor_char_boundary(end)].to_owned();
            line.truncate(line.trim_end().len());
            line.push('…');
            break;
        }
        line.push_str(word);
        room = room.saturating_sub(word.chars().count() + 1);
    }
    line
}

/// Removes terminal escape sequences, and shows other control and direction characters as U+FFFD.
/// Line breaks and tabs stay.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| {
        c.is_control() && c != '\n' && c != '\t' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(unsafe_char) {
        return text.into();
    }
    let escapes = regex!(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)");
    let plain = escapes.replace_all(text, "").replace("\r\n", "\n").replace('\r', "\n");
    plain.replace(unsafe_char, "\u{fffd}").into()
}

/// The text between `<tag>` and `</tag>`.
pub(crate) fn tagged<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>")).map_or(rest, |(inner, _)| inner))
}

/// "; did you mean `x`?" for the name that is nearest to a mistyped one, or nothing.
pub fn did_you_mean<'n>(typed: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(typed, name), name));
    let nearest = scored.filter(|(likeness, _)| *likeness > 0.75).max_by(|a, b| a.0.total_cmp(&b.0));
    nearest.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// `1 call`, `2 calls`.
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A duration as people read it: `40 ms`, `2.2 s`, `3m 05s`, `2h 10m`.
pub fn duration(millis: u64) -> String {
    let seconds = millis / 1000;
    match seconds {
        0 => format!("{millis} ms"),
        1..60 => format!("{:.1} s", millis as f64 / 1e3),
        60..3600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3600, seconds / 60 % 60),
    }
}

/// A large count in few characters: `950`, `12.3k`, `4.1M`.
pub fn compact(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        1000..999_950 => format!("{:.1}k", count as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", count as f64 / 1e6),
        _ => format!("{:.1}G", count as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_one_line_and_leaks_no_half_credential() {
        assert_eq!(excerpt(" two\n words ", 20), "two words");
        assert_eq!(excerpt("週報の結論をまとめて", 4), "週報の結…");
        let token = format!("use ghp_{}", "a1B2".repeat(9));
        assert!(!excerpt(&token, 16).contains("a1B2"));
        assert!((0..40).all(|max| !mask(&excerpt("the db password: hunter2hunter2 works", max)).contains("hun")));
    }

    #[test]
    fn escapes_do_not_reach_the_terminal() {
        assert_eq!(defuse("\x1b[31mred\x1b[0m\x1b]0;title\x07\x08\u{9b}\u{202e}"), "red\u{fffd}\u{fffd}\u{fffd}");
    }
}
