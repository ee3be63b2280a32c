//! Recording with Claude Code's hooks: the handler, its place in the settings, and why a hook does not work.

mod client;
pub mod doctor;
mod events;
mod handler;
mod install;
mod log;
mod programs;
mod sessions;
mod settings;

pub use client::{Client, Version};
pub use handler::Handler;
pub use install::Edit;
pub use log::{logs, record};
pub use settings::Scope;
