//! Takes a whistle out of ten seconds of sound with a low-pass filter.

use std::f64::consts::{PI, TAU};

use anyhow::{Result, ensure};
use clspectra::{Convolution, ConvolutionMode, Device};

const RATE: f64 = 48_000.0;
const LEN: usize = 480_000;
const TAPS: usize = 201;
const CUTOFF: f64 = 3_000.0;

fn tone(hertz: f64, n: usize) -> f32 {
    (TAU * hertz * n as f64 / RATE).sin() as f32
}

/// The ideal filter's response under a Blackman window.
fn tap(n: usize) -> f32 {
    let time = n as f64 - (TAPS / 2) as f64;
    let ideal = if time == 0.0 {
        2.0 * CUTOFF / RATE
    } else {
        (TAU * CUTOFF / RATE * time).sin() / (PI * time)
    };
    let angle = TAU * time / (TAPS - 1) as f64;
    (ideal * (0.42 + 0.5 * angle.cos() + 0.08 * (2.0 * angle).cos())) as f32
}

fn main() -> Result<()> {
    let sound: Vec<f32> = (0..LEN).map(|n| tone(440.0, n) + tone(9_000.0, n)).collect();

    let device = Device::best()?;
    let taps = device.upload(&(0..TAPS).map(tap).collect::<Vec<_>>())?;
    let builder = Convolution::<f32>::builder([LEN], [TAPS]).mode(ConvolutionMode::Same);
    let mut filtered = vec![0.0; LEN];
    builder.build(&device, &taps)?.run_host(&sound, &mut filtered)?;

    // Near the ends, the filter also meets the silence beyond the sound.
    let errors = (TAPS..LEN - TAPS).map(|n| (filtered[n] - tone(440.0, n)).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("the result is within {worst:.1e} of the 440 Hz tone alone");
    ensure!(worst < 1e-4, "the whistle is still there");
    Ok(())
}
