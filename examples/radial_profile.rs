//! Finds the mean intensity of each ring in frames of a diffraction pattern.
//!
//! The geometry is binned once, into a label for each pixel. Every frame is then only summed.

use anyhow::{Context, Result, ensure};
use clspectra::{Device, Histogram, Moments};

const SIDE: usize = 256;
const RINGS: usize = 120;
const FRAMES: usize = 8;

fn ring_of(pixel: usize) -> u16 {
    ((pixel % SIDE) as f32 - 130.5).hypot((pixel / SIDE) as f32 - 125.0) as u16
}

/// It falls by thirty decades from the centre outwards, and has a peak that moves with the frame.
fn intensity(frame: usize, ring: usize) -> f64 {
    10_f64.powf(15.0 - ring as f64 / 4.0) * if ring == 40 + 5 * frame { 50.0 } else { 1.0 }
}

fn main() -> Result<()> {
    let labels = Vec::from_iter((0..SIDE * SIDE).map(ring_of));
    // The arm of the beam stop hides some pixels, which read as NaN.
    let is_seen = |pixel: usize| !(123..128).contains(&(pixel / SIDE)) || pixel % SIDE > 128;
    let mask = Vec::from_iter((0..SIDE * SIDE).map(|pixel| u8::from(is_seen(pixel))));
    let mut random = fastrand::Rng::with_seed(1);
    let frames = Vec::from_iter((0..FRAMES * SIDE * SIDE).map(|at| {
        let (frame, pixel) = (at / labels.len(), at % labels.len());
        let noisy = intensity(frame, labels[pixel].into()) * (0.9 + 0.2 * random.f64());
        if is_seen(pixel) { noisy as f32 } else { f32::NAN }
    }));

    let device = Device::best()?;
    let rings = Histogram::builder().labels(RINGS).image(SIDE, SIDE).build(&device)?;
    let plan = rings.with_mask(&device.upload(&mask)?)?.weighted(Moments::Variance)?;
    let profiles = plan.sum(&device.upload(&labels)?, &frames)?.read()?;

    for (frame, profile) in profiles.iter().enumerate() {
        let (means, variances) = profile.means().zip(profile.variances()).context("no moments")?;
        for (ring, mean) in means.iter().enumerate() {
            let is_near = (mean / intensity(frame, ring) - 1.0).abs() < 0.1;
            ensure!(is_near, "ring {ring} of frame {frame} has the mean {mean:e}");
        }
        let peak = (1..RINGS).find(|&ring| means[ring] > means[ring - 1]).context("no peak")?;
        let scatter = variances[peak].sqrt() / means[peak];
        println!(
            "frame {frame}: a peak of {:.3e} in ring {peak}, with a scatter of {scatter:.3}",
            means[peak]
        );
        ensure!(peak == 40 + 5 * frame, "the peak is in the wrong ring");
        // Even noise of width 0.2 has a standard deviation of 0.2 / sqrt(12).
        ensure!((scatter - 0.0577).abs() < 0.01, "the scatter is not that of the noise");
    }
    ensure!(profiles.len() == FRAMES, "a frame has no profile");
    Ok(())
}
