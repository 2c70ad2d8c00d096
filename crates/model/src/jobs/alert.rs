use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Alert",
    group: Group::Other,
    summary: "Puts a message in people's inboxes.",
    connection: Need::Never,
    uses_env: false,
    outputs: &[("message", "The message, with its values filled in.")],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// What the notice says. It may hold values, such as `{{ steps.sales.outputs.row_count }}`.
    #[cfg_attr(feature = "server", schemars(title = "Message"))]
    pub message: String,
    /// Who gets it. With nobody named, the admins and the workflow's experts do.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "To", extend("x-kind" = "users")))]
    pub to: Vec<String>,
}

impl super::Rules for Settings {}
