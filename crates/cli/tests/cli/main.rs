//! Runs the built `obs` as a user would, one module for each subject.

mod conformance;
mod export;
mod inputs;
mod judge;
mod support;
