use serde::{Deserialize, Serialize};

/// What a call, or one command in it, does. Of several in one call, the earliest here is its purpose.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Test,
    Build,
    Lint,
    Publish,
    Install,
    Fetch,
    Run,
    Compare,
    Delete,
    Write,
    Search,
    List,
    Read,
    Delegate,
    /// Asks for the output of something that runs in the background.
    Poll,
    Ask,
    Plan,
    #[default]
    Other,
}

crate::text::display_as_serialized!(Verb);

impl Verb {
    /// It only gathers information.
    pub fn looks(self) -> bool {
        matches!(self, Self::Read | Self::List | Self::Search)
    }

    /// It changes files or records for certain. A `Run` or a `Build` may.
    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Delete | Self::Install | Self::Publish)
    }

    /// It puts code to the proof.
    pub fn exercises(self) -> bool {
        matches!(self, Self::Test | Self::Build | Self::Lint | Self::Run | Self::Fetch | Self::Compare | Self::Publish)
    }

    /// It is done for its effect, so its failure leaves something undone. A look that fails is just an answer.
    pub fn is_goal(self) -> bool {
        self.changes() || self.exercises()
    }
}

/// A verb and what it is done to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Action {
    pub verb: Verb,
    /// The tool, or the program without its folder, wrappers and interpreter.
    pub program: String,
    /// Paths, URLs, packages or ids.
    pub targets: Vec<String>,
    /// A shell command's words, wrappers included; none for other tools.
    pub words: Vec<String>,
    /// It reads the output of the command before it.
    pub piped: bool,
}

impl Action {
    pub fn has_word(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    /// The host of the first URL among the targets.
    pub fn host(&self) -> Option<&str> {
        self.targets.iter().find_map(|target| super::paths::host(target))
    }
}
