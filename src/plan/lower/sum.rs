//! A weighted sum along an axis, which is a product with a matrix.
//!
//! Within a pass it is an exchange, so the tile holds all its terms and results. At the start of a
//! pass the load does it, and then the tile need hold neither.

use super::walk::{Bundle, Walk};
use crate::plan::ir::pass::{Place, Source, Step, Terms};
use crate::plan::ir::request::SumAlong;

impl Bundle {
    /// Its only step, if that is a sum.
    pub(crate) fn sum(&self) -> Option<&Terms> {
        if let [Step::Sum { terms, .. }] = &self.steps[..] { Some(terms) } else { None }
    }
}

impl Walk<'_> {
    pub(super) fn sum_along(&mut self, sum: &SumAlong) {
        let (axis, matrix) = (&self.cells.axes[sum.axis], &self.request.operands[sum.matrix]);
        let (digit, positions) = (axis.digits.start, axis.live.clone());
        self.enter_digit(digit);
        self.bundle.held = positions.end.max(sum.len);
        self.cells.set_live(sum.axis, 0..sum.len);
        self.cells.is_real &= !matrix.format.is_complex;
        let weights =
            Place::new(Source::Operand(sum.matrix), matrix.format, self.cells.address(matrix));
        let terms = Terms { digit, positions, weights, weight_stride: sum.term_stride };
        self.push(Step::Sum { terms, bounds: self.cells.bounds(), lens: self.cells.lens.clone() });
    }
}
