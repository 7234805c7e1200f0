//! Fused work: convolution, also across channels, a magnitude spectrum, and the step of a loop on one image.

use std::f64::consts::TAU;
use std::ops::Range;

use anyhow::Result;
use clspectra::{
    Buffer, Complex32, Complex64, Convolution, ConvolutionMode, Description, Device, Pipeline,
};
use rayon::prelude::*;

use crate::bench::rates::{Effort, transform_flops};
use crate::bench::report::Record;
use crate::bench::signals::reference::transformed;
use crate::bench::timer::{CALLS, Timing};
use crate::bench::{Bench, random};

pub const SECTION: &str = "pipelines";

const ROWS: [(Work, &[usize]); 9] = [
    (Work::Convolve, &[1024]),
    (Work::Convolve, &[4096]),
    (Work::Convolve, &[512, 512]),
    (Work::Convolve, &[1024, 1024]),
    (Work::Matrix, &[128, 128, 128]),
    (Work::Magnitude, &[1024]),
    (Work::Loop, &[256, 256]),
    (Work::Loop, &[512, 512]),
    (Work::Loop, &[1024, 1024]),
];
/// One of each kind that is soon compiled.
const QUICK_ROWS: [(Work, &[usize]); 3] = [ROWS[0], ROWS[5], ROWS[6]];
/// As many as cuFFT's graph holds.
const LOOP_STEPS: usize = 100;
/// The relative L2 error that one step may have.
const ERROR_BOUND: f64 = 1e-6;
/// The filter's few taps, which make a direct sum cheap: steps along every axis, and weights.
const TAPS: [(usize, Complex32); 3] =
    [(0, Complex32::new(0.5, 0.25)), (7, Complex32::new(-1.0, 0.5)), (201, Complex32::I)];
/// Of the matrix of filters: its inputs, and its outputs.
const CHANNELS: usize = 3;

#[derive(Clone, Copy)]
enum Work {
    Convolve,
    Magnitude,
    Loop,
    Matrix,
}

enum Plan {
    Convolve(Convolution<Complex32>),
    Magnitude(Pipeline<f32>),
    Loop(Pipeline<f32>),
    Matrix(Convolution<f32>),
}

/// Random numbers on the host and on the device, and room for as many.
struct Data {
    values: Vec<f32>,
    input: Buffer<f32>,
    output: Buffer<f32>,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let device = bench.device.clone();
    let rows = if bench.options.quick { &QUICK_ROWS[..] } else { &ROWS };
    bench.report.expect(rows.len());
    let plans: Vec<_> = rows.par_iter().map(|&(work, shape)| plan(&device, work, shape)).collect();
    // At least the largest item, even when little input was asked for.
    let needs = rows.iter().filter_map(|&(work, shape)| record(bench, work, shape).bytes);
    let len = needs.fold(bench.options.bytes(), usize::max) / size_of::<f32>();
    let values = random::values(len, |rng| random::centred(rng, 24) as f32);
    let mut data = Data { input: device.upload(&values)?, output: device.zeros(len)?, values };
    for (&(work, shape), plan) in rows.iter().zip(plans) {
        let record = record(bench, work, shape);
        let measured = plan.and_then(|plan| data.measure(bench, &plan, shape, record.clone()));
        bench.report.add(measured.unwrap_or_else(|error| record.failed(error)))?;
    }
    Ok(())
}

fn record(bench: &Bench, work: Work, shape: &[usize]) -> Record {
    let (kind, element_bytes) = match work {
        Work::Convolve => ("convolve:c32", 8),
        Work::Magnitude => ("magnitude:r32", 4),
        Work::Loop => ("loop:c32", 8),
        Work::Matrix => ("matrix:r32", 4 * CHANNELS),
    };
    let item_bytes = element_bytes * shape.iter().product::<usize>();
    let is_alone = matches!(work, Work::Loop | Work::Matrix);
    let batch = if is_alone { 1 } else { (bench.options.bytes() / item_bytes).max(1) };
    let (is_real, transforms) = match work {
        Work::Convolve | Work::Loop => (false, 2 * batch),
        Work::Magnitude => (true, batch),
        Work::Matrix => (true, 2 * CHANNELS),
    };
    let effort = Effort {
        output_bytes: matches!(work, Work::Magnitude).then_some(batch * item_bytes / 2),
        flops: Some(transforms as f64 * transform_flops(shape.iter().product(), is_real)),
        ..Effort::default()
    };
    // A call of a loop is many steps, which take a small device long enough.
    let calls = if matches!(work, Work::Loop) && bench.options.is_survey() { 1 } else { CALLS };
    let shape: Vec<String> = shape.iter().map(usize::to_string).collect();
    Record {
        bytes: Some(batch * item_bytes),
        batch: Some(batch),
        calls: Some(calls),
        effort,
        ..Record::new(SECTION, format!("{kind}:{}", shape.join("x")))
    }
}

