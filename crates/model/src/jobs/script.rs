use super::{ANY_OUTPUT, About, Group, Need};

pub const ABOUT: About = About {
    label: "Advanced Job",
    group: Group::Other,
    summary: "Runs a shell command in a fresh work folder.",
    connection: Need::Never,
    uses_env: true,
    outputs: &[
        ("exit_code", "The command's exit code."),
        (ANY_OUTPUT, "Each `NAME=VALUE` line that the command writes to the file `$JOBGRID_OUTPUT`."),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Runs as `/bin/sh -c` would run it. Parameters arrive as environment variables of the same name.
    #[cfg_attr(feature = "server", schemars(title = "Command", extend("x-kind" = "command")))]
    pub command: String,
    /// An uploaded zip, unpacked afresh into the work folder. Publishing pins its contents.
    #[cfg_attr(feature = "server", schemars(title = "Code bundle", extend("x-kind" = "bundle")))]
    pub bundle: Option<String>,
}

impl super::Rules for Settings {}
