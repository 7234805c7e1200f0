//! Commands and events. Nothing here blocks but `wait` and `finish`; sizes are in bytes.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::{Event, Kernel, Memory, Queue, check, create, ffi};
use crate::error::Result;

impl Queue {
    /// # Safety
    /// With its arguments as they are set, the kernel stays inside its buffers.
    pub unsafe fn launch(&self, kernel: &Kernel, items: usize, group_size: usize) -> Result<()> {
        let (queue, kernel, none) = (self.0, kernel.0, null_mut());
        // SAFETY: one dimension, and the caller's promise.
        check("clEnqueueNDRangeKernel", unsafe {
            ffi::clEnqueueNDRangeKernel(
                queue,
                kernel,
                1,
                null(),
                &items,
                &group_size,
                0,
                none,
                none,
            )
        })
    }

    pub fn fill(&self, memory: &Memory, at: usize, bytes: usize, pattern: &[u8]) -> Result<()> {
        let (value, size, none) = (pattern.as_ptr().cast(), pattern.len(), null_mut());
        // SAFETY: the driver copies the pattern and checks the range.
        check("clEnqueueFillBuffer", unsafe {
            ffi::clEnqueueFillBuffer(self.0, memory.0, value, size, at, bytes, 0, none, none)
        })
    }

    pub fn copy(&self, from: (&Memory, usize), to: (&Memory, usize), bytes: usize) -> Result<()> {
        let ((from, from_at), (to, to_at), none) = (from, to, null_mut());
        // SAFETY: the driver checks both ranges.
        check("clEnqueueCopyBuffer", unsafe {
            ffi::clEnqueueCopyBuffer(self.0, from.0, to.0, from_at, to_at, bytes, 0, none, none)
        })
    }

    /// Copies `rows` rows of `bytes` each. Each side has a buffer, a start and a pitch.
    #[cfg(feature = "bindings")]
    pub fn copy_rows(
        &self,
        sides: [(&Memory, usize, usize); 2],
        bytes: usize,
        rows: usize,
    ) -> Result<()> {
        let [from, to] =
            sides.map(|(memory, at, pitch)| (memory.0, [at % pitch, at / pitch, 0], pitch));
        let (starts, region, none) =
            ([from.1.as_ptr(), to.1.as_ptr()], [bytes, rows, 1], null_mut());
        // SAFETY: the driver checks both ranges, and reads three numbers of each array.
        check("clEnqueueCopyBufferRect", unsafe {
            let copy = ffi::clEnqueueCopyBufferRect;
            copy(
                self.0,
                from.0,
                to.0,
                starts[0],
                starts[1],
                region.as_ptr(),
                from.2,
                0,
                to.2,
                0,
                0,
                none,
                none,
            )
        })
    }

    /// # Safety
    /// `data` stays valid and unchanged until the event is complete.
    pub unsafe fn write(&self, memory: &Memory, at: usize, data: *const [u8]) -> Result<Event> {
        let (bytes, data) = (data.len(), data.cast());
        // SAFETY: the caller's promise; the driver checks the range.
        with_event("clEnqueueWriteBuffer", |event| unsafe {
            ffi::clEnqueueWriteBuffer(self.0, memory.0, 0, at, bytes, data, 0, null(), event)
        })
    }

    /// # Safety
    /// `data` stays valid and otherwise unused until the event is complete.
    pub unsafe fn read(&self, memory: &Memory, at: usize, data: *mut [u8]) -> Result<Event> {
        let (bytes, data) = (data.len(), data.cast());
        // SAFETY: the caller's promise; the driver checks the range.
        with_event("clEnqueueReadBuffer", |event| unsafe {
            ffi::clEnqueueReadBuffer(self.0, memory.0, 0, at, bytes, data, 0, null(), event)
        })
    }

    /// Where the first `bytes` of `memory` will be on the host once the queue gets there.
    pub fn map(&self, memory: &Memory, bytes: usize, flags: u64) -> Result<*mut u8> {
        let none = null_mut();
        // SAFETY: the driver checks the range.
        create("clEnqueueMapBuffer", |status| unsafe {
            ffi::clEnqueueMapBuffer(self.0, memory.0, 0, flags, 0, bytes, 0, none, none, status)
        })
        .map(<*mut c_void>::cast)
    }

    /// # Safety
    /// `host` came from mapping `memory`, and is not used as that mapping again.
    pub unsafe fn unmap(&self, memory: &Memory, host: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise.
        check("clEnqueueUnmapMemObject", unsafe {
            ffi::clEnqueueUnmapMemObject(self.0, memory.0, host.cast(), 0, null(), null_mut())
        })
    }

    /// An event for all commands so far. Later ones also wait for `after`.
    pub fn marker(&self, after: Option<&Event>) -> Result<Event> {
        match after {
            // SAFETY: a list of one live event.
            Some(after) => with_event("clEnqueueBarrierWithWaitList", |event| unsafe {
                ffi::clEnqueueBarrierWithWaitList(self.0, 1, &after.0, event)
            }),
            // SAFETY: an empty list.
            None => with_event("clEnqueueMarkerWithWaitList", |event| unsafe {
                ffi::clEnqueueMarkerWithWaitList(self.0, 0, null(), event)
            }),
        }
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        check("clFlush", unsafe { ffi::clFlush(self.0) })
    }

    pub fn finish(&self) -> Result<()> {
        // SAFETY: the queue is live.
        check("clFinish", unsafe { ffi::clFinish(self.0) })
    }
}

impl Event {
    /// Fails if the command did.
    pub fn is_complete(&self) -> Result<bool> {
        let status = self.info::<i32>(ffi::CL_EVENT_COMMAND_EXECUTION_STATUS)?;
        check("an enqueued command", status.min(ffi::CL_SUCCESS))?;
        Ok(status == ffi::CL_COMPLETE)
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: a list of one live event.
        let status = unsafe { ffi::clWaitForEvents(1, &self.0) };
        // The command's own status says more, and not every driver reports it from the wait.
        self.is_complete()?;
        check("clWaitForEvents", status)
    }

    /// Starts the command if its driver was holding it back.
    pub fn flush(&self) -> Result<()> {
        match self.info::<usize>(ffi::CL_EVENT_COMMAND_QUEUE)? {
            // A user event has no queue.
            0 => Ok(()),
            // SAFETY: an event keeps its queue alive.
            queue => check("clFlush", unsafe { ffi::clFlush(queue as *mut c_void) }),
        }
    }

    /// Calls `notify` when the command has ended, though not every driver does if it failed. That
    /// can be at once, or on a driver's thread, so it must not block, panic or call OpenCL.
    pub fn on_end<F: FnOnce() + Send + 'static>(&self, notify: F) -> Result<()> {
        extern "C" fn call<F: FnOnce()>(_event: *mut c_void, _status: i32, notify: *mut c_void) {
            // SAFETY: this is the box from below, and the driver calls once.
            let notify = unsafe { Box::from_raw(notify.cast::<F>()) };
            notify();
        }
        let notify = Box::into_raw(Box::new(notify));
        // SAFETY: the event is live, and the box is the callback's until it runs. A refusal leaks
        // the box, as the driver may have kept it.
        check("clSetEventCallback", unsafe {
            ffi::clSetEventCallback(self.0, ffi::CL_COMPLETE, Some(call::<F>), notify.cast())
        })
    }
}

fn with_event(call: &str, enqueue: impl FnOnce(&mut *mut c_void) -> i32) -> Result<Event> {
    let mut event = null_mut();
    check(call, enqueue(&mut event))?;
    Ok(Event(event))
}
