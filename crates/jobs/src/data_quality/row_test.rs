//! The checks that judge each row by itself.

use std::{cmp::Ordering, fmt::Write};

use foldhash::HashSet;
use jobgrid_model::{
    jobs::data_quality::{Check, Comparison, Format, Rule},
    template::to_text,
};
use regex::Regex;

use super::{
    formats,
    literal::{Bounds, Literal},
};
use crate::{
    measure::order,
    rows::{Batch, Cell, Kind, Vector},
};

pub(super) enum RowTest {
    NotNull,
    Between(Bounds),
    /// Text must be spelled the same, and anything else be equal.
    OneOf(HashSet<String>, Vec<Literal>),
    Matches(Regex),
    Format(Format),
    Length(Bounds),
    Compare(Comparison),
}

impl RowTest {
    /// `kind` is that of the rule's column.
    pub fn new(rule: &Rule, kind: Kind) -> Result<Self, String> {
        Ok(match (rule.check, &rule.pattern, rule.format, rule.is) {
            (_, Some(pattern), ..) => Self::Matches(Regex::new(pattern).map_err(|error| error.to_string())?),
            (_, _, Some(format), _) => Self::Format(format),
            (.., Some(comparison)) => Self::Compare(comparison),
            (Check::Between, ..) => Self::Between(Bounds::new(rule, kind)?),
            (Check::Length, ..) => Self::Length(Bounds::new(rule, Kind::Integer)?),
            (Check::OneOf, ..) => {
                let values = rule.values.iter().filter(|value| !value.is_null());
                let literals = values.clone().filter_map(|value| Literal::new(value, kind).ok());
                Self::OneOf(values.map(to_text).collect(), literals.collect())
            }
            _ => Self::NotNull,
        })
    }

    pub fn run(&self, batch: &Batch, places: &[usize], mut fail: impl FnMut(usize)) {
        let vector = &batch.vectors[places[0]];
        let mut spelled = String::new();
        match self {
            Self::NotNull => {
                vector
                    .cells()
                    .enumerate()
                    .filter(|(_, cell)| matches!(cell, Cell::Null))
                    .for_each(|(row, _)| fail(row));
            }
            Self::Between(bounds) => {
                let holds = bounds.test();
                each(vector, fail, |_, cell| holds(cell));
            }
            Self::OneOf(texts, literals) => each(vector, fail, |_, cell| match cell {
                Cell::Text(text) => texts.contains(text),
                Cell::Bytes(_) => texts.contains(text(cell, &mut spelled)),
                _ => literals.iter().any(|literal| order(cell, literal.cell()) == Some(Ordering::Equal)),
            }),
            Self::Matches(pattern) => each(vector, fail, |_, cell| pattern.is_match(text(cell, &mut spelled))),
            Self::Format(format) => each(vector, fail, |_, cell| formats::fits(*format, text(cell, &mut spelled))),
            Self::Length(bounds) => each(vector, fail, |_, cell| {
                let length =
                    if let Cell::Bytes(bytes) = cell { bytes.len() } else { text(cell, &mut spelled).chars().count() };
                bounds.hold(Cell::Integer(length as i64))
            }),
            Self::Compare(comparison) => each(vector, fail, |row, cell| match batch.vectors[places[1]].get(row) {
                Cell::Null => true,
                other => compares(*comparison, order(cell, other)),
            }),
        }
    }
}

/// Nulls pass.
#[inline(always)]
fn each(vector: &Vector, mut fail: impl FnMut(usize), mut passes: impl FnMut(usize, Cell<'_>) -> bool) {
    for (row, cell) in vector.cells().enumerate() {
        if !matches!(cell, Cell::Null) && !passes(row, cell) {
            fail(row);
        }
    }
}

#[inline]
fn text<'a>(cell: Cell<'a>, spelled: &'a mut String) -> &'a str {
    if let Cell::Text(text) = cell {
        return text;
    }
    spelled.clear();
    write!(spelled, "{cell}").ok();
    spelled
}

fn compares(comparison: Comparison, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return comparison == Comparison::NotEqualTo };
    match comparison {
        Comparison::EqualTo => order.is_eq(),
        Comparison::NotEqualTo => order.is_ne(),
        Comparison::LessThan => order.is_lt(),
        Comparison::AtMost => order.is_le(),
        Comparison::GreaterThan => order.is_gt(),
        Comparison::AtLeast => order.is_ge(),
    }
}
