//! The NATS subjects that automations listen to, and how each is heard.

use jobgrid_model::api::{Automation, HeardSubject, Hearing};
use sqlx::AnyConnection;

use crate::{
    Result, Store,
    column::Row,
    sql::{Sql, sql},
};

const WANTED: &str = "SELECT DISTINCT c.item FROM automation_conditions c JOIN automations a ON a.id = c.automation_id
    WHERE c.service = 'queue' AND a.enabled = 1";

#[derive(Debug)]
pub struct QueueSubject {
    pub name: String,
    pub hearing: Hearing,
    /// The NATS server and user that it was last heard with.
    pub server: Option<String>,
}

impl Store {
    /// Those of the enabled automations, or of the one with this ID.
    pub async fn queue_subjects(&self, automation: Option<i64>) -> Result<Vec<QueueSubject>> {
        let subject = |row: &Row| {
            let hearing = row.optional("hearing")?.unwrap_or(Hearing::NotYet);
            Ok(QueueSubject { name: row.get("item")?, hearing, server: row.optional("server")? })
        };
        sql!(
            "SELECT w.item, s.hearing, s.server FROM (? ?) w LEFT JOIN queue_subjects s ON s.subject = w.item ORDER BY w.item",
            sql!(WANTED),
            Sql::optional("AND a.id = ?", automation),
        )
        .all(&self.reader, subject)
        .await
    }

    pub async fn with_subjects(&self, automation: Automation) -> Result<Automation> {
        let subjects = self.queue_subjects(automation.id).await?.into_iter();
        let subjects = subjects.map(|it| HeardSubject { subject: it.name, hearing: it.hearing }).collect();
        Ok(Automation { subjects, ..automation })
    }

    /// Does nothing for a subject that has been given up since it was read.
    pub async fn note_hearing(&self, subject: &QueueSubject, hearing: Hearing, server: &str) -> Result<()> {
        let name = &subject.name;
        let statement = match subject.hearing {
            Hearing::NotYet => sql!(
                "INSERT INTO queue_subjects SELECT item, ?, ? FROM (?) w WHERE item = ? ON CONFLICT DO NOTHING",
                hearing,
                server,
                sql!(WANTED),
                name
            ),
            _ => sql!("UPDATE queue_subjects SET hearing = ?, server = ? WHERE subject = ?", hearing, server, name),
        };
        statement.execute(&self.writer).await?;
        self.note_happening();
        Ok(())
    }
}

/// Called in the transaction that changes an automation, so that a pause counts even if NATS never hears of it.
pub(super) async fn forget_unwanted(on: &mut AnyConnection) -> Result<()> {
    sql!("DELETE FROM queue_subjects WHERE subject NOT IN (?)", sql!(WANTED)).execute(on).await.map(drop)
}
