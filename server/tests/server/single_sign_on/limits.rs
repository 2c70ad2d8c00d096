use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::{Provider, Site, flags};
use crate::support::{Jobgrid, StoppedClock};

const LEAVE: &str = "GET /sign-in/oidc";

#[tokio::test]
async fn a_trip_lasts_15_minutes() {
    let mut site = Site { jobgrid: Jobgrid::with_users(None), provider: Provider::start().await };
    let Some(clock) = StoppedClock::of(&mut site.jobgrid) else { return };
    site.jobgrid.serve(&flags(&site.provider.issuer));
    let (early, late) = (site.leave("").await, site.leave("").await);
    let answer = |trip| site.answer(trip, json!({"exp": 4_000_000_000_u32}), Value::Null);
    clock.advance(15 * 60_000 - 10);
    site.signed_in(site.come_back(&early, &answer(&early)).await);
    clock.advance(20);
    site.come_back(&late, &answer(&late)).await.refuses(400, "took too long");
}

#[tokio::test]
async fn an_address_may_leave_200_sign_ins_unfinished_in_5_minutes() {
    let (broken, mut jobgrid) = (jobgrid_testing::Receiver::start(&[503]), Jobgrid::without_users(None));
    let Some(clock) = StoppedClock::of(&mut jobgrid) else { return };
    jobgrid.serve(&flags(&broken.url));
    let nobody = jobgrid.nobody();
    for _ in 0..200 {
        assert_eq!(nobody.call(LEAVE, Value::Null).await.status, 502);
    }
    for (milliseconds, status) in [(0, 429), (5 * 60_000 - 10, 429), (20, 502)] {
        clock.advance(milliseconds);
        assert_eq!(nobody.call(LEAVE, Value::Null).await.status, status);
    }
}

#[tokio::test]
async fn a_providers_answer_may_have_1_mb() {
    let site = Site::start(None, &[]).await;
    site.provider.padded_bytes.store(1_000_000, Ordering::SeqCst);
    site.sign_in(json!({})).await;
    site.provider.padded_bytes.store(1_000_001, Ordering::SeqCst);
    let reply = site.jobgrid.nobody().call(LEAVE, Value::Null).await;
    assert!(reply.status == 502 && reply.text.contains("limit of 1 MB"), "{}", reply.text);
}

#[tokio::test]
async fn a_provider_has_10_seconds_to_answer() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut jobgrid = Jobgrid::without_users(None);
    let Some(clock) = StoppedClock::of(&mut jobgrid) else { return };
    jobgrid.serve(&flags(&format!("http://{}", silent.local_addr().unwrap())));
    let (nobody, _look_at_the_start, mut asked) = (jobgrid.nobody(), silent.accept().await.unwrap(), None);
    let is_asked = async { asked = silent.accept().await.ok() };
    let reply = clock.times_out(&jobgrid, 10, nobody.call(LEAVE, Value::Null), is_asked).await;
    assert!(asked.is_some() && reply.status == 502 && reply.text.contains("timed out"), "{}", reply.text);
}
