use http::Method;
use jobgrid_model::api::*;

use crate::{Client, Result};

impl Client {
    pub async fn connections(&self) -> Result<Vec<Connection>> {
        self.all("/api/connections").await
    }

    pub async fn add_connection(&self, connection: &NewConnection) -> Result<Connection> {
        self.send(Method::POST, "/api/connections", connection).await
    }

    pub async fn change_connection(&self, name: &str, change: &ConnectionChange) -> Result<Connection> {
        self.send(Method::PATCH, &format!("/api/connections/{}", encoded(name)), change).await
    }

    pub async fn delete_connection(&self, name: &str) -> Result<()> {
        self.delete(&format!("/api/connections/{}", encoded(name))).await
    }

    pub async fn test_connection(&self, test: &ConnectionTest) -> Result<ConnectionTested> {
        self.send(Method::POST, "/api/connection-tests", test).await
    }

    pub async fn secrets(&self) -> Result<Vec<Secret>> {
        self.all("/api/secrets").await
    }

    pub async fn set_secret(&self, name: &str, value: &SecretValue) -> Result<Secret> {
        self.send(Method::PUT, &format!("/api/secrets/{}", encoded(name)), value).await
    }

    pub async fn delete_secret(&self, name: &str) -> Result<()> {
        self.delete(&format!("/api/secrets/{}", encoded(name))).await
    }
}
