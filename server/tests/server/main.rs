//! The real binary, through its API and its command line.
#![allow(clippy::unwrap_used)]

mod access;
mod command_line;
mod crashes;
mod data_jobs;
mod executions;
mod inbox;
mod nesting;
mod runs;
mod secrets;
mod sign_in;
mod support;
mod workflows;
