//! Device memory that remembers which work uses it.

use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::context::ContextId;
use super::timeline::{Moment, Timeline};
use super::{cl, lock};
use crate::error::{Error, Result};

/// One OpenCL buffer. A borrow ends when a call returns, but the device works on; so the last
/// write and the reads since are recorded, and work on another queue waits for them.
pub(crate) struct Allocation {
    memory: cl::Memory,
    bytes: usize,
    pub(super) context: ContextId,
    /// Unlike a handle, it is never given out again.
    pub(super) serial: u64,
    is_writable: bool,
    is_held: AtomicBool,
    /// `None` where no use has to wait for another.
    uses: Option<Mutex<Uses>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Default)]
struct Uses {
    write: Option<Moment>,
    /// The latest read on each queue since the last write.
    reads: Vec<Moment>,
}

impl Allocation {
    pub(super) fn new(memory: cl::Memory, bytes: usize, context: ContextId) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let (serial, is_held, uses) =
            (MADE.fetch_add(1, Relaxed), AtomicBool::new(false), Some(Mutex::default()));
        Self { memory, bytes, context, serial, is_writable: true, is_held, uses }
    }

    pub(super) fn read_only(self) -> Self {
        Self { is_writable: false, ..self.unordered() }
    }

    /// For memory whose owner orders its uses on different queues.
    pub(super) fn unordered(self) -> Self {
        Self { uses: None, ..self }
    }

    /// A handle for a plan, which reads the memory without borrowing it. From now on, each use
    /// takes a [`Claim`](super::Claim).
    pub fn hold(self: &Arc<Self>) -> Arc<Self> {
        // The holder has a borrow, whose end comes before any write.
        self.is_held.store(self.is_writable, Relaxed);
        self.clone()
    }

    pub(super) fn is_held(&self) -> bool {
        self.is_held.load(Relaxed)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn memory(&self) -> &cl::Memory {
        &self.memory
    }

    /// Makes later commands on `timeline` wait for the work that `access` conflicts with.
    pub(super) fn order(&self, timeline: &Arc<Timeline>, access: Access) -> Result<()> {
        if access == Access::Write && !self.is_writable {
            return Err(Error::invalid("a read-only buffer cannot be written"));
        }
        let Some(uses) = self.uses.as_ref().map(lock) else { return Ok(()) };
        let reads = if access == Access::Write { uses.reads.as_slice() } else { &[] };
        for earlier in uses.write.iter().chain(reads) {
            if Arc::ptr_eq(&earlier.timeline, timeline) || earlier.is_known_complete() {
                continue;
            }
            // A queue that has read the buffer since the write has already waited for that.
            if access == Access::Write || uses.read_on(timeline).is_none() {
                timeline.record(Some(&earlier.event()?))?;
            }
        }
        Ok(())
    }

    /// Records that command `number` of `timeline` uses this memory.
    pub(super) fn note(&self, timeline: &Arc<Timeline>, number: u64, access: Access) {
        let Some(mut uses) = self.uses.as_ref().map(lock) else { return };
        let moment = || Moment { timeline: timeline.clone(), number };
        match (access, uses.read_on(timeline)) {
            (Access::Write, _) => {
                uses.reads.clear();
                uses.write = Some(moment());
            }
            (Access::Read, Some(at)) => uses.reads[at].number = uses.reads[at].number.max(number),
            (Access::Read, None) => {
                uses.reads.retain(|read| !read.is_known_complete());
                uses.reads.push(moment());
            }
        }
    }
}

impl Uses {
    fn read_on(&self, timeline: &Arc<Timeline>) -> Option<usize> {
        self.reads.iter().position(|read| Arc::ptr_eq(&read.timeline, timeline))
    }
}

impl fmt::Debug for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Allocation({} bytes)", self.bytes)
    }
}
