//! How values become the two column types that both databases share: integers and text.

use chrono::NaiveDate;
use jobgrid_model::{
    BackfillId, JobType, NoticeId, Role, RunId, Shape, Status, Strategy, Timestamp, TokenId, UserId, VersionId,
    WorkflowId,
    api::{AlertSeverity, ConnectionKind, Hearing, Method, NoticeKind, Service, TickOutcome},
    catalog::{QueryOrigin, TableKind},
};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Row as _, any::AnyRow, error::BoxDynError};

use crate::Result;

/// PostgreSQL wants to know the type even of a null.
#[derive(Debug)]
pub(crate) enum Argument {
    Integer(Option<i64>),
    Text(Option<String>),
}

pub(crate) trait ToColumn {
    const NULL: Argument;
    fn to_column(&self) -> Argument;
}

pub(crate) trait FromColumn: Sized {
    /// `None` for a null.
    fn from_column(row: &AnyRow, name: &str) -> std::result::Result<Option<Self>, BoxDynError>;
}

pub(crate) struct Row(pub AnyRow);

impl Row {
    pub fn optional<T: FromColumn>(&self, name: &str) -> Result<Option<T>> {
        Ok(T::from_column(&self.0, name).map_err(|source| sqlx::Error::ColumnDecode { index: name.into(), source })?)
    }

    pub fn get<T: FromColumn>(&self, name: &str) -> Result<T> {
        let null = || sqlx::Error::ColumnDecode { index: name.into(), source: sqlx::error::UnexpectedNullError.into() };
        Ok(self.optional(name)?.ok_or_else(null)?)
    }

    pub fn optional_json<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.optional::<String>(name)?.map(|_| self.json(name)).transpose()
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let parsed = serde_json::from_str(&self.get::<String>(name)?);
        Ok(parsed.map_err(|error| sqlx::Error::ColumnDecode { index: name.into(), source: error.into() })?)
    }
}

pub(crate) fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("stored values are JSON")
}

macro_rules! columns {
    ($variant:ident($raw:ty): $($type:ty => $write:expr, $read:expr;)*) => {$(
        impl ToColumn for $type {
            const NULL: Argument = Argument::$variant(None);

            fn to_column(&self) -> Argument {
                let write: fn(&Self) -> $raw = $write;
                Argument::$variant(Some(write(self)))
            }
        }

        impl FromColumn for $type {
            fn from_column(row: &AnyRow, name: &str) -> std::result::Result<Option<Self>, BoxDynError> {
                let read: fn($raw) -> std::result::Result<Self, BoxDynError> = $read;
                row.try_get::<Option<$raw>, _>(name)?.map(read).transpose()
            }
        }
    )*};
}

columns! { Integer(i64):
    i64 => |n| *n, Ok;
    u32 => |n| i64::from(*n), |n| Ok(n.try_into()?);
    u64 => |n| *n as i64, |n| Ok(n.try_into()?);
    usize => |n| *n as i64, |n| Ok(n.try_into()?);
    bool => |flag| i64::from(*flag), |n| Ok(n != 0);
    Timestamp => Timestamp::timestamp_micros, |n| Timestamp::from_timestamp_micros(n).ok_or("not a time".into());
}

macro_rules! id_columns {
    ($($id:ident),*) => { columns! { Integer(i64): $($id => |id| id.0, |n| Ok($id(n));)* } };
}
id_columns!(BackfillId, NoticeId, RunId, TokenId, UserId, VersionId, WorkflowId);

macro_rules! word_columns {
    ($($word:ty),*) => { columns! { Text(String): $($word => ToString::to_string, |text| Ok(text.parse()?);)* } };
}
word_columns!(ConnectionKind, JobType, Method, NaiveDate, NoticeKind, QueryOrigin, Role, Service);
word_columns!(AlertSeverity, Hearing, Shape, Status, Strategy, TableKind, TickOutcome);

columns! { Text(String): String => |text| storable(text), Ok; }

impl ToColumn for str {
    const NULL: Argument = Argument::Text(None);

    fn to_column(&self) -> Argument {
        Argument::Text(Some(storable(self)))
    }
}

/// PostgreSQL's text can't hold a NUL, and one in an error message must not keep a run from being stored.
fn storable(text: &str) -> String {
    text.replace('\0', "\u{fffd}")
}

impl<T: ToColumn + ?Sized> ToColumn for &T {
    const NULL: Argument = T::NULL;

    fn to_column(&self) -> Argument {
        T::to_column(self)
    }
}

impl<T: ToColumn> ToColumn for Option<T> {
    const NULL: Argument = T::NULL;

    fn to_column(&self) -> Argument {
        self.as_ref().map_or(T::NULL, T::to_column)
    }
}
