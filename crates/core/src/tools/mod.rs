//! How tools fare over many runs, and what they had to be allowed to do.

mod advice;
mod arguments;
mod permissions;
mod profile;
mod tally;

pub use arguments::Habit;
pub use permissions::{Gate, Permissions, Unsandboxed};
pub use profile::{Aftermath, Profile};
pub use tally::{Counted, Tally};
