//! Cosine and sine transforms along an axis of several digits.
//!
//! No tile holds such a line, so only a load or a store can reorder it. An axis with one transform
//! is therefore in the order that this needs from the first load on, or until the last store. Any
//! other is padded to the period, which needs no order but four times the work.

use super::four_step::Ends;
use super::walk::Walk;
use crate::plan::ir::cells::{Cells, Fold, Sequence};
use crate::plan::ir::cosine::{Cosine, Domain};
use crate::plan::ir::map::Bound;
use crate::plan::ir::pairs::{Order, Pairs, Run};
use crate::plan::ir::pass::{Action, Phases, Step, Table};
use crate::plan::ir::request::{Along, Operation, Request, Unary};

impl Request {
    /// The cosine transform along `axis`, if the axis can be reordered for it.
    pub(super) fn reordering_along(&self, axis: usize) -> Option<Cosine> {
        let mut transforms = self.transforms_along(axis);
        let (Some((along, &Operation::Cosine(_, cosine))), None) =
            (transforms.next(), transforms.next())
        else {
            return None;
        };
        let is_alone = self.repeat.is_none() && !self.output.shifted.contains(&axis);
        (cosine.number > 1 && along.len == self.shape[axis] && is_alone).then_some(cosine)
    }

    /// The length of the Fourier transforms along `axis` if it is split into digits.
    pub(crate) fn len_when_split(&self, axis: usize) -> Option<usize> {
        Some(match self.transforms_along(axis).next()? {
            (along, Operation::Cosine(_, cosine)) if self.reordering_along(axis).is_none() => {
                cosine.period(along.len)
            }
            (along, _) => along.len,
        })
    }
}

impl Cells {
    /// Whether a reordered axis takes a real transform, which leaves or takes a half spectrum.
    pub(super) fn folds_for(&self, along: &Along, cosine: Cosine) -> bool {
        cosine.number < 4 && self.splits_exactly(along)
    }

    /// Arranges the input's long axes as their cosine transforms take them.
    pub(super) fn start_for_cosines(&mut self, request: &Request) {
        for (axis, &len) in request.shape.iter().enumerate() {
            let (along, is_long) = (Along::new(axis, len), self.axes[axis].digits.len() > 1);
            let Some(cosine) = request.reordering_along(axis).filter(|_| is_long) else { continue };
            if cosine.reordered_side() == Domain::Samples {
                self.axes[axis].sequence = Sequence::Makhoul;
            } else if self.folds_for(&along, cosine) {
                self.start_as_half_spectrum(&along);
                self.spread_parts(&along, cosine);
            }
        }
    }

    /// Frequency k of the half spectrum stands for the real numbers k and n - k. Here they become two
    /// cells, at the positions k and n + k of a fold twice as long, whose mirror image n - k is.
    fn spread_parts(&mut self, along: &Along, cosine: Cosine) {
        let digit = self.heaviest_first(along.axis)[0];
        self.lens[digit] *= 2;
        let axis = &mut self.axes[along.axis];
        axis.fold = axis.fold.map(|fold| Fold { len: 2 * along.len, ..fold });
        axis.live = 0..along.len;
        axis.sequence = if cosine.is_sine { Sequence::Reversed } else { Sequence::Natural };
    }

    /// The pairs of cells that `spread_parts` has made.
    fn spread_pairs(&self, axis: usize) -> Pairs {
        let digit = self.heaviest_first(axis)[0];
        let (samples, points) = (self.lens[digit], self.lens[digit] / 2);
        let parts = [0, points].map(|first| Run::new(first as i64, 1, points));
        Pairs { digit, samples, order: Some(Order { points, parts }) }
    }
}

impl Walk<'_> {
    /// Type II.
    pub(super) fn enter_fold(&mut self, along: &Along, cosine: Cosine) {
        self.alternate_if(cosine.is_sine, along.axis);
        self.by_digits(along.axis, along.len, Ends::FromReal);
        self.turn_by_half_a_sample(along);
        self.unary(Unary::Conjugate);
        self.cells.spread_parts(along, cosine);
        self.push(Step::Unpair(self.cells.spread_pairs(along.axis)));
    }

    /// Type III. Each of its samples is in two frequencies, and so has half its weight in either.
    pub(super) fn leave_fold(&mut self, along: &Along, cosine: Cosine) {
        let (axis, pairs) = (along.axis, self.cells.spread_pairs(along.axis));
        self.push(Step::Sample(
            Action::ClearOutside,
            vec![Bound::new(self.cells.index(axis), along.len)],
        ));
        self.everywhere(Action::Weigh { index: self.cells.constant(0).into(), at: 0, weight: 0.5 });
        self.push(Step::Pair(pairs));
        self.cells.lens[pairs.digit] /= 2;
        self.turn_by_half_a_sample(along);
        self.by_digits(axis, along.len, Ends::ToReal);
        self.cells.axes[axis].sequence = Sequence::Makhoul;
        self.alternate_if(cosine.is_sine, axis);
    }

    fn turn_by_half_a_sample(&mut self, along: &Along) {
        let phases = Phases { first: 0, step: 1, period: 4 * along.len };
        self.multiply_by(Table::Phases { phases, len: along.len }, self.cells.position(along.axis));
    }
}
