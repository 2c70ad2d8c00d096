//! The HTTP Request job, and the requests that the Crawler and Rule jobs make.

mod address;
mod answer;
mod body;
mod client;
mod request;

pub(crate) use address::Address;
pub(crate) use answer::Answer;
pub use client::http_client;
pub(crate) use client::{AGENT, MOST_REDIRECTS, Web};
use jobgrid_model::{Duration, jobs::http::Settings, limits};
pub(crate) use request::Request;

use crate::{
    Job,
    outcome::{Failure, Report, outputs_too_large},
};

pub(crate) async fn run(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let request = Request::new(settings, &job.scope, &job.mask)?;
    report.log.line(&format!("{request}, with a timeout of {}", Duration(request.timeout)));
    let web = Web::default();
    let answer = job.stop.run_until_cancelled(web.send(&request, limits::OUTPUT_BYTES));
    let answer = answer.await.ok_or(Failure::Stopped)??;
    report.log.line(&format!("{}, {} bytes", answer.status, answer.body.len()));
    report.outputs.insert("status".into(), answer.status.as_u16().into());
    if !answer.is_cut {
        report.outputs.insert("body".into(), answer.json_or_text());
    }
    answer.check(&request, &job.mask)?;
    if answer.is_cut {
        return Err(format!("{request} was answered, but {}", outputs_too_large()).into());
    }
    Ok(())
}
