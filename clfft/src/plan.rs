//! Plans, and the handles by which callers know them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use clspectra::bindings::{SharedQueue, Side, claim_drivers, is_forked};

use crate::lock;
use crate::opencl::{Context, Event, Raw, ffi};
use crate::queues::{Queues, Turn, device_of};
use crate::settings::{Settings, direction};
use crate::status::{DEVICE_MISMATCH, Failure, INVALID_PLAN, Result, guard};
use crate::transform::{Buffers, Callback, Transform};

/// They count from 1.
pub(crate) type Handle = usize;

pub(crate) struct Plan {
    pub context: Context,
    pub settings: Settings,
    callbacks: [Option<Callback>; 2],
    queues: Queues,
    baked: Option<Transform>,
    /// Whether a callback was set after baking.
    is_outdated: bool,
}

struct Registry {
    plans: BTreeMap<Handle, Arc<Mutex<Plan>>>,
    last_handle: Handle,
    /// An idle queue of the device that was last baked for. It keeps the kernels in memory for
    /// programs that make a plan for each transform.
    keeper: Option<clspectra::Queue>,
}

const EMPTY: Registry = Registry { plans: BTreeMap::new(), last_handle: 0, keeper: None };
static REGISTRY: Mutex<Registry> = Mutex::new(EMPTY);

fn unknown(handle: Handle) -> Failure {
    Failure::new(INVALID_PLAN, format_args!("{handle} is no plan: it was destroyed, or never made"))
}

/// # Safety
/// `context` is live, or null.
pub(crate) unsafe fn register(context: Raw, settings: Settings) -> Result<Handle> {
    claim_drivers()?;
    // SAFETY: the caller's promise.
    let context = unsafe { Context::retain(context) }?;
    let (callbacks, queues, baked, is_outdated) = Default::default();
    let plan = Plan { context, settings, callbacks, queues, baked, is_outdated };
    let registry = &mut *lock(&REGISTRY);
    registry.last_handle += 1;
    registry.plans.insert(registry.last_handle, Arc::new(Mutex::new(plan)));
    Ok(registry.last_handle)
}

pub(crate) fn unregister(handle: Handle) -> Result<()> {
    check_not_forked()?;
    let plan = lock(&REGISTRY).plans.remove(&handle);
    plan.map(drop).ok_or_else(|| unknown(handle))
}

pub(crate) fn unregister_all() -> Result<()> {
    check_not_forked()?;
    let _dropped_after_unlocking = std::mem::replace(&mut *lock(&REGISTRY), EMPTY);
    Ok(())
}

/// A program may fork until it has made a plan.
fn check_not_forked() -> Result<()> {
    if is_forked() { Ok(claim_drivers()?) } else { Ok(()) }
}

/// The plan stays whole even if another thread destroys it meanwhile.
pub(crate) fn with<T>(handle: Handle, work: impl FnOnce(&mut Plan) -> Result<T>) -> Result<T> {
    check_not_forked()?;
    let plan = lock(&REGISTRY).plans.get(&handle).cloned().ok_or_else(|| unknown(handle))?;
    work(&mut lock(&plan))
}

/// The body of a getter.
pub(crate) fn get(handle: Handle, read: impl FnOnce(&Settings) -> Result<()>) -> i32 {
    guard(|| with(handle, |plan| read(&plan.settings)))
}

/// The body of a setter, which unbakes the plan unless it fails.
pub(crate) fn set(handle: Handle, change: impl FnOnce(&mut Settings) -> Result<()>) -> i32 {
    guard(|| with(handle, |plan| change(&mut plan.settings).map(|()| plan.baked = None)))
}

impl Plan {
    pub fn set_callback(&mut self, side: Side, callback: Callback) {
        (self.callbacks[side as usize], self.is_outdated) = (Some(callback), true);
    }

    /// # Safety
    /// `queue` is live, or null.
    pub unsafe fn bake(&mut self, queue: Raw) -> Result<()> {
        // SAFETY: the caller's promise.
        let home = unsafe { self.queues.find(&self.context, queue) }?.shared.clone();
        match &self.baked {
            Some(baked) if device_of(&baked.home) == device_of(&home) => self.renew(),
            _ => self.bake_for(home),
        }
    }

    pub fn scratch_bytes(&mut self) -> Result<usize> {
        self.renew()?;
        self.baked.as_ref().ok_or_else(unbaked)?.scratch_bytes()
    }

    /// # Safety
    /// The header's rules.
    pub unsafe fn enqueue(
        &mut self,
        direction_code: i32,
        buffers: &Buffers,
        turn: &Turn<'_>,
    ) -> Result<Option<Event>> {
        let direction =
            self.settings.real_direction().map_or_else(|| direction(direction_code), Ok)?;
        // SAFETY: the caller's promise.
        unsafe {
            if self.baked.is_some() { self.renew() } else { self.bake(turn.queue) }?;
            let queue = self.queues.find(&self.context, turn.queue)?;
            let transform = self.baked.as_ref().ok_or_else(unbaked)?;
            if device_of(&queue.shared) != device_of(&transform.home) {
                let cause = "the queue is of another device than the plan was baked for";
                return Err(Failure::new(DEVICE_MISMATCH, cause));
            }
            transform.enqueue(direction, buffers, queue, turn)
        }
    }

    fn renew(&mut self) -> Result<()> {
        match &self.baked {
            Some(baked) if self.is_outdated => self.bake_for(baked.home.clone()),
            _ => Ok(()),
        }
    }

    fn bake_for(&mut self, home: Arc<SharedQueue>) -> Result<()> {
        let (settings, keeper) = (self.settings.baked(), home.device.new_queue()?);
        self.baked = Some(Transform::new(&settings, &self.callbacks, home)?);
        (self.settings, self.is_outdated) = (settings, false);
        let _dropped_after_unlocking = lock(&REGISTRY).keeper.replace(keeper);
        Ok(())
    }
}

fn unbaked() -> Failure {
    Failure::new(ffi::CL_INVALID_OPERATION, "the plan is not baked")
}
