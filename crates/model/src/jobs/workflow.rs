use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Job Workflow",
    group: Group::Other,
    summary: "Runs another workflow and waits for it to end.",
    connection: Need::Never,
    uses_env: false,
    outputs: &[("run", "The Execution ID of the run that it started.")],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The workflow to run, in the version that is published when this step starts.
    #[cfg_attr(feature = "server", schemars(title = "Workflow", extend("x-kind" = "workflow")))]
    pub workflow: String,
    /// Values for that workflow's parameters.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Parameters", extend("x-kind" = "values")))]
    pub params: crate::Values,
}

impl super::Rules for Settings {}
