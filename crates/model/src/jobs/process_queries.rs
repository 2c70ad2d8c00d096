use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Process New/Changed Queries",
    group: Group::Other,
    summary: "Parses views, saved queries, workflows' SQL and the server's statistics into table lineage and usage.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[
        ("processed", "How many new or changed queries it parsed."),
        ("lineage", "For each of their statements: `query`, `target` and `sources`."),
        ("unparsed", "The queries that can't be parsed: `query` and `reason`."),
        ("unchanged", "How many queries were as before."),
        (
            "preview",
            "Present if the lists leave something out to fit the limit on outputs, and says what. The catalog has it all.",
        ),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// A folder of .sql files on the server, to read as well.
    #[cfg_attr(feature = "server", schemars(title = "Folder", extend("x-kind" = "line")))]
    pub folder: Option<String>,
}

impl super::Rules for Settings {}
