use serde::{Deserialize, Serialize};

/// Who can do what in one database.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Access {
    pub principals: Vec<Principal>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Principal {
    pub name: String,
    /// A user can sign in; a role is only granted.
    pub is_user: bool,
    pub is_superuser: bool,
    pub member_of: Vec<String>,
}

/// What one user or role can do with one table, however they came by it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Grant {
    pub table: String,
    pub principal: String,
    pub is_user: bool,
    pub read: bool,
    pub write: bool,
    /// How, where it is not a grant of their own: the roles that it comes through, "owner", "superuser" or "public".
    pub through: Vec<String>,
}

/// One entry of the `changes` output of Crawl Users, Roles and Permissions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct AccessChange {
    pub kind: AccessChangeKind,
    pub principal: String,
    pub table: Option<String>,
    /// What was gained or lost, such as "write" or "member of analysts".
    pub detail: Option<String>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AccessChangeKind {
    Added,
    Removed,
    Granted,
    Revoked,
}
