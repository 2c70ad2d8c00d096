//! What people do to steps on the grid. Each says what it did, for those who can't see it.

use jobgrid_model::{Cell, JobType, Step, jobs::Need, limits};
use leptos::prelude::*;

use super::pasting;
use crate::{
    format,
    grid::Block,
    pages::designer::{
        editor::Editor,
        edits::{self, Axis, Offset, Place},
    },
};

impl Editor {
    /// One step's ID, or how many they are.
    pub fn name_of(self, steps: &[usize]) -> String {
        match steps {
            [only] => self.layout.read_untracked().id_of(*only).to_owned(),
            _ => format::counted(steps.len() as u64, "step"),
        }
    }

    pub fn block_of(self, steps: &[usize]) -> Option<Block> {
        let layout = self.layout.read_untracked();
        Block::holding(steps.iter().filter_map(|&position| layout.cell_of(position)))
    }

    fn announce_at(self, verb: &str, steps: &[usize]) {
        if let Some(block) = self.block_of(steps) {
            self.announce(format!("{verb} {}, now at {}", self.name_of(steps), block.first));
        }
    }

    pub fn add(self, job_type: JobType, place: Place) {
        let connections = self.catalog.read_value().connections();
        let position = self.arrange(|workflow| {
            let position = edits::add(workflow, job_type, place);
            if let ([only], true) = (&connections[..], job_type.about().connection == Need::Always) {
                workflow.steps[position].connection = Some(only.name.clone());
            }
            position
        });
        self.selection.show(vec![position]);
        self.announce_at("Added", &[position]);
    }

    /// Adds a step that runs after all the others.
    pub fn append(self, job_type: JobType) {
        let column = self.layout.read_untracked().extent.columns;
        if column < limits::GRID_SIDE {
            self.add(job_type, Place::Cell(Cell { column, row: 0 }));
        }
    }

    /// Adds a step in the cursor's cell if that is empty, else after the selected step, else at the end.
    pub fn add_at_cursor(self, job_type: JobType) {
        let cursor = self.selection.cursor.get_untracked();
        let is_free = |cell: &Cell| self.layout.read_untracked().step_at(*cell).is_none();
        let after = (0..).map_while(|down| edits::shifted(cursor, (1, down)));
        let after = after.take_while(|_| self.selected.get_untracked().is_some());
        match std::iter::once(cursor).chain(after).find(is_free) {
            Some(cell) => self.add(job_type, Place::Cell(cell)),
            None => self.append(job_type),
        }
    }

    pub fn move_step(self, position: usize, place: Place) {
        self.arrange(|workflow| edits::move_step(workflow, position, place));
        self.selection.show(vec![position]);
        self.announce_at("Moved", &[position]);
    }

    pub fn move_selected(self, offset: Offset) {
        let steps = self.selection.steps();
        match self.arrange(|workflow| edits::shift(workflow, &steps, offset)) {
            true => self.announce_at("Moved", &steps),
            false => self.announce("That is past the edge of the grid".into()),
        }
    }

    /// Makes `to` wait for `from`.
    pub fn link(self, from: usize, to: usize) {
        let needs =
            edits::needs_after_link(&self.workflow.read_untracked(), &self.layout.read_untracked().graph, from, to);
        self.announce(format!("{} now waits for {}", self.name_of(&[to]), needs.join(", ")));
        self.arrange(|workflow| workflow.steps[to].needs = Some(needs));
        self.selection.show(vec![to]);
    }

    pub fn unlink_selected(self) {
        let steps = self.selection.steps();
        self.arrange(|workflow| steps.iter().for_each(|&position| workflow.steps[position].needs = None));
        self.announce(format!("Unlinked {}: the columns give the order again", self.name_of(&steps)));
    }

    /// Makes room before the cursor's row or column.
    pub fn insert_line(self, axis: Axis) {
        let mut cursor = self.selection.cursor.get_untracked();
        if self.length(axis) < limits::GRID_SIDE {
            self.grow(axis);
            self.arrange(|workflow| edits::open_line(workflow, axis, *axis.of(&mut cursor)));
            self.selection.pick(cursor);
            self.announce(format!("Made room at {cursor}"));
        }
    }

    pub fn delete(self, steps: &[usize]) {
        self.toasts.success(format!("Deleted {}. Ctrl+Z undoes it.", self.name_of(steps)));
        self.arrange(|workflow| edits::remove(workflow, steps));
    }

    pub fn selected_steps(self) -> Vec<Step> {
        let workflow = self.workflow.read_untracked();
        self.selection.steps().into_iter().filter_map(|position| workflow.steps.get(position).cloned()).collect()
    }

    pub fn paste(self, steps: Vec<Step>, corner: Cell) {
        match self.arrange(|workflow| pasting::paste(workflow, steps, corner)) {
            Ok(pasted) => {
                self.announce_at("Added", &pasted);
                self.selection.show(pasted);
            }
            Err(reason) => self.toasts.error(reason),
        }
    }

    /// The copies go below their originals, so they run beside them.
    pub fn duplicate_selected(self) {
        if let Some(Block { first, last }) = self.block_of(&self.selection.steps()) {
            self.paste(self.selected_steps(), Cell { row: last.row + 1, ..first });
        }
    }
}