fn plan(device: &Device, work: Work, shape: &[usize]) -> clspectra::Result<Plan> {
    let (len, width) = (shape.iter().product(), shape[shape.len() - 1]);
    let pipeline = Pipeline::<f32>::builder(shape);
    Ok(match work {
        Work::Convolve => {
            let mut filter = vec![Complex32::ZERO; len];
            for (steps, weight) in TAPS {
                filter[steps * (width + 1) % len] = weight;
            }
            let builder = Convolution::builder(shape, shape).mode(ConvolutionMode::Circular);
            Plan::Convolve(builder.build(device, &device.upload(&filter)?)?)
        }
        Work::Magnitude => {
            Plan::Magnitude(pipeline.input::<f32>().forward_real().magnitude().build(device)?)
        }
        // A step moves the image by a pixel and turns its phase by a radian, so that the result of
        // many steps is known without computing them.
        Work::Loop => {
            let shift = |at: usize| {
                let turn = Complex64::cis(-TAU * (at % width) as f64 / width as f64);
                Complex32::new(turn.re as f32, turn.im as f32)
            };
            let transfer = device.upload(&(0..len).map(shift).collect::<Vec<_>>())?;
            let screen = device.upload(&vec![Complex32::cis(1.0); len])?;
            let step = pipeline.forward().multiply(&transfer).inverse().multiply(&screen);
            Plan::Loop(step.repeat(LOOP_STEPS as u64).build(device)?)
        }
        Work::Matrix => {
            let mut filters = vec![0.0; CHANNELS * CHANNELS * len];
            for (number, filter) in filters.chunks_mut(len).enumerate() {
                let (steps, weight) = matrix_tap(number);
                filter[shape.iter().fold(0, |outer, side| outer * side + steps)] = weight;
            }
            let builder = Convolution::builder(shape, shape).mode(ConvolutionMode::Circular);
            let builder = builder.matrix(CHANNELS, CHANNELS);
            Plan::Matrix(builder.build(device, &device.upload(&filters)?)?)
        }
    })
}

/// The one tap of the matrix's filter with this number: its steps along every axis, and its weight.
fn matrix_tap(filter: usize) -> (usize, f32) {
    (11 * filter, 1.0 / (1 + filter) as f32)
}

/// What the matrix makes of one signal's channels.
fn mixed(fields: &[f32], shape: &[usize]) -> Vec<f64> {
    let len = fields.len() / CHANNELS;
    let term = |at: usize, input: usize| {
        let (steps, weight) = matrix_tap(at / len * CHANNELS + input);
        let (from, _) = shape.iter().rev().fold((0, 1), |(from, stride), side| {
            (from + (at / stride + side - steps) % side * stride, stride * side)
        });
        f64::from(fields[input * len + from]) * f64::from(weight)
    };
    (0..fields.len()).map(|at| (0..CHANNELS).map(|input| term(at, input)).sum()).collect()
}

