//! How fast a device is, in the few figures that the cost model needs.

use super::architecture::{Architecture, compute_units};
use super::driver::Driver;
use super::{Answers, DeviceKind};

/// Figures for the whole device. None is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    /// GB/s that a large copy reads and writes together.
    pub bandwidth: usize,
    /// How much a kernel can read again from the last cache before that slows down.
    pub cache_bytes: usize,
    /// From one empty kernel to the next, back to back on a queue.
    pub launch_nanos: usize,
    /// Billions of fused multiply-adds a second.
    pub f32_rate: usize,
    pub f64_rate: usize,
    /// GB/s through local memory.
    pub local_bandwidth: usize,
}

const HEADER: &str = "clspectra profile 1";
const NAMES: [&str; 6] =
    ["bandwidth", "cache_bytes", "launch_nanos", "f32_rate", "f64_rate", "local_bandwidth"];
/// A record with a larger figure is damaged.
const MOST_FIGURE: usize = 1 << 30;
/// Measured figures are rounded to so many steps for each factor of 2.
const STEPS_PER_DOUBLING: f64 = 4.0;

/// For drivers that report no clock, or a made-up one.
const USUAL_MHZ: usize = 1500;
const LEAST_BELIEVED_MHZ: usize = 400;

/// One compute unit of a family of chips.
struct Unit {
    /// Fused multiply-adds of `f32` in a cycle.
    lanes: usize,
    /// Bytes through local memory in a cycle.
    local_bytes: usize,
    /// Its share of the last cache.
    cache_kibibytes: usize,
}

impl Profile {
    /// What a driver's answers suggest. No driver reports a bandwidth, so this may be off by half.
    pub(crate) fn estimated(answers: &Answers) -> Self {
        let (kind, driver) = (DeviceKind::of(answers), Driver::of(answers));
        let (unit, units) = (Unit::of(answers), compute_units(answers));
        let mhz = Some(answers.clock_mhz).filter(|&mhz| mhz >= LEAST_BELIEVED_MHZ);
        let per_nanosecond = |per_cycle: usize| per_cycle * units * mhz.unwrap_or(USUAL_MHZ) / 1000;
        let f32_rate = per_nanosecond(unit.lanes);
        let f32_per_f64 = match Architecture::of(answers) {
            _ if !kind.is_gpu() || is_for_data_centres(answers) => 2,
            Architecture::Nvidia => 64,
            _ => 16,
        };
        let bandwidth = match kind {
            // Each chip of memory adds to both size and speed, and makers match those to the
            // arithmetic. Stacked memory is half as fast again.
            DeviceKind::DiscreteGpu => {
                let gibibytes = answers.global_memory as f64 / f64::from(1 << 30);
                let factor = if is_for_data_centres(answers) { 3.33 } else { 2.2 };
                (factor * gibibytes.powf(0.6) * (f32_rate as f64).powf(0.4)) as usize
            }
            DeviceKind::IntegratedGpu => f32_rate / 20,
            _ => f32_rate / 8,
        };
        // The other drivers report a first-level cache, or none.
        let reports_last_cache = driver == if kind.is_gpu() { Driver::Intel } else { Driver::Pocl };
        let cache_bytes = match answers.global_cache {
            bytes @ 1.. if reports_last_cache => bytes / 4 * 3,
            _ => (units * unit.cache_kibibytes) << 10,
        };
        Self {
            bandwidth: bandwidth.max(1),
            cache_bytes: cache_bytes.max(1).next_multiple_of(256 << 10),
            launch_nanos: match driver {
                Driver::Nvidia(_) | Driver::Amd => 4000,
                _ => 10_000,
            },
            f32_rate,
            f64_rate: (f32_rate / f32_per_f64).max(1),
            local_bandwidth: per_nanosecond(unit.local_bytes),
        }
    }

    /// Rounds so coarsely that noise seldom moves a plan. The steps count from the `estimate`, so
    /// a figure that bears it out moves none. The cache is only measured at a few sizes anyway.
    pub(crate) fn rounded(&self, estimate: &Self) -> Self {
        let (measured, estimate) = (self.figures(), estimate.figures());
        let rounded = std::array::from_fn(|at| {
            let (measured, estimate) = (measured[at] as f64, estimate[at] as f64);
            let steps = ((measured / estimate).log2() * STEPS_PER_DOUBLING).round();
            let figure = estimate * (steps / STEPS_PER_DOUBLING).exp2();
            (figure.round() as usize).clamp(1, MOST_FIGURE)
        });
        Self { cache_bytes: self.cache_bytes.min(MOST_FIGURE), ..Self::from_figures(rounded) }
    }

    /// As text. docs/tuning.md has the format.
    pub(crate) fn record(&self) -> String {
        let lines = NAMES.iter().zip(self.figures());
        lines.fold(format!("{HEADER}\n"), |text, (name, figure)| format!("{text}{name} {figure}\n"))
    }

    /// `None` unless the record is whole.
    pub(crate) fn from_record(record: &str) -> Option<Self> {
        let lines = record.strip_prefix(HEADER)?.strip_prefix('\n')?.strip_suffix('\n')?.lines();
        let figures = NAMES.iter().zip(lines).map(|(name, line)| {
            let figure = line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok();
            figure.filter(|figure| (1..=MOST_FIGURE).contains(figure))
        });
        Some(Self::from_figures(figures.collect::<Option<Vec<_>>>()?.try_into().ok()?))
    }

    /// In the order of [`NAMES`].
    fn figures(&self) -> [usize; 6] {
        let Self { bandwidth, cache_bytes, launch_nanos, f32_rate, f64_rate, .. } = *self;
        [bandwidth, cache_bytes, launch_nanos, f32_rate, f64_rate, self.local_bandwidth]
    }

    fn from_figures(figures: [usize; 6]) -> Self {
        let [bandwidth, cache_bytes, launch_nanos, f32_rate, f64_rate, local_bandwidth] = figures;
        Self { bandwidth, cache_bytes, launch_nanos, f32_rate, f64_rate, local_bandwidth }
    }
}

/// Whether it is a card with stacked memory and fast double precision.
fn is_for_data_centres(answers: &Answers) -> bool {
    match (DeviceKind::of(answers), Architecture::of(answers)) {
        (_, Architecture::Nvidia) => matches!(answers.nvidia_compute_capability, Some((6..=10, 0))),
        // The older chips with waves of 64 have less memory.
        (DeviceKind::DiscreteGpu, Architecture::Cdna) => answers.global_memory > 24 << 30,
        _ => false,
    }
}

impl Unit {
    fn of(answers: &Answers) -> Self {
        let kind = DeviceKind::of(answers);
        let (lanes, local_bytes, cache_kibibytes) = match Architecture::of(answers) {
            _ if !kind.is_gpu() => (8, 32, 1024),
            Architecture::Nvidia => {
                let version = answers.nvidia_compute_capability.unwrap_or((8, 6));
                let lanes = if matches!(version, (6 | 8, 0) | (7, _)) { 64 } else { 128 };
                let cache = match version {
                    // These caches have two halves, and each keeps a copy of what its units read.
                    (8..=10, 0) => 186,
                    _ if version >= (8, 9) => 448,
                    _ => 64,
                };
                (lanes, 128, cache)
            }
            Architecture::Cdna => (64, 128, 64),
            Architecture::Rdna if kind == DeviceKind::DiscreteGpu => (128, 256, 1536),
            Architecture::Rdna => (128, 256, 256),
            Architecture::Intel => (128, 128, 384),
            Architecture::Other => (128, 64, 256),
        };
        Self { lanes, local_bytes, cache_kibibytes }
    }
}
