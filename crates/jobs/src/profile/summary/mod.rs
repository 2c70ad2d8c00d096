//! Works out a column's figures from its counts. If memory runs short, the counts come in several parts. The range, the
//! mean and the deviation are still exact then; the distinct values, the top values and the histogram are estimates.

mod family;
mod moments;
mod top;

use family::{Family, Kept};
use jobgrid_model::catalog::{ColumnProfile, TopValue};
use top::Top;

use super::{
    column::{Counted, Spelled},
    counts::Counts,
    distinct::Distinct,
    histogram::{self, Axis},
};
use crate::{Mask, rows::Kind};

const TOP_VALUES: usize = 50;
/// The candidates for those that are kept from part to part.
const CANDIDATES: usize = 250;

#[derive(Default)]
pub(super) struct Summary {
    /// Present once the counts come in parts.
    distinct: Option<Distinct>,
    top: Top,
    non_finite: u64,
    /// The numbers, the times and the texts. Range, mean and histogram describe whichever most values belong to.
    families: [Family; 3],
}

impl Summary {
    pub fn is_estimated(&self) -> bool {
        self.distinct.is_some()
    }

    pub fn absorb_part(&mut self, mut values: Counted) {
        self.distinct.get_or_insert_with(Distinct::new);
        self.absorb(&mut values, CANDIDATES);
        for (place, family) in self.families.iter_mut().enumerate() {
            family.marks = histogram::outline(family::marks(&mut values, place).chain(family.marks.drain(..)));
        }
    }

    pub fn finish(mut self, mut values: Counted, kind: Kind, mask: &Mask) -> ColumnProfile {
        let exact = self.absorb(&mut values, if self.is_estimated() { CANDIDATES } else { TOP_VALUES });
        let top = self.top.first(TOP_VALUES).map(|(kept, count)| TopValue { value: kept.show(mask), count });
        let mut profile =
            ColumnProfile { distinct: exact, top: top.collect(), non_finite: self.non_finite, ..Default::default() };
        let all = self.families.iter().map(|family| family.count).sum::<u64>() + self.non_finite;
        if let Some(distinct) = &self.distinct {
            profile.distinct = distinct.estimate().min(all);
            profile.estimated = ["distinct", "top", "histogram"].map(String::from).into();
        }
        let largest = self.families.iter().enumerate().rev().max_by_key(|(_, family)| family.count);
        let is_ordered = |place| match kind {
            Kind::Bool | Kind::Json => false,
            Kind::Bytes | Kind::Other => place != family::TEXTS,
            _ => true,
        };
        if let Some((place, family)) = largest.filter(|(place, _)| is_ordered(*place))
            && let Some((min, max)) = &family.range
        {
            (profile.min, profile.max) = (min.show(mask), max.show(mask));
            (profile.mean, profile.stddev) = (family.moments.mean(), family.moments.deviation());
            let marks = family.marks.iter().copied().chain(family::marks(&mut values, place));
            let axis = family.axis.unwrap_or(Axis::Whole);
            profile.histogram = family.ends.map(|ends| histogram::bins(axis, ends, marks)).unwrap_or_default();
        }
        profile
    }

    /// Gives how many distinct values this part has.
    fn absorb(&mut self, values: &mut Counted, candidates: usize) -> u64 {
        let (mut count, mut top) = (0, Vec::new());
        for counts in &mut values.short {
            let (unit, sorted) = (counts.unit, Counts::settle(counts));
            count += sorted.len();
            top.extend(top::commonest(sorted.iter().copied(), candidates).map(|(key, n)| (Kept::Short(unit, key), n)));
            self.families[family::of(unit)].add_short(unit, sorted);
            if let Some(distinct) = &mut self.distinct {
                sorted.iter().for_each(|(key, _)| distinct.add((unit, key)));
            }
        }
        let text: fn(Vec<u8>) -> Kept = Kept::Text;
        let dictionaries =
            [(&values.texts, text), (&values.long_numbers, Kept::LongNumber), (&values.non_finite, text)];
        for (dictionary, keep) in dictionaries {
            count += dictionary.entries().len();
            let sortable = dictionary.entries().map(|(key, n)| (Spelled(key).sortable(), n));
            top.extend(top::commonest(sortable, candidates).map(|((_, key), n)| (keep(key.to_vec()), n)));
            if let Some(distinct) = &mut self.distinct {
                dictionary.entries().for_each(|(key, _)| distinct.add(key));
            }
        }
        self.families[family::TEXTS].add_texts(&values.texts);
        self.families[family::NUMBERS].add_long_numbers(&values.long_numbers);
        self.non_finite += values.non_finite.entries().map(|(_, count)| count).sum::<u64>();
        self.top.merge(top, candidates);
        count as u64
    }
}
