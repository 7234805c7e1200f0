//! Steps that choose, repeat or rearrange elements. Most only change where a leg loads from.

use std::ops::Range;

use super::{Builder, Given};
use crate::error::{Error, Result};
use crate::plan::ir::request::{Access, Operation, Pointwise, Verb};
use crate::program::leg::Source;
use crate::program::route::Home;

/// Up to so many points, a half spectrum is likely to lie in one tile, where a sum can crop it.
const MOST_POINTS_IN_TILE: usize = 4097;

impl Builder {
    /// Keeps these elements along `axis`.
    pub(crate) fn crop(&mut self, axis: usize, kept: Range<usize>) -> Result<()> {
        let len = self.axes.len_of(axis)?;
        if kept.is_empty() || kept.end > len {
            return Err(Error::invalid(format!(
                "{kept:?} must be some of the {len} elements along axis {axis}"
            )));
        } else if kept.len() == len {
            return Ok(());
        }
        self.finish_shift(|shifted| shifted == axis);
        if self.crops_last_transform(axis, &kept) {
            self.break_loop();
            return self.axes.keep(axis, kept.len());
        } else if self.axes.halved == Some(axis)
            && len <= MOST_POINTS_IN_TILE
            && !self.is_leg_empty()
        {
            return self.multiply_matrix(axis, kept.len(), |at| [(kept.start + at, 1.0)]);
        }
        let input = self.view();
        input.offset += (kept.start * input.strides[axis]) as i64;
        self.resize_view(axis, kept.len())
    }

    /// Takes a half spectrum that has become real for samples like any others.
    pub(crate) fn forget_half_spectrum(&mut self, axis: usize) -> Result<()> {
        self.view();
        self.resize_view(axis, self.axes.shape[axis])
    }

    /// Replaces `axis` by two, and each element by x[i] times the conjugate of x[j] along them.
    pub(crate) fn cross_products(&mut self, axis: usize) -> Result<()> {
        self.axes.check_has(&[axis])?;
        let (array, mut shape) = (self.store(), self.axes.shape.clone());
        self.axes.insert(axis + 1)?;
        self.begin_leg(Home::Array(array));
        shape.insert(axis, 1);
        let (source, format) = (Source::Array(array), self.format());
        self.with(Verb::Multiply, &Given { source, format, shape, is_per_item: true }, true)
    }

    /// Puts a saved array after the data along `axis`.
    pub(crate) fn append(&mut self, axis: usize, name: &str) -> Result<()> {
        self.axes.check_has(&[axis])?;
        let (Given { shape, format, .. }, data) = (self.saved(name)?, &self.axes.shape);
        let agrees = |other: usize| other == axis || shape[other] == data[other];
        if shape.len() != data.len() || !(0..data.len()).all(agrees) {
            return Err(Error::invalid(format!(
                "{name:?} has the shape {shape:?}, and the data {data:?}: they can differ only along axis {axis}"
            )));
        }
        let (mut both, start) = (self.axes.clone(), data[axis]);
        both.begin_leg();
        both.shifted.clear();
        both.resize(axis, start + shape[axis])?;
        let format = if format.is_complex { format } else { self.format() };
        let (access, home) =
            (Access::dense(format, &both.shape), Home::Array(self.route.arrays.len()));
        self.route.arrays.push((format, access.distance));
        self.end_leg(home, access.clone());
        self.begin_with(name)?;
        self.end_leg(home, Access { offset: (start * access.strides[axis]) as i64, ..access });
        (self.axes, self.is_real) = (both, !format.is_complex);
        self.begin_leg(home);
        Ok(())
    }

    /// Repeats the data along its axes of length 1, and along new first ones, until it covers `shape`.
    pub(super) fn spread_over(&mut self, shape: &[usize]) -> Result<()> {
        let data = &self.axes.shape;
        if shape.iter().rev().zip(data.iter().rev()).any(|(&n, &m)| n != m && n.min(m) > 1) {
            return Err(Error::invalid(format!(
                "the shape {shape:?} does not broadcast with the data's, {data:?}: counted from \
                 the last axis, each two lengths must be equal, or one of them 1"
            )));
        }
        while self.axes.shape.len() < shape.len() {
            self.view().strides.insert(0, 0);
            self.leg.request.shape.insert(0, 1);
            self.axes.insert(0)?;
        }
        for (axis, &len) in (self.axes.shape.len() - shape.len()..).zip(shape) {
            if self.axes.shape[axis] < len {
                self.view().strides[axis] = 0;
                self.resize_view(axis, len)?;
            }
        }
        Ok(())
    }

    /// The input of a leg that has no steps yet.
    fn view(&mut self) -> &mut Access {
        self.cut();
        self.break_loop();
        &mut self.leg.request.input
    }

    fn resize_view(&mut self, axis: usize, len: usize) -> Result<()> {
        self.leg.request.shape[axis] = len;
        self.axes.resize(axis, len)
    }

    /// Has the last transform along `axis` keep only these results, if no step since depends on them.
    fn crops_last_transform(&mut self, axis: usize, kept: &Range<usize>) -> bool {
        for operation in self.open_operations().iter_mut().rev() {
            let axes = match operation {
                Operation::Forward(axes) | Operation::Inverse(axes) => &mut axes[..],
                Operation::FromHalfSpectrum(along) => std::slice::from_mut(along),
                Operation::Pointwise(Pointwise::Unary(_)) => continue,
                _ => return false,
            };
            if let Some(along) = axes.iter_mut().find(|along| along.axis == axis) {
                let start = along.keep.as_ref().map_or(0, |keep| keep.start) + kept.start;
                along.keep = Some(start..start + kept.len());
                return true;
            }
        }
        false
    }
}
