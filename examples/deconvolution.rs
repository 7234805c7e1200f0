//! Richardson and Lucy's deconvolution of a microscope's stack of images.

#![forbid(unsafe_code)]

use anyhow::{Result, ensure};
use clspectra::{Complex32, Convolution, ConvolutionMode, Device, Pipeline, RealFft};

const SHAPE: [usize; 3] = [16, 32, 32];
const LEN: usize = SHAPE[0] * SHAPE[1] * SHAPE[2];
const ITERATIONS: u64 = 200;

/// A Gaussian around `centre` that sums to 1. The stack wraps around.
fn blob(centre: [usize; 3], widths: [f32; 3]) -> Vec<f32> {
    let value = |at: usize| {
        let index = [at / (SHAPE[1] * SHAPE[2]), at / SHAPE[2] % SHAPE[1], at % SHAPE[2]];
        let square = |axis: usize| {
            let distance = index[axis].abs_diff(centre[axis]);
            (distance.min(SHAPE[axis] - distance) as f32 / widths[axis]).powi(2)
        };
        (-0.5 * (0..3).map(square).sum::<f32>()).exp()
    };
    let total: f32 = (0..LEN).map(value).sum();
    (0..LEN).map(|at| value(at) / total).collect()
}

fn distance(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
}

fn main() -> Result<()> {
    let device = Device::best()?;

    // Three beads on a faint background, and what a microscope makes of them.
    let beads = [[5, 10, 10], [8, 10, 15], [11, 22, 20]].map(|centre| blob(centre, [0.9; 3]));
    let truth: Vec<f32> =
        (0..LEN).map(|at| 0.1 + 1000.0 * beads.iter().map(|b| b[at]).sum::<f32>()).collect();
    let spread = device.upload(&blob([0; 3], [2.0, 1.3, 1.3]))?;
    let microscope = Convolution::<f32>::builder(SHAPE, SHAPE).mode(ConvolutionMode::Circular);
    let mut observed = device.zeros::<f32>(LEN)?;
    microscope.build(&device, &spread)?.run(&device.upload(&truth)?, &mut observed)?;

    let fft = RealFft::<f32>::builder(SHAPE).forward_only().build(&device)?;
    let mut transfer = device.zeros::<Complex32>(fft.spectrum_len())?;
    fft.forward(&spread, &mut transfer)?;

    // estimate *= correlate(observed / convolve(estimate, spread), spread)
    let estimate = Pipeline::<f32>::builder(SHAPE).input::<f32>().save("estimate");
    let blurred = estimate.forward_real().multiply(&transfer).inverse_real().save("blurred");
    let ratio = blurred.load(&observed).divide("blurred");
    let correction = ratio.forward_real().multiply_conjugate(&transfer).inverse_real();
    let deconvolution = correction.multiply("estimate").repeat(ITERATIONS).build(&device)?;
    let mut restored = device.zeros::<f32>(LEN)?;
    deconvolution.run(&observed, &mut restored)?;

    let (observed, restored) = (observed.to_vec()?, restored.to_vec()?);
    let (before, after) = (distance(&observed, &truth), distance(&restored, &truth));
    println!(
        "{ITERATIONS} iterations took the distance from the truth from {before:.1} to {after:.1}"
    );
    ensure!(after < before / 5.0, "the stack is hardly sharper");
    let light = |stack: &[f32]| stack.iter().map(|&x| f64::from(x)).sum::<f64>();
    ensure!((light(&restored) / light(&observed) - 1.0).abs() < 1e-4, "the method keeps all light");
    Ok(())
}
