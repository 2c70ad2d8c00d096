//! The checks on one figure of a whole column: its mean, its sum or its newest time.

use jobgrid_model::{
    Timestamp,
    jobs::data_quality::{Check, Rule},
    wording::{counted, with_commas},
};

use super::{literal::Bounds, tally::Tally};
use crate::{
    measure::{as_moment, as_number, canonical},
    rows::{Cell, Kind},
};

/// The digits that a float is sure of. Rounded to these, 0.1 and 0.2 make 0.3.
const SURE_DIGITS: usize = 15;

pub(super) struct Total {
    figure: Figure,
    count: u64,
    /// Values that are no number, or no time.
    unfit: u64,
}

enum Figure {
    Sum(Sum, Bounds),
    Mean(Sum, Bounds),
    Newest { newest: i64, oldest_allowed: i64 },
}

/// Exact for decimals, up to 38 digits.
#[derive(Default)]
struct Sum {
    digits: i128,
    scale: u32,
    /// Of the floats and the longer numbers, with what rounding has lost.
    rest: Option<(f64, f64)>,
}

impl Total {
    pub fn new(rule: &Rule, now: Timestamp) -> Result<Self, String> {
        let figure = match rule.within {
            Some(within) => Figure::Newest { newest: i64::MIN, oldest_allowed: (now - within.0).timestamp_micros() },
            None if rule.check == Check::Mean => Figure::Mean(Sum::default(), Bounds::new(rule, Kind::Float)?),
            None => Figure::Sum(Sum::default(), Bounds::new(rule, Kind::Float)?),
        };
        Ok(Self { figure, count: 0, unfit: 0 })
    }

    pub fn add(&mut self, cell: Cell<'_>) {
        let added = match &mut self.figure {
            _ if matches!(cell, Cell::Null) => return,
            // These stand for "always" and "never", and say nothing of when rows came.
            Figure::Newest { .. } if matches!(cell, Cell::Text("infinity" | "-infinity")) => return,
            Figure::Newest { newest, .. } => as_moment(cell).map(|moment| *newest = moment.max(*newest)),
            Figure::Sum(sum, _) | Figure::Mean(sum, _) => as_number(cell).and_then(|number| sum.add(number)),
        };
        *(if added.is_some() { &mut self.count } else { &mut self.unfit }) += 1;
    }

    pub fn finish(self) -> Tally {
        let judge = |what, bounds: Bounds, figure: Cell<'_>| {
            Tally::of_table(bounds.hold(figure), format!("the {what} is {}", with_commas(&figure.to_string())))
        };
        let unfit = |what| Tally::of_table(false, format!("{} can't be read as {what}", counted(self.unfit, "value")));
        match self.figure {
            Figure::Newest { .. } if self.unfit > 0 => unfit("a time"),
            _ if self.unfit > 0 => unfit("a finite number"),
            Figure::Newest { .. } if self.count == 0 => Tally::of_table(false, "it has no values".to_owned()),
            Figure::Newest { newest, oldest_allowed } => {
                Tally::of_table(newest >= oldest_allowed, format!("the newest is {}", Cell::Instant(newest)))
            }
            Figure::Mean(..) if self.count == 0 => Tally::of_table(true, "it has no values".to_owned()),
            Figure::Mean(sum, bounds) => {
                let mean = shortened(sum.to_f64() / self.count as f64, &bounds);
                judge("mean", bounds, mean)
            }
            Figure::Sum(sum, bounds) if sum.rest.is_some() => judge("sum", bounds, rounded(sum.to_f64(), SURE_DIGITS)),
            Figure::Sum(sum, bounds) => judge("sum", bounds, Cell::LongNumber(&sum.spelled())),
        }
    }
}

fn rounded(number: f64, digits: usize) -> Cell<'static> {
    canonical(Cell::Float(format!("{number:.*e}", digits - 1).parse().unwrap_or(number)))
}

/// To two decimals or three digits, and to more where fewer would put it on the other side of a bound.
fn shortened(mean: f64, bounds: &Bounds) -> Cell<'static> {
    let (exact, fewest) = (rounded(mean, SURE_DIGITS), mean.abs().max(1.0).log10().min(20.0) as usize + 3);
    let mut choices = (fewest..SURE_DIGITS).map(|digits| rounded(mean, digits));
    choices.find(|&choice| bounds.hold(choice) == bounds.hold(exact)).unwrap_or(exact)
}

impl Sum {
    fn add(&mut self, number: Cell<'_>) -> Option<()> {
        let exactly = match number {
            Cell::Integer(digits) => self.add_exactly(digits.into(), 0),
            Cell::Decimal { digits, scale } => self.add_exactly(digits.into(), scale.into()),
            Cell::LongNumber(text) => {
                let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                [whole, fraction].concat().parse().ok().and_then(|it| self.add_exactly(it, fraction.len() as u32))
            }
            _ => None,
        };
        exactly.or_else(|| {
            let number = number.to_f64().filter(|number| number.is_finite())?;
            let (sum, lost) = self.rest.get_or_insert_default();
            let (large, small) = if sum.abs() >= number.abs() { (*sum, number) } else { (number, *sum) };
            *sum = large + small;
            *lost += large - *sum + small;
            Some(())
        })
    }

    fn add_exactly(&mut self, digits: i128, scale: u32) -> Option<()> {
        let finest = scale.max(self.scale);
        let scaled = |digits: i128, scale| digits.checked_mul(10_i128.checked_pow(finest - scale)?);
        (self.digits, self.scale) = (scaled(self.digits, self.scale)?.checked_add(scaled(digits, scale)?)?, finest);
        Some(())
    }

    fn spelled(&self) -> String {
        let padded = format!("{:0width$}", self.digits.unsigned_abs(), width = self.scale as usize + 1);
        let (whole, fraction) = padded.split_at(padded.len() - self.scale as usize);
        [if self.digits < 0 { "-" } else { "" }, whole, if self.scale > 0 { "." } else { "" }, fraction].concat()
    }

    fn to_f64(&self) -> f64 {
        self.digits as f64 / 10_f64.powi(self.scale as i32) + self.rest.map_or(0.0, |(sum, lost)| sum + lost)
    }
}
