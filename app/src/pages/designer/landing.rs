//! What dropping something at a point of the grid would do. It is asked at each cell that a drag passes, so none of it
//! walks the steps.

use jobgrid_model::{Cell, JobType, Workflow, limits};

use super::edits::{self, Place};
use crate::{
    format,
    grid::{Block, Layout, Point, Size, cell_at, gap_before},
};

/// What is being dragged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    JobType(JobType),
    Step(usize),
    /// The selected steps, by the one in the cell `held`.
    Steps {
        count: usize,
        block: Block,
        held: Cell,
    },
    /// An arrow out of a step.
    Link(usize),
    /// The corner of a rectangle that selects what it touches.
    Band {
        from: Point,
        adds: bool,
    },
}

impl Source {
    /// The cells that it would land on, with the pointer on this one.
    pub fn covers(self, cell: Cell, layout: &Layout) -> Option<Block> {
        match self {
            Self::Steps { block, held, .. } => {
                let moved = |corner| edits::shifted(corner, edits::offset(held, cell));
                Some(Block { first: moved(block.first)?, last: moved(block.last)? })
            }
            Self::Link(from) if layout.step_at(cell).is_none_or(|to| to == from) => None,
            _ => Block::holding([cell]),
        }
    }
}

/// The place under the pointer. One row and one column past the end count too, and make the grid grow.
pub fn place_at(point: Point, source: Source, layout: &Layout, size: Size) -> Option<Place> {
    let cell = cell_at(point);
    let fits = |line: u32, length: u32| line <= length && line < limits::GRID_SIDE;
    if !fits(cell.column, size.columns) || !fits(cell.row, size.rows) {
        return None;
    }
    let takes_stage = |column: &u32| (column + 1..limits::GRID_SIDE).contains(&layout.extent.columns);
    match (source, gap_before(point).filter(takes_stage)) {
        (Source::Band { .. }, _) => None,
        (Source::JobType(_) | Source::Step(_), Some(column)) => Some(Place::NewStage(Cell { column, ..cell })),
        _ => Some(Place::Cell(cell)),
    }
}

/// What the drop would do, or why it is refused. A link to a step that is `barred` would make a cycle.
pub fn describe(
    source: Source,
    place: Place,
    workflow: &Workflow,
    layout: &Layout,
    barred: &[bool],
) -> Result<String, String> {
    let Place::Cell(cell) = place else { return Ok("Inserts a stage here".to_owned()) };
    let has_needs = |step: usize| workflow.steps.get(step).is_some_and(|step| step.needs.is_some());
    match (source, layout.step_at(cell)) {
        (Source::Link(from), Some(to)) if from != to => {
            if barred.get(to) == Some(&true) {
                return Err("That would make a cycle".to_owned());
            }
            let how = if edits::link_is_only_need(workflow, layout, from, to) { "only" } else { "also" };
            Ok(format!("{} {how} waits for {}", layout.id_of(to), layout.id_of(from)))
        }
        (Source::Link(_), _) => Err("Choose the step that should wait".to_owned()),
        (Source::Steps { count, .. }, _) => match source.covers(cell, layout) {
            Some(block) => Ok(format!("Moves {} to {}", format::counted(count as u64, "step"), block.first)),
            None => Err("That is past the edge of the grid".to_owned()),
        },
        (Source::JobType(_), Some(occupant)) => Err(format!("{cell} holds {}", layout.id_of(occupant))),
        (Source::Step(moved), Some(occupant)) if moved == occupant => Ok("Stays here".to_owned()),
        (_, Some(occupant)) => Ok(format!("Swaps with {}", layout.id_of(occupant))),
        (Source::Step(moved), None) if has_needs(moved) => Ok(format!("Moves to {cell}")),
        (_, None) => Ok(match layout.occupants_before(cell.column + 1).rfind(|(_, it)| source != Source::Step(*it)) {
            Some((other, step)) if other.column == cell.column => format!("Runs beside {}", layout.id_of(step)),
            Some((_, step)) => format!("Runs after {}", layout.id_of(step)),
            None => "Runs first".to_owned(),
        }),
    }
}
