//! How servers on one PostgreSQL database see and hear each other.

use std::{io::ErrorKind, ops::RangeInclusive, time::Duration};

use jobgrid_model::{RunId, Timestamp};
use sqlx::{
    Executor,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};

use crate::{
    Result, Store,
    lock::{LEASE, SERVER_LOCK_KEY},
    sql::sql,
};

const CHANNEL: &str = "jobgrid";
/// Starts the `application_name` of each server's line. The ID of its encryption key follows.
const NAME: &str = "jobgrid server, key ";
const PATIENCE: Duration = Duration::from_secs(5);

/// One server's connection for hearing the others, which also shows them that it is there. It lasts only while `survey`
/// is called every few seconds. After an error it is of no more use, and announcements may have been missed.
pub struct Line(PgListener);

#[derive(Debug)]
pub struct Survey {
    /// The other servers' lines: a number for each, and the ID of its key.
    pub others: Vec<(i32, String)>,
    pub is_lock_held: bool,
    pub(crate) latest_claim: i64,
}

impl Store {
    /// Whether several servers can work on it.
    pub fn can_be_shared(&self) -> bool {
        !self.is_sqlite
    }

    pub async fn open_line(&self, key_id: &str) -> Result<Line> {
        let options = PgConnectOptions::try_from(&*self.reader.connect_options())?;
        let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(PATIENCE);
        let pool = pool.connect_lazy_with(options.application_name(&format!("{NAME}{key_id}")));
        let mut listener = PgListener::connect_with(&pool).await?;
        listener.eager_reconnect(false);
        in_time(listener.execute(LEASE)).await?;
        in_time(listener.listen(CHANNEL)).await?;
        Ok(Line(listener))
    }

    /// To every open line, this server's too. The text is shorter than 8,000 bytes.
    pub async fn announce(&self, text: &str) -> Result<()> {
        sql!("SELECT 1 FROM pg_notify(?, ?)", CHANNEL, text).execute(&self.courier).await.map(drop)
    }

    /// Changes whenever a connection or a secret does.
    pub async fn vault_stamp(&self) -> Result<String> {
        sql!(
            "SELECT concat((SELECT sum(hashtextextended(c::text, 0)) FROM connections c), ' ',
                (SELECT sum(hashtextextended(s::text, 0)) FROM secrets s)) AS stamp"
        )
        .one(&self.reader, |row| row.get("stamp"))
        .await
    }

    pub async fn is_live(&self, run: RunId) -> Result<bool> {
        Ok(!sql!("SELECT 1 FROM runs WHERE id = ? AND ended_at IS NULL", run).rows(&self.reader).await?.is_empty())
    }

    /// The newest thousand of these runs that are live, or were so after `since`.
    pub async fn recent_runs(&self, among: RangeInclusive<i64>, since: Timestamp) -> Result<Vec<RunId>> {
        sql!(
            "SELECT id FROM runs WHERE id BETWEEN ? AND ? AND (ended_at IS NULL OR ended_at > ?)
             ORDER BY id DESC LIMIT 1000",
            among.start(),
            among.end(),
            since,
        )
        .all(&self.reader, |row| row.get("id"))
        .await
    }
}

impl Line {
    /// The next announcement. Dropping the future loses none.
    pub async fn hear(&mut self) -> Result<String> {
        let heard = self.0.try_recv().await?.ok_or(sqlx::Error::Io(ErrorKind::ConnectionReset.into()))?;
        Ok(heard.payload().to_owned())
    }

    pub async fn survey(&mut self) -> Result<Survey> {
        let survey = sqlx::query_as(
            "SELECT coalesce(array_agg(pid), '{}'), coalesce(array_agg(substr(application_name, length($1) + 1)), '{}'),
                EXISTS (SELECT 1 FROM pg_locks l JOIN pg_database d ON d.oid = l.database
                    WHERE locktype = 'advisory' AND granted AND d.datname = current_database()
                        AND (classid::bigint << 32 | objid::bigint) = $2),
                (SELECT server FROM jobgrid_installation)
             FROM pg_stat_activity
             WHERE datname = current_database() AND pid <> pg_backend_pid() AND starts_with(application_name, $1)",
        );
        let (lines, keys, is_lock_held, latest_claim): (Vec<i32>, Vec<String>, bool, i64) =
            in_time(survey.bind(NAME).bind(SERVER_LOCK_KEY).fetch_one(&mut self.0)).await?;
        Ok(Survey { others: lines.into_iter().zip(keys).collect(), is_lock_held, latest_claim })
    }
}

/// A connection whose other end has vanished gives no error for many minutes.
async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    tokio::time::timeout(PATIENCE, query).await.map_err(std::io::Error::from)?
}
