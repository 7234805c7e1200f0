//! From a request's steps to its passes: how each axis is split, where the steps are cut, and where
//! the data lies between two passes.

mod cuts;
pub(crate) mod loops;
pub(crate) mod rough_cost;
pub(crate) mod splits;
mod storage;

use crate::plan::budget::Budget;
use crate::plan::ir::pass::Pass;
use crate::plan::ir::request::{Fusion, Request};
use crate::plan::lower::walk::walk;
use cuts::Cutter;
use loops::{Cycle, LONGEST_PERIOD, WRITTEN_OUT};
use splits::Splits;
use storage::Storage;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub(crate) splits: Splits,
    pub(crate) passes: Vec<Pass>,
    /// For each item.
    pub(crate) scratch_points: usize,
    pub(crate) cycle: Option<Cycle>,
}

impl Schedule {
    /// `None` if a tile of these splits would not fit.
    pub(crate) fn new(request: &Request, splits: Splits, budget: &Budget) -> Option<Self> {
        let count = request.repeat.as_ref().map_or(1, |repeat| repeat.count);
        let iterations = count.min(WRITTEN_OUT + count % LONGEST_PERIOD);
        let walked = walk(request, &splits, budget, iterations);
        let segments = Cutter::new(request, budget, &walked).segments();
        if segments.iter().any(|segment| !segment.cost.is_finite()) {
            return None;
        }
        let store = |pads_rows| Storage { request, walked: &walked, pads_rows }.passes(&segments);
        let padded = budget.limits.is_gpu.then(|| store(true));
        let (mut passes, scratch_points) = padded
            .filter(|&(_, points)| request.allows_scratch(points))
            .unwrap_or_else(|| store(false));
        let cycle = (iterations >= WRITTEN_OUT)
            .then(|| {
                (1..=LONGEST_PERIOD)
                    .find_map(|period| Cycle::extract(&mut passes, period, count - iterations))
            })
            .flatten();
        if cycle.is_some() || iterations == count || walked.has_idle_loop {
            return Some(Self { splits, passes, scratch_points, cycle });
        }
        let apart = Request { fusion: Fusion::WithinIterations, ..request.clone() };
        (request.fusion == Fusion::Full).then(|| Self::new(&apart, splits, budget)).flatten()
    }

    /// The lines of each pass in one item, which tell apart two ways to cut the same splits.
    pub(crate) fn cuts(&self) -> Vec<usize> {
        self.passes.iter().map(Pass::lines_per_item).collect()
    }

    /// Whether this pass and the next can run all turns of the cycle in one launch.
    pub(crate) fn chains_from(&self, pass: usize, budget: &Budget) -> bool {
        let is_the_cycle =
            self.cycle.as_ref().is_some_and(|cycle| cycle.passes == (pass..pass + 2));
        is_the_cycle && budget.is_latency_bound && budget.limits.orders_groups()
    }
}
