//! Pipelines, reductions and convolution, against the same steps on the host in f64.

use std::f64::consts::TAU;

use clspectra::{
    Complex32, Complex64, Convolution, CustomStep, Device, Pipeline, Result, Window, f16,
};

use super::transforms::{
    batch, bound, complex_noise, halved, narrow, real_noise, real_parts, transformed, widen,
};
use super::{Case, Outcome, Verdict, noise};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("pipeline", "power of i16 frames", spectrogram),
        Case::new("pipeline", "f16 magnitude", magnitude),
        Case::new("pipeline", "custom code", custom),
        Case::new("loop", "c32 64x96, 5 steps", repeated),
        Case::new("convolution", "r32 100 with 29", |device| convolution(device, 100, [1, 1])),
        Case::new("convolution", "r32 5000 by overlap-save", |device| {
            convolution(device, 5000, [1, 1])
        }),
        Case::new("convolution", "r32 100, 2 x 3 filters", |device| {
            convolution(device, 100, [2, 3])
        }),
        // No tile holds so many channels, so a load sums them.
        Case::new("convolution", "r32 900, 2 x 40 filters", |device| {
            convolution(device, 900, [2, 40])
        }),
        Case::new("reduction", "mean of items", mean),
        Case::new("reduction", "maximum of items", maximum),
        Case::new("reduction", "sum of each item", sum),
        Case::new("reduction", "peak of each item", peak),
    ]
}

pub(super) fn run_real(
    pipeline: &Pipeline<f32>,
    input: &[impl clspectra::Element],
) -> Result<Vec<Complex64>> {
    let mut output = vec![0.0_f32; pipeline.output_len(input.len())?];
    pipeline.run_host(input, &mut output)?;
    Ok(output.into_iter().map(|x| f64::from(x).into()).collect())
}

fn spectrogram(device: &Device) -> Result<Outcome> {
    let (len, hop) = (256, 100);
    let samples = noise((batch(device, len) - 1) * hop + len, 5);
    let samples: Vec<i16> = samples.into_iter().map(|x| (x * 60_000.0) as i16).collect();
    let frames = Pipeline::builder([len]).input::<i16>().hop(hop).window(Window::Hann);
    let plan = frames.forward_real().power().build(device)?;
    let found = run_real(&plan, &samples)?;

    let hann = |n: usize| 0.5 - 0.5 * (TAU * n as f64 / len as f64).cos();
    let frames = samples.windows(len).step_by(hop).flat_map(|frame| frame.iter().enumerate());
    let windowed = frames.map(|(n, &x)| (f64::from(x) * hann(n)).into()).collect();
    let spectra = halved(&transformed(windowed, &[len]), len);
    let expected: Vec<Complex64> = spectra.iter().map(|z| z.norm_sqr().into()).collect();
    Ok(Verdict::within(bound::<f32>(len, 2), &found, &expected).on(&plan.describe()))
}

pub(super) fn magnitude_plan(device: &Device) -> Result<Pipeline<f32>> {
    Pipeline::builder([64]).forward().magnitude().output::<f16>().build(device)
}

fn magnitude(device: &Device) -> Result<Outcome> {
    let signal = complex_noise(64 * batch(device, 64), 6);
    let plan = magnitude_plan(device)?;
    let mut output = vec![f16::ZERO; signal.len()];
    plan.run_host(&narrow::<f32>(&signal), &mut output)?;
    let found: Vec<Complex64> = output.iter().map(|x| x.to_f64().into()).collect();
    let expected: Vec<_> = transformed(signal, &[64]).iter().map(|z| z.norm().into()).collect();
    Ok(Verdict::within(f16::EPSILON.to_f64() / 2.0, &found, &expected).on(&plan.describe()))
}

fn custom(device: &Device) -> Result<Outcome> {
    let (len, gain) = (16, 0.75);
    let (signal, weights) = (complex_noise(len * batch(device, len), 11), noise(len, 12));
    let on_device = device.upload(&Vec::from_iter(weights.iter().map(|&weight| weight as f32)))?;
    let step = CustomStep::new("x = x * weights[index[0]] + (cx)(gain * (item % 3), 0);");
    let step = step.scalar("gain", gain).buffer("weights", &on_device);
    // SAFETY: there is a weight for each index.
    let plan = unsafe { Pipeline::<f32>::builder([len]).forward().custom(step) }.build(device)?;
    let mut output = vec![Complex32::ZERO; signal.len()];
    plan.run_host(&narrow::<f32>(&signal), &mut output)?;

    let changed =
        |(at, z): (usize, Complex64)| z * weights[at % len] + gain * (at / len % 3) as f64;
    let expected = Vec::from_iter(transformed(signal, &[len]).into_iter().enumerate().map(changed));
    Ok(Verdict::within(bound::<f32>(len, 2), &widen(&output), &expected).on(&plan.describe()))
}

