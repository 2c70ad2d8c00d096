//! Raises an event for each message on the NATS subjects that automations name.

use std::{collections::HashMap, time::Duration};

use async_nats::{Client, ConnectOptions, Message, Subscriber, connection::State};
use chrono::TimeDelta;
use futures::{StreamExt, future::join_all};
use jobgrid_model::{Values, api::Hearing, chain::CHAIN_HEADER, limits};
use jobgrid_store::{QueueMessage, QueueSubject};
use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    DELIVERY_HEADER,
    attempt::{Miss, Sent, in_time},
    channels::Endpoint,
    streams::{Bookmark, Streams},
    targets::queue,
    until_it_answers,
};
use crate::{Engine, workers::is_internal_subject};

const BETWEEN_CONNECTIONS: TimeDelta = TimeDelta::seconds(2);
/// How long a change waits for the listener. It is stored either way.
const PATIENCE: Duration = Duration::from_secs(2);
/// A stream may be made or removed at any time.
const BETWEEN_LOOKS: TimeDelta = TimeDelta::minutes(1);
pub(super) const MESSAGES_AT_ONCE: usize = 64;

/// Once it has connected, its client reconnects and subscribes again by itself.
struct Connection {
    server: Endpoint,
    client: Client,
    subjects: HashMap<String, Listening>,
}

struct Listening {
    /// Nothing for a plain subscription.
    bookmark: Option<Bookmark>,
    task: DropGuard,
}

impl Listening {
    async fn start(engine: &Engine, client: &Client, subject: &str, bookmark: Option<Bookmark>) -> Sent<Self> {
        let stop = engine.shared.stopping.child_token();
        match bookmark.clone() {
            Some(bookmark) => {
                tokio::spawn(stop.clone().run_until_cancelled_owned(bookmark.follow(engine.clone())));
            }
            None => {
                let messages = client.subscribe(subject.to_owned()).await.map_err(queue::no_answer)?;
                engine.keep_running(record(engine.clone(), subject.to_owned(), messages, stop.clone()));
            }
        }
        Ok(Self { bookmark, task: stop.drop_guard() })
    }

    fn stream(&self) -> Option<&str> {
        self.bookmark.as_ref().map(|bookmark| bookmark.stream.as_str())
    }

    async fn end(self) {
        drop(self.task);
        if let Some(bookmark) = self.bookmark {
            bookmark.remove().await;
        }
    }
}

impl Engine {
    /// Returns when the subjects and the server that the store now names are listened to.
    pub(crate) async fn listen_anew(&self) {
        let hub = &self.shared.hub;
        hub.queue_changes.send_modify(|changes| *changes += 1);
        let (asked, mut followed) = (*hub.queue_changes.borrow(), hub.queue_changes_followed.subscribe());
        tokio::time::timeout(PATIENCE, followed.wait_for(|&followed| followed >= asked)).await.ok();
    }
}

pub(super) async fn listen(engine: &Engine) {
    let hub = &engine.shared.hub;
    let (mut changes, mut connection, mut has_failed) = (hub.queue_changes.subscribe(), None, false);
    loop {
        let asked = *changes.borrow_and_update();
        let result = in_time(follow(engine, &mut connection)).await;
        if let (Err(Miss::ForNow(reason) | Miss::ForGood(reason)), false) = (&result, has_failed) {
            tracing::error!("queue messages are not heard: {reason}");
        }
        has_failed = result.is_err();
        hub.queue_changes_followed.send_replace(asked);
        let pause = if has_failed { Some(BETWEEN_CONNECTIONS) } else { connection.as_ref().map(|_| BETWEEN_LOOKS) };
        tokio::select! {
            _ = changes.changed() => {}
            () = engine.shared.clock.sleep_until(pause.map(|pause| engine.now() + pause)) => {}
        }
    }
}

async fn follow(engine: &Engine, current: &mut Option<Connection>) -> Sent<()> {
    let store = &engine.shared.store;
    let wanted = store.queue_subjects(None).await?;
    if let Some(Connection { client, subjects, .. }) = current {
        // One that is not yet heard, though it is here, has been paused and resumed.
        let goes_on = |subject: &String| wanted.iter().any(|it| it.name == *subject && it.hearing != Hearing::NotYet);
        let ended: Vec<_> = subjects.extract_if(|subject, _| !goes_on(subject)).collect();
        if is_connected(client) {
            join_all(ended.into_iter().map(|(_, listening)| listening.end())).await;
        }
    }
    let server = if wanted.is_empty() { None } else { engine.nats_server().await? };
    current.take_if(|connection| Some(&connection.server) != server.as_ref());
    let Some(server) = server else { return Ok(()) };
    let connection = match current {
        Some(connection) => connection,
        None => {
            let client = queue::connect(engine, &server, ConnectOptions::new().max_reconnects(None)).await?;
            current.insert(Connection { server, client, subjects: HashMap::new() })
        }
    };
    if !is_connected(&connection.client) {
        return Err(queue::no_answer("the connection is lost"));
    }
    let (streams, server) = (Streams::list(&connection.client).await, connection.server.shown());
    let mut waiting = None;
    for subject in &wanted {
        let hearing = connection.hear(engine, subject, streams.as_ref()).await?;
        if (hearing, Some(&server)) != (subject.hearing, subject.server.as_ref()) {
            store.note_hearing(subject, hearing, &server).await?;
        }
        waiting = waiting.or((hearing == Hearing::Waiting).then_some(&subject.name));
    }
    catch_up(&connection.client).await?;
    match waiting {
        Some(subject) => Err(Miss::ForNow(format!("JetStream doesn't answer, and those on `{subject}` wait there"))),
        None => Ok(()),
    }
}

