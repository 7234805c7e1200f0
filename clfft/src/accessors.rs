//! The getters and setters.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each is sound by the header's rule on pointers"
)]

use std::ffi::c_char;

use clspectra::bindings::{Function, Side};

use crate::opencl::{Memory, Raw, ffi};
use crate::plan::{self, Handle, get, set};
use crate::pointers::{array, put, put_all, text};
use crate::settings::{Layout, Precision, check_lengths, direction, rank};
use crate::status::{Failure, NOTIMPLEMENTED, Result, guard};
use crate::transform::Callback;

/// What clFFT gives a kernel at most, and so what its callers expect to hear.
const MOST_LOCAL_MEMORY: u64 = 32 << 10;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanContext(handle: Handle, context: *mut Raw) -> i32 {
    guard(|| plan::with(handle, |plan| unsafe { put(context, plan.context.raw()) }))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftLocalMemSize(handle: Handle, bytes: *mut u64) -> i32 {
    let least = || plan::with(handle, |plan| plan.context.local_memory());
    guard(|| unsafe { put(bytes, least()?.min(MOST_LOCAL_MEMORY)) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanPrecision(handle: Handle, precision: *mut i32) -> i32 {
    get(handle, |it| unsafe { put(precision, it.precision as i32) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanPrecision(handle: Handle, precision: i32) -> i32 {
    set(handle, |it| {
        let precision @ (Precision::Single | Precision::Double) = precision.try_into()? else {
            return Err(Failure::new(NOTIMPLEMENTED, "there are no fast precisions"));
        };
        it.precision = precision;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanScale(handle: Handle, of: i32, scale: *mut f32) -> i32 {
    get(handle, |it| unsafe { put(scale, it.scales[direction(of)? as usize] as f32) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanScale(handle: Handle, of: i32, scale: f32) -> i32 {
    set(handle, |it| direction(of).map(|of| it.scales[of as usize] = scale.into()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanBatchSize(handle: Handle, batch: *mut usize) -> i32 {
    get(handle, |it| unsafe { put(batch, it.batch) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanBatchSize(handle: Handle, batch: usize) -> i32 {
    set(handle, |it| {
        it.batch = batch;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanDim(
    handle: Handle,
    dimensions: *mut i32,
    count: *mut u32,
) -> i32 {
    get(handle, |it| unsafe {
        put(dimensions, it.lengths.len() as i32)?;
        put(count, it.lengths.len() as u32)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanDim(handle: Handle, dimensions: i32) -> i32 {
    set(handle, |it| {
        let lists = it.strides.iter_mut().chain([&mut it.lengths]);
        rank(dimensions).map(|rank| lists.for_each(|list| list.resize(rank, 0)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanLength(
    handle: Handle,
    dimensions: i32,
    lengths: *mut usize,
) -> i32 {
    get(handle, |it| unsafe { put_all(lengths, first(&it.lengths, dimensions)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftSetPlanLength(
    handle: Handle,
    dimensions: i32,
    lengths: *const usize,
) -> i32 {
    set(handle, |it| {
        let lengths = unsafe { array("lengths", lengths, rank(dimensions)?) }?;
        check_lengths(lengths).map(|()| it.lengths = lengths.to_vec())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanInStride(
    handle: Handle,
    dimensions: i32,
    strides: *mut usize,
) -> i32 {
    get(handle, |it| unsafe { put_all(strides, first(&it.strides[0], dimensions)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftSetPlanInStride(
    handle: Handle,
    dimensions: i32,
    strides: *const usize,
) -> i32 {
    set(handle, |it| {
        unsafe { array("strides", strides, rank(dimensions)?) }
            .map(|new| it.strides[0] = new.into())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanOutStride(
    handle: Handle,
    dimensions: i32,
    strides: *mut usize,
) -> i32 {
    get(handle, |it| unsafe { put_all(strides, first(&it.strides[1], dimensions)?) })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftSetPlanOutStride(
    handle: Handle,
    dimensions: i32,
    strides: *const usize,
) -> i32 {
    set(handle, |it| {
        unsafe { array("strides", strides, rank(dimensions)?) }
            .map(|new| it.strides[1] = new.into())
    })
}

fn first(values: &[usize], dimensions: i32) -> Result<&[usize]> {
    let cause = || format!("the plan has {} such values, not {dimensions}", values.len());
    values.get(..rank(dimensions)?).ok_or_else(|| Failure::new(ffi::CL_INVALID_ARG_INDEX, cause()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanDistance(
    handle: Handle,
    input: *mut usize,
    output: *mut usize,
) -> i32 {
    get(handle, |it| unsafe { put(input, it.distances[0]).and(put(output, it.distances[1])) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanDistance(handle: Handle, input: usize, output: usize) -> i32 {
    set(handle, |it| {
        it.distances = [input, output];
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetLayout(handle: Handle, input: *mut i32, output: *mut i32) -> i32 {
    get(handle, |it| unsafe {
        put(input, it.layouts[0] as i32).and(put(output, it.layouts[1] as i32))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetLayout(handle: Handle, input: i32, output: i32) -> i32 {
    set(handle, |it| {
        let [input, output] = [Layout::try_from(input)?, output.try_into()?];
        if !input.can_become(output) {
            let cause = format!("no transform goes from {input:?} to {output:?}");
            return Err(Failure::new(NOTIMPLEMENTED, cause));
        }
        it.layouts = [input, output];
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetResultLocation(handle: Handle, location: *mut i32) -> i32 {
    get(handle, |it| unsafe { put(location, it.location as i32) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetResultLocation(handle: Handle, location: i32) -> i32 {
    set(handle, |it| location.try_into().map(|location| it.location = location))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftGetPlanTransposeResult(handle: Handle, order: *mut i32) -> i32 {
    get(handle, |it| unsafe { put(order, it.order as i32) })
}

#[unsafe(no_mangle)]
pub extern "C" fn clfftSetPlanTransposeResult(handle: Handle, order: i32) -> i32 {
    set(handle, |it| order.try_into().map(|order| it.order = order))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clfftSetPlanCallback(
    handle: Handle,
    name: *const c_char,
    source: *const c_char,
    local_bytes: i32,
    kind: i32,
    user_data: *const Raw,
    user_buffers: i32,
) -> i32 {
    let register = |plan: &mut plan::Plan| {
        let side = match kind {
            0 => Side::Input,
            1 => Side::Output,
            _ => return Err(Failure::invalid(format_args!("{kind} is no type of callback"))),
        };
        if user_buffers > 1 {
            return Err(Failure::new(NOTIMPLEMENTED, "a callback takes at most one buffer"));
        }
        let function = Function {
            name: unsafe { text("the callback's name", name) }?,
            source: unsafe { text("the callback's source", source) }?,
            local_bytes: local_bytes.try_into().unwrap_or(0),
        };
        let given =
            unsafe { user_data.as_ref() }.filter(|_| user_buffers > 0).filter(|it| !it.is_null());
        let user_data = given.map(|&raw| unsafe { Memory::retain(raw) }).transpose()?;
        plan.set_callback(side, Callback { function, user_data });
        Ok(())
    };
    guard(|| plan::with(handle, register))
}
