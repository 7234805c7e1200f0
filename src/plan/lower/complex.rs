//! A complex transform along one axis, by whichever algorithm suits its length.

use super::four_step::Ends;
use super::lengths::Method;
use super::walk::Walk;
use crate::plan::ir::map::{Bound, Form};
use crate::plan::ir::pass::{Action, Gather, Step};
use crate::plan::ir::request::Along;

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

    pub(super) fn pad(&mut self, axis: usize, len: usize) {
        let live = self.cells.axes[axis].live.len();
        if live < len {
            self.clear_outside(self.cells.position(axis), live);
            self.cells.set_live(axis, 0..len);
        }
    }

    pub(super) fn clear_outside(&mut self, position: Form, len: usize) {
        self.push(Step::Sample(Action::ClearOutside, vec![Bound::new(position, len)]));
    }

    /// The digits' lengths with `digit` at `len`, which the tile then has to hold.
    pub(super) fn holding(&mut self, digit: usize, len: usize) -> Vec<usize> {
        self.bundle.held = self.bundle.held.max(len);
        let mut lens = self.cells.lens.clone();
        lens[digit] = len;
        lens
    }

    pub(super) fn butterflies(&mut self, digit: usize, len: usize) {
        let lens = self.holding(digit, len);
        self.push(Step::Transform { digit, lens });
    }

    pub(super) fn gather(&mut self, digit: usize, gather: Gather) {
        let lens = self.holding(digit, gather.len());
        self.push(Step::Gather { digit, gather, lens });
    }

    pub(super) fn within_tile(&mut self, digit: usize, len: usize) {
        let method = Method::of(len, self.request, self.budget);
        self.bundle.held = self.bundle.held.max(method.held(len));
        match method {
            Method::Butterflies => self.butterflies(digit, len),
            Method::Rader => self.rader(digit, len),
            Method::Bluestein { padded } => self.bluestein(digit, len, padded),
        }
    }
}
