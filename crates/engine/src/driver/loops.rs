//! Ending loops that branch. Every run is accepted here, so the count is exact whichever way a loop goes.

use jobgrid_model::{
    Plan, RunId, WorkflowId,
    chain::{CHECK_FOR_A_LOOP, Chain, Member},
    limits,
    record::RunOrigin,
};
use jobgrid_store::LoopTurn;

use super::Driver;
use crate::{EngineError, Result, recall::Called};

impl Driver {
    /// Refuses that many more runs if they would take their loop past its limit.
    pub(super) async fn check_loop(&self, workflow: WorkflowId, plan: &Plan, chain: &Chain, runs: usize) -> Result<()> {
        let Some(mark) = chain.mark_of(Member::Workflow(workflow)) else { return Ok(()) };
        let stored = self.until_it_answers(|| async { Ok(self.shared.store.turns_of_loop(mark).await?) }).await?;
        let pending = self.pending.turns.iter().filter(|turn| turn.mark == mark).count();
        if stored + pending + runs <= limits::LOOP_TURNS {
            return Ok(());
        }
        Err(EngineError::Invalid(format!(
            "it was stopped at the limit of {} runs of `{}` that follow from one of its own; {CHECK_FOR_A_LOOP}",
            limits::LOOP_TURNS,
            plan.workflow.name
        )))
    }

    /// A run may hand its rows to runs of its own workflow. It is a loop once the chain has been there before.
    pub(super) async fn check_rule_starts(&self, run: RunId, called: Option<&Called>, starts: usize) -> Result<()> {
        let Some(Called { workflow, plan, .. }) = called.filter(|_| starts > 0) else { return Ok(()) };
        self.check_loop(*workflow, plan, &self.runs[&run].run().origin.chain, starts).await
    }

    /// A called run and a restart are part of another run's turn.
    pub(super) fn count_turn(&mut self, run: RunId, origin: &RunOrigin) {
        let mark = origin.chain.mark_of(Member::Workflow(origin.workflow));
        if let Some(mark) = mark.filter(|_| origin.parent.is_none() && origin.repeats.is_none()) {
            self.pending.turns.push(LoopTurn { mark, id: run.0, at: self.shared.clock.now() });
        }
    }
}