fn is_connected(client: &Client) -> bool {
    client.connection_state() == State::Connected
}

impl Connection {
    /// A subject is heard through its bookmark or by subscribing, and never both: subscribing gives up the bookmark.
    async fn hear(&mut self, engine: &Engine, subject: &QueueSubject, streams: Option<&Streams>) -> Sent<Hearing> {
        let name = &subject.name;
        let has_bookmark = matches!(subject.hearing, Hearing::Stream | Hearing::Waiting);
        // Another server or user may never have an answer from JetStream.
        let must_wait = has_bookmark && subject.server == Some(self.server.shown());
        let (before, stream) =
            (self.subjects.get(name).map(Listening::stream), streams.and_then(|it| it.keeping(name)));
        let mut bookmark = None;
        match stream {
            Some(_) if before == Some(stream) => return Ok(Hearing::Stream),
            Some(stream) => match Bookmark::place(engine, &self.client, stream, name, has_bookmark).await {
                Ok(placed) => bookmark = Some(placed),
                Err(_) if must_wait => return Ok(Hearing::Waiting),
                Err(error) => tracing::warn!("`{name}` is heard without its stream, {stream}: {error}"),
            },
            None if streams.is_none() && must_wait => return Ok(Hearing::Waiting),
            None => {}
        }
        let hearing = if bookmark.is_some() { Hearing::Stream } else { Hearing::Live };
        if bookmark.is_some() || before != Some(None) {
            let listening = Listening::start(engine, &self.client, name, bookmark).await?;
            if let Some(replaced) = self.subjects.insert(name.clone(), listening) {
                replaced.end().await;
            }
        }
        Ok(hearing)
    }
}

/// Returns once the server has read all that was sent to it; a flush only writes to the socket. A user who may not
/// use inboxes gets no echo, and waits out the time.
async fn catch_up(client: &Client) -> Sent<()> {
    let inbox = client.new_inbox();
    let mut echoes = client.subscribe(inbox.clone()).await.map_err(queue::no_answer)?;
    client.publish(inbox, Default::default()).await.map_err(queue::no_answer)?;
    tokio::time::timeout(PATIENCE, echoes.next()).await.ok();
    Ok(())
}

/// After `stop` it still stores what has arrived, since a bookmark that takes over begins after that.
async fn record(engine: Engine, listened_to: String, messages: Subscriber, stop: CancellationToken) {
    // A subscription to `>` also hears echoes, the replies that are meant for others, and the workers. What a stream
    // sends to a consumer's inbox comes under its first subject.
    let hears_inboxes = listened_to.starts_with(['>', '*']);
    let is_news = |message: &Message| {
        let is_a_copy = hears_inboxes && message.reply.as_ref().is_some_and(|reply| reply.starts_with("$JS.ACK."));
        !is_a_copy && !is_internal_subject(&message.subject)
    };
    let (mut batches, mut is_subscribed) = (messages.ready_chunks(MESSAGES_AT_ONCE), true);
    loop {
        tokio::select! {
            biased;
            () = stop.cancelled(), if is_subscribed => {
                is_subscribed = false;
                batches.get_mut().unsubscribe().await.ok();
            }
            batch = batches.next() => {
                let Some(batch) = batch else { return };
                let news: Vec<_> = batch.iter().filter(|it| is_news(it)).map(|it| read(&engine, it, &listened_to)).collect();
                if !news.is_empty() {
                    store(&engine, &news).await;
                }
            }
        }
    }
}

pub(super) async fn store(engine: &Engine, messages: &[QueueMessage]) {
    until_it_answers(|| async { Ok(engine.shared.store.record_messages(messages).await?) }).await;
}

/// A JSON object is the event's data, and anything else is its `body`.
pub(super) fn read(engine: &Engine, message: &Message, listened_to: &str) -> QueueMessage {
    let header = |name: &str| message.headers.as_ref()?.get(name).map(|value| value.as_str());
    let json = serde_json::from_slice(&message.payload).ok().filter(|value| !limits::is_too_deep(value));
    let data = match json.unwrap_or_else(|| String::from_utf8_lossy(&message.payload).into()) {
        Value::Object(data) => data,
        body => Values::from_iter([("body".to_owned(), body)]),
    };
    QueueMessage {
        at: engine.now(),
        listened_to: listened_to.to_owned(),
        subject: message.subject.to_string(),
        data,
        chain: engine.chain_in(header(CHAIN_HEADER)),
        key: header(DELIVERY_HEADER).map(crate::digest),
    }
}
