//! Connections and secrets. Their URLs and values arrive here already encrypted.

use chrono::Utc;
use jobgrid_model::api::{Connection, ConnectionDetails, List, Paging, Secret};

use crate::{Result, Store, column::Row, sql::sql};

#[derive(Clone, Debug)]
pub struct SealedConnection {
    pub name: String,
    pub details: ConnectionDetails,
    pub sealed_url: String,
}

#[derive(Clone, Debug)]
pub struct SealedSecret {
    pub name: String,
    pub sealed_value: String,
}

impl Store {
    pub async fn add_connection(&self, connection: &SealedConnection) -> Result<()> {
        let SealedConnection { name, details, sealed_url } = connection;
        sql!(
            "INSERT INTO connections (name, kind, description, max_steps, holds_uploads, sealed_url, updated_at)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            name,
            details.kind,
            &details.description,
            details.max_steps,
            details.holds_uploads,
            sealed_url,
            details.updated_at,
        )
        .execute(&self.writer)
        .await
        .map(drop)
        .map_err(|error| error.or_taken("connection", name))
    }

    pub async fn replace_connection(&self, connection: &SealedConnection) -> Result<()> {
        let SealedConnection { name, details, sealed_url } = connection;
        sql!(
            "UPDATE connections SET kind = ?, description = ?, max_steps = ?, holds_uploads = ?, sealed_url = ?,
                updated_at = ? WHERE name = ?",
            details.kind,
            &details.description,
            details.max_steps,
            details.holds_uploads,
            sealed_url,
            details.updated_at,
            name,
        )
        .execute(&self.writer)
        .await
        .map(drop)
    }

    /// Whether there was one. Its part of the catalog goes with it.
    pub async fn delete_connection(&self, name: &str) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let deleted = sql!("DELETE FROM connections WHERE name = ?", name).execute(&mut *transaction).await?;
        crate::catalog::forget_connection(&mut transaction, name).await?;
        transaction.commit().await?;
        Ok(deleted > 0)
    }

    pub async fn connections(&self, paging: &Paging) -> Result<List<Connection>> {
        let connection = |row: &Row| Ok(Connection { name: row.get("name")?, details: Some(details(row)?) });
        self.page(sql!("SELECT * FROM connections WHERE TRUE"), "id", paging, connection).await
    }

    pub async fn sealed_connections(&self) -> Result<Vec<SealedConnection>> {
        let sealed = |row: &Row| {
            Ok(SealedConnection { name: row.get("name")?, details: details(row)?, sealed_url: row.get("sealed_url")? })
        };
        sql!("SELECT * FROM connections").all(&self.reader, sealed).await
    }

    pub async fn set_secret(&self, sealed: &SealedSecret) -> Result<Secret> {
        sql!(
            "INSERT INTO secrets (name, sealed_value, updated_at) VALUES (?, ?, ?)
             ON CONFLICT (name) DO UPDATE SET sealed_value = excluded.sealed_value, updated_at = excluded.updated_at
             RETURNING name, updated_at",
            &sealed.name,
            &sealed.sealed_value,
            Utc::now(),
        )
        .one(&self.writer, secret)
        .await
    }

    /// Whether there was one.
    pub async fn delete_secret(&self, name: &str) -> Result<bool> {
        Ok(sql!("DELETE FROM secrets WHERE name = ?", name).execute(&self.writer).await? > 0)
    }

    pub async fn secrets(&self, paging: &Paging) -> Result<List<Secret>> {
        self.page(sql!("SELECT id, name, updated_at FROM secrets WHERE TRUE"), "id", paging, secret).await
    }

    pub async fn sealed_secrets(&self) -> Result<Vec<SealedSecret>> {
        let sealed = |row: &Row| Ok(SealedSecret { name: row.get("name")?, sealed_value: row.get("sealed_value")? });
        sql!("SELECT name, sealed_value FROM secrets").all(&self.reader, sealed).await
    }
}

fn details(row: &Row) -> Result<ConnectionDetails> {
    Ok(ConnectionDetails {
        kind: row.get("kind")?,
        holds_uploads: row.get("holds_uploads")?,
        description: row.get("description")?,
        max_steps: row.get("max_steps")?,
        updated_at: row.get("updated_at")?,
    })
}

fn secret(row: &Row) -> Result<Secret> {
    Ok(Secret { name: row.get("name")?, updated_at: row.get("updated_at")? })
}
