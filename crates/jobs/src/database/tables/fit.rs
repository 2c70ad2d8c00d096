//! Brings values into the form that a target's column takes. Databases round and cut many values without a word, so
//! that is ruled out here. What they do refuse, such as a number out of range, is left to them.

use jobgrid_model::api::ConnectionKind::{self, Mysql, Postgres, Sqlite};

use super::{
    compound::{Compounds, Parts, base_type},
    kinds::{TypeName, kind_of},
};
use crate::{
    database::postgres,
    rows::{Cell, Column, Digits, Kind, Vector},
};

/// What a column of the target holds.
pub(super) struct Fit {
    database: ConnectionKind,
    column: Column,
    type_name: TypeName,
    parts: Option<Box<Parts>>,
}

enum Fitted<'a> {
    As(Cell<'a>),
    /// The cell's own text.
    AsText,
}
use Fitted::{As, AsText};

/// Why a value doesn't fit, to follow "a value that".
pub(super) type Misfit = &'static str;
const ROUNDED: Misfit = "would be rounded";
const TOO_LONG: Misfit = "is too long";
const NO_INTERVAL: Misfit = "is not an interval, written as in 1 year 2 months 3 days 04:05:06";
const NO_NUMBER: Misfit = "is not a finite number";

impl Fit {
    pub fn new(database: ConnectionKind, column: &Column, compounds: &Compounds) -> Self {
        let of_part = |name: &str| {
            let part = Column { kind: kind_of(database, name), type_name: name.to_owned(), ..column.clone() };
            Self::new(database, &part, compounds)
        };
        if let Some(base) = base_type(&column.type_name, compounds) {
            return of_part(base);
        }
        let parts = if database == Postgres { Parts::of(&column.type_name, compounds, of_part) } else { None };
        let type_name = TypeName::new(&column.type_name);
        Self { database, column: column.clone(), type_name, parts: parts.map(Box::new) }
    }

    /// The values come from rows that are numbered from `first`. None is quoted, since it may hold part of a secret.
    pub fn apply(&self, vector: &Vector, first: u64) -> Result<Vector, String> {
        let mut fitted = Vector::default();
        for (row, cell) in (first..).zip(vector.cells()) {
            match self.fit(cell) {
                Ok(As(cell)) => fitted.push(cell),
                Ok(AsText) => fitted.push(Cell::Text(&cell.to_string())),
                Err(misfit) => {
                    let Column { name, type_name, .. } = &self.column;
                    return Err(format!(
                        "column `{name}` of type {type_name} can't hold the value in row {row}, which {misfit}"
                    ));
                }
            }
        }
        Ok(fitted)
    }