impl Data {
    fn measure(
        &mut self,
        bench: &Bench,
        plan: &Plan,
        shape: &[usize],
        record: Record,
    ) -> clspectra::Result<Record> {
        let (len, width) = (shape.iter().product::<usize>(), shape[shape.len() - 1]);
        let Self { values, input, output } = self;
        let batch = record.batch.unwrap_or(1);
        let ends = [0, batch - 1];
        let item = |number: usize, len: usize| number * len..(number + 1) * len;
        let complex: &[Complex32] = bytemuck::cast_slice(values);
        output.fill(f32::NAN)?;
        Ok(match plan {
            Plan::Convolve(plan) => {
                let signals = input.as_complex()?.view(..batch * len)?;
                let mut results = output.as_complex_mut()?;
                let seconds =
                    bench.time(CALLS, || plan.run(signals, results.view_mut(..batch * len)?))?;
                let expected = ends.map(|number| {
                    let tap = |(steps, weight): (usize, Complex32)| {
                        moved(&complex[item(number, len)], width, [steps; 2], widened(weight))
                    };
                    let [a, b, c] = TAPS.map(tap);
                    (item(number, 2 * len), (0..2 * len).map(|at| a[at] + b[at] + c[at]).collect())
                });
                checked(record, plan.describe(), seconds, error(output, &expected)?, 1)
            }
            Plan::Magnitude(plan) => {
                let (signals, half) = (input.view(..batch * len)?, len / 2 + 1);
                let seconds =
                    bench.time(CALLS, || plan.run(signals, output.view_mut(..batch * half)?))?;
                let expected =
                    ends.map(|number| (item(number, half), magnitudes(&values[item(number, len)])));
                checked(record, plan.describe(), seconds, error(output, &expected)?, 1)
            }
            Plan::Matrix(plan) => {
                let all = item(0, CHANNELS * len);
                let fields = input.view(all.clone())?;
                let seconds =
                    bench.time(CALLS, || plan.run(fields, output.view_mut(all.clone())?))?;
                let expected = [(all.clone(), mixed(&values[all], shape))];
                checked(record, plan.describe(), seconds, error(output, &expected)?, 1)
            }
            Plan::Loop(plan) => {
                let reset = |output: &mut Buffer<f32>| {
                    output.view_mut(..2 * len)?.copy_from(input.view(..2 * len)?)
                };
                let call = |output: &mut Buffer<f32>| {
                    plan.run_in_place(output.view_mut(..2 * len)?.into_complex()?)
                };
                let Timing { median, min, max } =
                    bench.time_with_reset(record.calls.unwrap_or(CALLS), output, reset, call)?;
                let [median, min, max] = [median, min, max].map(|time| time / LOOP_STEPS as f64);
                reset(output)?;
                call(output)?;
                let turn = Complex64::cis(LOOP_STEPS as f64);
                let expected = [(0..2 * len, moved(&complex[..len], width, [0, LOOP_STEPS], turn))];
                let seconds = Timing { median, min, max };
                checked(record, plan.describe(), seconds, error(output, &expected)?, LOOP_STEPS)
            }
        })
    }
}

pub fn widened(value: Complex32) -> Complex64 {
    Complex64::new(value.re.into(), value.im.into())
}

/// An image rolled down and to the right and multiplied by `factor`, as pairs of numbers.
fn moved(
    image: &[Complex32],
    width: usize,
    [down, right]: [usize; 2],
    factor: Complex64,
) -> Vec<f64> {
    let height = image.len() / width;
    let source = |at: usize| {
        let (row, column) = (at / width + height - down % height, at % width + width - right);
        widened(image[row % height * width + column % width]) * factor
    };
    (0..image.len()).map(source).flat_map(|value| [value.re, value.im]).collect()
}

fn magnitudes(samples: &[f32]) -> Vec<f64> {
    let spectrum = transformed(samples.iter().map(|&x| f64::from(x).into()), samples.len());
    spectrum[..=samples.len() / 2].iter().map(|value| value.norm()).collect()
}

/// The relative L2 error over some parts of the output.
pub fn error(
    output: &Buffer<f32>,
    expected: &[(Range<usize>, Vec<f64>)],
) -> clspectra::Result<f64> {
    let (mut difference, mut size) = (0.0, 0.0);
    for (place, values) in expected {
        for (actual, value) in output.view(place.clone())?.to_vec()?.into_iter().zip(values) {
            difference += (f64::from(actual) - value).powi(2);
            size += value.powi(2);
        }
    }
    Ok((difference / size).sqrt())
}

pub fn checked(
    record: Record,
    plan: Description,
    seconds: Timing,
    error: f64,
    steps: usize,
) -> Record {
    let record = record.timed(seconds).described(&plan);
    record.with_error(error, ERROR_BOUND * steps as f64)
}
