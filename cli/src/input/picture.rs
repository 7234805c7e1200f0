//! Decoded images, whichever format they came in.

use anyhow::{Result, ensure};
use clspectra::num_traits::AsPrimitive;

use crate::array::{Array, Values, with_numbers};

/// BT.601's weights of red, green and blue in 16 bits, as Pillow has them.
const WEIGHTS: [u32; 3] = [19595, 38470, 7471];

/// One image or a stack of them, with its channels interleaved.
pub struct Picture {
    /// Height x width, or pages x height x width.
    pub shape: Vec<usize>,
    /// Grey, grey and alpha, RGB, or RGBA.
    pub channels: usize,
    pub samples: Values,
}

impl Picture {
    pub(super) fn new(
        width: u32,
        height: u32,
        channels: usize,
        samples: impl Into<Values>,
    ) -> Self {
        Self { shape: vec![height as usize, width as usize], channels, samples: samples.into() }
    }

    pub fn channel_names(&self) -> &'static [&'static str] {
        let names: &[&str] = match self.channels {
            1 | 2 => &["grey", "alpha"],
            _ => &["red", "green", "blue", "alpha"],
        };
        &names[..self.channels]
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
            (_, Values::F64(rgb)) => Vec::from_iter(rgb.chunks(channels).map(weighted)).into(),
            (_, other) => {
                let rgb = other.into_reals().unwrap_or_default();
                Vec::from_iter(rgb.chunks(channels).map(|pixel| weighted(pixel) as f32)).into()
            }
        };
        Array { shape: self.shape, values }
    }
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
