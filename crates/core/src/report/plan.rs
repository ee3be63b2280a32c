//! What fits into one file: which prompts get a page, under what link, and how much of each payload.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::groups::MAX_GROUPS;
use super::survey::Survey;
use super::{DEFAULT_MAX_STEPS, Identity, identity};
use crate::PromptTree;
use crate::text::{mask, plural};
use crate::tree::short_id;

/// The bytes that a payload may take, in a full report and in a small one.
const SHORTEST_CUT: usize = 500;
pub const LONGEST_CUT: usize = 32_000;
/// A page's heading and verdict weigh about as much as this many steps.
const STEPS_PER_PAGE: usize = 3;

#[derive(Default)]
pub struct Plan {
    /// For each prompt with a page: the index of its row, and its name in links.
    pages: HashMap<Identity, (usize, String)>,
    pub max_steps: usize,
    pub payload_bytes: usize,
}

impl Plan {
    /// One example of each triage group comes first, so that every group can be opened.
    pub fn new(survey: &Survey, max_steps: usize) -> Self {
        let groups = survey.triage.groups().into_iter().take(MAX_GROUPS);
        let examples: HashSet<_> = groups.map(|group| &group.examples[0].prompt_id).collect();
        let mut rows: Vec<_> = survey.rows.iter().enumerate().collect();
        rows.sort_by_key(|(_, row)| !examples.contains(&row.identity.0));
        let sizes = rows.into_iter().map(|(index, row)| (index, row.identity.clone(), row.steps + row.compared_rows));
        Self::fit(sizes, max_steps)
    }

    pub fn of_one(tree: &PromptTree) -> Self {
        Self::fit([(0, identity(tree), tree.events().len())], DEFAULT_MAX_STEPS)
    }

    /// The first prompt always gets a page, if need be without its later steps.
    fn fit(prompts: impl IntoIterator<Item = (usize, Identity, usize)>, max_steps: usize) -> Self {
        let (mut pages, mut keys, mut used) = (HashMap::default(), HashSet::default(), 0);
        for (index, identity, steps) in prompts {
            if (used == 0 || used + steps + STEPS_PER_PAGE <= max_steps) && !pages.contains_key(&identity) {
                used += steps + STEPS_PER_PAGE;
                let key = key(&identity.0);
                let key = if keys.insert(key.clone()) { key } else { format!("{key}~{index}") };
                pages.insert(identity, (index, key));
            }
        }
        let share = SHORTEST_CUT.saturating_mul(max_steps.max(DEFAULT_MAX_STEPS)) / used.max(1);
        Self { pages, max_steps, payload_bytes: share.clamp(SHORTEST_CUT, LONGEST_CUT) }
    }

    pub fn page_of(&self, tree: &PromptTree) -> Option<(usize, &str)> {
        self.pages.get(&identity(tree)).map(|(index, key)| (*index, key.as_str()))
    }

    pub fn key(&self, identity: &Identity) -> Option<&str> {
        self.pages.get(identity).map(|(_, key)| key.as_str())
    }

    pub fn left_out(&self, survey: &Survey) -> Vec<String> {
        let (unlisted, unopened) = (survey.prompts - survey.rows.len(), survey.rows.len() - self.pages.len());
        let too_long = survey.rows.iter().find(|row| row.steps > self.max_steps && self.key(&row.identity).is_some());
        let notes = [
            (unlisted > 0).then(|| {
                format!("The list leaves out {} of {}; totals and charts count them all.", unlisted, plural(survey.prompts, "prompt"))
            }),
            (unopened > 0).then(|| {
                format!(
                    "The steps of {} in the list are left out to keep the file small. An example of each group of findings comes first, then those that diverged, then the newest.",
                    plural(unopened, "prompt")
                )
            }),
            too_long.map(|row| {
                format!("Of a prompt's {} steps, those after #{} are left out unless they are marked.", row.steps, self.max_steps)
            }),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// The short id, unless it is not fit for a link.
fn key(id: &str) -> String {
    let id = short_id(id);
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain && (1..=48).contains(&id.len()) && mask(id) == id {
        id.to_owned()
    } else {
        format!("{:x}", xxh3_64(id.as_bytes()))
    }
}
