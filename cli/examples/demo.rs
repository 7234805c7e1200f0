//! The parts of `scripts/demo` that are not the `clspectra` command: it makes the input, checks the
//! spectra of the batch, and draws a spectrum.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use clspectra::{Complex32, Complex64};
use image::{GrayImage, Luma};
use npyz::{NpyFile, WriteOptions, WriterBuilder};

const SIDE: u32 = 512;
const IMAGES: u32 = 16;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [step, folder] if step == "make" => make(Path::new(folder)),
        [step, folder] if step == "check" => check(Path::new(folder)),
        [step, folder] if step == "draw" => draw(Path::new(folder)),
        _ => bail!("usage: demo make|check|draw FOLDER"),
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
    let (_, magnitudes) = read_magnitudes(&folder.join("batch-spectra.npy"))?;
    let spectra: Vec<&[f64]> = magnitudes.chunks((SIDE * SIDE) as usize).collect();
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

/// Draws the magnitude in decibels, with zero frequency in the middle.
fn draw(folder: &Path) -> Result<()> {
    let (shape, magnitudes) = read_magnitudes(&folder.join("spectrum.npy"))?;
    ensure!(!magnitudes.is_empty(), "the spectrum is empty");
    let width = *shape.last().context("the spectrum has no axes")?;
    let height = shape.iter().rev().nth(1).copied().unwrap_or(1);
    let peak = magnitudes.iter().copied().fold(0.0, f64::max);
    // 0 at 100 dB below the peak, 1 at the peak.
    let level = |x: usize, y: usize| {
        let index = (y + height.div_ceil(2)) % height * width + (x + width.div_ceil(2)) % width;
        1.0 + (magnitudes[index] / peak).log10() / 5.0
    };
    let picture = if height > 8 {
        GrayImage::from_fn(width as u32, height as u32, |x, y| {
            Luma([(255.0 * level(x as usize, y as usize)) as u8])
        })
    } else {
        // The few channels of a recording make no picture, so the first becomes a curve.
        let column = |x: usize| {
            (x * width / 960..=((x + 1) * width - 1) / 960).map(|i| level(i, height / 2))
        };
        let curve: Vec<f64> = (0..960).map(|x| column(x).fold(0.0, f64::max)).collect();
        GrayImage::from_fn(960, 400, |x, y| {
            Luma([if f64::from(400 - y) < 400.0 * curve[x as usize] { 255 } else { 0 }])
        })
    };
    Ok(picture.save(folder.join("spectrum.png"))?)
}

fn read_magnitudes(path: &Path) -> Result<(Vec<usize>, Vec<f64>)> {
    let file = NpyFile::new(BufReader::new(File::open(path)?))?;
    let shape = file.shape().iter().map(|&len| len as usize).collect();
    let magnitudes = match file.try_data::<Complex32>() {
        Ok(single) => single.map(|z| Ok(f64::from(z?.norm()))).collect::<Result<_>>()?,
        Err(file) => file.into_vec()?.into_iter().map(Complex64::norm).collect(),
    };
    Ok((shape, magnitudes))
}
