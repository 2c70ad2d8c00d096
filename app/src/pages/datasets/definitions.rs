//! The lists of datasets and of business calendars, with their forms.

use chrono::{NaiveDate, NaiveTime, Weekday};
use icondata_lu::{LuCalendarDays, LuPackageCheck};
use jobgrid_client::Client;
use jobgrid_model::api::{BusinessCalendar, Dataset, Ledger};
use leptos::prelude::*;

use super::ledger::{expectation, state_label, tone};
use crate::{
    Route,
    browser::{Live, Reload, Task},
    components::{Bound, Checkbox, Collection, Field, ParsedField, TextInput, part, remount, select},
    format,
    pages::settings::{Editable, Kind, item_page},
    sorting::Sort,
};

#[derive(Clone, Copy)]
struct Ledgers(Signal<Vec<Ledger>>, Reload);

pub fn page(first: Vec<Ledger>) -> AnyView {
    let datasets = first.iter().map(|ledger| ledger.dataset.clone()).collect();
    let Collection { items, reload } = Collection::new(first, Client::ledgers);
    Live::reload_on(None, reload);
    provide_context(Ledgers(items, reload));
    item_page::<Dataset>(datasets)
}

impl Editable for Dataset {
    const KIND: Kind = Kind {
        title: "Datasets",
        about: "What is expected, and by when. Workflows and the API report what has come.",
        noun: "dataset",
        icon: LuPackageCheck,
        headings: &["Name", "Expected", "Last two weeks", ""],
        name_help: "As provider.feed.product, such as `bank.rates.eur`.",
        consequence: "Its ledger goes with it.",
        has_automations: true,
    };

    fn blank() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            expected_by: NaiveTime::from_hms_opt(17, 0, 0).unwrap_or_default(),
            timezone: None,
            calendar: None,
            expected_count: None,
            missing_after: None,
        }
    }

    fn name_mut(&mut self) -> &mut String {
        &mut self.name
    }

    fn cells(self) -> Vec<AnyView> {
        let Ledgers(ledgers, reload) = expect_context();
        let (words, to) = (expectation(&self), Route::Dataset(self.name.clone(), Default::default()).to_string());
        let days = Memo::new(move |_| ledgers.read().iter().find(|it| it.dataset == self).map(|it| it.days.clone()));
        // It has just been added or changed.
        Effect::new(move || {
            if days.read_untracked().is_none() {
                reload.request();
            }
        });
        let mark = |day: jobgrid_model::api::DatasetDay| {
            view! { <i data-status=tone(day.state) title=format!("{}: {}", day.date, state_label(day.state))></i> }
        };
        let today = move || days.get()?.last().map(|day| format!("Today: {}", state_label(day.state).to_lowercase()));
        let strip = view! {
            <a class="day-strip" href=to>
                <span aria-hidden="true">{move || days.get().into_iter().flatten().map(mark).collect_view()}</span>
                {move || today().unwrap_or("Open".into())}
            </a>
        };
        vec![words.into_any(), strip.into_any()]
    }

    fn fields(item: Bound<Self>) -> AnyView {
        let calendars = RwSignal::new(Vec::from_iter(item.peek().calendar));
        Task::new().run(async move |client| {
            calendars.set(client.items::<BusinessCalendar>().await?.into_iter().map(|it| it.name).collect());
            Ok(())
        });
        let days = move |names: Vec<String>| {
            let named = names.into_iter().map(|name| (Some(name.clone()), name));
            select("On", part!(item.calendar), [(None, "Every day".to_owned())].into_iter().chain(named))
        };
        let time = item.map(
            |it| it.expected_by.format("%H:%M").to_string(),
            |it, text| it.expected_by = text.parse().unwrap_or(it.expected_by),
        );
        let set_count = move |text: String| {
            let count = (!text.is_empty()).then(|| text.parse()).transpose().map_err(|_| "Write a whole number.")?;
            item.update(|it| it.expected_count = count);
            Ok(())
        };
        let set_patience = move |text: String| {
            let patience = (!text.is_empty()).then(|| text.parse()).transpose()?;
            item.update(|it| it.missing_after = patience);
            Ok(())
        };
        let Self { expected_count, missing_after, .. } = item.peek();
        view! {
            <Field label="Description"><TextInput value=part!(item.description) /></Field>
            <div class="field-pair even">
                <Field label="Expected by"><TextInput value=time kind="time" required=true /></Field>
                <Field label="Time zone"><TextInput value=part!(item.timezone).or_empty() placeholder="UTC" /></Field>
            </div>
            <Field label="On">{remount(move || Some(calendars.get()), days)}</Field>
            <div class="field-pair even">
                <ParsedField
                    label="Rows or values"
                    text=expected_count.map(|count| count.to_string()).unwrap_or_default()
                    apply=Callback::new(set_count)
                    placeholder="1"
                    help="How many make a day complete."
                />
                <ParsedField
                    label="Missing after"
                    text=missing_after.map(String::from).unwrap_or_default()
                    apply=Callback::new(set_patience)
                    placeholder="12h"
                    help="How long it may stay late."
                />
            </div>
        }
        .into_any()
    }
}

impl Editable for BusinessCalendar {
    const KIND: Kind = Kind {
        title: "Business calendars",
        about: "The days on which datasets are expected.",
        noun: "calendar",
        icon: LuCalendarDays,
        headings: &["Name", "Days", "Holidays", ""],
        name_help: "",
        consequence: "This can't be undone.",
        has_automations: false,
    };

    fn blank() -> Self {
        Self::default()
    }

    fn name_mut(&mut self) -> &mut String {
        &mut self.name
    }

    fn cells(self) -> Vec<AnyView> {
        let days = self.weekdays.iter().map(Weekday::to_string).collect::<Vec<_>>().join(", ");
        vec![days.into_any(), format::counted(self.holidays.len() as u64, "holiday").into_any()]
    }

    fn fields(item: Bound<Self>) -> AnyView {
        let weekday = move |day: Weekday| {
            let checked = item.map(
                move |it| it.weekdays.contains(&day),
                move |it, is_on| {
                    it.weekdays.retain(|other| *other != day);
                    it.weekdays.extend(is_on.then_some(day));
                    it.weekdays.order_by_key(Weekday::num_days_from_monday);
                },
            );
            view! { <Checkbox checked label=day.to_string() /> }
        };
        let set_holidays = move |text: String| {
            let day = |day: &str| day.parse().map_err(|_| format!("`{day}` is not a date such as 2027-12-24."));
            let holidays = text
                .split([',', ' ', ';'])
                .filter(|day| !day.is_empty())
                .map(day)
                .collect::<std::result::Result<_, _>>()?;
            item.update(|it| it.holidays = holidays);
            Ok(())
        };
        let holidays = item.peek().holidays.iter().map(NaiveDate::to_string).collect::<Vec<_>>().join(", ");
        let week = std::iter::successors(Some(Weekday::Mon), |day| Some(day.succ())).take(7);
        view! {
            <Field label="Days" group=true><div class="weekdays">{week.map(weekday).collect_view()}</div></Field>
            <ParsedField
                label="Holidays"
                text=holidays
                apply=Callback::new(set_holidays)
                placeholder="2027-12-24, 2027-12-31"
            />
        }
        .into_any()
    }
}
