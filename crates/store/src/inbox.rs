//! Events, the notices that they give, and who has chosen to hear of what.

use jobgrid_model::{
    Notify, Status, UserId, WorkflowId,
    api::{InboxFilter, List, MarkRead, Notice, NoticeKind, Paging, User},
    record::{Action, Event},
};
use sqlx::AnyConnection;

use crate::{
    Result, Store,
    column::Row,
    runs::{may_restart, restart_columns},
    sql::{ROWS_PER_INSERT, Sql, sql},
    workflows::standing,
};

const IS_ADMIN_OR_EXPERT: &str =
    "u.role = 'admin' OR EXISTS (SELECT 1 FROM experts x WHERE x.workflow_id = w.id AND x.user_id = u.id)";

const KINDS: [NoticeKind; 4] = [NoticeKind::Error, NoticeKind::Success, NoticeKind::PartialSuccess, NoticeKind::Alert];

fn bit(kind: NoticeKind) -> i64 {
    match kind {
        NoticeKind::Error => 1,
        NoticeKind::Success => 2,
        NoticeKind::PartialSuccess => 4,
        NoticeKind::Alert => 8,
    }
}

pub(crate) fn bits(choices: &[Notify]) -> i64 {
    let kind = |choice: &Notify| match choice {
        Notify::Error => NoticeKind::Error,
        Notify::Success => NoticeKind::Success,
        Notify::PartialSuccess => NoticeKind::PartialSuccess,
    };
    choices.iter().map(kind).map(bit).fold(0, |all, bit| all | bit)
}

/// Stores events with their notices.
pub(crate) async fn raise(on: &mut AnyConnection, events: &[Event]) -> Result<()> {
    // Neighbours with the same recipients share their statements, and the notices keep the events' order.
    let groups = events.chunk_by(|a, b| named_recipients(a) == named_recipients(b));
    for group in groups.flat_map(|group| group.chunks(ROWS_PER_INSERT)) {
        let ids: Vec<i64> = sql!(
            "INSERT INTO events (at, action, workflow_id, run_id, step, attempt, message, notice) VALUES ?
             ON CONFLICT DO NOTHING RETURNING id",
            Sql::list(group.iter().map(event_row)),
        )
        .all(&mut *on, |row| row.get("id"))
        .await?;
        if !ids.is_empty() {
            sql!(
                "INSERT INTO notices (user_id, event_id)
                 SELECT u.id, e.id FROM events e JOIN workflows w ON w.id = e.workflow_id CROSS JOIN users u
                    LEFT JOIN notification_choices c ON c.workflow_id = w.id AND c.user_id = u.id
                 WHERE e.id IN (?) AND e.notice <> 0 AND u.disabled = 0 AND ? ORDER BY e.id",
                Sql::list(ids),
                is_recipient(named_recipients(&group[0])),
            )
            .execute(&mut *on)
            .await?;
        }
    }
    Ok(())
}

/// A workflow's `notify` is only where its admins and experts start, so a later version doesn't change what they hear.
pub(crate) async fn give_first_choices(on: &mut AnyConnection, workflow: WorkflowId) -> Result<()> {
    sql!(
        "INSERT INTO notification_choices (workflow_id, user_id, notify)
         SELECT w.id, u.id, w.notify FROM workflows w CROSS JOIN users u WHERE w.id = ? AND (?) ON CONFLICT DO NOTHING",
        workflow,
        sql!(IS_ADMIN_OR_EXPERT),
    )
    .execute(on)
    .await
    .map(drop)
}

fn named_recipients(event: &Event) -> &[String] {
    if let Action::Alert { to } = &event.action { to } else { &[] }
}

/// Admins and experts get the workflow's `notify` until they choose, and always its alerts. Its creator gets what they
/// chose.
fn is_recipient(named: &[String]) -> Sql {
    if !named.is_empty() {
        return sql!("u.name IN (?)", Sql::list(named));
    }
    sql!(
        "e.notice & CASE
            WHEN ? THEN coalesce(c.notify, w.notify) | ?
            WHEN u.role = 'author' AND u.id = w.created_by THEN coalesce(c.notify, 0)
            ELSE 0 END <> 0",
        sql!(IS_ADMIN_OR_EXPERT),
        bit(NoticeKind::Alert),
    )
}

