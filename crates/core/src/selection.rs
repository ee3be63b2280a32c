use crate::Time;
use crate::tree::PromptTree;

/// Which prompts to read. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The start of one prompt's id, or `last` for the newest prompt that a person typed.
    pub prompt_id: Option<String>,
    /// The start of a session's id.
    pub session: Option<String>,
    /// A part of the project's folder.
    pub project: Option<String>,
    pub since: Option<Time>,
    /// Excluded.
    pub until: Option<Time>,
}

impl Selection {
    /// The one prompt whose id starts with `id`.
    pub fn prompt(id: impl Into<String>) -> Self {
        Self { prompt_id: Some(id.into()), ..Self::default() }
    }

    pub(crate) fn id_prefix(&self) -> Option<&str> {
        self.prompt_id.as_deref().filter(|&id| id != "last")
    }

    pub(crate) fn admits(&self, tree: &PromptTree) -> bool {
        self.id_prefix().is_none_or(|prefix| tree.id.starts_with(prefix))
            && self
                .session
                .as_ref()
                .is_none_or(|prefix| tree.session_id.as_ref().is_some_and(|id| id.starts_with(prefix)))
            && self
                .project
                .as_ref()
                .is_none_or(|part| tree.project.as_ref().is_some_and(|folder| folder.contains(part)))
            && self.since.is_none_or(|since| tree.time >= Some(since))
            && self.until.is_none_or(|until| tree.time.is_some_and(|time| time < until))
    }
}
