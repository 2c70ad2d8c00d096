//! One month of a dataset, as a calendar.

use chrono::{Datelike, Months, NaiveDate};
use icondata_lu::{LuChevronLeft, LuChevronRight, LuPlus};
use jobgrid_model::api::{Dataset, DatasetDay, DayState, Ledger, LedgerQuery, NewDatasetDelivery, Service};
use leptos::prelude::*;

use crate::{
    Route,
    browser::{Live, Reload, Task},
    components::{Checkbox, Field, FormDialog, Icon, PageHeader, Show, TextInput, Time},
    format,
    pages::automations::AutomationsPanel,
};

pub fn expectation(dataset: &Dataset) -> String {
    let days = dataset.calendar.as_deref().unwrap_or("every day");
    format!(
        "{} by {} {}, {days}",
        format::grouped(dataset.expected()),
        dataset.expected_by.format("%H:%M"),
        dataset.zone()
    )
}

pub fn state_label(state: DayState) -> &'static str {
    match state {
        DayState::NotExpected => "Not expected",
        DayState::Expected => "Expected",
        DayState::Partial => "Partly delivered",
        DayState::Late => "Late",
        DayState::Missing => "Missing",
        DayState::Complete => "Complete",
    }
}

/// The status whose colour it has.
pub fn tone(state: DayState) -> Option<&'static str> {
    match state {
        DayState::NotExpected => None,
        DayState::Expected => Some("queued"),
        DayState::Partial => Some("waiting"),
        DayState::Late => Some("partial_success"),
        DayState::Missing => Some("error"),
        DayState::Complete => Some("success"),
    }
}

pub fn page(Ledger { dataset, today, days }: Ledger) -> AnyView {
    let first = days.first().map_or(today, |day| day.date);
    let (name, days, expected) = (StoredValue::new(dataset.name.clone()), RwSignal::new(days), dataset.expected());
    let reload = Reload::new(move |client| async move {
        client.ledger(&name.get_value(), &LedgerQuery { month: Some(first) }).await.map(|ledger| days.set(ledger.days))
    });
    Live::reload_on(None, reload);
    let turn = move |month: Option<NaiveDate>, label: &'static str, icon| {
        let to = Route::Dataset(name.get_value(), LedgerQuery { month }).to_string();
        view! { <a class="button square" href=to aria-label=label title=label><Icon icon /></a> }
    };
    let reporting = RwSignal::new(false);
    let about = [expectation(&dataset), dataset.description].into_iter().filter(|words| !words.is_empty());
    view! {
        <main class="page">
            <PageHeader title=dataset.name>
                <button class="button" on:click=move |_| reporting.set(true)><Icon icon=LuPlus />"Report a delivery"</button>
            </PageHeader>
            <div class="actions ledger-bar">
                {turn(first.checked_sub_months(Months::new(1)), "Previous month", LuChevronLeft)}
                {turn(first.checked_add_months(Months::new(1)), "Next month", LuChevronRight)}
                <h2 class="apart">{first.format("%B %Y").to_string()}</h2>
                <p class="facts">{about.map(|words| view! { <span>{words}</span> }).collect_view()}</p>
            </div>
            <ol class="ledger">{move || days.get().into_iter().map(|day| day_cell(day, today, expected)).collect_view()}</ol>
            <AutomationsPanel service=Service::Dataset item=name.get_value() />
            <Show when=move || reporting.get()>
                <ReportDialog name today then=reload on_close=move || reporting.set(false) />
            </Show>
        </main>
    }
    .into_any()
}

fn day_cell(day: DatasetDay, today: NaiveDate, expected: u64) -> AnyView {
    let is_complete = day.state == DayState::Complete;
    let notes = [
        (day.count > 0).then(|| format!("{} of {}", format::grouped(day.count), format::grouped(expected))),
        (is_complete && day.was_late).then(|| "Came late".to_owned()),
        (day.corrections > 0).then(|| format::counted(day.corrections.into(), "correction")),
    ];
    view! {
        <li
            style=format!("--weekday:{}", day.date.weekday().number_from_monday())
            data-status=tone(day.state)
            aria-current=(day.date == today).then_some("date")
        >
            <strong>{day.date.format("%a %-d").to_string()}</strong>
            {tone(day.state).map(|_| view! { <span class="status">{state_label(day.state)}</span> })}
            {notes.into_iter().flatten().map(|note| view! { <span class="quiet">{note}</span> }).collect_view()}
            {day.completed_at.map(|at| view! { <span class="quiet"><Time at /></span> })}
        </li>
    }
    .into_any()
}

#[component]
fn ReportDialog(
    name: StoredValue<String>,
    today: NaiveDate,
    then: Reload,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (date, count, correction) =
        (RwSignal::new(today.to_string()), RwSignal::new(String::new()), RwSignal::new(false));
    let task = Task::silent();
    let submit = move || {
        let (Ok(date), Ok(count)) = (date.get().parse(), count.get().parse()) else {
            return task.error.set(Some("Give a day, and a whole number that is zero or more.".to_owned()));
        };
        let delivery = NewDatasetDelivery { date: Some(date), count, correction: correction.get() };
        task.run(async move |client| {
            client.report_delivery(&name.get_value(), &delivery).await?;
            then.request();
            on_close.run(());
            Ok(())
        });
    };
    view! {
        <FormDialog title="Report a delivery" task action="Report" on_submit=submit on_close>
            <div class="field-pair even">
                <Field label="Day"><TextInput value=date kind="date" required=true /></Field>
                <Field label="Rows or values"><TextInput value=count kind="number" required=true autofocus=true /></Field>
            </div>
            <Checkbox checked=correction label="It is a correction" help="It replaces the day's count, and doesn't add to it." />
        </FormDialog>
    }
}
