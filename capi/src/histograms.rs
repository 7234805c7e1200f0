//! One-call histograms with weights, of two axes, and of brightness.

use clspectra::bindings::aligned;
use clspectra::{Countable, Histogram, Moments, Scalar};

use crate::arrays::{HostArray, Need, length, size};
use crate::constants::*;
use crate::devices::{Current, Key};
use crate::one_call::{check_not_bytes, run};
use crate::recipe::Recipe;
use crate::status::{Failure, Result, guard};

/// Writes the sum of the weights in each bin of clspectra_histogram_f32. There is a weight for each
/// sample. Each sum is exact until it is rounded once, so it is the same in every run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_weighted_histogram_f32(
    samples: *const f32,
    samples_len: u64,
    weights: *const f32,
    weights_len: u64,
    bins: i32,
    low: f64,
    high: f64,
    sums: *mut f64,
    sums_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_weighted_histogram_f32", || unsafe {
        weighted(
            [(samples, samples_len), (weights, weights_len)],
            (bins, low, high),
            (sums, sums_len),
        )
    })
}

/// As clspectra_weighted_histogram_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_weighted_histogram_f64(
    samples: *const f64,
    samples_len: u64,
    weights: *const f64,
    weights_len: u64,
    bins: i32,
    low: f64,
    high: f64,
    sums: *mut f64,
    sums_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_weighted_histogram_f64", || unsafe {
        weighted(
            [(samples, samples_len), (weights, weights_len)],
            (bins, low, high),
            (sums, sums_len),
        )
    })
}

/// Writes `x_bins` rows of `y_bins` counts of the points (x, y), as numpy.histogram2d. Each axis has
/// the bins of clspectra_histogram_f32, and there are up to 2^24 counts in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_histogram2d_f32(
    x: *const f32,
    x_len: u64,
    y: *const f32,
    y_len: u64,
    x_bins: i32,
    x_low: f64,
    x_high: f64,
    y_bins: i32,
    y_low: f64,
    y_high: f64,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    let axes = [(x_bins, x_low, x_high), (y_bins, y_low, y_high)];
    // SAFETY: the header's rules.
    guard("clspectra_histogram2d_f32", || unsafe {
        joint([(x, x_len), (y, y_len)], axes, (counts, counts_len))
    })
}

/// As clspectra_histogram2d_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_histogram2d_f64(
    x: *const f64,
    x_len: u64,
    y: *const f64,
    y_len: u64,
    x_bins: i32,
    x_low: f64,
    x_high: f64,
    y_bins: i32,
    y_low: f64,
    y_high: f64,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    let axes = [(x_bins, x_low, x_high), (y_bins, y_low, y_high)];
    // SAFETY: the header's rules.
    guard("clspectra_histogram2d_f64", || unsafe {
        joint([(x, x_len), (y, y_len)], axes, (counts, counts_len))
    })
}

/// Writes the counts of pixels by their BT.601 brightness, in `bins` even bins from 0 to 256.
/// `order`, such as CLSPECTRA_RGB, names a pixel's channels, and `samples_len` counts them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_brightness_histogram_u8(
    samples: *const u8,
    samples_len: u64,
    order: i32,
    bins: i32,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_brightness_histogram_u8", || unsafe {
        brightness(CLSPECTRA_U8, (samples, samples_len), order, bins, (counts, counts_len))
    })
}

/// As clspectra_brightness_histogram_u8, for 16 bits, with bins from 0 to 65536.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_brightness_histogram_u16(
    samples: *const u16,
    samples_len: u64,
    order: i32,
    bins: i32,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_brightness_histogram_u16", || unsafe {
        brightness(CLSPECTRA_U16, (samples, samples_len), order, bins, (counts, counts_len))
    })
}

/// The bins, and the two ends of their range.
type Axis = (i32, f64, f64);

