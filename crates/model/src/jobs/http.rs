use serde_json::Value;

use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "HTTP Request",
    group: Group::Other,
    summary: "Calls a web address and keeps its answer.",
    connection: Need::Never,
    uses_env: false,
    outputs: &[("status", "The HTTP status."),("body", "The answer: its JSON, or else its text."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The address. Values in it are encoded.
    #[cfg_attr(feature = "server", schemars(title = "URL", extend("x-kind" = "line")))]
    pub url: String,
    /// The HTTP method.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Method"))]
    pub method: Method,
    /// Sent with the request, and never on to another site.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Headers", extend("x-kind" = "texts")))]
    pub headers: crate::Env,
    /// JSON, in which values are escaped, or other text.
    #[cfg_attr(feature = "server", schemars(title = "Body", extend("x-kind" = "json")))]
    pub body: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// GET
    #[default]
    Get,
    /// POST
    Post,
    /// PUT
    Put,
    /// PATCH
    Patch,
    /// DELETE
    Delete,
    /// HEAD
    Head,
}

impl super::Rules for Settings {}
