use jobgrid_model::jobs::http::Settings;

use crate::{
    Job,
    outcome::{Failure, Report},
};

pub(crate) async fn run(_settings: &Settings, _job: &Job, _report: &mut Report<'_>) -> Result<(), Failure> {
    Err("this job type is not built".to_owned().into())
}
