//! Numbers of any size, in a form in which equal ones are equal.

use std::cmp::Ordering;

use super::Cell;

/// `digits * 10^exponent`, with no zero at either end of the digits. Zero has none.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Digits {
    pub is_negative: bool,
    pub digits: String,
    pub exponent: i64,
}

impl Digits {
    /// A float is the shortest number that reads back as it. Nothing for what is no finite number, nor text for one.
    pub fn of(cell: Cell) -> Option<Self> {
        match cell {
            Cell::Bool(flag) => Self::of(Cell::Integer(flag.into())),
            Cell::Integer(_) | Cell::Decimal { .. } | Cell::Float(_) => Self::parse(&cell.to_string()),
            Cell::LongNumber(text) | Cell::Text(text) => Self::parse(text.trim()),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        if matches!(mantissa, "" | ".") || !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let all = [whole, fraction].concat();
        let kept = all.trim_end_matches('0');
        let exponent = i64::from(power.parse::<i32>().ok()?) + whole.len() as i64 - kept.len() as i64;
        let digits = kept.trim_start_matches('0').to_owned();
        Some(if digits.is_empty() {
            Self::default()
        } else {
            Self { is_negative: text.starts_with('-'), digits, exponent }
        })
    }

    /// Whether it needs at most this many digits after the point.
    pub fn fits_scale(&self, scale: i64) -> bool {
        self.digits.is_empty() || -self.exponent <= scale
    }

    pub fn to_integer(&self) -> Option<i64> {
        let digits: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        let size = digits.checked_mul(10_i128.checked_pow(self.exponent.try_into().ok()?)?)?;
        i64::try_from(if self.is_negative { -size } else { size }).ok()
    }

    /// The float that is shown as this number.
    pub fn to_float(&self) -> Option<f64> {
        self.to_string().parse().ok().filter(|&float| Self::of(Cell::Float(float)).as_ref() == Some(self))
    }
}

impl Ord for Digits {
    fn cmp(&self, other: &Self) -> Ordering {
        // Zero has no first digit, and so is the smallest size.
        let power = |number: &Self| (!number.digits.is_empty()).then_some(number.exponent + number.digits.len() as i64);
        let by_size = (power(self), &self.digits).cmp(&(power(other), &other.digits));
        other.is_negative.cmp(&self.is_negative).then(if self.is_negative { by_size.reverse() } else { by_size })
    }
}

impl PartialOrd for Digits {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Display for Digits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = if self.digits.is_empty() { "0" } else { &self.digits };
        write!(f, "{}{digits}e{}", if self.is_negative { "-" } else { "" }, self.exponent)
    }
}
