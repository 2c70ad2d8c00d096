//! The values that are written in a rule, read as the kind of their column.

use std::cmp::Ordering;

use jobgrid_model::{jobs::data_quality::Rule, template::to_text};
use serde_json::Value;

use crate::{
    measure::{as_moment, as_number, canonical, order},
    rows::{Cell, Kind, Vector},
};

/// One cell, which owns its text.
pub(super) struct Literal(Vector);

impl Literal {
    pub fn new(value: &Value, kind: Kind) -> Result<Self, String> {
        let text = to_text(value);
        let flag = text.to_lowercase().parse::<bool>().ok().map(Cell::Bool);
        let number = as_number(Cell::Text(&text)).map(canonical);
        let moment = || as_moment(Cell::Text(&text)).map(Cell::Timestamp);
        let cell = match kind {
            Kind::Bool => flag.or(number).ok_or("true or false"),
            Kind::Integer | Kind::Decimal(_) | Kind::Float => number.or(flag).ok_or("numbers"),
            Kind::Date | Kind::Timestamp | Kind::Instant => moment().ok_or("times, such as 2027-01-31 09:00"),
            // SQLite and files keep numbers and times as text too.
            _ if text.parse::<serde_json::Number>().is_ok() => Ok(number.unwrap_or(Cell::Text(&text))),
            _ if number.is_some() => Ok(Cell::Text(&text)),
            _ => Ok(moment().unwrap_or(Cell::Text(&text))),
        };
        let mut vector = Vector::default();
        vector.push(cell.map_err(|holds| format!("`{text}` doesn't fit the column, which holds {holds}"))?);
        Ok(Self(vector))
    }

    #[inline]
    pub fn cell(&self) -> Cell<'_> {
        self.0.get(0)
    }
}

/// A rule's `min` and `max`, both included.
pub(super) struct Bounds([Option<Literal>; 2]);

impl Bounds {
    pub fn new(rule: &Rule, kind: Kind) -> Result<Self, String> {
        let [min, max] =
            [&rule.min, &rule.max].map(|bound| bound.as_ref().map(|it| Literal::new(it, kind)).transpose());
        Ok(Self([min?, max?]))
    }

    /// Whether a value is between them. What can't be compared with them, such as NaN, is not.
    #[inline(always)]
    pub fn test(&self) -> impl Fn(Cell<'_>) -> bool {
        let [min, max] = self.0.each_ref().map(|bound| bound.as_ref().map(Literal::cell));
        move |cell| {
            min.is_none_or(|min| order(cell, min).is_some_and(Ordering::is_ge))
                && max.is_none_or(|max| order(cell, max).is_some_and(Ordering::is_le))
        }
    }

    pub fn hold(&self, cell: Cell<'_>) -> bool {
        self.test()(cell)
    }
}
