//! Which tables feed which, as a drawing. It stretches to the width that it is given.

mod layout;

use icondata_lu::{LuRepeat, LuTable2};
use jobgrid_model::api::LineageEdge;
use leptos::prelude::*;

use self::layout::{Layout, Link, Slot};
use crate::{Route, components::Icon};

const ROW_PIXELS: f64 = 44.0;
/// Across, the unit is a table's width.
const GAP: f64 = 0.36;

pub fn lineage_graph(connection: &str, edges: &[LineageEdge], current: Option<&str>) -> AnyView {
    let layout = Layout::new(edges);
    let (width, height) = (layout.columns as f64 * (1.0 + GAP) - GAP, layout.rows * ROW_PIXELS);
    let left = |slot: &Slot| slot.column as f64 * (1.0 + GAP);
    let middle = |slot: &Slot| height / 2.0 + slot.row * ROW_PIXELS;
    let is_current = |slot: &Slot| slot.table.as_deref().zip(current).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
    let ends = |link: &Link| [link.slots[0], link.slots[link.slots.len() - 1]];
    let is_near = |link: &Link| ends(link).iter().any(|&end| is_current(&layout.slots[end]));

    let line = |link: &Link| {
        let hop = |hop: &[usize]| {
            let (from, to) = (&layout.slots[hop[0]], &layout.slots[hop[1]]);
            let (x, y, next_y) = (left(from) + 1.0, middle(from), middle(to));
            let start = if from.table.is_some() { 'M' } else { 'L' };
            // It arrives level, under the arrow's head.
            let (bend, level) = (x + GAP * 0.45, x + GAP * 0.88);
            format!(
                "{start}{x:.3} {y:.1}C{bend:.3} {y:.1} {bend:.3} {next_y:.1} {level:.3} {next_y:.1}H{:.3}",
                left(to)
            )
        };
        let course: String = link.slots.windows(2).map(hop).collect();
        view! { <path d=course class:near=is_near(link) class:backward=link.is_backward></path> }
    };
    let node = |(index, slot): (usize, &Slot)| {
        let table = slot.table.clone()?;
        let feeders = || layout.links.iter().filter(|link| !link.is_backward && ends(link)[1] == index);
        let is_fed_back = layout.links.iter().any(|link| link.is_backward && ends(link)[0] == index);
        let feeds_itself = edges.iter().any(|edge| edge.source == table && edge.target == table);
        let style =
            format!("left:{:.2}%;width:{:.2}%;top:{:.0}px", 100.0 * left(slot) / width, 100.0 / width, middle(slot));
        Some(view! {
            <a
                class="lineage-node"
                class:fed=feeders().next().is_some()
                class:near=feeders().any(is_near)
                class:fed-back=is_fed_back
                href=Route::table(connection, &table).to_string()
                aria-current=is_current(slot).then_some("page")
                title=if feeds_itself { format!("{table}, which also feeds itself") } else { table.clone() }
                style=style
            >
                <Icon icon=if feeds_itself { LuRepeat } else { LuTable2 } />
                <span class="truncate">{table.clone()}</span>
            </a>
        })
    };
    let lines = layout.links.iter().map(line).collect_view();
    let nodes = layout.slots.iter().enumerate().filter_map(node).collect_view();
    view! {
        <div class="lineage">
            <div style=format!("--width:{width:.2};height:{height:.0}px")>
                <svg viewBox=format!("0 0 {width:.3} {height:.1}") preserveAspectRatio="none" aria-hidden="true">
                    {lines}
                </svg>
                {nodes}
            </div>
        </div>
    }
    .into_any()
}