fn event_row(event: &Event) -> Sql {
    sql!(
        "(?, ?, ?, ?, ?, ?, ?, ?)",
        event.at,
        event.action.name(),
        event.workflow,
        event.run,
        event.step.as_deref().unwrap_or_default(),
        event.attempt,
        &event.message,
        event.action.notice().map_or(0, bit),
    )
}

impl Store {
    pub async fn inbox(&self, caller: &User, filter: &InboxFilter, paging: &Paging) -> Result<List<Notice>> {
        let select = sql!(
            "SELECT n.id, n.unread, e.at, e.step, e.message, e.notice, e.run_id, e.workflow_id, w.name, r.started_at, ?
             FROM notices n JOIN events e ON e.id = n.event_id JOIN runs r ON r.id = e.run_id
                JOIN workflows w ON w.id = e.workflow_id
             WHERE n.user_id = ? ?",
            restart_columns(caller),
            caller.id,
            sql!(if filter.unread == Some(true) { "AND n.unread = 1" } else { "" }),
        );
        self.page(select, "n.id", paging, |row| notice(row, caller)).await
    }

    pub async fn unread(&self, user: UserId) -> Result<u64> {
        sql!("SELECT count(*) AS notices FROM notices WHERE user_id = ? AND unread = 1", user)
            .one(&self.reader, |row| row.get("notices"))
            .await
    }

    pub async fn mark_read(&self, user: UserId, which: &MarkRead) -> Result<()> {
        let chosen = match *which {
            MarkRead::Notice(id) => sql!("id = ?", id),
            MarkRead::Through(id) => sql!("id <= ?", id),
        };
        sql!("UPDATE notices SET unread = 0 WHERE user_id = ? AND unread = 1 AND ?", user, chosen)
            .execute(&self.writer)
            .await
            .map(drop)
    }

    /// The results of a workflow that reach the user's inbox.
    pub async fn notifications(&self, workflow: WorkflowId, user: UserId) -> Result<Vec<Notify>> {
        let heard = sql!(
            "SELECT e.notice FROM workflows w CROSS JOIN users u
                LEFT JOIN notification_choices c ON c.workflow_id = w.id AND c.user_id = u.id
                CROSS JOIN (SELECT 1 AS notice UNION SELECT 2 UNION SELECT 4) e
             WHERE w.id = ? AND u.id = ? AND ?",
            workflow,
            user,
            is_recipient(&[]),
        );
        let heard: Vec<i64> = heard.all(&self.reader, |row| row.get("notice")).await?;
        Ok(Notify::ALL.into_iter().filter(|&choice| heard.contains(&bits(&[choice]))).collect())
    }

    pub async fn choose_notifications(&self, workflow: WorkflowId, user: UserId, choices: &[Notify]) -> Result<()> {
        sql!(
            "INSERT INTO notification_choices (workflow_id, user_id, notify) VALUES (?, ?, ?)
             ON CONFLICT (workflow_id, user_id) DO UPDATE SET notify = excluded.notify",
            workflow,
            user,
            bits(choices),
        )
        .execute(&self.writer)
        .await
        .map(drop)
    }
}

fn notice(row: &Row, caller: &User) -> Result<Notice> {
    let stored: i64 = row.get("notice")?;
    let kind = KINDS.into_iter().find(|&kind| bit(kind) == stored).unwrap_or(NoticeKind::Alert);
    Ok(Notice {
        id: row.get("id")?,
        kind,
        status: match kind {
            NoticeKind::Error => Status::Error,
            NoticeKind::Success => Status::Success,
            NoticeKind::PartialSuccess => Status::PartialSuccess,
            NoticeKind::Alert => row.get("status")?,
        },
        job_id: row.get("workflow_id")?,
        workflow: row.get("name")?,
        run: row.get("run_id")?,
        executed_at: row.get("started_at")?,
        created_at: row.get("at")?,
        step: Some(row.get::<String>("step")?).filter(|step| !step.is_empty()),
        message: row.optional("message")?,
        read: !row.get::<bool>("unread")?,
        may_open: standing(row, caller)?.may_see_runs(),
        may_restart: may_restart(row, caller)?,
        restarted_as: row.optional("restarted_as")?,
    })
}
