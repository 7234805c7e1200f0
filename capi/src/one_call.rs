//! Functions that need no set-up, and have only numbers and arrays in their signatures.

use clspectra::bindings::{Direction, copied};

use crate::arrays::{HostArray, Need, length};
use crate::constants::*;
use crate::devices::{Current, Key};
use crate::recipe::{ConvolutionRecipe, Recipe};
use crate::status::{Failure, Result, guard};
use crate::work::Work;

/// Larger plans are left to the library's own cache, which is bounded in bytes.
const MOST_CACHED_BYTES: usize = 4 << 20;

/// Writes the signal_len / 2 + 1 unscaled magnitudes of a real signal's spectrum, from frequency 0 up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_magnitude_f32(
    signal: *const f32,
    signal_len: u64,
    out: *mut f32,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_magnitude_f32", || unsafe {
        spectrum(CLSPECTRA_R2C | CLSPECTRA_MAGNITUDE, (signal, signal_len), (out, out_len))
    })
}

/// As clspectra_magnitude_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_magnitude_f64(
    signal: *const f64,
    signal_len: u64,
    out: *mut f64,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_magnitude_f64", || unsafe {
        spectrum(CLSPECTRA_D2Z | CLSPECTRA_MAGNITUDE, (signal, signal_len), (out, out_len))
    })
}

/// Writes the signal_len / 2 + 1 unscaled points of a real signal's spectrum, each as its real and
/// then its imaginary part. `out_len` counts floats, so it is at least 2 * (signal_len / 2 + 1).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_spectrum_f32(
    signal: *const f32,
    signal_len: u64,
    out: *mut f32,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_spectrum_f32", || unsafe {
        spectrum(CLSPECTRA_R2C, (signal, signal_len), (out, out_len))
    })
}

/// As clspectra_spectrum_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_spectrum_f64(
    signal: *const f64,
    signal_len: u64,
    out: *mut f64,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_spectrum_f64", || unsafe {
        spectrum(CLSPECTRA_D2Z, (signal, signal_len), (out, out_len))
    })
}

/// Convolves a signal with a filter. `mode`, such as CLSPECTRA_FULL, sets the number of results.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_convolve_f32(
    signal: *const f32,
    signal_len: u64,
    filter: *const f32,
    filter_len: u64,
    mode: i32,
    out: *mut f32,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_convolve_f32", || unsafe {
        convolve(CLSPECTRA_F32, (signal, signal_len), (filter, filter_len), mode, (out, out_len))
    })
}

/// As clspectra_convolve_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_convolve_f64(
    signal: *const f64,
    signal_len: u64,
    filter: *const f64,
    filter_len: u64,
    mode: i32,
    out: *mut f64,
    out_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_convolve_f64", || unsafe {
        convolve(CLSPECTRA_F64, (signal, signal_len), (filter, filter_len), mode, (out, out_len))
    })
}

/// Writes the counts of 1 to 2^24 even bins from `low` to `high`, as numpy.histogram. A bin holds
/// its lower edge, and the last one `high` too. Samples outside the range, and NaN, are in no bin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_histogram_f32(
    samples: *const f32,
    samples_len: u64,
    bins: i32,
    low: f64,
    high: f64,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_histogram_f32", || unsafe {
        histogram(CLSPECTRA_F32, (samples, samples_len), bins, [low, high], (counts, counts_len))
    })
}

/// As clspectra_histogram_f32, for doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clspectra_histogram_f64(
    samples: *const f64,
    samples_len: u64,
    bins: i32,
    low: f64,
    high: f64,
    counts: *mut u64,
    counts_len: u64,
) -> i32 {
    // SAFETY: the header's rules.
    guard("clspectra_histogram_f64", || unsafe {
        histogram(CLSPECTRA_F64, (samples, samples_len), bins, [low, high], (counts, counts_len))
    })
}

/// # Safety
/// Here and below, each array is null or has its length.
unsafe fn spectrum<T>(code: i32, signal: (*const T, u64), out: (*mut T, u64)) -> Result<()> {
    let len = not_empty::<T>("signal_len", signal.1)?;
    let parts = if code & CLSPECTRA_MAGNITUDE == 0 { 2 } else { 1 };
    let results = |len: usize| parts * (len / 2 + 1);
    check_not_bytes::<T, T, _>([len], ("out_len", out.1), results(len), |[len]| results(len))?;
    let input = HostArray::new("signal", signal.0.cast(), signal.1, Need::of::<T>(len))?;
    let output = HostArray::new("out", out.0.cast(), out.1, Need::of::<T>(results(len)))?;
    let recipe = || Recipe::transform(code, &[len], None, 1);
    // SAFETY: the caller's promise.
    unsafe { run(Key::Spectrum { code, len }, recipe, [input, output], size_of::<T>() * len) }
}

