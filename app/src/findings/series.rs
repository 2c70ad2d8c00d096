//! Series as charts, with what was expected and what didn't fit.

use icondata_lu::LuTriangleAlert;
use jobgrid_model::{
    Timestamp,
    catalog::{Point, Series},
};
use leptos::{ev, prelude::*};

use super::{Few, chart::Plot, few, nothing};
use crate::{
    browser::{Clock, closest},
    components::Icon,
    format,
    sorting::Sort,
};

const CHARTS_AT_FIRST: usize = 4;
/// Up to this many points are each drawn as a dot.
const FEW_POINTS: usize = 40;
/// With more, the line is drawn thin, or it would fill the plot.
const MANY_POINTS: usize = 400;

/// Those with anomalies come first. Those that could not be judged are counted, by their reason.
pub fn series_charts(series: Vec<Series>, title: fn(&Series) -> String) -> AnyView {
    let is_alone = series.len() == 1;
    let mut reasons: Vec<(String, u64)> = Vec::new();
    for note in series.iter().filter_map(|series| series.note.clone()) {
        match reasons.iter_mut().find(|(reason, _)| *reason == note) {
            Some((_, count)) => *count += 1,
            None => reasons.push((note, 1)),
        }
    }
    let reason = move |(reason, count): (String, u64)| match is_alone {
        true => nothing(format::sentence(&reason)),
        false => nothing(format!("{} series not judged. {}", format::grouped(count), format::sentence(&reason))),
    };
    let mut drawn: Vec<Series> = series.into_iter().filter(|series| is_alone || series.note.is_none()).collect();
    drawn.order_by_key(|series| !series.points.iter().any(|point| point.anomaly));
    let Few { items, more } = few(drawn, CHARTS_AT_FIRST, move |series| series_chart(title(&series), series.points));
    view! { <div class="charts">{items}</div>{more}{reasons.into_iter().map(reason).collect_view()} }.into_any()
}

pub fn series_chart(title: String, points: Vec<Point>) -> AnyView {
    let Some(plot) = Plot::of(&points) else { return ().into_any() };
    let (first, last) = (points[0].at, points[points.len() - 1].at);
    let moment = moment_format(first, last);
    let anomalies = points.iter().filter(|point| point.anomaly).count();
    let badge = (anomalies > 0).then(|| {
        view! { <span class="badge warning"><Icon icon=LuTriangleAlert />{format!("{anomalies} unusual")}</span> }
    });
    let tick = |&value: &f64| {
        view! {
            <span class="tick" style=format!("top:{:.2}%", plot.y(value))>
                <span>{format::compact(value, &plot.ticks)}</span>
            </span>
        }
    };
    let ticks = plot.ticks.iter().map(tick).collect_view();
    let marked = points.iter().filter(|point| point.anomaly || points.len() <= FEW_POINTS);
    let dots =
        marked.map(|point| view! { <span class="dot" class:anomaly=point.anomaly style=spot(&plot, point)></span> });
    let dots = dots.collect_view();
    let (values, expected) = (plot.line(&points, |it| Some(it.value)), plot.line(&points, |it| it.expected));
    let legend = (!expected.is_empty()).then(|| view! { <span class="legend">"Expected"</span> });
    let label = format!("{title}: {}, {anomalies} unusual", format::counted(points.len() as u64, "point"));

    let is_crowded = points.len() > MANY_POINTS;
    let chart = StoredValue::new((plot, points));
    let pointed = RwSignal::new(None);
    let point_at = move |event: ev::PointerEvent| {
        let Some(edges) = closest(&event, ".plot").map(|plot| plot.get_bounding_client_rect()) else { return };
        let x = 100.0 * (f64::from(event.client_x()) - edges.left()) / edges.width();
        pointed.set(chart.with_value(|(plot, points)| plot.nearest(points, x)));
    };
    let reading =
        move || pointed.get().map(|index| chart.with_value(|(plot, points)| reading(plot, &points[index], moment)));
    view! {
        <figure class="chart" class:crowded=is_crowded>
            <figcaption><span class="lead truncate">{title}</span>{badge}{legend}</figcaption>
            <div
                class="plot"
                role="img"
                aria-label=label
                on:pointermove=point_at
                on:pointerleave=move |_| pointed.set(None)
            >
                {ticks}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    <path class="expected" d=expected></path>
                    <path d=values></path>
                </svg>
                {dots}
                {reading}
            </div>
            <p class="axis">
                <span>{local(first, moment)}</span>
                <span>{local(first + (last - first) / 2, moment)}</span>
                <span>{local(last, moment)}</span>
            </p>
        </figure>
    }
    .into_any()
}

fn spot(plot: &Plot, point: &Point) -> String {
    format!("left:{:.2}%;top:{:.2}%", plot.x(point), plot.y(point.value))
}

fn moment_format(first: Timestamp, last: Timestamp) -> &'static str {
    match (last - first).num_hours() {
        0 => "%H:%M:%S",
        ..240 => "%b %-d, %H:%M",
        _ => "%b %-d, %Y",
    }
}

fn local(at: Timestamp, pattern: &'static str) -> AnyView {
    let clock = expect_context::<Clock>();
    (move || clock.local(at).format(pattern).to_string()).into_any()
}

fn reading(plot: &Plot, point: &Point, moment: &'static str) -> AnyView {
    let moment = if moment.contains("%Y") { "%b %-d, %Y, %H:%M" } else { moment };
    let x = plot.x(point);
    view! {
        <span class="dot pointed" class:anomaly=point.anomaly style=spot(plot, point)></span>
        <div class="reading" class:leftwards={x > 55.0} style=format!("left:{x:.2}%")>
            <p>
                <span class="quiet">{local(point.at, moment)}</span>
                <strong>{format::number(point.value)}</strong>
                <span class="quiet">{point.expected.map(|it| format!("Expected {}", format::number(it)))}</span>
            </p>
        </div>
    }
    .into_any()
}
