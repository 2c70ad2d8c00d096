//! The run state machine, on a clock that only the tests move.
#![allow(clippy::unwrap_used)]

mod bench;
mod random_runs;
mod rules;
