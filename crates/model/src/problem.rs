use std::fmt;

use serde::{Deserialize, Serialize};

/// Something that keeps a workflow from running, and where it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Problem {
    /// The step's position in the list of steps. Its ID won't do, since the ID may be the problem.
    pub step: Option<usize>,
    /// The key at fault, within the step or else the workflow: `id`, `needs`, `with.query`, `env.REGION`.
    pub field: String,
    /// The line, when the workflow came from a file.
    pub line: Option<u64>,
    pub message: String,
}

impl Problem {
    pub fn new(step: Option<usize>, field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { step, field: field.into(), line: None, message: message.into() }
    }

    /// The message with its place, for readers who don't see it on the step itself.
    pub fn describe(&self, workflow: &crate::Workflow) -> String {
        match self.step.and_then(|index| workflow.steps.get(index)) {
            Some(step) => format!("step `{}`: {}", step.id, self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
