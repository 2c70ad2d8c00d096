//! The form of a schedule.

use icondata_lu::LuChevronDown;
use jobgrid_client::Client;
use jobgrid_model::{
    Schedule,
    api::NamedSchedule,
    schedule::words::{WEEKDAYS, ordinal},
};
use leptos::prelude::*;

use super::{
    Preview,
    rhythm::{HOUR_STEPS, MINUTE_STEPS, Rhythm, Unit},
};
use crate::{
    components::{Bound, Checkbox, Choice, ComboBox, Field, Menu, MenuItem, Show, TextInput, part, remount, select},
    format,
    pages::settings::offered,
};

const UNITS: [(Option<Unit>, &str); 6] = [
    (Some(Unit::Minutes), "Minutes"),
    (Some(Unit::Hours), "Hours"),
    (Some(Unit::Daily), "Daily"),
    (Some(Unit::Weekly), "Weekly"),
    (Some(Unit::Monthly), "Monthly"),
    (None, "Cron"),
];

#[component]
pub fn ScheduleBuilder(
    schedule: Bound<Schedule>,
    /// For a named schedule, which has no `catchup` and may leave the zone open.
    #[prop(optional)]
    is_named: bool,
) -> impl IntoView {
    let cron = part!(schedule.cron);
    // Cron that is being typed stays on screen even when the controls could show it.
    let wants_raw = RwSignal::new(false);
    let raw = Bound::new(
        move || cron.get(),
        move |text| {
            wants_raw.set(true);
            cron.set(text);
        },
    );
    let rhythm = cron.map(|cron| Rhythm::read(cron).unwrap_or_default(), |cron, rhythm| *cron = rhythm.cron());
    let unit = Bound::new(
        move || Rhythm::read(&cron.get()).filter(|_| !wants_raw.get()).map(|rhythm| rhythm.unit),
        move |unit: Option<Unit>| {
            wants_raw.set(unit.is_none());
            unit.into_iter().for_each(|unit| rhythm.update(|rhythm| rhythm.unit = unit));
        },
    );

    let zones = offered(Client::time_zones);
    let choices = Signal::derive(move || zones.get().into_iter().map(|zone| Choice::new(zone, "")).collect());
    let preview = Preview::of(schedule.value);
    let refusal = move |of_zone: bool| {
        Signal::derive(move || {
            let (schedule, zones) = (schedule.get(), zones.read());
            let is_unknown = !zones.is_empty() && !zones.iter().any(|zone| zone.eq_ignore_ascii_case(schedule.zone()));
            preview.refusal().filter(|_| is_unknown == of_zone).into_iter().collect::<Vec<_>>()
        })
    };
    let (problems, zone_problems) = (refusal(false), refusal(true));
    let controls = move |unit: Option<Unit>| match unit {
        Some(unit) => controls(unit, rhythm),
        None => view! {
            <Field label="Cron" help="Minute, hour, day of the month, month and day of the week." problems>
                <span class="cron"><TextInput value=raw placeholder="0 5 * * 1-5" /></span>
            </Field>
        }
        .into_any(),
    };
    let on_pick = Callback::new(move |named: NamedSchedule| {
        wants_raw.set(false);
        schedule.update(|it| (it.cron, it.timezone) = (named.cron, named.timezone.or(it.timezone.take())));
    });
    view! {
        <div class="repeat">
            <Field label="Repeat">{select("Repeat", unit, UNITS)}</Field>
            {(!is_named).then(|| view! { <NamedSchedules on_pick /> })}
        </div>
        {remount(move || Some(unit.get()), controls)}
        <Field label="Time zone" problems=zone_problems group=true>
            <ComboBox
                value=part!(schedule.timezone).or_empty()
                label="Time zone".to_owned()
                choices
                placeholder=if is_named { "The workflow's own" } else { "UTC" }
            />
        </Field>
        {preview.view()}
        {(!is_named).then(|| view! {
            <Checkbox
                checked=part!(schedule.catchup)
                label="Catch up"
                help="Runs the ticks that were missed while the server was down, in order."
            />
        })}
    }
}

#[component]
fn NamedSchedules(on_pick: Callback<NamedSchedule>) -> impl IntoView {
    let named = offered(Client::items::<NamedSchedule>);
    let item = move |named: NamedSchedule| {
        view! {
            <MenuItem label=named.name.clone() note=named.cron.clone() on_click=move || on_pick.run(named.clone()) />
        }
    };
    view! {
        <Show when=move || !named.read().is_empty()>
            <Menu icon=LuChevronDown label="Named schedules" text="Named schedules" class="button">
                {named.get_untracked().into_iter().map(item).collect_view()}
            </Menu>
        </Show>
    }
}

fn controls(unit: Unit, rhythm: Bound<Rhythm>) -> AnyView {
    let number = |label: &'static str, value: Bound<u32>, values: Vec<u32>, name: fn(u32) -> String| {
        let options: Vec<_> = values.into_iter().map(|value| (value, name(value))).collect();
        view! { <Field label>{select(label, value, options)}</Field> }.into_any()
    };
    let time = || {
        let time = rhythm.map(
            |rhythm| format!("{:02}:{:02}", rhythm.hour, rhythm.minute),
            |rhythm, time: String| {
                let read = time.split_once(':').and_then(|(hour, minute)| hour.parse().ok().zip(minute.parse().ok()));
                (rhythm.hour, rhythm.minute) = read.unwrap_or((rhythm.hour, rhythm.minute));
            },
        );
        view! { <Field label="At"><TextInput value=time kind="time" required=true /></Field> }.into_any()
    };
    let fields = match unit {
        Unit::Minutes => {
            vec![number("Every", part!(rhythm.minute_step), MINUTE_STEPS.into(), |it| {
                format::counted(it.into(), "minute")
            })]
        }
        Unit::Hours => vec![
            number("Every", part!(rhythm.hour_step), HOUR_STEPS.into(), |it| format::counted(it.into(), "hour")),
            number("At minute", part!(rhythm.minute), (0..60).collect(), |it| it.to_string()),
        ],
        Unit::Daily => vec![time()],
        Unit::Weekly => vec![weekday_buttons(part!(rhythm.weekdays)), time()],
        Unit::Monthly => vec![number("On the", part!(rhythm.day), (1..=31).collect(), ordinal), time()],
    };
    let short_months = move || {
        let day = Some(rhythm.get().day).filter(|&day| day > 28)?;
        Some(view! { <p class="field-help">{format!("A month that has no {} is left out.", ordinal(day))}</p> })
    };
    view! { <div class="rhythm">{fields}{short_months}</div> }.into_any()
}

fn weekday_buttons(chosen: Bound<Vec<u32>>) -> AnyView {
    let button = move |day: u32| {
        let name = WEEKDAYS[day as usize % 7];
        let toggle = move |_| {
            let days: Vec<u32> = (1..=7).filter(|other| chosen.peek().contains(other) != (*other == day)).collect();
            if !days.is_empty() {
                chosen.set(days);
            }
        };
        let is_pressed = move || chosen.get().contains(&day).to_string();
        view! { <button type="button" aria-label=name aria-pressed=is_pressed on:click=toggle>{&name[..3]}</button> }
    };
    view! { <Field label="On" group=true><div class="weekdays">{(1..=7).map(button).collect_view()}</div></Field> }
        .into_any()
}
