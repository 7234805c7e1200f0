//! Takes the hiss out of a recording as it arrives, by turning down the quiet bins of each frame.

#![forbid(unsafe_code)]

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use clspectra::{Complex64, Device, Pipeline, Window};
use rustfft::FftPlannerScalar;

const FRAME: usize = 512;
const HOP: usize = 128;
const SAMPLES: usize = 300 * HOP;
/// About the magnitude that the hiss has in a bin.
const HISS: f64 = 4000.0;
/// For a bin that is 0, 1, 2, 3 and 4 or more times as loud as the hiss.
const GAINS: [f32; 5] = [0.05, 0.05, 0.05, 0.5, 1.0];

/// A note that fades in and out. A frame of silence at each end lets whole windows cover the rest.
fn melody(at: usize) -> f64 {
    let time = at.saturating_sub(FRAME).min(SAMPLES - 2 * FRAME) as f64;
    4000.0 * (1.0 - (TAU * time / (SAMPLES - 2 * FRAME) as f64).cos()) * (0.21 * time).sin()
}

fn gate_on_the_host(recording: &[i16]) -> Vec<f64> {
    let mut planner = FftPlannerScalar::new();
    let hann = |n: usize| 0.5 - 0.5 * (TAU * n as f64 / FRAME as f64).cos();
    let mut sums = vec![[0.0; 2]; recording.len()];
    for (number, frame) in recording.windows(FRAME).step_by(HOP).enumerate() {
        let mut bins =
            Vec::from_iter((0..FRAME).map(|n| Complex64::from(hann(n) * frame[n] as f64)));
        planner.plan_fft_forward(FRAME).process(&mut bins);
        for bin in &mut bins {
            let level = (bin.norm() / HISS).min(4.0);
            let [low, high] = [level.floor(), level.ceil()].map(|at| f64::from(GAINS[at as usize]));
            *bin *= (low + (high - low) * level.fract()) / FRAME as f64;
        }
        planner.plan_fft_inverse(FRAME).process(&mut bins);
        for (n, [sum, weight]) in sums[number * HOP..][..FRAME].iter_mut().enumerate() {
            *sum += hann(n) * bins[n].re;
            *weight += hann(n).powi(2);
        }
    }
    sums.iter().map(|[sum, weight]| sum / weight.max(1e-10)).collect()
}

fn noise_level(samples: &[i16]) -> f64 {
    let squares = samples.iter().enumerate().map(|(at, &x)| (f64::from(x) - melody(at)).powi(2));
    (squares.sum::<f64>() / samples.len() as f64).sqrt()
}

fn main() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut recording = vec![0_i16; SAMPLES];
    (FRAME..SAMPLES - FRAME).for_each(|at| recording[at] = melody(at) as i16 + rng.i16(-500..=500));

    let device = Device::best()?;
    let gains = device.upload(&GAINS)?;
    let frames = Pipeline::<f32>::builder([FRAME]).input::<i16>().hop(HOP).window(Window::Hann);
    let levels = frames.forward_real().save("bins").magnitude().scale(1.0 / HISS);
    let gated = levels.look_up(&gains).multiply("bins").inverse_real();
    let gate = gated.weighted_overlap_add(Window::Hann, HOP).output::<i16>().build(&device)?;

    let (mut stream, mut clean) = (gate.stream()?, Vec::new());
    for block in recording.chunks(1000) {
        clean.extend(stream.push_host::<i16, i16>(block)?);
    }
    clean.extend(stream.flush_host::<i16>()?);

    let (before, after) = (noise_level(&recording), noise_level(&clean));
    println!("the hiss fell from {before:.0} to {after:.0}");
    ensure!(clean.len() == SAMPLES && after < before / 4.0, "the gate does too little");
    let mut pairs = clean.iter().zip(gate_on_the_host(&recording));
    ensure!(pairs.all(|(&x, y)| (f64::from(x) - y).abs() < 0.51), "the host gives other samples");
    Ok(())
}
