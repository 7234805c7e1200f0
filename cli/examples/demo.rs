//! The parts of `scripts/demo` that are not the `clspectra` command: it makes the input, and checks
//! the spectra of the batch.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use image::{GrayImage, Luma};
use npyz::{NpyFile, WriteOptions, WriterBuilder};

const SIDE: u32 = 512;
const IMAGES: u32 = 16;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [step, folder] if step == "make" => make(Path::new(folder)),
        [step, folder] if step == "check" => check(Path::new(folder)),
        _ => bail!("usage: demo make|check FOLDER"),
    }
}

/// How many times the stripes of one image of the batch repeat, across and down.
fn stripes(image: u32) -> (u32, u32) {
    (5 + 7 * image, 100 - 6 * image)
}

fn make(folder: &Path) -> Result<()> {
    let rings = GrayImage::from_fn(SIDE, SIDE, |x, y| {
        let (x, y) = (x as f32 - SIDE as f32 / 2.0, y as f32 - SIDE as f32 / 2.0);
        let radius = x.hypot(y);
        let hexagon = (0..3).map(|k| (k as f32 * TAU / 6.0).sin_cos());
        let is_inside = hexagon.map(|(sin, cos)| (x * cos + y * sin).abs()).all(|d| d < 180.0);
        let level = if is_inside { 160.0 + 80.0 * (radius * radius / 400.0).cos() } else { 0.0 };
        Luma([level.max(70.0 - radius / 6.0) as u8])
    });
    rings.save(folder.join("rings.png"))?;

    let file = BufWriter::new(File::create(folder.join("batch.npy"))?);
    let shape = [IMAGES, SIDE, SIDE].map(u64::from);
    let mut batch = WriteOptions::new().default_dtype().shape(&shape).writer(file).begin_nd()?;
    for (across, down) in (0..IMAGES).map(stripes) {
        let turns = |i: u32| ((i % SIDE * across + i / SIDE * down) % SIDE) as f32 / SIDE as f32;
        batch.extend((0..SIDE * SIDE).map(|i| (128.0 + 100.0 * (TAU * turns(i)).cos()) as u8))?;
    }
    Ok(batch.finish()?)
}

fn check(folder: &Path) -> Result<()> {
    let file = BufReader::new(File::open(folder.join("batch-spectra.npy"))?);
    let magnitudes = NpyFile::new(file)?.into_vec()?;
    let spectra: Vec<&[f32]> = magnitudes.chunks((SIDE * SIDE) as usize).collect();
    ensure!(spectra.len() == IMAGES as usize, "there are {} spectra", spectra.len());
    for (image, spectrum) in (0..).zip(spectra) {
        // The first value is the mean, and the second half mirrors the first.
        let peak = (1..spectrum.len() / 2).max_by(|&a, &b| spectrum[a].total_cmp(&spectrum[b]));
        let peak = peak.map(|index| (index as u32 % SIDE, index as u32 / SIDE));
        ensure!(peak == Some(stripes(image)), "image {image} has its peak at {peak:?}");
    }
    println!(
        "{IMAGES} striped images of {SIDE}x{SIDE}: each spectrum peaks at its stripes' frequency"
    );
    Ok(())
}
