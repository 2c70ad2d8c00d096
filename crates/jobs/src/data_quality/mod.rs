use jobgrid_model::jobs::data_quality::Settings;

use crate::{
    Job,
    outcome::{Failure, Report},
};

pub(crate) async fn run(_settings: &Settings, _job: &Job, _report: &mut Report<'_>) -> Result<(), Failure> {
    Err("this job type is not built".to_owned().into())
}

/// Rules that the profiled table meets, each as one item of `rules`.
pub fn suggest_rules(
    _profile: &jobgrid_model::catalog::TableProfile,
    _shape: Option<&jobgrid_model::catalog::TableShape>,
) -> Vec<jobgrid_model::Values> {
    Vec::new()
}
