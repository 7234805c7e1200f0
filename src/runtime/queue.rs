//! Queues of work, and their scratch memory.

use std::any::Any;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard};

use super::allocation::{Access, Allocation};
use super::context::ContextId;
use super::device::{Device, Settings};
use super::timeline::{Event, Timeline};
use super::{Claim, cl, lock};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::Limits;

/// How many values of one type a queue keeps, which is enough for that many calling threads.
const MOST_KEPT: usize = 4;

/// A stream of work that runs in order. Work on different queues of a device can overlap.
///
/// Queues that share a buffer wait for each other as needed, so events are only for other kinds
/// of order. Clones are the same queue; dropping the last one waits for its work.
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    timeline: Arc<Timeline>,
    scratch: Mutex<Option<Arc<Allocation>>>,
    counters: Mutex<Option<Arc<Allocation>>>,
    kept: Mutex<Vec<Box<dyn Any + Send>>>,
    /// Whether the queue was imported. Dropping it then does not wait for its work.
    is_foreign: bool,
    settings: Arc<Settings>,
}

/// A queue's scratch memory, kept from other threads while one call enqueues its work.
pub(crate) struct ScratchGuard<'a> {
    allocation: Arc<Allocation>,
    _held: MutexGuard<'a, Option<Arc<Allocation>>>,
}

impl Queue {
    /// Blocks until all work so far is done. Fails if any of that work failed.
    pub fn finish(&self) -> Result<()> {
        self.0.timeline.finish()
    }

    /// An event that completes when all work so far is done.
    pub fn record(&self) -> Result<Event> {
        self.0.timeline.record(None)
    }

    /// Makes later work on this queue wait for `event`. The caller does not wait.
    pub fn wait_for(&self, event: &Event) -> Result<()> {
        self.check_context(event.context, "the event")?;
        self.0.timeline.record(Some(event)).map(drop)
    }

    /// A queue of our own, or with `foreign` someone else's.
    pub(super) fn new(settings: Arc<Settings>, foreign: Option<cl::Queue>) -> Result<Self> {
        let context = &settings.context;
        let is_foreign = foreign.is_some();
        let raw = foreign.map_or_else(|| context.new_queue(), Ok)?;
        let timeline = Timeline::new(raw, context.id(), &settings.limits);
        let (scratch, counters, kept) = Default::default();
        Ok(Self(Arc::new(Shared { timeline, scratch, counters, kept, is_foreign, settings })))
    }

    pub(super) fn finish_quietly(&self) {
        self.0.timeline.finish_quietly();
    }

    #[cfg(feature = "bindings")]
    pub(crate) fn raw(&self) -> &cl::Queue {
        self.0.timeline.raw()
    }

    pub(super) fn settings(&self) -> &Arc<Settings> {
        &self.0.settings
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.settings().limits
    }

    /// The device, with this as its default queue.
    pub(crate) fn device(&self) -> Device {
        Device::with_queue(self.clone())
    }

    /// At least `bytes` of memory with unspecified contents. Do not ask again under the guard.
    pub(crate) fn scratch(&self, bytes: usize) -> Result<ScratchGuard<'_>> {
        let mut held = lock(&self.0.scratch);
        // A smaller one is released first; the driver keeps it for the work that still uses it.
        let allocation = match held.take().filter(|scratch| scratch.bytes() >= bytes) {
            Some(scratch) => scratch,
            None => Arc::new(self.settings().allocate(bytes)?),
        };
        *held = Some(allocation.clone());
        Ok(ScratchGuard { allocation, _held: held })
    }

    /// Runs `work` with `lent` for the scratch.
    #[cfg(feature = "bindings")]
    pub(crate) fn with_scratch<R>(&self, lent: Arc<Allocation>, work: impl FnOnce() -> R) -> R {
        let own = lock(&self.0.scratch).replace(lent);
        let result = work();
        *lock(&self.0.scratch) = own;
        result
    }

    /// At least `words` counters that are zero between launches: a kernel leaves them so.
    pub(crate) fn counters(&self, words: usize) -> Result<Arc<Allocation>> {
        let mut held = lock(&self.0.counters);
        let counters = match held.take().filter(|counters| counters.bytes() >= 4 * words) {
            Some(counters) => counters,
            None => self.device().zeros::<u32>(words)?.view(..)?.allocation().clone(),
        };
        Ok(held.insert(counters).clone())
    }

    /// Keeps `value` for a later call to [`Self::take_kept`], unless enough are kept. It must not
    /// hold this queue, as a [`Buffer`](crate::Buffer) or [`Device`] can.
    pub(crate) fn keep<V: Any + Send>(&self, value: V) {
        let mut kept = lock(&self.0.kept);
        if kept.iter().filter(|other| other.is::<V>()).count() < MOST_KEPT {
            kept.push(Box::new(value));
        }
    }

    /// The value of this type that was kept last.
    pub(crate) fn take_kept<V: Any>(&self) -> Option<V> {
        let mut kept = lock(&self.0.kept);
        let at = kept.iter().rposition(|value| value.is::<V>())?;
        kept.remove(at).downcast().ok().map(|value| *value)
    }

    /// Fails unless `allocation`, called `what` in the message, is on this queue's device.
    pub(crate) fn check_owns(&self, allocation: &Allocation, what: &str) -> Result<()> {
        self.check_context(allocation.context, what)
    }

    pub(super) fn check_context(&self, context: ContextId, what: &str) -> Result<()> {
        if context == self.settings().context.id() { Ok(()) } else { Err(self.wrong_device(what)) }
    }

    pub(super) fn wrong_device(&self, what: &str) -> Error {
        let name = self.settings().context.info.name();
        let message = format!(
            "{what} belongs to another device or context than this one ({name}): \
             make plans, buffers and queues from the same Device"
        );
        Error::new(ErrorKind::WrongDevice, message)
    }

    /// Enqueues a `command` that uses `buffers`, after the work that it conflicts with.
    pub(super) fn enqueue<'a, R>(
        &self,
        buffers: impl IntoIterator<Item = (&'a Allocation, Access)> + Clone,
        command: impl FnOnce(&cl::Queue) -> Result<R>,
    ) -> Result<R> {
        self.submit(buffers, command).map(|(result, _)| result)
    }

    /// As [`Self::enqueue`], for a command that has an event.
    pub(super) fn enqueue_with_event(
        &self,
        buffer: (&Allocation, Access),
        command: impl FnOnce(&cl::Queue) -> Result<cl::Event>,
    ) -> Result<Event> {
        let (raw, number) = self.submit([buffer], command)?;
        Ok(self.0.timeline.event_of(raw, number))
    }

    fn submit<'a, R>(
        &self,
        buffers: impl IntoIterator<Item = (&'a Allocation, Access)> + Clone,
        command: impl FnOnce(&cl::Queue) -> Result<R>,
    ) -> Result<(R, u64)> {
        let (timeline, _claim) = (&self.0.timeline, Claim::new(buffers.clone()));
        for (allocation, access) in buffers.clone() {
            self.check_owns(allocation, "a buffer")?;
            allocation.order(timeline, access)?;
        }
        let (result, number) = timeline.submit(command)?;
        for (allocation, access) in buffers {
            allocation.note(timeline, number, access);
        }
        Ok((result, number))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        // Some drivers crash if the process ends while they are working.
        if !self.is_foreign {
            self.timeline.finish_quietly();
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("device", &self.settings().context.info.name()).finish()
    }
}

impl Deref for ScratchGuard<'_> {
    type Target = Allocation;

    fn deref(&self) -> &Allocation {
        &self.allocation
    }
}
