//! One attempt at one delivery, and what follows from its result.

use std::time::Duration;

use chrono::TimeDelta;
use jobgrid_model::{
    Role, RunId, Timestamp,
    api::{Automation, AutomationAttempt, AutomationOutcome, AutomationTarget, NoticeKind, OPERATOR, Service},
    chain::{CHECK_FOR_A_LOOP, Member},
    event::{Audience, Event},
    limits,
    template::TemplateError,
};
use jobgrid_store::{DueDelivery, Errand, LoopTurn, Settlement, StoreError};

use super::{letter::Letter, targets};
use crate::{Engine, EngineError};

/// With the pauses between them, these last almost four hours.
const ATTEMPTS: u32 = 12;
const LONGEST_PAUSE_SECONDS: i64 = 3_600;
const TIMEOUT: Duration = Duration::from_secs(30);

/// What a target did.
#[derive(Default)]
pub(super) struct Receipt {
    pub result: String,
    pub run: Option<RunId>,
    /// Stored together with the delivery's end.
    pub event: Option<Event>,
}

impl From<String> for Receipt {
    fn from(result: String) -> Self {
        Self { result, ..Self::default() }
    }
}

/// Why a delivery was not made.
pub(super) enum Miss {
    /// Someone has asked for that.
    Skipped(String),
    ForNow(String),
    ForGood(String),
}

pub(super) type Sent<T = Receipt> = Result<T, Miss>;

impl From<EngineError> for Miss {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Invalid(cause) | EngineError::Forbidden(cause) => Self::ForGood(cause),
            other => Self::ForNow(other.to_string()),
        }
    }
}

impl From<StoreError> for Miss {
    fn from(error: StoreError) -> Self {
        Self::ForNow(error.to_string())
    }
}

impl From<TemplateError> for Miss {
    fn from(error: TemplateError) -> Self {
        Self::ForGood(error.to_string())
    }
}

pub(super) async fn in_time<T>(work: impl Future<Output = Sent<T>>) -> Sent<T> {
    let late = |_| Miss::ForNow(format!("there was no answer within {} seconds", TIMEOUT.as_secs()));
    tokio::time::timeout(TIMEOUT, work).await.map_err(late)?
}

fn is_last(due: &DueDelivery) -> bool {
    due.tries + 1 >= ATTEMPTS || due.delivery.test
}

pub(super) async fn make(engine: &Engine, due: &DueDelivery) -> Settlement {
    let sent = in_time(send(engine, due)).await;
    let at = engine.now();
    let (outcome, Receipt { result, run, event }) = match sent {
        Ok(receipt) => (AutomationOutcome::Delivered, receipt),
        Err(Miss::Skipped(reason)) => (AutomationOutcome::Skipped, reason.into()),
        Err(Miss::ForNow(reason)) if !is_last(due) => (AutomationOutcome::Retrying, reason.into()),
        Err(Miss::ForNow(reason) | Miss::ForGood(reason)) => (AutomationOutcome::Failed, reason.into()),
    };
    let result = limits::shorten(&engine.vault().contents().mask.text(&result), limits::ERROR_CHARS);
    let pause = TimeDelta::seconds(3_i64.saturating_pow(due.tries).min(LONGEST_PAUSE_SECONDS));
    Settlement {
        retry_at: (outcome == AutomationOutcome::Retrying).then(|| at + pause),
        event: if outcome == AutomationOutcome::Failed { report(due, &result, at) } else { event },
        attempt: AutomationAttempt { at, result },
        outcome,
        run,
    }
}

