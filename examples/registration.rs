//! Finds how far each image of a film has drifted, to a small part of a pixel, by phase correlation.

#![forbid(unsafe_code)]

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use clspectra::{Complex32, Device, Operand, Pipeline, RealFft};

const ROWS: usize = 96;
const COLUMNS: usize = 128;
const DRIFTS: [[f64; 2]; 4] = [[0.0, 0.0], [-0.3, 0.45], [12.8, -7.25], [-40.1, 55.6]];
/// In pixels, of the peak that the correlation is smoothed to.
const PEAK_WIDTH: f64 = 2.0;

/// The shortest way from 0 to `position` on an axis that wraps around.
fn signed(position: f64, len: usize) -> f64 {
    position - len as f64 * (position / len as f64).round()
}

/// The same stars in each image, moved down and to the right.
fn stars([down, right]: [f64; 2]) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(1);
    let places = [(); 60].map(|()| [rng.f64() * ROWS as f64, rng.f64() * COLUMNS as f64]);
    let pixel = |at: usize| {
        let (y, x) = ((at / COLUMNS) as f64 - down, (at % COLUMNS) as f64 - right);
        let distances = places.map(|[v, u]| signed(y - v, ROWS).hypot(signed(x - u, COLUMNS)));
        distances.iter().map(|distance| (-distance * distance / 3.0).exp()).sum::<f64>() as f32
    };
    (0..ROWS * COLUMNS).map(pixel).collect()
}

/// The first `count` frequencies of a Gaussian on an axis of `len`.
fn smoothing(count: usize, len: usize) -> Vec<f32> {
    let angle = |k: usize| PI * PEAK_WIDTH * signed(k as f64, len) / len as f64;
    (0..count).map(|k| (-2.0 * angle(k).powi(2)).exp() as f32).collect()
}

fn main() -> Result<()> {
    let device = Device::best()?;
    let fft = RealFft::<f32>::builder([ROWS, COLUMNS]).forward_only().build(&device)?;
    let mut reference = device.zeros::<Complex32>(fft.spectrum_len())?;
    fft.forward(&device.upload(&stars([0.0; 2]))?, &mut reference)?;
    let column = device.upload(&smoothing(ROWS, ROWS))?;
    let row = device.upload(&smoothing(COLUMNS / 2 + 1, COLUMNS))?;

    // The logarithm of a Gaussian is a parabola, which is what `refined_peak` fits.
    let spectrum = Pipeline::<f32>::builder([ROWS, COLUMNS]).input::<f32>().forward_real();
    let phases = spectrum.multiply_conjugate(&reference).unit_phase();
    let correlation =
        phases.multiply(&row).multiply(Operand::shaped(&column, [ROWS, 1])).inverse_real();
    let registration = correlation.decibels(-200.0).refined_peak([0, 1]).build(&device)?;

    let mut peaks = [[0.0_f32; 3]; DRIFTS.len()];
    registration.run_host(&DRIFTS.map(stars).concat(), peaks.as_flattened_mut())?;
    for ([y, x, _height], [down, right]) in peaks.into_iter().zip(DRIFTS) {
        let (y, x) = (signed(y.into(), ROWS), signed(x.into(), COLUMNS));
        println!("moved by ({down:6.2}, {right:6.2}), found at ({y:8.4}, {x:8.4})");
        ensure!((y - down).hypot(x - right) < 0.002, "that is too far off");
    }
    Ok(())
}
