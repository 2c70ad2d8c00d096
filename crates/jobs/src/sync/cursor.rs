//! Where a row stands by its cursor column, and how far back a run looks.

use jobgrid_model::jobs::sync::Lookback;
use serde::{Deserialize, Serialize};

use crate::rows::{Cell, Digits, Kind};

const USUAL_TIME_LOOKBACK: std::time::Duration = std::time::Duration::from_secs(3_600);
const USUAL_NUMBER_LOOKBACK: i64 = 1_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Position {
    pub scale: Scale,
    /// A number rounded down, or microseconds since 1970.
    pub value: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scale {
    Number,
    Date,
    Time,
}

impl Position {
    /// Nothing for a value that has no place among the others, such as a null or `infinity`.
    pub fn of(cell: Cell, kind: Kind) -> Result<Option<Self>, &'static str> {
        let at = |scale, value| Ok(Some(Self { scale, value }));
        match cell {
            Cell::Null => Ok(None),
            Cell::Integer(number) => at(Scale::Number, number),
            Cell::Decimal { digits, scale: scale @ ..=18 } => {
                at(Scale::Number, digits.div_euclid(10_i64.pow(scale.into())))
            }
            Cell::Float(number) if !number.is_finite() => Ok(None),
            Cell::Decimal { .. } | Cell::LongNumber(_) | Cell::Float(_) => {
                let whole = Digits::of(cell).and_then(|number| number.to_integer());
                let floor = || cell.to_f64().filter(|number| number.abs() < 1e15).map(|number| number.floor() as i64);
                at(Scale::Number, whole.or_else(floor).ok_or("a number that is too large")?)
            }
            Cell::Date(days) => at(Scale::Date, i64::from(days) * Cell::DAY_MICROS),
            Cell::Timestamp(micros) | Cell::Instant(micros) => at(Scale::Time, micros),
            Cell::Text(text) => {
                match Cell::parse_time(text).or_else(|| to_the_second(text)).or(Cell::parse_number(text)) {
                    Some(cell) => Self::of(cell, kind),
                    None if text.is_empty() || matches!(kind, Kind::Date | Kind::Timestamp | Kind::Instant) => Ok(None),
                    None => Err("text that is neither a number nor an ISO 8601 time"),
                }
            }
            Cell::Bool(_) | Cell::Bytes(_) => Err("a value that is neither a number nor a time"),
        }
    }

    pub fn is_time(self) -> bool {
        self.scale != Scale::Number
    }

    /// Where the rows begin that a run after this position looks at.
    pub fn back(self, lookback: Option<Lookback>) -> Result<Self, &'static str> {
        let distance = match (lookback, self.is_time()) {
            (None, true) => USUAL_TIME_LOOKBACK.as_micros() as i64,
            (None, false) => USUAL_NUMBER_LOOKBACK,
            (Some(Lookback::Time(duration)), true) => duration.0.as_micros() as i64,
            (Some(Lookback::Number(number)), false) | (Some(Lookback::Number(number @ 0)), true) => number,
            (Some(_), true) => return Err("times, so `lookback` must be a duration such as 10m"),
            (Some(_), false) => return Err("numbers, so `lookback` must be a number"),
        };
        let value = self.value.saturating_sub(distance);
        // A date stands for its whole day.
        let into_day = if self.scale == Scale::Date { value.rem_euclid(Cell::DAY_MICROS) } else { 0 };
        Ok(Self { value: value - into_day, ..self })
    }

    pub fn to_cell(self) -> Cell<'static> {
        if self.is_time() { Cell::Timestamp(self.value) } else { Cell::Integer(self.value) }
    }
}

/// For a time that is finer than a microsecond.
fn to_the_second(text: &str) -> Option<Cell<'static>> {
    let (seconds, rest) = text.split_once('.')?;
    Cell::parse_time(&format!("{seconds}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit())))
}
