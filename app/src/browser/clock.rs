//! The reader's clock and time zone, neither of which the server knows.

use std::time::Duration;

use chrono::{DateTime, FixedOffset, Offset, Utc};
use jobgrid_model::Timestamp;
use leptos::prelude::*;

const TICK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct Clock {
    now: RwSignal<Option<Timestamp>>,
    started: RwSignal<bool>,
}

impl Clock {
    pub fn provide() {
        let clock = Self { now: RwSignal::new(None), started: RwSignal::new(false) };
        provide_context(clock);
        Effect::new(move || {
            let tick = move || clock.now.set(DateTime::from_timestamp_millis(js_sys::Date::now() as i64));
            tick();
            set_interval(tick, TICK);
            clock.started.set(true);
        });
    }

    /// False on the server and during hydration, so that both draw the same.
    pub fn in_browser(self) -> bool {
        self.started.get()
    }

    /// Whatever reads this is redrawn on every tick.
    pub fn now(self) -> Option<Timestamp> {
        self.now.get()
    }

    /// The time in the reader's zone; in UTC until that is known.
    pub fn local(self, time: Timestamp) -> DateTime<FixedOffset> {
        time.with_timezone(&if self.in_browser() { local_offset(time) } else { Utc.fix() })
    }

    pub fn today(self) -> Option<DateTime<FixedOffset>> {
        self.now.get_untracked().map(|now| self.local(now))
    }
}

/// The reader's offset from UTC at that time, which daylight saving may make another than today's.
pub fn local_offset(time: Timestamp) -> FixedOffset {
    let minutes_west = js_sys::Date::new(&(time.timestamp_millis() as f64).into()).get_timezone_offset();
    FixedOffset::west_opt((minutes_west * 60.0) as i32).unwrap_or(Utc.fix())
}
