//! The sign-in cookie, kept in Jobgrid's store.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use jobgrid_model::{UserId, api::User};
use jobgrid_store::{Account, Store};
use tower_sessions::{
    Expiry, Session, SessionManagerLayer, SessionStore,
    cookie::{SameSite, time::Duration},
    session::{Id, Record},
    session_store::{Error, Result},
};

use super::digest;
use crate::failure::Answer;

const LIFETIME: Duration = Duration::days(14);
const ACCOUNT_KEY: &str = "account";

/// Browsers drop a Secure cookie that comes over plain HTTP, so it is Secure only behind HTTPS.
pub fn layer(store: Store, is_https: bool) -> SessionManagerLayer<Sessions> {
    SessionManagerLayer::new(Sessions(store))
        .with_name("jobgrid_session")
        .with_same_site(SameSite::Lax)
        .with_secure(is_https)
        .with_expiry(Expiry::OnInactivity(LIFETIME))
}

/// Under a new ID, so that a cookie known beforehand is worth nothing afterwards.
pub async fn begin(session: &Session, account: &Account) -> Answer<()> {
    session.cycle_id().await?;
    Ok(session.insert(ACCOUNT_KEY, (account.user.id, account.session_epoch)).await?)
}

/// Reads the store each time, so that a sign-out or a change of role takes effect at once.
pub(super) async fn user(store: &Store, id: Id) -> Answer<Option<User>> {
    let session = Session::new(Some(id), std::sync::Arc::new(Sessions(store.clone())), None);
    let Some((user, epoch)) = session.get::<(UserId, i64)>(ACCOUNT_KEY).await? else { return Ok(None) };
    Ok(store.account(user).await?.filter(|account| account.session_epoch == epoch).map(|account| account.user))
}

#[derive(Clone, Debug)]
pub struct Sessions(Store);

#[async_trait]
impl SessionStore for Sessions {
    /// IDs are 128 random bits, so there is no collision to look for.
    async fn create(&self, record: &mut Record) -> Result<()> {
        self.save(record).await
    }

    /// The ID is left out of what is stored, so that a copy of the database signs nobody in.
    async fn save(&self, record: &Record) -> Result<()> {
        let data = serde_json::to_string(&Record { id: Id(0), ..record.clone() }).map_err(backend)?;
        let expires_at = DateTime::from(std::time::SystemTime::from(record.expiry_date));
        self.0.save_session(&digest(&record.id.to_string()), &data, expires_at, Utc::now()).await.map_err(backend)
    }

    async fn load(&self, id: &Id) -> Result<Option<Record>> {
        let data = self.0.session(&digest(&id.to_string()), Utc::now()).await.map_err(backend)?;
        data.map(|data| Ok(Record { id: *id, ..serde_json::from_str(&data).map_err(backend)? })).transpose()
    }

    async fn delete(&self, id: &Id) -> Result<()> {
        self.0.delete_session(&digest(&id.to_string())).await.map_err(backend)
    }
}

fn backend(error: impl ToString) -> Error {
    Error::Backend(error.to_string())
}
