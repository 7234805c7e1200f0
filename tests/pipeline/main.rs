//! Pipelines and convolutions on a device, through the public API.

mod arithmetic;
mod convolution;
mod extremes;
#[path = "../support/grid.rs"]
mod grid;
mod limits;
mod long;
mod loops;
mod planning;
mod reductions;
mod refusals;
mod shapes;
mod signals;
mod streams;
mod threads;

use std::ffi::OsString;
use std::sync::LazyLock;

use clspectra::{Device, DeviceBuilder, Element, Error, ErrorKind, Pipeline, PipelineBuilder};
use fastrand::Rng;

/// From before the first call to OpenCL: Khronos's loader cuts `OCL_ICD_FILENAMES` short in place.
static ENVIRONMENT: LazyLock<Vec<(OsString, OsString)>> =
    LazyLock::new(|| std::env::vars_os().collect());

/// Every device is opened with these. For the disk cache PoCL would compile every kernel twice.
fn options() -> DeviceBuilder {
    LazyLock::force(&ENVIRONMENT);
    Device::builder().no_disk_cache()
}

fn device() -> Device {
    options().open().expect("the tests need an OpenCL device")
}

fn real(shape: impl AsRef<[usize]>) -> PipelineBuilder<f32> {
    Pipeline::builder(shape).input::<f32>()
}

/// Builds a pipeline and runs it once on buffers.
fn run<I: Element, O: Element>(builder: &PipelineBuilder<f32>, input: &[I]) -> Vec<O> {
    let device = device();
    let pipeline = builder.build(&device).unwrap();
    let mut output = device.zeros(pipeline.output_len(input.len()).unwrap()).unwrap();
    pipeline.run(&device.upload(input).unwrap(), &mut output).unwrap();
    output.to_vec().unwrap()
}

/// Between -1 and 1.
fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = Rng::with_seed(seed);
    (0..len).map(|_| 2.0 * rng.f32() - 1.0).collect()
}

/// The relative L2 error.
fn error(actual: &[impl Copy + Into<f64>], expected: &[impl Copy + Into<f64>]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let pairs = || actual.iter().zip(expected).map(|(&a, &b)| (a.into(), b.into()));
    let difference: f64 = pairs().map(|(a, b)| (a - b).powi(2)).sum();
    (difference / pairs().map(|(_, b)| b * b).sum::<f64>()).sqrt()
}

#[track_caller]
fn assert_close(actual: &[impl Copy + Into<f64>], expected: &[impl Copy + Into<f64>], bound: f64) {
    let error = error(actual, expected);
    assert!(error <= bound, "an error of {error:.1e}, over {bound:.1e}");
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("it should have been refused");
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{:?}: {error}",
        error.kind()
    );
}
