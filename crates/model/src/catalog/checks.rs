use serde::{Deserialize, Serialize};

use crate::{
    Values,
    jobs::data_quality::{Check, Severity},
};

/// One entry of a Data Quality Rules step's `rules` output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct RuleResult {
    pub check: Check,
    pub column: Option<String>,
    /// The rule in words, such as "Milliseconds is between 10,000 and 3,600,000". It names the rule over time.
    pub rule: String,
    pub severity: Severity,
    pub passed: bool,
    pub checked_rows: u64,
    pub failing_rows: u64,
    /// What a check of the whole table found, such as "the mean is 4.2".
    pub found: Option<String>,
    /// The first few failing rows.
    #[cfg_attr(feature = "server", schema(value_type = Vec<Object>))]
    pub sample: Vec<Values>,
}