/// Each step moves the field by one row and two columns, through its spectrum.
fn repeated(device: &Device) -> Result<Outcome> {
    let (shape @ [rows, columns], steps) = ([64, 96], 5);
    let points = rows * columns;
    let mut impulse = vec![Complex64::ZERO; points];
    impulse[columns + 2] = Complex64::ONE;
    let transfer = device.upload(&narrow::<f32>(&transformed(impulse, &shape)))?;
    let step = Pipeline::<f32>::builder(shape).forward().multiply(&transfer).inverse();
    let field = complex_noise(points, 7);
    let mut data = device.upload::<Complex32>(&narrow(&field))?;
    let plan = step.repeat(steps as u64).build(device)?;
    plan.run_in_place(&mut data)?;

    let origin = |i: usize| {
        (i / columns + rows - steps) % rows * columns + (i + columns - 2 * steps) % columns
    };
    let expected: Vec<_> = (0..points).map(|i| field[origin(i)]).collect();
    let bound = bound::<f32>(points, 2 * steps as u32);
    Ok(Verdict::within(bound, &widen(&data.to_vec()?), &expected).on(&plan.describe()))
}

fn convolution(device: &Device, len: usize, [outputs, inputs]: [usize; 2]) -> Result<Outcome> {
    let (taps, item) = (29, inputs * len);
    let signals = real_noise(item * batch(device, item), 8);
    let filters = real_noise(outputs * inputs * taps, 9);
    let on_device = device.upload(&real_parts::<f32>(&filters))?;
    let builder = Convolution::<f32>::builder([len], [taps]).matrix(outputs, inputs);
    let plan = builder.build(device, &on_device)?;
    let mut output = vec![0.0; plan.output_len(signals.len())?];
    plan.run_host(&real_parts(&signals), &mut output)?;

    let mut expected = vec![Complex64::ZERO; signals.len() / item * outputs * (len + taps - 1)];
    let rows = filters.chunks(inputs * taps);
    let pairs = signals.chunks(item).flat_map(|signal| rows.clone().map(move |row| (signal, row)));
    for ((signal, row), result) in pairs.zip(expected.chunks_mut(len + taps - 1)) {
        for (channel, filter) in signal.chunks(len).zip(row.chunks(taps)) {
            for (start, x) in channel.iter().enumerate() {
                result[start..].iter_mut().zip(filter).for_each(|(sum, tap)| *sum += x * tap);
            }
        }
    }
    let found: Vec<Complex64> = output.into_iter().map(|x| f64::from(x).into()).collect();
    Ok(Verdict::within(bound::<f32>(len + taps, 3), &found, &expected).on(&plan.describe()))
}

const REDUCED_LEN: usize = 1500;

/// Positive, so that no sum cancels.
fn to_reduce(device: &Device) -> (clspectra::PipelineBuilder<f32>, Vec<f32>) {
    let values = noise(REDUCED_LEN * batch(device, REDUCED_LEN), 10);
    let builder = Pipeline::builder([REDUCED_LEN]).input::<f32>();
    (builder, values.into_iter().map(|x| (x + 0.5) as f32).collect())
}

fn total<'a>(values: impl Iterator<Item = &'a f32>) -> Complex64 {
    values.map(|&x| f64::from(x)).sum::<f64>().into()
}

fn mean(device: &Device) -> Result<Outcome> {
    let (builder, values) = to_reduce(device);
    let plan = builder.mean_every(usize::MAX).build(device)?;
    let found = run_real(&plan, &values)?;
    let items = (values.len() / REDUCED_LEN) as f64;
    let column = |at: usize| total(values[at..].iter().step_by(REDUCED_LEN)) / items;
    let expected: Vec<_> = (0..REDUCED_LEN).map(column).collect();
    Ok(Verdict::within(bound::<f32>(REDUCED_LEN, 1), &found, &expected).on(&plan.describe()))
}

fn maximum(device: &Device) -> Result<Outcome> {
    let (builder, values) = to_reduce(device);
    let plan = builder.max_every(usize::MAX).build(device)?;
    let found = run_real(&plan, &values)?;
    let column = |at: usize| values[at..].iter().step_by(REDUCED_LEN).copied().fold(0.0, f32::max);
    let expected = (0..REDUCED_LEN).map(|at| f64::from(column(at)).into()).collect();
    Ok(Verdict::equal(found, expected).on(&plan.describe()))
}

fn sum(device: &Device) -> Result<Outcome> {
    let (builder, values) = to_reduce(device);
    let plan = builder.sum().build(device)?;
    let found = run_real(&plan, &values)?;
    let expected: Vec<_> = values.chunks(REDUCED_LEN).map(|item| total(item.iter())).collect();
    Ok(Verdict::within(bound::<f32>(REDUCED_LEN, 1), &found, &expected).on(&plan.describe()))
}

fn peak(device: &Device) -> Result<Outcome> {
    let (builder, values) = to_reduce(device);
    let mut found = vec![0_u64; values.len() / REDUCED_LEN];
    let plan = builder.peak().build(device)?;
    plan.run_host(&values, &mut found)?;
    let first_greatest = |item: &[f32]| {
        (0..item.len()).fold(0, |best, at| if item[at] > item[best] { at } else { best }) as u64
    };
    let expected = values.chunks(REDUCED_LEN).map(first_greatest).collect();
    Ok(Verdict::equal(found, expected).on(&plan.describe()))
}
