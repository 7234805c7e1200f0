//! Making, asking and destroying plans.

use std::ffi::{c_longlong, c_void};

use clspectra::bindings::copied;

use crate::arrays::{HostArray, Integer, Slot, per_axis, shape, size};
use crate::devices::Current;
use crate::plan::{Handle, Plan};
use crate::recipe::{ConvolutionRecipe, Embedding, Recipe};
use crate::status::{Result, guard};

/// Plans `batch` unscaled transforms on the current device. The parameters are cufftPlanMany's.
///
/// `n` holds `rank` lengths, outermost first, and `rank` is 1 to 8. A half spectrum has
/// n[rank - 1] / 2 + 1 points on its innermost axis. Element [x][y] of item b of the input is at
/// b * idist + (x * inembed[1] + y) * istride, counted in the input's own elements, and likewise
/// for other ranks and for the output.
///
/// If `inembed` or `onembed` is null, both sides are row-major with no gaps, and the strides and
/// distances are ignored. In place, real rows are then padded to 2 * (n[rank - 1] / 2 + 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_many(
    plan: *mut Handle,
    rank: i32,
    n: *const i32,
    inembed: *const i32,
    istride: i32,
    idist: i32,
    onembed: *const i32,
    ostride: i32,
    odist: i32,
    r#type: i32,
    batch: i32,
) -> i32 {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the header's rules.
    guard("clspectra_plan_many", || unsafe { plan_many(plan, rank, n, sides, r#type, batch) })
}

/// As clspectra_plan_many, with 64-bit sizes, as cufftMakePlanMany64 takes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_many64(
    plan: *mut Handle,
    rank: i32,
    n: *const c_longlong,
    inembed: *const c_longlong,
    istride: c_longlong,
    idist: c_longlong,
    onembed: *const c_longlong,
    ostride: c_longlong,
    odist: c_longlong,
    r#type: i32,
    batch: c_longlong,
) -> i32 {
    let sides = [(inembed, istride, idist), (onembed, ostride, odist)];
    // SAFETY: the header's rules.
    guard("clspectra_plan_many64", || unsafe { plan_many(plan, rank, n, sides, r#type, batch) })
}

/// The `sides` are the embed, the stride and the distance of the input and of the output.
///
/// # Safety
/// The header's rules.
unsafe fn plan_many<T: Integer>(
    plan: *mut Handle,
    rank: i32,
    n: *const T,
    sides: [(*const T, T, T); 2],
    code: i32,
    batch: T,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let (plan, shape) = unsafe { (Slot::new("plan", plan)?, shape("n", n, rank)?) };
    let embedding = |names: [&'static str; 3], (embed, stride, distance): (_, T, T)| -> Result<_> {
        // SAFETY: as above.
        let embed = unsafe { per_axis::<T>(names[0], embed, rank) }?;
        Ok(Embedding { names, embed, stride: stride.into(), distance: distance.into() })
    };
    let embeddings = if sides.iter().any(|(embed, ..)| embed.is_null()) {
        None
    } else {
        let input = embedding(["inembed", "istride", "idist"], sides[0])?;
        Some([input, embedding(["onembed", "ostride", "odist"], sides[1])?])
    };
    make(plan, Recipe::transform(code, &shape, embeddings, size("batch", batch, 0)?)?)
}

/// Plans the convolution of `batch` signals, one after another, with one filter, which is copied
/// from the host. The shapes hold `rank` lengths each, and all arrays are row-major with no gaps.
/// `element` is CLSPECTRA_F32, F64, COMPLEX_F32 or COMPLEX_F64. `mode` applies to every axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_convolution(
    plan: *mut Handle,
    rank: i32,
    signal_shape: *const i32,
    filter_shape: *const i32,
    filter: *const c_void,
    filter_len: u64,
    mode: i32,
    element: i32,
    batch: i32,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_plan_convolution", || unsafe {
        let (plan, batch) = (Slot::new("plan", plan)?, size("batch", batch, 0)?);
        let shapes = [
            shape("signal_shape", signal_shape, rank)?,
            shape("filter_shape", filter_shape, rank)?,
        ];
        let recipe = ConvolutionRecipe::new(element, mode, shapes, batch)?;
        let filter = HostArray::new("filter", filter, filter_len, recipe.filter_need)?;
        make(plan, recipe.with_filter(copied(filter.bytes())?))
    })
}

/// Plans `batch` histograms as clspectra_histogram_f32 counts them, each of `samples_len` samples
/// of a real `element` type. The output is `batch` rows of `bins` uint64_t counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_histogram(
    plan: *mut Handle,
    samples_len: u64,
    bins: i32,
    low: f64,
    high: f64,
    element: i32,
    batch: i32,
) -> i32 {
    guard("clspectra_plan_histogram", || {
        // SAFETY: the header's rules.
        let (plan, batch) = (unsafe { Slot::new("plan", plan) }?, size("batch", batch, 0)?);
        make(plan, Recipe::histogram(element, samples_len, bins, [low, high], batch)?)
    })
}

/// Plans `batch` histograms as clspectra_brightness_histogram_u8 counts them, each of `samples_len`
/// samples of CLSPECTRA_U8 or CLSPECTRA_U16. The output is `batch` rows of `bins` uint64_t counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_brightness_histogram(
    plan: *mut Handle,
    samples_len: u64,
    order: i32,
    bins: i32,
    element: i32,
    batch: i32,
) -> i32 {
    guard("clspectra_plan_brightness_histogram", || {
        // SAFETY: the header's rules.
        let (plan, batch) = (unsafe { Slot::new("plan", plan) }?, size("batch", batch, 0)?);
        make(plan, Recipe::brightness(element, order, samples_len, bins, batch)?)
    })
}

/// Gives the least lengths of a plan's input and output, out of place, each in its own elements.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_plan_lengths(
    plan: Handle,
    in_len: *mut u64,
    out_len: *mut u64,
) -> i32 {
    guard("clspectra_plan_lengths", || {
        // SAFETY: the header's rules.
        let slots = unsafe { [Slot::new("in_len", in_len)?, Slot::new("out_len", out_len)?] };
        for (slot, need) in slots.into_iter().zip(Plan::find(plan)?.recipe.usual.needs) {
            slot.set(need.len as u64);
        }
        Ok(())
    })
}

/// Destroys a plan. Work that it has begun or enqueued goes on to its end.
#[unsafe(no_mangle)]
pub extern "C" fn clspectra_destroy(plan: Handle) -> i32 {
    guard("clspectra_destroy", || Plan::unregister(plan).map(drop))
}

fn make(handle: Slot<Handle>, recipe: Recipe) -> Result<()> {
    handle.set(Plan::new(recipe, Current::get()?.shared.clone())?.register());
    Ok(())
}
