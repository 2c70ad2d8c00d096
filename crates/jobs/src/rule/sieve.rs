//! Tests rows, and keeps those that match.

use std::sync::LazyLock;

use indexmap::IndexSet;
use jobgrid_model::{
    Values,
    jobs::rule::Settings,
    template::{self, Scope},
    validate::names,
};
use regex::Regex;
use serde_json::{Value, json};

use super::seen::{Fingerprint, Seen, fingerprint};
use crate::{Job, background::in_background, spool::Spool, sql::Record};

static ASKS_IF_DEFINED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(\b(is|not)\s+(un)?defined|\|\s*default)\b").expect("the pattern is valid"));

pub(super) type Match = (Fingerprint, Record);

pub(super) struct Sieve {
    scope: Scope,
    condition: Option<String>,
    /// The columns that the condition reads.
    columns: Vec<String>,
    /// Whether the condition asks by itself which of them a row has.
    allows_for_missing_columns: bool,
    /// Only with `only_changed`.
    pub seen: Option<Seen>,
    pub tested: usize,
    pub matched: usize,
    pub matches: Spool<Match>,
}

impl Sieve {
    pub fn new(settings: &Settings, job: &Job) -> Result<Self, String> {
        let paths = settings.condition.as_deref().map(|text| template::paths_in(template::condition(text)));
        let paths = paths.transpose().map_err(|error| error.to_string())?.unwrap_or_default();
        let read: Vec<_> = paths.iter().map(|path| job.scope.value_at(path)).collect();
        let question = fingerprint(&Values::from_iter([("match".to_owned(), json!([settings.condition, read]))]));
        Ok(Self {
            scope: job.scope.clone(),
            condition: settings.condition.clone(),
            columns: paths
                .iter()
                .filter(|path| path.root == "row")
                .filter_map(|path| path.key(0))
                .map(Into::into)
                .collect(),
            allows_for_missing_columns: settings
                .condition
                .as_deref()
                .is_some_and(|text| ASKS_IF_DEFINED.is_match(text)),
            seen: settings.only_changed.then(|| Seen::from_state(&job.recall.state, question)),
            tested: 0,
            matched: 0,
            matches: Spool::new()?,
        })
    }

    /// A misspelt column must not pass for one that never matches.
    pub fn expect_columns(&self, known: IndexSet<&str>) -> Result<(), String> {
        match self.columns.iter().find(|column| !known.contains(column.as_str())) {
            Some(column) => {
                let known: Vec<&str> = known.into_iter().take(100).collect();
                Err(format!("`match` reads an {}", names::unknown("column", column, &known)))
            }
            None => Ok(()),
        }
    }

    /// As `expect_columns`, where each row may have other fields. It reads no more rows than it must.
    pub fn expect_fields(&self, rows: impl Iterator<Item = Result<Values, String>>) -> Result<(), String> {
        let mut rows = rows.peekable();
        if self.allows_for_missing_columns || rows.peek().is_none() {
            return Ok(());
        }
        let mut known = IndexSet::<String>::new();
        for row in rows {
            known.extend(row?.into_iter().map(|(name, _)| name));
            if self.columns.iter().all(|column| known.contains(column)) {
                break;
            }
        }
        self.expect_columns(known.iter().map(String::as_str).collect())
    }

    /// Works on a thread of its own.
    pub async fn test(
        mut self,
        mut rows: impl Iterator<Item = Result<Record, String>> + Send + 'static,
    ) -> Result<Self, String> {
        in_background(move || rows.try_for_each(|row| self.test_one(row?)).map(|()| self)).await
    }

    fn test_one(&mut self, record: Record) -> Result<(), String> {
        let Record { values: mut row, binary_columns } = record;
        let print = if self.seen.is_some() { fingerprint(&row) } else { 0 };
        if self.seen.as_mut().map(|seen| seen.is_unchanged(print)).transpose()? == Some(true) {
            return Ok(());
        }
        self.tested += 1;
        // APIs leave out what is null.
        if self.columns.iter().any(|column| !row.contains_key(column)) && !self.allows_for_missing_columns {
            for column in &self.columns {
                row.entry(column).or_insert(Value::Null);
            }
        }
        let holds = self.condition.as_ref().map_or(Ok(true), |condition| {
            self.scope.set_row(row.clone());
            self.scope.holds(condition)
        });
        if holds.map_err(|error| format!("row {} can't be tested, so no action was taken: {error}", self.tested))? {
            self.matched += 1;
            self.matches.push(&(print, Record { values: row, binary_columns }))?;
        } else if let Some(seen) = &mut self.seen {
            seen.settle_unmatched(print);
        }
        Ok(())
    }
}
