//! Whole programs, each with many kinds of step, against their definitions in f64.

use clspectra::{Complex32, Complex64, Device, Operand, Pipeline, Result};

use super::pipelines::run_real;
use super::transforms::{batch, bound, complex_noise, narrow, widen};
use super::{Case, Outcome, Verdict, noise};
use crate::bench::signal_reference::{Bank, Frames};

const FRAMES: Frames = Frames { len: 64, hop: 24 };

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("signal", "spectral gate on i16", gate),
        Case::new("signal", "mel bands", mel_bands),
        Case::new("signal", "polyphase correlator", correlator),
        Case::new("reduction", "along axes, refined peak", refined_peak),
    ]
}

/// Whole frames of noise, in the range of an i16.
fn recording(device: &Device) -> Vec<f32> {
    let samples = noise((batch(device, FRAMES.len) - 1) * FRAMES.hop + FRAMES.len, 13);
    samples.into_iter().map(|x| (x * 60_000.0).round() as f32).collect()
}

fn complex(values: impl IntoIterator<Item = f64>) -> Vec<Complex64> {
    values.into_iter().map(Complex64::from).collect()
}

/// The threshold comes first, where no rounding can move a sample across it. The loudest results
/// meet the clamp on one side and the type's limit on the other.
fn gate(device: &Device) -> Result<Outcome> {
    let (quiet, typical, least) = (3000.5, 50_000.0, -25_000.0);
    let gains = [0.25_f32, 1.0, 0.5, 1.5];
    let frames = Pipeline::<f32>::builder([FRAMES.len]).input::<f32>().hop(FRAMES.hop);
    let spectra = frames.threshold(quiet.into()).window(Frames::WINDOW).forward_real();
    let levels = spectra.save("bins").magnitude().scale(1.0 / typical);
    let gated = levels.look_up(&device.upload(&gains)?).multiply("bins").inverse_real();
    let signal = gated.weighted_overlap_add(Frames::WINDOW, FRAMES.hop);
    let plan = signal.clamp(least, f64::INFINITY).output::<i16>().build(device)?;
    let mut samples = recording(device);
    let mut output = vec![0_i16; samples.len()];
    plan.run_host(&samples, &mut output)?;

    samples.iter_mut().filter(|x| x.abs() < quiet).for_each(|x| *x = 0.0);
    let filtered = FRAMES.filtered(&samples, |_, magnitude| {
        let level = (magnitude / typical).min((gains.len() - 1) as f64);
        let [low, high] = [level.floor(), level.ceil()].map(|at| f64::from(gains[at as usize]));
        low + (high - low) * level.fract()
    });
    let expected = complex(filtered.into_iter().map(|x| x.clamp(least, i16::MAX.into())));
    let power = expected.iter().map(Complex64::norm_sqr).sum::<f64>() / expected.len() as f64;
    // As a root mean square, rounding to the nearest errs by 0.29, and cutting off by 0.58.
    let bound = 0.33 / power.sqrt();
    let found = complex(output.into_iter().map(f64::from));
    Ok(Verdict::within(bound, &found, &expected).on(&plan.describe()))
}

fn mel_bands(device: &Device) -> Result<Outcome> {
    let (samples, bands) = (recording(device), FRAMES.mel_bands(10));
    let plan = FRAMES.spectrogram().multiply_matrix(0, &bands).build(device)?;
    let (found, expected) = (run_real(&plan, &samples)?, FRAMES.band_powers(&samples, &bands));
    Ok(Verdict::within(bound::<f32>(FRAMES.len, 2), &found, &complex(expected))
        .on(&plan.describe()))
}

fn correlator(device: &Device) -> Result<Outcome> {
    let (bank @ Bank { taps, channels }, antennas) = (Bank { taps: 4, channels: 16 }, 2);
    let row = channels * antennas;
    let samples = complex_noise((batch(device, row) + taps - 1) * row, 14);
    let prototype = Operand::shaped(&device.upload(&bank.prototype())?, [taps, channels, 1]);
    let frames = Pipeline::<f32>::builder([taps, channels, antennas]).hop(1);
    let spectra = frames.multiply(prototype).sum_along([0]).axes([1]).forward();
    let plan = spectra.cross_products(2).build(device)?;
    let mut output = vec![Complex32::ZERO; plan.output_len(samples.len())?];
    plan.run_host(&narrow::<f32>(&samples), &mut output)?;

    let own = |antenna| Vec::from_iter(samples.iter().skip(antenna).step_by(antennas).copied());
    let spectra = Vec::from_iter((0..antennas).map(|antenna| bank.spectra(&own(antenna))));
    let mut expected = Vec::new();
    for at in 0..spectra[0].len() {
        for first in &spectra {
            expected.extend(spectra.iter().map(|second| first[at] * second[at].conj()));
        }
    }
    Ok(Verdict::within(bound::<f32>(channels, 2), &widen(&output), &expected).on(&plan.describe()))
}

/// Each item has a column whose phases are all 0, so that no rounding can choose another peak.
fn refined_peak(device: &Device) -> Result<Outcome> {
    let shape @ [planes, rows, columns] = [2, 20, 5];
    let points = planes * rows * columns;
    let mut values = complex_noise(points * batch(device, points), 15);
    for (item, peak) in values.chunks_mut(points).zip((0..columns).cycle()) {
        item[peak..].iter_mut().step_by(columns).for_each(|z| *z = z.re.abs().into());
        item[0] = Complex64::ZERO;
    }
    let cosines = Pipeline::<f32>::builder(shape).unit_phase().real_part();
    let plan = cosines.mean_along([1]).max_along([0]).refined_peak([2]).build(device)?;
    let found = run_real(&plan, &narrow::<f32>(&values))?;

    let cosine = |z: &Complex64| z.re / z.norm().max(f64::MIN_POSITIVE);
    let refined = |(item, peak): (&[Complex64], usize)| {
        let height = |column: usize| {
            let sum =
                |plane: &[Complex64]| plane[column..].iter().step_by(columns).map(cosine).sum();
            item.chunks(rows * columns).map(sum).fold(f64::MIN, f64::max) / rows as f64
        };
        if peak == 0 || peak == columns - 1 {
            return [peak as f64, height(peak)];
        }
        let [before, top, after] = [peak - 1, peak, peak + 1].map(height);
        let offset = (after - before) / (2.0 * (2.0 * top - before - after));
        [peak as f64 + offset, top + (after - before) * offset / 4.0]
    };
    let expected = complex(values.chunks(points).zip((0..columns).cycle()).flat_map(refined));
    Ok(Verdict::within(bound::<f32>(rows, 1), &found, &expected).on(&plan.describe()))
}
