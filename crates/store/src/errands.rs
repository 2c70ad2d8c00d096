//! What a server asks of the one that drives the runs, on PostgreSQL.

use crate::{Result, Store, sql::sql};

/// By PostgreSQL's clock, since the servers' clocks may differ.
const NOW: &str = "(extract(epoch FROM statement_timestamp()) * 1000000)::bigint";
/// Whoever posted an errand this long ago is gone, or has given up.
const STALE_MICROSECONDS: i64 = 60_000_000;

pub struct TakenErrand {
    pub id: i64,
    pub body: String,
}

pub enum ErrandState {
    /// It has not been posted.
    Missing,
    Waiting,
    Answered(String),
}

impl Store {
    /// Posting it again changes nothing.
    pub async fn post_errand(&self, id: i64, body: &str) -> Result<()> {
        sql!("INSERT INTO errands (id, body, posted_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", id, body, sql!(NOW))
            .execute(&self.courier)
            .await
            .map(drop)
    }

    pub async fn errand_state(&self, id: i64) -> Result<ErrandState> {
        let select = sql!("SELECT answer FROM errands WHERE id = ?", id);
        Ok(match select.first(&self.courier, |row| row.optional("answer")).await? {
            None => ErrandState::Missing,
            Some(None) => ErrandState::Waiting,
            Some(Some(answer)) => ErrandState::Answered(answer),
        })
    }

    /// Gives whether a driver had taken it.
    pub async fn remove_errand(&self, id: i64) -> Result<bool> {
        let delete = sql!("DELETE FROM errands WHERE id = ? RETURNING takes", id);
        Ok(delete.first(&self.courier, |row| row.get("takes")).await?.unwrap_or(false))
    }

    /// All that have no answer and are not `in_hand`, oldest first; none, once the lock is lost.
    pub async fn take_errands(&self, in_hand: Vec<i64>) -> Result<Vec<TakenErrand>> {
        let in_hand: Vec<String> = in_hand.iter().map(i64::to_string).collect();
        let is_stale = || sql!("posted_at < ? - ?", sql!(NOW), STALE_MICROSECONDS);
        let take = sql!(
            "WITH swept AS (DELETE FROM errands WHERE ?),
                taken AS (UPDATE errands SET takes = takes + 1
                    WHERE answer IS NULL AND NOT ? AND id <> ALL (string_to_array(?, ',')::bigint[]) AND ? RETURNING *)
             SELECT id, body FROM taken ORDER BY posted_at",
            is_stale(),
            is_stale(),
            in_hand.join(","),
            self.fence(),
        );
        take.all(&self.courier, |row| Ok(TakenErrand { id: row.get("id")?, body: row.get("body")? })).await
    }

    /// It has no effect once the lock is lost.
    pub async fn answer_errand(&self, id: i64, answer: &str) -> Result<()> {
        let update = sql!("UPDATE errands SET answer = ? WHERE id = ? AND ?", answer, id, self.fence());
        update.execute(&self.courier).await.map(drop)
    }
}
