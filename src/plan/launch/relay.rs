//! Finds two passes that can run as a relay: in one launch, through the cache.

use crate::plan::budget::Budget;
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::pass::{Pass, Source};
use crate::plan::ir::request::Request;
use crate::plan::kernel::geometry::Geometry;

/// A queue has counters for this many blocks.
pub(crate) const MOST_BLOCKS: usize = 8191;
/// Smaller blocks would only add traffic on the counters.
const LEAST_BLOCK_BYTES: usize = 128 << 10;

/// The first pass stays this far ahead, so that the second seldom waits.
const LEAD_BYTES: usize = 10 << 20;

/// How the data of two passes falls into blocks that they treat independently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Blocks {
    pub(crate) per_item: usize,
    pub(crate) bytes: usize,
}

impl Blocks {
    /// Blocks small enough for the cache, if the outer loops that the passes share make any.
    pub(crate) fn of(
        request: &Request,
        [first, second]: [&Pass; 2],
        budget: &Budget,
    ) -> Option<Self> {
        let reach = budget.limits.relay_reach().filter(|_| request.repeat.is_none())?;
        let places = || first.places().chain(second.places());
        if places().any(|(verb, place)| verb.writes() && matches!(place.source, Source::Operand(_)))
        {
            return None;
        }
        // A sum's terms could come from any block.
        if second.load.sum.is_some() {
            return None;
        }
        // Where the second pass overwrites what the first reads, a block must keep to its own memory.
        let (read, written) = (&first.load.place, &second.store.place);
        let is_callers = |source: &Source| matches!(source, Source::Input | Source::Output);
        let overwrites = read.source == written.source
            || (request.in_place && is_callers(&read.source) && is_callers(&written.source));
        let keeps_apart = |digit: usize| {
            let is_plain = read.is_linear() && written.is_linear();
            !overwrites
                || digit == BATCH
                || (is_plain && read.stride_bytes(digit) == written.stride_bytes(digit))
        };
        let shared = first.loops.iter().rev().zip(second.loops.iter().rev());
        let shared = shared.take_while(|&(&a, &b)| {
            a == b && first.loop_len(a) == second.loop_len(b) && keeps_apart(a)
        });

        let item_bytes =
            first.store.lens.iter().product::<usize>() * first.store.place.format.size();
        let mut per_item = 1;
        for (&digit, _) in shared {
            let finer = per_item * first.loop_len(digit);
            if item_bytes / finer < LEAST_BLOCK_BYTES || finer > MOST_BLOCKS {
                break;
            }
            per_item = finer;
        }
        let bytes = item_bytes / per_item;
        (LEAST_BLOCK_BYTES..=reach).contains(&bytes).then_some(Self { per_item, bytes })
    }

    /// How many of its groups the second pass stays behind the first, given its groups in a block.
    pub(crate) fn lag(&self, groups: usize) -> usize {
        (groups * LEAD_BYTES / self.bytes).max(groups)
    }

    pub(crate) fn lines(&self, pass: &Pass) -> usize {
        pass.lines_per_item() / self.per_item
    }

    pub(crate) fn groups(&self, pass: &Pass, geometry: &Geometry) -> usize {
        self.lines(pass).div_ceil(geometry.lanes)
    }
}
