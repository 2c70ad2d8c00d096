//! The automations themselves.

use chrono::Utc;
use jobgrid_model::{
    WorkflowId,
    api::{ANY_ITEM, Automation, AutomationFilter, LastDelivery, List, OPERATOR, Paging, Service},
    event::Event,
    limits,
};
use sqlx::AnyConnection;

use super::{deliveries::outcome, subjects};
use crate::{
    Result, Store,
    column::{Row, json},
    events::deed,
    items::{changed_properties, name_changes},
    sql::{Database, Sql, sql},
};

const SELECT: &str = "SELECT a.*, d.outcome, d.created_at AS delivered_at FROM automations a
    LEFT JOIN automation_deliveries d ON d.id = (SELECT max(id) FROM automation_deliveries WHERE lane = a.id)";

impl Store {
    pub async fn automations(&self, filter: &AutomationFilter, paging: &Paging) -> Result<List<Automation>> {
        let matching = filter.search.as_deref().map(|text| sql!("AND ?", Sql::contains("a.folded_name", text)));
        let about = filter.service.map(|service| {
            let item = filter.item.as_ref();
            sql!(
                "AND (a.id IN (SELECT automation_id FROM automation_conditions WHERE service = ? ?) ?)",
                service,
                item.map(|item| sql!("AND item IN (?, ?)", item, ANY_ITEM)).unwrap_or_default(),
                Sql::optional("OR a.starts = ?", item.filter(|_| service == Service::Workflow)),
            )
        });
        let select = sql!("? WHERE TRUE ? ?", sql!(SELECT), matching.unwrap_or_default(), about.unwrap_or_default());
        self.page(select, "a.id", paging, listed).await
    }

    pub async fn automation(&self, id: i64) -> Result<Option<Automation>> {
        read(&self.reader, id).await
    }

    /// Adds it, or replaces the one with the `id`; gives nothing if that is gone.
    pub async fn save_automation(&self, id: Option<i64>, new: &Automation, by: &str) -> Result<Option<Automation>> {
        let mut transaction = self.begin().await?;
        let before = match id {
            Some(id) => lock(&mut transaction, id).await?,
            None => None,
        };
        if id.is_some() && before.is_none() {
            return Ok(None);
        }
        let (id, event) = write(&mut transaction, before.as_ref(), new, None, (by, by)).await?;
        let saved = read(&mut *transaction, id).await?;
        self.commit_with(transaction, event).await.map(|()| saved)
    }

    /// Its owner stays.
    pub async fn enable_automation(&self, id: i64, enabled: bool, by: &str) -> Result<Option<Automation>> {
        let mut transaction = self.begin().await?;
        let Some(before) = lock(&mut transaction, id).await? else { return Ok(None) };
        let after = Automation { enabled, ..before.clone() };
        let (_, event) = write(&mut transaction, Some(&before), &after, None, (&before.owner, by)).await?;
        let saved = read(&mut *transaction, id).await?;
        self.commit_with(transaction, event).await.map(|()| saved)
    }

    /// Whether there was one. Its deliveries go with it.
    pub async fn delete_automation(&self, id: i64, by: &str) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let Some(automation) = lock(&mut transaction, id).await? else { return Ok(false) };
        let event = delete(&mut transaction, &automation, by).await?;
        self.commit_with(transaction, [event]).await.map(|()| true)
    }

    /// The name of an automation that names the transformer.
    pub async fn transformer_user(&self, transformer: &str) -> Result<Option<String>> {
        let names_it = crate::workflows::holds("a.document", Automation::TRANSFORMER, &json(&transformer));
        sql!("SELECT * FROM automations a WHERE ? LIMIT 1", names_it)
            .first(&self.reader, |row| Ok(automation(row)?.name))
            .await
    }
}

pub(super) async fn read<'c>(on: impl Database<'c>, id: i64) -> Result<Option<Automation>> {
    sql!("? WHERE a.id = ?", sql!(SELECT), id).first(on, listed).await
}

async fn lock(on: &mut AnyConnection, id: i64) -> Result<Option<Automation>> {
    sql!("UPDATE automations SET enabled = enabled WHERE id = ? RETURNING *", id).first(on, automation).await
}

