//! The few calls of OpenCL that the library does not make for us. Their statuses reach the caller.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

pub(crate) use clspectra::bindings::ffi;

use crate::status::{Failure, Result};

/// A handle of any kind.
pub(crate) type Raw = *mut c_void;

fn check(function: &str, status: i32) -> Result<()> {
    if status == ffi::CL_SUCCESS {
        return Ok(());
    }
    Err(Failure::new(status, format_args!("{function} failed")))
}

/// Declares owners of one reference to an object.
macro_rules! handles {
    ($($name:ident: $retain:ident, $release:ident, $query:ident, $if_null:ident;)*) => {$(
        pub(crate) struct $name(Raw);

        // SAFETY: OpenCL's calls on these objects are thread-safe.
        unsafe impl Send for $name {}

        #[allow(dead_code, reason = "not every kind of object needs every method")]
        impl $name {
            /// # Safety
            /// `raw` is a live object of this kind, or null.
            pub unsafe fn retain(raw: Raw) -> Result<Self> {
                // SAFETY: the caller's promise.
                let status = if raw.is_null() { ffi::$if_null } else { unsafe { ffi::$retain(raw) } };
                check(stringify!($retain), status).map(|()| Self(raw))
            }

            pub fn raw(&self) -> Raw {
                self.0
            }

            /// Fills `values` with a property, which is made of numbers.
            fn ask<T: Number>(&self, property: u32, values: &mut [T]) -> Result<()> {
                let (size, values) = (size_of_val(values), values.as_mut_ptr().cast());
                // SAFETY: the object is live, and the driver writes at most `size` bytes.
                check(stringify!($query), unsafe { ffi::$query(self.0, property, size, values, null_mut()) })
            }

            pub fn info<T: Number>(&self, property: u32) -> Result<T> {
                let mut value = [T::default()];
                self.ask(property, &mut value).map(|()| value[0])
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                // SAFETY: this value owns one reference.
                unsafe { ffi::$release(self.0) };
            }
        }
    )*};
}

/// Any bits are one. Handles are read as `usize`.
pub(crate) trait Number: Copy + Default {}
impl Number for u32 {}
impl Number for u64 {}
impl Number for usize {}

handles! {
    Context: clRetainContext, clReleaseContext, clGetContextInfo, CL_INVALID_CONTEXT;
    Queue: clRetainCommandQueue, clReleaseCommandQueue, clGetCommandQueueInfo, CL_INVALID_COMMAND_QUEUE;
    Memory: clRetainMemObject, clReleaseMemObject, clGetMemObjectInfo, CL_INVALID_MEM_OBJECT;
    Event: clRetainEvent, clReleaseEvent, clGetEventInfo, CL_INVALID_EVENT;
}

impl Context {
    /// The least of its devices', in bytes.
    pub fn local_memory(&self) -> Result<u64> {
        let mut devices = vec![0_usize; self.info::<u32>(ffi::CL_CONTEXT_NUM_DEVICES)? as usize];
        self.ask(ffi::CL_CONTEXT_DEVICES, &mut devices)?;
        devices.into_iter().try_fold(u64::MAX, |least, device| {
            let (mut bytes, property) = (0_u64, ffi::CL_DEVICE_LOCAL_MEM_SIZE);
            // SAFETY: the context keeps its devices alive, and the driver writes 8 bytes.
            check("clGetDeviceInfo", unsafe {
                ffi::clGetDeviceInfo(
                    device as Raw,
                    property,
                    8,
                    (&raw mut bytes).cast(),
                    null_mut(),
                )
            })?;
            Ok(least.min(bytes))
        })
    }
}

impl Queue {
    /// A new queue for the same context and device, which runs its commands in order.
    pub fn in_order_twin(&self) -> Result<Self> {
        let (context, mut status) = (self.info::<usize>(ffi::CL_QUEUE_CONTEXT)?, 0);
        let device = self.info::<usize>(ffi::CL_QUEUE_DEVICE)?;
        // SAFETY: this queue keeps both alive.
        let raw =
            unsafe { ffi::clCreateCommandQueue(context as Raw, device as Raw, 0, &mut status) };
        check("clCreateCommandQueue", status).map(|()| Self(raw))
    }
}

impl Event {
    /// Gives the reference away.
    pub fn into_raw(self) -> Raw {
        std::mem::ManuallyDrop::new(self).0
    }
}

/// An event that follows `events`, or if there are none, all commands so far. It sends those off.
///
/// # Safety
/// `queue` is live, and each event is live or null.
pub(crate) unsafe fn marker(queue: Raw, events: &[Raw]) -> Result<Event> {
    let (list, mut raw) = (if events.is_empty() { null() } else { events.as_ptr() }, null_mut());
    // SAFETY: the caller's promise.
    unsafe {
        let status = ffi::clEnqueueMarkerWithWaitList(queue, events.len() as u32, list, &mut raw);
        let event = check("clEnqueueMarkerWithWaitList", status).map(|()| Event(raw))?;
        check("clFlush", ffi::clFlush(queue)).map(|()| event)
    }
}

/// Makes later commands wait for `events`.
///
/// # Safety
/// As for [`marker`].
pub(crate) unsafe fn wait_for(queue: Raw, events: &[Raw]) -> Result<()> {
    if events.is_empty() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    check("clEnqueueBarrierWithWaitList", unsafe {
        ffi::clEnqueueBarrierWithWaitList(queue, events.len() as u32, events.as_ptr(), null_mut())
    })
}
