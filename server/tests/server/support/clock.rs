//! Other processes' clocks, moved by libfaketime.

use std::{cell::Cell, fs, path::PathBuf, pin::pin};

use chrono::{NaiveDateTime, TimeDelta};
use jobgrid_testing::or_skip;
use serde_json::Value;

use super::{Jobgrid, PATIENCE};

/// The file that tells processes their time.
pub struct FakeTime(PathBuf);

impl FakeTime {
    /// Also gives the environment of a process that follows it.
    pub fn new(file: PathBuf) -> Option<(Self, Vec<(&'static str, String)>)> {
        let library = format!("/usr/lib/{}-linux-gnu/faketime/libfaketimeMT.so.1", std::env::consts::ARCH);
        let library = or_skip(Some(library).filter(|it| fs::exists(it).unwrap()), "libfaketime is not installed")?;
        let variables = vec![
            ("LD_PRELOAD", library),
            ("FAKETIME_TIMESTAMP_FILE", file.display().to_string()),
            ("FAKETIME_NO_CACHE", "1".into()),
        ];
        Some((Self(file), variables))
    }

    /// In libfaketime's notation.
    pub fn set(&self, time: &str) {
        let draft = self.0.with_extension("new");
        fs::write(&draft, format!("{time}\n")).unwrap();
        fs::rename(draft, &self.0).unwrap();
    }
}

/// Time, for timeouts too, that passes only when the test says so.
pub struct StoppedClock {
    time: FakeTime,
    now: Cell<NaiveDateTime>,
    /// The environment of a process that follows it.
    pub variables: Vec<(&'static str, String)>,
}

impl StoppedClock {
    pub fn new(file: PathBuf) -> Option<Self> {
        let (time, mut variables) = FakeTime::new(file)?;
        variables.push(("FAKETIME_DONT_FAKE_MONOTONIC", "0".into()));
        let clock = Self { time, now: Cell::new("2031-03-01T00:00:00".parse().unwrap()), variables };
        clock.advance(0);
        Some(clock)
    }

    /// From the server's next start.
    pub fn of(server: &mut Jobgrid) -> Option<Self> {
        let clock = Self::new(server.path("clock"))?;
        server.variables.extend(clock.variables.clone());
        Some(clock)
    }

    pub fn advance(&self, milliseconds: i64) {
        self.now.set(self.now.get() + TimeDelta::milliseconds(milliseconds));
        self.time.set(&self.now.get().format("%F %T%.3f").to_string());
    }

    /// Asserts that the server, once it `has_begun` to wait, ends the request after that many seconds and no sooner.
    pub async fn times_out<T>(
        &self,
        server: &Jobgrid,
        seconds: i64,
        request: impl Future<Output = T>,
        has_begun: impl Future<Output = ()>,
    ) -> T {
        let until_just_before = async {
            has_begun.await;
            self.advance(seconds * 1000 - 10);
            // A server looks at its timers whenever a request wakes it.
            for _ in 0..10 {
                server.nobody().call("GET /api/single-sign-on", Value::Null).await;
            }
        };
        let mut request = pin!(request);
        tokio::select! {
            _ = &mut request => panic!("it ended in less than {seconds} s"),
            () = until_just_before => self.advance(20),
        }
        tokio::time::timeout(PATIENCE, request).await.expect("it ends in time")
    }
}

/// A server needs time to pass in order to stop.
impl Drop for StoppedClock {
    fn drop(&mut self) {
        self.time.set(&(self.now.get() + TimeDelta::seconds(1)).format("@%F %T").to_string());
    }
}
