//! Running inside another OpenCL program, on its context, queues and buffers, without copying.
//!
//! Imported objects are retained, so their owner can release them at any time. Work that the
//! other program enqueues is ordered with ours only by sharing a queue, or by events.
//!
//! ```
//! use clspectra::interop::{self, Access, ocl};
//! # let ours = clspectra::Device::best()?;
//! # let (context, id) = interop::export_context(&ours)?;
//! let queue = ocl::Queue::new(&context, id, None)?;
//! let theirs = ocl::Buffer::<f32>::builder().queue(queue.clone()).len(4).fill_val(0.0).build()?;
//!
//! let device = interop::open(clspectra::Device::builder(), &queue)?;
//! let mut middle = interop::import_buffer::<f32>(&device, &theirs, 1..3, Access::ReadWrite)?;
//! middle.fill(1.0)?;
//!
//! let mut values = vec![0.0; 4];
//! theirs.read(&mut values).enq()?;
//! assert_eq!(values, [0.0, 1.0, 1.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::ffi::c_void;
use std::ops::RangeBounds;

#[cfg(feature = "interop")]
pub use ocl;

use crate::runtime::cl;
use crate::runtime::cl::ffi::{cl_command_queue, cl_context, cl_device_id, cl_event, cl_mem};
use crate::{Buffer, Device, DeviceBuilder, Element, Error, Event, Queue, Result, View};

/// What may be done with an imported buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// Calls that would write it fail. It can overlap other read-only imports.
    ReadOnly,
    /// It can be read and written, and can overlap no other import.
    ReadWrite,
}

/// Opens the device of `queue` in that queue's context, with `queue` as its default queue.
///
/// The builder's choice of device is not used. An out-of-order queue is refused.
#[cfg(feature = "interop")]
pub fn open(options: DeviceBuilder, queue: &ocl::core::CommandQueue) -> Result<Device> {
    // SAFETY: the borrow keeps the queue alive.
    unsafe { open_raw(options, queue.as_ptr()) }
}

/// As [`open`].
///
/// # Safety
/// `queue` is a live command queue, or null, which is an error.
pub unsafe fn open_raw(options: DeviceBuilder, queue: cl_command_queue) -> Result<Device> {
    // SAFETY: the caller's promise.
    options.open_on(unsafe { cl::Queue::retain(not_null(queue, "queue")?) }?)
}

/// A further in-order queue of the device's context.
#[cfg(feature = "interop")]
pub fn import_queue(device: &Device, queue: &ocl::core::CommandQueue) -> Result<Queue> {
    // SAFETY: the borrow keeps the queue alive.
    unsafe { import_raw_queue(device, queue.as_ptr()) }
}

/// As [`import_queue`].
///
/// # Safety
/// `queue` is a live command queue, or null, which is an error.
pub unsafe fn import_raw_queue(device: &Device, queue: cl_command_queue) -> Result<Queue> {
    // SAFETY: the caller's promise.
    device.import_queue(unsafe { cl::Queue::retain(not_null(queue, "queue")?) }?)
}

/// The `range` of `buffer`, counted in elements of type `T`, whatever type its owner gives it.
///
/// It must belong to the device's context, hold the range, allow `access`, and overlap no other
/// live import unless both are read-only.
#[cfg(feature = "interop")]
pub fn import_buffer<T: Element>(
    device: &Device,
    buffer: &ocl::core::Mem,
    range: impl RangeBounds<usize>,
    access: Access,
) -> Result<Buffer<T>> {
    // SAFETY: the borrow keeps the buffer alive, and safe code cannot make one from a `Buffer`.
    unsafe { import_raw_buffer(device, buffer.as_ptr(), range, access) }
}

/// As [`import_buffer`].
///
/// # Safety
/// `buffer` is a live memory object, or null, which is an error. It is not the memory of a
/// [`Buffer`] that this library allocated.
pub unsafe fn import_raw_buffer<T: Element>(
    device: &Device,
    buffer: cl_mem,
    range: impl RangeBounds<usize>,
    access: Access,
) -> Result<Buffer<T>> {
    // SAFETY: the caller's promise.
    let memory = unsafe { cl::Memory::retain(not_null(buffer, "buffer")?) }?;
    device.import_buffer(memory, range, access == Access::ReadWrite)
}

/// An event of the device's context, for [`Queue::wait_for`].
#[cfg(feature = "interop")]
pub fn import_event(device: &Device, event: &ocl::core::Event) -> Result<Event> {
    // SAFETY: the borrow keeps the event alive; an empty one is null.
    unsafe { import_raw_event(device, *event.as_ptr_ref()) }
}

/// As [`import_event`].
///
/// # Safety
/// `event` is a live event, or null, which is an error.
pub unsafe fn import_raw_event(device: &Device, event: cl_event) -> Result<Event> {
    // SAFETY: the caller's promise.
    device.import_event(unsafe { cl::Event::retain(not_null(event, "event")?) }?)
}

/// The device's context and the device itself, to make further objects in.
#[cfg(feature = "interop")]
pub fn export_context(device: &Device) -> Result<(ocl::Context, ocl::Device)> {
    let (context, id) = raw_context(device);
    // SAFETY: both are live, and the context is retained.
    let (context, id) = unsafe {
        (ocl::core::Context::from_raw_copied_ptr(context), ocl::core::DeviceId::from_raw(id))
    };
    Ok((context.into(), id.into()))
}

/// The event, for the other program's wait lists.
#[cfg(feature = "interop")]
pub fn export_event(event: &Event) -> Result<ocl::Event> {
    // SAFETY: the event is live, and is retained.
    unsafe { ocl::core::Event::from_raw_copied_ptr(raw_event(event)) }
        .map(ocl::Event::from)
        .map_err(|error| Error::new(crate::ErrorKind::DeviceFailed, error.to_string()))
}

/// The handles of the device's context and of the device, valid while `device` lives.
pub fn raw_context(device: &Device) -> (cl_context, cl_device_id) {
    device.raw_context_and_device()
}

/// The queue's handle, valid while `queue` lives.
pub fn raw_queue(queue: &Queue) -> cl_command_queue {
    queue.raw().raw()
}

/// The handle of a buffer's memory, valid while the buffer lives, and the element at which the
/// buffer or view starts in it.
pub fn raw_buffer<'a, T: Element>(buffer: impl Into<View<'a, T>>) -> (cl_mem, usize) {
    let view = buffer.into();
    (view.allocation().memory().raw(), view.offset())
}

/// The event's handle, valid while `event` lives.
pub fn raw_event(event: &Event) -> cl_event {
    event.raw().raw()
}

fn not_null(handle: *mut c_void, what: &str) -> Result<*mut c_void> {
    if handle.is_null() { Err(Error::invalid(format!("the {what} is null"))) } else { Ok(handle) }
}
