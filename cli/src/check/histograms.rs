//! Histograms, against a plain count.

use clspectra::{
    Countable, Counts, Device, Histogram, HistogramBuilder, Moments, Pixels, Result, Scalar,
};

use super::transforms::batch;
use super::{Case, Outcome, Verdict, noise};

pub fn cases() -> Vec<Case> {
    let case = |name, run: fn(&Device) -> Result<Outcome>| Case::new("histogram", name, run);
    vec![
        case("u8", |device| plain(device, Histogram::builder(), byte)),
        case("each channel of RGBA", |device| {
            plain(device, Histogram::per_channel(Pixels::Rgba8), byte)
        }),
        case("u16 in 65536 bins", |device| {
            plain(device, Histogram::builder().bins(1 << 16), |x| ((x + 0.5) * 65536.0) as u16)
        }),
        case("i32 in 2^21 bins", |device| {
            plain(device, Histogram::builder().bins(1 << 21), |x| (x.powi(9) * 2e12) as i32)
        }),
        case("f64 in uneven bins", |device| {
            let edges: Vec<f64> = (-40..=40).map(|k| (f64::from(k) / 60.0).powi(3)).collect();
            plain(device, Histogram::builder().edges(edges), |x| x)
        }),
        case("f32 in its own range", fitted),
        case("brightness with a mask", brightness),
        case("f32 along two axes", joint),
        case("f32 weights", |device| weighted::<f32>(device, Moments::Sum)),
        case("f64 weights and squares", |device| weighted::<f64>(device, Moments::Variance)),
        case("equalisation", equalised),
    ]
}

pub(super) fn byte(noise: f64) -> u8 {
    ((noise + 0.5) * 256.0) as u8
}

fn samples<T>(device: &Device, convert: fn(f64) -> T) -> Vec<T> {
    noise(4 * batch(device, 4) + 10_000, 2).into_iter().map(convert).collect()
}

/// Below the range, in each bin, and above it.
fn slots(counts: &Counts) -> Vec<u64> {
    [&[counts.below()], counts.bins(), &[counts.above()]].concat()
}

fn host_slots(values: impl Iterator<Item = f64>, edges: &[f64]) -> Vec<u64> {
    let mut slots = vec![0; edges.len() + 1];
    for value in values {
        let is_top = Some(&value) == edges.last();
        slots[edges.partition_point(|&edge| edge <= value) - usize::from(is_top)] += 1;
    }
    slots
}

fn compare<T: Countable + Into<f64>>(
    device: &Device,
    plan: &Histogram<T>,
    samples: &[T],
) -> Result<Outcome> {
    let counts = plan.count(&device.upload(samples)?)?.read()?;
    let channels = counts.len();
    let channel = |first| samples[first..].iter().step_by(channels).map(|&sample| sample.into());
    let expected = (0..channels).map(|first| host_slots(channel(first), plan.edges()));
    let found: Vec<_> = counts.iter().map(slots).collect();
    Ok(Verdict::equal(found, expected.collect()).on(&plan.describe()))
}

fn plain<T: Countable + Into<f64>>(
    device: &Device,
    builder: HistogramBuilder<T>,
    convert: fn(f64) -> T,
) -> Result<Outcome> {
    compare(device, &builder.build(device)?, &samples(device, convert))
}

fn fitted(device: &Device) -> Result<Outcome> {
    let samples = samples(device, |x| 3.0 * x as f32);
    let plan =
        Histogram::builder().bins(1000).range(-1.5, 1.5).build(device)?.fit_host(&samples)?;
    let ends = [f32::min, f32::max].map(|end| samples.iter().copied().reduce(end).map(f64::from));
    if ends != [plan.edges().first().copied(), plan.edges().last().copied()] {
        return Ok(Verdict::Unequal.on(&plan.describe()));
    }
    compare(device, &plan, &samples)
}

fn brightness(device: &Device) -> Result<Outcome> {
    let (width, height) = (101, 37);
    let images = batch(device, width * height);
    let pixels: Vec<u8> = noise(3 * width * height * images, 3).into_iter().map(byte).collect();
    let mask: Vec<u8> = noise(width * height, 4).into_iter().map(|x| u8::from(x > -0.2)).collect();
    let plan = Histogram::luma(Pixels::Rgb8).image(width, height).build(device)?;
    let plan = plan.with_mask(&device.upload(&mask)?)?;
    let counts = plan.count_host(&pixels)?;

    let luma = |rgb: &[u8]| {
        let weighted =
            rgb.iter().zip([19595, 38470, 7471]).map(|(&x, weight)| u32::from(x) * weight);
        f64::from((weighted.sum::<u32>() + 32768) >> 16)
    };
    let expected = pixels.chunks(3 * mask.len()).map(|image| {
        let shown = image.chunks(3).zip(&mask).filter(|(_, shown)| **shown != 0);
        host_slots(shown.map(|(rgb, _)| luma(rgb)), plan.edges())
    });
    let found: Vec<_> = counts.iter().map(slots).collect();
    Ok(Verdict::equal(found, expected.collect()).on(&plan.describe()))
}

fn joint(device: &Device) -> Result<Outcome> {
    let x = samples(device, |x| x as f32 + 0.5);
    let y = Vec::from_iter(x.iter().rev().copied());
    let plan = Histogram::builder().bins(64).next_axis().bins(32).build(device)?;
    let mut expected = vec![0; 64 * 32];
    x.iter()
        .zip(&y)
        .for_each(|(x, y)| expected[(x * 64.0) as usize * 32 + (y * 32.0) as usize] += 1);
    let counts = plan.count_joint([&x, &y])?.read()?;
    Ok(Verdict::equal(counts[0].bins(), &expected).on(&plan.describe()))
}

/// The bins span 60 decades. Each one's weights have so few bits that the host adds them exactly.
fn weighted<W: Scalar + From<f32>>(device: &Device, moments: Moments) -> Result<Outcome> {
    let labels = samples(device, |x| byte(x) / 2);
    let weight =
        |(&label, x): (&u8, f64)| (x * 4096.0).round() * 2f64.powi(i32::from(label) * 8 / 5 - 110);
    let weights = Vec::from_iter(labels.iter().zip(noise(labels.len(), 5)).map(weight));
    let (mut sums, mut squares) = (vec![0.0; 128], vec![0.0; 128]);
    for (&label, weight) in labels.iter().zip(&weights) {
        sums[usize::from(label)] += weight;
        squares[usize::from(label)] += weight * weight;
    }
    let plan = Histogram::builder().labels(128).build(device)?.weighted::<W>(moments)?;
    let weights = Vec::from_iter(weights.iter().map(|&weight| (weight as f32).into()));
    let found = &plan.sum(&labels, &weights)?.read()?[0];
    let expected = (&sums[..], (moments == Moments::Variance).then_some(&squares[..]));
    Ok(Verdict::equal((found.bins(), found.squares()), expected).on(&plan.describe()))
}

fn equalised(device: &Device) -> Result<Outcome> {
    let samples = samples(device, |x| byte(x * x));
    let (input, mut output) = (device.upload(&samples)?, device.zeros::<u8>(samples.len())?);
    let plan = Histogram::builder().build(device)?;
    let counts = plan.count(&input)?;
    plan.equalize(&input, &counts, &mut output)?;
    let (running, total) = (counts.read()?[0].cumulative(), samples.len() as u64);
    let level = |&sample: &u8| ((running[usize::from(sample)] * 255 + total / 2) / total) as u8;
    Ok(Verdict::equal(output.to_vec()?, samples.iter().map(level).collect()).on(&plan.describe()))
}
