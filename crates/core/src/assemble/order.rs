//! Puts a family's records in the order in which they are believed.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::formats::record::{Fact, Record};
use crate::{Format, Time};

/// No model answers three times within a millisecond.
const RESTAMPED_RESPONSES: usize = 3;

/// The most exact format first and, among transcripts, an original before its copies and subagents last.
pub(super) fn by_authority(records: &mut [Record<'_>]) {
    let is_main =
        |record: &&Record<'_>| record.format == Format::Transcript && !record.sidechain && record.uuid.is_some();
    let file = |record: &Record<'_>| Arc::as_ptr(&record.source.file).cast::<u8>();
    let mut main = records.iter().filter(is_main).map(file);
    let first = main.next();
    if main.all(|other| Some(other) == first) {
        if !records.is_sorted_by_key(|record| record.format) {
            records.sort_by_cached_key(|record| record.format);
        }
        return;
    }
    let mut files_with_line = HashMap::<_, HashSet<_>>::default();
    for record in records.iter().filter(is_main) {
        files_with_line.entry(record.uuid.clone()).or_default().insert(file(record));
    }
    // A copy keeps the times of its history, but its own lines come after those of the original.
    let mut ranks = HashMap::<_, (bool, Option<Time>)>::default();
    for record in records.iter().filter(is_main) {
        let (copied, first_own) = ranks.entry(file(record)).or_insert_with(|| {
            let named_after = |session: &str| record.source.file.contains(session);
            (!record.session.as_deref().is_some_and(named_after), None)
        });
        *copied |= record.copied;
        *first_own = first_own.or(record.at.filter(|_| files_with_line[&record.uuid].len() == 1));
    }
    records.sort_by_cached_key(|record| {
        let rank = ranks.get(&file(record)).copied();
        (record.format, rank.is_none(), rank)
    });
}

/// The times that a client stamped on many lines at once when it rewrote a transcript.
pub(super) fn restamped_times(records: &[Record<'_>]) -> HashSet<Time> {
    let (mut times, mut run, mut last) = (HashSet::default(), 0, (None, None));
    for record in records.iter().filter(|record| record.format == Format::Transcript) {
        if let Some(Fact::Response { key, .. }) = record.facts.first() {
            run = if record.at == last.0 { run + usize::from(Some(key) != last.1) } else { 1 };
            last = (record.at, Some(key));
            times.extend(record.at.filter(|_| run >= RESTAMPED_RESPONSES));
        }
    }
    times
}
