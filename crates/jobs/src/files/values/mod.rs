//! What a field's text means. That depends on its whole column, so a file is first surveyed and then read.

mod dates;
mod numbers;
mod seen;

pub(super) use seen::Seen;

use super::grid::Mark;
use crate::rows::{Cell, Kind, Vector};

/// Missing among numbers, dates or truth values, and text among text.
const MISSING: [&str; 20] = [
    "",
    "na",
    "n/a",
    "n.a.",
    "null",
    "none",
    "nil",
    "nat",
    "-",
    "–",
    "—",
    "?",
    "0000-00-00",
    "#n/a",
    "#div/0!",
    "#value!",
    "#ref!",
    "#name?",
    "#num!",
    "#null!",
];

/// How a column's fields become cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub kind: Kind,
    pub decimal_comma: bool,
    pub day_first: bool,
}

pub(super) fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{feff}')
}

/// What one field tells of its column.
#[inline(always)]
pub(super) fn see(text: &str, mark: Mark) -> Seen {
    if mark == Mark::Bare {
        if let Some(seen) = numbers::see_plain(text) {
            return seen;
        } else if let Some(moment) = dates::iso(text.as_bytes()) {
            return moment.seen;
        } else if let [letter @ (b't' | b'f')] = text.as_bytes() {
            return if *letter == b't' { Seen::BOOL } else { Seen::BOOL_OR_LETTER };
        }
    }
    if mark == Mark::Null { Seen::NOTHING } else { see_unusual(text, mark) }
}

fn see_unusual(text: &str, mark: Mark) -> Seen {
    let value = text.trim_matches(is_padding);
    let seen = match mark {
        Mark::Text if !text.is_empty() => None,
        Mark::Nested => Some(Seen::NESTED),
        _ if is_missing(value) => Some(Seen::MISSING),
        Mark::JsonText => dates::see(value),
        Mark::Number => numbers::see_exact(value),
        _ if value == "f" => Some(Seen::BOOL_OR_LETTER),
        _ => truth(value).map(|_| Seen::BOOL).or_else(|| dates::see(value)).or_else(|| numbers::see(value)),
    };
    seen.unwrap_or(Seen::TEXT)
}

fn is_missing(value: &str) -> bool {
    MISSING.iter().any(|missing| missing.eq_ignore_ascii_case(value))
}

#[inline(always)]
fn truth(value: &str) -> Option<bool> {
    match value {
        "t" | "f" => Some(value == "t"),
        _ => ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(value)).map(|at| at == 1),
    }
}

impl Reading {
    pub fn is_number(self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Decimal(_) | Kind::Float)
    }

    /// Gives nothing if a field doesn't fit, which the survey has ruled out unless the file has changed since.
    #[inline(always)]
    pub fn read<'a>(self, fields: impl Iterator<Item = (&'a str, Mark)>, vector: &mut Vector) -> Option<()> {
        match self.kind {
            _ if self.is_number() && self.decimal_comma => self.each(fields, vector, |_| None),
            Kind::Integer => self.each(fields, vector, |text| Some(Cell::Integer(numbers::plain(text)?.0))),
            Kind::Decimal(_) => self.each(fields, vector, |text| numbers::plain_cell(text, Kind::Decimal(None))),
            Kind::Float => self.each(fields, vector, |text| numbers::plain_cell(text, Kind::Float)),
            Kind::Bool => self.each(fields, vector, |text| truth(text).map(Cell::Bool)),
            Kind::Date | Kind::Timestamp | Kind::Instant => {
                self.each(fields, vector, |text| Some(dates::iso(text.as_bytes())?.cell(self.kind)))
            }
            Kind::Json => self.each(fields, vector, |text| text.starts_with(['[', '{']).then_some(Cell::Text(text))),
            _ => self.each(fields, vector, |text| Some(Cell::Text(text))),
        }
    }

    #[inline(always)]
    fn each<'a>(
        self,
        fields: impl Iterator<Item = (&'a str, Mark)>,
        vector: &mut Vector,
        usual: impl Fn(&'a str) -> Option<Cell<'a>>,
    ) -> Option<()> {
        for (text, mark) in fields {
            if mark == Mark::Null {
                vector.push(Cell::Null);
            } else if let Some(cell) = usual(text) {
                vector.push(cell);
            } else {
                self.read_unusual(text.trim_matches(is_padding), vector)?;
            }
        }
        Some(())
    }

    #[inline(never)]
    fn read_unusual(self, value: &str, vector: &mut Vector) -> Option<()> {
        match self.kind {
            _ if is_missing(value) => vector.push(Cell::Null),
            Kind::Bool => vector.push(Cell::Bool(truth(value)?)),
            Kind::Date | Kind::Timestamp | Kind::Instant => {
                vector.push(dates::read(value, self.day_first)?.cell(self.kind));
            }
            kind => vector.push(numbers::cell(&numbers::respell(value, self.decimal_comma)?.0, kind)?),
        }
        Some(())
    }
}
