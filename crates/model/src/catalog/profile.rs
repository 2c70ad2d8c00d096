use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One entry of a Profile step's `tables` output.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TableProfile {
    pub rows: u64,
    #[cfg_attr(feature = "server", schema(value_type = std::collections::HashMap<String, ColumnProfile>))]
    pub columns: IndexMap<String, ColumnProfile>,
}

/// What doesn't apply to the column is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ColumnProfile {
    /// As the source writes it.
    #[serde(rename = "type")]
    pub type_name: String,
    pub nulls: u64,
    /// Of the values that are not null.
    pub distinct: u64,
    pub min: Value,
    pub max: Value,
    pub mean: Option<f64>,
    /// Of the sample.
    pub stddev: Option<f64>,
    /// NaN and the infinities, which the range, the mean and the deviation leave out.
    pub non_finite: u64,
    /// The 50 commonest values, commonest first.
    pub top: Vec<TopValue>,
    /// Of the values for numbers and times, and of the lengths for text.
    pub histogram: Vec<Bin>,
    /// The figures that memory forced to be estimates: `distinct`, `top`, `histogram`.
    pub estimated: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TopValue {
    pub value: Value,
    pub count: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Bin {
    pub from: Value,
    pub to: Value,
    pub count: u64,
}

impl TableProfile {
    /// What is kept of every profile as history: all but the top values and the histograms.
    pub fn figures(&self) -> Self {
        let figures =
            |column: &ColumnProfile| ColumnProfile { top: Vec::new(), histogram: Vec::new(), ..column.clone() };
        Self {
            rows: self.rows,
            columns: self.columns.iter().map(|(name, column)| (name.clone(), figures(column))).collect(),
        }
    }
}
