//! Bluestein's algorithm: a transform of any length as a convolution with a chirp.

use super::four_step::Ends;
use super::walk::Walk;
use crate::plan::ir::map::{Bound, Form};
use crate::plan::ir::pass::{Action, Place, Source, Step, Table};
use crate::plan::ir::request::{Along, Unary, Verb};

impl Walk<'_> {
    pub(super) fn bluestein(&mut self, digit: usize, len: usize, padded: usize) {
        let position = self.cells.digit(digit);
        self.multiply_by(Table::Chirp { len }, position.clone());
        self.clear_outside(position.clone(), len);
        self.convolve(position, len, vec![padded], |walk| walk.butterflies(digit, padded));
    }

    /// Bluestein's convolution with the digits transformed there and back, so that the two
    /// transforms meet in one pass and nothing is transposed.
    pub(super) fn long_bluestein(&mut self, along: &Along) {
        let (axis, len) = (along.axis, along.len);
        let order = self.cells.heaviest_first(axis);
        let digits: Vec<usize> = order.iter().map(|&digit| self.cells.lens[digit]).collect();
        let (padded, position) = (digits.iter().product(), self.cells.position(axis));
        self.multiply_by(Table::Chirp { len }, position.clone());
        self.convolve(position, len, digits, |walk| walk.by_digits(axis, padded, Ends::Complex));
        self.cells.set_live(axis, 0..len);
    }

    /// All that follows the first chirp. Conjugating makes the second transform an inverse.
    fn convolve(&mut self, at: Form, len: usize, digits: Vec<usize>, forward: impl Fn(&mut Self)) {
        forward(self);
        self.multiply_by(Table::ChirpSpectrum { len, digits }, at.clone());
        self.unary(Unary::Conjugate);
        forward(self);
        self.unary(Unary::Conjugate);
        self.multiply_by(Table::Chirp { len }, at);
    }

    pub(super) fn multiply_by(&mut self, table: Table, index: Form) {
        let bound = Bound::new(index.clone(), table.len());
        let place = Place::new(Source::Table(table), self.request.precision.complex(), index);
        self.push(Step::Sample(Action::With(Verb::Multiply, place), vec![bound]));
    }
}
