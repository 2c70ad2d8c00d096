use jobgrid_model::jobs::process_queries::Settings;

use crate::{
    Job,
    outcome::{Failure, Report},
};

pub(crate) async fn run(_settings: &Settings, _job: &Job, _report: &mut Report<'_>) -> Result<(), Failure> {
    Err("this job type is not built".to_owned().into())
}

/// The tables that a step's settings and SQL name. `kind_of` gives a connection's kind by its name.
pub fn touched_tables(
    _connection: Option<&str>,
    _settings: &jobgrid_model::jobs::Settings,
    _kind_of: &dyn Fn(&str) -> Option<jobgrid_model::api::ConnectionKind>,
) -> Vec<jobgrid_model::catalog::Touch> {
    Vec::new()
}
