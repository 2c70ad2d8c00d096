use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Crawler",
    group: Group::DataAcquisition,
    summary: "Follows links within one web site, and turns its pages into rows.",
    connection: Need::Never,
    uses_env: false,
    outputs: &[
        ("pages", "How many pages it read."),
        ("rows", "The first 1,000 rows."),
        ("row_count", "How many rows it found in all."),
        ("problems", "The first 100 pages that it couldn't read: `url` and `reason`."),
        ("problem_count", "How many such pages there are in all."),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The first page.
    #[cfg_attr(feature = "server", schemars(title = "Start at", extend("x-kind" = "line")))]
    pub url: String,
    /// How many links away to go. Without it, as far as `max_pages` allows; with neither, only the first page.
    #[cfg_attr(feature = "server", schemars(title = "Depth", extend("x-kind" = "integer")))]
    pub depth: Option<u32>,
    /// How many pages to fetch at the most; 100 by default.
    #[cfg_attr(feature = "server", schemars(title = "Most pages", extend("x-kind" = "integer")))]
    pub max_pages: Option<u32>,
    /// A CSS selector for each row, or for a table. By default each page's first table, or with `fields` each page.
    #[cfg_attr(feature = "server", schemars(title = "Rows", extend("x-kind" = "code")))]
    pub rows: Option<String>,
    /// Each column's name, and a CSS selector within the row. End one with `@href` to take an attribute.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Fields", extend("x-kind" = "texts")))]
    pub fields: crate::Env,
    /// A table that the rows replace.
    #[cfg_attr(feature = "server", schemars(title = "Write to"))]
    pub to: Option<super::sync::Target>,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
        let mut broken = super::http::broken_request(&self.url, &crate::Env::new());
        broken.extend((self.max_pages == Some(0)).then(|| super::Broken::new("max_pages", "allow at least 1 page")));
        broken
    }
}
