//! The type that a new table's column gets.

use jobgrid_model::api::ConnectionKind::{self, File, Mysql, Postgres, Sqlite};

use super::kinds::TypeName;
use crate::{
    database::LONG_NUMBERS,
    rows::{Column, Kind},
};

/// PostgreSQL cuts a longer name.
pub(super) const POSTGRES_NAME_BYTES: usize = 63;
/// What MySQL's keys may hold in all.
const MYSQL_KEY_CHARS: usize = 750;
/// Each `varchar` counts towards MySQL's limit on a row's size, and `text` doesn't.
const MYSQL_VARCHAR_CHARS: usize = 15_000;

/// What decides a new column's type, beside the column that it is a copy of.
pub(super) struct Typing {
    pub origin: ConnectionKind,
    pub database: ConnectionKind,
    pub columns: usize,
    pub key_columns: usize,
    /// PostgreSQL: those of the source's own types, such as enums, that the target lacks.
    pub missing_types: Vec<String>,
    /// MySQL: a collation by which only equal text is equal.
    pub exact_collation: String,
}

impl Typing {
    pub fn type_of(&self, column: &Column, is_key: bool) -> String {
        // Only the servers hold their values to the sizes that they declare.
        let declared = TypeName::new(if matches!(self.origin, Postgres | Mysql) { &column.type_name } else { "" });
        let own = || (self.origin == self.database && self.is_usable(column)).then(|| column.type_name.clone());
        match self.database {
            Postgres => own().unwrap_or_else(|| postgres(column.kind, &declared)),
            Sqlite | File if column.type_name == LONG_NUMBERS && self.origin == File => LONG_NUMBERS.to_owned(),
            Sqlite | File => own().unwrap_or_else(|| sqlite(column.kind)),
            Mysql => {
                let most = if is_key { MYSQL_KEY_CHARS / self.key_columns } else { MYSQL_VARCHAR_CHARS / self.columns };
                let length = length(column.kind, &declared).filter(|&length| length as usize <= most);
                let usual = own().unwrap_or_else(|| mysql(column.kind, &declared, length));
                if !is_key {
                    usual
                } else if column.kind == Kind::Bytes && !usual.contains("binary") {
                    format!("varbinary({most})")
                } else if column.kind == Kind::Text || usual == "longtext" {
                    format!("varchar({}) COLLATE {}", length.unwrap_or(most as i64), self.exact_collation)
                } else {
                    usual
                }
            }
        }
    }

    fn is_usable(&self, Column { type_name, .. }: &Column) -> bool {
        match self.database {
            Postgres => !self.missing_types.contains(type_name),
            // A query's decimals come without their sizes.
            Mysql => type_name != "decimal",
            // A type's name can be any text, and `ANY` keeps values as they are only in a strict table.
            Sqlite | File => {
                let (words, sizes) =
                    type_name.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((type_name, ""));
                let is_plain = words.chars().all(|c| c.is_ascii_alphanumeric() || " _".contains(c));
                is_plain
                    && sizes.chars().all(|c| c.is_ascii_digit() || " ,".contains(c))
                    && !words.eq_ignore_ascii_case("any")
            }
        }
    }
}

fn length(kind: Kind, declared: &TypeName) -> Option<i64> {
    declared.sizes.first().copied().filter(|&length| kind == Kind::Text && length > 0)
}

fn integer(declared: &TypeName) -> &'static str {
    match declared.words.as_str() {
        "tinyint" | "tinyint unsigned" | "smallint" | "year" => "smallint",
        "smallint unsigned" | "mediumint" | "mediumint unsigned" | "int" | "integer" => "integer",
        _ => "bigint",
    }
}

fn postgres(kind: Kind, declared: &TypeName) -> String {
    match (kind, length(kind, declared)) {
        (_, Some(length)) => return format!("character varying({length})"),
        (Kind::Decimal(Some((precision @ ..=1000, scale))), _) => return format!("numeric({precision},{scale})"),
        (Kind::Decimal(_), _) => "numeric",
        (Kind::Bool, _) => "boolean",
        (Kind::Integer, _) => integer(declared),
        (Kind::Float, _) if declared.is_single() => "real",
        (Kind::Float, _) => "double precision",
        (Kind::Text | Kind::Other, _) => "text",
        (Kind::Bytes, _) => "bytea",
        (Kind::Date, _) => "date",
        (Kind::Time, _) => "time without time zone",
        (Kind::Timestamp, _) => "timestamp without time zone",
        (Kind::Instant, _) => "timestamp with time zone",
        (Kind::Json, _) => "json",
        (Kind::Uuid, _) => "uuid",
    }
    .to_owned()
}

fn mysql(kind: Kind, declared: &TypeName, length: Option<i64>) -> String {
    match (kind, length) {
        (_, Some(length)) => return format!("varchar({length})"),
        (Kind::Decimal(Some((precision @ ..=65, scale @ ..=30))), _) => return format!("decimal({precision},{scale})"),
        (Kind::Decimal(None), _) => "decimal(65,30)",
        (Kind::Bool, _) => "tinyint(1)",
        (Kind::Integer, _) => return integer(declared).replace("integer", "int"),
        (Kind::Float, _) => "double",
        (Kind::Decimal(_) | Kind::Text | Kind::Other, _) => "longtext",
        (Kind::Bytes, _) => "longblob",
        (Kind::Date, _) => "date",
        (Kind::Time, _) => "time(6)",
        // A `timestamp` ends in 2038.
        (Kind::Timestamp | Kind::Instant, _) => "datetime(6)",
        (Kind::Json, _) => "json",
        (Kind::Uuid, _) => "char(36)",
    }
    .to_owned()
}

fn sqlite(kind: Kind) -> String {
    match kind {
        Kind::Decimal(Some((precision @ ..=15, scale))) => return format!("NUMERIC({precision},{scale})"),
        // Only a column without a type keeps a number as a number where that is exact, and as text where it is not.
        Kind::Decimal(_) => "",
        Kind::Bool => "BOOLEAN",
        Kind::Integer => "INTEGER",
        Kind::Float => "REAL",
        Kind::Text | Kind::Json | Kind::Uuid | Kind::Other => "TEXT",
        Kind::Bytes => "BLOB",
        Kind::Date => "DATE",
        Kind::Time => "TIME",
        Kind::Timestamp => "DATETIME",
        Kind::Instant => "TIMESTAMPTZ",
    }
    .to_owned()
}
