//! The ticks that are coming, by month or by week.

use chrono::{Datelike, NaiveDate};
use icondata_lu::{LuCalendarClock, LuChevronLeft, LuChevronRight, LuHand, LuPause};
use jobgrid_client::{Client, Result};
use jobgrid_model::{
    Strategy,
    api::{CalendarDay, CalendarQuery, DueWorkflow},
    schedule::words::WEEKDAYS,
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{browser_zone, period::Period, strategy_words};
use crate::{
    Route,
    browser::{Clock, Reload},
    components::{Bound, EmptyState, Icon, IconButton, PageHeader, Show, part, segments, select},
    format,
    pages::sections::RunsNav,
    routing::Navigator,
    sorting::Sort,
};

const WEEK: Option<u32> = Some(7);
/// How many workflows a day names on a month's sheet.
const NAMED_IN_MONTH: usize = 4;
const LAST_YEAR: i32 = 2099;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sheet {
    /// As in the page's address: `from` is any day of the period, which is a month unless `days` is 7.
    query: CalendarQuery,
    today: NaiveDate,
    days: Vec<CalendarDay>,
}

impl Sheet {
    fn period(&self) -> Period {
        let day = self.query.from.filter(|day| *day > self.today && day.year() <= LAST_YEAR);
        Period::around(day.unwrap_or(self.today), self.query.days == WEEK)
    }
}

pub async fn load(client: &Client, query: CalendarQuery) -> Result<Sheet> {
    let mut asked = CalendarQuery { from: None, days: Some(1), timezone: browser_zone(), ..query.clone() };
    let today = client.calendar(&asked).await?.items.first().map(|day| day.date).unwrap_or_default();
    let sheet = Sheet { query, today, days: Vec::new() };
    let (from, days) = sheet.period().whole_weeks();
    (asked.from, asked.days) = (Some(from), Some(days));
    Ok(Sheet { days: client.calendar(&asked).await?.items, ..sheet })
}

pub fn page(first: Sheet) -> AnyView {
    let (navigator, clock) = (expect_context::<Navigator>(), expect_context::<Clock>());
    let wanted = RwSignal::new(first.query.clone());
    let sheet = RwSignal::new(first);
    let reload =
        Reload::new(move |client| async move { load(&client, wanted.get_untracked()).await.map(|it| sheet.set(it)) });
    // The server has drawn the days of UTC.
    if !clock.in_browser() {
        Effect::new(move || reload.request());
    }
    let query = Bound::new(
        move || wanted.get(),
        move |query: CalendarQuery| {
            navigator.readdress(&Route::Calendar(query.clone()));
            wanted.set(query);
            reload.request();
        },
    );
    let period = Memo::new(move |_| sheet.read().period());
    let go_to = move |day| query.update(|query| query.from = day);
    let is_present = Signal::derive(move || period.get().first <= sheet.read().today);
    let length = query.map(|it| usize::from(it.days == WEEK), |it, at| it.days = WEEK.filter(|_| at == 1));

    // Names stay on offer after a filter or a turn of the page has hidden them.
    let names = Memo::new(move |known: Option<&Vec<String>>| {
        let sheet = sheet.read();
        let due = sheet.days.iter().flat_map(|day| &day.due).map(|due| &due.workflow);
        let mut names: Vec<String> =
            due.chain(&sheet.query.workflow).chain(known.into_iter().flatten()).cloned().collect();
        names.order();
        names.dedup();
        names
    });
    let workflow = part!(query.workflow);
    let workflows = move || {
        let names = names.get().into_iter().map(|name| (Some(name.clone()), name));
        untrack(|| select("Workflow", workflow, [(None, "All workflows".to_owned())].into_iter().chain(names)))
    };
    let open_week = Callback::new(move |day| query.update(|query| (query.from, query.days) = (Some(day), WEEK)));
    let days = move || {
        let Sheet { days, today, .. } = sheet.get();
        days.into_iter().map(|day| day_view(day, today, period.get(), open_week)).collect_view()
    };
    let is_empty = move || sheet.read().days.iter().all(|day| day.due.is_empty());
    view! {
        <RunsNav current="Calendar" />
        <main class="page wide">
            <PageHeader title="Calendar" about="The ticks that are still to come, in your time zone.">
                {workflows}
                {segments(length, vec!["Month".into(), "Week".into()])}
            </PageHeader>
            <div class="actions">
                <button class="button" on:click=move |_| go_to(None)>"Today"</button>
                <IconButton
                    icon=LuChevronLeft
                    label="Earlier"
                    disabled=is_present
                    on_click=move || go_to(period.get().first.pred_opt())
                />
                <IconButton icon=LuChevronRight label="Later" on_click=move || go_to(period.get().last.succ_opt()) />
                <h2 aria-live="polite">{move || period.get().title()}</h2>
            </div>
            <Show when=move || !is_empty() fallback=nothing_is_due>
                <div class="calendar" class:week=move || period.get().is_week>
                    <div aria-hidden="true">
                        {(1..=7).map(|day| view! { <span>{&WEEKDAYS[day % 7][..3]}</span> }).collect_view()}
                    </div>
                    <ol>{days}</ol>
                </div>
            </Show>
        </main>
    }
    .into_any()
}

fn nothing_is_due() -> impl IntoView {
    view! {
        <EmptyState
            icon=LuCalendarClock
            title="Nothing is due in this period"
            text="Give a workflow a schedule in the designer's Schedule tab and publish it, and its ticks show here."
        >
            <a class="button" href=Route::workflows().to_string()>"Go to workflows"</a>
        </EmptyState>
    }
}

fn day_view(day: CalendarDay, today: NaiveDate, period: Period, open_week: Callback<NaiveDate>) -> AnyView {
    let CalendarDay { date, workflows, mut due } = day;
    if !period.is_week && due.len() > NAMED_IN_MONTH {
        due.truncate(NAMED_IN_MONTH - 1);
    }
    let more = (workflows > due.len()).then(|| {
        let text = format!("and {} more", format::grouped((workflows - due.len()) as u64));
        view! { <button class="link" disabled=period.is_week on:click=move |_| open_week.run(date)>{text}</button> }
    });
    let is_aside = date < today || !(period.first..=period.last).contains(&date);
    view! {
        <li class="day" class:aside=is_aside data-date=date.to_string() aria-current=(date == today).then_some("date")>
            <h3>
                <span class="day-name">{date.format("%A, %B ").to_string()}</span>
                <span class="day-number">{date.day()}</span>
            </h3>
            {due.into_iter().map(due_view).collect_view()}
            {more}
        </li>
    }
    .into_any()
}

fn due_view(DueWorkflow { workflow, strategy, paused, first, ticks }: DueWorkflow) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let note = match strategy {
        _ if paused => Some((LuPause, "Paused")),
        Strategy::Scheduler => None,
        _ => Some((LuHand, strategy_words(strategy).0)),
    };
    let mut title = format!("{workflow}: {}", format::counted(ticks as u64, "tick"));
    title.extend(note.map(|(_, word)| format!(" ({word})")));
    let ticks_page = Route::Ticks(workflow.clone(), Default::default()).to_string();
    view! {
        <a class="due" class:paused=paused href=ticks_page title=title>
            <time datetime=first.to_rfc3339()>{move || clock.local(first).format("%H:%M").to_string()}</time>
            <span class="truncate">{workflow}</span>
            {note.map(|(icon, word)| view! { <Icon icon /><span class="unseen">{word}</span> })}
            {(ticks > 1).then(|| view! { <span class="times">{format!("×{}", format::grouped(ticks as u64))}</span> })}
        </a>
    }
}
