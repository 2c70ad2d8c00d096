//! What the desk and the workers say to each other, and on which subjects.

use std::collections::BTreeSet;

use jobgrid_model::{RunId, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{StepKey, brief::Brief};

/// Raised whenever a worker and a server from before could no longer work together.
pub(super) const PROTOCOL: u32 = 2;

/// The most of a log that one report carries. It is more than twice the longest form of a secret.
pub(super) const LOG_CHUNK: usize = 512 * 1024;

const PREFIX: &str = "_JOBGRID.";

/// Automations neither hear these nor publish to them.
pub(crate) fn is_internal_subject(subject: &str) -> bool {
    [PREFIX, "_INBOX.", "$JS.", "$O."].iter().any(|prefix| subject.starts_with(prefix))
}

/// The names within one namespace.
#[derive(Clone)]
pub(super) struct Names(pub String);

impl Names {
    /// Asks every desk to announce itself.
    pub fn hello(&self) -> String {
        format!("{PREFIX}{}.hello", self.0)
    }

    pub fn announcements(&self) -> String {
        format!("{PREFIX}{}.desks", self.0)
    }

    pub fn desk(&self, term: i64) -> String {
        format!("{PREFIX}{}.desk.{term}", self.0)
    }

    /// Asks a worker to beat at once, since there are orders for it.
    pub fn worker(&self, id: &str) -> String {
        format!("{PREFIX}{}.worker.{id}", self.0)
    }

    pub fn queue(&self, installation: i64, queue: &str) -> String {
        format!("{PREFIX}{}.steps.{installation}.{queue}", self.0)
    }

    /// Names the stream of tickets, and the bucket of bundles.
    pub fn store(&self, installation: i64) -> String {
        format!("JOBGRID_{}_{installation}", self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Announcement {
    pub protocol: u32,
    pub installation: i64,
    /// When the desk opened. Workers follow the latest, in case a server that has lost its lock still answers.
    pub term: i64,
    /// How many times it has made its stream anew.
    pub round: u64,
}

/// All that the stream holds of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct AttemptId {
    pub run: RunId,
    pub step: usize,
    pub attempt: usize,
}

impl AttemptId {
    pub fn key(self) -> StepKey {
        (self.run, self.step)
    }
}

/// An attempt that the workers of a queue may claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub queue: String,
    pub id: AttemptId,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Profile {
    pub version: String,
    pub since: Timestamp,
    pub queues: BTreeSet<String>,
    pub slots: u32,
    pub is_stopping: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub worker: String,
    pub about: About,
}

#[derive(Serialize, Deserialize)]
pub(super) enum About {
    /// With the attempts that it has, or is claiming.
    Beat(Profile, Vec<AttemptId>),
    Farewell,
    Claim(Ticket),
    /// With how many times fetching it has failed.
    Bundle(AttemptId, u32),
    Report(AttemptId, Report),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report {
    /// The offset of `log` in the whole.
    pub log_from: u64,
    pub log: String,
    pub progress: Option<String>,
    /// It comes with the end of the log. It is read apart, so that one that can't be read still ends its attempt.
    pub outcome: Option<Value>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Answer {
    /// The attempts that are the worker's, each with whether it is to stop.
    Orders(Vec<(AttemptId, bool)>),
    /// What to run, or why the attempt has failed already.
    Granted { brief: Result<Box<Brief>, String>, is_stopped: bool },
    /// Its name in the object store.
    Bundle(Result<String, String>),
    /// How much of the log the server has.
    Noted(u64),
    /// The attempt is not the worker's, or its end is stored.
    Gone,
}

pub(super) fn encode(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("a message has only text for keys")
}
