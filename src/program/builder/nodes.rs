//! Ends one leg and begins the next, with the data in an array between them.

use super::Builder;
use crate::plan::ir::request::{Access, Operation, Pointwise, Verb};
use crate::program::leg::{Leg, Source};
use crate::program::route::{Home, Node};

impl Builder {
    /// Leaves the next steps to a new leg, unless the present one has none.
    pub(super) fn cut(&mut self) {
        if !self.is_leg_empty() {
            let array = self.store();
            self.begin_leg(Home::Array(array));
        }
    }

    /// Moves the data to an array of its own, which the next leg reads.
    pub(super) fn move_to_new_array(&mut self) -> usize {
        let array = self.new_array();
        self.end_leg(Home::Array(array), self.dense());
        self.begin_leg(Home::Array(array));
        array
    }

    /// A shift is done as the data is stored. This does it now if a step `depends` on the order
    /// along a shifted axis.
    pub(super) fn finish_shift(&mut self, depends: impl Fn(usize) -> bool) {
        if self.axes.shifted.iter().any(|&axis| depends(axis)) {
            self.cut();
        }
    }

    /// Gives an array that holds the data, dense. A leg must be begun afterwards.
    pub(super) fn store(&mut self) -> usize {
        if let (true, Home::Array(array)) = (self.lies_dense(), self.leg.homes[0]) {
            return array;
        }
        let array = self.take_last_save().unwrap_or_else(|| self.new_array());
        self.end_leg(Home::Array(array), self.dense());
        array
    }

    /// For the data as it is now.
    pub(super) fn new_array(&mut self) -> usize {
        self.route.arrays.push((self.format(), self.axes.shape.iter().product()));
        self.route.arrays.len() - 1
    }

    pub(super) fn end_leg(&mut self, home: Home, access: Access) {
        let shifted = std::mem::take(&mut self.axes.shifted);
        (self.leg.homes[1], self.leg.request.output) = (home, Access { shifted, ..access });
        self.add_node(Node::Leg(self.leg.clone().into()));
    }

    pub(super) fn add_node(&mut self, node: Node) {
        self.route.nodes.push(node);
        self.work += 1;
    }

    /// The data lies dense in `home`.
    pub(super) fn begin_leg(&mut self, home: Home) {
        let iteration = self.leg.last_iteration();
        self.leg = Leg::new(self.options, self.axes.shape.clone(), self.dense());
        (self.leg.homes[0], self.leg.first_iteration) = (home, iteration);
        self.leg.first_scalar = self.values.scalars.len();
        (self.open_gain, self.first_open) = (None, 0);
        self.axes.begin_leg();
        self.break_loop();
    }

    pub(super) fn is_leg_empty(&self) -> bool {
        self.leg.request.operations.is_empty() && self.axes.shifted.is_empty()
    }

    /// Whether the data is, as yet, the leg's input, and that has no gaps.
    pub(super) fn lies_dense(&self) -> bool {
        self.is_leg_empty() && self.leg.request.input == self.dense()
    }

    /// If the last operation saves the data, the leg's store can do that in its place. The passes
    /// may use that array before, so nothing else in the leg can.
    fn take_last_save(&mut self) -> Option<usize> {
        let last = self.open_operations().last();
        let Some(&Operation::Pointwise(Pointwise::With(Verb::Store, operand))) = last else {
            return None;
        };
        let Source::Array(array) = self.leg.sources[operand] else { return None };
        let is_alone = self.leg.uses_of(array).count() == 1
            && self.axes.shifted.is_empty()
            && self.leg.request.operands[operand] == self.dense();
        is_alone.then(|| self.leg.request.operations.pop()).map(|_| array)
    }
}
