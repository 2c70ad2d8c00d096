use serde::{Deserialize, Serialize};

/// What a person may do. Each role includes the ones before it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Role {
    Viewer,
    Author,
    Admin,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Viewer, Self::Author, Self::Admin];

    pub fn label(self) -> &'static str {
        match self {
            Self::Viewer => "Viewer",
            Self::Author => "Author",
            Self::Admin => "Admin",
        }
    }
}
