//! `COPY FROM`: in binary for as long as the values allow, and from then on as text.

use futures::TryStreamExt;
use sqlx::{PgConnection, postgres::PgDatabaseError};

use super::{
    decode::{HEADER, TRAILER},
    encode::{self, Wire},
};
use crate::database::{QueryError, tables::Loading};

pub(super) async fn load(connection: &mut PgConnection, loading: Loading<'_>) -> Result<u64, QueryError> {
    let Loading { into, columns, mut batches } = loading;
    let (mut count, mut data) = (0, Vec::new());
    let mut next = batches.try_next().await?;
    if let Some(wires) = columns.iter().map(Wire::of).collect::<Option<Vec<_>>>() {
        let mut copy = connection.copy_in_raw(&format!("COPY {into} FROM STDIN (FORMAT binary)")).await?;
        copy.send(HEADER).await?;
        while let Some(batch) = &next
            && encode::binary(batch, &wires, &mut data).is_some()
        {
            copy.send(&data[..]).await?;
            data.clear();
            next = batches.try_next().await?;
        }
        copy.send(TRAILER).await?;
        count += copy.finish().await.map_err(with_column)?;
    }
    if next.is_some() {
        let mut copy = connection.copy_in_raw(&format!("COPY {into} FROM STDIN")).await?;
        while let Some(batch) = &next {
            data.clear();
            encode::text(batch, &mut data).map_err(|error| error.to_string())?;
            copy.send(&data[..]).await?;
            next = batches.try_next().await?;
        }
        count += copy.finish().await.map_err(with_column)?;
    }
    Ok(count)
}

/// The server names the column only in its context, as in `COPY t, line 1, column price: "…"`.
fn with_column(error: sqlx::Error) -> QueryError {
    let context =
        error.as_database_error().and_then(|error| error.try_downcast_ref()).and_then(PgDatabaseError::r#where);
    let column = context.and_then(|context| context.split_once(", column ")?.1.split(": \"").next()).map(str::to_owned);
    let error = QueryError::from(error);
    column.map_or_else(|| error.message.clone(), |column| format!("in column `{column}`, {error}")).into()
}
