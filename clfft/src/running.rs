//! Baking and running.

use std::ffi::c_void;

use crate::opencl::{Raw, ffi};
use crate::plan::{self, Handle, Plan};
use crate::pointers::{array, put};
use crate::queues::Turn;
use crate::status::{Failure, NOTIMPLEMENTED, Result, guard};
use crate::transform::Buffers;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftBakePlan(
    handle: Handle,
    queue_count: u32,
    queues: *const Raw,
    notify: *const c_void,
    user_data: *const c_void,
) -> i32 {
    let bake = |plan: &mut Plan| {
        if !notify.is_null() || !user_data.is_null() {
            return Err(Failure::new(NOTIMPLEMENTED, "baking takes no notifier and no user data"));
        }
        // SAFETY: the header's rules.
        unsafe { plan.bake(only_queue(queue_count, queues)?) }
    };
    guard(|| plan::with(handle, bake))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetTmpBufSize(handle: Handle, bytes: *mut usize) -> i32 {
    // SAFETY: the header's rules.
    guard(|| unsafe { put(bytes, plan::with(handle, Plan::scratch_bytes)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftEnqueueTransform(
    handle: Handle,
    direction: i32,
    queue_count: u32,
    queues: *const Raw,
    wait_count: u32,
    wait_list: *const Raw,
    event: *mut Raw,
    inputs: *const Raw,
    outputs: *const Raw,
    temporary: Raw,
) -> i32 {
    // SAFETY: the header's rules.
    let enqueue = |plan: &mut Plan| unsafe {
        let turn = Turn {
            queue: only_queue(queue_count, queues)?,
            after: events(wait_count, wait_list)?,
            wants_event: !event.is_null(),
        };
        let done = plan.enqueue(direction, &Buffers { inputs, outputs, temporary }, &turn)?;
        done.map_or(Ok(()), |done| put(event, done.into_raw()))
    };
    guard(|| plan::with(handle, enqueue))
}

/// A count of 0 means 1.
///
/// # Safety
/// `queues` is null, or holds a handle.
unsafe fn only_queue(count: u32, queues: *const Raw) -> Result<Raw> {
    if count > 1 {
        return Err(Failure::new(NOTIMPLEMENTED, "a call takes one queue"));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { array("the list of queues", queues, 1) }?[0])
}

/// # Safety
/// `list` is null, or holds `count` handles.
unsafe fn events<'a>(count: u32, list: *const Raw) -> Result<&'a [Raw]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the caller's promise.
    let events = unsafe { array("the wait list", list, count as usize) }.ok();
    let null = || Failure::new(ffi::CL_INVALID_EVENT_WAIT_LIST, "an event to wait for is null");
    events.filter(|events| !events.iter().any(|event| event.is_null())).ok_or_else(null)
}
