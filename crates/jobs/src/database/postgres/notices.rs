//! `RAISE NOTICE` and warnings. The driver only gives them to `tracing`, where they would reach the server's own log,
//! unmasked, and not the step's.

use std::{fmt, sync::mpsc, task::Poll};

use futures::{StreamExt, stream};
use tracing::{
    Dispatch, Event, Metadata, Subscriber,
    field::{Field, Visit},
    instrument::WithSubscriber,
    span,
};

use crate::database::{Item, QueryError, Reply, Results};

/// Adds the notices to a statement's results, in the order in which they came.
pub(super) fn among(mut results: Results<'_>) -> Results<'_> {
    let (sender, queue) = mpsc::channel();
    let listener = Dispatch::new(Listener(sender.clone()));
    let next = stream::poll_fn(move |context| {
        if let Ok(queued) = queue.try_recv() {
            return Poll::Ready(queued);
        }
        if let Poll::Ready(item) = tracing::dispatcher::with_default(&listener, || results.poll_next_unpin(context)) {
            sender.send(item).ok();
        }
        queue.try_recv().map_or(Poll::Pending, Poll::Ready)
    });
    next.boxed()
}

/// Drops the notices that come during some work.
pub(super) fn unheard<'a, T>(work: impl Future<Output = Result<T, QueryError>> + Send + 'a) -> Reply<'a, T> {
    Box::pin(work.with_subscriber(Dispatch::none()))
}

struct Listener(mpsc::Sender<Option<Result<Item, QueryError>>>);

impl Subscriber for Listener {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "sqlx::postgres::notice"
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut &*self);
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

impl Visit for &Listener {
    fn record_str(&mut self, _: &Field, message: &str) {
        self.0.send(Some(Ok(Item::Notice(message.to_owned())))).ok();
    }

    fn record_debug(&mut self, _: &Field, _: &dyn fmt::Debug) {}
}
