//! `jobgrid.webhook`, signed as the Standard Webhooks specification says.

use std::error::Error;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jobgrid_model::{
    api::{Automation, WEBHOOK_SECRET, encoded},
    chain::CHAIN_HEADER,
    limits,
    template::{self, Piece},
};
use reqwest::{Client, StatusCode, header::CONTENT_TYPE};
use serde_json::{Value, json};
use sha2::Sha256;
use url::Url;

use crate::{
    Engine,
    automations::{
        attempt::{Miss, Receipt, Sent},
        letter::{self, Letter},
    },
    vault::Contents,
};

const QUOTED_CHARS: usize = 200;

pub(in crate::automations) async fn call(engine: &Engine, letter: &Letter<'_>) -> Sent {
    let vault = engine.vault().contents();
    let (url, is_secret) = address(letter, &vault)?;
    let link = letter::link(engine, &letter.due.delivery.event);
    let body = match letter.automation.text("format") {
        Some("slack") => slack(&letter.message()?, link).to_string(),
        Some("teams") => teams(&letter.message()?, link).to_string(),
        _ => {
            let mut event = letter.event.clone();
            event.extend(letter.text("message")?.map(|message| ("message".to_owned(), message.into())));
            Value::from(event).to_string()
        }
    };
    let (key, at) = (vault.secret(signing_secret(letter.automation)).map_err(Miss::ForGood)?, engine.now().timestamp());
    let request = client(engine, &url)
        .await?
        .post(url)
        .header(CONTENT_TYPE, "application/json")
        .header("webhook-id", letter.key())
        .header("webhook-timestamp", at)
        .header("webhook-signature", sign(key, &format!("{}.{at}.{body}", letter.key())))
        .header(CHAIN_HEADER, letter.chain_header(engine));
    let mut response = request.body(body).send().await.map_err(no_answer)?;

    let status = response.status();
    if status.is_success() {
        return Ok(Receipt::from(format!("the webhook answered {status}")));
    }
    // An answer may repeat a part of the address, which no mask would recognise.
    let start = if is_secret { None } else { response.chunk().await.ok().flatten() };
    let quoted = start.map(|start| {
        format!(": {}", limits::shorten(vault.mask.text(&String::from_utf8_lossy(&start)).trim(), QUOTED_CHARS))
    });
    let reason = format!("the webhook answered {status}{}", quoted.unwrap_or_default());
    let passing = [StatusCode::REQUEST_TIMEOUT, StatusCode::TOO_EARLY, StatusCode::TOO_MANY_REQUESTS];
    Err(if status.is_server_error() || passing.contains(&status) {
        Miss::ForNow(reason)
    } else {
        Miss::ForGood(reason)
    })
}

/// The name of the secret that signs it, which may be written bare or as `{{ secrets.NAME }}`.
pub(in crate::automations) fn signing_secret(automation: &Automation) -> &str {
    let name = automation.text("secret").map_or(WEBHOOK_SECRET, template::condition);
    name.strip_prefix("secrets.").unwrap_or(name)
}

/// Refuses a `url` property that can't become an address, or that shows a password.
pub(in crate::automations) fn check_address(template: &str) -> Result<(), String> {
    let pieces = template::pieces(template.trim()).map_err(|error| error.to_string())?;
    if matches!(pieces.first(), Some(Piece::Expression(first)) if first.starts_with("secrets.")) {
        return Ok(());
    }
    let sample: String = pieces.iter().map(|piece| if let Piece::Text(text) = piece { *text } else { "1" }).collect();
    match parse(&sample)?.password() {
        Some(password) if password != "1" => {
            Err("keep the address's password in a secret, and write `{{ secrets.NAME }}` in its place".to_owned())
        }
        _ => Ok(()),
    }
}

fn parse(address: &str) -> Result<Url, String> {
    let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "a webhook's `url` must be an address that starts with https:// or http://".to_owned())
}

/// Also gives whether it may hold a secret. Values are encoded, but for a secret that the address starts with.
fn address(letter: &Letter<'_>, vault: &Contents) -> Sent<(Url, bool)> {
    let (mut scope, mut address, mut is_secret) = (letter.scope.clone(), String::new(), false);
    for piece in template::pieces(letter.automation.text("url").unwrap_or_default().trim())? {
        let expression = match piece {
            Piece::Expression(expression) => expression,
            Piece::Text(text) => {
                address.push_str(text);
                continue;
            }
        };
        let paths = template::paths_in(expression)?;
        for name in paths.iter().filter(|path| path.root == "secrets").filter_map(|path| path.key(0)) {
            scope.set_secret(name, vault.secret(name).map_err(Miss::ForGood)?);
            is_secret = true;
        }
        let value = template::to_text(&scope.eval(expression)?);
        let is_start = address.is_empty() && paths.iter().all(|path| path.root == "secrets");
        address.push_str(&if is_start { value.trim().to_owned() } else { encoded(&value).to_string() });
    }
    let url = parse(&address).map_err(Miss::ForGood)?;
    is_secret |= url.query().is_some();
    Ok((url, is_secret))
}

/// A key that starts with `whsec_` is Base64, as the specification's libraries take it; any other counts as it is.
fn sign(key: &str, content: &str) -> String {
    let decoded = key.trim().strip_prefix("whsec_").and_then(|key| BASE64_STANDARD.decode(key).ok());
    let mut mac =
        Hmac::<Sha256>::new_from_slice(decoded.as_deref().unwrap_or(key.as_bytes())).expect("any length will do");
    mac.update(content.as_bytes());
    format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
}

/// Escaped, so that a value can't mention a whole channel or pose as a link.
fn slack(message: &str, link: Option<String>) -> Value {
    let text = link.map_or_else(|| message.to_owned(), |link| format!("{message}\n{link}"));
    json!({"text": text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"), "mrkdwn": false})
}

/// An Adaptive Card. Text runs, unlike text blocks, are not read as Markdown.
fn teams(message: &str, link: Option<String>) -> Value {
    let paragraph = |line| json!({"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]});
    let body: Vec<Value> = message.lines().map(paragraph).collect();
    let open = |url| json!({"type": "Action.OpenUrl", "title": "Open in Jobgrid", "url": url});
    let card =
        json!({"type": "AdaptiveCard", "version": "1.4", "body": body, "actions": Vec::from_iter(link.map(open))});
    json!({"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}]})
}

async fn client<'a>(engine: &'a Engine, url: &Url) -> Sent<&'a Client> {
    let hub = &engine.shared.hub;
    let build = || async {
        let builder = jobgrid_jobs::http_client(url).user_agent(concat!("Jobgrid/", env!("CARGO_PKG_VERSION")));
        let built = tokio::task::spawn_blocking(|| builder.build()).await;
        built.map_err(|error| Miss::ForNow(error.to_string()))?.map_err(no_answer)
    };
    if url.scheme() == "http" { &hub.plain_web } else { &hub.secure_web }.get_or_try_init(build).await
}

fn no_answer(error: reqwest::Error) -> Miss {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
    Miss::ForNow(format!("the webhook can't be reached: {}", cause.unwrap_or(&error)))
}
