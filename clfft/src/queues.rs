//! The queues that a plan has run on.

use std::sync::Arc;

use clspectra::bindings::SharedQueue;
use clspectra::{Buffer, interop};

use crate::opencl::{Context, Event, Queue, Raw, ffi, marker, wait_for};
use crate::status::{Failure, Result};

const MOST_QUEUES: usize = 16;

/// The oldest first.
#[derive(Default)]
pub(crate) struct Queues(Vec<UsedQueue>);

/// An in-order queue, with what one plan keeps for it.
pub(crate) struct UsedQueue {
    pub shared: Arc<SharedQueue>,
    /// Whether it is ours, and does the work for the caller's out-of-order queues of its device.
    is_twin: bool,
    /// Of each input buffer, for calls in place whose layouts do not allow that.
    pub input_copies: [Option<Buffer<u8>>; 2],
}

impl Queues {
    /// The queue that does the work for the caller's.
    ///
    /// # Safety
    /// `raw` is a live queue, or null.
    pub unsafe fn find(&mut self, context: &Context, raw: Raw) -> Result<&mut UsedQueue> {
        if let Some(at) = self.0.iter().position(|used| used.shared.raw_queue() == raw) {
            return Ok(&mut self.0[at]);
        }
        // SAFETY: the caller's promise.
        let mut queue = unsafe { Queue::retain(raw) }?;
        if queue.info::<usize>(ffi::CL_QUEUE_CONTEXT)? != context.raw().addr() {
            let cause = "the queue belongs to another context than the plan";
            return Err(Failure::new(ffi::CL_INVALID_CONTEXT, cause));
        }
        let properties = queue.info::<u64>(ffi::CL_QUEUE_PROPERTIES)?;
        let is_twin = properties & ffi::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0;
        if is_twin {
            let device = queue.info::<usize>(ffi::CL_QUEUE_DEVICE)?;
            let serves =
                |used: &UsedQueue| used.is_twin && device_of(&used.shared).addr() == device;
            if let Some(at) = self.0.iter().position(serves) {
                return Ok(&mut self.0[at]);
            }
            queue = queue.in_order_twin()?;
        }
        // SAFETY: the queue is retained.
        let shared = unsafe { SharedQueue::of_caller(queue.raw()) }?;
        self.0.drain(..self.0.len().saturating_sub(MOST_QUEUES - 1));
        let at = self.0.len();
        self.0.push(UsedQueue { shared, is_twin, input_copies: [None, None] });
        Ok(&mut self.0[at])
    }
}

pub(crate) fn device_of(queue: &SharedQueue) -> Raw {
    interop::raw_context(&queue.device).1
}

/// Where a call stands among the caller's commands.
pub(crate) struct Turn<'a> {
    pub queue: Raw,
    pub after: &'a [Raw],
    pub wants_event: bool,
}

impl Turn<'_> {
    /// Runs `enqueue`, whose commands go to `worker`, so that they count as one command of the
    /// caller's queue.
    ///
    /// # Safety
    /// The queue and the events are live, and `worker` does that queue's work.
    pub unsafe fn take(
        &self,
        worker: &SharedQueue,
        enqueue: impl FnOnce() -> Result<()>,
    ) -> Result<Option<Event>> {
        let (_turn, worker) = (worker.take_turn(), worker.raw_queue());
        // SAFETY: the caller's promise.
        unsafe {
            if worker == self.queue {
                wait_for(worker, self.after).and_then(|()| enqueue())?;
                return self.wants_event.then(|| marker(worker, &[])).transpose();
            }
            wait_for(worker, &[marker(self.queue, self.after)?.raw()]).and_then(|()| enqueue())?;
            let done = marker(self.queue, &[marker(worker, &[])?.raw()])?;
            Ok(self.wants_event.then_some(done))
        }
    }
}
