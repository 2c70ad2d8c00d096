use argon2::{Argon2, PasswordHasher, PasswordVerifier};
use jobgrid_model::api::SHORTEST_PASSWORD;
use tokio::sync::Semaphore;

use crate::failure::{Answer, Failure};

const LONGEST_PASSWORD: usize = 1_000;

/// Each hash takes 19 MB and a core, so a crowd of sign-ins queues here.
static HASHING: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: &str) -> Answer<String> {
    if !(SHORTEST_PASSWORD..=LONGEST_PASSWORD).contains(&password.chars().count()) {
        return Err(Failure::invalid(format!("a password needs {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters")));
    }
    let password = password.to_owned();
    let hash = off_thread(move || Argon2::default().hash_password(password.as_bytes())).await?;
    Ok(hash.map_err(Failure::unexpected)?.to_string())
}

/// Takes as long without a `hash` as with one, so that the wait doesn't tell which users exist.
pub async fn verify(password: &str, hash: Option<&str>) -> Answer<bool> {
    let (password, hash) = (password.to_owned(), hash.map(str::to_owned));
    off_thread(move || match hash {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), hash.as_str()).is_ok(),
        None => {
            std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).ok());
            false
        }
    })
    .await
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Answer<T> {
    let turn = HASHING.acquire().await.map_err(Failure::unexpected)?;
    let work = move || {
        let _turn = turn;
        let result = work();
        crate::memory::release();
        result
    };
    tokio::task::spawn_blocking(work).await.map_err(Failure::unexpected)
}
