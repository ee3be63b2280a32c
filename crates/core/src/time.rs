use std::ops::{Add, Sub};

use jiff::{Timestamp, ZonedDateTime, civil, tz::TimeZone};
use serde::{Serialize, Serializer};

use crate::{Error, Result};

/// A moment, to the millisecond. It serialises as RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// A stretch of time that never runs backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Span {
    pub start: Time,
    pub end: Time,
}

impl Time {
    /// Milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// Reads a bound as people type it: `2027-01-04`, `2027-01-04 09:30`, RFC 3339, or `2h` and `3d` before `now`.
    pub fn parse_bound(text: &str, now: &ZonedDateTime) -> Result<Self> {
        let ago = || Some(now.checked_sub(text.parse::<jiff::Span>().ok()?.abs()).ok()?.timestamp().into());
        Self::parse(text).or_else(|| Self::parse_civil(text, now.time_zone())).or_else(ago).ok_or_else(|| {
            Error::Invalid(format!("`{text}` is not a time; write 2027-01-04, \"2027-01-04 09:30\", 2h or 3d"))
        })
    }

    /// Reads a time that is the same everywhere: RFC 3339, RFC 2822, or a Unix time in any unit.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let absolute = text.parse::<Timestamp>().ok().map(Self::from);
        absolute
            .or_else(|| Self::from_unix(text.parse().ok()?))
            .or_else(|| Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp().into()))
    }

    pub(crate) fn parse_civil(text: &str, zone: &TimeZone) -> Option<Self> {
        Some(zone.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok()?.into())
    }

    /// The size tells the unit: each range covers the years 1973 to 5138.
    fn from_unix(value: f64) -> Option<Self> {
        let millis = [1e3, 1.0, 1e-3, 1e-6].map(|scale| value * scale);
        millis.into_iter().find(|millis| (1e11..1e14).contains(millis)).map(|millis| Self(millis.round() as i64))
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_millisecond())
    }
}

impl Add<u64> for Time {
    type Output = Self;
    fn add(self, millis: u64) -> Self {
        Self(self.0.saturating_add_unsigned(millis))
    }
}

impl Sub<u64> for Time {
    type Output = Self;
    fn sub(self, millis: u64) -> Self {
        Self(self.0.saturating_sub_unsigned(millis).max(0))
    }
}

impl std::fmt::Display for Time {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.3}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Span {
    pub fn between(start: Option<Time>, end: Option<Time>) -> Option<Self> {
        start.zip(end).filter(|(start, end)| start <= end).map(|(start, end)| Self { start, end })
    }

    pub(crate) fn ending(end: Option<Time>, millis: Option<u64>) -> Option<Self> {
        Self::between(Some(end? - millis?), end)
    }

    pub(crate) fn within(self, outer: Self) -> Option<Self> {
        Self::between(Some(self.start.max(outer.start)), Some(self.end.min(outer.end)))
    }

    pub fn millis(self) -> u64 {
        self.end.0.abs_diff(self.start.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let expected = Time::parse("2027-01-04T11:59:27Z");
        assert!(expected.is_some());
        for text in [
            "2027-01-04 20:59:27+09:00",
            "Mon, 04 Jan 2027 11:59:27 GMT",
            "1799063967",
            "1799063967000",
            "1799063967000000000",
        ] {
            assert_eq!(Time::parse(text), expected, "{text}");
        }
        assert_eq!(Time::parse("01/04/2027"), None);
    }

    #[test]
    fn a_bound_may_be_relative_or_local() {
        let now = "2027-01-04T12:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(9)));
        assert_eq!(Time::parse_bound("2d", &now).ok(), Time::parse("2027-01-02T12:00:00Z"));
        assert_eq!(Time::parse_bound("2027-01-04", &now).ok(), Time::parse("2027-01-03T15:00:00Z"));
        assert!(Time::parse_bound("soon", &now).is_err());
    }
}
