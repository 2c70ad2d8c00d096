//! The job types. Each one's settings are one documented struct, from which its form, its validation and its reference
//! page are made.

#[cfg(feature = "server")]
mod form;

use serde::{Deserialize, Serialize};

/// Stands among a job type's outputs for those that the step names itself.
pub const ANY_OUTPUT: &str = "NAME";

/// What a job type is apart from its settings.
#[derive(Clone, Copy, Debug)]
pub struct About {
    pub label: &'static str,
    pub group: Group,
    /// One sentence, for the list of job types.
    pub summary: &'static str,
    pub uses_connection: bool,
    /// Whether the step's `env` reaches it.
    pub uses_env: bool,
    /// Each output's name and meaning.
    pub outputs: &'static [(&'static str, &'static str)],
}

/// A heading in the list of job types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Group {
    #[strum(to_string = "Data acquisition")]
    DataAcquisition,
    Other,
}

impl Group {
    pub const ALL: [Self; 2] = [Self::DataAcquisition, Self::Other];
}

/// One setting, as its form shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Field {
    /// The key under `with`.
    pub name: String,
    pub label: String,
    pub help: String,
    pub kind: FieldKind,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// Prose that may hold templates.
    Text,
    /// SQL, in which a template is always a value.
    Sql,
    /// A shell command. It is not a template.
    Command,
    /// The name of a workflow.
    Workflow,
    /// A list of user names.
    Users,
    /// Named values that may hold templates.
    Values,
}

macro_rules! job_types {
    ($($variant:ident => $module:ident),* $(,)?) => {
        $(pub mod $module;)*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr)]
        #[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum JobType {
            $($variant,)*
        }

        /// A step's `with`, read as its job type's own struct.
        #[derive(Clone, Debug)]
        pub enum Settings {
            $($variant($module::Settings),)*
        }

        impl JobType {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn about(self) -> &'static About {
                match self {
                    $(Self::$variant => &$module::ABOUT,)*
                }
            }

            #[cfg(feature = "server")]
            pub fn fields(self) -> &'static [Field] {
                use std::sync::LazyLock;
                match self {
                    $(Self::$variant => {
                        static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(form::fields::<$module::Settings>);
                        &FIELDS
                    })*
                }
            }

            #[cfg(feature = "server")]
            pub(crate) fn read_settings(self, with: crate::Values) -> serde_json::Result<Settings> {
                match self {
                    $(Self::$variant => serde_json::from_value(with.into()).map(Settings::$variant),)*
                }
            }
        }
    };
}

job_types! {
    Sql => sql,
    Workflow => workflow,
    Script => script,
    Alert => alert,
}
