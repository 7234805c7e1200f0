//! Plans, and the handles by which callers know them.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use clspectra::bindings::SharedQueue;

use crate::constants::CLSPECTRA_INVALID_PLAN;
use crate::lock;
use crate::recent::Recent;
use crate::recipe::Recipe;
use crate::status::{Failure, Result};
use crate::work::Work;

/// A plan. It is a number, not a pointer: it is never 0, and none is given out twice.
pub type Handle = u64;

const MOST_QUEUES: usize = 16;

pub(crate) struct Plan {
    pub recipe: Recipe,
    /// Where calls on host arrays run.
    pub home: Arc<SharedQueue>,
    /// By the queue, and whether real rows are padded.
    built: Recent<(usize, bool), Arc<Work>>,
}

static PLANS: Mutex<BTreeMap<Handle, Arc<Plan>>> = Mutex::new(BTreeMap::new());

impl Plan {
    pub fn new(recipe: Recipe, home: Arc<SharedQueue>) -> Result<Self> {
        let plan = Self { recipe, home, built: Recent::new(MOST_QUEUES) };
        plan.work(&plan.home, false)?;
        Ok(plan)
    }

    pub fn work(&self, queue: &Arc<SharedQueue>, in_place: bool) -> Result<Arc<Work>> {
        let key = (queue.raw_queue().addr(), in_place && self.recipe.padded.is_some());
        self.built.get_or_make(key, || Work::new(self.recipe.variant(in_place)?, queue))
    }

    pub fn register(self) -> Handle {
        static MADE: AtomicU64 = AtomicU64::new(0);
        // An odd factor keeps the handles distinct, and spreads them so that no stray number is one.
        let handle = (MADE.fetch_add(1, Ordering::Relaxed) + 1).wrapping_mul(0xd134_2543_de82_ef95);
        lock(&PLANS).insert(handle, Arc::new(self));
        handle
    }

    /// The result stays whole even if another thread destroys the plan.
    pub fn find(handle: Handle) -> Result<Arc<Self>> {
        lock(&PLANS).get(&handle).cloned().ok_or_else(|| unknown(handle))
    }

    pub fn unregister(handle: Handle) -> Result<Arc<Self>> {
        lock(&PLANS).remove(&handle).ok_or_else(|| unknown(handle))
    }
}

fn unknown(handle: Handle) -> Failure {
    let message = format!("{handle} is no plan: it was destroyed, never made, or cut to 32 bits");
    Failure::new(CLSPECTRA_INVALID_PLAN, message)
}
