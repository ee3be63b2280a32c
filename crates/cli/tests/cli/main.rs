//! Runs the built `obs` as a user would, one module for each subject.

mod against;
mod conformance;
mod doctor;
mod expect;
mod export;
mod gate;
mod hostile;
mod inputs;
mod install;
mod judge;
mod limits;
mod manual;
mod properties;
mod record;
mod replay;
mod report;
mod resume;
mod rounds;
mod scripted;
mod support;
mod triage;
