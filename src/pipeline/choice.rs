//! The axes and lengths that `axes` and `lengths` have chosen for the steps after them.

use super::step::Recipe;
use crate::array::checked_axes;
use crate::error::{Error, Result};

pub(super) struct Choice {
    /// All, unless some were chosen.
    axes: Option<Vec<usize>>,
    /// The step that chose them, until another takes them up.
    unused_since: Option<usize>,
    /// For each axis, a length that no transform has yet taken up, with the step that chose it.
    lens: Vec<Option<(usize, usize)>>,
}

impl Choice {
    pub(super) fn new(rank: usize) -> Self {
        Self { axes: None, unused_since: None, lens: vec![None; rank] }
    }

    pub(super) fn set_axes(&mut self, axes: &[usize], step: usize) -> Result<()> {
        (self.axes, self.unused_since) =
            (Some(checked_axes(Some(axes), self.lens.len())?), Some(step));
        Ok(())
    }

    pub(super) fn set_lens(&mut self, lens: &[usize], step: usize) -> Result<()> {
        self.paired_with(lens)?
            .into_iter()
            .for_each(|(axis, len)| self.lens[axis] = Some((len, step)));
        Ok(())
    }

    /// Each axis with its own of `lens`.
    pub(super) fn paired_with(&self, lens: &[usize]) -> Result<Vec<(usize, usize)>> {
        let axes = self.axes();
        if lens.len() != axes.len() || lens.contains(&0) {
            return Err(Error::invalid(format!(
                "the lengths {lens:?} must be at least 1, and one for each of the axes {axes:?}"
            )));
        }
        Ok(axes.into_iter().zip(lens.iter().copied()).collect())
    }

    pub(super) fn take_axes(&mut self) -> Vec<usize> {
        self.unused_since = None;
        self.axes()
    }

    pub(super) fn take_len(&mut self, axis: usize) -> Option<usize> {
        self.lens[axis].take().map(|(len, _)| len)
    }

    /// Keeps the choice on the same axes when a new one comes before the one with this number.
    pub(super) fn insert(&mut self, new: usize) {
        self.lens.insert(new, None);
        self.axes.iter_mut().flatten().for_each(|axis| *axis += usize::from(*axis >= new));
    }

    /// The axes that nothing has taken up, with the step that chose them.
    pub(super) fn unused_axes(&self) -> Option<(&[usize], usize)> {
        self.axes.as_deref().zip(self.unused_since)
    }

    /// Fails if axes or lengths were chosen to no effect. `transformed` has each axis's last length.
    pub(super) fn check_all_used(
        &self,
        recipe: &Recipe,
        transformed: &[Option<usize>],
    ) -> Result<()> {
        let mut lens = self.lens.iter().zip(transformed);
        let unused_len =
            lens.find_map(|(asked, &last)| asked.filter(|&(len, _)| Some(len) != last));
        let (step, takers) = match (unused_len, self.unused_since) {
            (Some((_, step)), _) => (step, "a transform along those axes"),
            (_, Some(step)) => (step, "a window, a transform, `resample_spectrum` or `shift`"),
            _ => return Ok(()),
        };
        let label = recipe.label(step);
        Err(Error::invalid(format!(
            "{label} has no effect: put it before {takers}, or leave it out"
        )))
    }

    fn axes(&self) -> Vec<usize> {
        self.axes.clone().unwrap_or_else(|| (0..self.lens.len()).collect())
    }
}
