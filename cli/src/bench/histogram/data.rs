//! The histogram rows' input: a tile of samples, repeated. benches/peers/cub.py makes the same.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clspectra::Countable;

use crate::bench::random;

const UNIFORM_TILE_PIXELS: usize = 1 << 22;
const CONSTANT_COLOUR: [u8; 3] = [90, 120, 200];

pub enum Data {
    Uniform,
    Constant,
    Photo(Vec<[u8; 3]>),
}

impl Data {
    /// Reads a binary PPM file of 8 bits, which the peer's side can read with NumPy alone.
    pub fn photo(path: &Path) -> Result<Self> {
        let read = || {
            let file = std::fs::read(path)?;
            let words = file.split(u8::is_ascii_whitespace).take(4).map(String::from_utf8_lossy);
            let header: Vec<_> = words.collect();
            ensure!(header.len() == 4 && header[0] == "P6" && header[3] == "255", "a bad header");
            let bytes =
                header[1].parse::<usize>()?.saturating_mul(header[2].parse()?).saturating_mul(3);
            ensure!((1..file.len()).contains(&bytes), "too few pixels");
            Ok(Self::Photo(bytemuck::cast_slice(&file[file.len() - bytes..]).to_vec()))
        };
        read().with_context(|| format!("cannot read {} as an 8-bit binary PPM", path.display()))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Constant => "constant",
            Self::Photo(_) => "photo",
        }
    }

    /// Pixels of three channels, or of one: their brightness, to the depth of `T`.
    pub fn tile<T: Level>(&self, channels: usize) -> Vec<T> {
        let pixels = match self {
            Self::Uniform => {
                return random::values(UNIFORM_TILE_PIXELS * channels, |rng| T::of(rng.u32(..)));
            }
            Self::Constant => &[CONSTANT_COLOUR; 4096][..],
            Self::Photo(pixels) => pixels,
        };
        match channels {
            1 => pixels.iter().map(|&pixel| T::of(fine_brightness(pixel) << 8)).collect(),
            _ => pixels.as_flattened().iter().map(|&level| T::of(u32::from(level) << 24)).collect(),
        }
    }
}

/// In 24 bits, of which the top 8 are the brightness.
pub fn fine_brightness([red, green, blue]: [u8; 3]) -> u32 {
    19595 * u32::from(red) + 38470 * u32::from(green) + 7471 * u32::from(blue) + 32768
}

/// A sample type, over its default range.
pub trait Level: Countable + Into<f64> {
    const RANGE: f64;

    /// The sample at `fraction` / 2^32 of the range.
    fn of(fraction: u32) -> Self;
}

impl Level for u8 {
    const RANGE: f64 = 256.0;

    fn of(fraction: u32) -> Self {
        (fraction >> 24) as u8
    }
}

impl Level for u16 {
    const RANGE: f64 = 65536.0;

    fn of(fraction: u32) -> Self {
        (fraction >> 16) as u16
    }
}

impl Level for f32 {
    const RANGE: f64 = 1.0;

    fn of(fraction: u32) -> Self {
        (fraction >> 8) as f32 / (1 << 24) as f32
    }
}

pub fn repeated<T: Level>(tile: &[T], len: usize) -> Vec<T> {
    let mut samples = tile.repeat(len / tile.len());
    samples.extend(&tile[..len % tile.len()]);
    samples
}

/// Each channel's counts for [`repeated`]. It is exact for `bins` a power of two.
pub fn expected<T: Level>(tile: &[T], len: usize, channels: usize, bins: usize) -> Vec<Vec<u64>> {
    let mut counts = vec![vec![0; bins]; channels];
    let (repeats, rest) = (len / tile.len(), len % tile.len());
    for (i, &sample) in tile.iter().enumerate() {
        let bin = (sample.into() / T::RANGE * bins as f64) as usize;
        counts[i % channels][bin] += (repeats + usize::from(i < rest)) as u64;
    }
    counts
}
