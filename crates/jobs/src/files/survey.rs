//! The first pass over a file, which finds each column's type from all of its rows.

use std::{pin::pin, sync::Arc};

use futures::TryStreamExt;

use super::{
    grid::Grid,
    layout,
    pieces::{Opened, Syntax},
    values::{self, Reading, Seen},
};
use crate::{outcome::shorten, rows::Kind};

/// What some rows have shown.
#[derive(Default)]
pub(super) struct Survey {
    pub rows: u64,
    pub columns: Vec<Tally>,
    /// The line and the first value of the last row, if that doesn't look like data.
    pub footer: Option<(u64, String)>,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub seen: Seen,
    /// The first value that can be read in two ways, with its line.
    unclear: Option<(u64, String)>,
}

impl Survey {
    pub async fn of(file: &Arc<Opened>) -> Result<Self, String> {
        let shared = file.clone();
        let mut pieces = pin!(file.clone().pass(move |grid| Self::of_piece(&grid, &shared)));
        let mut whole = Self::default();
        while let Some(piece) = pieces.try_next().await? {
            whole.add(piece);
        }
        Ok(whole)
    }

    fn of_piece(grid: &Grid, file: &Opened) -> Result<Self, String> {
        let named = file.layout.names.len();
        let mut width = grid.records.iter().map(|record| grid.fields_of(record).len()).max().unwrap_or(0);
        if width > named && matches!(file.syntax, Syntax::Csv(_)) {
            check_width(grid, file)?;
            width = named;
        }
        let last = grid.records.last().filter(|_| !matches!(file.syntax, Syntax::Json(_)));
        let footer = last.and_then(|last| Some((last.line, layout::footer(grid, last, named)?.to_owned())));
        let columns = (0..width).map(|column| Tally::of(grid, column)).collect();
        Ok(Self { rows: grid.records.len() as u64, columns, footer })
    }

    fn add(&mut self, later: Self) {
        self.rows += later.rows;
        self.columns.resize(self.columns.len().max(later.columns.len()), Tally::default());
        for (tally, later) in self.columns.iter_mut().zip(later.columns) {
            tally.seen |= later.seen;
            tally.unclear = tally.unclear.take().or(later.unclear);
        }
        if later.rows > 0 {
            self.footer = later.footer;
        }
    }

    /// How to read each column and, where that had to be guessed, why it mustn't be read.
    pub fn readings(&self, file: &Opened) -> Vec<(Reading, Option<String>)> {
        let typed = self.columns.iter().map(|tally| tally.seen).filter(|seen| seen.kind(false) != Kind::Text);
        let in_file = typed.fold(Seen::NOTHING, |all, seen| all | seen);
        self.columns.iter().map(|tally| tally.reading(in_file, file)).collect()
    }
}

/// Further fields most often come from a separator inside a value, which has moved the others along.
fn check_width(grid: &Grid, file: &Opened) -> Result<(), String> {
    let named = file.layout.names.len();
    for record in &grid.records {
        if let Some((column, field)) = grid.filled(record).next_back().filter(|&(column, _)| column >= named) {
            let (line, count, value) = (record.line, column + 1, shorten(grid.text_of(field), 40));
            return Err(format!(
                "line {line} has {count} fields, up to `{value}`, but the header has {named}; put quotes around a value \
                 that holds the separator, or give the header's line in the connection's URL, as in `?header=3`"
            ));
        }
    }
    Ok(())
}

impl Tally {
    #[inline(never)]
    fn of(grid: &Grid, column: usize) -> Self {
        let mut tally = Self::default();
        for record in &grid.records {
            let field = grid.field(record, column);
            let seen = values::see_field(grid, field, tally.seen);
            if tally.seen.has_all(seen) {
                continue;
            }
            tally.seen |= seen;
            if seen == Seen::TEXT {
                break;
            } else if seen.has(Seen::UNCLEAR_POINT | Seen::UNCLEAR_COMMA | Seen::UNCLEAR_ORDER) {
                tally.unclear.get_or_insert_with(|| (record.line, grid.text_of(field).to_owned()));
            }
        }
        tally
    }

    /// The column's own values decide, then the URL, and then the file's other columns.
    fn reading(&self, in_file: Seen, file: &Opened) -> (Reading, Option<String>) {
        let (seen, options) = (self.seen, file.entry.options);
        let told = |seen: Seen, yes, no| (seen.has(yes) != seen.has(no)).then_some(seen.has(yes));
        let comma = |seen| told(seen, Seen::DECIMAL_COMMA, Seen::DECIMAL_POINT);
        let order = |seen| told(seen, Seen::DAY_FIRST, Seen::MONTH_FIRST);
        let separator = if let Syntax::Csv(dialect) = file.syntax { dialect.separator } else { b',' };
        // Semicolons come from the countries that write 1.234 for a thousand and more, and commas from the others.
        let is_unclear = seen.has(Seen::UNCLEAR_COMMA | Seen::UNCLEAR_POINT.when(separator == b';'));
        let by_others = comma(in_file).filter(|&comma| !comma || separator != b',');
        let decimal_comma = comma(seen).or(options.decimal_comma).or(by_others).or((!is_unclear).then_some(false));
        let day_first = order(seen).or(options.day_first).or(order(in_file));
        let is_list = options.decimal_comma == Some(false) && seen.has(Seen::DECIMAL_COMMA);
        let kind = if is_list { Kind::Text } else { seen.kind(decimal_comma.unwrap_or_default()) };
        let question = match kind {
            Kind::Text => None,
            _ if decimal_comma.is_none() => {
                Some("may have a decimal sign or a thousands separator; add `?decimal=point` or `?decimal=comma`")
            }
            _ if day_first.is_none() && seen.has(Seen::UNCLEAR_ORDER) => {
                Some("may start with the day or with the month; add `?dates=dmy` or `?dates=mdy`")
            }
            _ => None,
        };
        let place = if matches!(file.syntax, Syntax::Json(_)) { "record" } else { "line" };
        let doubt = question.zip(self.unclear.as_ref());
        let doubt = doubt
            .map(|(question, (line, value))| format!("{place} {line}: `{value}` {question} to the connection's URL"));
        (
            Reading {
                kind,
                decimal_comma: decimal_comma.unwrap_or_default(),
                day_first: day_first.unwrap_or_default(),
            },
            doubt,
        )
    }
}
