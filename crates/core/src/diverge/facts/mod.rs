//! What a trace means: calls become actions, results observations, and prose claims and demands.
//! Rules see only these, so one that is written for `Read` also holds for `cat` and an MCP `read_file`.

mod act;
mod action;
mod closing;
mod demands;
mod figures;
mod goals;
mod groups;
mod lexicon;
mod observation;
pub(crate) mod paths;
mod prose;
mod provenance;
mod run;
mod schemas;
mod shell;
mod todos;
mod toolbox;

pub use act::Act;
pub use action::{Action, Verb};
pub use observation::{Cause, Failure};
pub use run::Facts;
pub(crate) use {
    closing::Undone,
    demands::Ban,
    figures::{Figure, figures},
    groups::Group,
    lexicon::Lexicon,
    prose::Sentence,
    run::{Run, Turn},
    todos::Tick,
    toolbox::Toolbox,
};

/// What obs knows of tools and words: the built-in tables with the user's additions.
pub(crate) struct Knowledge {
    pub tools: Toolbox,
    pub words: Lexicon,
}
