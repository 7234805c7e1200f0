//! Steps that combine many elements of an item, or many items.

use super::{Axes, Builder};
use crate::engine::reduction::{Joiner, Joining, PeakAxis, Reducer, Reduction};
use crate::error::{Error, Result};
use crate::plan::ir::request::Access;
use crate::program::route::{Home, Node};

/// So few terms are added within a pass, where their rounding needs no compensation.
const MOST_FUSED_TERMS: usize = 32;

impl Builder {
    /// Leaves each of the axes with length 1.
    pub(crate) fn reduce_along(&mut self, reduction: Reduction, axes: &[usize]) -> Result<()> {
        self.axes.check_has(axes)?;
        let terms: usize = axes.iter().map(|&axis| self.axes.shape[axis]).product();
        if reduction == Reduction::Sum && terms <= MOST_FUSED_TERMS {
            let long = Vec::from_iter(axes.iter().filter(|&&axis| self.axes.shape[axis] > 1));
            return long.into_iter().try_for_each(|&axis| self.add_up(axis));
        }
        let mut after = self.axes.clone();
        axes.iter().try_for_each(|&axis| after.resize(axis, 1))?;
        self.reduce(reduction, axes, after)
    }

    /// Leaves one element.
    pub(crate) fn reduce_item(&mut self, reduction: Reduction) -> Result<()> {
        self.reduce(reduction, &Vec::from_iter(0..self.axes.shape.len()), Axes::new(vec![1]))
    }

    /// Leaves the other axes, and after them one with the peak's positions and its value.
    pub(crate) fn refined_peak(&mut self, axes: &[usize]) -> Result<()> {
        self.axes.check_has(axes)?;
        let shape = &self.axes.shape;
        let along = |&axis: &usize| PeakAxis { len: shape[axis], wraps: self.axes.wraps(axis) };
        let others = (0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]);
        let after = Axes::new(others.chain([axes.len() + 1]).collect());
        self.reduce(Reduction::RefinedPeak(axes.iter().map(along).collect()), axes, after)
    }

    /// Ends the route, which leaves its items dense for the joiner. A mean can take their cross
    /// products along the `crossed` axis itself, so that those are never stored.
    pub(crate) fn join(&mut self, joining: Joining, crossed: Option<usize>) -> Result<()> {
        if self.joins_items() {
            return Err(Error::invalid(
                "a pipeline joins items only once, by `mean_every`, `max_every` or an overlap-add: \
                 use a second pipeline",
            ));
        } else if self.open_loop.is_some() {
            return Err(Error::invalid(
                "a loop works on each item alone: put this step after `repeat`, or before `begin_repeat`",
            ));
        }
        let shape = self.axes.shape.clone();
        match joining {
            Joining::Mean(0) | Joining::Max(0) => {
                return Err(Error::invalid("a mean or maximum needs at least 1 frame, not 0"));
            }
            Joining::Overlap { hop, .. } if !(1..=shape[0]).contains(&hop) => {
                return Err(Error::invalid(format!(
                    "the hop must be from 1 to the frame's {} elements along axis 0, not {hop}",
                    shape[0]
                )));
            }
            Joining::Max(_) => self.check_ordered()?,
            _ => {}
        }
        let dense = self.dense();
        self.end_leg(Home::Joiner, dense.clone());
        if matches!(joining, Joining::Overlap { .. }) {
            self.axes = Axes::new(if shape.len() > 1 { shape[1..].to_vec() } else { vec![1] });
        }
        crossed.into_iter().try_for_each(|axis| self.axes.cross(axis))?;
        let joiner = Joiner::new(joining, (self.options.precision, dense.format), &shape, crossed);
        self.joined = Some((std::mem::take(&mut self.route).finished(dense.distance), joiner));
        self.saved.clear();
        self.begin_leg(Home::Joiner);
        self.leg.first_iteration = 0;
        Ok(())
    }

    fn reduce(&mut self, reduction: Reduction, axes: &[usize], mut after: Axes) -> Result<()> {
        if axes.is_empty() {
            return Err(Error::invalid("a reduction needs an axis"));
        } else if reduction != Reduction::Sum {
            self.check_ordered()?;
        }
        // The reducer needs its axes side by side, and those of a peak last and in their order.
        let shape = self.axes.shape.clone();
        let (mut order, mut reduced): (Vec<usize>, Vec<usize>) =
            (0..shape.len()).partition(|axis| !axes.contains(axis));
        let is_peak = matches!(reduction, Reduction::Peak | Reduction::RefinedPeak(_));
        if is_peak {
            reduced = axes.to_vec();
        }
        let outer = if is_peak {
            order.len()
        } else {
            order.partition_point(|axis| *axis < reduced[axes.len() - 1])
        };
        order.splice(outer..outer, reduced);
        let lens = Vec::from_iter(order.iter().map(|&axis| shape[axis]));
        let sizes = [&lens[..outer], &lens[outer..][..axes.len()], &lens[outer + axes.len()..]];
        let formats = (self.options.precision, self.format());
        let reducer = Reducer::new(reduction.clone(), formats, sizes.map(|it| it.iter().product()));

        let from = self.store_in_order(&order);
        after.shifted.clear();
        (self.axes, self.is_position) = (after, reduction == Reduction::Peak);
        let to = Home::Array(self.new_array());
        self.add_node(Node::Reducer(reducer, [Home::Array(from), to]));
        self.begin_leg(to);
        Ok(())
    }

    /// As [`Self::store`], with the axes nested in this order.
    fn store_in_order(&mut self, order: &[usize]) -> usize {
        if order.is_sorted() {
            return self.store();
        }
        let lens = Vec::from_iter(order.iter().map(|&axis| self.axes.shape[axis]));
        let (mut access, array) = (self.dense(), self.new_array());
        for (&axis, stride) in order.iter().zip(Access::dense(access.format, &lens).strides) {
            access.strides[axis] = stride;
        }
        self.end_leg(Home::Array(array), access);
        array
    }
}
