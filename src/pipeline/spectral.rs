//! Writes windows, and the scaling of power spectra that makes up for them.

use super::compose::Composer;
use super::window::Window;
use crate::array::Direction;
use crate::error::{Error, Result};
use crate::plan::ir::request::Unary;
use crate::room::host_vec;

/// What the windows and forward transforms so far do to a signal's power.
pub(super) struct Spectral {
    /// The product of the windows along each axis since its last transform.
    windows: Vec<Option<Vec<f64>>>,
    tone_gain: f64,
    noise_gain: f64,
    transformed_axes: i32,
}

impl Spectral {
    pub(super) fn new(rank: usize) -> Self {
        Self { windows: vec![None; rank], tone_gain: 1.0, noise_gain: 1.0, transformed_axes: 0 }
    }

    /// `shape` is the data's before the transform pads it.
    pub(super) fn note_transform(
        &mut self,
        direction: Direction,
        axes: &[usize],
        shape: &[usize],
        scale: f64,
    ) {
        if direction == Direction::Inverse {
            *self = Self::new(shape.len());
            return;
        }
        for &axis in axes {
            let window = self.windows[axis].take();
            let sum_of = |power: i32| match &window {
                Some(window) => window.iter().map(|value| value.powi(power)).sum(),
                None => shape[axis] as f64,
            };
            self.tone_gain *= sum_of(1).powi(2);
            self.noise_gain *= sum_of(2);
            self.transformed_axes += 1;
        }
        self.tone_gain *= scale * scale;
        self.noise_gain *= scale * scale;
    }
}

impl Composer<'_> {
    pub(super) fn window(&mut self, window: &Window) -> Result<()> {
        for axis in self.selected().into_iter().filter(|_| *window != Window::Rectangular) {
            let mut values = window.values(self.builder.axes().shape[axis])?;
            self.builder.multiply_along(axis, host_vec(values.iter().copied())?)?;
            let earlier = self.spectral.windows[axis].iter().flatten();
            values.iter_mut().zip(earlier).for_each(|(value, earlier)| *value *= earlier);
            self.spectral.windows[axis] = Some(values);
        }
        Ok(())
    }

    /// A power spectrum or, with a sample rate, a density.
    pub(super) fn scaled_power(&mut self, sample_rate: Option<f64>) -> Result<()> {
        let Spectral { tone_gain, noise_gain, transformed_axes, .. } = self.spectral;
        if transformed_axes == 0 {
            return Err(Error::invalid(
                "a power spectrum or density needs a forward transform first, and no cosine transform after it",
            ));
        }
        let gain = match sample_rate {
            None => tone_gain,
            Some(rate) if rate > 0.0 && rate.is_finite() => {
                noise_gain * rate.powi(transformed_axes)
            }
            Some(rate) => {
                return Err(Error::invalid(format!("a sample rate must be positive, not {rate}")));
            }
        };
        if !gain.is_normal() {
            return Err(Error::invalid("a window that sums to zero gives a spectrum no scale"));
        }
        // Scaling ahead of the square keeps a long transform's power from overflowing.
        let scale = gain.sqrt().recip();
        let axes = self.builder.axes();
        if let Some(axis) = axes.halved {
            let is_end = |k: usize| k == 0 || Some(2 * k) == axes.lens[axis];
            let factor = |k| if is_end(k) { scale } else { scale * 2_f64.sqrt() };
            let factors = host_vec((0..axes.shape[axis]).map(factor))?;
            self.builder.multiply_along(axis, factors)?;
        } else {
            self.builder.gain(scale);
        }
        self.builder.unary(Unary::Power);
        Ok(())
    }
}
