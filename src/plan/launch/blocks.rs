//! Finds how the data of two passes falls into blocks that fit the cache, so that the second pass
//! can follow the first through it: in a relay, or else staggered.

use crate::plan::budget::Budget;
use crate::plan::ir::cells::BATCH;
use crate::plan::ir::pass::{Loop, Pass, Source};
use crate::plan::ir::request::Request;
use crate::plan::kernel::cost::CACHE_LINE;
use crate::plan::kernel::geometry::Geometry;
use crate::plan::lower::lengths::divisors;

/// A queue has counters for this many blocks.
pub(crate) const MOST_BLOCKS: usize = 8191;
/// Smaller blocks would only add traffic on the counters, and leave lanes idle at their ends.
const LEAST_BLOCK_BYTES: usize = 64 << 10;
/// Nothing is gained by dividing a block once the cache holds so many.
const AMPLE_BLOCKS: usize = 16;

/// Parts of the data that two passes treat independently.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Blocks {
    /// Into how many ranges the values of each digit are divided.
    ranges: Vec<usize>,
    pub(crate) bytes: usize,
    /// If they are items that scratch holds only between the two passes of a relay: after how many
    /// the same scratch is used again. It is then overwritten in the cache, and seldom written back.
    pub(crate) ring: Option<usize>,
}

impl Blocks {
    /// Blocks small enough for the cache, if the loops that the passes share make any.
    pub(crate) fn of(request: &Request, passes: [&Pass; 2], budget: &Budget) -> Option<Self> {
        let ([first, second], cache) = (passes, budget.limits.profile.cache_bytes);
        let writes_operand = (first.places().chain(second.places()))
            .any(|(verb, place)| verb.writes() && matches!(place.source, Source::Operand(_)));
        // A sum's terms could come from any block.
        let mixes_blocks = writes_operand || second.load.sum.is_some();
        // Few items stay in the cache anyway, so only a relay, which saves a launch, gains there.
        let can_gain = budget.limits.orders_groups() || budget.fills_gpu();
        if mixes_blocks || request.repeat.is_some() || !can_gain {
            return None;
        }
        let bytes = first.store.lens.iter().product::<usize>() * first.store.place.format.size();
        let mut blocks = Self { ranges: vec![1; first.store.lens.len()], bytes, ring: None };
        for &digit in first.loops.iter().rev().filter(|&&digit| divides(request, passes, digit)) {
            let len = first.loop_len(digit);
            let places = [&first.load, &first.store, &second.store].map(|side| &side.place);
            let stride = places.map(|place| place.stride_bytes(digit)).into_iter().min()?;
            let counts = divisors(len).into_iter().chain([len]).filter(|count| {
                blocks.bytes / count >= LEAST_BLOCK_BYTES
                    && blocks.per_item() * count <= MOST_BLOCKS
                    && len / count * stride >= CACHE_LINE
            });
            let enough = counts.clone().find(|count| blocks.bytes / count <= cache / AMPLE_BLOCKS);
            blocks.ranges[digit] = enough.or(counts.max()).unwrap_or(1);
            blocks.bytes /= blocks.ranges[digit];
        }
        if !(LEAST_BLOCK_BYTES..=reach(budget)).contains(&blocks.bytes) {
            return None;
        }
        let in_scratch = [&first.load, &first.store, &second.store]
            .map(|side| side.place.source == Source::Scratch);
        // No sooner than this has a block's second pass drawn all its tickets.
        let ring = 1 + blocks.lag_bytes(budget).div_ceil(blocks.bytes);
        let has_ring = in_scratch == [false, true, false]
            && blocks.per_item() == 1
            && ring * blocks.bytes < cache
            && budget.limits.orders_groups()
            && budget.fills_gpu();
        Some(Self { ring: has_ring.then_some(ring), ..blocks })
    }

    pub(crate) fn per_item(&self) -> usize {
        self.ranges.iter().product()
    }

    /// The loops of `pass`, innermost first, when it takes the blocks one after the other.
    pub(crate) fn loops(&self, pass: &Pass) -> Vec<Loop> {
        let within = |digit| pass.loop_len(digit) / self.ranges[digit];
        let inner = pass.loops.iter().map(|&digit| Loop { digit, count: within(digit), step: 1 });
        let outer = (0..self.ranges.len()).rev().map(|digit| Loop {
            digit,
            count: self.ranges[digit],
            step: within(digit),
        });
        let batch = Loop { digit: BATCH, count: 1, step: 1 };
        inner.chain(outer).filter(|it| it.count > 1).chain([batch]).collect()
    }

    pub(crate) fn lines(&self, pass: &Pass) -> usize {
        pass.lines_per_item() / self.per_item()
    }

    pub(crate) fn groups(&self, pass: &Pass, geometry: &Geometry) -> usize {
        self.lines(pass).div_ceil(geometry.lanes)
    }

    /// In a relay, how many of its groups the second pass stays behind the first, given its groups
    /// in a block. For many items it is a block, and then enough that the second seldom waits.
    pub(crate) fn lag(&self, groups: usize, budget: &Budget) -> usize {
        // Few items would be all lag, whose empty turns leave the other groups unevenly spread.
        // So there the passes take no turns.
        if budget.fills_gpu() { groups * self.lag_bytes(budget) / self.bytes } else { 0 }
    }

    fn lag_bytes(&self, budget: &Budget) -> usize {
        let cache = budget.limits.profile.cache_bytes;
        (self.bytes + cache / 4).max(cache * 3 / 8)
    }

    /// How many blocks each of two staggered passes takes in a launch.
    pub(crate) fn per_launch(&self, budget: &Budget) -> usize {
        // Filling the whole cache with two costs less than twice as many launches.
        let whole = budget.limits.profile.cache_bytes.min(budget.limits.launch_elements(2));
        (reach(budget) / self.bytes).max((whole / self.bytes).clamp(1, 2))
    }
}

/// The bytes that can wait in the cache while the input and the output pass through it, and that
/// each of two passes may take in one launch.
pub(super) fn reach(budget: &Budget) -> usize {
    (budget.limits.profile.cache_bytes / 4 * 3).min(budget.limits.launch_elements(2))
}

/// Whether both passes treat each value of `digit` on its own.
fn divides(request: &Request, [first, second]: [&Pass; 2], digit: usize) -> bool {
    let (read, written) = (&first.load.place, &second.store.place);
    let is_callers = |source: &Source| matches!(source, Source::Input | Source::Output);
    let overwrites = read.source == written.source
        || (request.in_place && is_callers(&read.source) && is_callers(&written.source));
    // Where the second pass overwrites what the first reads, a block must keep to its own memory.
    let lies_alike = |other: usize| {
        let [before, after] = [read, written].map(|place| place.stride_bytes(other));
        before == after || before.max(after) < read.stride_bytes(digit)
    };
    let keeps_apart =
        read.is_linear() && written.is_linear() && (1..first.store.lens.len()).all(lies_alike);
    digit != BATCH
        && second.loops.contains(&digit)
        && first.loop_len(digit) == second.loop_len(digit)
        && (!overwrites || keeps_apart)
}
