//! Counts against a plain host count. These tests plan for other limits than the device's, so that
//! the kernels for GPUs and for CPUs both run wherever they do.

mod exact;
#[path = "../../../tests/support/grid.rs"]
mod grid;
mod images;
mod joint;
mod levels;
mod limits;
mod weights;

use std::sync::LazyLock;

use proptest::test_runner::{Config, RngAlgorithm, TestRng};

use crate::plan::Limits;
use crate::{Countable, Counts, Device, DeviceBuilder, Histogram, HistogramBuilder};

static DEVICE: LazyLock<Device> = LazyLock::new(|| options().open().unwrap());

/// Without the disk cache, for which PoCL compiles every kernel a second time.
fn options() -> DeviceBuilder {
    Device::builder().no_disk_cache()
}

#[derive(Clone, Copy, Debug)]
enum Target {
    ThisDevice,
    /// A GPU with 16 KiB of local memory.
    SmallGpu,
    /// A CPU with as little.
    SmallCpu,
}

/// This device, and the other kind.
fn targets() -> [Target; 2] {
    [Target::ThisDevice, if DEVICE.limits().is_gpu { Target::SmallCpu } else { Target::SmallGpu }]
}

fn build<T: Countable>(builder: HistogramBuilder<T>, target: Target) -> Histogram<T> {
    let limits = DEVICE.limits().clone();
    let local_memory = limits.local_memory.min(16 << 10);
    let small = |is_gpu| Limits { is_gpu, local_memory, portable: true, ..limits.clone() };
    match target {
        Target::ThisDevice => builder.build(&DEVICE),
        Target::SmallGpu => builder.build_within(&DEVICE, small(true)),
        Target::SmallCpu => builder.build_within(&DEVICE, small(false)),
    }
    .unwrap()
}

fn cases(cases: u32) -> Config {
    Config { cases, failure_persistence: None, max_shrink_iters: 16, ..Config::default() }
}

fn rng() -> TestRng {
    TestRng::deterministic_rng(RngAlgorithm::ChaCha)
}

/// Samples of random bits: for floats, of every size and with some NaN.
fn noise<T: Countable>(len: usize) -> Vec<T> {
    use proptest::prelude::Rng;
    let mut samples = vec![T::zeroed(); len];
    rng().fill_bytes(bytemuck::cast_slice_mut(&mut samples));
    samples
}

trait Probe: Countable + Into<f64> {
    /// The sample nearest to `value`, and its two neighbours.
    fn around(value: f64) -> [Self; 3];
}

macro_rules! probes {
    ($($type:ty),*: |$x:ident| $three:expr) => {$(
        impl Probe for $type {
            fn around(value: f64) -> [Self; 3] {
                let $x = value as $type;
                $three
            }
        }
    )*};
}

probes!(u8, i8, u16, i16, u32, i32: |x| [x.saturating_sub(1), x, x.saturating_add(1)]);
probes!(f32, f64: |x| [x.next_down(), x, x.next_up()]);

/// Among: below, each bin, above, and NaN.
fn host_slot(value: f64, edges: &[f64]) -> usize {
    let bins = edges.len() - 1;
    match value {
        _ if value.is_nan() => bins + 2,
        _ if value == edges[bins] => bins,
        _ => edges.partition_point(|&edge| edge <= value),
    }
}

fn slots_of(counts: &Counts) -> Vec<u64> {
    [&[counts.below()], counts.bins(), &[counts.above(), counts.nan()]].concat()
}

#[track_caller]
fn assert_counts(counts: &Counts, values: impl IntoIterator<Item = f64>, context: &str) {
    let found = slots_of(counts);
    let mut expected = vec![0; found.len()];
    values.into_iter().for_each(|value| expected[host_slot(value, counts.edges())] += 1);
    if let Some(slot) = (0..found.len()).find(|&slot| found[slot] != expected[slot]) {
        panic!("{context}: slot {slot} holds {}, not {}", found[slot], expected[slot]);
    }
}
