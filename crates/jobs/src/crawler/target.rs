//! Writes a crawl's rows to a table.

use futures::{StreamExt, stream};
use indexmap::IndexSet;
use jobgrid_model::{
    Values,
    api::ConnectionKind,
    jobs::sync::{self, Mode},
};

use crate::{
    Job,
    outcome::Failure,
    rows::{self, Batch, Cell, Column, Kind, Rows, Target},
    spool::Spool,
};

/// After an `outage`, rows are missing that the table may hold, so only a new table is written.
pub(super) async fn replace(
    to: &sync::Target,
    names: IndexSet<String>,
    found: Spool<Values>,
    outage: Option<String>,
    job: &Job,
) -> Result<u64, Failure> {
    let source = job.target_source(&to.connection)?;
    let table = job.scope.render(&to.table).map_err(|error| error.to_string())?;
    let column =
        |name: &String| Column { name: name.clone(), kind: Kind::Text, type_name: "text".into(), nullable: true };
    let columns = names.iter().map(column).collect();
    let mut found = found.into_items()?;
    let batches = std::iter::from_fn(move || next_batch(&names, &mut found).transpose());
    let rows = Rows { columns, batches: stream::iter(batches).boxed() };
    rows::with_tables(job, source, async |tables| {
        if let Some(outage) = outage
            && tables.names().await?.iter().any(|known| known.to_lowercase() == table.to_lowercase())
        {
            return Err(format!("`{table}` is left as it was, since the crawl is not complete: {outage}").into());
        }
        let advice_on_misfit = "give the target's column another type";
        let to =
            Target { table: &table, mode: Mode::Replace, key: &[], origin: ConnectionKind::File, advice_on_misfit };
        Ok(tables.write(to, rows).await?)
    })
    .await
}

fn next_batch(
    names: &IndexSet<String>,
    found: &mut impl Iterator<Item = Result<Values, String>>,
) -> Result<Option<Batch>, String> {
    let mut batch = Batch::new(names.len());
    while !batch.is_full()
        && let Some(row) = found.next().transpose()?
    {
        for (name, vector) in names.iter().zip(&mut batch.vectors) {
            vector.push(row.get(name).and_then(|value| value.as_str()).map_or(Cell::Null, Cell::Text));
        }
    }
    Ok(Some(batch).filter(|batch| batch.rows() > 0))
}
