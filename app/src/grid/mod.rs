//! The grid of steps and arrows that the designer and a run's page share.
//!
//! Only what is in view has elements, so the cost of drawing doesn't grow with the workflow.

mod arrows;
mod geometry;
mod layout;

pub use geometry::{Point, Size, cell_at, cell_style, gap_before, outlet};
use jobgrid_model::Cell;
pub use layout::Layout;
use leptos::{ev, html, prelude::*};

use self::{arrows::Arrows, geometry::Window};
use crate::browser::on_window;

#[component]
pub fn Grid(
    #[prop(into)] layout: Signal<Layout>,
    #[prop(into)] size: Signal<Size>,
    /// The step whose arrows stand out, and which is kept in view.
    #[prop(into)]
    selected: Signal<Option<usize>>,
    /// Draws the step at a position.
    card: Callback<usize, AnyView>,
    #[prop(optional)] scroller: NodeRef<html::Div>,
    /// Drawn over the grid, in its coordinates.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let in_view = RwSignal::new(Window::at_first());
    let measure = move || {
        let Some(scroller) = scroller.get_untracked() else { return };
        let corner = Point { x: scroller.scroll_left().into(), y: scroller.scroll_top().into() };
        let seen = Window::around(corner, scroller.client_width().into(), scroller.client_height().into());
        if seen != in_view.get_untracked() {
            in_view.set(seen);
        }
    };
    on_window(ev::resize, move |_| measure());
    let selected_cell = Memo::new(move |_| layout.read().cell_of(selected.get()?));
    Effect::new(move || {
        if let Some((scroller, cell)) = scroller.get().zip(selected_cell.get()) {
            geometry::reveal(&scroller, cell);
        }
        measure();
    });

    let columns = move || in_view.get().columns(size.get());
    let rows = move || in_view.get().rows(size.get());
    let cells = move || columns().flat_map(|column| rows().map(move |row| Cell { column, row })).collect::<Vec<_>>();
    let steps = move || layout.read().steps_within(in_view.get());

    let column_name = |column| {
        view! { <span style=cell_style(Cell { column, row: 0 })>{Cell::column_name(column)}</span> }
    };
    let row_name = |row| view! { <span style=cell_style(Cell { column: 0, row })>{row + 1}</span> };
    let cell = |cell: Cell| view! { <div class="cell" data-cell=cell.to_string() style=cell_style(cell)></div> };
    let step = move |(position, _): (usize, String)| {
        let cell = Memo::new(move |_| layout.read().cell_of(position));
        view! { <div class="slot" style=move || cell.get().map(cell_style)>{untrack(|| card.run(position))}</div> }
    };
    view! {
        <div class="grid" node_ref=scroller on:scroll=move |_| measure()>
            <div class="grid-sheet" style=move || size.get().style()>
                <div class="column-names" aria-hidden="true">
                    <For each=columns key=|column| *column children=column_name />
                </div>
                <div class="row-names" aria-hidden="true"><For each=rows key=|row| *row children=row_name /></div>
                <For each=cells key=|cell| *cell children=cell />
                <Arrows layout selected in_view=in_view.into() />
                <For each=steps key=Clone::clone children=step />
                {children.map(|children| children())}
            </div>
        </div>
    }
}
