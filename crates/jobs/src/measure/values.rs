//! What a value means, however its source has stored it.

use std::cmp::Ordering;

use crate::rows::{Cell, Digits};

/// Of ten, as far as they fit.
static POWERS: [i64; 19] = {
    let (mut powers, mut at) = ([1; 19], 1);
    while at < powers.len() {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

/// One form for each number, so that 2, 2.0 and 2.00 are one value.
#[inline(always)]
pub(crate) fn canonical(cell: Cell<'_>) -> Cell<'_> {
    match cell {
        Cell::Decimal { digits, scale } => shortest(digits, scale),
        Cell::Float(number) if number as i64 as f64 == number && number.abs() < 9e18 => Cell::Integer(number as i64),
        Cell::LongNumber(text) if text.contains('.') && !text.contains(['e', 'E']) => {
            let text = text.trim_end_matches('0').trim_end_matches('.');
            Cell::parse_number(text).unwrap_or(cell)
        }
        other => other,
    }
}

#[inline(always)]
fn shortest(mut digits: i64, mut scale: u8) -> Cell<'static> {
    while scale > 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    if scale == 0 { Cell::Integer(digits) } else { Cell::Decimal { digits, scale } }
}

/// A number, also from text that spells one. False and true are 0 and 1, as SQLite and MySQL store them.
#[inline]
pub(crate) fn as_number(cell: Cell<'_>) -> Option<Cell<'_>> {
    match cell {
        Cell::Integer(_) | Cell::Decimal { .. } | Cell::LongNumber(_) | Cell::Float(_) => Some(cell),
        Cell::Bool(flag) => Some(Cell::Integer(flag.into())),
        Cell::Text(text) => Cell::parse_number(text.trim()).or_else(|| text.trim().parse().ok().map(Cell::Float)),
        _ => None,
    }
}

/// Microseconds since 1970. A time without a zone is in UTC. A number counts from 1970 in seconds or, if it is too
/// large for that, in thousandths, millionths or billionths of them.
pub(crate) fn as_moment(cell: Cell<'_>) -> Option<i64> {
    cell.to_micros().or_else(|| as_loose_time(cell)).or_else(|| {
        let number = as_number(cell)?.to_f64()?;
        let micros = [1e6, 1e3, 1.0, 1e-3].into_iter().map(|unit| number * unit).find(|micros| micros.abs() < 1e17)?;
        Some(micros.round() as i64)
    })
}

/// Times as people and queries also write them: a month, a date with slashes, or a time to the nanosecond.
fn as_loose_time(cell: Cell<'_>) -> Option<i64> {
    let Cell::Text(text) = cell else { return None };
    text.as_bytes().get(4).filter(|mark| b"-/".contains(mark))?;
    let text = text.trim().trim_end_matches(" UTC").replace('/', "-").replace(" +", "+").replace(" -", "-");
    let text = match text.split_once('.') {
        Some((seconds, rest)) => format!("{seconds}{}", rest.trim_start_matches(|c: char| c.is_ascii_digit())),
        None if text.len() == "2027-01".len() => text + "-01",
        None => text,
    };
    Cell::Text(&text).to_micros()
}

/// Exact for numbers of any length. Text beside a number or a time is read as one; what can't be has no order.
#[inline(always)]
pub(crate) fn order(left: Cell<'_>, right: Cell<'_>) -> Option<Ordering> {
    order_short_numbers(left, right).or_else(|| order_others(left, right))
}

#[inline(always)]
fn order_short_numbers(left: Cell<'_>, right: Cell<'_>) -> Option<Ordering> {
    let fraction = |cell| match cell {
        Cell::Integer(digits) => Some((i128::from(digits), 1)),
        Cell::Decimal { digits, scale } => Some((i128::from(digits), i128::from(*POWERS.get(usize::from(scale))?))),
        _ => None,
    };
    let (left, right) = (fraction(left)?, fraction(right)?);
    Some((left.0 * right.1).cmp(&(right.0 * left.1)))
}

fn order_others(left: Cell<'_>, right: Cell<'_>) -> Option<Ordering> {
    match (left, right) {
        (Cell::Text(left), Cell::Text(right)) => Some(left.cmp(right)),
        (Cell::Bytes(left), Cell::Bytes(right)) => Some(left.cmp(right)),
        (Cell::Date(_) | Cell::Timestamp(_) | Cell::Instant(_), _)
        | (_, Cell::Date(_) | Cell::Timestamp(_) | Cell::Instant(_)) => {
            let moment = |cell| match cell {
                Cell::Text("infinity") => Some(i64::MAX),
                Cell::Text("-infinity") => Some(i64::MIN),
                other => as_moment(other),
            };
            Some(moment(left)?.cmp(&moment(right)?))
        }
        _ => order_numbers(as_number(left)?, as_number(right)?),
    }
}

fn order_numbers(left: Cell<'_>, right: Cell<'_>) -> Option<Ordering> {
    if let Some(order) = order_short_numbers(left, right) {
        return Some(order);
    }
    if matches!(left, Cell::Float(_)) || matches!(right, Cell::Float(_)) {
        return left.to_f64()?.partial_cmp(&right.to_f64()?);
    }
    Some(Digits::of(left)?.cmp(&Digits::of(right)?))
}
