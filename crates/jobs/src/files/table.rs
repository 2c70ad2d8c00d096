//! A file that has been surveyed, and can be read as rows.

use std::{fs, os::unix::fs::MetadataExt, path::Path, sync::Arc, time::SystemTime};

use futures::{StreamExt, TryStreamExt, future::ready, stream};
use jobgrid_model::catalog::{ColumnShape, TableShape};

use super::{
    grid::{Grid, Record},
    location::Entry,
    pieces::{Opened, blocking},
    readings,
    survey::Survey,
    values::{Reading, Seen},
};
use crate::{
    outcome::shorten,
    rows::{Batch, Column, Kind, Rows, Vector, distinct_names},
};

/// The rows of totals and notes that can be left out.
const LONGEST_FOOTER: usize = 10;
/// Short rows under a wide header make many more cells than they have bytes.
const BATCH_CELLS: usize = 1 << 18;
const CHANGED: &str = "it changed while it was being read; run the step again when the file is complete";

pub(super) struct Table {
    pub file: Arc<Opened>,
    pub columns: Vec<FileColumn>,
    pub rows: u64,
    stamp: Option<Stamp>,
}

pub(super) struct FileColumn {
    pub name: String,
    pub seen: Seen,
    pub reading: Reading,
    position: usize,
    doubt: Option<String>,
}

type Stamp = (u64, u64, SystemTime);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.ino(), metadata.len(), metadata.modified().ok()?))
}

impl Table {
    pub async fn survey(entry: &Entry) -> Result<Self, String> {
        Self::try_survey(entry.clone()).await.map_err(|reason| entry.explain(reason))
    }

    async fn try_survey(entry: Entry) -> Result<Self, String> {
        let (stamp, skips_footer) = (stamp(&entry.path), entry.options.skips_footer);
        let mut file = Arc::new(blocking(|| Opened::new(entry)).await?);
        let mut survey = Survey::of(&file).await?;
        for _ in 0..LONGEST_FOOTER {
            let Some((line, value)) = survey.footer.as_ref().filter(|_| skips_footer != Some(false)) else { break };
            if skips_footer.is_none() && value != "```" {
                let (value, fix) = (shorten(value, 40), "add `?footer=skip` or `?footer=keep` to the connection's URL");
                return Err(format!("line {line} (`{value}`) looks like totals or a note; remove it, or {fix}"));
            }
            let layout = &mut Arc::make_mut(&mut file).layout;
            (layout.lines.end, layout.has_notes) = (*line, true);
            survey = Survey::of(&file).await?;
        }
        let mut given = file.keys.get().unwrap_or(&file.layout.names).clone();
        let width = given.len().max(survey.columns.len());
        given.resize(width, String::new());
        survey.columns.resize(width, Default::default());
        let names = distinct_names(&given, str::to_lowercase);
        let described = names.into_iter().zip(readings::of(&survey.columns, &given, &file)).enumerate();
        let columns = described
            .map(|(position, (name, (reading, doubt)))| FileColumn {
                name,
                seen: survey.columns[position].seen,
                reading,
                position,
                doubt,
            })
            .filter(|column| column.seen != Seen::NOTHING || !given[column.position].is_empty())
            .collect();
        Ok(Self { file, columns, rows: survey.rows, stamp })
    }

    pub fn is_current(&self, entry: &Entry) -> bool {
        self.file.entry.path == entry.path && self.stamp == stamp(&entry.path)
    }

    pub fn shape(&self) -> TableShape {
        let shape = |Column { name, type_name, nullable, .. }| ColumnShape { name, type_name, nullable, comment: None };
        let columns = self.columns.iter().map(FileColumn::describe).map(shape).collect();
        TableShape { name: self.file.entry.name.clone(), columns, ..TableShape::default() }
    }

    pub fn all_rows(&self) -> Result<Rows<'static>, String> {
        self.rows_of(&self.columns.iter().collect::<Vec<_>>())
    }

    pub fn rows_of(&self, columns: &[&FileColumn]) -> Result<Rows<'static>, String> {
        let entry = self.file.entry.clone();
        if let Some((name, doubt)) = columns.iter().find_map(|column| Some((&column.name, column.doubt.as_ref()?))) {
            return Err(entry.explain(format!("column `{name}`, {doubt}")));
        }
        let readings: Arc<[_]> = columns.iter().map(|column| (column.position, column.reading)).collect();
        let pieces = self.file.clone().pass(move |grid| {
            let (readings, count) = (readings.clone(), grid.records.len());
            let step = (BATCH_CELLS / readings.len().max(1)).max(1);
            let part = move |start: usize| read(&grid, &grid.records[start..count.min(start + step)], &readings);
            let mut batches = (0..count).step_by(step).map(part);
            // Nearly always the first is the only one.
            Ok((count as u64, batches.next().into_iter().chain(batches)))
        });
        let ended = pieces.map_ok(Some).chain(stream::iter([Ok(None)]));
        let counted = ended.scan(self.rows, |left, piece| {
            ready(piece.map_or_else(
                |error| Some(Err(error)),
                |piece| match piece {
                    Some((count, batches)) => {
                        *left = left.wrapping_sub(count);
                        Some(Ok(stream::iter(batches)))
                    }
                    None => (*left != 0).then(|| Err(CHANGED.to_owned())),
                },
            ))
        });
        let batches = counted.try_flatten().map_err(move |reason| entry.explain(reason)).fuse().boxed();
        Ok(Rows { columns: columns.iter().map(|column| column.describe()).collect(), batches })
    }
}

fn read(grid: &Grid, records: &[Record], readings: &[(usize, Reading)]) -> Result<Batch, String> {
    let vector = |&(position, reading): &(usize, Reading)| {
        let fields = records.iter().map(|record| grid.field(record, position));
        let text = if reading.kind == Kind::Text { fields.clone().map(|field| field.range().len()).sum() } else { 0 };
        let mut vector = Vector::with_capacity(records.len(), text);
        reading.read(grid, fields, &mut vector).map(|()| vector)
    };
    Ok(Batch { vectors: readings.iter().map(vector).collect::<Option<_>>().ok_or(CHANGED)? })
}

impl FileColumn {
    fn describe(&self) -> Column {
        let type_name = match self.reading.kind {
            Kind::Bool => "boolean",
            Kind::Integer => "integer",
            Kind::Decimal(_) => "decimal",
            Kind::Float => "float",
            Kind::Date => "date",
            Kind::Timestamp => "timestamp",
            Kind::Instant => "timestamp with time zone",
            Kind::Json => "json",
            _ => "text",
        };
        Column { name: self.name.clone(), kind: self.reading.kind, type_name: type_name.to_owned(), nullable: true }
    }
}
