//! Histograms of two arrays of `f32`: samples with their weights, and points in a plane.

use anyhow::{Result, ensure};
use clspectra::{Description, Histogram, Moments};

use super::SECTION;
use super::data::{self, Data};
use crate::bench::Bench;
use crate::bench::rates::Effort;
use crate::bench::report::Record;
use crate::bench::timer::{CALLS, Timing};

/// For each kind of data.
pub const ROWS: usize = 4;

pub fn run(bench: &mut Bench, data: &Data) -> Result<()> {
    let len = bench.options.bytes() / (2 * size_of::<f32>());
    let second = |data: &Data| {
        let mut tile = data.tile::<f32>(1);
        tile.reverse();
        data::repeated(&tile, len)
    };
    let first = data::repeated(&data.tile::<f32>(1), len);
    let (weights, second) = (second(&Data::Uniform), second(data));
    for bins in [256, 4096] {
        let name = format!("f32:{bins}:{}:weighted", data.name());
        add(bench, name, weighted(bench, bins, &first, &weights))?;
    }
    for bins in [64, 256] {
        let name = format!("f32:{bins}x{bins}:{}", data.name());
        add(bench, name, joint(bench, bins, &first, &second))?;
    }
    Ok(())
}

fn add(bench: &mut Bench, name: String, measured: Result<(Timing, Description)>) -> Result<()> {
    let (bytes, calls) = (Some(bench.options.bytes()), Some(CALLS));
    let effort = Effort { output_bytes: Some(0), ..Effort::default() };
    let record = Record { bytes, calls, effort, ..Record::new(SECTION, name) };
    bench.report.add(match measured {
        Ok((seconds, plan)) => record.timed(seconds).described(&plan),
        Err(cause) => record.failed(cause),
    })
}

/// Exact, since the bins are a power of two.
fn bin_of(sample: f32, bins: usize) -> usize {
    (sample * bins as f32) as usize
}

/// A call clears the sums, adds to them, and rounds them to an array on the device.
fn weighted(
    bench: &Bench,
    bins: usize,
    samples: &[f32],
    weights: &[f32],
) -> Result<(Timing, Description)> {
    // The weights are multiples of 2^-24, which add up in f64 without rounding.
    let mut expected = vec![0.0; bins];
    for (&sample, &weight) in samples.iter().zip(weights) {
        expected[bin_of(sample, bins)] += f64::from(weight);
    }
    let device = &bench.device;
    let plan = Histogram::builder().bins(bins).build(device)?.weighted(Moments::Sum)?;
    let (samples, weights) = (device.upload(samples)?, device.upload(weights)?);
    let (mut sums, mut rounded) = (plan.zeros(1)?, device.zeros::<f64>(bins)?);
    let seconds = bench.time(CALLS, || {
        plan.sum_into(&samples, &weights, &mut sums)?;
        sums.bins_into(&mut rounded)
    })?;
    ensure!(rounded.to_vec()? == expected, "the sums differ from the host's");
    Ok((seconds, plan.describe()))
}

fn joint(bench: &Bench, bins: usize, x: &[f32], y: &[f32]) -> Result<(Timing, Description)> {
    let mut expected = vec![0; bins * bins];
    for (&x, &y) in x.iter().zip(y) {
        expected[bin_of(x, bins) * bins + bin_of(y, bins)] += 1;
    }
    let device = &bench.device;
    let plan = Histogram::builder().bins(bins).next_axis().bins(bins).build(device)?;
    let (x, y, mut counts) = (device.upload(x)?, device.upload(y)?, plan.zeros(1)?);
    let seconds = bench.time(CALLS, || plan.count_joint_into([&x, &y], &mut counts))?;
    ensure!(counts.read()?[0].bins() == expected, "the counts differ from the host's");
    Ok((seconds, plan.describe()))
}
