//! The same counts within any device's limits, from more data than a buffer holds.

use rayon::prelude::*;

use super::*;
use crate::Moments;
use crate::engine::proven_limits;

const MAX_ALLOCATION: u64 = 512 << 10;
const BYTES: usize = 600_000;

type Check = fn(&Device);

/// Between them they keep copies, windows, a cache and totals of their own, find a range, and
/// add up weights.
const CASES: [Check; 6] = [
    check_weights,
    |device| check(device, Histogram::<i32>::builder().bins(60_000), false),
    |device| check(device, Histogram::<u8>::builder().channels(3), false),
    |device| check(device, Histogram::<u16>::builder().channels(3).bins(8192), false),
    |device| check(device, Histogram::<i32>::builder().bins(1000), true),
    |device| {
        let edges = (-10_000..10_000).map(|k| f64::from(k).powi(15));
        check(device, Histogram::<f64>::builder().edges(Vec::from_iter(edges)), false)
    },
];

fn check<T: Countable + Into<f64>>(device: &Device, builder: HistogramBuilder<T>, fits: bool) {
    // A CPU's own schedule is portable too, so that alone would not run the GPUs'.
    let mut limits = proven_limits(device);
    limits.is_gpu |= limits.portable;
    let (samples, context) =
        (noise::<T>(BYTES / size_of::<T>()), format!("{builder:?}, {limits:?}"));
    let values = || samples.iter().map(|&sample| sample.into());
    let mut plan = builder.build_within(device, limits).unwrap();
    if fits {
        plan = plan.fit_host(&samples).unwrap();
        let ends = [plan.edges().first(), plan.edges().last()].map(Option::<&f64>::copied);
        assert_eq!(ends, [f64::min, f64::max].map(|end| values().reduce(end)), "{context}");
    }
    let channels = plan.count_host(&samples).unwrap();
    for (channel, counts) in channels.iter().enumerate() {
        assert_counts(counts, values().skip(channel).step_by(channels.len()), &context);
    }
}

fn check_weights(device: &Device) {
    let mut limits = proven_limits(device);
    limits.is_gpu |= limits.portable;
    let (context, mut rng) = (format!("{limits:?}"), fastrand::Rng::with_seed(1));
    let [x, y] = [(); 2].map(|()| Vec::from_iter((0..BYTES / 8).map(|_| rng.u8(..))));
    let weights = Vec::<f64>::from_iter(x.iter().map(|_| weights::weight(&mut rng, 0, 40)));
    let plan = Histogram::builder().bins(32).next_axis().bins(16).build_within(device, limits);
    let sums = plan.unwrap().weighted(Moments::Sum).unwrap().sum([&x, &y], &weights).unwrap();
    let slots = x.iter().zip(&y).map(|(&x, &y)| 1 + usize::from(x / 8) * 16 + usize::from(y / 16));
    weights::assert_sums(&sums.read().unwrap()[0], slots.zip(weights), &context);
}

#[test]
fn groups_and_local_memory_of_any_size() {
    let cases = grid::sample(&CASES, CASES.len(), MAX_ALLOCATION);
    cases.par_iter().for_each(|(device, check)| check(device));
}

#[test]
#[ignore = "compiles a hundred kernels"]
fn every_case_within_every_limit() {
    grid::whole(&CASES, MAX_ALLOCATION).par_iter().for_each(|(device, check)| check(device));
}

/// Zeroing them takes more turns than Mesa's CPU driver allows one work-item.
#[test]
fn a_lone_work_item_starts_many_counts_afresh() {
    let (device, samples) = (options().max_group_size(1).open().unwrap(), [7, 1 << 31, u32::MAX]);
    let plan = Histogram::builder().bins(1 << 17).build(&device).unwrap();
    let input = device.upload(&samples).unwrap();
    let mut counts = plan.count(&input).unwrap();
    for _ in 0..3 {
        plan.count_into(&input, &mut counts).unwrap();
        assert_counts(&counts.read().unwrap()[0], samples.map(f64::from), "");
    }
}
