//! The magnitude spectrum of 1024 samples, as plain floats.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use clspectra::{Device, Pipeline};

const LEN: usize = 1024;
/// Frequencies, in cycles over the whole signal, and amplitudes.
const TONES: [(usize, f32); 2] = [(50, 1.0), (120, 0.25)];

fn main() -> Result<()> {
    let tone = |n: usize, (cycles, amplitude)| {
        amplitude * (TAU * (n * cycles % LEN) as f32 / LEN as f32).sin()
    };
    let samples: Vec<f32> = (0..LEN).map(|n| TONES.into_iter().map(|t| tone(n, t)).sum()).collect();

    let device = Device::best()?;
    let steps = Pipeline::<f32>::builder([LEN]).input::<f32>().forward_real().magnitude();
    let spectrum = steps.scale(2.0 / LEN as f64).build(&device)?;
    let mut amplitudes = vec![0.0_f32; spectrum.output_len(LEN)?];
    spectrum.run_host(&samples, &mut amplitudes)?;

    for (frequency, &amplitude) in amplitudes.iter().enumerate() {
        let expected = TONES.iter().find(|tone| tone.0 == frequency).map_or(0.0, |tone| tone.1);
        ensure!((amplitude - expected).abs() < 1e-5, "{amplitude} at frequency {frequency}");
        if amplitude > 0.01 {
            println!("frequency {frequency:3}: amplitude {amplitude:.3}");
        }
    }
    Ok(())
}
