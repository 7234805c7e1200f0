//! Decides which units share a pass, from a rough cost that needs no kernel geometry.

use std::ops::Range;

use super::cells::{BATCH, Cells};
use super::cost::{segment_cost, tile_cost};
use super::pass::{MOST_TILE_DIGITS, Step};
use super::request::Request;
use super::tuning::Budget;
use super::walk::{Unit, Walked};

/// The units of one pass.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub(super) units: Range<usize>,
    pub(super) tile: Vec<usize>,
    /// In copies of the input.
    pub(super) cost: f64,
}

pub(super) struct Cutter<'a> {
    budget: &'a Budget,
    units: &'a [Unit],
    walked: &'a Walked,
    /// Digits, innermost first, in the input and in all later storage.
    orders: [Vec<usize>; 2],
}

/// The digits other than the batch, in order of increasing stride.
pub(super) fn innermost_first(strides: &[i64]) -> Vec<usize> {
    let mut digits: Vec<usize> = (BATCH + 1..strides.len()).rev().collect();
    digits.sort_by_key(|&digit| (strides[digit] == 0, strides[digit].abs()));
    digits
}

impl<'a> Cutter<'a> {
    pub(super) fn new(request: &Request, budget: &'a Budget, walked: &'a Walked) -> Self {
        let Walked { units, end } = walked;
        let addresses = [units[0].before.address(&request.input), end.address(&request.output)];
        Self {
            budget,
            units,
            walked,
            orders: addresses.map(|map| innermost_first(&map.form.strides)),
        }
    }

    /// Lets each pass take units for as long as that is cheaper than starting another.
    pub(super) fn segments(&self) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        for next in 0..self.units.len() {
            let alone = self.segment(next..next + 1);
            let merged =
                segments.last().filter(|last| self.may_join(last.units.clone())).and_then(|last| {
                    let merged = self.segment(last.units.start..next + 1);
                    let is_free = merged.tile == last.tile && merged.cost.is_finite();
                    (is_free || merged.cost < last.cost + alone.cost).then_some(merged)
                });
            if merged.is_some() {
                segments.pop();
            }
            segments.push(merged.unwrap_or(alone));
        }
        segments
    }

    /// Whether the unit after `range` can continue its pass at all.
    fn may_join(&self, range: Range<usize>) -> bool {
        let (earlier, next) = (&self.units[range.clone()], &self.units[range.end]);
        let comes_again =
            |unit: &Unit| unit.operation == next.operation && unit.iteration != next.iteration;
        !next.starts_pass
            && !next.races_with(earlier)
            && self.pairing_allows(range)
            && !earlier.iter().any(comes_again)
    }

    /// Samples are paired by a load or by an inverse real transform, and stay paired until a store
    /// or a forward one along the same digit. In between, registers have no room for imaginary parts.
    fn pairing_allows(&self, range: Range<usize>) -> bool {
        let next = &self.units[range.end];
        let last_transform = self.units[range.clone()].iter().rfind(|unit| unit.digit.is_some());
        let holds = |unit: &Unit, step: fn(usize) -> Step| {
            unit.digit.filter(|&d| unit.steps.contains(&step(d)))
        };
        let wanted = holds(next, Step::Pair);
        match (last_transform.map(|unit| holds(unit, Step::Unpair)), next.digit) {
            (Some(paired), Some(_)) => paired == wanted,
            (Some(Some(_)), None) => self.cells_before(range.end + 1).is_real,
            (None, _) if wanted.is_some() => {
                (range.start..=range.end).all(|unit| self.cells_before(unit).is_real)
            }
            _ => true,
        }
    }

    fn cells_before(&self, unit: usize) -> &Cells {
        self.walked.cells_before(unit)
    }

    fn segment(&self, range: Range<usize>) -> Segment {
        let after = self.cells_before(range.end);
        let (mut lens, mut tile) = (after.lens.clone(), Vec::new());
        for unit in &self.units[range.clone()] {
            let Some(digit) = unit.digit else { continue };
            if !tile.contains(&digit) {
                tile.push(digit);
                lens[digit] = 1;
            }
            lens[digit] = lens[digit].max(unit.held);
        }
        let cost = self.cost(&tile, &lens, &self.orders[usize::from(range.start > 0)]);
        let size = |cells: &Cells| cells.lens.iter().map(|&len| len as f64).product::<f64>();
        Segment { units: range, tile, cost: cost * size(after) / size(&self.units[0].before) }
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
