//! The catalog. `record` stores what jobs find, `recall` gives it back to them, and `read` shows it to people.

mod checks;
mod read;
mod recall;
mod record;

pub use record::StepFindings;
pub(crate) use record::record;
use sqlx::AnyConnection;

use crate::{Result, sql::sql};

pub(crate) async fn forget_connection(on: &mut AnyConnection, connection: &str) -> Result<()> {
    let tables = [
        "catalog_tables",
        "schema_changes",
        "profile_history",
        "table_checks",
        "latest_checks",
        "table_series",
        "principals",
        "table_grants",
        "parsed_queries",
        "lineage",
    ];
    for table in tables {
        sql!("DELETE FROM ? WHERE connection = ?", sql!(table), connection).execute(&mut *on).await?;
    }
    Ok(())
}
