//! Decoded images, whichever format they came in.

use anyhow::{Result, ensure};
use bytemuck::Pod;
use clspectra::num_traits::AsPrimitive;

use crate::array::{Array, Precision, Values, with_numbers, zeros};
use crate::output;

/// BT.601's weights of red, green and blue in 16 bits, as Pillow has them.
const WEIGHTS: [u32; 3] = [19595, 38470, 7471];

/// One image or a stack of them, with its channels interleaved.
pub struct Picture {
    /// Pages x bands x height x width, without the first two where they are 1.
    pub shape: Vec<usize>,
    /// Grey, grey and alpha, RGB, or RGBA.
    pub channels: usize,
    /// How many measurements that are not colours each page has. Several have one channel each.
    pub bands: usize,
    /// Whether the file keeps the channels apart, as it would the images of a stack.
    pub has_planes: bool,
    pub samples: Values,
}

impl Picture {
    pub(super) fn new(
        width: u32,
        height: u32,
        channels: usize,
        samples: impl Into<Values>,
    ) -> Self {
        Self {
            shape: vec![height as usize, width as usize],
            channels,
            bands: 1,
            has_planes: false,
            samples: samples.into(),
        }
    }

    /// Those of its channels or of its bands.
    pub fn channel_names(&self) -> Vec<String> {
        let names: &[&str] = match self.channels {
            _ if self.bands > 1 => return (1..=self.bands).map(|n| format!("band {n}")).collect(),
            1 | 2 => &["grey", "alpha"],
            _ => &["red", "green", "blue", "alpha"],
        };
        names[..self.channels].iter().map(|&name| name.to_owned()).collect()
    }

    /// Makes each channel a band, alpha included.
    pub(super) fn split_channels(self) -> Result<Self> {
        let Self { mut shape, channels: bands @ 2.., samples, .. } = self else { return Ok(self) };
        let pixels = shape[shape.len() - 2..].iter().product();
        let samples = with_numbers!(samples, all => to_planes(&all, pixels, bands)?.into());
        shape.insert(shape.len() - 2, bands);
        Ok(Self { shape, channels: 1, bands, has_planes: true, samples })
    }

    /// For commands that use only the brightness. Alpha that is the same everywhere holds nothing.
    pub fn warn_of_lost_channels(&self) {
        let alpha = |pixel: usize| self.samples.level((pixel + 1) * self.channels - 1);
        let mut pixels = 0..self.samples.len() / self.channels;
        if self.has_planes && self.channels >= 3 {
            output::warn(
                "the image's planes are marked as colours, so they are mixed into one brightness; \
                 --bands keeps them apart",
            );
        } else if self.channels.is_multiple_of(2) && pixels.any(|pixel| alpha(pixel) != alpha(0)) {
            output::warn(
                "the image's last channel is taken as alpha and left out; --bands keeps it",
            );
        }
    }

    /// Each pixel's brightness at the depth of the file. Alpha plays no part.
    pub fn brightness(self) -> Array {
        let channels = self.channels;
        let values = match (channels, self.samples) {
            (1, grey) => grey,
            (2, pairs) => {
                with_numbers!(pairs, pairs => Vec::from_iter(pairs.into_iter().step_by(2)).into())
            }
            (_, Values::U8(rgb)) => rounded_brightness(&rgb, channels).into(),
            (_, Values::U16(rgb)) => rounded_brightness(&rgb, channels).into(),
            (_, other) => {
                let precision = other.precision();
                let rgb = other.into_reals().unwrap_or_default();
                let levels = rgb.chunks(channels).map(weighted);
                match precision {
                    Precision::Single => Vec::from_iter(levels.map(|level| level as f32)).into(),
                    _ => Vec::from_iter(levels).into(),
                }
            }
        };
        Array { shape: self.shape, values }
    }
}

fn to_planes<T: Pod>(interleaved: &[T], pixels: usize, channels: usize) -> Result<Vec<T>> {
    let mut planes = zeros(&[interleaved.len()])?;
    for (index, plane) in planes.chunks_mut(pixels).enumerate() {
        let first = index / channels * channels * pixels + index % channels;
        let samples = interleaved[first..].iter().step_by(channels);
        plane.iter_mut().zip(samples).for_each(|(to, &from)| *to = from);
    }
    Ok(planes)
}

fn rounded_brightness<T>(samples: &[T], channels: usize) -> Vec<T>
where
    T: AsPrimitive<u32>,
    u32: AsPrimitive<T>,
{
    let sum = |pixel: &[T]| pixel.iter().zip(WEIGHTS).map(|(v, w)| v.as_() * w).sum::<u32>();
    samples.chunks_exact(channels).map(|pixel| ((sum(pixel) + 32768) >> 16).as_()).collect()
}

fn weighted(pixel: &[f64]) -> f64 {
    pixel.iter().zip(WEIGHTS).map(|(value, weight)| value * f64::from(weight) / 65536.0).sum()
}

/// Refuses a size that `stored` bytes cannot hold even at the format's best compression.
pub(super) fn ensure_possible(
    (width, height): (u32, u32),
    bits_per_pixel: u64,
    stored: u64,
    best_ratio: u64,
) -> Result<()> {
    ensure!(width > 0 && height > 0, "its header gives it {width}x{height} pixels");
    let claimed_bits = (u64::from(width) * u64::from(height)).saturating_mul(bits_per_pixel);
    ensure!(
        claimed_bits / 8 <= stored.saturating_mul(best_ratio),
        "the file is truncated: its header claims {width}x{height} pixels, \
         more than its {stored} bytes of them can hold"
    );
    Ok(())
}
