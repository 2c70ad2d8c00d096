//! Puts copies of steps into a workflow, so that they relate to each other as their originals do.

use std::collections::{HashMap, HashSet};

use jobgrid_model::{Cell, Graph, Step, Workflow, limits};

use crate::{
    format,
    grid::Block,
    pages::designer::{edits, references},
};

/// Puts them with their top left at `corner`, or as far below as it takes to find room. Gives their positions.
pub fn paste(workflow: &mut Workflow, steps: Vec<Step>, corner: Cell) -> Result<Vec<usize>, String> {
    let first = workflow.steps.len();
    if first + steps.len() > limits::STEPS {
        let most = format::counted(limits::STEPS as u64, "step");
        return Err(format!("A workflow holds at most {most}. Put these in another, and call it from this one."));
    }
    let mut steps =
        placed(workflow, steps, corner).ok_or("They would pass the edge of the grid. Pick another cell.")?;
    give_free_ids(workflow, &mut steps);

    let own: HashSet<String> = steps.iter().map(|step| step.id.clone()).collect();
    let others: HashSet<&str> = workflow.steps.iter().map(|step| step.id.as_str()).collect();
    edits::keep_needs(&mut steps, &|need| own.contains(need) || others.contains(need));
    let had_cycle = Graph::new(workflow).order().is_none();
    workflow.steps.extend(steps);
    // To the left of a step that it needs, a copy would wait for itself.
    if !had_cycle && Graph::new(workflow).order().is_none() {
        edits::keep_needs(&mut workflow.steps[first..], &|need| own.contains(need));
    }
    Ok((first..workflow.steps.len()).collect())
}

fn placed(workflow: &Workflow, steps: Vec<Step>, corner: Cell) -> Option<Vec<Step>> {
    // Steps that were written by hand may lack cells, or share one.
    let mut pasted = Workflow { steps, ..Workflow::new("") };
    let mut seen = HashSet::new();
    pasted.steps.iter_mut().for_each(|step| step.cell = step.cell.filter(|&cell| seen.insert(cell)));
    pasted.place_steps();

    let cells = |workflow: &Workflow| workflow.steps.iter().filter_map(|step| step.cell).collect::<HashSet<_>>();
    let (own, taken) = (cells(&pasted), cells(workflow));
    let block = Block::holding(own.iter().copied())?;
    let mut offsets = (corner.row..limits::GRID_SIDE).map(|row| edits::offset(block.first, Cell { row, ..corner }));
    let is_free = |cell: Option<Cell>| cell.is_some_and(|cell| !taken.contains(&cell));
    let offset = offsets.find(|&offset| own.iter().all(|&cell| is_free(edits::shifted(cell, offset))))?;
    pasted.steps.iter_mut().for_each(|step| step.cell = step.cell.and_then(|cell| edits::shifted(cell, offset)));
    Some(pasted.steps)
}

fn give_free_ids(workflow: &Workflow, steps: &mut [Step]) {
    let mut used: HashSet<String> = workflow.steps.iter().map(|step| step.id.clone()).collect();
    let clashes: Vec<bool> = steps.iter().map(|step| !used.insert(step.id.clone())).collect();
    let mut new_ids = HashMap::new();
    for (step, clashes) in steps.iter_mut().zip(clashes) {
        let id = if clashes { edits::free_id(&step.id, &|id| used.contains(id)) } else { step.id.clone() };
        used.insert(id.clone());
        new_ids.entry(std::mem::replace(&mut step.id, id.clone())).or_insert(id);
    }
    steps.iter_mut().for_each(|step| references::rename_in(step, &|id| new_ids.get(id).cloned()));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pages::designer::edits::tests::{cell, grid, needs};

    #[test]
    fn copies_get_free_ids_and_cells_and_refer_to_each_other() {
        let mut workflow = grid("start:A1 a:B1 a_2:C1");
        workflow.steps[2].needs = needs(&["a", "start"]);
        workflow.steps[2].condition = Some("steps.a.status == steps.start.status".into());
        let copies = workflow.steps[1..].to_vec();
        assert_eq!(paste(&mut workflow, copies, cell("B1")), Ok(vec![3, 4]));
        let mut expected = grid("a_3:B2 a_4:C2").steps;
        expected[1].needs = needs(&["a_3", "start"]);
        expected[1].condition = Some("steps.a_3.status == steps.start.status".into());
        assert_eq!(workflow.steps[3..], expected);
    }

    #[test]
    fn a_need_that_is_missing_or_would_make_a_cycle_is_dropped() {
        for (need, at) in [("elsewhere", "C1"), ("b", "A2")] {
            let mut workflow = grid("a:A1 b:B1");
            let copy = Step { needs: needs(&[need]), ..grid("c:F6").steps.remove(0) };
            paste(&mut workflow, vec![copy], cell(at)).unwrap();
            assert_eq!(workflow, grid(&format!("a:A1 b:B1 c:{at}")));
        }
    }

    #[test]
    fn steps_without_cells_keep_their_order_and_too_many_are_refused() {
        let mut workflow = grid("");
        let loose = |count| vec![Step { cell: None, ..grid("a:A1").steps.remove(0) }; count];
        paste(&mut workflow, loose(2), cell("B2")).unwrap();
        assert_eq!(workflow, grid("a:B2 a_2:C2"));
        assert!(paste(&mut workflow, loose(limits::STEPS), cell("A1")).unwrap_err().contains("5,000 steps"));
        assert!(paste(&mut workflow, loose(2), Cell { column: limits::GRID_SIDE - 1, row: 0 }).is_err());
        assert_eq!(workflow, grid("a:B2 a_2:C2"));
    }
}
