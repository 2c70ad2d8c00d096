use serde_json::Value;

use super::{About, Broken, Group, Need};

pub const ABOUT: About = About {
    label: "HTTP Request",
    group: Group::Other,
    summary: "Calls a web address and keeps its answer.",
    connection: Need::Never,
    uses_env: false,
    outputs: &[("status", "The HTTP status."), ("body", "The answer: its JSON, or else its text.")],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The address. Values in it are encoded.
    #[cfg_attr(feature = "server", schemars(title = "URL", extend("x-kind" = "line")))]
    pub url: String,
    /// Without one, a request with a body is a POST.
    #[cfg_attr(feature = "server", schemars(title = "Method"))]
    pub method: Option<Method>,
    /// Sent with the request, and never on to another site.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Headers", extend("x-kind" = "texts")))]
    pub headers: crate::Env,
    /// JSON, in which values are escaped, or other text.
    #[cfg_attr(feature = "server", schemars(title = "Body", extend("x-kind" = "json")))]
    pub body: Option<Value>,
    /// How long the request may take: an HTTP Request step's own timeout, or else a minute, by default.
    #[cfg_attr(feature = "server", schemars(title = "Request timeout", extend("x-kind" = "duration")))]
    pub timeout: Option<crate::Duration>,
}

impl Settings {
    pub fn get(url: &str) -> Self {
        Self { url: url.to_owned(), method: None, headers: crate::Env::new(), body: None, timeout: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// GET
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

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<Broken> {
        broken_request(&self.url, &self.headers)
    }
}

/// What can be told of an address and its headers before their values are known.
pub(super) fn broken_request(url: &str, headers: &crate::Env) -> Vec<Broken> {
    let start = url.trim_start().to_lowercase();
    let is_web = ["http://", "https://", "{{"].iter().any(|known| start.starts_with(known));
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
    };
    let bad_name = |name| Broken::new("headers", format!("`{name}` can't name a header; use letters, digits and `-`"));
    let bad_url = (!is_web).then(|| Broken::new("url", "start the address with https:// or http://"));
    bad_url.into_iter().chain(headers.keys().filter(|name| !is_name(name)).map(bad_name)).collect()
}
