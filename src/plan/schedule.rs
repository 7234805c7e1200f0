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

/// Passes that run `turns` times, each turn `iterations` later than the one before.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    pub(crate) passes: Range<usize>,
    pub(crate) turns: u64,
    pub(crate) iterations: u64,
}

/// Each transform reverses the order of axes and digits, so two iterations bring it back.
const LONGEST_PERIOD: u64 = 2;

/// Enough for a start, two turns of a cycle to compare, and an end.
const WRITTEN_OUT: u64 = 4 * LONGEST_PERIOD;

impl Cycle {
    /// Finds the turns of `iterations` among written-out passes, keeps one, and counts `more` iterations in.
    fn extract(passes: &mut Vec<Pass>, iterations: u64, more: u64) -> Option<Self> {
        let start = |iteration: u64| passes.partition_point(|pass| pass.iteration < iteration);
        let (mut first, len) =
            (start(LONGEST_PERIOD), start(LONGEST_PERIOD + iterations) - start(LONGEST_PERIOD));
        let recurs = |at: usize| {
            let is_next_turn = |later: &Pass| {
                passes[at].does_the_same_as(later)
                    && passes[at].iteration + iterations == later.iteration
            };
            passes.get(at + len).is_some_and(is_next_turn)
        };
        // A lone pass makes a cycle of two, since only pairs can be chained.
        if len < 2 {
            return None;
        }
        while first > 0 && recurs(first - 1) {
            first -= 1;
        }
        let recurrences = (first..).take_while(|&at| recurs(at)).count() / len;
        if (recurrences as u64) * iterations < LONGEST_PERIOD {
            return None;
        }
        passes.drain(first + len..first + (recurrences + 1) * len);
        passes[first + len..].iter_mut().for_each(|pass| pass.iteration += more);
        Some(Self {
            passes: first..first + len,
            turns: 1 + recurrences as u64 + more / iterations,
            iterations,
        })
    }
}

impl Schedule {
    /// `None` if a tile of these splits would not fit.
    pub(crate) fn new(request: &Request, splits: Splits, budget: &Budget) -> Option<Self> {
        let count = request.repeat.as_ref().map_or(1, |repeat| repeat.count);
        let iterations = count.min(WRITTEN_OUT + count % LONGEST_PERIOD);
        let walked = walk(request, &splits, budget.most_radix, iterations);
        let segments = Cutter::new(request, budget, &walked).segments();
        if segments.iter().any(|segment| !segment.cost.is_finite()) {
            return None;
        }
        let (mut passes, scratch_points) = Storage { request, walked: &walked }.passes(segments);
        let cycle = (iterations >= WRITTEN_OUT)
            .then(|| {
                (1..=LONGEST_PERIOD)
                    .find_map(|period| Cycle::extract(&mut passes, period, count - iterations))
            })
            .flatten();
        if cycle.is_some() || iterations == count {
            return Some(Self { splits, passes, scratch_points, cycle });
        }
        let apart = Request { fusion: Fusion::WithinIterations, ..request.clone() };
        (request.fusion == Fusion::Full).then(|| Self::new(&apart, splits, budget)).flatten()
    }

    /// Whether this pass and the next can run all turns of the cycle in one launch.
    pub(super) fn chains_from(&self, pass: usize, budget: &Budget) -> bool {
        let is_the_cycle =
            self.cycle.as_ref().is_some_and(|cycle| cycle.passes == (pass..pass + 2));
        is_the_cycle && budget.is_latency_bound && budget.limits.relay_reach().is_some()
    }
}

impl Pass {
    /// Whether the two differ at most in their iteration.
    pub(super) fn does_the_same_as(&self, other: &Self) -> bool {
        (&self.tile, &self.load, &self.steps, &self.store)
            == (&other.tile, &other.load, &other.steps, &other.store)
    }
}
