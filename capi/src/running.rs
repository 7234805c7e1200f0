//! Running plans, on host arrays and on the caller's buffers.

use std::ffi::c_void;

use clspectra::bindings::{SharedQueue, aligned, copied, ffi};
use clspectra::interop::Access::{ReadOnly, ReadWrite};
use clspectra::{Device, Event, interop};

use crate::arrays::{HostArray, Need, Slot, check_apart, length};
use crate::buffers::{DeviceArray, check_status};
use crate::plan::{Handle, Plan};
use crate::status::{Failure, Result, guard};

/// What a cl_command_queue points to.
pub struct ClQueue(());
/// What a cl_mem points to.
pub struct ClMemory(());
/// What a cl_event points to.
pub struct ClEvent(());

/// Runs a plan on host arrays, and returns when `out` is complete.
///
/// Each length counts its own array's elements, where a complex number is one element, and may be
/// more than the plan needs. If `in` and `out` are the same, a transform runs in place; otherwise
/// they must not overlap, and `in` keeps its values. `direction` is either one for C2C and Z2Z,
/// CLSPECTRA_INVERSE for C2R and Z2D, and CLSPECTRA_FORWARD for all other plans.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_execute(
    plan: Handle,
    r#in: *const c_void,
    in_len: u64,
    out: *mut c_void,
    out_len: u64,
    direction: i32,
) -> i32 {
    guard("clspectra_execute", || {
        let (plan, is_in_place) = (Plan::find(plan)?, !out.is_null() && r#in == out);
        let (direction, [from, to]) =
            (plan.recipe.direction(direction)?, plan.recipe.variant(is_in_place)?.needs);
        let input = HostArray::new("in", r#in, in_len, from)?;
        let output = HostArray::new("out", out, out_len, to)?;
        if !is_in_place {
            input.check_apart(output)?;
        }
        let work = plan.work(&plan.home, is_in_place)?;
        // SAFETY: the header's rules, and an input that the output overlaps is copied first.
        unsafe {
            let copy = is_in_place.then(|| copied(input.bytes())).transpose()?;
            let input = copy.as_deref().unwrap_or_else(|| input.bytes());
            work.run(direction, input, output.bytes_mut())
        }
    })
}

/// As clspectra_execute, on buffers of the context of an in-order `queue`, which can be of any
/// device. It returns once the work is enqueued. Offsets count elements too, and a transform runs
/// in place if both arrays start at the same byte of the same buffer.
///
/// The work waits for the `wait_len` events of `wait_list`, which can be null if there are none.
/// Unless `done` is null, it gets an event that completes with the work, for the caller to release.
/// The plan retains the queue, and its first call in a context, or in place, may compile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_enqueue(
    plan: Handle,
    queue: *mut ClQueue,
    r#in: *mut ClMemory,
    in_offset: u64,
    in_len: u64,
    out: *mut ClMemory,
    out_offset: u64,
    out_len: u64,
    direction: i32,
    wait_list: *const *mut ClEvent,
    wait_len: u64,
    done: *mut *mut ClEvent,
) -> i32 {
    // SAFETY: the header's rules, and OpenCL's handles are live or null.
    guard("clspectra_enqueue", || unsafe {
        let (plan, shared) = (Plan::find(plan)?, SharedQueue::of_caller(queue.cast())?);
        let (device, direction) = (&shared.device, plan.recipe.direction(direction)?);
        let done = (!done.is_null()).then(|| Slot::new("done", done)).transpose()?;

        let [from, to] = plan.recipe.usual.needs;
        let start = |offset: u64, need: Need| u128::from(offset) * need.element_bytes as u128;
        let is_in_place =
            !out.is_null() && r#in == out && start(in_offset, from) == start(out_offset, to);
        let [from, to] = plan.recipe.variant(is_in_place)?.needs;
        let given = [(r#in.cast(), in_offset, in_len), (out.cast(), out_offset, out_len)];
        let input = DeviceArray::new(device, ("in", ReadOnly), given[0], from)?;
        let output = DeviceArray::new(device, ("out", ReadWrite), given[1], to)?;
        if !is_in_place && input.adopted.memory == output.adopted.memory {
            check_apart(["in", "out"], &input.adopted.bytes, &output.adopted.bytes)?;
        }
        let after = import_events(device, wait_list, wait_len)?;

        let work = plan.work(&shared, is_in_place)?;
        let _turn = shared.take_turn();
        work.enqueue(direction, [input, output], is_in_place, &after)?;
        if let Some(done) = done {
            let event = device.queue().record()?;
            check_status("clRetainEvent", ffi::clRetainEvent(interop::raw_event(&event)))?;
            done.set(interop::raw_event(&event).cast());
        }
        Ok(())
    })
}

/// # Safety
/// `list` is null or holds `len` events, each of which is live or null.
unsafe fn import_events(
    device: &Device,
    list: *const *mut ClEvent,
    len: u64,
) -> Result<Vec<Event>> {
    if len == 0 {
        return Ok(Vec::new());
    }
    let need = Need::of::<usize>(length("wait_len", len, size_of::<usize>())?);
    // SAFETY: the caller's promise.
    unsafe {
        let handles =
            aligned::<usize>(HostArray::new("wait_list", list.cast(), len, need)?.bytes())?;
        let import = |(at, &handle)| {
            interop::import_raw_event(device, handle as *mut c_void)
                .map_err(|error| Failure::of_import(&format!("wait_list[{at}]"), error))
        };
        handles.iter().enumerate().map(import).collect()
    }
}
