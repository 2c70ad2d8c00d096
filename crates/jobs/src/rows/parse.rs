//! Reads numbers and times from text, exactly or not at all.

use chrono::NaiveDate;

use super::Cell;

impl<'a> Cell<'a> {
    pub const DAY_MICROS: i64 = 86_400_000_000;

    /// Digits with an optional minus sign and fraction, as databases write them.
    pub fn parse_number(text: &'a str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let mut digits = whole.bytes().chain(fraction.bytes());
        if whole.is_empty() || unsigned.ends_with('.') || !digits.clone().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let sign = if unsigned.len() < text.len() { -1 } else { 1 };
        let digits =
            digits.try_fold(0_i64, |sum, byte| sum.checked_mul(10)?.checked_add(sign * i64::from(byte - b'0')));
        Some(match (digits, fraction.len()) {
            (Some(number), 0) => Self::Integer(number),
            (Some(digits), scale @ ..=18) => Self::Decimal { digits, scale: scale as u8 },
            _ => Self::LongNumber(text),
        })
    }

    /// An ISO 8601 date, timestamp or instant. Nothing if it is finer than a microsecond.
    pub fn parse_time(text: &str) -> Option<Cell<'static>> {
        let mut rest = Rest(text.as_bytes());
        let (year, month, day) = (rest.digits(4)?, rest.after(b"-", 2)?, rest.after(b"-", 2)?);
        let days = NaiveDate::from_ymd_opt(year as i32, month as u32, day as u32).filter(|_| year > 0)?.to_epoch_days();
        if rest.0.is_empty() {
            return Some(Cell::Date(days));
        }
        let (hour, minute, second) = (rest.after(b"T ", 2)?, rest.after(b":", 2)?, rest.after(b":", 2).unwrap_or(0));
        if hour > 23 || minute > 59 || second > 59 {
            return None;
        }
        let micros = i64::from(days) * Self::DAY_MICROS + ((hour * 60 + minute) * 60 + second) * 1_000_000;
        let micros = micros + rest.fraction()?;
        match rest.0 {
            [] => Some(Cell::Timestamp(micros)),
            [b'Z'] => Some(Cell::Instant(micros)),
            [sign, ..] => {
                let minutes = rest.after(b"+-", 2)? * 60 + rest.after(b":", 2).or_else(|| rest.digits(2)).unwrap_or(0);
                let offset = if *sign == b'-' { -minutes } else { minutes } * 60_000_000;
                rest.0.is_empty().then_some(Cell::Instant(micros - offset))
            }
        }
    }

    /// Microseconds since 1970, if it is a time or text that reads as one. Without a zone it is taken for UTC.
    pub fn to_micros(self) -> Option<i64> {
        match self {
            Self::Date(days) => i64::from(days).checked_mul(Self::DAY_MICROS),
            Self::Timestamp(micros) | Self::Instant(micros) => Some(micros),
            Self::Text(text) => Self::parse_time(text)?.to_micros(),
            _ => None,
        }
    }

    /// The number that a 4-byte float is shown as: 0.1, and not 0.10000000149011612.
    pub fn of_single(number: f32) -> Self {
        Self::Float(number.to_string().parse().unwrap_or(number.into()))
    }
}

/// What is left of a text. A method that gives nothing takes nothing.
struct Rest<'a>(&'a [u8]);

impl Rest<'_> {
    fn digits(&mut self, count: usize) -> Option<i64> {
        let (digits, rest) =
            self.0.split_at_checked(count).filter(|(digits, _)| digits.iter().all(u8::is_ascii_digit))?;
        self.0 = rest;
        Some(digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }

    fn after(&mut self, marks: &[u8], count: usize) -> Option<i64> {
        let mut rest = Rest(self.0.split_first().filter(|(mark, _)| marks.contains(mark))?.1);
        rest.digits(count).inspect(|_| self.0 = rest.0)
    }

    /// In microseconds, and zero if there is none.
    fn fraction(&mut self) -> Option<i64> {
        let Some(first) = self.after(b".", 1) else { return Some(0) };
        let micros = (0..5).fold(first, |sum, _| sum * 10 + self.digits(1).unwrap_or(0));
        std::iter::from_fn(|| self.digits(1)).all(|digit| digit == 0).then_some(micros)
    }
}
