//! Real transforms, to and from a half spectrum.

use super::four_step::Ends;
use super::lengths::{has_butterflies, is_paired};
use super::walk::Walk;
use crate::plan::ir::cells::{Cells, Fold};
use crate::plan::ir::map::Form;
use crate::plan::ir::pairs::Pairs;
use crate::plan::ir::pass::{Action, Gather, Step};
use crate::plan::ir::request::{Along, Unary};

impl Cells {
    /// Arranges the input's cells as a real forward transform would have left them.
    pub(super) fn start_as_half_spectrum(&mut self, along: &Along) {
        if self.splits_exactly(along) {
            let digit = self.axes[along.axis].digits.start;
            self.reverse_weights(along.axis, &self.lens.clone());
            self.axes[along.axis].fold =
                Some(Fold { digit, radix: self.lens[digit], len: along.len });
            self.lens[digit] = self.lens[digit] / 2 + 1;
        }
    }
}

impl Walk<'_> {
    pub(super) fn real_forward(&mut self, along: &Along) {
        let (axis, len) = (along.axis, along.len);
        let digits = self.cells.axes[axis].digits.clone();
        if !self.cells.is_real {
            self.unary(Unary::RealPart);
        }
        if self.cells.splits_exactly(along) {
            self.by_digits(axis, len, Ends::FromReal);
            self.everywhere(Action::Reflect { frequency: self.cells.position(axis), len });
        } else if digits.len() == 1 && is_paired(len) {
            self.enter_digit(digits.start);
            self.pad(axis, len);
            self.digit_from_real(digits.start, len);
        } else {
            self.complex(along);
        }
        if digits.len() > 1 || !has_butterflies(len) {
            self.real_ends(self.cells.position(axis), len, 1);
        }
        self.cells.set_live(axis, 0..len / 2 + 1);
        self.cells.is_real = false;
    }

    pub(super) fn real_inverse(&mut self, along: &Along) {
        let (axis, len) = (along.axis, along.len);
        let digits = self.cells.axes[axis].digits.clone();
        self.unary(Unary::Conjugate);
        if self.cells.splits_exactly(along) {
            self.everywhere(Action::Reflect { frequency: self.cells.position(axis), len });
            self.real_ends(self.cells.position(axis), len, 1);
            if self.request.input.callback.is_some() {
                self.double_for_mirror_images(axis);
            }
            self.by_digits(axis, len, Ends::ToReal);
        } else if digits.len() == 1 && is_paired(len) {
            self.enter_digit(digits.start);
            self.digit_to_real(digits.start, len);
        } else {
            // The missing frequencies would add the conjugate of what the others give.
            self.real_ends(self.cells.position(axis), len, 2);
            self.complex(along);
            self.unary(Unary::RealPart);
        }
        self.cells.set_live(axis, 0..len);
        self.cells.is_real = true;
    }

    /// Where the folded digit is 0 or half its radix, an element and its mirror image each have a
    /// cell, but a callback loads only the element's. Since only the real part of the two terms' sum
    /// is used, twice the one term does as well. Frequencies 0 and `len / 2` have no second cell.
    fn double_for_mirror_images(&mut self, axis: usize) {
        let Some(Fold { digit, radix, len }) = self.cells.axes[axis].fold else { return };
        let indices =
            [(self.cells.digit(digit), radix, 2.0), (self.cells.position(axis), len, 0.5)];
        for (index, period, weight) in indices {
            for at in [0].into_iter().chain(period.is_multiple_of(2).then_some(period / 2)) {
                self.everywhere(Action::Weigh { index: index.clone().into(), at, weight });
            }
        }
    }

    pub(super) fn real_ends(&mut self, frequency: Form, len: usize, weight: u8) {
        self.everywhere(Action::RealEnds { frequency, len, weight });
    }

    pub(super) fn digit_from_real(&mut self, digit: usize, len: usize) {
        let half = len / 2;
        if is_paired(len) {
            self.push(Step::Pair(Pairs::of_neighbours(digit, len)));
            self.within_tile(digit, half);
            self.gather(digit, Gather::Untangle(half));
        } else {
            self.within_tile(digit, len);
        }
        self.cells.lens[digit] = half + 1;
    }

    pub(super) fn digit_to_real(&mut self, digit: usize, len: usize) {
        let half = len / 2;
        if is_paired(len) {
            self.real_ends(self.cells.digit(digit), len, 1);
            self.gather(digit, Gather::Tangle(half));
            self.within_tile(digit, half);
            self.push(Step::Unpair(Pairs::of_neighbours(digit, len)));
        } else {
            self.real_ends(self.cells.digit(digit), len, 2);
            self.clear_outside(self.cells.digit(digit), half + 1);
            self.within_tile(digit, len);
            self.unary(Unary::RealPart);
        }
        self.cells.lens[digit] = len;
        self.bundle.held = self.bundle.held.max(half + 1);
    }
}