async fn send(engine: &Engine, due: &DueDelivery) -> Sent {
    let automation = match &due.errand {
        Errand::Automation(automation) => automation,
        Errand::Notice { address, .. } => return targets::email::send_notice(engine, due, address).await,
        Errand::Gone => return Err(Miss::Skipped("it is no longer wanted".to_owned())),
    };
    check_may_act(engine, due, automation).await?;
    count_turn(engine, due, automation).await?;
    let letter = Letter::write(engine, due, automation).await?;
    match automation.target {
        AutomationTarget::Workflow => targets::workflow::start(engine, &letter).await,
        AutomationTarget::Inbox => targets::inbox::tell(engine, &letter).await,
        AutomationTarget::Email => targets::email::send(engine, &letter).await,
        AutomationTarget::Webhook => targets::webhook::call(engine, &letter).await,
        AutomationTarget::Queue => targets::queue::publish(engine, &letter).await,
    }
}

async fn check_may_act(engine: &Engine, due: &DueDelivery, automation: &Automation) -> Sent<()> {
    if !automation.enabled && !due.delivery.test {
        return Err(Miss::Skipped("the automation is paused".to_owned()));
    }
    let owner = &automation.owner;
    let account = engine.shared.store.account_named(owner).await?;
    if owner != OPERATOR && !account.is_some_and(|it| it.user.role == Role::Admin && !it.user.disabled) {
        let fix = if automation.managed { "publish a new version of its workflow" } else { "save it" };
        return Err(Miss::ForGood(format!(
            "its owner, {owner}, is no longer an admin; an admin can {fix} to take it over"
        )));
    }
    if is_past_the_limit(due, automation) {
        return Err(Miss::ForGood(format!(
            "it was stopped at the limit of {} automations in a chain; {CHECK_FOR_A_LOOP}",
            limits::CHAIN
        )));
    }
    Ok(())
}

/// A loop of messages or webhooks may branch without passing a workflow, whose runs the driver would count.
async fn count_turn(engine: &Engine, due: &DueDelivery, automation: &Automation) -> Sent<()> {
    let mark = automation.id.and_then(|id| due.chain.mark_of(Member::Automation(id)));
    let Some(mark) = mark else { return Ok(()) };
    let turn = LoopTurn { mark, id: due.delivery.id, at: engine.now() };
    match engine.shared.store.take_turn(&turn, limits::LOOP_TURNS).await? {
        true => Ok(()),
        false => Err(Miss::ForGood(format!(
            "it was stopped at the limit of {} deliveries that follow from one of its own; {CHECK_FOR_A_LOOP}",
            limits::LOOP_TURNS
        ))),
    }
}

fn is_past_the_limit(due: &DueDelivery, automation: &Automation) -> bool {
    match (automation.target, automation.text("format")) {
        // What only tells people can set nothing off.
        (AutomationTarget::Inbox | AutomationTarget::Email, _) => false,
        // A chat hears of a chain's last link too, but its address may be one that starts a run.
        (_, Some("slack" | "teams")) => due.chain.links > limits::CHAIN,
        _ => due.chain.links >= limits::CHAIN,
    }
}

/// Tells the admins of a delivery that has failed for good. Whoever asked for a test sees its result.
fn report(due: &DueDelivery, reason: &str, at: Timestamp) -> Option<Event> {
    let delivery = &due.delivery;
    let event = match &due.errand {
        Errand::Automation(automation) if !delivery.test => {
            let id = automation.id?;
            // A loop that branches is stopped in many places at once.
            let key = match reason.contains(CHECK_FOR_A_LOOP) {
                true => format!("loop {id} {}", at.timestamp() / 3_600),
                false => format!("failed {} {}", delivery.key, delivery.attempts.len()),
            };
            Event::new(at, Service::Automation, "failed", id.to_string())
                .saying(format!("An automation has failed: {reason}\n{}", automation.name))
                .once(key)
        }
        // A mail server that is away fails every notice, and once a day is enough to hear of that.
        Errand::Notice { user, .. } => Event::new(at, Service::User, "unsent", user)
            .saying(format!("A notice could not be emailed to {user}: {reason}"))
            .once(format!("unsent {user} {}", at.date_naive())),
        _ => return None,
    };
    Some(event.telling(Audience::Admins, NoticeKind::Automation))
}
