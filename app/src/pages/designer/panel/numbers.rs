//! Fields for counts and durations. Left empty, each stands for `None`.

use std::{fmt::Display, str::FromStr};

use jobgrid_model::Duration;
use leptos::prelude::*;

use crate::components::{Bound, ParsedField};

fn optional<T: Clone + PartialEq + Display + FromStr + Send + Sync>(
    value: Bound<Option<T>>,
    refusal: &'static str,
) -> (Signal<String>, Callback<String, Result<(), String>>) {
    let apply = move |text: String| {
        value.set((!text.is_empty()).then(|| text.parse()).transpose().map_err(|_| refusal)?);
        Ok(())
    };
    (Signal::derive(move || value.get().map(|value| value.to_string()).unwrap_or_default()), Callback::new(apply))
}

#[component]
pub fn CountField(
    label: &'static str,
    value: Bound<Option<u32>>,
    placeholder: &'static str,
    #[prop(optional)] help: &'static str,
    problems: Signal<Vec<String>>,
) -> impl IntoView {
    let (text, apply) = optional(value, "Write a whole number.");
    view! { <ParsedField label text apply placeholder help problems /> }
}

#[component]
pub fn DurationField(
    label: &'static str,
    value: Bound<Option<Duration>>,
    placeholder: &'static str,
    #[prop(optional)] help: &'static str,
    problems: Signal<Vec<String>>,
) -> impl IntoView {
    let (text, apply) = optional(value, "Write it like `90s`, `30m` or `1h 30m`, up to a year.");
    view! { <ParsedField label text apply placeholder help problems /> }
}
