//! The algorithms: how a transform along one axis becomes steps on its digits.
//!
//! Every transform here has the forward sign. An inverse is one between two conjugations.

use super::cells::{Cells, Fold};
use super::lengths::{Method, has_butterflies};
use super::map::{Bound, Form};
use super::pass::{Action, Gather, Step, Table};
use super::request::{Along, Unary, Verb};
use super::walk::Walk;

/// Whether a real transform of `len` samples is done as a complex one of half the length.
pub(super) fn is_paired(len: usize) -> bool {
    len.is_multiple_of(2) && len > 2
}

/// Which digit of a long transform is real, if any: the first or the last.
#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Complex,
    FromReal,
    ToReal,
}

impl Cells {
    /// Whether the digits of the axis have butterflies that make up the transform.
    fn splits_exactly(&self, along: &Along) -> bool {
        let axis = &self.axes[along.axis];
        let lens = &self.lens[axis.digits.clone()];
        axis.fold.is_some() || (lens.len() > 1 && lens.iter().product::<usize>() == along.len)
    }

    fn reverse_weights(&mut self, axis: usize, full_len: impl Fn(&Self, usize) -> usize) {
        let mut weight = 1;
        for digit in self.heaviest_first(axis) {
            self.weights[digit] = weight;
            weight *= full_len(self, digit);
        }
    }

    /// Arranges the input's cells as a real forward transform would have left them.
    pub(super) fn start_as_half_spectrum(&mut self, along: &Along) {
        if self.splits_exactly(along) {
            let digit = self.axes[along.axis].digits.start;
            self.reverse_weights(along.axis, |cells, digit| cells.lens[digit]);
            self.axes[along.axis].fold =
                Some(Fold { digit, radix: self.lens[digit], len: along.len });
            self.lens[digit] = self.lens[digit] / 2 + 1;
        }
    }
}

