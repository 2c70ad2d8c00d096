//! One column's profile: its figures, its histogram and its commonest values.

use jobgrid_model::catalog::{Bin, ColumnProfile, TopValue};
use leptos::prelude::*;
use serde_json::Value;

use super::{Few, few, meter, percent_of};
use crate::format;

const TOP_AT_FIRST: usize = 8;
const SPARK_BARS: usize = 20;
const ESTIMATE: &str = "An estimate: the column has too many different values to count exactly";

fn is_estimate(profile: &ColumnProfile, figure: &str) -> bool {
    profile.estimated.iter().any(|estimated| estimated == figure)
}

/// The histogram of text is one of its lengths.
fn measures_lengths(profile: &ColumnProfile) -> bool {
    !profile.min.is_number() && profile.histogram.first().is_some_and(|bin| bin.from.is_number())
}

pub(super) fn distinct(profile: &ColumnProfile) -> AnyView {
    let count = format::grouped(profile.distinct);
    match is_estimate(profile, "distinct") {
        true => view! { <abbr title=ESTIMATE>{format!("≈ {count}")}</abbr> }.into_any(),
        false => count.into_any(),
    }
}

/// Each bar is a count, and what to say of it under the pointer.
fn bars(bars: Vec<(u64, Option<String>)>) -> AnyView {
    let tallest = bars.iter().map(|(count, _)| *count).max().unwrap_or(0);
    let bar = |(count, title): (u64, Option<String>)| {
        let style = format!("--height:{:.1}%", percent_of(count, tallest));
        view! { <span class:empty=count == 0 style=style title=title></span> }
    };
    view! { <div class="bars">{bars.into_iter().map(bar).collect_view()}</div> }.into_any()
}

/// The shape of the values at a glance. For text, how common its commonest values are says more than its lengths.
pub(super) fn spark(profile: &ColumnProfile) -> AnyView {
    let has_repeats = profile.top.first().is_some_and(|top| top.count > 1);
    let by_top = profile.histogram.is_empty() || (measures_lengths(profile) && has_repeats);
    bars(match by_top {
        true => profile.top.iter().take(SPARK_BARS).map(|top| (top.count, None)).collect(),
        false => profile.histogram.iter().map(|bin| (bin.count, None)).collect(),
    })
}

pub(super) fn detail(profile: &ColumnProfile, rows: u64) -> AnyView {
    let value = |value: &Value| (!value.is_null()).then(|| shown(value));
    let facts = [
        ("Nulls", Some(format::grouped(profile.nulls).into_any())),
        ("Distinct", Some(distinct(profile))),
        ("Least", value(&profile.min)),
        ("Greatest", value(&profile.max)),
        ("Mean", profile.mean.map(|mean| format::number(mean).into_any())),
        ("Standard deviation", profile.stddev.map(|stddev| format::number(stddev).into_any())),
        ("NaN or infinite", (profile.non_finite > 0).then(|| format::grouped(profile.non_finite).into_any())),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some(view! { <div><dt>{name}</dt><dd>{fact?}</dd></div> }));
    view! {
        <div class="column-profile">
            <dl class="column-facts">{facts.collect_view()}</dl>
            {histogram(profile)}
            {top_values(profile, rows)}
        </div>
    }
    .into_any()
}

fn shown(value: &Value) -> AnyView {
    match format::value(value) {
        text if text.trim().is_empty() => view! { <i class="quiet">"blank"</i> }.into_any(),
        text => view! { <span class="truncate" title=text.clone()>{text.clone()}</span> }.into_any(),
    }
}

fn heading(title: &'static str, is_estimate: bool) -> impl IntoView {
    let badge = is_estimate.then(|| view! { <span class="badge warning" title=ESTIMATE>"Estimate"</span> });
    view! { <h4><span class="overline">{title}</span>{badge}</h4> }
}

fn histogram(profile: &ColumnProfile) -> Option<AnyView> {
    let edge = |edge: &Value| match edge.as_f64() {
        Some(number) => format::number(number),
        None => format::value(edge).replace("T00:00:00Z", "").replace("T00:00:00", ""),
    };
    let (least, most) = (edge(&profile.histogram.first()?.from), edge(&profile.histogram.last()?.to));
    let bar = |bin: &Bin| {
        (
            bin.count,
            Some(format!("{} to under {}: {}", edge(&bin.from), edge(&bin.to), format::counted(bin.count, "row"))),
        )
    };
    let tallest = profile.histogram.iter().map(|bin| bin.count).max()?;
    let title = if measures_lengths(profile) { "Lengths" } else { "Histogram" };
    // One bar would fill the plot and say nothing.
    if profile.histogram.len() == 1 {
        let heading = heading(title, is_estimate(profile, "histogram"));
        let text = format!("All are from {least} to under {most}.");
        return Some(view! { <div>{heading}<p class="quiet">{text}</p></div> }.into_any());
    }
    let histogram = view! {
        <div class="histogram">
            {heading(title, is_estimate(profile, "histogram"))}
            <p class="axis ceiling">{format!("Tallest: {}", format::counted(tallest, "row"))}</p>
            {bars(profile.histogram.iter().map(bar).collect())}
            <p class="axis"><span>{least}</span><span>{most}</span></p>
        </div>
    };
    Some(histogram.into_any())
}

fn top_values(profile: &ColumnProfile, rows: u64) -> Option<AnyView> {
    let commonest = profile.top.first()?.count;
    let heading = heading("Top values", is_estimate(profile, "top"));
    if commonest == 1 && profile.top.len() > TOP_AT_FIRST {
        return Some(view! { <div>{heading}<p class="quiet">"No value was seen twice."</p></div> }.into_any());
    }
    let item = move |TopValue { value, count }| {
        view! {
            <li>
                {shown(&value)}
                {meter(count, commonest)}
                <span class="number">{format::grouped(count)}</span>
                <span class="number quiet">{format::share(count, rows)}</span>
            </li>
        }
        .into_any()
    };
    let Few { items, more } = few(profile.top.clone(), TOP_AT_FIRST, item);
    Some(view! { <div class="top-values">{heading}<ol>{items}</ol>{more}</div> }.into_any())
}
