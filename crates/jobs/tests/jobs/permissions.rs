//! Users and roles belong to the whole server, which other tests share. So each test's have a random ending, written
//! `_X` here, and only they are looked at.

use std::hash::{BuildHasher, RandomState};

use jobgrid_jobs::Outcome;
use jobgrid_model::{JobType::CrawlPermissions, api::ConnectionKind::Sqlite, catalog::Grant};
use serde_json::json;

use crate::support::{Attempt, failed, succeeded};

struct Database {
    url: String,
    attempt: Attempt,
    ending: String,
}

impl Database {
    fn new(url: String) -> Self {
        Self { attempt: Attempt::on(&url), url, ending: format!("_{:012x}", RandomState::new().hash_one(()) >> 16) }
    }

    async fn run(&self, sql: &str) {
        let name = self.url.rsplit('/').next().unwrap();
        succeeded(self.attempt.sql(&sql.replace("_X", &self.ending).replace("THIS", name)).await);
    }

    async fn crawl_as(&self, user: &str) -> Outcome {
        let mut url = url::Url::parse(&self.url).unwrap();
        url.set_username(&format!("{user}{}", self.ending)).and(url.set_password(Some("a-password"))).unwrap();
        Attempt::on(url.as_str()).step(CrawlPermissions, json!({})).await
    }

    /// Gives the grants and the changes, and remembers the crawl.
    async fn crawl(&mut self) -> (Vec<String>, Vec<String>) {
        let outcome = self.attempt.step(CrawlPermissions, json!({})).await;
        self.attempt.recall.access = outcome.findings.access.clone();
        let (grants, outputs) = (self.grants(&outcome), succeeded(outcome));
        let access = self.attempt.recall.access.as_ref().unwrap();
        assert_eq!(
            outputs["users"].as_u64().unwrap() + outputs["roles"].as_u64().unwrap(),
            access.principals.len() as u64
        );
        assert_eq!(outputs["grants"], access.grants.len());
        let changes = outputs["changes"].as_array().unwrap().iter().map(|change| {
            ["kind", "principal", "table", "detail"]
                .iter()
                .filter_map(|key| change[key].as_str())
                .collect::<Vec<_>>()
                .join(" ")
        });
        (grants, self.own(changes))
    }

    fn grants(&self, outcome: &Outcome) -> Vec<String> {
        assert_eq!(outcome.error, None);
        let show = |Grant { table, principal, is_user, read, write, through }: &Grant| {
            let [role, read, write] =
                [(!is_user, "role "), (*read, "r"), (*write, "w")].map(|(is, text)| if is { text } else { "" });
            format!("{table}: {role}{principal} {read}{write} {}", through.join(","))
        };
        self.own(outcome.findings.access.as_ref().unwrap().grants.iter().map(show))
    }

    fn own(&self, lines: impl Iterator<Item = String>) -> Vec<String> {
        let own = lines.filter(|line| line.contains(&self.ending));
        own.map(|line| line.replace(&self.ending, "").replace("@%", "").trim().to_owned()).collect()
    }
}

#[tokio::test]
async fn postgres_rights_come_in_many_ways() {
    let Some(mut database) = jobgrid_testing::postgres().await.map(Database::new) else { return };
    database
        .run(
            "CREATE ROLE readers_X; CREATE ROLE team_X IN ROLE readers_X;
             CREATE USER ann_X NOINHERIT IN ROLE team_X; CREATE USER bob_X PASSWORD 'a-password';
             CREATE TABLE sale (n int); CREATE TABLE own (n int); CREATE VIEW open AS SELECT 1;
             CREATE SCHEMA hr; CREATE TABLE hr.pay (n int) PARTITION BY LIST (n);
             CREATE TABLE hr.part PARTITION OF hr.pay DEFAULT;
             GRANT SELECT ON sale TO readers_X; GRANT UPDATE (n) ON sale TO bob_X; GRANT SELECT ON open TO PUBLIC;
             ALTER TABLE own OWNER TO bob_X; GRANT SELECT ON hr.part TO ann_X, bob_X;
             GRANT USAGE ON SCHEMA hr TO team_X",
        )
        .await;
    let (grants, changes) = database.crawl().await;
    let expected = [
        "hr.pay: ann r",
        "open: ann r public",
        "open: bob r public",
        "open: role readers r public",
        "open: role team r public",
        "own: bob rw owner",
        "sale: ann r readers",
        "sale: bob w",
        "sale: role readers r",
        "sale: role team r readers",
    ];
    assert_eq!((grants, changes), (expected.map(String::from).to_vec(), Vec::new()));
    assert_eq!(database.grants(&database.crawl_as("bob").await), expected);
    let all = &database.attempt.recall.access.as_ref().unwrap().grants;
    assert!(all.iter().any(|grant| grant.table == "own" && grant.write && grant.through.contains(&"superuser".into())));

    database.run("REVOKE readers_X FROM team_X; GRANT pg_read_all_data TO bob_X; ALTER ROLE ann_X NOLOGIN").await;
    assert_eq!(
        database.crawl().await.1,
        [
            "revoked ann sign-in",
            "granted bob member of pg_read_all_data",
            "revoked team member of readers",
            "granted bob hr.pay read",
            "revoked ann sale read",
            "granted bob sale read",
            "revoked team sale read",
        ]
    );
    database.run("DROP OWNED BY ann_X, bob_X, team_X, readers_X; DROP ROLE ann_X, bob_X, team_X, readers_X").await;
    assert!(database.crawl().await.1.contains(&"removed ann".to_owned()));
}