/// Checks two inputs of one length, and an output of so many `results`.
fn arrays<'a, T, R>(
    names: [&'a str; 3],
    inputs: [(*const T, u64); 2],
    output: (*mut R, u64),
    results: &[usize],
) -> Result<[HostArray<'a>; 3]> {
    let [first, second, last] = names;
    let len = length(format_args!("{first}_len"), inputs[0].1, size_of::<T>())?;
    if inputs[1].1 != inputs[0].1 {
        let other = inputs[1].1.cast_signed();
        let message =
            format!("{second}_len is {other}, but must equal {first}_len, which is {len}");
        return Err(Failure::wrong_length(message));
    }
    let need = Need::new(last, results, size_of::<R>())?;
    check_not_bytes::<T, R, _>([len], (&format!("{last}_len"), output.1), need.len, |_| need.len)?;
    let output = HostArray::new(last, output.0.cast(), output.1, need)?;
    let input = |name, (start, given): (*const T, u64)| {
        let array = HostArray::new(name, start.cast(), given, Need::of::<T>(len))?;
        array.check_apart(output).map(|()| array)
    };
    Ok([input(first, inputs[0])?, input(second, inputs[1])?, output])
}

/// The caller's array may be aligned to only 4 bytes.
fn write(output: &mut [u8], words: impl Iterator<Item = u64>) {
    output.as_chunks_mut().0.iter_mut().zip(words).for_each(|(to, word)| *to = word.to_ne_bytes());
}

/// # Safety
/// Here and below, each array is null or has its length.
unsafe fn weighted<T: Countable + Scalar>(
    inputs: [(*const T, u64); 2],
    (bins, low, high): Axis,
    sums: (*mut f64, u64),
) -> Result<()> {
    let bins = size("bins", bins, 1)?;
    let [samples, weights, sums] = arrays(["samples", "weights", "sums"], inputs, sums, &[bins])?;
    let plan = Histogram::<T>::builder().bins(bins).range(low, high);
    let plan = plan.build(&Current::get()?.shared.device)?.weighted::<T>(Moments::Sum)?;
    // SAFETY: the caller's promise, and the output is apart from the inputs.
    unsafe {
        let found = plan.sum(&*aligned(samples.bytes())?, &*aligned(weights.bytes())?)?.read()?;
        write(sums.bytes_mut(), found[0].bins().iter().map(|sum| sum.to_bits()));
    }
    Ok(())
}

unsafe fn joint<T: Countable>(
    inputs: [(*const T, u64); 2],
    [(x_bins, x_low, x_high), (y_bins, y_low, y_high)]: [Axis; 2],
    counts: (*mut u64, u64),
) -> Result<()> {
    let bins = [size("x_bins", x_bins, 1)?, size("y_bins", y_bins, 1)?];
    let [x, y, counts] = arrays(["x", "y", "counts"], inputs, counts, &bins)?;
    let plan = Histogram::<T>::builder().bins(bins[0]).range(x_low, x_high).next_axis();
    let plan = plan.bins(bins[1]).range(y_low, y_high).build(&Current::get()?.shared.device)?;
    // SAFETY: the caller's promise, and the output is apart from the inputs.
    unsafe {
        let found = plan.count_joint([&*aligned(x.bytes())?, &*aligned(y.bytes())?])?.read()?;
        write(counts.bytes_mut(), found[0].bins().iter().copied());
    }
    Ok(())
}

unsafe fn brightness<T>(
    element: i32,
    samples: (*const T, u64),
    order: i32,
    bins: i32,
    counts: (*mut u64, u64),
) -> Result<()> {
    let recipe = Recipe::brightness(element, order, samples.1, bins, 1)?;
    let [from, to] = recipe.usual.needs;
    check_not_bytes::<T, u64, _>([from.len], ("counts_len", counts.1), to.len, |_| to.len)?;
    let input = HostArray::new("samples", samples.0.cast(), samples.1, from)?;
    let output = HostArray::new("counts", counts.0.cast(), counts.1, to)?;
    let key = Key::Brightness { element, order, len: from.len, bins };
    // SAFETY: the caller's promise.
    unsafe { run(key, || Ok(recipe), [input, output], to.bytes()) }
}
