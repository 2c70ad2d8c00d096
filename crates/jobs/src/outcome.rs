//! How an attempt ended. Every job type's result passes through here, to be masked and measured.

use jobgrid_model::{Status, Values, jobs::About, limits};

use crate::Mask;

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Success, partial success, error, or killed when [`Job::stop`](crate::Job::stop) ended the attempt.
    pub status: Status,
    pub error: Option<String>,
    pub outputs: Values,
}

pub(crate) enum Failure {
    Stopped,
    Error(String),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Error(message)
    }
}

/// A database's message can quote a whole value, and errors are shown in tables and notices.
const ERROR_CHARS: usize = 2_000;

impl Outcome {
    pub(crate) fn new(about: &About, mut result: Result<(), Failure>, outputs: Values, mask: &Mask) -> Self {
        // The job type's own names and counts can't give a secret away, and later steps rely on them.
        let mask_output = |(name, value): (String, serde_json::Value)| {
            let is_own = about.outputs.iter().any(|(own, _)| *own == name);
            let name = if is_own { name } else { mask.text(&name) };
            (name, if value.is_number() { value } else { mask.json(value) })
        };
        let mut outputs: Values = outputs.into_iter().map(mask_output).collect();
        if serde_json::to_vec(&outputs).is_ok_and(|json| json.len() > limits::OUTPUT_BYTES) {
            outputs.retain(|_, value| value.is_number());
            result = result.and(Err(outputs_too_large().into()));
        }
        let (status, error) = match result {
            Ok(()) => (Status::Success, None),
            Err(Failure::Stopped) => (Status::Killed, None),
            Err(Failure::Error(message)) => (Status::Error, Some(shorten(&mask.text(&message), ERROR_CHARS))),
        };
        Self { status, error, outputs }
    }
}

pub(crate) fn outputs_too_large() -> String {
    let megabytes = limits::OUTPUT_BYTES / 1_000_000;
    format!("the outputs are over the limit of {megabytes} MB; keep large data in a file or a table, and pass its name")
}

/// Mask `text` first: half a secret is no longer recognised.
pub(crate) fn shorten(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
