use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Profile",
    group: Group::DataProcessing,
    summary: "Measures each column: nulls, distinct values, range, mean, top values and a histogram.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[("profiled", "How many tables it profiled."),("tables", "By name: `rows`, and for each of `columns` its `nulls`, `distinct`, `min`, `max`, `mean`, `stddev`, `top` and `histogram`."),("preview", "Present if `tables` leaves something out to fit the limit on outputs, and says what. The catalog has it all."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Names or `*` patterns. With none, all tables.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Tables", extend("x-kind" = "tables")))]
    pub tables: Vec<String>,
    /// Megabytes for counting one table's values, 700 by default. Past them, some figures become estimates.
    #[cfg_attr(feature = "server", schemars(title = "Memory, MB", extend("x-kind" = "integer")))]
    pub memory_mb: Option<u32>,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
        super::some_memory(self.memory_mb).into_iter().collect()
    }
}
