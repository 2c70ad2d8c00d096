//! Where the table is among a file's or a sheet's rows: below titles and its header, and above totals and notes.

use std::ops::Range;

use super::{
    grid::{Field, Grid, MOST_COLUMNS, Mark, Record},
    options::Options,
    units,
    values::{self, Seen, is_padding},
};

/// The rows in which a header is looked for, and the rows below it that show the columns' types.
const SAMPLE_ROWS: usize = 50;
const TOTALS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"];

#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// As the header has them, so some may be empty.
    pub names: Vec<String>,
    /// Where the table's rows are.
    pub lines: Range<u64>,
    /// Whether the file holds rows that are neither the header nor the table's.
    pub has_notes: bool,
}

/// Takes the first rows.
pub(super) fn find(sample: &Grid, options: Options) -> Result<Layout, String> {
    let header_line = options.header;
    if sample.records.is_empty() {
        return Err("it is empty; a table needs at least its column names".to_owned());
    } else if header_line == Some(0) {
        let width = sample.records.iter().map(|record| sample.fields_of(record).len()).max().unwrap_or(0);
        let lines = sample.records[0].line..u64::MAX;
        return Ok(Layout { names: vec![String::new(); width.min(MOST_COLUMNS)], lines, has_notes: false });
    }
    let at = header(sample, header_line).ok_or("the URL's `header` names an empty line; correct it")?;
    let record = &sample.records[at];
    let name = |field: &Field| sample.text_of(*field).trim_matches(is_padding).to_owned();
    let names: Vec<_> = sample.fields_of(record).iter().map(name).collect();
    if names.len() > MOST_COLUMNS {
        return Err(too_many_columns());
    } else if names.iter().any(|name| name.contains('\0')) {
        return Err(
            "it is not UTF-8 text; save it as that, or add `?encoding=utf-16le` to the URL if it is that".into()
        );
    } else if header_line.is_none() {
        check_header(sample, at)?;
    }
    let last_line = match (units::find(sample, at), options.skips_units) {
        (Some((line, _)), Some(true)) => line,
        (Some((line, value)), None) if header_line.is_none() => {
            return Err(format!(
                "line {line} looks like units or names (`{value}`) and not like data; remove it, or add to the \
                 connection's URL `?units=skip`, `?units=keep` if it is data, or `?header={line}` if these are the names"
            ));
        }
        _ => record.line,
    };
    Ok(Layout { names, lines: last_line + 1..u64::MAX, has_notes: at > 0 || last_line > record.line })
}

pub(super) fn too_many_columns() -> String {
    format!("it has more than the limit of {MOST_COLUMNS} columns")
}

/// How well a separator splits the sample: the rows that are as wide as the header, and that width.
pub(super) fn fit(sample: &Grid, header_line: Option<u64>) -> Option<(usize, usize)> {
    let rows = &sample.records[header(sample, header_line)?..];
    let width = sample.fields_of(&rows[0]).len();
    let even = rows.iter().take(SAMPLE_ROWS).filter(|row| sample.fields_of(row).len() == width).count();
    (width > 1).then_some((even, width))
}

