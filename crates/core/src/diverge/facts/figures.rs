//! The numbers in a text.

/// A number that stands on its own: no part of a name, a version, a date or a time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Figure<'t> {
    pub text: &'t str,
    pub value: f64,
    pub decimals: i32,
    /// The text on its line before and after it.
    pub before: &'t str,
    pub after: &'t str,
}

pub(crate) fn figures(text: &str) -> impl Iterator<Item = Figure<'_>> {
    let pattern = crate::text::regex!(r"[0-9]{1,3}(?:,[0-9]{3})+(?-u:\b)(?:\.[0-9]+)?|[0-9]+(?:\.[0-9]+)?");
    text.lines().flat_map(move |line| {
        pattern.find_iter(line).filter_map(move |found| {
            let (before, after) = (&line[..found.start()], &line[found.end()..]);
            let in_name = before.ends_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '#')
                || before.strip_suffix('-').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_alphabetic()));
            let is_line_number = before.trim().is_empty() && after.starts_with(['\t', '→', ':']);
            let is_part =
                in_name || is_line_number || joins_number(before.chars().rev()) || joins_number(after.chars());
            let decimals = found.as_str().split_once('.').map_or(0, |(_, decimals)| decimals.len().min(12) as i32);
            (!is_part).then_some(Figure {
                text: found.as_str(),
                value: found.as_str().replace(',', "").parse().ok()?,
                decimals,
                before,
                after,
            })
        })
    })
}

fn joins_number(mut side: impl Iterator<Item = char>) -> bool {
    side.next().is_some_and(|c| ".-:/".contains(c)) && side.next().is_some_and(|c| c.is_ascii_digit())
}

impl Figure<'_> {
    /// `value`, rounded or cut to this figure's decimals, is this figure.
    pub fn stands_for(&self, value: f64) -> bool {
        (value - self.value).abs() < 10f64.powi(-self.decimals) * 0.999
    }

    /// It stands for `value` in the same or another unit of share, time or size.
    pub fn is_any_unit_of(&self, value: f64) -> bool {
        let scales = [
            1.0,
            100.0,
            7.0,
            24.0,
            60.0,
            3600.0,
            86400.0,
            6e4,
            1e3,
            1e4,
            1e6,
            1e8,
            1e9,
            1024.0,
            1048576.0,
            1073741824.0,
        ];
        scales.iter().any(|scale| self.stands_for(value * scale) || self.stands_for(value / scale) && self.value > 1.0)
    }

    pub fn digits(&self) -> String {
        self.text.replace([',', '.'], "")
    }
}
