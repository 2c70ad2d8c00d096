//! A column for each run: its duration as a bar against the SLA, and beneath it a mark for each step.

use jobgrid_model::{
    RunId,
    api::{HistoryFilter, TrendCell, TrendRun, TrendStep, Trends},
};
use leptos::{html, prelude::*};

use crate::{
    Route,
    browser::Clock,
    findings::{duration_label, duration_step},
    format,
    pages::run::format_millis,
};

/// An SLA that is further above the longest run would flatten the bars, so it is only named.
const SLA_HEADROOM: i64 = 10;
const RUNS_PER_DATE: usize = 5;

pub(super) fn matrix(workflow: StoredValue<String>, trends: Memo<Trends>) -> AnyView {
    let frame = NodeRef::<html::Div>::new();
    // On a narrow screen, the newest runs come into view first.
    Effect::new(move |_: Option<Option<()>>| frame.get().map(|frame| frame.set_scroll_left(frame.scroll_width())));
    // A live run's bar grows, while the steps stay as they are.
    let steps = Memo::new(move |_| trends.with(|it| (it.runs.iter().map(|run| run.id).collect(), it.steps.clone())));
    let rows = move || {
        let (runs, steps): (Vec<RunId>, Vec<TrendStep>) = steps.get();
        steps.into_iter().map(|step| row(workflow.get_value(), &runs, step)).collect_view()
    };
    let note = move || match trends.with(|trends| (trends.steps.len() as u64, trends.matching_steps)) {
        (0, _) => Some("No step matches.".to_owned()),
        (shown, all) => (shown < all).then(|| {
            format!(
                "{shown} of {}, with those that had trouble. Find the others by name.",
                format::counted(all, "step")
            )
        }),
    };
    view! {
        <div class="table-frame" node_ref=frame>
            <table class="matrix" aria-label="Steps by run">
                <thead>{move || durations(&trends.read())}</thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        <p class="quiet">{note}</p>
    }
    .into_any()
}

fn durations(trends: &Trends) -> AnyView {
    let clock = expect_context::<Clock>();
    let longest = trends.runs.iter().map(|run| run.waited + run.took).max().unwrap_or(0).max(1);
    let sla = trends.sla.filter(|&sla| sla <= longest * SLA_HEADROOM);
    let highest = longest.max(sla.unwrap_or(0));
    let step = duration_step(highest, 4);
    let ticks = (highest + step - 1) / step;
    let level = |class: &'static str, at: i64, label: String| {
        view! { <span class=class style=format!("--at:{at}")>{label}</span> }
    };
    let levels = (0..=ticks).map(|tick| level("level", tick * step, duration_label(tick * step)));
    let sla_label = trends.sla.map(|sla| format!("SLA {}", duration_label(sla)));
    let column = |(index, run): (usize, &TrendRun)| {
        let TrendRun { id, status, late, waited, took, .. } = *run;
        let at = clock.local(run.started_at);
        let lateness = if late { " · Late" } else { "" };
        let wait = if waited >= 1_000 { format!(", after waiting {}", format_millis(waited)) } else { String::new() };
        let (when, length) = (at.format("%b %-d, %H:%M"), format_millis(took));
        let label = format!("Execution {id} · {when} · {} · {length}{wait}{lateness}", status.label());
        let is_dated = index % RUNS_PER_DATE == 0;
        view! {
            <th scope="col" data-date=is_dated.then(|| when.to_string())>
                <a
                    class="result-mark"
                    href=Route::run(id).to_string()
                    data-status=status.to_string()
                    style=format!("--waited:{waited};--took:{took}")
                    aria-label=label.clone()
                    title=label
                ></a>
            </th>
        }
    };
    let sla_at = sla.map(|sla| format!(";--sla:{sla}")).unwrap_or_default();
    view! {
        <tr class:has-sla=sla.is_some() style=format!("--top:{};--step:{step}{sla_at}", ticks * step)>
            <th scope="col">
                <strong>"Duration"</strong>
                <span class="sla-key">{sla_label}</span>
                <div class="levels" aria-hidden="true">{levels.collect_view()}</div>
            </th>
            {trends.runs.iter().enumerate().map(column).collect_view()}
            <td></td>
        </tr>
    }
    .into_any()
}

/// The keyboard skips the marks: the links of their row and their column lead to the same.
fn row(workflow: String, runs: &[RunId], TrendStep { id, cells }: TrendStep) -> AnyView {
    let cell = |(&run, cell): (&RunId, Option<TrendCell>)| {
        let mark = cell.map(|TrendCell { status, took }| {
            let length = took.map(|took| format!(" · {}", format_millis(took))).unwrap_or_default();
            view! {
                <a
                    class="result-mark"
                    href=Route::Run { id: run, step: Some(id.clone()) }.to_string()
                    data-status=status.to_string()
                    title=format!("{id} in execution {run} · {}{length}", status.label())
                    tabindex="-1"
                ></a>
            }
        });
        view! { <td>{mark}</td> }
    };
    let cells = runs.iter().zip(cells).map(cell).collect_view();
    let history = Route::History(workflow, HistoryFilter { step: Some(id.clone()), status: None });
    view! { <tr><th scope="row"><a class="plain truncate" href=history.to_string()>{id}</a></th>{cells}<td></td></tr> }
        .into_any()
}
