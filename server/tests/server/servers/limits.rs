//! How long a request waits for a driver, and a monitor for the database.

use jobgrid_store::{Location, Store};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Executor, PgPool};

use crate::support::{Jobgrid, StoppedClock, eventually};

async fn until_it_gives_a_row(database: &PgPool, select: &str) {
    eventually(async || database.fetch_optional(AssertSqlSafe(select.to_owned())).await.unwrap().map(drop)).await;
}

#[tokio::test]
async fn a_request_waits_30_seconds_for_a_driver() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let mut server = Jobgrid::with_users(Some(url.clone()));
    let Some(clock) = StoppedClock::of(&mut server) else { return };
    let _hung = Store::open(&Location::Postgres(url.clone())).await.unwrap().lock_for_server().await.unwrap();
    server.serve(&[]);
    let (admin, database) = (server.admin(), PgPool::connect(&url).await.unwrap());
    let is_posted = until_it_gives_a_row(&database, "SELECT 1 FROM errands");
    let reply = clock.times_out(&server, 30, admin.call("GET /api/workers", Value::Null), is_posted).await;
    assert!(reply.status == 503 && reply.text.contains("nothing was done"), "{}", reply.text);
}

#[tokio::test]
async fn monitors_wait_5_seconds_for_the_database() {
    for (route, table, words) in
        [("GET /healthz", "jobgrid_installation", "doesn't answer"), ("GET /metrics", "ticks", "database_up 0")]
    {
        let Some(url) = jobgrid_testing::postgres().await else { return };
        let mut server = Jobgrid::without_users(Some(url.clone()));
        let Some(clock) = StoppedClock::of(&mut server) else { return };
        server.serve(&[]);
        let (nobody, database) = (server.nobody(), PgPool::connect(&url).await.unwrap());
        assert!(!nobody.call(route, Value::Null).await.text.contains(words));

        let mut locking = database.begin().await.unwrap();
        locking.execute(AssertSqlSafe(format!("LOCK TABLE {table}"))).await.unwrap();
        let waiters = format!("SELECT 1 FROM pg_locks WHERE NOT granted AND relation = '{table}'::regclass");
        let is_held_up = until_it_gives_a_row(&database, &waiters);
        let reply = clock.times_out(&server, 5, nobody.call(route, Value::Null), is_held_up).await;
        assert!(reply.text.contains(words), "{}", reply.text);
        locking.rollback().await.unwrap();
    }
}
