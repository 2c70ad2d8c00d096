//! Reads an interval as PostgreSQL does, to tell whether a column would keep all of it.

use std::sync::LazyLock;

use regex::Regex;

use crate::rows::{Cell, Digits};

/// In microseconds. A fraction of a month passes on to the days at this rate, and a fraction of a day to the time.
const SECOND: i128 = 1_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
const DAY: i128 = 24 * HOUR;
const MONTH: i128 = 30 * DAY;
const YEAR: i128 = 12 * MONTH;

/// A unit is the first of these that its name starts with.
const UNITS: [(&str, i128); 14] = [
    ("mic", 1),
    ("us", 1),
    ("millis", 1_000),
    ("ms", 1_000),
    ("s", SECOND),
    ("mil", 1_000 * YEAR),
    ("mo", MONTH),
    ("m", MINUTE),
    ("h", HOUR),
    ("dec", 10 * YEAR),
    ("d", DAY),
    ("w", 7 * DAY),
    ("y", YEAR),
    ("c", 100 * YEAR),
];

/// A sign, then a number, a clock's time or `years-months`, and then a unit.
static TERM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(-?)\s*([0-9.][0-9.:-]*)\s*([a-z]*)").expect("the pattern is valid"));

/// PostgreSQL keeps its months, its days and its time apart. Here all three are in microseconds.
#[derive(Default)]
struct Interval {
    months: i128,
    days: i128,
    time: i128,
    /// It has a fraction of a microsecond, or years that make no whole months.
    is_too_fine: bool,
}

/// `least_field` is the last of the column's type, as in `interval day to minute`. Nothing if the text is no interval.
pub(in crate::database) fn keeps_interval(text: &str, least_field: &str, second_digits: u32) -> Option<bool> {
    let least = unit_named(least_field).unwrap_or(SECOND);
    let Interval { months, days, time, is_too_fine } = Interval::parse(&text.trim().to_lowercase(), least)?;
    let is_whole = match least {
        YEAR | MONTH => months % least == 0 && days == 0 && time == 0,
        DAY => time == 0,
        SECOND => time % 10_i128.pow(6 - second_digits) == 0,
        _ => time % least == 0,
    };
    Some(is_whole && !is_too_fine)
}

fn unit_named(name: &str) -> Option<i128> {
    UNITS.iter().find(|(start, _)| name.starts_with(start)).map(|(_, unit)| *unit)
}

impl Interval {
    fn parse(text: &str, least: i128) -> Option<Self> {
        let mut interval = Self::default();
        match text.strip_prefix('p') {
            // In ISO 8601, an `M` before the `T` is a month.
            Some(iso) => {
                let (date, time) = iso.split_once('t').unwrap_or((iso, ""));
                interval.add_terms(&date.replace('m', "mo"), YEAR)?;
                interval.add_terms(time, HOUR)?;
            }
            None => interval.add_terms(text.trim_end_matches("ago"), least)?,
        }
        Some(interval)
    }

    /// A number without a unit is of `last_unit` at the end, and of days before a time.
    fn add_terms(&mut self, text: &str, last_unit: i128) -> Option<()> {
        let mut terms = TERM.captures_iter(text).peekable();
        while let Some(term) = terms.next() {
            let (_, [sign, numbers, unit]) = term.extract();
            let numbers_apart: Vec<_> = numbers.split([':', '-']).collect();
            let units = match (unit, numbers_apart.len()) {
                ("", 1) => vec![if terms.peek().is_some() { DAY } else { last_unit }],
                (_, 1) => vec![unit_named(unit)?],
                ("", 2 | 3) if numbers.contains('-') => vec![YEAR, MONTH, DAY],
                ("", 2) if numbers.contains('.') => vec![MINUTE, SECOND],
                ("", 2 | 3) => vec![HOUR, MINUTE, SECOND],
                _ => return None,
            };
            for (number, unit) in numbers_apart.into_iter().zip(units) {
                self.add(&format!("{sign}{number}"), unit)?;
            }
        }
        Some(())
    }

    fn add(&mut self, number: &str, unit: i128) -> Option<()> {
        let Digits { is_negative, digits, exponent } = Digits::of(Cell::Text(number))?;
        let digits: i128 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
        let power = 10_i128.checked_pow(exponent.unsigned_abs().try_into().ok()?)?;
        let (factor, divisor) = if exponent < 0 { (1, power) } else { (power, 1) };
        let scaled = digits.checked_mul(factor)?.checked_mul(if is_negative { -unit } else { unit })?;
        let mut rest = scaled / divisor;
        self.is_too_fine |= scaled % divisor != 0 || (unit >= YEAR && rest % MONTH != 0);
        for (field, size) in [(&mut self.months, MONTH), (&mut self.days, DAY), (&mut self.time, 1)] {
            let taken = if unit >= size { rest - rest % size } else { 0 };
            *field = field.checked_add(taken)?;
            rest -= taken;
        }
        Some(())
    }
}
