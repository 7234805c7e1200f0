//! Follows the length and the kind of each axis through a program's transforms.

use crate::array::{Array, Direction, checked_axes};
use crate::error::{Error, Result};
use crate::plan::ir::cosine::Cosine;
use crate::plan::ir::request::{Along, Operation};

#[derive(Clone, Debug)]
pub(crate) struct Axes {
    pub(crate) shape: Vec<usize>,
    /// Of the transforms along each axis, once it has had one.
    pub(crate) lens: Vec<Option<usize>>,
    /// For each axis that has had a transform, its period if that was a cosine transform.
    periods: Vec<Option<Option<usize>>>,
    /// The axis that holds a half spectrum.
    pub(crate) halved: Option<usize>,
    /// Those that are to be stored with frequency 0 in the middle.
    pub(super) shifted: Vec<usize>,
    has_real_transform: bool,
}

impl Axes {
    pub(super) fn new(shape: Vec<usize>) -> Self {
        let (lens, periods) = (vec![None; shape.len()], vec![None; shape.len()]);
        Self { shape, lens, periods, halved: None, shifted: Vec::new(), has_real_transform: false }
    }

    /// Fails unless `body`, which led here from `start`, can run again. Equal shapes do not show
    /// that: a half spectrum of 1 or 2 samples has as many points.
    pub(super) fn check_can_repeat(&self, start: &Self, body: &[Operation]) -> Result<()> {
        let (from, to) = (&start.shape, &self.shape);
        if from != to {
            return Err(Error::invalid(format!(
                "a loop must keep its shape, but this one turns {from:?} into {to:?}"
            )));
        }
        let first_real = body.iter().find_map(|operation| match operation {
            Operation::ToHalfSpectrum(_) => Some(None),
            Operation::FromHalfSpectrum(along) => Some(Some(along.axis)),
            _ => None,
        });
        if first_real.unwrap_or(start.halved) != self.halved {
            return Err(Error::invalid(
                "a loop must undo each `forward_real` with an `inverse_real`",
            ));
        }
        Ok(())
    }

    /// The operations of a transform. A real one halves or restores the last of its axes.
    pub(super) fn transform(
        &mut self,
        direction: Direction,
        is_real: bool,
        mut complex: Vec<Along>,
    ) -> Result<Vec<Operation>> {
        self.check_exist(&complex)?;
        complex.iter().try_for_each(|along| self.keep_period(along.axis, None))?;
        let real = complex.pop_if(|_| is_real);
        complex.iter().try_for_each(|along| self.pad(along))?;
        let operations = match (real, direction) {
            (None, _) if is_real => return Err(Error::invalid("a real transform needs an axis")),
            (None, Direction::Forward) => vec![Operation::Forward(complex)],
            (None, Direction::Inverse) => vec![Operation::Inverse(complex)],
            (Some(real), Direction::Forward) => {
                self.halve(&real)?;
                vec![Operation::ToHalfSpectrum(real), Operation::Forward(complex)]
            }
            (Some(real), Direction::Inverse) => {
                self.restore(&real)?;
                vec![Operation::Inverse(complex), Operation::FromHalfSpectrum(real)]
            }
        };
        self.has_real_transform |= is_real;
        self.check_size().map(|()| operations)
    }

    /// Leaves `len` sums along `axis`, which are no half spectrum.
    pub(super) fn sum(&mut self, axis: usize, len: usize) -> Result<()> {
        checked_axes(Some(&[axis]), self.shape.len())?;
        self.halved.take_if(|halved| *halved == axis);
        self.shape[axis] = len;
        self.check_size()
    }

    pub(super) fn cosine(&mut self, cosine: Cosine, axes: Vec<Along>) -> Result<Operation> {
        self.check_exist(&axes)?;
        for along in &axes {
            if (cosine.number, cosine.is_sine, along.len) == (1, false, 1) {
                return Err(Error::invalid(format!(
                    "a cosine transform of type I needs at least 2 points, but axis {} has 1",
                    along.axis
                )));
            }
            self.pad(along)?;
            self.check_size()?;
            self.keep_period(along.axis, Some(cosine.period(along.len)))?;
        }
        Ok(Operation::Cosine(axes, cosine))
    }

    fn check_exist(&self, axes: &[Along]) -> Result<()> {
        let numbers = Vec::from_iter(axes.iter().map(|along| along.axis));
        checked_axes(Some(&numbers), self.shape.len()).map(drop)
    }

    fn check_size(&self) -> Result<()> {
        let whole = self.lens.iter().zip(&self.shape).map(|(len, &now)| now.max(len.unwrap_or(0)));
        Array::new("the padded data", &Vec::from_iter(whole), None).map(drop)
    }

    /// A long axis is split for one length, and that of a cosine transform is its period.
    fn keep_period(&mut self, axis: usize, period: Option<usize>) -> Result<()> {
        if self.periods[axis].replace(period).is_some_and(|earlier| earlier != period) {
            return Err(Error::invalid(format!(
                "the transforms along axis {axis} must be all Fourier transforms, or all cosine and \
                 sine transforms of types II to IV, or all the same one of type I: \
                 use a second pipeline"
            )));
        }
        Ok(())
    }

    fn pad(&mut self, along: &Along) -> Result<()> {
        let (&Along { axis, len, .. }, present) = (along, self.shape[along.axis]);
        if self.halved == Some(axis) {
            return Err(Error::invalid(format!(
                "axis {axis} holds a half spectrum: only `inverse_real`, with that axis last, can transform it"
            )));
        }
        if len < present {
            return Err(Error::invalid(format!(
                "axis {axis} has {present} elements, more than the transform's length of {len}: \
                 to leave some out, use a smaller shape and an input layout"
            )));
        }
        self.settle(along, present == len)
    }

    fn halve(&mut self, along: &Along) -> Result<()> {
        if self.halved.is_some() {
            return Err(Error::invalid(
                "the data is a half spectrum already: use `inverse_real`, or a second pipeline",
            ));
        }
        self.pad(along)?;
        (self.shape[along.axis], self.halved) = (along.len / 2 + 1, Some(along.axis));
        Ok(())
    }

    fn restore(&mut self, along: &Along) -> Result<()> {
        let (&Along { axis, len, .. }, points) = (along, self.shape[along.axis]);
        let is_input = !self.has_real_transform && self.lens[axis].is_none();
        if self.halved.take() != Some(axis) && !is_input {
            return Err(Error::invalid(format!(
                "`inverse_real` needs a half spectrum on axis {axis}, from the input or from `forward_real`"
            )));
        }
        if len == 0 || len / 2 + 1 != points {
            return Err(Error::invalid(format!(
                "a half spectrum of {points} points is not that of {len} samples: give their number with `lengths`"
            )));
        }
        self.settle(along, true)
    }

    /// Only an axis's first transform can pad it, and only its last can crop it.
    fn settle(&mut self, along: &Along, is_whole: bool) -> Result<()> {
        let &Along { axis, len, ref keep } = along;
        if self.lens[axis].replace(len).is_some_and(|earlier| earlier != len || !is_whole) {
            return Err(Error::invalid(format!(
                "all transforms along axis {axis} must have one length: use a second pipeline"
            )));
        }
        self.shape[axis] = keep.as_ref().map_or(len, |keep| (keep.start..keep.end.min(len)).len());
        Ok(())
    }
}