#[tokio::test]
async fn mysql_rights_come_in_many_ways() {
    let Some(mut database) = jobgrid_testing::mysql().await.map(Database::new) else { return };
    database
        .run(
            "CREATE TABLE sale (n int); CREATE TABLE pay (n int); CREATE ROLE readers_X, team_X;
             CREATE USER ann_X, bob_X, wide_X, global_X; GRANT readers_X TO team_X; GRANT team_X TO ann_X;
             GRANT SELECT ON sale TO readers_X; GRANT UPDATE (n) ON pay TO bob_X;
             GRANT DELETE ON `THIS%`.* TO wide_X; GRANT SELECT ON *.* TO global_X;
             GRANT SELECT ON elsewhere.* TO bob_X",
        )
        .await;
    let (mut grants, changes) = database.crawl().await;
    // MariaDB makes a role's creator a member.
    grants.retain(|grant| !grant.contains("superuser"));
    let expected = [
        "pay: bob w",
        "pay: global r",
        "pay: wide w",
        "sale: ann r readers",
        "sale: global r",
        "sale: role readers r",
        "sale: role team r readers",
        "sale: wide w",
    ];
    assert_eq!((grants, changes), (expected.map(String::from).to_vec(), Vec::new()));

    database.run("REVOKE team_X FROM ann_X; CREATE USER new_X; GRANT INSERT ON pay TO new_X").await;
    assert_eq!(
        database.crawl().await.1,
        ["revoked ann member of team", "added new", "granted new pay write", "revoked ann sale read"]
    );
    if database.attempt.column("SELECT VERSION()").await.to_string().contains("MariaDB") {
        database.run("GRANT SELECT ON pay TO PUBLIC").await;
        assert!(database.crawl().await.0.contains(&"pay: ann r public".to_owned()));
    }
    database.run("DROP USER ann_X, bob_X, wide_X, global_X, new_X; DROP ROLE readers_X, team_X").await;
}

#[tokio::test]
async fn a_mysql_user_who_would_miss_grants_is_told_which_right_is_missing() {
    let Some(database) = jobgrid_testing::mysql().await.map(Database::new) else { return };
    let create = "CREATE TABLE seen (n int); CREATE TABLE hidden (n int);
        CREATE USER audit_X IDENTIFIED BY 'a-password'; GRANT SELECT ON seen TO audit_X";
    database.run(create).await;
    let refused = database.crawl_as("audit").await;
    failed(&refused, "grant SELECT on the whole schema");
    assert_eq!(refused.findings.access, None);
    database.run("GRANT SELECT ON THIS.* TO audit_X").await;
    failed(&database.crawl_as("audit").await, "grant it SELECT ON mysql.*");
    database.run("GRANT SELECT ON mysql.* TO audit_X").await;
    assert_eq!(database.grants(&database.crawl_as("audit").await), ["hidden: audit r", "seen: audit r"]);
    database.run("DROP USER audit_X").await;
}

#[tokio::test]
async fn sqlite_has_no_users() {
    let outcome = Attempt::on_new(Sqlite).await.unwrap().step(CrawlPermissions, json!({})).await;
    failed(&outcome, "choose a PostgreSQL or MySQL one");
}
