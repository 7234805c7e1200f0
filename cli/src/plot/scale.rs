//! What the positions and the values in a plot stand for.

use std::ops::Range;

/// How far below the peak a plot in decibels reaches.
const DECIBELS_SHOWN: f64 = 120.0;

/// Evenly spaced points along one axis.
#[derive(Clone, Copy)]
pub struct Scale {
    pub name: &'static str,
    pub first: f64,
    pub step: f64,
    pub len: usize,
}

impl Scale {
    pub fn samples(len: usize, sample_rate: Option<f64>) -> Self {
        let name = if sample_rate.is_some() { "time (s)" } else { "sample" };
        Self { name, first: 0.0, step: sample_rate.map_or(1.0, f64::recip), len }
    }

    /// Those of the whole or the half spectrum of `samples` samples.
    pub fn frequencies(samples: usize, sample_rate: Option<f64>, is_half: bool) -> Self {
        let name = sample_rate.map_or("frequency (cycles per sample)", |_| "frequency (Hz)");
        let len = if is_half { samples / 2 + 1 } else { samples };
        Self { name, first: 0.0, step: sample_rate.unwrap_or(1.0) / samples as f64, len }
    }

    /// The same after `fftshift`.
    pub fn centred(self) -> Self {
        Self { first: -((self.len / 2) as f64) * self.step, ..self }
    }

    pub fn at(&self, index: f64) -> f64 {
        self.first + index * self.step
    }

    /// From half a step before the first point to half a step after the last.
    pub fn range(&self) -> (f64, f64) {
        (self.at(-0.5), self.at(self.len as f64 - 0.5))
    }

    /// The points, at least one, that fall in one of `pixels` equal parts of the range.
    pub fn points_in(&self, pixel: usize, pixels: usize) -> Range<usize> {
        if self.len <= pixels {
            let nearest = (2 * pixel + 1) * self.len / (2 * pixels);
            return nearest..nearest + 1;
        }
        pixel * self.len / pixels..(pixel + 1) * self.len / pixels
    }
}

/// Which values a plot's darkest and brightest, or lowest and highest, stand for.
#[derive(Clone, Copy)]
pub enum Shading {
    /// The least and the greatest finite value.
    Stretched,
    /// The same, but no further below the peak than can be told from rounding.
    Decibels,
    Fixed(f64, f64),
}

impl Shading {
    /// A range that is finite and not empty.
    pub fn range(self, values: impl Iterator<Item = f64>) -> (f64, f64) {
        let ends = values.filter(|value| value.is_finite()).map(|value| (value, value));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        match self {
            Self::Fixed(low, high) => (low, high),
            _ if low == high => (low, low + low.abs().max(1.0)),
            Self::Stretched => (low, high),
            Self::Decibels => (low.max(high - DECIBELS_SHOWN), high),
        }
    }
}

/// How far up its range a value lies, from 0 to 1. NaN is at the bottom.
pub fn share(value: f64, (low, high): (f64, f64)) -> f64 {
    // Halves, since the range itself may overflow.
    let share = (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequencies_are_numpys() {
        let ends = |scale: Scale| (scale.at(0.0), scale.at(scale.len as f64 - 1.0));
        assert_eq!(ends(Scale::frequencies(8, Some(8000.0), true)), (0.0, 4000.0));
        assert_eq!(ends(Scale::frequencies(8, None, false).centred()), (-0.5, 0.375));
        assert_eq!(ends(Scale::frequencies(5, Some(5.0), false).centred()), (-2.0, 2.0));
    }

    #[test]
    fn every_point_falls_in_a_pixel() {
        for len in [1, 3, 10, 11, 37] {
            let scale = Scale::samples(len, None);
            let mut points = Vec::from_iter((0..10).flat_map(|pixel| scale.points_in(pixel, 10)));
            points.dedup();
            assert_eq!(points, Vec::from_iter(0..len));
        }
    }
}
