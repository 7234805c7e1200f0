//! Gerchberg and Saxton's phase retrieval: finds the phase mask that turns an even beam into a
//! given picture in the far field. Writes three pictures to the folder given, or the current one.

use std::f32::consts::{PI, TAU};
use std::fs::File;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clspectra::{Complex32, CustomStep, Device, Norm, Pipeline};

const SIDE: usize = 128;
const ITERATIONS: u64 = 1000;

/// A ring with a bar through it, with the power of the beam.
fn target() -> Vec<f32> {
    let is_lit = |at: usize| {
        let [y, x] = [at / SIDE, at % SIDE].map(|n| n as f32 / SIDE as f32 - 0.5);
        (0.25..0.33).contains(&x.hypot(y)) || (x.abs() < 0.42 && y.abs() < 0.04)
    };
    let lit = (0..SIDE * SIDE).filter(|&at| is_lit(at)).count();
    (0..SIDE * SIDE)
        .map(|at| if is_lit(at) { SIDE as f32 / (lit as f32).sqrt() } else { 0.0 })
        .collect()
}

fn main() -> Result<()> {
    let folder = std::env::args_os().nth(1).map(PathBuf::from).unwrap_or_default();
    let (device, target) = (Device::best()?, target());

    // In each plane, keep the phase and put back the amplitude that is known there.
    let keep_phase = "x = magnitude(x) > 0 ? x / magnitude(x) : (cx)(1, 0);";
    let plane = || Pipeline::<f32>::builder([SIDE, SIDE]).norm(Norm::Ortho);
    // SAFETY: the code reads no buffer.
    let step = unsafe {
        let far = plane().forward().custom(CustomStep::new(keep_phase));
        far.multiply(&device.upload(&target)?).inverse().custom(CustomStep::new(keep_phase))
    };
    let retrieval = step.repeat(ITERATIONS).build(&device)?;
    let far_field = plane().forward().magnitude().build(&device)?;

    let mut rng = fastrand::Rng::with_seed(1);
    let start: Vec<Complex32> = target.iter().map(|_| Complex32::cis(TAU * rng.f32())).collect();
    let (mut mask, mut picture) = (device.upload(&start)?, device.zeros::<f32>(target.len())?);
    let mut errors = Vec::new();
    retrieval.run_watched(&mut mask, 200, |done, mask| {
        far_field.run(mask, &mut picture)?;
        let squares = picture.to_vec()?.into_iter().zip(&target).map(|(a, b)| (a - b).powi(2));
        let error = squares.sum::<f32>().sqrt() / SIDE as f32;
        println!("{done:4} iterations: the far field is off by {:.2}%", 100.0 * error);
        errors.push(error);
        Ok(ControlFlow::Continue(()))
    })?;

    let phases: Vec<f32> = mask.to_vec()?.iter().map(|z| z.arg() + PI).collect();
    for (name, values) in [("target", target), ("mask", phases), ("far_field", picture.to_vec()?)] {
        write_picture(&folder.join(format!("phase_retrieval_{name}.png")), &values)?;
    }
    // The method never makes its error grow. A random mask is off by more than 100%.
    ensure!(errors.is_sorted_by(|a, b| *b <= a + 1e-4), "the error grew");
    ensure!(errors[errors.len() - 1] < 0.3, "the far field is not the picture");
    Ok(())
}

fn write_picture(path: &Path, values: &[f32]) -> Result<()> {
    let white = values.iter().copied().fold(0.0, f32::max);
    let pixels: Vec<u8> = values.iter().map(|value| (255.0 * value / white) as u8).collect();
    let mut writer =
        png::Encoder::new(File::create(path)?, SIDE as u32, SIDE as u32).write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()?;
    println!("wrote {}", path.display());
    Ok(())
}
