use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Anomaly Detection",
    group: Group::DataQuality,
    summary: "Finds values that don't fit their history, in tables' profiles or in a query's series.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[("anomalies", "One for each incident: `at`, `value`, `expected`, its `table` and `series`, and whether it is `new`."),("series", "What was judged, for drawing."),("preview", "Present if those leave something out to fit the limit on outputs, and says what."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Judges the history of these tables' profiles. With neither tables nor a query, that of all tables.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Tables", extend("x-kind" = "tables")))]
    pub tables: Vec<String>,
    /// Judges this series instead: a query that gives a time and a value.
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-instead-of" = "tables", "x-kind" = "sql")))]
    pub query: Option<String>,
    /// How a point is judged by the points before it.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Method"))]
    pub method: Method,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Learn daily and weekly seasons
    #[default]
    Seasonal,
    /// Standard deviations from the mean
    Deviation,
    /// Interquartile range
    Iqr,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
let has_both = self.query.is_some() && !self.tables.is_empty();
has_both.then(|| super::Broken::new("query", "give `tables` or a `query`, not both")).into_iter().collect()
    }
}