/// Gives its ID, and the event unless nothing changes. `follows` counts only for a new one.
pub(super) async fn write(
    on: &mut AnyConnection,
    before: Option<&Automation>,
    new: &Automation,
    follows: Option<WorkflowId>,
    (owner, by): (&str, &str),
) -> Result<(i64, Option<Event>)> {
    let (document, id) = (new.clone().document(), before.and_then(|before| before.id));
    let mut changed = changed_properties(before.cloned().map(Automation::document).as_ref(), &document);
    if before.is_none_or(|before| before.owner != owner) {
        changed.insert("owner".to_owned(), owner.into());
    }
    if let (Some(id), true) = (id, changed.is_empty()) {
        return Ok((id, None));
    }
    let name = name_of(&document);
    let columns = sql!("folded_name, enabled, owner, updated_at, starts, document");
    let values = sql!(
        "?, ?, ?, ?, ?, ?",
        name.to_lowercase(),
        document.enabled,
        owner,
        Utc::now(),
        document.starts(),
        json(&document)
    );
    let statement = match id {
        Some(id) => sql!("UPDATE automations SET (?) = (?) WHERE id = ? RETURNING id", columns, values, id),
        None => sql!("INSERT INTO automations (?, follows) VALUES (?, ?) RETURNING id", columns, values, follows),
    };
    let id: i64 = statement.one(&mut *on, |row| row.get("id")).await?;

    let conditions = document.full_conditions().enumerate().map(|(position, it)| {
        sql!("(?, ?, ?, ?, ?, ?, ?)", id, position, it.service, &it.action, &it.id, &it.did, json(&it))
    });
    let inserts = Sql::in_chunks("INSERT INTO automation_conditions VALUES ?", conditions);
    sql!("DELETE FROM automation_conditions WHERE automation_id = ?", id).execute(&mut *on).await?;
    for insert in inserts {
        insert.execute(&mut *on).await?;
    }
    subjects::forget_unwanted(on).await?;

    let event = match before {
        Some(_) => change(by, "update", id).saying(format!("{} of: {name}", name_changes(&changed))),
        None => change(by, "create", id).saying(name),
    };
    // These may be large or confidential, and the audit trail keeps everything for good.
    changed.retain(|property, _| property != "properties" && property != "conditions");
    Ok((id, Some(Event { data: changed, ..event })))
}

pub(super) async fn delete(on: &mut AnyConnection, automation: &Automation, by: &str) -> Result<Event> {
    let id = automation.id.unwrap_or_default();
    for statement in [
        "DELETE FROM automation_deliveries WHERE lane = ?",
        "DELETE FROM automation_conditions WHERE automation_id = ?",
        "DELETE FROM automations WHERE id = ?",
    ] {
        sql!(statement, id).execute(&mut *on).await?;
    }
    subjects::forget_unwanted(on).await?;
    Ok(change(by, "delete", id).saying(&automation.name))
}

/// Gives the workflow's new name to the automations that name it.
pub(super) async fn follow_rename(
    on: &mut AnyConnection,
    workflow: WorkflowId,
    from: &str,
    by: &str,
) -> Result<Vec<Event>> {
    // Anyone can give a draft a name that automations wait for, and must not carry them off by it.
    let by_an_admin = match by {
        OPERATOR => sql!("TRUE"),
        _ => sql!("EXISTS (SELECT 1 FROM users u WHERE u.name = ? AND u.role = 'admin')", by),
    };
    let shared = sql!(
        "SELECT name FROM workflows WHERE id = ? AND private = 0 AND (published_version IS NOT NULL OR ?)",
        workflow,
        by_an_admin,
    );
    let Some(to) = shared.first(&mut *on, |row| row.get::<String>("name")).await? else { return Ok(Vec::new()) };
    let naming = sql!(
        "UPDATE automations SET enabled = enabled WHERE follows IS NULL AND (starts = ? OR id IN
            (SELECT automation_id FROM automation_conditions WHERE service = ? AND ? IN (item, did)))
         RETURNING *",
        from,
        Service::Workflow,
        from,
    );
    let mut events = Vec::new();
    for before in naming.all(&mut *on, automation).await? {
        let mut after = before.clone();
        for condition in after.conditions.iter_mut().filter(|condition| condition.service == Service::Workflow) {
            let names = [&mut condition.id].into_iter().chain(&mut condition.did);
            names.filter(|name| *name == from && from != ANY_ITEM).for_each(|name| name.clone_from(&to));
        }
        if after.starts() == Some(from) {
            after.properties.insert("workflow".to_owned(), to.as_str().into());
        }
        after.template = after.template.replace(&format!("'{from}'"), &format!("'{to}'"));
        events.extend(write(on, Some(&before), &after, None, (&before.owner, by)).await?.1);
    }
    Ok(events)
}

pub(super) fn change(by: &str, action: &'static str, id: i64) -> Event {
    deed(by, Service::Automation, action, &id.to_string())
}

fn name_of(automation: &Automation) -> String {
    limits::shorten(&automation.sentence(), limits::ERROR_CHARS)
}

pub(super) fn automation(row: &Row) -> Result<Automation> {
    let document: Automation = row.json("document")?;
    Ok(Automation {
        id: Some(row.get("id")?),
        name: name_of(&document),
        owner: row.get("owner")?,
        updated_at: Some(row.get("updated_at")?),
        managed: row.optional::<WorkflowId>("follows")?.is_some(),
        ..document
    })
}

fn listed(row: &Row) -> Result<Automation> {
    let last_delivery = match row.optional("delivered_at")? {
        Some(at) => Some(LastDelivery { at, outcome: outcome(row)? }),
        None => None,
    };
    Ok(Automation { last_delivery, ..automation(row)? })
}
