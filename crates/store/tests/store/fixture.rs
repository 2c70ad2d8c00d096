use jobgrid_model::{
    JobType, Role, RunId, Status, Step, Timestamp, VersionId, Workflow, WorkflowId,
    api::{Method, Paging, StepCounts, User},
    record::{RunOrigin, RunRecord},
};
use jobgrid_store::{Location, Store};

/// A store with one user of each role.
pub struct Fixture {
    pub location: Location,
    pub store: Store,
    pub admin: User,
    pub author: User,
    pub viewer: User,
}

impl Fixture {
    pub async fn new(location: Location) -> Self {
        let store = Store::open(&location).await.unwrap();
        let user = async |role: Role| store.add_user(&role.to_string(), role, "hash", "admin").await.unwrap().user;
        Self {
            admin: user(Role::Admin).await,
            author: user(Role::Author).await,
            viewer: user(Role::Viewer).await,
            location,
            store,
        }
    }

    /// Created by the author, and published by the admin.
    pub async fn publish(&self, workflow: &Workflow) -> (WorkflowId, VersionId) {
        let id = self.store.create_workflow(workflow, (&self.author).into()).await.unwrap();
        let revision = self.store.workflow_detail(id, &self.admin).await.unwrap().revision;
        (id, self.store.publish(id, revision, "admin", &Default::default()).await.unwrap())
    }
}

/// With the steps `a` and `b`.
pub fn workflow(name: &str, experts: &[&str]) -> Workflow {
    let steps = vec![Step::new("a", JobType::Script), Step::new("b", JobType::Alert)];
    Workflow { steps, experts: experts.iter().map(ToString::to_string).collect(), ..Workflow::new(name) }
}

pub fn at(seconds: i64) -> Timestamp {
    Timestamp::from_timestamp(1_800_000_000 + seconds, 123_456_000).unwrap()
}

/// Started at second `id`.
pub fn run(id: i64, (workflow, version): (WorkflowId, VersionId), status: Status) -> RunRecord {
    let origin = RunOrigin {
        workflow,
        version,
        inputs: Default::default(),
        date: at(0).date_naive(),
        method: Method::Api,
        executed_by: "admin".into(),
        parent: None,
        repeats: None,
        automatic_restarts: 0,
        chain: Default::default(),
        is_local: false,
        idempotency_key: None,
        tick: None,
        backfill: None,
        event: Default::default(),
    };
    RunRecord {
        id: RunId(id),
        origin: origin.into(),
        status,
        stopping_as: None,
        error: None,
        is_late: false,
        accepted_at: at(id),
        started_at: at(id),
        ended_at: status.has_ended().then(|| at(id + id % 3)),
        counts: StepCounts { total: 2, ..Default::default() },
    }
}

pub fn all() -> Paging {
    Paging { limit: Some(1000), after: None }
}
