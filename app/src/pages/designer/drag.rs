//! Dragging with pointer events, which serve the mouse, the pen and touch alike.

use std::time::Duration;

use jobgrid_model::{Cell, JobType};
use leptos::{ev, html, prelude::*};

use super::{
    editor::Editor,
    edits::{self, Place},
    landing::{self, Source},
};
use crate::{browser::on_window, components::JobIcon, grid::Point};

/// A press that moves less than this many pixels is a click.
const SLACK: f64 = 5.0;
/// The grid scrolls while the pointer is this near its edge.
const EDGE: f64 = 44.0;
const SCROLL_EVERY: Duration = Duration::from_millis(16);

#[derive(Clone, Copy)]
struct Press {
    source: Source,
    pointer: i32,
    at: Point,
}

#[derive(Clone, Copy)]
pub struct Drag {
    pub scroller: NodeRef<html::Div>,
    /// The pointer in the grid's coordinates, while it is over the grid.
    pub on_grid: RwSignal<Option<Point>>,
    /// The place under the pointer, and what a drop there would do.
    pub landing: Memo<Option<(Place, Result<String, String>)>>,
    press: StoredValue<Option<Press>>,
    source: RwSignal<Option<Source>>,
    in_window: RwSignal<Point>,
    /// Whether the last press became a drag. Browsers follow one with a click, which must do nothing.
    was_drag: StoredValue<bool>,
    editor: Editor,
}

impl Drag {
    pub fn new(editor: Editor) -> Self {
        let (source, on_grid) = (RwSignal::new(None), RwSignal::new(None));
        // Worked out in two stages, so that the graph is walked when the place changes and not on every move.
        let place = Memo::new(move |_| {
            landing::place_at(on_grid.get()?, source.get()?, &editor.layout.read(), editor.size.get())
        });
        let landing = Memo::new(move |_| {
            let (source, place) = source.get().zip(place.get())?;
            Some((place, landing::describe(source, place, &editor.workflow.read(), &editor.layout.read())))
        });
        let drag = Self {
            scroller: NodeRef::new(),
            on_grid,
            landing,
            press: StoredValue::new(None),
            source,
            in_window: RwSignal::new(Point::default()),
            was_drag: StoredValue::new(false),
            editor,
        };
        drag.listen();
        drag
    }

    fn listen(self) {
        on_window(ev::pointerdown, move |_| self.was_drag.set_value(false));
        on_window(ev::pointermove, move |event| self.follow(&event));
        on_window(ev::pointerup, move |event| {
            if self.press_of(&event).is_some() {
                self.follow(&event);
                self.release();
            }
        });
        on_window(ev::pointercancel, move |_| self.end());
        on_window(ev::keydown, move |key| {
            if key.key() == "Escape" {
                self.end();
            }
        });
        Effect::new(move || {
            if self.source().is_some()
                && let Ok(timer) = set_interval_with_handle(move || self.scroll_at_edges(), SCROLL_EVERY)
            {
                on_cleanup(move || timer.clear());
            }
        });
    }

    pub fn source(self) -> Option<Source> {
        self.source.get()
    }

    pub fn press(self, source: Source, event: &ev::PointerEvent) {
        if self.editor.may_edit && event.is_primary() && event.button() == 0 {
            self.press.set_value(Some(Press { source, pointer: event.pointer_id(), at: point_of(event) }));
        }
    }

    /// False for the click that ends a drag. One from the keyboard has no `detail`.
    pub fn is_click(self, event: &ev::MouseEvent) -> bool {
        event.detail() == 0 || !self.was_drag.get_value()
    }

    fn press_of(self, event: &ev::PointerEvent) -> Option<Press> {
        self.press.get_value().filter(|press| press.pointer == event.pointer_id())
    }

