//! Lays a tile out in local memory so that an exchange meets few bank conflicts.

use super::deals::{Deal, Holding, LANES, PerAxis, TILE_AXES};
use crate::plan::ir::pass::Pass;

/// Bytes that local memory serves at once, each from a bank of its own.
const BANK_ROW_BYTES: usize = 128;
/// Work-items whose accesses are simulated.
const SAMPLE: usize = 96;
/// Single samples are padded after so many, as `cl/gpu/cosine.cl` expects.
const SAMPLE_PERIOD: usize = 32;

/// A point's slot is the sum of its coordinates times `pitches`, plus `pad` for each whole
/// `period` along `axis`.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    /// Of what is written.
    pub(crate) lens: PerAxis,
    pub(crate) pitches: PerAxis,
    pub(crate) axis: usize,
    pub(crate) period: usize,
    pub(crate) pad: usize,
    pub(crate) slots: usize,
}

/// Slots of padding after each axis, and last after each period.
type Pads = [usize; TILE_AXES + 1];

impl Grid {
    /// The best grid of at most `most_slots`, or else the one without padding.
    pub(crate) fn new(
        from: &Deal,
        span: usize,
        to: &Deal,
        slot_bytes: usize,
        most_slots: usize,
    ) -> Self {
        // Stockham's sorting writes blocks of this length, and the next stage steps over whole ones.
        let period = if from.radix > 1 { span * from.radix } else { from.lens[from.axis] };
        let mut written = first_points(from);
        for point in &mut written {
            let j = point[from.axis];
            point[from.axis] = if from.radix > 1 { j / span * period + j % span } else { j };
        }
        let bare = Self::bare(from.lens, from.axis, period);
        bare.best([written, first_points(to)], [from, to], slot_bytes, most_slots)
    }

    /// The same for an exchange of single samples, from one holding's pairs to another's.
    pub(crate) fn of_samples(
        pass: &Pass,
        deals: &[Deal],
        holdings: [Holding; 2],
        slot_bytes: usize,
        most_slots: usize,
    ) -> Self {
        let accesses = holdings.map(|Holding { deal, paired }| {
            let mut points = first_points(&deals[deal]);
            for (point, pairs) in points.iter_mut().zip(paired.into_iter().cycle()) {
                let step = pairs.order_or_neighbours().parts[0].step.unsigned_abs() as usize;
                point[pass.axis_of(pairs.digit)] *= step;
            }
            points
        });
        let [from, to] = holdings.map(|holding| &deals[holding.deal]);
        let lens = holdings[0].sample_lens(pass, deals);
        let axis = to.order.into_iter().find(|&axis| axis != LANES && lens[axis] > 1);
        let bare = Self::bare(lens, axis.unwrap_or(to.axis), SAMPLE_PERIOD);
        bare.best(accesses, [from, to], slot_bytes, most_slots)
    }

    fn bare(lens: PerAxis, axis: usize, period: usize) -> Self {
        Self { lens, pitches: [0; TILE_AXES], axis, period, pad: 0, slots: 0 }
    }

    /// The pitches and the padding that serve these points best, which the two deals write and read.
    fn best(
        &self,
        accesses: [Vec<PerAxis>; 2],
        [from, to]: [&Deal; 2],
        slot_bytes: usize,
        most_slots: usize,
    ) -> Self {
        let banks = BANK_ROW_BYTES / slot_bytes;
        let rate = |order: PerAxis, pads: &Pads| {
            let grid = self.padded(order, pads);
            let batches = accesses.iter().flat_map(|points| points.chunks(banks));
            let turns: usize = batches.map(|points| grid.turns(points, banks)).sum();
            (grid.slots > most_slots, turns, grid.slots)
        };
        let fewest_turns = accesses.iter().map(|points| points.len().div_ceil(banks)).sum();
        let improve = |order: PerAxis| {
            let mut pads = [0; TILE_AXES + 1];
            let used = order.into_iter().filter(|&axis| self.lens[axis] > 1);
            let levels =
                (self.period < self.lens[self.axis]).then_some(TILE_AXES).into_iter().chain(used);
            for level in levels.clone().chain(levels) {
                if rate(order, &pads).1 > fewest_turns {
                    let with = |pad| {
                        std::array::from_fn(|other| if other == level { pad } else { pads[other] })
                    };
                    pads =
                        (0..banks).map(with).min_by_key(|pads| rate(order, pads)).unwrap_or(pads);
                }
            }
            (rate(order, &pads), order, pads)
        };
        let mut best = improve(to.order);
        if from.order != to.order {
            best = best.min(improve(from.order));
        }
        self.padded(best.1, &best.2)
    }

    fn padded(&self, order: PerAxis, pads: &Pads) -> Self {
        let (mut pitches, mut slots, pad) = ([0; TILE_AXES], 1, pads[TILE_AXES]);
        for axis in order {
            pitches[axis] = slots;
            let periods = if axis == self.axis { self.lens[axis] / self.period } else { 0 };
            slots = slots * self.lens[axis] + periods * pad + pads[axis];
        }
        Self { pitches, pad, slots, ..*self }
    }

    /// How many turns local memory takes to serve these points at once.
    fn turns(&self, points: &[PerAxis], banks: usize) -> usize {
        let mut loads = [0; BANK_ROW_BYTES / 4];
        for point in points {
            let slot: usize = point.iter().zip(self.pitches).map(|(k, pitch)| k * pitch).sum();
            loads[(slot + point[self.axis] / self.period * self.pad) & (banks - 1)] += 1;
        }
        loads.into_iter().max().unwrap_or(0)
    }
}

/// Where the first butterflies of a deal start.
fn first_points(deal: &Deal) -> Vec<PerAxis> {
    let (counts, pitches) = (deal.counts(), deal.pitches());
    let point = |number: usize| std::array::from_fn(|axis| number / pitches[axis] % counts[axis]);
    (0..deal.butterflies().min(SAMPLE)).map(point).collect()
}
