//! Logs, bundles and uploads in PostgreSQL, where every server can reach them.

use std::io::{self, Read};

use futures::TryStreamExt;
use jobgrid_model::Timestamp;

use crate::{
    Result, Store, StoreError,
    column::Row,
    sql::{Sql, sql},
};

pub const CHUNK_BYTES: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub struct StoredFile {
    /// Its path in the data folder.
    pub folder: String,
    pub name: String,
    pub bytes: u64,
    pub updated_at: Timestamp,
}

impl Store {
    /// Tells a database from one that was restored from its backup.
    pub async fn made_at(&self) -> Result<String> {
        let first = sql!("SELECT extract(epoch FROM installed_on)::text AS at FROM _sqlx_migrations WHERE version = 1");
        first.one(&self.reader, |row| row.get("at")).await
    }

    pub async fn files(&self, folder: &str) -> Result<Vec<StoredFile>> {
        let file = |row: &Row| {
            let (name, bytes, updated_at) = (row.get("name")?, row.get("bytes")?, row.get("updated_at")?);
            Ok(StoredFile { folder: folder.to_owned(), name, bytes, updated_at })
        };
        sql!(
            "SELECT name, max(start + octet_length(bytes)) AS bytes, max(updated_at) AS updated_at
             FROM file_chunks WHERE folder = ? GROUP BY name",
            folder,
        )
        .all(&self.reader, file)
        .await
    }

    /// Gives `take` each chunk that reaches past the offset `from`, with its own offset, and then whether there was any.
    pub async fn read_file(
        &self,
        (folder, name): (&str, &str),
        from: u64,
        mut take: impl FnMut(u64, &[u8]) -> io::Result<()> + Send,
    ) -> Result<bool> {
        // One statement, so that a file that is replaced meanwhile comes whole.
        let select = sqlx::query_as::<_, (i64, Vec<u8>)>(
            "SELECT start, bytes FROM file_chunks WHERE folder = $1 AND name = $2
                AND start >= (SELECT max(start) FROM file_chunks WHERE folder = $1 AND name = $2 AND start <= $3)
                AND start + greatest(octet_length(bytes), 1) > $3
             ORDER BY start",
        );
        let (mut rows, mut has_any) = (select.bind(folder).bind(name).bind(from as i64).fetch(&self.reader), false);
        while let Some((start, bytes)) = rows.try_next().await? {
            take(start as u64, &bytes).map_err(StoreError::File)?;
            has_any = true;
        }
        Ok(has_any)
    }

    /// Adds or replaces it, all or nothing.
    pub async fn write_file(&self, file: &StoredFile, from: &mut (impl Read + Send)) -> Result<()> {
        let mut transaction = self.courier.begin().await?;
        // Two writers of one file take turns. The later would not see the earlier's chunks to replace them.
        sql!("SELECT 1 FROM pg_advisory_xact_lock(hashtext(?), hashtext(?))", &file.folder, &file.name)
            .execute(&mut *transaction)
            .await?;
        let path = (file.folder.as_str(), file.name.as_str());
        delete(path).execute(&mut *transaction).await?;
        for start in (0..file.bytes.max(1)).step_by(CHUNK_BYTES as usize) {
            let mut bytes = vec![0; (file.bytes - start).min(CHUNK_BYTES) as usize];
            from.read_exact(&mut bytes).map_err(StoreError::File)?;
            insert(path, start, bytes, file.updated_at, sql!("TRUE")).execute(&mut *transaction).await?;
        }
        if sql!("SELECT 1 WHERE ?", self.fence()).rows(&mut *transaction).await?.is_empty() {
            return Err(StoreError::InUse);
        }
        Ok(transaction.commit().await?)
    }

    /// For a log. Adding at the same offset again replaces that chunk, so a write whose answer was lost can be repeated.
    pub async fn append_to_file(&self, path: (&str, &str), start: u64, bytes: Vec<u8>) -> Result<()> {
        let added = insert(path, start, bytes, chrono::Utc::now(), self.fence()).execute(&self.courier).await?;
        if added == 0 { Err(StoreError::InUse) } else { Ok(()) }
    }

    /// Whether there was one.
    pub async fn delete_file(&self, path: (&str, &str)) -> Result<bool> {
        Ok(delete(path).execute(&self.writer).await? > 0)
    }

    /// There is at least one.
    pub async fn delete_folders(&self, folders: &[String]) -> Result<()> {
        sql!("DELETE FROM file_chunks WHERE folder IN (?)", Sql::list(folders)).execute(&self.writer).await.map(drop)
    }
}

fn insert((folder, name): (&str, &str), start: u64, bytes: Vec<u8>, at: Timestamp, only_if: Sql) -> Sql {
    sql!(
        "INSERT INTO file_chunks (folder, name, start, bytes, updated_at) SELECT ?, ?, ?, ?, ? WHERE ?
         ON CONFLICT (folder, name, start) DO UPDATE SET bytes = excluded.bytes",
        folder,
        name,
        start,
        Sql::bytes(bytes),
        at,
        only_if,
    )
}

fn delete((folder, name): (&str, &str)) -> Sql {
    sql!("DELETE FROM file_chunks WHERE folder = ? AND name = ?", folder, name)
}
