use std::collections::{BinaryHeap, HashMap, HashSet};

use crate::{Cell, Graph, Workflow};

impl Workflow {
    /// Gives each step without a cell one, to the right of what it waits for. What waits for what stays the same:
    /// wherever the new cells would imply another order, the step gets `needs`.
    pub fn place_steps(&mut self) {
        if self.steps.iter().all(|step| step.cell.is_some()) {
            return;
        }
        let original = Graph::new(self);
        let mut taken: HashSet<Cell> = self.steps.iter().filter_map(|step| step.cell).collect();
        let mut next_row = HashMap::<u32, u32>::new();
        for position in listed_order(&original).into_iter().filter(|&node| original.is_step(node)) {
            if self.steps[position].cell.is_some() {
                continue;
            }
            let before = original.waits_for(position).into_iter().filter_map(|before| self.steps[before].cell);
            let column = before.map(|cell| cell.column + 1).max().unwrap_or(0);
            let row = next_row.entry(column).or_default();
            while !taken.insert(Cell { column, row: *row }) {
                *row += 1;
            }
            self.steps[position].cell = Some(Cell { column, row: *row });
        }

        let placed = Graph::new(self);
        for position in 0..self.steps.len() {
            let before = original.waits_for(position);
            if before != placed.waits_for(position) {
                self.steps[position].needs = Some(before.iter().map(|&step| self.steps[step].id.clone()).collect());
            }
        }
    }
}

/// Every node, as near to listed order as the graph allows, so that rows read like the file. Loops come last.
fn listed_order(graph: &Graph) -> Vec<usize> {
    let nodes = 0..graph.node_count();
    let mut unmet: Vec<usize> = nodes.clone().map(|node| graph.before(node).count()).collect();
    let mut ready: BinaryHeap<_> = nodes.clone().filter(|&node| unmet[node] == 0).map(std::cmp::Reverse).collect();
    let mut order = Vec::with_capacity(unmet.len());
    while let Some(std::cmp::Reverse(node)) = ready.pop() {
        order.push(node);
        for next in graph.after(node) {
            unmet[next] -= 1;
            if unmet[next] == 0 {
                ready.push(std::cmp::Reverse(next));
            }
        }
    }
    order.extend(nodes.filter(|&node| unmet[node] > 0));
    order
}
