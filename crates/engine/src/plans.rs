//! Published versions, compiled once.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jobgrid_model::{Plan, VersionId};
use jobgrid_store::Store;

use crate::{EngineError, Result};

/// When the cache holds this many steps it is emptied. Live runs keep their own plans.
const CACHED_STEPS: usize = 20_000;

pub(crate) struct Plans {
    store: Store,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    plans: HashMap<VersionId, Arc<Plan>>,
    steps: usize,
}

impl Plans {
    pub fn new(store: Store) -> Self {
        Self { store, cache: Mutex::default() }
    }

    pub async fn get(&self, version: VersionId) -> Result<Arc<Plan>> {
        if let Some(plan) = self.cache().plans.get(&version) {
            return Ok(plan.clone());
        }
        let (workflow, pins) = self.store.version(version).await?;
        let plan = Plan::pinned(workflow, pins).map(Arc::new).map_err(|problems| {
            EngineError::Invalid(format!("this version of the workflow can't run: {}", problems[0].message))
        })?;
        let mut cache = self.cache();
        if cache.steps > CACHED_STEPS {
            *cache = Cache::default();
        }
        cache.steps += plan.steps.len();
        cache.plans.insert(version, plan.clone());
        Ok(plan)
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