impl Walk<'_> {
    pub(super) fn complex(&mut self, along: &Along) {
        let digits = self.cells.axes[along.axis].digits.clone();
        if self.cells.splits_exactly(along) {
            self.by_digits(along.axis, along.len, Ends::Complex);
        } else if digits.len() > 1 {
            self.long_bluestein(along);
        } else if along.len > 1 {
            self.enter_digit(digits.start);
            self.pad(along.axis, along.len);
            self.within_tile(digits.start, along.len);
        }
        self.cells.is_real = false;
    }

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

    fn real_ends(&mut self, frequency: Form, len: usize, weight: u8) {
        self.everywhere(Action::RealEnds { frequency, len, weight });
    }

    fn pad(&mut self, axis: usize, len: usize) {
        let live = self.cells.axes[axis].live.len();
        if live < len {
            self.clear_outside(self.cells.position(axis), live);
            self.cells.set_live(axis, 0..len);
        }
    }

    fn clear_outside(&mut self, position: Form, len: usize) {
        self.push(Step::Sample(Action::ClearOutside, vec![Bound::new(position, len)]));
    }

    /// The four-step algorithm, for any number of digits. A real transform halves its first digit
    /// on the way in, or restores its last on the way out, and so does half the work on the others.
    fn by_digits(&mut self, axis: usize, len: usize, ends: Ends) {
        let digits = self.cells.heaviest_first(axis);
        let mut radices = self.cells.lens.clone();
        if let Some(fold) = self.cells.axes[axis].fold {
            radices[fold.digit] = fold.radix;
        }
        let (mut done, mut span) = (self.cells.constant(0), 1);
        for &digit in &digits {
            let radix = radices[digit];
            let next = self.cells.digit(digit);
            let join = Step::JoinDigits { done: done.clone(), next, len: span * radix };
            if ends == Ends::ToReal && span * radix == len {
                // Twiddles are cheap only within butterflies, and this digit's pass starts outside them.
                self.push(join);
                self.enter_digit(digit);
                self.digit_to_real(digit, radix);
                self.cells.axes[axis].fold = None;
            } else {
                self.enter_digit(digit);
                if span > 1 {
                    self.push(join);
                } else if ends != Ends::ToReal {
                    self.pad(axis, len);
                }
                if ends == Ends::FromReal && span == 1 {
                    self.digit_from_real(digit, radix);
                    self.cells.axes[axis].fold = Some(Fold { digit, radix, len });
                } else {
                    self.butterflies(digit, radix);
                }
            }
            self.cells.is_real = false;
            done.strides[digit] = span as i64;
            span *= radix;
        }
        self.cells.reverse_weights(axis, |_, digit| radices[digit]);
    }

    fn digit_from_real(&mut self, digit: usize, len: usize) {
        let half = len / 2;
        if is_paired(len) {
            self.push(Step::Pair(digit));
            self.within_tile(digit, half);
            self.gather(digit, Gather::Untangle(half));
        } else {
            self.within_tile(digit, len);
        }
        self.cells.lens[digit] = half + 1;
    }

    fn digit_to_real(&mut self, digit: usize, len: usize) {
        let half = len / 2;
        if is_paired(len) {
            self.real_ends(self.cells.digit(digit), len, 1);
            self.gather(digit, Gather::Tangle(half));
            self.within_tile(digit, half);
            self.push(Step::Unpair(digit));
        } else {
            self.real_ends(self.cells.digit(digit), len, 2);
            self.clear_outside(self.cells.digit(digit), half + 1);
            self.within_tile(digit, len);
            self.unary(Unary::RealPart);
        }
        self.cells.lens[digit] = len;
        self.unit.held = self.unit.held.max(half + 1);
    }

    /// The digits' lengths with `digit` at `len`, which the tile then has to hold.
    fn holding(&mut self, digit: usize, len: usize) -> Vec<usize> {
        self.unit.held = self.unit.held.max(len);
        let mut lens = self.cells.lens.clone();
        lens[digit] = len;
        lens
    }

    fn butterflies(&mut self, digit: usize, len: usize) {
        let lens = self.holding(digit, len);
        self.push(Step::Transform { digit, lens });
    }

    fn gather(&mut self, digit: usize, gather: Gather) {
        let lens = self.holding(digit, gather.len());
        self.push(Step::Gather { digit, gather, lens });
    }

    fn within_tile(&mut self, digit: usize, len: usize) {
        let method = Method::of(len, self.most_radix, self.request.precision);
        self.unit.held = self.unit.held.max(method.held(len));
        match method {
            Method::Butterflies => self.butterflies(digit, len),
            Method::Rader => self.rader(digit, len),
            Method::Bluestein { padded } => self.bluestein(digit, len, padded),
        }
    }

    /// The second transform has the forward sign too. That reverses its results, which the order
    /// of the roots makes up for.
    fn rader(&mut self, digit: usize, prime: usize) {
        self.gather(digit, Gather::ToPowers(prime));
        self.butterflies(digit, prime - 1);
        self.push(Step::ConvolveWithRoots { digit, prime });
        self.butterflies(digit, prime - 1);
        self.gather(digit, Gather::FromPowers(prime));
    }

    fn bluestein(&mut self, digit: usize, len: usize, padded: usize) {
        let position = self.cells.digit(digit);
        self.chirp(position.clone(), len);
        self.clear_outside(position.clone(), len);
        self.butterflies(digit, padded);
        self.chirp_spectrum(position.clone(), len, vec![padded]);
        self.butterflies(digit, padded);
        self.unary(Unary::Conjugate);
        self.chirp(position, len);
    }

    /// Bluestein's convolution with the digits transformed there and back, so that the two
    /// transforms meet in one pass and nothing is transposed.
    fn long_bluestein(&mut self, along: &Along) {
        let (axis, len) = (along.axis, along.len);
        let order = self.cells.heaviest_first(axis);
        let digits: Vec<usize> = order.iter().map(|&digit| self.cells.lens[digit]).collect();
        let (padded, position) = (digits.iter().product(), self.cells.position(axis));
        self.chirp(position.clone(), len);
        self.by_digits(axis, padded, Ends::Complex);
        self.chirp_spectrum(position.clone(), len, digits);
        self.by_digits(axis, padded, Ends::Complex);
        self.unary(Unary::Conjugate);
        self.chirp(position, len);
        self.cells.set_live(axis, 0..len);
    }

    fn chirp(&mut self, position: Form, len: usize) {
        self.multiply_by(Table::Chirp { len }, position);
    }

    /// Also conjugates, which makes the next transform the convolution's inverse.
    fn chirp_spectrum(&mut self, position: Form, len: usize, digits: Vec<usize>) {
        self.multiply_by(Table::ChirpSpectrum { len, digits }, position);
        self.unary(Unary::Conjugate);
    }

    fn multiply_by(&mut self, table: Table, index: Form) {
        let bound = Bound::new(index.clone(), table.len());
        let place = self.table_place(table, index);
        self.push(Step::Sample(Action::With(Verb::Multiply, place), vec![bound]));
    }
}
