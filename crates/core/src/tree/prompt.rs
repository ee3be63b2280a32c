use std::ops::Deref;
use std::sync::Arc;

use super::PromptTree;

/// A [`PromptTree`] within its family, so that it can look back at earlier prompts. Cheap to clone;
/// it keeps the family's files in memory.
#[derive(Clone, Debug)]
pub struct Prompt {
    family: Arc<[PromptTree]>,
    index: usize,
}

impl Prompt {
    pub(crate) fn all(family: Vec<PromptTree>) -> Vec<Self> {
        let family: Arc<[PromptTree]> = family.into();
        (0..family.len()).map(|index| Self { family: family.clone(), index }).collect()
    }

    /// The prompts that the model had in view, latest first, each with the `n` of its last visible event.
    /// History that a fork or a resumed copy inherited is among them; a rewound branch is not.
    pub fn history(&self) -> impl Iterator<Item = (&PromptTree, u32)> {
        let earlier = |tree: &PromptTree| tree.inherits.map(|(index, n)| (&self.family[index], n));
        std::iter::successors(earlier(self), move |(tree, _)| earlier(tree))
    }

    /// The prompts of the same family that go on from this one.
    pub fn followers(&self) -> impl Iterator<Item = &PromptTree> {
        self.family[self.index + 1..].iter().filter(|tree| tree.inherits.is_some_and(|(index, _)| index == self.index))
    }

    /// All prompts of this one's session, in order.
    pub fn session(&self) -> Vec<Self> {
        let same = |&index: &usize| self.family[index].session_id == self.session_id;
        (0..self.family.len()).filter(same).map(|index| Self { family: self.family.clone(), index }).collect()
    }

    /// These prompts, grouped by session in the order in which the sessions first appear.
    pub(crate) fn by_session(prompts: &[Self]) -> Vec<Vec<Self>> {
        let (mut sessions, mut places) = (Vec::<Vec<Self>>::new(), std::collections::HashMap::new());
        for prompt in prompts {
            let place = *places.entry((prompt.family.as_ptr(), &prompt.session_id)).or_insert(sessions.len());
            sessions.resize(sessions.len().max(place + 1), Vec::new());
            sessions[place].push(prompt.clone());
        }
        sessions
    }

    /// The prompt that this one goes on from, and the `n` of its last visible event.
    pub(crate) fn previous(&self) -> Option<(Self, u32)> {
        self.inherits.map(|(index, n)| (Self { family: self.family.clone(), index }, n))
    }

    /// The tree with this id in the same family, as a finding's evidence names it.
    pub fn relative(&self, id: &str) -> Option<&PromptTree> {
        std::iter::once(&**self).chain(self.family.iter()).find(|tree| tree.id == id)
    }
}

impl Deref for Prompt {
    type Target = PromptTree;
    fn deref(&self) -> &PromptTree {
        &self.family[self.index]
    }
}
