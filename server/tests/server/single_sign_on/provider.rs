//! A provider that says whatever a test wants, true or not. The browser tests use a real one.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU8, AtomicUsize, Ordering},
    },
};

use axum::{
    Json, Router,
    routing::{get, post},
};
use base64::prelude::*;
use http::{HeaderMap, header::CONTENT_TYPE};
use openidconnect::{
    JsonWebKeyId, PrivateSigningKey,
    core::{CoreEdDsaPrivateSigningKey, CoreJwsSigningAlgorithm},
};
use serde_json::{Value, json};

pub struct Provider {
    pub issuer: String,
    /// The number of the one key that it publishes.
    pub key: Arc<AtomicU8>,
    /// Its list of keys is padded to this size.
    pub padded_bytes: Arc<AtomicUsize>,
}

impl Provider {
    /// A code is the tokens that it is exchanged for, and an access token the userinfo that it gives.
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let metadata = json!({
            "issuer": issuer,
            "authorization_endpoint": format!("{issuer}/authorize"),
            "token_endpoint": format!("{issuer}/token"),
            "userinfo_endpoint": format!("{issuer}/userinfo"),
            "jwks_uri": format!("{issuer}/keys"),
            "response_types_supported": ["code"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["EdDSA", "none"],
            "scopes_supported": ["openid", "profile", "groups"],
        });
        let published = Arc::new(AtomicU8::new(1));
        let number = published.clone();
        let padded_bytes = Arc::new(AtomicUsize::new(0));
        let size = padded_bytes.clone();
        let keys = async move || {
            let keys = json!({"keys": [key(number.load(Ordering::SeqCst)).as_verification_key()]}).to_string();
            let padding = " ".repeat(size.load(Ordering::SeqCst).saturating_sub(keys.len()));
            ([(CONTENT_TYPE, "application/json")], keys + &padding)
        };
        let token = async |form: String| Json(decoded(&fields(&form)["code"]));
        let user_info = async |headers: HeaderMap| {
            Json(decoded(headers["authorization"].to_str().unwrap().trim_start_matches("Bearer ")))
        };
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(async move || Json(metadata.clone())))
            .route("/keys", get(keys))
            .route("/token", post(token))
            .route("/userinfo", get(user_info));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { issuer, key: published, padded_bytes }
    }
}

/// Key 0 stands for no signature.
pub fn code(claims: &Value, key_number: u8, user_info: &Value) -> String {
    let head = json!({"alg": if key_number == 0 { "none" } else { "EdDSA" }, "kid": "the key"});
    let signed = format!("{}.{}", encoded(&head), encoded(claims));
    let signature = match key_number {
        0 => Vec::new(),
        number => key(number).sign(&CoreJwsSigningAlgorithm::EdDsa, signed.as_bytes()).unwrap(),
    };
    let id_token = format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature));
    encoded(
        &json!({"id_token": id_token, "access_token": encoded(user_info), "token_type": "Bearer", "expires_in": 60}),
    )
}

pub fn fields(query: &str) -> HashMap<String, String> {
    url::form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

fn key(number: u8) -> CoreEdDsaPrivateSigningKey {
    let pkcs8 = [hex::decode("302e020100300506032b657004220420").unwrap(), vec![number; 32]].concat();
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----", BASE64_STANDARD.encode(pkcs8));
    CoreEdDsaPrivateSigningKey::from_ed25519_pem(&pem, Some(JsonWebKeyId::new("the key".into()))).unwrap()
}

fn encoded(value: &Value) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(value.to_string())
}

fn decoded(text: &str) -> Value {
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(text).unwrap()).unwrap()
}
