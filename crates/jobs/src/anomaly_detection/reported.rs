//! The step's memory of its incidents, so that each is new only once.

use std::collections::BTreeMap;

use jobgrid_model::catalog::Anomaly;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{judged::Judged, title};

/// For one series. Older incidents are remembered as one.
const REMEMBERED: usize = 500;

/// By series, the times of each incident's first and last points, oldest first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reported(BTreeMap<String, Vec<(i64, i64)>>);

impl Reported {
    pub fn from_state(state: &Value) -> Self {
        Self::deserialize(state).unwrap_or_default()
    }

    /// An incident is new unless it overlaps one of an earlier run. Its start alone won't do, since that moves when a
    /// query gives only the latest days.
    pub fn sort_out(&mut self, judged: &Judged) -> Vec<Anomaly> {
        let (measured, mut anomalies) = (&judged.measured, Vec::new());
        if judged.incidents.is_empty() {
            return anomalies;
        }
        let known = self.0.entry(title(measured.table.as_deref(), &measured.name)).or_default();
        let mut spans = known.clone();
        for &incident in &judged.incidents {
            let (first, last) = (measured.samples[incident.first].at, measured.samples[incident.last].at);
            let next = known.get(known.partition_point(|&(_, end)| end < first));
            anomalies.push(judged.anomaly(incident, next.is_none_or(|&(start, _)| start > last)));
            spans.push((first, last));
        }
        spans.sort_unstable();
        spans.dedup_by(|next, open| (next.0 <= open.1).then(|| open.1 = open.1.max(next.1)).is_some());
        let oldest = spans[0].0;
        *known = spans.split_off(spans.len().saturating_sub(REMEMBERED));
        known[0].0 = oldest;
        anomalies
    }
}
