//! Shares of the files that can be read apart from each other, such as on the machines of a cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU64;
use std::path::PathBuf;

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use crate::Traces;

const DEFAULT_BYTES: u64 = 128_000_000;

impl Traces {
    /// The files in at most `count` shares of like size, or else in shares of about 128 MB. Opening each share
    /// gives the same prompts as opening all: a family is never split, nor are families that have a file in common.
    pub fn partitions(&self, count: Option<NonZeroU64>) -> Vec<Vec<PathBuf>> {
        let size = |files: &BTreeSet<PathBuf>| files.iter().flat_map(|file| file.metadata()).map(|it| it.len()).sum();
        let groups: Vec<(u64, _)> = inseparable(self.files()).map(|files| (size(&files), files)).collect();
        let total: u64 = groups.iter().map(|(bytes, _)| bytes).sum();
        let share = count.map_or(DEFAULT_BYTES, |count| total / count + 1);
        let (mut shares, mut before) = (BTreeMap::<u64, Vec<PathBuf>>::new(), 0);
        for (bytes, files) in groups {
            shares.entry((before + bytes / 2) / share).or_default().extend(files);
            before += bytes;
        }
        shares.into_values().collect()
    }
}

/// Joins the families that have a file in common.
fn inseparable(families: Vec<Vec<PathBuf>>) -> impl Iterator<Item = BTreeSet<PathBuf>> {
    let (mut joined, mut first_with_file) = (UnionFind::<usize>::new(families.len()), HashMap::default());
    for (index, files) in families.iter().enumerate() {
        for file in files {
            joined.union(index, *first_with_file.entry(file).or_insert(index));
        }
    }
    let mut groups = BTreeMap::<usize, BTreeSet<PathBuf>>::new();
    for (files, group) in families.into_iter().zip(joined.into_labeling()) {
        groups.entry(group).or_default().extend(files);
    }
    groups.into_values().filter(|files| !files.is_empty())
}
