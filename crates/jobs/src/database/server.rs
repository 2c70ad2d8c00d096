//! What PostgreSQL and MySQL have in common: URLs, connecting, and ending one session from another.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use sqlx::{ConnectOptions, Connection, Executor};
use url::Url;

use super::{Driver, QueryError, ask};
use crate::SHORTEST_MASKED;

pub(super) struct ServerUrl<'a> {
    written: &'a str,
    pub url: Url,
}

impl<'a> ServerUrl<'a> {
    /// The drivers ignore an option that they don't know, so a misspelt `sslmode` would go unnoticed.
    pub fn parse(written: &'a str, known_options: &[&str]) -> Result<Self, String> {
        let unreadable = |reason: &str| {
            format!(
                "the URL can't be read ({reason}); write it as SCHEME://USER:PASSWORD@HOST:PORT/DATABASE, with any \
                 `/`, `?`, `#` or `%` in the password as %2F, %3F, %23 or %25"
            )
        };
        let url = Url::parse(written).map_err(|error| unreadable(&error.to_string()))?;
        // After a stray character in a password, its rest is taken for the path, an option or the fragment.
        let has_stray_at = url.path().contains('@') || url.query_pairs().any(|(name, _)| name.contains('@'));
        if url.cannot_be_a_base() || url.fragment().is_some() || has_stray_at {
            return Err(unreadable("a character is out of place"));
        }
        let is_known = |name: &str| known_options.contains(&name.replace('-', "").as_str());
        if let Some((name, _)) = url.query_pairs().find(|(name, _)| !is_known(name)) {
            return Err(format!("the URL's option `{name}` is not known; use any of {}", known_options.join(", ")));
        }
        Ok(Self { written, url })
    }

    pub fn option(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key.replace('-', "") == name).map(|(_, value)| value.into())
    }

    pub fn passwords(&self) -> Vec<String> {
        let in_front = self.url.password().into_iter();
        let in_front =
            in_front.flat_map(|password| [password.into(), percent_decode_str(password).decode_utf8_lossy()]);
        let all = in_front.map(String::from).chain(self.option("password")).filter(|password| !password.is_empty());
        let to_mask = |password: String| if password.len() < SHORTEST_MASKED { self.written.into() } else { password };
        let mut passwords: Vec<_> = all.map(to_mask).collect();
        passwords.dedup();
        passwords
    }

    /// The driver's own log of statements is turned off, since they hold secrets.
    pub fn to_options<O: ConnectOptions>(&self) -> Result<O, String> {
        O::from_url(&self.url).map(O::disable_statement_logging).map_err(|error| format!("the URL is refused: {error}"))
    }
}

pub(super) async fn connect<C: Connection>(options: &C::Options) -> Result<C, QueryError> {
    C::connect_with(options).await.map_err(|error| match error {
        sqlx::Error::Io(error) => {
            format!("{error}; check the host and the port, and that the server is running").into()
        }
        other => other.into(),
    })
}

/// Runs `end` on a connection of its own, and waits until the query `count` gives 0.
pub(super) async fn end_session<D: Driver>(
    options: &<D::Connection as Connection>::Options,
    end: String,
    count: String,
) -> Result<(), QueryError>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
{
    let mut other: D::Connection = connect(options).await?;
    // This also fails if the session has ended already.
    let ended = other.execute(sqlx::AssertSqlSafe(end)).await.map(drop);
    while ask(&mut other, count.clone()).await? != ["0"] {
        ended.as_ref().map_err(ToString::to_string)?;
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(other.close().await?)
}
