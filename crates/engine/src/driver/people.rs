//! Steps that involve people: alerts, Manual Tasks, and acting as a user.

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    JobType, Role, RunId, Status, Values,
    api::{TaskAnswer, User},
    event::Event,
    jobs::{Settings, alert, manual},
    limits::ALERT_CHARS,
    record::Action,
};

use super::Driver;
use crate::{
    EngineError, Result,
    attempt::scope_with_secrets,
    digest,
    machine::{Input, failure},
};

impl Driver {
    pub(super) fn send_alert(&mut self, run: RunId, step: usize, settings: &alert::Settings) -> Input {
        let outcome = self.tell(run, step, &settings.message, Action::Alert { to: settings.to.clone() });
        let sent = |message: String| Outcome {
            status: Status::Success,
            outputs: Values::from_iter([("message".into(), message.into())]),
            ..Outcome::default()
        };
        Input::Finished(step, outcome.map_or_else(failure, sent))
    }

    pub(super) fn ask(&mut self, run: RunId, step: usize, settings: &manual::Settings) -> Input {
        if !self.is_server {
            return Input::Finished(step, failure("a Manual Task needs a server, where someone can answer it"));
        }
        match self.tell(run, step, &settings.instructions, Action::Ask { assignees: settings.assignees.clone() }) {
            Ok(instructions) => Input::Asked(step, instructions),
            Err(error) => Input::Finished(step, failure(error)),
        }
    }

    /// `is_expert` is whether the user is one of the workflow's experts.
    pub(super) fn answer(
        &mut self,
        (run, step): (RunId, &str),
        user: &User,
        is_expert: bool,
        TaskAnswer { approved, comment }: TaskAnswer,
        key: String,
    ) -> Result<()> {
        let not_waiting =
            || EngineError::Conflict(format!("execution {run} has no step `{step}` that waits for an answer"));
        let machine = self.runs.get(&run).ok_or_else(not_waiting)?;
        let position = machine.plan().workflow.position_of(step).ok_or_else(not_waiting)?;
        let Settings::Manual(manual::Settings { assignees, .. }) = &machine.plan().steps[position].settings else {
            return Err(not_waiting());
        };
        let is_asked = if assignees.is_empty() { is_expert } else { assignees.contains(&user.name) };
        if !is_asked && user.role != Role::Admin {
            return Err(EngineError::Forbidden("only those who were asked, and admins, may answer".to_owned()));
        }
        if !machine.is_working(position) {
            return Err(not_waiting());
        }
        let deed = Action::Deed { action: if approved { "approve" } else { "reject" }, by: user.name.clone() };
        let remark = Some(comment.clone()).filter(|comment| !comment.is_empty());
        self.pending.events.push(Event::from(machine.event(deed, Some(position), remark.clone())).once(key));
        let refusal = format!("rejected by {}{}", user.name, remark.map(|it| format!(": {it}")).unwrap_or_default());
        let outcome =
            if approved { Outcome { status: Status::Success, ..Outcome::default() } } else { failure(refusal) };
        let outputs = Values::from_iter([("by".into(), user.name.as_str().into()), ("comment".into(), comment.into())]);
        self.inputs.push_back((run, Input::Finished(position, Outcome { outputs, ..outcome })));
        Ok(())
    }

    /// Finds the user that a step's `run_as` stands for, and then launches it.
    pub(super) async fn launch_as_user(&mut self, run: RunId, step: usize) {
        match self.identify(run, step).await {
            Ok(user) => {
                self.feed(run, Input::ActsAs(step, user.name));
                self.launch(run, step);
            }
            Err(error) if self.runs[&run].plan().workflow.steps[step].job_type.takes_a_slot() => {
                self.finish_job(run, step, failure(error), None);
            }
            Err(error) => self.feed(run, Input::Finished(step, failure(error))),
        }
    }

    async fn identify(&self, run: RunId, position: usize) -> std::result::Result<User, String> {
        let plan = self.runs[&run].plan();
        let step = &plan.workflow.steps[position];
        let (secret, vault) = (step.run_as.as_deref().unwrap_or_default(), self.shared.vault.contents());
        let hash = digest(vault.secret(secret)?.trim());
        let owner = self.until_it_answers(|| async { Ok(self.shared.store.token_owner(&hash).await?) });
        let user = owner.await.map_err(|error| error.to_string())?.filter(|user| !user.disabled).ok_or_else(|| {
            format!(
                "`run_as` needs an API token, and the one in secret `{secret}` is unknown, expired, revoked or disabled"
            )
        })?;
        let starts_runs = step.job_type == JobType::Workflow
            || matches!(&plan.steps[position].settings, Settings::Rule(rule) if rule.action.workflow.is_some());
        if starts_runs && user.role != Role::Admin {
            return Err(format!("it acts as {}, and only admins may start workflows", user.name));
        }
        Ok(user)
    }

    /// Gives the text, with its values filled in.
    fn tell(&mut self, run: RunId, step: usize, text: &str, action: Action) -> std::result::Result<String, String> {
        let (machine, vault) = (&self.runs[&run], self.shared.vault.contents());
        let rendered = scope_with_secrets(machine, step, &vault)?.render(text);
        let message = vault.mask.text(&rendered.map_err(|error| vault.mask.text(&error.to_string()))?);
        if message.chars().count() > ALERT_CHARS {
            return Err(format!("the message is longer than the limit of {ALERT_CHARS} characters"));
        }
        self.pending.events.push(machine.event(action, Some(step), Some(message.clone())).into());
        Ok(message)
    }
}
