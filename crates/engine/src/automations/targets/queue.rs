//! `jobgrid.queue`. The delivery's ID is the `Nats-Msg-Id`, by which a JetStream stream drops repeats.

use async_nats::{Client, ConnectOptions, HeaderMap};
use futures::StreamExt;
use jobgrid_model::{api::AutomationCondition, chain::CHAIN_HEADER};
use tokio::sync::mpsc;

use crate::{
    Engine,
    automations::{
        DELIVERY_HEADER,
        attempt::{Miss, Receipt, Sent},
        channels::{Endpoint, Kind},
        letter::Letter,
    },
    workers::is_internal_subject,
};

pub(in crate::automations) async fn publish(engine: &Engine, letter: &Letter<'_>) -> Sent {
    let subject = letter.text("subject")?.unwrap_or_default();
    AutomationCondition::check_subject(&subject, false).map_err(Miss::ForGood)?;
    if is_internal_subject(&subject) {
        return Err(Miss::ForGood(format!("`{subject}` is a subject of NATS or of Jobgrid's workers; use another")));
    }
    let server = engine.nats_server().await?.ok_or_else(|| Kind::Nats.unset())?;
    let (complain, mut complaints) = mpsc::unbounded_channel();
    // A client that reconnects would hold the message back, and send it beside the retry.
    let options = ConnectOptions::new().max_reconnects(1).event_callback(move |event| {
        if let async_nats::Event::ServerError(error) = event {
            complain.send(error.to_string()).ok();
        }
        std::future::ready(())
    });
    let client = connect(engine, &server, options).await?;
    let body = letter.json();
    if body.len() > client.max_payload() {
        return Err(Miss::ForGood(format!(
            "the message is larger than the NATS server's limit of {} bytes",
            client.max_payload()
        )));
    }
    let mut headers = HeaderMap::new();
    headers.insert("Nats-Msg-Id", letter.key());
    headers.insert(DELIVERY_HEADER, letter.key());
    headers.insert(CHAIN_HEADER, letter.chain_header(engine));

    // NATS acknowledges nothing, so hearing the message back is the proof that it arrived.
    let mut echoes = client.subscribe(subject.clone()).await.map_err(no_answer)?;
    client.publish_with_headers(subject.clone(), headers, body.into()).await.map_err(no_answer)?;
    loop {
        tokio::select! {
            echo = echoes.next() => {
                let headers = echo.ok_or_else(|| no_answer("it hung up"))?.headers.unwrap_or_default();
                if headers.get(DELIVERY_HEADER).is_some_and(|key| key.as_str() == letter.key()) {
                    return Ok(Receipt::from(format!("published to `{subject}`")));
                }
            }
            Some(complaint) = complaints.recv() => {
                let fix = "Jobgrid's user needs to publish and to subscribe to the subject";
                return Err(Miss::ForGood(format!("the NATS server refused: {complaint}; {fix}")));
            }
        }
    }
}

pub(in crate::automations) async fn test(engine: &Engine) -> Sent {
    let server = engine.nats_server().await?.ok_or_else(|| Kind::Nats.unset())?;
    let version = connect(engine, &server, ConnectOptions::new()).await?.server_info().version;
    Ok(Receipt::from(format!("NATS {version} answers")))
}

pub(in crate::automations) async fn connect(
    engine: &Engine,
    server: &Endpoint,
    options: ConnectOptions,
) -> Sent<Client> {
    engine.shared.hub.presets.nats.connect(server, options).await.map_err(|error| Miss::ForNow(error.to_string()))
}

pub(in crate::automations) fn no_answer(error: impl std::fmt::Display) -> Miss {
    Miss::ForNow(format!("the NATS server can't be used: {error}"))
}
