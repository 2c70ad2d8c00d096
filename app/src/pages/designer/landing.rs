//! What dropping something at a point of the grid would do.

use jobgrid_model::{Cell, JobType, Workflow, limits};

use super::edits::{self, Place};
use crate::grid::{Layout, Point, Size, cell_at, gap_before};

/// What is being dragged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    JobType(JobType),
    Step(usize),
    /// An arrow out of a step.
    Link(usize),
}

/// The place under the pointer. One row and one column past the end count too, and make the grid grow.
pub fn place_at(point: Point, source: Source, layout: &Layout, size: Size) -> Option<Place> {
    let cell = cell_at(point);
    let fits = |line: u32, length: u32| line <= length && line < limits::GRID_SIDE;
    if !fits(cell.column, size.columns) || !fits(cell.row, size.rows) {
        return None;
    }
    let takes_stage = |column: &u32| (column + 1..limits::GRID_SIDE).contains(&layout.extent.columns);
    Some(match gap_before(point).filter(takes_stage) {
        Some(column) if !matches!(source, Source::Link(_)) => Place::NewStage(Cell { column, ..cell }),
        _ => Place::Cell(cell),
    })
}

/// What the drop would do, or why it is refused.
pub fn describe(source: Source, place: Place, workflow: &Workflow, layout: &Layout) -> Result<String, String> {
    let Place::Cell(cell) = place else { return Ok("Inserts a stage here".to_owned()) };
    match (source, layout.step_at(cell)) {
        (Source::Link(from), Some(to)) if from != to => {
            if edits::would_cycle(&layout.graph, from, to) {
                return Err("That would make a cycle".to_owned());
            }
            let how =
                if edits::needs_after_link(workflow, &layout.graph, from, to).len() == 1 { "only" } else { "also" };
            Ok(format!("{} {how} waits for {}", layout.id_of(to), layout.id_of(from)))
        }
        (Source::Link(_), _) => Err("Drop on the step that should wait".to_owned()),
        (Source::JobType(_), Some(occupant)) => Err(format!("{cell} holds {}", layout.id_of(occupant))),
        (Source::Step(moved), Some(occupant)) if moved == occupant => Ok("Stays here".to_owned()),
        (Source::Step(_), Some(occupant)) => Ok(format!("Swaps with {}", layout.id_of(occupant))),
        (Source::Step(moved), None) if workflow.steps[moved].needs.is_some() => Ok(format!("Moves to {cell}")),
        (_, None) => {
            let others = || layout.occupants().filter(move |(_, step)| source != Source::Step(*step));
            let beside = others().find(|(other, _)| other.column == cell.column).map(|(_, step)| ("beside", step));
            let after = || others().rfind(|(other, _)| other.column < cell.column).map(|(_, step)| ("after", step));
            Ok(beside
                .or_else(after)
                .map_or("Runs first".to_owned(), |(how, step)| format!("Runs {how} {}", layout.id_of(step))))
        }
    }
}
