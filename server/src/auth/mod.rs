//! Who is calling, and the checks that come before any handler.

mod attempts;
mod caller;
pub mod cross_site;
pub mod passwords;
pub mod sessions;

pub use attempts::Attempts;
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
pub use caller::{Admin, Author, Credential, SignedIn};
use jobgrid_model::{Role, UserId, api::CreatedToken, validate::names};
use jobgrid_store::{Account, Store};
use sha2::{Digest, Sha256};

use crate::failure::{Answer, Failure};

pub async fn add_user(store: &Store, name: &str, role: Role, password: &str) -> Answer<Account> {
    names::readable("user", name).map_err(Failure::invalid)?;
    Ok(store.add_user(name, role, &passwords::hash(password).await?).await?)
}

pub async fn create_token(store: &Store, owner: UserId, name: &str) -> Answer<CreatedToken> {
    names::readable("token", name).map_err(Failure::invalid)?;
    let secret = format!("jg_{}", random_secret());
    Ok(CreatedToken { token: store.add_token(owner, name, &digest(&secret)).await?, secret })
}

pub fn random_secret() -> String {
    BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>())
}

/// What is stored of a token or a session's ID. They are long and random, so a fast hash is enough.
pub fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
