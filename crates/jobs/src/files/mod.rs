//! `file://` connections: CSV, JSON and Excel files as tables.
//!
//! Every format is read into [`grid::Grid`]s of text. A first pass, the [`survey`], finds the columns' types from all
//! the rows, and is kept while the file stays the same; each scan is a further pass. Both work on several threads.

mod csv;
mod grid;
mod json;
mod layout;
mod location;
mod names;
mod notes;
mod options;
mod pieces;
mod readings;
mod sql;
mod survey;
mod table;
mod tidy;
mod units;
mod upsert;
mod values;
mod workbook;
mod write;

use std::{collections::HashMap, sync::Arc};

use jobgrid_model::{catalog::TableShape, template::Scope};
use location::Entry;
pub(crate) use location::Location;
use pieces::blocking;
pub(crate) use sql::SqliteCopy;
use table::Table;

use crate::rows::{Reply, Rows, Scan, Since, Tables, Target, find_name, is_wanted};

pub(crate) struct Files {
    location: Location,
    surveyed: HashMap<String, Arc<Table>>,
    /// What the last query runs on.
    copy: Option<(Box<dyn Tables>, SqliteCopy)>,
}

impl Location {
    pub fn open(&self) -> Files {
        Files { location: self.clone(), surveyed: HashMap::new(), copy: None }
    }

    /// Says what is there.
    pub async fn test(&self) -> Result<String, String> {
        let location = self.clone();
        blocking(move || match &location.files()?[..] {
            [file] if file.path == location.path => {
                let opened = location
                    .tables(|_| true)?
                    .into_iter()
                    .take(1)
                    .try_for_each(|table| pieces::Opened::new(table).map(drop));
                opened.map(|()| format!("The file {}", file.file_name())).map_err(|reason| file.explain(reason))
            }
            [_] => Ok("A folder with 1 data file".to_owned()),
            files => Ok(format!("A folder with {} data files", files.len())),
        })
        .await
    }
}

impl Files {
    async fn entries(&mut self, patterns: &[String]) -> Result<Vec<Entry>, String> {
        let (location, lower) = (self.location.clone(), patterns.iter().map(|pattern| pattern.to_lowercase()));
        let lower: Vec<_> = lower.collect();
        let may_fit = move |stem: &str| {
            let stem = stem.to_lowercase();
            let may_fit = |pattern: &String| match pattern.split_once('*') {
                Some((start, _)) => stem.starts_with(start) || start.starts_with(&format!("{stem}.")),
                None => *pattern == stem || pattern.starts_with(&format!("{stem}.")),
            };
            lower.is_empty() || lower.iter().any(may_fit)
        };
        blocking(move || location.tables(may_fit)).await
    }

    async fn table(&mut self, name: &str) -> Result<Arc<Table>, String> {
        let entries = self.entries(&[name.to_owned()]).await?;
        self.survey(&entries[find(&entries, name)?]).await
    }

    async fn survey(&mut self, entry: &Entry) -> Result<Arc<Table>, String> {
        if let Some(table) = self.surveyed.get(&entry.name).filter(|table| table.is_current(entry)) {
            return Ok(table.clone());
        }
        let table = Arc::new(Table::survey(entry).await?);
        self.surveyed.insert(entry.name.clone(), table.clone());
        Ok(table)
    }

    async fn scan_table(&mut self, name: &str, columns: &[String]) -> Result<Rows<'static>, String> {
        let table = self.table(name).await?;
        if columns.is_empty() {
            return table.all_rows();
        }
        let names = || table.columns.iter().map(|column| column.name.as_str());
        let found = columns.iter().map(|name| Ok(&table.columns[find_name("column", name, names())?]));
        table.rows_of(&found.collect::<Result<Vec<_>, String>>().map_err(|error| format!("in `{name}`, {error}"))?)
    }

    async fn open_copy(&mut self, query: &str, scope: &Scope) -> Result<&mut dyn Tables, String> {
        self.close_copy().await?;
        let copy = SqliteCopy::of(self, query, scope).await?;
        let tables = copy.source.open_tables().await.map_err(|error| error.to_string())?;
        Ok(&mut *self.copy.insert((tables, copy)).0)
    }

    async fn close_copy(&mut self) -> Result<(), String> {
        let Some((tables, _copy)) = self.copy.take() else { return Ok(()) };
        tables.close().await
    }
}

fn find(entries: &[Entry], name: &str) -> Result<usize, String> {
    find_name("table", name, entries.iter().map(|entry| entry.name.as_str()))
}

impl Tables for Files {
    fn list<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Vec<TableShape>> {
        Box::pin(async move {
            let entries = self.entries(patterns).await?;
            patterns.iter().filter(|name| !name.contains('*')).try_for_each(|name| find(&entries, name).map(drop))?;
            let mut shapes = Vec::new();
            for entry in &entries {
                if is_wanted(patterns, &entry.name) {
                    shapes.push(self.survey(entry).await?.shape());
                }
            }
            Ok(shapes)
        })
    }

    fn names(&mut self) -> Reply<'_, Vec<String>> {
        Box::pin(async move { Ok(self.entries(&[]).await?.into_iter().map(|entry| entry.name).collect()) })
    }

    fn scan<'a>(&'a mut self, scan: Scan<'a>) -> Reply<'a, Rows<'a>> {
        Box::pin(async move {
            match scan {
                Scan::Table { name, columns } => self.scan_table(name, columns).await,
                Scan::Query { sql, scope } => self.open_copy(sql, scope).await?.scan(scan).await,
            }
        })
    }

    fn scan_to_copy<'a>(&'a mut self, scan: Scan<'a>, since: Option<Since<'a>>) -> Reply<'a, Rows<'a>> {
        let Scan::Query { sql, scope } = scan else { return self.scan(scan) };
        Box::pin(async move { self.open_copy(sql, scope).await?.scan_to_copy(scan, since).await })
    }

    fn find_target<'a>(&'a mut self, table: &'a str) -> Reply<'a, Option<String>> {
        let (location, table) = (self.location.clone(), table.to_owned());
        Box::pin(blocking(move || {
            let entry = write::destination(&location, &table)?;
            Ok(std::fs::metadata(&entry.path).is_ok_and(|file| file.len() > 0).then_some(entry.name))
        }))
    }

    fn write<'a>(&'a mut self, target: Target<'a>, rows: Rows<'a>) -> Reply<'a, u64> {
        Box::pin(write::write(&self.location, target, rows))
    }

    fn close(mut self: Box<Self>) -> Reply<'static, ()> {
        Box::pin(async move { self.close_copy().await })
    }
}
