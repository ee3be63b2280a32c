//! Runs the built `obs` as a user would, one module for each subject.

mod conformance;
mod doctor;
mod export;
mod inputs;
mod install;
mod judge;
mod record;
mod resume;
mod support;
mod triage;
