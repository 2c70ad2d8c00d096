//! How often each loop has come round.

use jobgrid_model::{
    Timestamp,
    chain::{Chain, Mark},
};

use crate::{
    Result, Store,
    column::Row,
    sql::{Sql, sql},
};

/// A run or a delivery whose chain has passed its workflow or automation before.
#[derive(Debug)]
pub struct LoopTurn {
    pub mark: Mark,
    pub id: i64,
    pub at: Timestamp,
}

impl Store {
    pub async fn turns_of_loop(&self, mark: Mark) -> Result<usize> {
        sql!("SELECT count(*) AS turns FROM loop_turns WHERE mark = ?", mark.to_string())
            .one(&self.reader, |row| row.get("turns"))
            .await
    }

    /// Whether it is one of its loop's first `most` turns. Asking again gives the same answer.
    pub async fn take_turn(&self, turn: &LoopTurn, most: usize) -> Result<bool> {
        let mark = turn.mark.to_string();
        let insert = sql!(
            "INSERT INTO loop_turns SELECT ?, ?, ? WHERE (SELECT count(*) FROM loop_turns WHERE mark = ? AND turn <> ?) < ?
             ON CONFLICT (mark, turn) DO UPDATE SET at = excluded.at",
            &mark,
            turn.id,
            turn.at,
            &mark,
            turn.id,
            most,
        );
        Ok(insert.execute(&self.writer).await? > 0)
    }

    /// Forgets the loops that have not come round since `cutoff`.
    pub async fn delete_old_loops(&self, cutoff: Timestamp) -> Result<()> {
        sql!(
            "DELETE FROM loop_turns WHERE mark IN (SELECT mark FROM loop_turns GROUP BY mark HAVING max(at) < ?)",
            cutoff
        )
        .execute(&self.writer)
        .await
        .map(drop)
    }
}

pub(crate) fn insert_turns(turns: &[LoopTurn]) -> Vec<Sql> {
    let rows = turns.iter().map(|turn| sql!("(?, ?, ?)", turn.mark.to_string(), turn.id, turn.at));
    Sql::in_chunks("INSERT INTO loop_turns VALUES ? ON CONFLICT DO NOTHING", rows)
}

/// Of a run or a delivery.
pub(crate) fn chain(row: &Row) -> Result<Chain> {
    Ok(Chain::new(row.get("chain")?, &row.get::<String>("chain_marks")?))
}
