//! Published versions. They never change.

use chrono::Utc;
use jobgrid_model::{JobType, VersionId, Workflow, WorkflowId};
use sqlx::AnyConnection;

use crate::{
    Result, Store,
    column::json,
    inbox,
    sql::{Sql, sql},
    workflows::{definition, definition_text, lock_draft},
};

impl Store {
    /// Publishes the draft if it is still at `revision`, which the caller has checked. A draft that is already
    /// published gets no new version.
    pub async fn publish(&self, id: WorkflowId, revision: i64, by: &str) -> Result<VersionId> {
        let mut transaction = self.begin().await?;
        let current = lock_draft(&mut transaction, id, Some(revision)).await?;
        if !current.get::<bool>("unpublished_changes")? {
            return current.get("published_version");
        }
        let draft = definition(&current, "draft")?;
        let version = insert_version(&mut transaction, id, &draft, by).await?;
        sql!(
            "UPDATE workflows SET published_version = ?, unpublished_changes = 0, private = 0, notify = ?, restartable = ?
             WHERE id = ?",
            version,
            inbox::bits(&draft.notify),
            draft.run_on_error.experts_may_restart(),
            id,
        )
        .execute(&mut *transaction)
        .await?;
        sql!("DELETE FROM experts WHERE workflow_id = ?", id).execute(&mut *transaction).await?;
        if !draft.experts.is_empty() {
            sql!("INSERT INTO experts SELECT ?, id FROM users WHERE name IN (?)", id, Sql::list(&draft.experts))
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(version)
    }

    /// Keeps a definition for one run from a file, and leaves the draft and what is published as they are.
    pub async fn add_unpublished_version(&self, id: WorkflowId, definition: &Workflow, by: &str) -> Result<VersionId> {
        insert_version(&mut *self.writer.acquire().await?, id, definition, by).await
    }

    /// Under the workflow's present name.
    pub async fn version(&self, id: VersionId) -> Result<Workflow> {
        sql!("SELECT w.name, v.definition FROM versions v JOIN workflows w ON w.id = v.workflow_id WHERE v.id = ?", id)
            .one(&self.reader, |row| definition(row, "definition"))
            .await
    }
}

async fn insert_version(on: &mut AnyConnection, id: WorkflowId, definition: &Workflow, by: &str) -> Result<VersionId> {
    let outline: Vec<(&str, JobType)> = definition.steps.iter().map(|step| (step.id.as_str(), step.job_type)).collect();
    sql!(
        "INSERT INTO versions (workflow_id, number, published_by, published_at, outline, definition)
         SELECT ?, coalesce(max(number), 0) + 1, ?, ?, ?, ? FROM versions WHERE workflow_id = ? RETURNING id",
        id,
        by,
        Utc::now(),
        json(&outline),
        definition_text(definition),
        id,
    )
    .one(on, |row| row.get("id"))
    .await
}
