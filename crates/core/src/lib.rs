//! Reads what an agent run left behind (Claude Code transcripts, hook logs, OTLP, stream-json, message lists)
//! into one event tree for each prompt, and names the first step that went wrong.
//!
//! ```
//! use obstrace_core::{Selection, Traces, diverge::Checker};
//!
//! # std::env::set_current_dir("../..")?;
//! let traces = Traces::open(["fixtures/weekly-reports"], Selection::default())?;
//! let checker = Checker::default();
//! for first in traces.map(|prompt| checker.check(prompt).first)?.found.into_iter().flatten() {
//!     println!("{} at #{}: {}", first.kind, first.event, first.message);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library prints nothing and opens no socket. It gives trace text as it was recorded: pass whatever
//! you show through [`text::mask`] and [`text::defuse`].

mod assemble;
mod catalogue;
mod config;
pub mod diverge;
mod error;
pub mod folders;
mod formats;
pub mod hooks;
mod json;
mod partitions;
mod problems;
pub mod report;
pub mod resume;
mod selection;
pub mod tables;
pub mod text;
mod time;
pub mod timing;
pub mod tools;
mod traces;
pub mod tree;
pub mod triage;
pub mod usage;
pub mod walk;
mod write;

pub use catalogue::Input;
pub use config::{Config, RuleSettings};
pub use error::{Error, Result};
pub use formats::Format;
pub use json::Payload;
pub use problems::{Detail, Problem, Problems};
pub use selection::Selection;
pub use time::{Span, Time};
pub use traces::{Progress, Scan, Traces};
pub use tree::{Prompt, PromptTree};
pub use usage::Usage;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
struct ManualExample;