    fn follow(self, event: &ev::PointerEvent) {
        let Some(press) = self.press_of(event) else { return };
        let at = point_of(event);
        if self.source.get_untracked().is_none() {
            if (at.x - press.at.x).hypot(at.y - press.at.y) < SLACK {
                return;
            }
            self.was_drag.set_value(true);
            self.source.set(Some(press.source));
        }
        self.in_window.set(at);
        self.locate();
    }

    fn locate(self) {
        let Some(scroller) = self.scroller.get_untracked() else { return };
        let (frame, Point { x, y }) = (scroller.get_bounding_client_rect(), self.in_window.get_untracked());
        let is_over = (frame.left()..frame.right()).contains(&x) && (frame.top()..frame.bottom()).contains(&y);
        self.on_grid.set(is_over.then(|| Point {
            x: x - frame.left() + f64::from(scroller.scroll_left()),
            y: y - frame.top() + f64::from(scroller.scroll_top()),
        }));
    }

    fn scroll_at_edges(self) {
        let Some(scroller) = self.on_grid.get_untracked().and(self.scroller.get_untracked()) else { return };
        let (frame, at) = (scroller.get_bounding_client_rect(), self.in_window.get_untracked());
        let push = |at: f64, low: f64, high: f64| ((at - high + EDGE).max(0.0) - (low + EDGE - at).max(0.0)) / 2.0;
        let (across, down) = (push(at.x, frame.left(), frame.right()), push(at.y, frame.top(), frame.bottom()));
        if across != 0.0 || down != 0.0 {
            scroller.scroll_by_with_x_and_y(across, down);
            self.locate();
        }
    }

    fn release(self) {
        let dropped = self.source.get_untracked().zip(self.landing.get_untracked());
        self.end();
        let Some((source, (place, Ok(_)))) = dropped else { return };
        let editor = self.editor;
        match (source, place) {
            (Source::JobType(job_type), _) => editor.add(job_type, place),
            (Source::Step(position), _) => editor.arrange(|workflow| edits::move_step(workflow, position, place)),
            (Source::Link(from), Place::Cell(cell) | Place::NewStage(cell)) => self.link(from, cell),
        }
    }

    fn link(self, from: usize, cell: Cell) {
        let editor = self.editor;
        let Some(to) = editor.layout.read_untracked().step_at(cell) else { return };
        let needs =
            edits::needs_after_link(&editor.workflow.read_untracked(), &editor.layout.read_untracked().graph, from, to);
        editor.arrange(|workflow| workflow.steps[to].needs = Some(needs));
        editor.selected.set(Some(to));
    }

    fn end(self) {
        if self.press.try_update_value(Option::take).flatten().is_some() {
            self.source.set(None);
            self.on_grid.set(None);
        }
    }
}

fn point_of(event: &ev::PointerEvent) -> Point {
    Point { x: event.client_x().into(), y: event.client_y().into() }
}

/// Follows the pointer, and says what a drop would do.
#[component]
pub fn Ghost(editor: Editor, drag: Drag) -> impl IntoView {
    let verdict = move || drag.landing.get().map_or(Ok("Drop on the grid".to_owned()), |(_, verdict)| verdict);
    let place = move || drag.in_window.with(|at| format!("translate:{}px {}px", at.x, at.y));
    let title = |job_type: JobType, text: &str| {
        let text = text.to_owned();
        view! { <span class="card-title"><JobIcon job_type /><span class="truncate">{text}</span></span> }
    };
    let ghost = move |source| {
        let title = match source {
            Source::JobType(job_type) => Some(title(job_type, job_type.about().label)),
            Source::Step(at) => {
                editor.workflow.read_untracked().steps.get(at).map(|step| title(step.job_type, &step.id))
            }
            Source::Link(_) => None,
        };
        let is_link = title.is_none();
        view! {
            <div class="ghost" class:label-only=is_link class:refused=move || verdict().is_err() style=place>
                {title}
                <span class="card-line truncate">{move || verdict().unwrap_or_else(|reason| reason)}</span>
            </div>
        }
    };
    move || drag.source().map(ghost)
}
