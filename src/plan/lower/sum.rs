//! A weighted sum along an axis, which is a product with a matrix.
//!
//! Within a pass it is an exchange, so the tile holds all its terms and results. At the start of a
//! pass the load does it, and then the tile need hold neither.

use super::walk::{Bundle, Walk};
use crate::plan::ir::pass::{Step, Terms};
use crate::plan::ir::request::SumAlong;

impl Bundle {
    /// Its only step, if that is a sum.
    pub(crate) fn sum(&self) -> Option<&Terms> {
        if let [Step::Sum { terms, .. }] = &self.steps[..] { Some(terms) } else { None }
    }
}

impl Walk<'_> {
    pub(super) fn sum_along(&mut self, sum: &SumAlong) {
        let axis = &self.cells.axes[sum.axis];
        let (digit, positions) = (axis.digits.start, axis.live.clone());
        self.enter_digit(digit);
        self.bundle.held = positions.end.max(sum.len);
        self.cells.set_live(sum.axis, 0..sum.len);
        let (weights, weight_stride) = (self.operand(sum.matrix), sum.term_stride);
        let are_real = self.cells.is_real;
        self.cells.is_real &= !weights.format.is_complex;
        let bands = sum.bands.map(|bands| self.operand(bands.operand).into());
        let most = sum.bands.map_or(positions.len(), |bands| bands.most_terms);
        let have_gaps = sum.bands.is_some_and(|bands| bands.have_gaps);
        let terms =
            Terms { digit, positions, weights, weight_stride, bands, most, have_gaps, are_real };
        self.push(Step::Sum { terms, bounds: self.cells.bounds(), lens: self.cells.lens.clone() });
    }
}
