use jobgrid_model::{Cell, Graph, JobType, Plan, Shape, Step, Workflow};
use proptest::prelude::*;

use crate::{problems, seeded, workflow};

/// Each step is `ID` or `ID KEYS`.
fn grid(steps: &[&str]) -> String {
    let line =
        |step: &&str| format!("- {{type: script, with: {{command: ls}}, id: {}}}\n", step.replacen(' ', ", ", 1));
    format!("name: a\nsteps:\n{}", steps.iter().map(line).collect::<String>())
}

fn waits(workflow: &Workflow) -> Vec<String> {
    let graph = Graph::new(workflow);
    let ids = |step| graph.waits_for(step).into_iter().map(|before| workflow.steps[before].id.as_str()).collect();
    (0..workflow.steps.len()).map(ids).collect()
}

#[test]
fn a_step_waits_for_the_nearest_occupied_column_unless_it_has_needs() {
    let steps =
        ["a cell: A1", "b cell: A2", "c cell: D1", "d cell: D2, needs: []", "e cell: E5", "f cell: F1, needs: [b]"];
    assert_eq!(waits(&workflow(&grid(&steps))), ["", "", "ab", "", "cd", "b"]);
}

#[test]
fn a_step_without_a_cell_follows_the_one_listed_before_it() {
    let mut listed = workflow(&grid(&["a", "b", "c needs: [a]", "d"]));
    assert_eq!(waits(&listed), ["", "a", "a", "c"]);
    listed.place_steps();
    let cells: Vec<String> = listed.steps.iter().map(|step| step.cell.unwrap().to_string()).collect();
    assert_eq!(cells, ["A1", "B1", "B2", "C1"]);
    assert_eq!(listed.steps[1].needs, None);
    assert_eq!(listed.steps[3].needs, Some(vec!["c".to_owned()]));
}

#[test]
fn the_shape_follows_what_waits_for_what() {
    let shape = |steps: &[&str]| Graph::new(&workflow(&grid(steps))).shape();
    assert_eq!(shape(&["a"]), Shape::Sequential);
    assert_eq!(shape(&["a cell: A1", "b cell: C4"]), Shape::Sequential);
    assert_eq!(shape(&["a cell: A1", "b cell: A2"]), Shape::Parallel);
    assert_eq!(shape(&["a cell: A1", "b cell: B1, needs: []"]), Shape::Parallel);
    assert_eq!(shape(&["a cell: A1", "b cell: B1", "c cell: B2"]), Shape::Hybrid);
}

#[test]
fn a_cycle_is_refused_with_its_steps() {
    assert_eq!(
        problems(&grid(&["a cell: A1, needs: [c]", "b cell: B1", "c cell: C1", "d needs: [d]"])),
        [
            "line 3: step `a`: steps wait for each other in a cycle (a, b, c); remove one link",
            "line 6: step `d`: steps wait for each other in a cycle (d); remove one link",
        ]
    );
}

fn script(position: usize, cell: Option<Cell>) -> Step {
    let mut step = Step { cell, ..Step::new(format!("s{position}"), JobType::Script) };
    step.with.insert("command".into(), "ls".into());
    step
}

#[test]
fn two_full_columns_are_joined_through_one_node() {
    let steps = (0..5000).map(|n| script(n, Some(Cell { column: n as u32 / 2500, row: n as u32 % 2500 })));
    let graph = Graph::new(&Workflow { steps: steps.collect(), ..Workflow::new("a") });
    assert_eq!((0..graph.node_count()).map(|node| graph.after(node).count()).sum::<usize>(), 5000);
}

/// Following each path would take 2^60 visits.
#[test]
fn p7_checks_visit_each_step_of_many_diamonds_once() {
    let cells = (0..60).flat_map(|n| [(2 * n, 0), (2 * n + 1, 0), (2 * n + 1, 1)]).chain([(120, 0)]);
    let mut steps: Vec<Step> =
        cells.enumerate().map(|(n, (column, row))| script(n, Some(Cell { column, row }))).collect();
    steps[180].condition = Some("steps.s0.outputs.exit_code == 0".into());
    let plan = Plan::new(Workflow { steps, ..Workflow::new("a") }).unwrap();
    assert_eq!(plan.graph.upstream(180).count(), 180);
    assert_eq!(plan.steps[180].reads_steps, [0]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn placing_never_changes_what_waits_for_what(
        specs in prop::collection::vec((prop::option::of(0..5_u32), prop::option::of(prop::collection::vec(0..12_usize, 0..3))), 1..12)
    ) {
        let step = |(position, (column, needs)): (usize, &(Option<u32>, Option<Vec<usize>>))| Step {
            needs: needs.as_ref().map(|needs| needs.iter().map(|need| format!("s{}", need % specs.len())).collect()),
            ..script(position, column.map(|column| Cell { column, row: position as u32 }))
        };
        let original = Workflow { steps: specs.iter().enumerate().map(step).collect(), ..Workflow::new("a") };
        let mut placed = original.clone();
        placed.place_steps();
        prop_assert_eq!(waits(&placed), waits(&original));
        let cells: std::collections::HashSet<Cell> = placed.steps.iter().filter_map(|step| step.cell).collect();
        prop_assert_eq!(cells.len(), specs.len());
    }
}
