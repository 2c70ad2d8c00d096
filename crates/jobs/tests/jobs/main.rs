#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod logs;
mod masking;
mod processes;
mod scripts;
mod support;
