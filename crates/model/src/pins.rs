use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{JobType, Workflow, template::to_text};

/// What a version's saved queries and code bundles were when it was published, by name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pins {
    /// Their text.
    pub queries: BTreeMap<String, String>,
    /// The hashes of their zips.
    pub bundles: BTreeMap<String, String>,
}

impl Pins {
    pub const QUERY_KEY: &str = "saved_query";
    pub const BUNDLE_KEY: &str = "bundle";

    /// What the workflow's steps name under one of those two keys.
    pub fn names(workflow: &Workflow, key: &str) -> Vec<String> {
        workflow.steps.iter().filter_map(|step| step.with.get(key)).map(to_text).collect()
    }

    /// Gives each SQL step its saved query's text as its own.
    pub fn fill_in_queries(&self, workflow: &mut Workflow) {
        for step in workflow.steps.iter_mut().filter(|step| step.job_type == JobType::Sql) {
            if let Some(text) = step.with.get(Self::QUERY_KEY).and_then(|name| self.queries.get(&to_text(name))) {
                step.with.shift_remove(Self::QUERY_KEY);
                step.with.insert("query".to_owned(), text.as_str().into());
            }
        }
    }
}
