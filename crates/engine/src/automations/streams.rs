//! Hearing a subject through the JetStream stream that keeps it, and so also what came while Jobgrid was away.
//!
//! The streams are their owners'. One of Jobgrid's own would keep them from making theirs for the same subjects.

use std::time::Duration;

use async_nats::{
    Client, Error,
    jetstream::{
        self, Context,
        consumer::{DeliverPolicy, PullConsumer, pull},
        context::ConsumerInfoErrorKind,
        stream::{Config, Info, RetentionPolicy},
    },
};
use futures::{StreamExt, TryStreamExt};
use jobgrid_model::api::{AutomationCondition, Service};

use super::listener::{MESSAGES_AT_ONCE, read, store};
use crate::Engine;

/// After this, a message that went to a server that has died comes again.
const REDELIVERY: Duration = Duration::from_secs(5);
/// After this, NATS forgets a Jobgrid that is gone.
const LONGEST_ABSENCE: Duration = Duration::from_secs(30 * 24 * 3_600);
const BETWEEN_TRIES: Duration = Duration::from_secs(2);

pub(super) struct Streams(Vec<Config>);

impl Streams {
    /// Nothing if NATS doesn't tell, as when Jobgrid's user may not ask.
    pub async fn list(client: &Client) -> Option<Self> {
        if !client.server_info().jetstream {
            return Some(Self(Vec::new()));
        }
        let streams: Vec<Info> = jetstream::new(client.clone()).streams().try_collect().await.ok()?;
        Some(Self(streams.into_iter().map(|stream| stream.config).collect()))
    }

    /// The stream that has every message of a subject or pattern. From a work queue, Jobgrid would take them away.
    pub fn keeping(&self, subject: &str) -> Option<&str> {
        let covers = |kept: &String| {
            AutomationCondition::new(Service::Queue, "message", kept).hears(subject)
                && (kept.ends_with('>') || !subject.ends_with('>'))
        };
        let is_usable = |it: &&Config| it.retention != RetentionPolicy::WorkQueue && it.subject_transform.is_none();
        self.0.iter().filter(is_usable).find(|it| it.subjects.iter().any(covers)).map(|it| it.name.as_str())
    }
}

/// A durable consumer, by which NATS remembers how far Jobgrid has read.
#[derive(Clone)]
pub(super) struct Bookmark {
    pub stream: String,
    jetstream: Context,
    name: String,
    subject: String,
    /// When the stream was made, as it was last seen.
    stream_made: Option<String>,
}

impl Bookmark {
    /// It starts at the stream's end, unless it `goes_on` from an earlier one.
    pub async fn place(
        engine: &Engine,
        client: &Client,
        stream: &str,
        subject: &str,
        goes_on: bool,
    ) -> Result<Self, Error> {
        let (installation, namespace) = (engine.shared.installation, &engine.shared.hub.presets.nats.namespace);
        let name = format!("jobgrid-{}", &crate::digest(&format!("{installation} {namespace} {subject}"))[..16]);
        let (jetstream, stream, subject) = (jetstream::new(client.clone()), stream.to_owned(), subject.to_owned());
        let mut bookmark = Self { stream, jetstream, name, subject, stream_made: None };
        if !goes_on {
            bookmark.remove_leftover().await?;
        }
        bookmark.consumer().await?;
        Ok(bookmark)
    }

    /// A consumer that was given up while NATS was away would bring all that has come since.
    async fn remove_leftover(&self) -> Result<(), Error> {
        let stream = self.jetstream.get_stream(&self.stream).await?;
        match stream.consumer_info(&self.name).await {
            Ok(_) => Ok(stream.delete_consumer(&self.name).await.map(drop)?),
            Err(error) if error.kind() == ConsumerInfoErrorKind::NotFound => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn remove(self) {
        self.jetstream.delete_consumer_from_stream(&self.name, &self.stream).await.ok();
    }

    pub async fn follow(mut self, engine: Engine) {
        loop {
            if let Err(error) = self.record(&engine).await {
                tracing::warn!("messages on `{}` wait in the stream {}: {error}", self.subject, self.stream);
            }
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
    }

    async fn consumer(&mut self) -> Result<PullConsumer, Error> {
        let stream = self.jetstream.get_stream(&self.stream).await?;
        let made = stream.cached_info().created.to_string();
        // Everything in a stream that was made anew is news.
        let is_anew = self.stream_made.as_ref().is_some_and(|before| *before != made);
        let config = pull::Config {
            durable_name: Some(self.name.clone()),
            description: Some("Jobgrid's automations".to_owned()),
            filter_subject: self.subject.clone(),
            deliver_policy: if is_anew { DeliverPolicy::All } else { DeliverPolicy::New },
            ack_wait: REDELIVERY,
            inactive_threshold: LONGEST_ABSENCE,
            ..pull::Config::default()
        };
        let consumer = stream.get_or_create_consumer(&self.name, config).await?;
        self.stream_made = Some(made);
        Ok(consumer)
    }

    /// A message is acknowledged once it is stored, and its key makes one that comes again count once.
    async fn record(&mut self, engine: &Engine) -> Result<(), Error> {
        let mut batches = self.consumer().await?.messages().await?.ready_chunks(MESSAGES_AT_ONCE);
        while let Some(batch) = batches.next().await {
            let batch = batch.into_iter().collect::<Result<Vec<_>, _>>()?;
            let mut messages = Vec::new();
            for kept in &batch {
                let (mut message, place) = (read(engine, &kept.message, &self.subject), kept.info()?);
                message.key.get_or_insert(format!("{} {} {}", place.stream, place.stream_sequence, place.published));
                messages.push(message);
            }
            store(engine, &messages).await;
            for kept in &batch {
                kept.ack().await?;
            }
        }
        Ok(())
    }
}
