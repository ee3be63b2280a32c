//! Runs the built `obs` as a user would, one module for each subject.

mod conformance;
mod doctor;
mod export;
mod inputs;
mod install;
mod judge;
mod record;
mod replay;
mod report;
mod resume;
mod support;
mod triage;
