//! Published versions. They never change.

use chrono::Utc;
use jobgrid_model::{Graph, JobType, Pins, VersionId, Workflow, WorkflowId, catalog::Touch};
use sqlx::AnyConnection;

use crate::{
    Result, Store,
    column::json,
    inbox,
    sql::{Sql, sql},
    workflows::{definition, definition_text, lock_draft},
};

/// What a version has beyond its draft.
#[derive(Debug, Default)]
pub struct Publication {
    pub pins: Pins,
    /// The tables that its steps name, each with the step's ID.
    pub touches: Vec<(String, Touch)>,
}

impl Store {
    /// Publishes the draft if it is still at `revision`, which the caller has checked. A draft that is already
    /// published gets no new version.
    pub async fn publish(
        &self,
        id: WorkflowId,
        revision: i64,
        by: &str,
        publication: &Publication,
    ) -> Result<VersionId> {
        let mut transaction = self.begin().await?;
        let current = lock_draft(&mut transaction, id, Some(revision)).await?;
        let draft = definition(&current, "draft")?;
        let unchanged = sql!(
            "SELECT id FROM versions WHERE id = ? AND definition = ? AND pins = ?",
            current.optional::<VersionId>("published_version")?,
            definition_text(&draft),
            json(&publication.pins),
        );
        let version = match unchanged.first(&mut *transaction, |row| row.get("id")).await? {
            Some(version) => version,
            None => insert_version(&mut transaction, id, &draft, &publication.pins, by).await?,
        };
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
        inbox::give_first_choices(&mut transaction, id).await?;
        sql!("DELETE FROM workflow_tables WHERE workflow_id = ?", id).execute(&mut *transaction).await?;
        let row = |(step, touch): &(String, Touch)| {
            sql!("(?, ?, ?, ?, ?)", id, step, &touch.connection, &touch.table, touch.writes)
        };
        for insert in Sql::in_chunks("INSERT INTO workflow_tables VALUES ?", publication.touches.iter().map(row)) {
            insert.execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(version)
    }

    /// Keeps a definition for one run from a file, and leaves the draft and what is published as they are.
    pub async fn add_unpublished_version(&self, id: WorkflowId, definition: &Workflow, by: &str) -> Result<VersionId> {
        let pins = self.pins(Some(definition)).await?;
        insert_version(&mut *self.writer.acquire().await?, id, definition, &pins, by).await
    }

    /// Under the workflow's present name.
    pub async fn version(&self, id: VersionId) -> Result<(Workflow, Pins)> {
        sql!("SELECT w.name, v.definition, v.pins FROM versions v JOIN workflows w ON w.id = v.workflow_id WHERE v.id = ?", id)
            .one(&self.reader, |row| Ok((definition(row, "definition")?, row.json("pins")?)))
            .await
    }
}

async fn insert_version(
    on: &mut AnyConnection,
    id: WorkflowId,
    definition: &Workflow,
    pins: &Pins,
    by: &str,
) -> Result<VersionId> {
    let outline: Vec<(&str, JobType)> = definition.steps.iter().map(|step| (step.id.as_str(), step.job_type)).collect();
    sql!(
        "INSERT INTO versions (workflow_id, number, published_by, published_at, description, steps, shape, outline,
            definition, pins)
         SELECT ?, coalesce(max(number), 0) + 1, ?, ?, ?, ?, ?, ?, ?, ? FROM versions WHERE workflow_id = ? RETURNING id",
        id,
        by,
        Utc::now(),
        &definition.description,
outline.len(),
Graph::new(definition).shape(),
        json(&outline),
        definition_text(definition),
        json(pins),
        id,
    )
    .one(on, |row| row.get("id"))
    .await
}
