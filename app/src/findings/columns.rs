//! A table's columns, with whatever a crawl and a profile know of each.

use chrono::NaiveDate;
use icondata_lu::{LuChevronRight, LuKeyRound, LuLink2};
use jobgrid_model::catalog::{ColumnProfile, ColumnShape, TableProfile, TableShape};
use leptos::prelude::*;

use super::{Few, column, few, meter, table_link};
use crate::{browser::closest, components::Icon, format};

const COLUMNS_AT_FIRST: usize = 100;
/// A column with more nulls than one in this many rows is pointed out.
const MANY_NULLS: u64 = 10;

#[derive(Clone)]
struct Column {
    shape: ColumnShape,
    is_key: bool,
    /// The table and the column that it points to.
    refers_to: Option<(String, String)>,
    profile: Option<ColumnProfile>,
}

pub fn columns_table(connection: &str, shape: Option<&TableShape>, profile: Option<&TableProfile>) -> AnyView {
    let shapes = shape.map(|shape| shape.columns.clone()).unwrap_or_else(|| {
        let of_profile = |(name, column): (&String, &ColumnProfile)| ColumnShape {
            name: name.clone(),
            type_name: column.type_name.clone(),
            nullable: true,
            comment: None,
        };
        profile.into_iter().flat_map(|profile| &profile.columns).map(of_profile).collect()
    });
    let column = |column: ColumnShape| Column {
        is_key: shape.is_some_and(|shape| shape.primary_key.contains(&column.name)),
        refers_to: shape.into_iter().flat_map(|shape| &shape.foreign_keys).find_map(|key| {
            let position = key.columns.iter().position(|name| *name == column.name)?;
            Some((key.table.clone(), key.references.get(position).cloned().unwrap_or_default()))
        }),
        profile: profile.and_then(|profile| profile.columns.get(&column.name)).cloned(),
        shape: column,
    };
    let (connection, rows) = (connection.to_owned(), profile.map(|profile| profile.rows));
    let columns = shapes.into_iter().map(column).collect();
    let Few { items, more } = few(columns, COLUMNS_AT_FIRST, move |column| row(&connection, column, rows));
    let measures = rows.map(|_| {
        view! {
            <th scope="col" class="number">"Nulls"</th>
            <th scope="col" class="number">"Distinct"</th>
            <th scope="col" class="roomy">"Range"</th>
            <th scope="col">"Values"</th>
        }
    });
    view! {
        <div class="table-frame columns">
            <table aria-label="Columns">
                <thead><tr><th scope="col">"Column"</th>{measures}</tr></thead>
                <tbody>{items}</tbody>
            </table>
        </div>
        {more}
    }
    .into_any()
}

fn row(connection: &str, column: Column, rows: Option<u64>) -> AnyView {
    let Column { shape, is_key, refers_to, profile } = column;
    let is_open = RwSignal::new(false);
    let opens = profile.is_some();
    let name = match opens {
        true => view! {
            <button type="button" class="opener" aria-expanded=move || is_open.get().to_string()>
                <Icon icon=LuChevronRight /><span class="truncate">{shape.name}</span>
            </button>
        }
        .into_any(),
        false => view! { <span class="opener"><span class="truncate">{shape.name}</span></span> }.into_any(),
    };
    let key = is_key.then(|| view! { <span class="column-mark key"><Icon icon=LuKeyRound />"Primary key"</span> });
    let reference = refers_to.map(|(table, column)| {
        let title = format!("Refers to {table}.{column}");
        view! { <span class="column-mark" title=title><Icon icon=LuLink2 />{table_link(connection, &table)}</span> }
    });
    let type_name = shape.type_name.to_lowercase() + if shape.nullable || is_key { "" } else { " not null" };
    let cells = rows.map(|rows| match &profile {
        Some(profile) => measures(profile, rows),
        None => view! { <td colspan="4" class="quiet small">"Added since the last profile"</td> }.into_any(),
    });
    let toggle = move |click: leptos::ev::MouseEvent| {
        if opens && closest(&click, "a").is_none() {
            is_open.update(|is_open| *is_open = !*is_open);
        }
    };
    let detail = move || {
        let detail = column::detail(profile.as_ref().filter(|_| is_open.get())?, rows?);
        Some(view! { <tr class="column-detail"><td colspan="5">{detail}</td></tr> })
    };
    view! {
        <tr class:opens=opens on:click=toggle>
            <th scope="row">
                <div class="column-name">
                    {name}<span class="column-type truncate">{type_name}</span>{key}{reference}
                </div>
                {shape.comment.map(|comment| view! { <p class="column-comment">{comment}</p> })}
            </th>
            {cells}
        </tr>
        {detail}
    }
    .into_any()
}

fn measures(profile: &ColumnProfile, rows: u64) -> AnyView {
    let has_many_nulls = profile.nulls > rows / MANY_NULLS;
    // Of a time, its day is enough here.
    let brief = |value| match format::value(value) {
        text if text.get(..10).is_some_and(|day| day.parse::<NaiveDate>().is_ok()) => text[..10].to_owned(),
        text => format::clipped(&text, 12),
    };
    let range = match (brief(&profile.min), brief(&profile.max)) {
        (least, most) if least == most => least,
        (least, most) => format!("{least} – {most}"),
    };
    view! {
        <td class="number nulls" class:many=has_many_nulls class:quiet=profile.nulls == 0>
            <span class="roomy">{meter(profile.nulls, rows)}</span>
            <span class="share">{format::share(profile.nulls, rows)}</span>
        </td>
        <td class="number">{column::distinct(profile)}</td>
        <td class="roomy quiet small">{range}</td>
        <td class="spark">{column::spark(profile)}</td>
    }
    .into_any()
}
