//! Warnings and the forecast, as the designer and the review show them.

use chrono::TimeDelta;
use icondata_lu::LuTimer;
use jobgrid_model::{Status, api::*};
use leptos::prelude::*;

use crate::{
    components::{Icon, Prose, status_icon},
    findings::{Figure, few, figures, meter, nothing},
    format,
};

/// Each item is a step's ID, if it is about one, and what to say.
pub fn warning_list(status: Status, items: Vec<(Option<String>, String)>, on_pick: Callback<String>) -> AnyView {
    let item = move |(step, text): (Option<String>, String)| {
        let step = step.map(|id| {
            let label = id.clone();
            view! { <button class="link" title="Show this step" on:click=move |_| on_pick.run(id.clone())>{label}</button>" " }
        });
        let text = if text.ends_with(['.', '?', '!']) { text } else { text + "." };
        row(status, (step, view! { <Prose text /> }).into_any())
    };
    few(items, 10, item).list()
}

fn row(status: Status, content: AnyView) -> AnyView {
    view! {
        <li class="finding-row">
            <span class="finding-mark" data-status=status.to_string()><Icon icon=status_icon(status) /></span>
            <p class="foreseen">{content}</p>
        </li>
    }
    .into_any()
}

fn length(ms: i64) -> String {
    format::duration(TimeDelta::milliseconds(ms)).replace(" 0 s", "").replace(" 0 min", "")
}

fn verdict(Allowance { kind, ms, fit }: Allowance) -> (Status, String) {
    let (status, words) = match fit {
        ForecastFit::Fits => (Status::Success, "within"),
        ForecastFit::Tight => (Status::PartialSuccess, "at times longer than"),
        ForecastFit::Exceeds => (Status::Error, "longer than"),
    };
    let what = match kind {
        AllowanceKind::Sla => format!("its {} SLA", length(ms)),
        AllowanceKind::TickGap => format!("the {} between its ticks", length(ms)),
        AllowanceKind::Timeout => format!("its {} timeout", length(ms)),
    };
    (status, format!("{words} {what}"))
}

/// One line, with the allowance that it fits worst.
pub fn forecast_line(foresight: &Foresight) -> AnyView {
    let (mut status, mut text) = (Status::Success, "No forecast yet".to_owned());
    if let Some(forecast) = &foresight.forecast {
        let takes = if forecast.new_steps > 0 { "Takes at least" } else { "Usually takes" };
        text = format!("{takes} {}", length(forecast.usual_ms));
        // New steps may take any time, so nothing is promised to fit.
        let known = forecast.allowances.iter().filter(|it| forecast.new_steps == 0 || it.fit != ForecastFit::Fits);
        if let Some((tone, words)) = known.rev().max_by_key(|it| it.fit).copied().map(verdict) {
            (status, text) = (tone, format!("{text}, {words}"));
        }
    }
    let (tone, icon) =
        if status == Status::Success { (Status::Queued, LuTimer) } else { (status, status_icon(status)) };
    view! { <span class="status" data-status=tone.to_string()><Icon icon /><span class="truncate">{text}</span></span> }
        .into_any()
}

pub fn forecast_details(Foresight { runs, forecast, .. }: Foresight) -> AnyView {
    let Some(Forecast { usual_ms, slowest_ms, new_steps, critical_path, allowances }) = forecast else {
        return nothing(match Forecast::FEWEST_RUNS {
            needed if runs < needed => {
                format!("A forecast needs {needed} good runs of the whole workflow, and has {runs} so far.")
            }
            _ => "None of these steps has run yet, or they form a loop.".to_owned(),
        });
    };
    let numbers = vec![
        Figure::new("Usually", length(usual_ms)),
        Figure::new("At the slowest", length(slowest_ms)),
        Figure::count("Runs judged", runs as u64),
    ];
    let unknown = (new_steps > 0).then(|| {
        let steps = format::counted(new_steps as u64, "new step");
        row(Status::PartialSuccess, format!("This leaves out {steps} that no good run has timed.").into_any())
    });
    let fits = allowances.into_iter().map(verdict).map(|(status, words)| match status {
        Status::Success if new_steps > 0 => row(Status::Queued, format!("The other steps end {words}.").into_any()),
        _ => row(status, format::sentence(&words).into_any()),
    });
    let longest = critical_path.iter().map(|step| step.usual_ms).max().unwrap_or(0);
    let step = move |CriticalStep { id, usual_ms }| {
        view! {
            <li class="critical-row">
                <span class="truncate">{id}</span>
                {meter(usual_ms as u64, longest as u64)}
                <span class="number">{length(usual_ms)}</span>
            </li>
        }
        .into_any()
    };
    view! {
        {figures(numbers)}
        <ul class="finding-list">{unknown}{fits.collect_view()}</ul>
        <p class="quiet small">"The critical path: the steps that the end waits for."</p>
        {few(critical_path, 8, step).list()}
    }
    .into_any()
}
