//! Writes the transforms and the other steps that give an axis a new length.

use super::compose::Composer;
use super::spectral::Spectral;
use super::step::Recipe;
use crate::DctKind;
use crate::array::Direction;
use crate::error::{Error, Result};
use crate::plan::ir::request::Along;

impl Composer<'_> {
    pub(super) fn transform(&mut self, direction: Direction, is_real: bool) -> Result<()> {
        let selected = self.choice.take_axes();
        // An `inverse` is more likely a slip for `inverse_real`.
        if direction == Direction::Forward {
            self.forget_half_spectrum(|halved| is_real || selected.contains(&halved))?;
        }
        let restored = selected.last().filter(|_| is_real && direction == Direction::Inverse);
        let mut axes = Vec::new();
        for &axis in &selected {
            let (asked, is_half) = (self.choice.take_len(axis), restored == Some(&axis));
            let len =
                if is_half { self.fit_half_spectrum(axis, asked)? } else { self.fit(axis, asked)? };
            axes.push(Along::new(axis, len));
        }
        let shape = self.builder.axes().shape.clone();
        self.builder.transform(direction, is_real, axes.clone())?;
        let scale = self.recipe.norm.scale(direction, axes.iter().map(|along| along.len).product());
        if scale != 1.0 {
            self.builder.gain(scale);
        }
        self.spectral.note_transform(direction, &selected, &shape, scale);
        Ok(())
    }

    pub(super) fn cosine(&mut self, direction: Direction, kind: DctKind) -> Result<()> {
        let (selected, mut axes) = (self.choice.take_axes(), Vec::new());
        self.forget_half_spectrum(|halved| selected.contains(&halved))?;
        for axis in selected {
            let asked = self.choice.take_len(axis);
            axes.push(Along::new(axis, self.fit(axis, asked)?));
        }
        self.spectral = Spectral::new(self.builder.axes().shape.len());
        let Recipe { norm, orthogonalize, .. } = self.recipe;
        self.builder.cosine(direction, kind.into(), axes, *norm, *orthogonalize)
    }

    /// Lets a transform go on from a half spectrum that has become real, as for a cepstrum.
    fn forget_half_spectrum(&mut self, is_in_the_way: impl Fn(usize) -> bool) -> Result<()> {
        let halved = self.builder.axes().halved.filter(|_| !self.builder.format().is_complex);
        let Some(axis) = halved.filter(|&axis| is_in_the_way(axis)) else { return Ok(()) };
        self.spectral.note_resizing(axis);
        self.builder.forget_half_spectrum(axis)
    }

    /// The length of a transform along `axis`, which is cropped to that if need be.
    fn fit(&mut self, axis: usize, asked: Option<usize>) -> Result<usize> {
        let axes = self.builder.axes();
        let len = asked.unwrap_or(axes.shape[axis]);
        if len < axes.shape[axis] && axes.halved != Some(axis) {
            self.builder.crop(axis, 0..len)?;
            self.spectral.note_resizing(axis);
        }
        Ok(len)
    }

    /// Likewise for the samples of a half spectrum, which the transform cannot pad itself.
    fn fit_half_spectrum(&mut self, axis: usize, asked: Option<usize>) -> Result<usize> {
        let axes = self.builder.axes();
        axes.check_is_half(axis)?;
        let points = axes.shape[axis];
        let len = asked.unwrap_or(axes.samples_of_half(axis));
        if len == 0 {
            return Err(Error::invalid(
                "a half spectrum of 1 point gives no samples: give their number with `lengths`",
            ));
        } else if len / 2 + 1 > points {
            self.builder
                .multiply_matrix(axis, len / 2 + 1, |at| (at < points).then_some((at, 1.0)))?;
        } else {
            self.builder.crop(axis, 0..len / 2 + 1)?;
        }
        Ok(len)
    }

    /// Keeps the signal's size, whatever the scale of the transforms.
    pub(super) fn resample(&mut self, lens: &[usize]) -> Result<()> {
        let size = |len: usize| len as f64 * self.recipe.norm.scale(Direction::Forward, len);
        let mut gain = 1.0;
        for (axis, len) in self.choice.paired_with(lens)? {
            gain *= size(len) / size(self.builder.axes().samples(axis));
            self.builder.resample(axis, len)?;
        }
        self.choice.take_axes();
        self.builder.gain(gain);
        Ok(())
    }

    pub(super) fn multiply_matrix(&mut self, axis: usize, rows: &[Vec<f64>]) -> Result<()> {
        let len = self.builder.axes().len_of(axis)?;
        if let Some((number, row)) = rows.iter().enumerate().find(|(_, row)| row.len() != len) {
            let expected = format_args!("{len}, as axis {axis} has");
            return Err(Error::wrong_length(
                &format!("row {number} of the matrix"),
                expected,
                row.len(),
            ));
        } else if rows.is_empty() {
            return Err(Error::invalid("the matrix needs a row"));
        }
        let terms_of =
            |row: usize| rows[row].iter().copied().enumerate().filter(|(_, it)| *it != 0.0);
        self.builder.multiply_matrix(axis, rows.len(), terms_of)
    }
}
