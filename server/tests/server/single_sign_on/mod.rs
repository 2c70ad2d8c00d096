//! Single sign-on, with a provider that also gives the answers that no real one would.

mod accounts;
mod limits;
mod protocol;
mod provider;

use std::{collections::HashMap, sync::atomic::Ordering};

use provider::Provider;
use serde_json::{Value, json};

use crate::{
    access::Row,
    support::{Caller, Jobgrid},
};

pub fn routes() -> Vec<Row> {
    vec![("GET /api/single-sign-on", Value::Null, [200; 4])]
}

fn flags(issuer: &str) -> Vec<&str> {
    let fixed = "--oidc-client-id jobgrid --oidc-client-secret hidden --oidc-admin-groups ops;CN=root,OU=it \
        --oidc-author-groups data --oidc-viewer-groups staff;4711";
    ["--oidc-issuer", issuer].into_iter().chain(fixed.split(' ')).collect()
}

struct Site {
    jobgrid: Jobgrid,
    provider: Provider,
}

/// A browser that has been sent to the provider.
struct Trip {
    cookie: String,
    asked: HashMap<String, String>,
}

/// Where the callback led, or the page that it showed.
#[derive(Debug)]
struct Ending {
    status: u16,
    text: String,
    cookie: Option<String>,
}

impl Site {
    async fn start(database_url: Option<String>, more_flags: &[&str]) -> Self {
        let provider = Provider::start().await;
        let flags = [flags(&provider.issuer).as_slice(), more_flags].concat();
        Self { jobgrid: Jobgrid::start_with(database_url, &flags), provider }
    }

    async fn leave(&self, query: &str) -> Trip {
        let reply = self.jobgrid.nobody().call(&format!("GET /sign-in/oidc?{query}"), Value::Null).await;
        assert_eq!(reply.status, 303, "{}", reply.text);
        let asked = provider::fields(reply.headers["location"].to_str().unwrap().split_once('?').unwrap().1);
        Trip { cookie: reply.headers["set-cookie"].to_str().unwrap().to_owned(), asked }
    }

    /// The claims of a good ID token for this trip, with `changes`.
    fn claims(&self, trip: &Trip, changes: Value) -> Value {
        let now = chrono::Utc::now().timestamp();
        let mut claims = json!({
            "iss": self.provider.issuer, "aud": "jobgrid", "iat": now, "exp": now + 600, "nonce": trip.asked["nonce"],
            "sub": "1", "preferred_username": "newcomer", "groups": ["data"],
        });
        let members = claims.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        claims
    }

    async fn come_back(&self, trip: &Trip, answer: &str) -> Ending {
        let route = format!("GET /sign-in/oidc/callback?state={}&{answer}", trip.asked["state"]);
        let reply = self.browser(&trip.cookie).call(&route, Value::Null).await;
        let header = |name| reply.headers.get(name).map(|value| value.to_str().unwrap().to_owned());
        Ending {
            status: reply.status,
            text: header("location").unwrap_or(reply.text.clone()),
            cookie: header("set-cookie"),
        }
    }

    fn answer(&self, trip: &Trip, changes: Value, user_info: Value) -> String {
        let key = self.provider.key.load(Ordering::SeqCst);
        format!("code={}", provider::code(&self.claims(trip, changes), key, &user_info))
    }

    async fn attempt(&self, changes: Value, user_info: Value) -> Ending {
        let trip = self.leave("").await;
        self.come_back(&trip, &self.answer(&trip, changes, user_info)).await
    }

    async fn sign_in(&self, changes: Value) -> Caller {
        self.signed_in(self.attempt(changes, json!({"sub": "1"})).await)
    }

    #[track_caller]
    fn signed_in(&self, ending: Ending) -> Caller {
        self.browser(ending.cookie.as_ref().unwrap_or_else(|| panic!("{ending:?}")))
    }

    fn browser(&self, cookie: &str) -> Caller {
        self.jobgrid.nobody().with(&[("cookie", cookie.split(';').next().unwrap())])
    }
}

impl Ending {
    #[track_caller]
    fn refuses(&self, status: u16, words: &str) {
        assert!(self.status == status && self.text.contains(words) && self.cookie.is_none(), "{words}: {self:?}");
    }
}
