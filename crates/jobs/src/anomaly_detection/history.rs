//! The series in the history of a table's profiles.

use indexmap::IndexMap;
use jobgrid_model::{
    Timestamp,
    catalog::{ColumnProfile, TableProfile, fits},
};

use super::{
    judged::{Measured, Tie},
    methods::Sample,
};
use crate::Job;

type Profiles = [(Timestamp, TableProfile)];

/// A name that fits no profiled table has an empty history, so that the step can say so.
pub(super) fn tables<'a>(patterns: &[String], job: &'a Job) -> Result<IndexMap<String, &'a Profiles>, String> {
    let patterns: Vec<String> = crate::measure::render_all(job, patterns)?;
    let known = &job.recall.profiles;
    let is_named = |table: &str| patterns.is_empty() || patterns.iter().any(|pattern| fits(pattern, table));
    let named = known.iter().filter(|(table, _)| is_named(table)).map(|(table, history)| (table.clone(), &history[..]));
    let unknown = patterns.iter().filter(|pattern| !known.keys().any(|table| fits(pattern, table)));
    Ok(named.chain(unknown.map(|pattern| (pattern.clone(), &[][..]))).collect())
}

/// The rows, and then the figures of each column that the table still has.
pub(super) fn measure(table: &str, profiles: &Profiles) -> Vec<Measured> {
    let series = |name, samples, tie| Measured { table: Some(table.to_owned()), name, samples, tie };
    let rows = profiles.iter().filter_map(|(at, profile)| Sample::new(at.timestamp_micros(), profile.rows as f64));
    let mut all = vec![series("rows".to_owned(), rows.collect(), Tie::Rows)];
    let Some((_, latest)) = profiles.last() else { return all };
    for (name, now) in &latest.columns {
        let samples = |figure: &dyn Fn(&ColumnProfile) -> Option<f64>, as_share: bool| -> Vec<Sample> {
            let sample = |(at, profile): &(Timestamp, TableProfile)| {
                let whole = if as_share { profile.rows.max(1) } else { 1 };
                Sample::new(at.timestamp_micros(), figure(profile.columns.get(name)?)? / whole as f64)
            };
            profiles.iter().filter_map(sample).collect()
        };
        let nulls = |column: &ColumnProfile| Some(column.nulls as f64);
        all.push(series(format!("{name}: nulls"), samples(&nulls, false), Tie::Share(samples(&nulls, true))));
        // An estimate is a little off, so it is compared only with other estimates.
        let is_estimate = |column: &ColumnProfile| column.estimated.iter().any(|figure| figure == "distinct");
        let distinct =
            |column: &ColumnProfile| (is_estimate(column) == is_estimate(now)).then_some(column.distinct as f64);
        all.push(series(format!("{name}: distinct"), samples(&distinct, false), Tie::Follows));
        let is_key =
            profiles.iter().all(|(_, it)| it.columns.get(name).is_none_or(|column| column.distinct == it.rows));
        let tie = if is_key && now.max.is_i64() { Tie::Follows } else { Tie::None };
        let means = series(format!("{name}: mean"), samples(&|column| column.mean, false), tie);
        all.extend(Some(means).filter(|means| !means.samples.is_empty()));
    }
    all
}
