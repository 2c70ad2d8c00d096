//! The real binary, through its API and its command line.
#![allow(clippy::unwrap_used)]

mod access;
mod alerts;
mod audit;
mod automations;
mod backfills;
mod backup;
mod code;
mod command_line;
mod control;
mod crashes;
mod data_jobs;
mod datasets;
mod executions;
mod faults;
mod foresight;
mod inbox;
mod manual;
mod monitoring;
mod nesting;
mod openapi;
mod overview;
mod people_in_runs;
mod reference;
mod runs;
mod schedules;
mod secrets;
mod servers;
mod sign_in;
mod single_sign_on;
mod staging;
mod support;
mod triggers;
mod versions;
mod workers;
mod workflows;
