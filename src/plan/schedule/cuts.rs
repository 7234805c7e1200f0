//! Decides which bundles share a pass, from a rough cost that needs no kernel geometry.

use std::ops::Range;

use super::rough_cost::{segment_cost, tile_cost};
use crate::plan::budget::Budget;
use crate::plan::ir::cells::{BATCH, Cells};
use crate::plan::ir::pass::MOST_TILE_DIGITS;
use crate::plan::ir::request::Request;
use crate::plan::lower::walk::{Bundle, Walked};

/// A compiler's time grows with the square of a kernel's length, so a pass takes only so many
/// bundles. By then its arithmetic costs far more than another trip to memory.
const MOST_PASS_LENGTH: usize = 64;
/// A bundle that transforms counts as so many.
const TRANSFORM_LENGTH: usize = 4;

/// The bundles of one pass.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub(crate) bundles: Range<usize>,
    pub(crate) tile: Vec<usize>,
    /// In copies of the input.
    pub(crate) cost: f64,
}

pub(crate) struct Cutter<'a> {
    budget: &'a Budget,
    walked: &'a Walked,
    /// Digits, innermost first, in the input and in all later storage.
    orders: [Vec<usize>; 2],
}

/// The digits other than the batch, in order of increasing stride.
pub(crate) fn innermost_first(strides: &[i64]) -> Vec<usize> {
    let mut digits: Vec<usize> = (BATCH + 1..strides.len()).rev().collect();
    digits.sort_by_key(|&digit| (strides[digit] == 0, strides[digit].abs()));
    digits
}

