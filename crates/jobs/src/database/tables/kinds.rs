//! What each database's names of types mean.

use jobgrid_model::api::ConnectionKind::{self, File, Mysql, Postgres, Sqlite};

use crate::rows::Kind;

/// A type's name, taken apart: `timestamp(3) with time zone` is the words `timestamp with time zone` and the size 3.
pub(super) struct TypeName {
    pub words: String,
    pub sizes: Vec<i64>,
}

impl TypeName {
    pub fn new(written: &str) -> Self {
        let (before, rest) = written.split_once('(').unwrap_or((written, ""));
        let (inside, after) = rest.rsplit_once(')').unwrap_or_default();
        let words: Vec<_> = before.split_whitespace().chain(after.split_whitespace()).collect();
        let sizes = inside.split(',').map_while(|size| size.trim().parse().ok()).collect();
        Self { words: words.join(" ").to_lowercase(), sizes }
    }

    pub fn first_word(&self) -> &str {
        self.words.split(' ').next().unwrap_or_default()
    }

    /// Whether it is a float of four bytes, on a server.
    pub fn is_single(&self) -> bool {
        matches!(self.first_word(), "real" | "float")
    }

    fn decimal(&self) -> Kind {
        let size = |at: usize| u16::try_from(self.sizes.get(at).copied().unwrap_or(0)).ok();
        Kind::Decimal(size(0).zip(size(1)).filter(|&(precision, scale)| precision > 0 && scale <= precision))
    }
}

pub(in crate::database) fn kind_of(database: ConnectionKind, type_name: &str) -> Kind {
    let name = TypeName::new(type_name);
    match database {
        Postgres => postgres(&name),
        Mysql => mysql(&name),
        Sqlite | File => sqlite(&name),
    }
}

fn postgres(name: &TypeName) -> Kind {
    match name.words.as_str() {
        "boolean" => Kind::Bool,
        "smallint" | "integer" | "bigint" => Kind::Integer,
        "numeric" => name.decimal(),
        "real" | "double precision" => Kind::Float,
        "text" | "character varying" | "character" | "bpchar" | "name" | "citext" => Kind::Text,
        "bytea" => Kind::Bytes,
        "date" => Kind::Date,
        "time without time zone" => Kind::Time,
        "timestamp without time zone" => Kind::Timestamp,
        "timestamp with time zone" => Kind::Instant,
        "json" | "jsonb" => Kind::Json,
        "uuid" => Kind::Uuid,
        _ => Kind::Other,
    }
}

fn mysql(name: &TypeName) -> Kind {
    match name.first_word() {
        "tinyint" if name.sizes == [1] => Kind::Bool,
        "boolean" => Kind::Bool,
        "bigint" if name.words.contains("unsigned") => Kind::Decimal(Some((20, 0))),
        "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "year" | "bit" => Kind::Integer,
        "decimal" => name.decimal(),
        "float" | "double" => Kind::Float,
        "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" => Kind::Text,
        "date" => Kind::Date,
        "time" => Kind::Time,
        "datetime" => Kind::Timestamp,
        "timestamp" => Kind::Instant,
        "json" => Kind::Json,
        "uuid" => Kind::Uuid,
        "enum" | "set" | "inet4" | "inet6" => Kind::Other,
        // Shapes and vectors come as bytes too.
        _ => Kind::Bytes,
    }
}

/// SQLite goes by parts of the name, in this order.
fn sqlite(name: &TypeName) -> Kind {
    let holds = |parts: &[&str]| parts.iter().any(|part| name.words.contains(part));
    match name.first_word() {
        "interval" | "point" => Kind::Other,
        _ if holds(&["int"]) => Kind::Integer,
        _ if holds(&["char", "clob", "text"]) => Kind::Text,
        _ if holds(&["blob"]) => Kind::Bytes,
        _ if holds(&["real", "floa", "doub"]) => Kind::Float,
        _ if holds(&["timestamptz", "with time zone"]) => Kind::Instant,
        "bool" | "boolean" => Kind::Bool,
        "numeric" | "decimal" | "number" | "money" => name.decimal(),
        "date" => Kind::Date,
        "time" => Kind::Time,
        "datetime" | "timestamp" => Kind::Timestamp,
        "json" => Kind::Json,
        "uuid" => Kind::Uuid,
        _ => Kind::Other,
    }
}
