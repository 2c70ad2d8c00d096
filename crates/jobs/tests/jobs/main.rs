#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod anomalies;
mod bundles;
mod connections;
mod crawls;
mod files;
mod lexer;
mod logs;
mod masking;
mod processes;
mod profiles;
mod quality;
mod scripts;
mod sql_results;
mod sql_stops;
mod sql_transactions;
mod sql_types;
mod sql_values;
mod support;
mod sync;
