//! The Crawl Users, Roles and Permissions job.

mod changes;
mod mysql;
mod postgres;
mod rights;

use jobgrid_model::{api::ConnectionKind, jobs::crawl_permissions::Settings, limits};

use crate::{
    Job,
    background::in_background,
    outcome::{Failure, Report},
    preview::ListPreview,
    rows,
};

pub(crate) async fn run(_settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let source = job.own_source()?;
    let rights = match source.kind() {
        ConnectionKind::Postgres => {
            rows::with_tables(job, source, async |tables| Ok(postgres::read(tables, &job.scope).await?)).await?
        }
        ConnectionKind::Mysql => {
            rows::with_tables(job, source, async |tables| Ok(mysql::read(tables, &job.scope).await?)).await?
        }
        ConnectionKind::Sqlite | ConnectionKind::File => {
            let kind = source.kind().label();
            return Err(
                format!("{kind} connections have no users or permissions; choose a PostgreSQL or MySQL one").into()
            );
        }
    };
    (job.progress)(format!("{} users and roles, {} tables", rights.principals.len(), rights.tables.len()));
    let work = in_background(move || rights.into_access());
    let access = job.stop.run_until_cancelled(work).await.ok_or(Failure::Stopped)??;

    let mut listed = ListPreview::new(usize::MAX, limits::OUTPUT_BYTES - 1_000, &job.mask);
    if let Some(earlier) = &job.recall.access {
        // Changes to the users and roles themselves come first, since the rest follows from them.
        changes::of_principals(earlier, &access).into_iter().for_each(|change| listed.push(change));
        for [before, after] in changes::by_table(earlier, &access) {
            changes::of_grants(before, after).into_iter().for_each(|change| listed.push(change));
            tokio::task::yield_now().await;
        }
    }

    let change_count = listed.count;
    let users = access.principals.iter().filter(|principal| principal.is_user).count();
    let (roles, grants) = (access.principals.len() - users, access.grants.len());
    report.log.line(&format!("Users: {users}. Roles: {roles}. Grants: {grants}. Changes: {change_count}."));
    report.outputs.extend([
        ("users".into(), users.into()),
        ("roles".into(), roles.into()),
        ("grants".into(), grants.into()),
        ("changes".into(), listed.into()),
        ("change_count".into(), change_count.into()),
    ]);
    report.findings.access = Some(access);
    Ok(())
}
