//! Loops. One that lies within a leg is the planner's, which merges passes from one iteration to
//! the next. Any other repeats whole nodes.

use super::{Axes, Builder};
use crate::error::{Error, Result};
use crate::plan::ir::request::Repeat;
use crate::program::route::Home;

pub(super) struct OpenLoop {
    axes: Axes,
    is_real: bool,
    start: Start,
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    Operation(usize),
    /// It began within a leg, and has since left it.
    Lost,
    /// The array holds the data from one iteration to the next.
    Node {
        number: usize,
        array: usize,
    },
}

impl Builder {
    /// Unless it is to be a loop `of_nodes`, its steps may turn out not to [fit](Self::fits_loop).
    pub(crate) fn begin_repeat(&mut self, of_nodes: bool) -> Result<()> {
        if self.has_loop {
            return Err(Error::invalid("a pipeline has at most one loop: use a second pipeline"));
        }
        self.finish_shift(|_| true);
        let start = if of_nodes {
            let array = self.move_to_new_array();
            Start::Node { number: self.route.nodes.len(), array }
        } else {
            Start::Operation(self.seal())
        };
        self.open_loop = Some(OpenLoop { axes: self.axes.clone(), is_real: self.is_real, start });
        Ok(())
    }

    pub(crate) fn is_in_loop(&self) -> bool {
        self.open_loop.is_some()
    }

    /// Whether the open loop can end here. If not, it must be written anew as a loop of nodes.
    pub(crate) fn fits_loop(&self) -> bool {
        self.open_loop.as_ref().is_none_or(|open| match open.start {
            Start::Operation(_) => self.axes.shifted.is_empty(),
            start => start != Start::Lost,
        })
    }

    pub(crate) fn repeat(&mut self, count: u64) -> Result<()> {
        let open = self.open_loop.take().filter(|open| open.start != Start::Lost);
        let Some(OpenLoop { axes, is_real, start }) = open else {
            return Err(Error::invalid("a pipeline has at most one loop: use a second pipeline"));
        };
        if count == 0 {
            return Err(Error::invalid("a loop runs at least once, not 0 times"));
        }
        let first = if let Start::Operation(first) = start { Some(first) } else { None };
        let body = first.map(|first| &self.leg.request.operations[first..]);
        self.axes.check_can_repeat(&axes, body)?;
        if is_real && !self.is_real {
            return Err(Error::invalid(
                "a loop that starts with real data must end with it: end it with `real_part`, \
                 or put `complex` and `begin_repeat` before it",
            ));
        }
        if !is_real {
            self.make_complex();
        }
        self.has_loop = true;
        if let Start::Node { number, array } = start {
            if self.leg.uses_of(array).next().is_some() {
                self.move_to_new_array();
            }
            self.end_leg(Home::Array(array), self.dense());
            self.route.repeat = Some((number..self.route.nodes.len(), count));
            self.begin_leg(Home::Array(array));
            self.leg.first_iteration = count - 1;
        } else if let Some(first) = first {
            let operations = first..self.seal();
            // Repeating no step changes nothing.
            let count = if operations.is_empty() { 1 } else { count };
            self.leg.request.repeat = Some(Repeat { count, operations });
        }
        Ok(())
    }

    /// For a step that the planner cannot repeat.
    pub(super) fn break_loop(&mut self) {
        if let Some(OpenLoop { start: start @ Start::Operation(_), .. }) = &mut self.open_loop {
            *start = Start::Lost;
        }
    }

    /// Keeps later steps from changing the operations so far, and gives their number.
    fn seal(&mut self) -> usize {
        (self.open_gain, self.first_open) = (None, self.leg.request.operations.len());
        self.first_open
    }
}
