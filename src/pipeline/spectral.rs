//! Writes windows, and the steps that make up for them.

use std::sync::Arc;

use super::compose::Composer;
use super::window::Window;
use crate::array::Direction;
use crate::engine::reduction::{Joining, LEAST_WEIGHT};
use crate::error::{Error, Result};
use crate::plan::ir::request::Unary;
use crate::room::host_vec;

/// What the windows and forward transforms so far do to a signal's power.
#[derive(Clone)]
pub(super) struct Spectral {
    /// The product of the windows along each axis since its last transform.
    windows: Vec<Option<Arc<Vec<f64>>>>,
    tone_gain: f64,
    noise_gain: f64,
    /// An axis stands here once for each transform along it.
    transformed: Vec<usize>,
    /// Whether another step has resized an axis that these numbers are about.
    is_lost: bool,
}

impl Spectral {
    pub(super) fn new(rank: usize) -> Self {
        let (windows, transformed) = (vec![None; rank], Vec::new());
        Self { windows, tone_gain: 1.0, noise_gain: 1.0, transformed, is_lost: false }
    }

    pub(super) fn note_resizing(&mut self, axis: usize) {
        self.is_lost |= self.windows[axis].take().is_some() || self.transformed.contains(&axis);
    }

    /// For a step other than a transform, from the axes' lengths before and after it, and those of
    /// their transforms.
    pub(super) fn note_change(&mut self, shapes: [&[usize]; 2], lens: [&[Option<usize>]; 2]) {
        let rank = shapes[1].len();
        for axis in 0..shapes[0].len() {
            let along = |when: usize| (shapes[when][axis], lens[when][axis]);
            if shapes[0].len() != rank || along(0) != along(1) {
                self.note_resizing(axis);
            }
        }
        self.windows.resize(rank, None);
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
            self.transformed.push(axis);
        }
        self.tone_gain *= scale * scale;
        self.noise_gain *= scale * scale;
    }
}

impl Composer<'_> {
    pub(super) fn window(&mut self, window: &Window) -> Result<()> {
        for axis in self.choice.take_axes().into_iter().filter(|_| *window != Window::Rectangular) {
            let mut values = window.values(self.builder.axes().shape[axis])?;
            self.builder.multiply_along(axis, host_vec(values.iter().copied())?)?;
            let earlier = self.spectral.windows[axis].iter().flat_map(|earlier| earlier.iter());
            values.iter_mut().zip(earlier).for_each(|(value, earlier)| *value *= earlier);
            self.spectral.windows[axis] = Some(values.into());
        }
        Ok(())
    }

    pub(super) fn weighted_overlap_add(&mut self, window: &Window, hop: usize) -> Result<()> {
        let values = window.values(self.builder.axes().shape[0])?;
        let weights = host_vec(values.iter().map(|value| value * value))?;
        let is_unmet = |&at: &usize| weights[at..].iter().step_by(hop).sum::<f64>() <= LEAST_WEIGHT;
        if let Some(at) = (0..hop.min(weights.len())).find(is_unmet) {
            return Err(Error::invalid(format!(
                "with a hop of {hop}, the window is 0 in every frame that meets sample {at} of one: \
                 use a smaller hop, or `overlap_add`"
            )));
        }
        self.builder.multiply_along(0, values)?;
        self.builder.join(Joining::Overlap { hop, weights }, None)
    }

    /// A power spectrum or, with a sample rate, a density.
    pub(super) fn scaled_power(&mut self, sample_rate: Option<f64>) -> Result<()> {
        let Spectral { tone_gain, noise_gain, ref transformed, is_lost, .. } = self.spectral;
        if transformed.is_empty() {
            return Err(Error::invalid(
                "a power spectrum or density needs a forward transform first, and no cosine transform after it",
            ));
        } else if is_lost {
            return Err(Error::invalid(
                "the scale is unknown, since a step has resized an axis after its window or its \
                 transform: put that step before the window or after this one, or use `power`",
            ));
        }
        let transformed_axes = transformed.len() as i32;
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
