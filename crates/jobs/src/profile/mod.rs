use jobgrid_model::jobs::profile::Settings;

use crate::{
    Job,
    outcome::{Failure, Report},
};

pub(crate) async fn run(_settings: &Settings, _job: &Job, _report: &mut Report<'_>) -> Result<(), Failure> {
    Err("this job type is not built".to_owned().into())
}

pub(crate) async fn run_unprofiled(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    run(settings, job, report).await
}