/// The first row, unless a later one is clearly the header.
fn header(sample: &Grid, line: Option<u64>) -> Option<usize> {
    let records = &sample.records;
    if let Some(line @ 1..) = line {
        return records.iter().position(|record| record.line == line);
    }
    let count = |record: &Record| sample.filled(record).count();
    let is_names = |record: &Record| sample.filled(record).all(|(_, field)| !is_value(sample, field));
    let heads_values = |at| types_below(sample, at).any(|(field, below)| is_name_over_values(sample, field, below));
    if count(records.first()?) > 1 && heads_values(0) {
        return Some(0);
    }
    let widest_above = |at: usize| records[..at].iter().map(count).max().unwrap_or(0);
    let widens = |at: usize| {
        let widest = widest_above(at);
        let reaches_beyond = |row: &Record| sample.filled(row).any(|(column, _)| column >= widest);
        count(&records[at]) > widest && records[at + 1..].iter().take(SAMPLE_ROWS).any(reaches_beyond)
    };
    let is_apart = |at: usize| records[at - 1].line + 1 < records[at].line;
    // Such as `Exported,2024-01-31`, above a table of two columns.
    let follows_details = |at| is_apart(at) && count(&records[at]) == widest_above(at) && !is_names(&records[0]);
    let is_title = |row: &Record| {
        let text = sample.text_of(sample.field(row, 0));
        text.starts_with(['#', '`']) || (count(row) == 1 && sample.fields_of(row).len() > 1 && !text.is_empty())
    };
    let candidates = || (1..records.len().min(SAMPLE_ROWS)).filter(|&at| is_names(&records[at]));
    let by_types = candidates().find(|&at| (widens(at) || follows_details(at)) && heads_values(at));
    let by_place = || candidates().find(|&at| widens(at) && (is_apart(at) || records[..at].iter().all(is_title)));
    Some(by_types.or_else(by_place).unwrap_or(0))
}

pub(super) fn see(sample: &Grid, field: Field) -> Seen {
    values::see(sample.text_of(field), field.mark)
}

/// Years often name columns.
fn is_value(sample: &Grid, field: Field) -> bool {
    see(sample, field).has(Seen::NUMBER | Seen::DATE) && !matches!(sample.text_of(field).parse(), Ok(1900..2200))
}

pub(super) fn is_name_over_values(sample: &Grid, field: Field, below: Seen) -> bool {
    see(sample, field) == Seen::TEXT && below.is_typed() && !below.has(Seen::TEXT)
}

/// Each field of a row, with what the rows below it hold there.
pub(super) fn types_below(sample: &Grid, at: usize) -> impl Iterator<Item = (Field, Seen)> {
    sample.fields_of(&sample.records[at]).iter().enumerate().map(move |(column, &field)| {
        let below = sample.records[at + 1..].iter().take(SAMPLE_ROWS);
        (field, below.fold(Seen::NOTHING, |seen, row| seen | see(sample, sample.field(row, column))))
    })
}

fn check_header(sample: &Grid, at: usize) -> Result<(), String> {
    let line = sample.records[at].line;
    let is_like_below = |&(field, below): &(Field, Seen)| {
        let family = if see(sample, field).has(Seen::DATE) { Seen::DATE } else { Seen::NUMBER };
        is_value(sample, field) && below.has(family) && !below.has(Seen::TEXT)
    };
    if let Some((field, _)) = types_below(sample, at).find(is_like_below)
        && !types_below(sample, at).any(|(field, below)| is_name_over_values(sample, field, below))
    {
        let (value, fix) =
            (sample.text_of(field), "add a line of names, or add to the connection's URL `?header=none`");
        return Err(format!(
            "line {line} holds `{value}`, which looks like data and not like a column's name; {fix}, or `?header={line}` if these are the names"
        ));
    }
    Ok(())
}

pub(super) fn is_totals_label(text: &str) -> bool {
    TOTALS.iter().any(|label| label.eq_ignore_ascii_case(text.trim_end_matches(':')))
}

/// The first value of a last row that looks like totals or like a note.
pub(super) fn footer<'a>(grid: &'a Grid, last: &Record, width: usize) -> Option<&'a str> {
    let mut filled = grid.filled(last).map(|(_, field)| field).peekable();
    let first = filled.next().filter(|&field| field.mark != Mark::Text && see(grid, field) == Seen::TEXT)?;
    let text = grid.text_of(first);
    let is_totals =
        is_totals_label(text) && filled.peek().is_some() && filled.all(|field| see(grid, field).has(Seen::NUMBER));
    let is_note = grid.fields_of(last).len() == 1 && width > 1 && (text == "```" || text.contains([' ', ':']));
    (is_totals || is_note).then_some(text)
}
