pub mod diverge;
pub mod durations;
pub mod explain;
pub mod export;
pub mod filter;
pub mod list;
pub mod report;
pub mod stats;
