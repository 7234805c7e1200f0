//! A request's passes, in order.

use std::ops::Range;

use super::cuts::Cutter;
use super::pass::Pass;
use super::request::{Fusion, Request};
use super::splits::Splits;
use super::storage::Storage;
use super::tuning::Budget;
use super::walk::walk;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub(crate) splits: Splits,
    pub(crate) passes: Vec<Pass>,
    /// For each item.
    pub(crate) scratch_points: usize,
    pub(crate) cycle: Option<Cycle>,
}

/// Passes that run `turns` times, each turn [`CYCLE_ITERATIONS`] later than the one before.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    pub(crate) passes: Range<usize>,
    pub(crate) turns: u64,
}

/// Each transform reverses the order of axes and digits, so two iterations bring it back.
pub(crate) const CYCLE_ITERATIONS: u64 = 2;

/// Enough for a start, two turns of the cycle to compare, and an end.
const WRITTEN_OUT: u64 = 4 * CYCLE_ITERATIONS;

impl Schedule {
    /// `None` if a tile of these splits would not fit.
    pub(crate) fn new(request: &Request, splits: Splits, budget: &Budget) -> Option<Self> {
        let count = request.repeat.as_ref().map_or(1, |repeat| repeat.count);
        let iterations = count.min(WRITTEN_OUT + count % CYCLE_ITERATIONS);
        let walked = walk(request, &splits, budget.most_radix, iterations);
        let segments = Cutter::new(request, budget, &walked).segments();
        if segments.iter().any(|segment| !segment.cost.is_finite()) {
            return None;
        }
        let (passes, scratch_points) = Storage { request, walked: &walked }.passes(segments);
        if iterations == count {
            return Some(Self { splits, passes, scratch_points, cycle: None });
        }
        let start =
            |turn: u64| passes.partition_point(|pass| pass.iteration < turn * CYCLE_ITERATIONS);
        let (first, second) = (&passes[start(1)..start(2)], &passes[start(2)..start(3)]);
        let repeats = |(a, b): (&Pass, &Pass)| {
            a.does_the_same_as(b) && a.iteration + CYCLE_ITERATIONS == b.iteration
        };
        if first.len() == second.len() && first.iter().zip(second).all(repeats) {
            let turns = 1 + (count - iterations) / CYCLE_ITERATIONS;
            let cycle = Some(Cycle { passes: start(1)..start(2), turns });
            return Some(Self { splits, passes, scratch_points, cycle });
        }
        let apart = Request { fusion: Fusion::WithinIterations, ..request.clone() };
        (request.fusion == Fusion::Full).then(|| Self::new(&apart, splits, budget)).flatten()
    }
}

impl Pass {
    /// Whether the two differ at most in their iteration.
    pub(super) fn does_the_same_as(&self, other: &Self) -> bool {
        (&self.tile, &self.load, &self.steps, &self.store)
            == (&other.tile, &other.load, &other.steps, &other.store)
    }
}