unsafe fn convolve<T>(
    element: i32,
    signal: (*const T, u64),
    filter: (*const T, u64),
    mode: i32,
    out: (*mut T, u64),
) -> Result<()> {
    let lengths =
        [not_empty::<T>("signal_len", signal.1)?, not_empty::<T>("filter_len", filter.1)?];
    let recipe_for =
        |lens: [usize; 2]| ConvolutionRecipe::new(element, mode, lens.map(|len| vec![len]), 1);
    let recipe = recipe_for(lengths)?;
    let results = |lens| recipe_for(lens).map_or(0, |recipe| recipe.needs[1].len);
    check_not_bytes::<T, T, _>(lengths, ("out_len", out.1), recipe.needs[1].len, results)?;
    let input = HostArray::new("signal", signal.0.cast(), signal.1, recipe.needs[0])?;
    let filter = HostArray::new("filter", filter.0.cast(), filter.1, recipe.filter_need)?;
    let output = HostArray::new("out", out.0.cast(), out.1, recipe.needs[1])?;
    input.check_apart(output)?;
    filter.check_apart(output)?;
    let bytes = (lengths[0] + lengths[1]) * size_of::<T>();
    // SAFETY: the caller's promise.
    unsafe {
        let key =
            Key::Convolution { element, mode, len: lengths[0], filter: copied(filter.bytes())? };
        run(key, || Ok(recipe.with_filter(copied(filter.bytes())?)), [input, output], bytes)
    }
}

unsafe fn histogram<T>(
    element: i32,
    samples: (*const T, u64),
    bins: i32,
    range: [f64; 2],
    counts: (*mut u64, u64),
) -> Result<()> {
    let recipe = Recipe::histogram(element, samples.1, bins, range, 1)?;
    let [from, to] = recipe.usual.needs;
    check_not_bytes::<T, u64, _>([from.len], ("counts_len", counts.1), to.len, |_| to.len)?;
    let input = HostArray::new("samples", samples.0.cast(), samples.1, from)?;
    let output = HostArray::new("counts", counts.0.cast(), counts.1, to)?;
    let key = Key::Histogram { element, len: from.len, bins, range };
    // SAFETY: the caller's promise.
    unsafe { run(key, || Ok(recipe), [input, output], to.bytes()) }
}

/// What the plan keeps is in proportion to `bytes`.
pub(crate) unsafe fn run(
    key: Key,
    recipe: impl FnOnce() -> Result<Recipe>,
    [input, output]: [HostArray<'_>; 2],
    bytes: usize,
) -> Result<()> {
    input.check_apart(output)?;
    let current = Current::get()?;
    let build = || Work::new(&recipe()?.usual, &current.shared);
    let work =
        if bytes <= MOST_CACHED_BYTES { current.plans.get_or_make(key, build) } else { build() }?;
    // SAFETY: the caller's promise, and the arrays are apart.
    unsafe { work.run(Direction::Forward, input.bytes(), output.bytes_mut()) }
}

/// Were all lengths given in bytes, the output would pass as merely longer than needed, and the
/// inputs would be read past their ends. `results` gives the output's length for such inputs.
pub(crate) fn check_not_bytes<In, Out, const INPUTS: usize>(
    inputs: [usize; INPUTS],
    (name, given): (&str, u64),
    needed: usize,
    results: impl Fn([usize; INPUTS]) -> usize,
) -> Result<()> {
    let meant = inputs.map(|len| len / size_of::<In>());
    // With shorter arrays, right calls would often match by chance.
    let could_be_bytes = meant.map(|len| len * size_of::<In>()) == inputs
        && meant[0] >= 16
        && meant.iter().all(|&len| len >= 2);
    if !could_be_bytes || given <= needed as u64 {
        return Ok(());
    }
    let results_meant = results(meant);
    if given == (results_meant * size_of::<Out>()) as u64 {
        return Err(Failure::wrong_length(format!(
            "the lengths look like the bytes of {} and {results_meant} elements: pass those \
             numbers, or if they do count elements, pass {needed} as {name}",
            meant.map(|len| len.to_string()).join(", ")
        )));
    }
    Ok(())
}

fn not_empty<T>(name: &str, len: u64) -> Result<usize> {
    match length(name, len, size_of::<T>())? {
        0 => Err(Failure::wrong_length(format!("{name} is 0, but must be at least 1"))),
        len => Ok(len),
    }
}
