//! Transforms on an OpenCL device if the machine has one, and with RustFFT if not.
//!
//! The feature `dynamic-loading` lets it start where not even the OpenCL loader is installed.

use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use clspectra::{Complex32, Device, ErrorKind, Fft};

const LEN: usize = 1024;
const SIGNALS: usize = 16;

fn main() -> Result<()> {
    // Signal 3 makes three turns, so its spectrum has one peak, at frequency 3.
    let tone = |turns| (0..LEN).map(move |n| (turns * n % LEN) as f32 / LEN as f32);
    let signals: Vec<_> = (0..SIGNALS).flat_map(tone).map(|at| Complex32::cis(TAU * at)).collect();

    let mut spectra = signals.clone();
    match Device::best() {
        Ok(device) => {
            Fft::<f32>::builder([LEN]).build(&device)?.forward_host(&signals, &mut spectra)?;
            println!("transformed on {}", device.info().name());
        }
        Err(error) if error.kind() == ErrorKind::NoDriver => {
            rustfft::FftPlanner::new().plan_fft_forward(LEN).process(&mut spectra);
            println!("transformed with RustFFT, because {error}");
        }
        Err(error) => return Err(error.into()),
    }

    for (turns, spectrum) in spectra.chunks(LEN).enumerate() {
        for (frequency, value) in spectrum.iter().enumerate() {
            let expected = if frequency == turns { 1.0 } else { 0.0 };
            let error = (value / LEN as f32 - expected).norm();
            ensure!(error < 1e-5, "{value} at frequency {frequency} of signal {turns}");
        }
    }
    Ok(())
}
