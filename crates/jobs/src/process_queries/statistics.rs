//! The statements that a server has counted.

use std::{collections::BTreeMap, sync::LazyLock};

use jobgrid_model::{api::ConnectionKind, catalog::QueryOrigin};
use regex::Regex;

use super::{Found, fingerprint};
use crate::{
    Job,
    outcome::shorten,
    rows::{Tables, ask},
};

const NAME_CHARS: usize = 80;

const EXTENSION: &str = "SELECT extnamespace::regnamespace::text FROM pg_catalog.pg_extension
    WHERE extname = 'pg_stat_statements'";
const DIGESTS: &str = "SELECT DIGEST_TEXT, COUNT_STAR - SUM_ERRORS
    FROM performance_schema.events_statements_summary_by_digest
    WHERE SCHEMA_NAME = DATABASE() AND DIGEST_TEXT IS NOT NULL AND COUNT_STAR > SUM_ERRORS";

/// What may read or write a table. Other statements are not even looked at, since they can hold passwords.
static MOVES_ROWS: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = r"INSERT|UPDATE|DELETE|MERGE|REPLACE|COPY|TRUNCATE|REFRESH|TABLE|(SELECT|WITH|CREATE)\b.*\bFROM";
    Regex::new(&format!(r"(?is)^(\s|\(|/\*.*?\*/|--[^\n]*\n)*({verbs})\b")).expect("the pattern is valid")
});

/// Catalog queries, Jobgrid's own among them.
static READS_CATALOG: LazyLock<Regex> = LazyLock::new(|| {
    let system =
        r#"pg_catalog|pg_(class|namespace|type|stat\w+)|information_schema|performance_schema|mysql[`"]?\s*\."#;
    Regex::new(&format!(r#"(?i)\b(FROM|JOIN)[\s(]+[`"]?({system})"#)).expect("the pattern is valid")
});

pub(super) async fn read(tables: &mut dyn Tables, kind: ConnectionKind, job: &Job) -> Result<Vec<Found>, String> {
    let counted: Vec<[String; 2]> = match kind {
        ConnectionKind::Postgres => {
            let [schema] =
                ask(tables, EXTENSION, &job.scope).await?.pop().ok_or("pg_stat_statements is not installed")?;
            let sql = format!(
                "SELECT query, calls FROM {schema}.pg_stat_statements
                 WHERE dbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database())"
            );
            ask(tables, &sql, &job.scope).await?
        }
        ConnectionKind::Mysql => {
            if ask(tables, "SELECT @@performance_schema", &job.scope).await? == [["0"]] {
                return Err("the server's performance_schema is off".to_owned());
            }
            let digests: Vec<[String; 2]> = ask(tables, DIGESTS, &job.scope).await?;
            digests.into_iter().map(|[text, calls]| [without_ellipses(&text), calls]).collect()
        }
        ConnectionKind::Sqlite | ConnectionKind::File => return Err("only PostgreSQL and MySQL keep them".to_owned()),
    };
    // A statement is counted apart for each user.
    let mut calls_of: BTreeMap<String, u64> = BTreeMap::new();
    for [text, calls] in counted {
        if MOVES_ROWS.is_match(&text) && !READS_CATALOG.is_match(&text) {
            *calls_of.entry(text).or_default() += calls.parse::<u64>().unwrap_or_default();
        }
        tokio::task::coop::consume_budget().await;
    }
    let found = |(text, calls): (String, u64)| Found {
        origin: QueryOrigin::Statistics,
        name: name(&job.mask.text(&text)),
        text: if text.ends_with("...") { Err("the server has kept only its beginning".to_owned()) } else { Ok(text) },
        calls,
    };
    Ok(calls_of.into_iter().map(found).collect())
}

/// MySQL shortens lists of values to these.
fn without_ellipses(digest: &str) -> String {
    digest.replace("/* , ... */", "").replace("(...)", "(?)").replace("?, ...", "?")
}

/// Its beginning, short of any quoted value, and a hash that tells it from others that begin alike.
fn name(text: &str) -> String {
    let words: Vec<_> = text.split('\'').next().unwrap_or_default().split_whitespace().take(NAME_CHARS).collect();
    format!("{} #{}", shorten(&words.join(" "), NAME_CHARS), &fingerprint(text)[..12])
}