/// Whether one of these takes its samples in other pairs than the one before it leaves.
fn pairs_anew(bundles: &[Bundle]) -> bool {
    let transforms = || bundles.iter().filter(|bundle| bundle.digit.is_some());
    transforms()
        .zip(transforms().skip(1))
        .any(|(one, next)| one.leaves_pairs() != next.takes_pairs())
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(request: &Request, budget: &'a Budget, walked: &'a Walked) -> Self {
        let Walked { bundles, end, .. } = walked;
        let addresses = [bundles[0].before.address(&request.input), end.address(&request.output)];
        Self { budget, walked, orders: addresses.map(|map| innermost_first(&map.form.strides)) }
    }

    /// The cheapest way to cut the bundles into passes. Costs are rounded, so that ties are exact and
    /// fall the same way in every iteration of a loop: with the later cut.
    pub(crate) fn segments(&self) -> Vec<Segment> {
        // For each boundary, the least cost up to there and the last segment on that way.
        let mut best: Vec<Option<(u64, Segment)>> = vec![None; self.walked.bundles.len() + 1];
        for start in 0..self.walked.bundles.len() {
            let before = best[start].as_ref().map_or(0, |(cost, _)| *cost);
            for (end, best) in best.iter_mut().enumerate().skip(start + 1) {
                let segment = self.segment(start..end);
                let goes_on = segment.cost.is_finite()
                    && end < self.walked.bundles.len()
                    && self.may_join(start..end);
                let total = before.saturating_add((segment.cost * 1024.0) as u64);
                if best.as_ref().is_none_or(|(least, _)| total <= *least) {
                    *best = Some((total, segment));
                }
                if !goes_on {
                    break;
                }
            }
        }
        let (mut segments, mut end) = (Vec::new(), self.walked.bundles.len());
        while let Some((_, segment)) = best[end].take() {
            end = segment.bundles.start;
            segments.push(segment);
        }
        segments.reverse();
        segments
    }

    /// Whether the bundle after `range` can continue its pass at all.
    fn may_join(&self, range: Range<usize>) -> bool {
        let (earlier, next) =
            (&self.walked.bundles[range.clone()], &self.walked.bundles[range.end]);
        let comes_again = |bundle: &Bundle| {
            bundle.operation == next.operation && bundle.iteration != next.iteration
        };
        let length = |bundle: &Bundle| bundle.digit.map_or(1, |_| TRANSFORM_LENGTH);
        !next.starts_pass
            && earlier.iter().chain([next]).map(length).sum::<usize>() <= MOST_PASS_LENGTH
            && !next.races_with(earlier)
            && self.pairing_allows(self.after_load(range))
            && !earlier.iter().any(comes_again)
    }

    /// The bundles of a pass but for a sum at its start, which is part of the load.
    fn after_load(&self, range: Range<usize>) -> Range<usize> {
        range.start + usize::from(self.walked.bundles[range.start].sum().is_some())..range.end
    }

    /// Samples are paired by a load or by a transform that gives real ones, and stay paired until a
    /// store or a transform that takes pairs. In between, registers have no room for imaginary parts.
    fn pairing_allows(&self, range: Range<usize>) -> bool {
        let next = &self.walked.bundles[range.end];
        let last_transform =
            self.walked.bundles[range.clone()].iter().rfind(|bundle| bundle.digit.is_some());
        let wanted = next.takes_pairs();
        match (last_transform.map(Bundle::leaves_pairs), next.digit) {
            (Some(paired), Some(_)) => paired.is_some() == wanted.is_some(),
            (Some(Some(_)), None) => self.walked.cells_before(range.end + 1).is_real,
            (None, _) if wanted.is_some() => {
                (range.start..=range.end).all(|bundle| self.walked.cells_before(bundle).is_real)
            }
            _ => true,
        }
    }

    fn segment(&self, range: Range<usize>) -> Segment {
        let after = self.walked.cells_before(range.end);
        let (mut lens, mut tile) = (after.lens.clone(), Vec::new());
        let held = self.after_load(range.clone());
        let pairs_anew = pairs_anew(&self.walked.bundles[held.clone()]);
        for (number, bundle) in held.clone().zip(&self.walked.bundles[held.clone()]) {
            let Some(digit) = bundle.digit else { continue };
            if !tile.contains(&digit) {
                tile.push(digit);
                lens[digit] = 1;
            }
            lens[digit] = lens[digit].max(bundle.held);
            // Each sample then needs a slot in local memory, and counts as a point.
            if pairs_anew {
                let sides = [number, number + 1].map(|at| self.walked.cells_before(at).lens[digit]);
                lens[digit] = sides.into_iter().fold(lens[digit], usize::max);
            }
        }
        let cost = self.cost(&tile, &lens, &self.orders[usize::from(range.start > 0)]);
        let size = |cells: &Cells| {
            cells.lens.iter().map(|&len| len as f64).product::<f64>()
                * if cells.is_real { 1.0 } else { 2.0 }
        };
        let mean_size = (size(self.walked.cells_before(range.start)) + size(after)) / 2.0;
        // Real input in a fold has more cells than elements, and how many more depends on the split.
        let input = &self.walked.bundles[0].before;
        let is_spread = input.is_real && input.folds().next().is_some();
        let elements = input.axes.iter().map(|axis| axis.live.len() as f64).product();
        let cost = cost * mean_size / if is_spread { elements } else { size(input) };
        Segment { bundles: range, tile, cost }
    }

    fn cost(&self, tile: &[usize], lens: &[usize], load_order: &[usize]) -> f64 {
        let line = tile.iter().fold(1_usize, |points, &digit| points.saturating_mul(lens[digit]));
        if tile.len() > MOST_TILE_DIGITS || line > self.budget.tile_points {
            return f64::INFINITY;
        }
        if let Some(cost) = self.budget.vector_tile_cost(line) {
            return cost;
        }
        let point_bytes = self.budget.point_bytes;
        // The bytes that the tile covers of a side's innermost digits, and the digit after those.
        let covered = |order: &[usize]| {
            let mut digits = order.iter().filter(|&&digit| lens[digit] > 1).peekable();
            let mut run = point_bytes;
            while let Some(&digit) = digits.next_if(|digit| tile.contains(digit)) {
                run *= lens[digit];
            }
            (run, digits.next().copied())
        };
        let sides = [covered(load_order), covered(&self.orders[1])];
        let lane_digit = if sides[0].0 > point_bytes { sides[1].1 } else { sides[0].1 };
        let cost = |lanes: usize| {
            let side = |number: usize| {
                // With only the batch left, one line continues where the last one ended.
                let (run, next) = sides[number];
                let along = if next == lane_digit {
                    next.map_or(lanes, |digit| lanes.min(lens[digit]))
                } else {
                    1
                };
                segment_cost(run * along, number == 1)
            };
            (side(0) + side(1)) / 2.0 * tile_cost(self.budget, line * lanes)
        };
        self.budget.lane_counts(line).map(cost).fold(f64::INFINITY, f64::min)
    }
}
