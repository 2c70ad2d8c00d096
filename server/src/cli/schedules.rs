//! Commands about time: a schedule's ticks, runs for past dates, and old runs.

use std::{io::IsTerminal, time::Duration};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeZone, Utc};
use indicatif::{ProgressBar, ProgressStyle};
use jobgrid_client::Client;
use jobgrid_model::{
    Schedule, Timestamp,
    api::{Backfill, ClearHistory, NewBackfill},
    schedule::Cron,
    wording::{counted, grouped},
};

use super::{
    Ending, Exit,
    arguments::{BackfillArguments, CronNext},
    invalid, print,
};

const REFRESH: Duration = Duration::from_millis(100);

pub(super) fn cron_next(CronNext { expression, timezone, after, count }: CronNext) -> Ending {
    let cron =
        Cron::new(&Schedule { timezone: Some(timezone.clone()), ..Schedule::new(expression) }).map_err(invalid)?;
    let after = after.map_or(Ok(Utc::now()), |text| moment(&text, &timezone)).map_err(invalid)?;
    cron.after(after).take(count).for_each(|tick| print(tick.to_rfc3339_opts(chrono::SecondsFormat::Secs, true)));
    Ok(Exit::Success)
}

/// A time without an offset is in the zone.
fn moment(text: &str, zone: &str) -> Result<Timestamp, String> {
    let zone = Cron::zone(zone)?;
    let wall_time =
        text.parse::<NaiveDateTime>().or_else(|_| text.parse().map(|day: NaiveDate| day.and_time(NaiveTime::MIN)));
    let in_zone = wall_time.ok().and_then(|time| Some(zone.from_local_datetime(&time).earliest()?.to_utc()));
    let moment = in_zone.or_else(|| text.parse::<DateTime<Utc>>().ok());
    moment.filter(|moment| Cron::DAYS.contains(&moment.date_naive())).ok_or_else(|| {
        format!("`{text}` is not a time between 1970 and 2100; write it like 2027-03-28T01:30:00Z or 2027-03-28")
    })
}

pub(super) async fn backfill(arguments: BackfillArguments) -> Ending {
    let BackfillArguments { name, start_date, end_date, inputs, no_wait, json, server, .. } = arguments;
    let client = server.client()?;
    let mut backfill =
        client.start_backfill(&name, &NewBackfill { start_date, end_date, inputs: inputs.into() }).await?;
    eprintln!("Started {}", server.url.join(&format!("/backfills/{}", backfill.id))?);
    if !no_wait {
        backfill = follow(&client, backfill).await?;
    }
    let Backfill { id, status, counts, .. } = &backfill;
    match (json, no_wait) {
        (true, _) => print(serde_json::to_string_pretty(&backfill)?),
        (false, true) => print(id),
        (false, false) => {
            let (succeeded, runs) = (grouped(counts.success.into()), counted(counts.total.into(), "run"));
            print(format_args!("{}: {succeeded} of {runs} succeeded", status.label()))
        }
    }
    Ok(backfill.status.into())
}

async fn follow(client: &Client, mut backfill: Backfill) -> anyhow::Result<Backfill> {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} runs")?;
    let bar = ProgressBar::new(backfill.counts.total.into()).with_style(style);
    while backfill.ended_at.is_none() {
        tokio::time::sleep(REFRESH).await;
        backfill = client.backfill(backfill.id).await?;
        let ended = u64::from(backfill.counts.executed + backfill.counts.skipped);
        if ended > bar.position() && !std::io::stderr().is_terminal() {
            eprintln!("{} of {}", grouped(ended), counted(backfill.counts.total.into(), "run"));
        }
        bar.set_position(ended);
    }
    bar.finish_and_clear();
    Ok(backfill)
}

pub(super) async fn clear_history(client: &Client, days: u32) -> Ending {
    let removed = client.clear_history(&ClearHistory { days }).await?.runs;
    print(format_args!("Removed {}", counted(removed, "run")));
    Ok(Exit::Success)
}
