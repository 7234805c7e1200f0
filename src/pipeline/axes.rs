//! Follows the data's shape through a pipeline's transforms.

use crate::error::{Error, Result};
use crate::fft::layout::Array;
use crate::fft::norm::Direction;
use crate::fft::spec::checked_axes;
use crate::plan::request::{Along, Operation};

#[derive(Clone, Debug)]
pub(super) struct Axes {
    pub(super) shape: Vec<usize>,
    /// The axis that holds a half spectrum.
    pub(super) halved: Option<usize>,
    pub(super) shifted: Vec<usize>,
    selected: Vec<usize>,
    /// Whether the selection has yet to be used.
    is_selection_new: bool,
    /// Of the transforms along each axis, once given or used.
    lens: Vec<Option<usize>>,
    is_transformed: Vec<bool>,
    has_real_transform: bool,
}

impl Axes {
    pub(super) fn new(shape: &[usize]) -> Self {
        Self {
            shape: shape.to_vec(),
            halved: None,
            shifted: Vec::new(),
            selected: (0..shape.len()).collect(),
            is_selection_new: false,
            lens: vec![None; shape.len()],
            is_transformed: vec![false; shape.len()],
            has_real_transform: false,
        }
    }

    pub(super) fn select(&mut self, axes: &[usize]) -> Result<()> {
        self.selected = checked_axes(Some(axes), self.shape.len())?;
        self.is_selection_new = true;
        Ok(())
    }

    pub(super) fn selected(&mut self) -> Vec<usize> {
        self.is_selection_new = false;
        self.selected.clone()
    }

    pub(super) fn set_lens(&mut self, lens: &[usize]) -> Result<()> {
        if lens.len() != self.selected.len() {
            let axes = &self.selected;
            return Err(Error::invalid(format!(
                "the lengths {lens:?} are not one for each of the axes {axes:?}"
            )));
        }
        for (&axis, &len) in self.selected.iter().zip(lens) {
            if self.is_transformed[axis] && self.lens[axis] != Some(len) {
                return Err(Error::invalid(format!(
                    "all transforms along axis {axis} must have one length: use a second pipeline"
                )));
            }
            self.lens[axis] = Some(len);
        }
        Ok(())
    }

    /// Fails if axes or lengths were given that no step took up.
    pub(super) fn check_all_used(&self) -> Result<()> {
        let is_unused = |axis: usize| !self.is_transformed[axis] && self.lens[axis].is_some();
        if self.is_selection_new || (0..self.shape.len()).any(is_unused) {
            return Err(Error::invalid(
                "`axes` and `lengths` apply to the steps after them: put them before the transform",
            ));
        }
        Ok(())
    }

    /// Fails unless `body`, which led here from `start`, can run again. Equal shapes do not show
    /// that: a half spectrum of 1 or 2 samples has as many points.
    pub(super) fn check_can_repeat(&self, start: &Self, body: &[Operation]) -> Result<()> {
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

    pub(super) fn shift(&mut self) {
        self.shifted = self.selected();
        self.shifted.retain(|&axis| Some(axis) != self.halved);
    }

    pub(super) fn len_along(&self, axis: usize) -> usize {
        self.lens[axis].unwrap_or(self.shape[axis])
    }

    /// The operations of a transform along the selected axes, and how many points it has.
    pub(super) fn transform(
        &mut self,
        direction: Direction,
        is_real: bool,
    ) -> Result<(Vec<Operation>, usize)> {
        let mut axes = self.selected();
        let real_axis = axes.pop_if(|_| is_real);
        let complex: Vec<Along> =
            axes.iter().map(|&axis| self.along(axis)).collect::<Result<_>>()?;
        let operations = match (real_axis, direction) {
            (None, _) if is_real => return Err(Error::invalid("a real transform needs an axis")),
            (None, Direction::Forward) => vec![Operation::Forward(complex)],
            (None, Direction::Inverse) => vec![Operation::Inverse(complex)],
            (Some(axis), Direction::Forward) => {
                vec![Operation::ToHalfSpectrum(self.halve(axis)?), Operation::Forward(complex)]
            }
            (Some(axis), Direction::Inverse) => {
                vec![Operation::Inverse(complex), Operation::FromHalfSpectrum(self.restore(axis)?)]
            }
        };
        self.has_real_transform |= is_real;
        let whole = (0..self.shape.len()).map(|axis| {
            if self.halved == Some(axis) { self.len_along(axis) } else { self.shape[axis] }
        });
        Array::new("the padded data", whole.collect(), None)?;
        Ok((operations, self.selected.iter().map(|&axis| self.len_along(axis)).product()))
    }

    fn along(&mut self, axis: usize) -> Result<Along> {
        let (len, present) = (self.len_along(axis), self.shape[axis]);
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
        Ok(self.settle(axis, len))
    }

    fn settle(&mut self, axis: usize, len: usize) -> Along {
        (self.shape[axis], self.lens[axis], self.is_transformed[axis]) = (len, Some(len), true);
        Along::new(axis, len)
    }

    fn halve(&mut self, axis: usize) -> Result<Along> {
        if self.halved.is_some() {
            return Err(Error::invalid(
                "the data is a half spectrum already: use `inverse_real`, or a second pipeline",
            ));
        }
        let along = self.along(axis)?;
        (self.shape[axis], self.halved) = (along.len / 2 + 1, Some(axis));
        Ok(along)
    }

    fn restore(&mut self, axis: usize) -> Result<Along> {
        let is_input = !self.has_real_transform && !self.is_transformed[axis];
        if self.halved.take() != Some(axis) && !is_input {
            return Err(Error::invalid(format!(
                "`inverse_real` needs a half spectrum on axis {axis}, from the input or from `forward_real`"
            )));
        }
        let points = self.shape[axis];
        let len = self.lens[axis].unwrap_or(2 * (points - 1));
        if len == 0 || len / 2 + 1 != points {
            return Err(Error::invalid(format!(
                "a half spectrum of {points} points is not that of {len} samples: give their number with `lengths`"
            )));
        }
        Ok(self.settle(axis, len))
    }
}