    fn fit<'a>(&self, cell: Cell<'a>) -> Result<Fitted<'a>, Misfit> {
        match (cell, self.column.kind) {
            (Cell::Null, _) => Ok(As(cell)),
            _ if self.database == Sqlite => self.sqlite(cell),
            (Cell::Bytes(_), Kind::Bytes) => Ok(As(cell)),
            (Cell::Bytes(_), _) => Err("is binary data"),
            (Cell::Text(text), Kind::Bytes) => Ok(As(Cell::Bytes(text.as_bytes()))),
            (_, Kind::Bytes) => Err("is not binary data"),
            (_, Kind::Bool) => self.flag(cell).map(As),
            (_, Kind::Integer) => integer(cell).map(|number| As(Cell::Integer(number))),
            (_, Kind::Decimal(_)) => self.decimal(cell).map(As),
            (_, Kind::Float) => self.float(cell).map(|number| As(Cell::Float(number))),
            (_, Kind::Date | Kind::Timestamp | Kind::Instant) => self.time(cell).map(As),
            (_, Kind::Time) => self.time_of_day(cell).map(As),
            (_, Kind::Text) => self.text(cell),
            _ if self.type_name.words == "money" && Digits::of(cell).is_some_and(|sum| !sum.fits_scale(2)) => {
                Err(ROUNDED)
            }
            (Cell::Text(text), _) => self.check_other(text).map(|()| As(cell)),
            _ => self.check_other(&cell.to_string()).map(|()| AsText),
        }
    }

    /// For a type whose text the server reads.
    fn check_other(&self, text: &str) -> Result<(), Misfit> {
        let words = self.type_name.words.as_str();
        let is_kept = match &self.parts {
            Some(parts) => return parts.check(text),
            None if self.type_name.first_word() == "interval" => {
                let least_field = words.rsplit(' ').next().unwrap_or_default();
                postgres::keeps_interval(text, least_field, self.second_digits()).ok_or(NO_INTERVAL)?
            }
            None => words != "time with time zone" || self.keeps_fraction(text),
        };
        if is_kept { Ok(()) } else { Err(ROUNDED) }
    }

    /// What PostgreSQL would do without a word to a part of a value, which it gets as it is written. It refuses the
    /// other misfits itself, but it reads and rounds times in more spellings than can be checked.
    pub fn check_part(&self, text: &str) -> Result<(), Misfit> {
        let kind = self.column.kind;
        let text = if kind == Kind::Text { text } else { text.trim() };
        let is_strict = matches!(kind, Kind::Date | Kind::Time | Kind::Timestamp | Kind::Instant | Kind::Other);
        match self.fit(Cell::Text(text)) {
            Err(why) if is_strict || [ROUNDED, TOO_LONG].contains(&why) => Err(why),
            _ if matches!(kind, Kind::Date | Kind::Timestamp) && is_away_from_utc(text) => Err("would lose its zone"),
            _ => Ok(()),
        }
    }

    fn flag<'a>(&self, cell: Cell<'a>) -> Result<Cell<'a>, Misfit> {
        let is_any = |text: &str, words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        match (cell, integer(cell)) {
            (Cell::Text(text), _) if is_any(text, ["true", "t"]) => Ok(Cell::Bool(true)),
            (Cell::Text(text), _) if is_any(text, ["false", "f"]) => Ok(Cell::Bool(false)),
            (_, Ok(number @ (0 | 1))) => Ok(Cell::Bool(number == 1)),
            (_, Ok(number)) if self.database == Mysql => Ok(Cell::Integer(number)),
            _ => Err("is neither true nor false"),
        }
    }

    fn decimal<'a>(&self, cell: Cell<'a>) -> Result<Cell<'a>, Misfit> {
        let most = match (self.column.kind, &self.type_name.sizes[..]) {
            (Kind::Decimal(Some((_, scale))), _) => scale.into(),
            (_, [_, scale]) => *scale,
            _ => i64::MAX,
        };
        match cell {
            Cell::Bool(flag) => Ok(Cell::Integer(flag.into())),
            Cell::Integer(_) if most >= 0 => Ok(cell),
            Cell::Decimal { scale, .. } if i64::from(scale) <= most => Ok(cell),
            _ => match Digits::of(cell) {
                Some(number) if number.fits_scale(most) => Ok(cell),
                Some(_) => Err(ROUNDED),
                None => self.not_finite(cell).map(Cell::Float),
            },
        }
    }

    fn float(&self, cell: Cell) -> Result<f64, Misfit> {
        let number = match cell {
            Cell::Float(number) if number.is_finite() => number,
            _ => match Digits::of(cell) {
                Some(number) => number.to_float().ok_or(ROUNDED)?,
                None => return self.not_finite(cell),
            },
        };
        let single = number as f32;
        let is_rounded = match self.type_name.sizes[..] {
            [_, scale] if Digits::of(cell).is_some_and(|number| !number.fits_scale(scale)) => true,
            _ => {
                self.type_name.is_single()
                    && f64::from(single) != number
                    && Cell::of_single(single) != Cell::Float(number)
            }
        };
        if is_rounded { Err(ROUNDED) } else { Ok(number) }
    }

    fn not_finite(&self, cell: Cell) -> Result<f64, Misfit> {
        cell.to_string()
            .parse()
            .ok()
            .filter(|number: &f64| self.database == Postgres && !number.is_finite())
            .ok_or(NO_NUMBER)
    }

    /// A timestamp without a zone is taken to be in UTC.
    fn time<'a>(&self, cell: Cell<'a>) -> Result<Cell<'a>, Misfit> {
        let Some(micros) = cell.to_micros() else {
            return match (cell, self.database) {
                (Cell::Text("infinity" | "-infinity"), Postgres) => Ok(cell),
                (Cell::Text(text), Postgres)
                    if is_far(text) && (self.column.kind != Kind::Date || !text.contains(':')) =>
                {
                    self.keeps_fraction(text).then_some(cell).ok_or(ROUNDED)
                }
                (Cell::Text(text), Mysql) if text.starts_with("0000-00-00") => Ok(cell),
                _ => Err("is not a time from the years 1 to 9999, written as in 2027-01-31 23:59:59.999999"),
            };
        };
        let (unit, fitted) = match self.column.kind {
            Kind::Date => (Cell::DAY_MICROS, Cell::Date(micros.div_euclid(Cell::DAY_MICROS) as i32)),
            Kind::Instant => (10_i64.pow(6 - self.second_digits()), Cell::Instant(micros)),
            _ => (10_i64.pow(6 - self.second_digits()), Cell::Timestamp(micros)),
        };
        if micros % unit == 0 { Ok(fitted) } else { Err(ROUNDED) }
    }

    fn time_of_day<'a>(&self, cell: Cell<'a>) -> Result<Cell<'a>, Misfit> {
        let is_clock = |text: &str| text.contains(':') && text.bytes().all(|byte| b"0123456789:.".contains(&byte));
        match cell {
            Cell::Text(text) if is_clock(text.trim_start_matches('-')) => {
                self.keeps_fraction(text).then_some(cell).ok_or(ROUNDED)
            }
            _ => Err("is not a time of day, written as in 23:59:59"),
        }
    }

    fn second_digits(&self) -> u32 {
        let usual = if self.database == Postgres { 6 } else { 0 };
        self.type_name.sizes.first().map_or(usual, |&digits| digits.clamp(0, 6) as u32)
    }

    fn keeps_fraction(&self, time: &str) -> bool {
        let fraction = time.split_once('.').unwrap_or_default().1.bytes().take_while(u8::is_ascii_digit);
        fraction.skip(self.second_digits() as usize).all(|digit| digit == b'0')
    }

    /// The databases refuse text that is too long, unless only spaces are over.
    fn text<'a>(&self, cell: Cell<'a>) -> Result<Fitted<'a>, Misfit> {
        let Cell::Text(text) = cell else { return Ok(AsText) };
        let counted = if self.type_name.words.contains("var") { text } else { text.trim_end_matches(' ') };
        let is_cut = match self.type_name.sizes[..] {
            [most] => counted.len() as i64 > most && counted.chars().count() as i64 > most,
            _ => self.type_name.words == "name" && text.len() > super::types::POSTGRES_NAME_BYTES,
        };
        if is_cut { Err(TOO_LONG) } else { Ok(As(cell)) }
    }

    /// A column holds anything here, but by its affinity it turns numbers into text, or text into numbers.
    fn sqlite<'a>(&self, cell: Cell<'a>) -> Result<Fitted<'a>, Misfit> {
        let kind = self.column.kind;
        let converts = kind != Kind::Bytes && !self.type_name.words.is_empty();
        Ok(match cell {
            Cell::Bytes(_) => As(cell),
            Cell::Text(_) if kind == Kind::Text || !converts => As(cell),
            _ if kind == Kind::Text => AsText,
            // SQLite would store a null.
            Cell::Float(number) if number.is_nan() => AsText,
            Cell::Integer(_) if kind != Kind::Float => As(cell),
            Cell::Float(_) | Cell::Bool(_) | Cell::Date(_) | Cell::Timestamp(_) | Cell::Instant(_) => As(cell),
            // Up to 15 digits survive as a float, and dividing two exact floats rounds correctly.
            Cell::Decimal { digits, scale: scale @ 1..=18 } if digits.unsigned_abs() < 10_u64.pow(15) => {
                As(Cell::Float(digits as f64 / 10_i64.pow(scale.into()) as f64))
            }
            _ => {
                let Some(number) = Digits::of(cell) else { return Ok(As(cell)) };
                let whole = number.to_integer().filter(|_| kind != Kind::Float).map(Cell::Integer);
                match whole.or_else(|| number.to_float().map(Cell::Float)) {
                    Some(exact) => As(exact),
                    None if converts => return Err(ROUNDED),
                    None => AsText,
                }
            }
        })
    }
}

fn integer(cell: Cell) -> Result<i64, Misfit> {
    match cell {
        Cell::Integer(number) => Ok(number),
        Cell::Bool(flag) => Ok(flag.into()),
        _ => {
            let number = Digits::of(cell).ok_or(NO_NUMBER)?;
            number.to_integer().ok_or(if number.fits_scale(0) { "is too large" } else { ROUNDED })
        }
    }
}

/// Whether it is a time before the year 1 or after 9999, as PostgreSQL writes one.
fn is_far(text: &str) -> bool {
    text.ends_with(" BC") || text.split_once('-').is_some_and(|(year, _)| year.len() > 4 && year.parse::<u32>().is_ok())
}

fn is_away_from_utc(time: &str) -> bool {
    matches!(Cell::parse_time(time), Some(Cell::Instant(_)))
        && !time.trim_end_matches(['0', ':']).ends_with(['Z', 'z', '+', '-'])
}
