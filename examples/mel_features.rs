//! The mel spectrogram of a recording, and its cepstral coefficients, as speech recognisers take them.

#![forbid(unsafe_code)]

use std::f64::consts::{PI, TAU};

use anyhow::{Result, ensure};
use clspectra::{Complex64, DctKind, Device, Pipeline, Window};

const RATE: f64 = 16_000.0;
const FRAME: usize = 400;
const HOP: usize = 160;
const BANDS: usize = 80;
const COEFFICIENTS: usize = 13;

/// A triangle for each band, with a weight for each bin. Their tops are evenly spaced in mels.
fn mel_bands() -> Vec<Vec<f64>> {
    let growth = (1.0 + RATE / 2.0 / 700.0).powf(1.0 / (BANDS + 1) as f64);
    let band = |number: i32| {
        let [low, top, high] = [0, 1, 2].map(|next| 700.0 * (growth.powi(number + next) - 1.0));
        let weight = |hertz: f64| ((hertz - low) / (top - low)).min((high - hertz) / (high - top));
        (0..=FRAME / 2).map(|bin| weight(bin as f64 * RATE / FRAME as f64).max(0.0)).collect()
    };
    (0..BANDS as i32).map(band).collect()
}

/// The decibels of each band, and then the coefficients.
fn features_on_the_host(frame: &[i16], bands: &[Vec<f64>]) -> Vec<f64> {
    let angle = |n: usize| TAU * n as f64 / FRAME as f64;
    let sample = |n: usize| f64::from(frame[n]) / 32768.0 * (0.5 - 0.5 * angle(n).cos());
    let bin = |k| (0..FRAME).map(|n| sample(n) * Complex64::cis(-angle(k * n))).sum::<Complex64>();
    let powers = Vec::from_iter((0..=FRAME / 2).map(|k| bin(k).norm_sqr()));
    let power = |band: &Vec<f64>| band.iter().zip(&powers).map(|(w, power)| w * power).sum::<f64>();
    let mels = Vec::from_iter(bands.iter().map(|band| (10.0 * power(band).log10()).max(-100.0)));
    let wave = |k: usize, n: usize| 2.0 * (PI * k as f64 * (n as f64 + 0.5) / BANDS as f64).cos();
    let cepstrum = (0..COEFFICIENTS).map(|k| (0..BANDS).map(|n| mels[n] * wave(k, n)).sum());
    mels.iter().copied().chain(cepstrum).collect()
}

fn main() -> Result<()> {
    // A rising whistle in noise.
    let mut rng = fastrand::Rng::with_seed(1);
    let whistle = |at: i32| (8000.0 * (1e-4 * f64::from(at * at)).sin()) as i16;
    let recording = Vec::from_iter((0..8000).map(|at| whistle(at) + rng.i16(-999..=999)));

    let bands = mel_bands();
    let frames = Pipeline::<f32>::builder([FRAME]).input::<i16>().hop(HOP).scale(1.0 / 32768.0);
    let powers = frames.window(Window::Hann).forward_real().power();
    let mels = powers.multiply_matrix(0, &bands).power_decibels(-100.0).save("mels");
    let cepstrum = mels.forward_dct(DctKind::Dct2).crop(0, 0..COEFFICIENTS).save("cepstrum");
    let pipeline = cepstrum.load("mels").append(0, "cepstrum").build(&Device::best()?)?;

    let mut features = vec![0.0_f32; pipeline.output_len(recording.len())?];
    pipeline.run_host(&recording, &mut features)?;

    let frames = recording.windows(FRAME).step_by(HOP);
    let expected = Vec::from_iter(frames.flat_map(|frame| features_on_the_host(frame, &bands)));
    let errors = features.iter().zip(&expected).map(|(&found, it)| (f64::from(found) - it).abs());
    let worst = errors.max_by(f64::total_cmp).unwrap_or(f64::NAN);
    let (each, count) = (BANDS + COEFFICIENTS, features.len() / (BANDS + COEFFICIENTS));
    println!("{count} frames of {each} features, within {worst:.1e} of the host's");
    ensure!(features.len() == expected.len() && worst < 0.01, "the host gives other features");
    Ok(())
}
