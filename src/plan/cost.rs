//! The cost model. Costs are times, in copies of the data that a pass moves.

use super::deals::{Arrangement, Deal, LANES, Move, PerAxis};
use super::geometry::Geometry;
use super::lengths::{STAGE_WORK, butterfly_work};
use super::pass::{Pass, Place};
use super::tuning::Budget;

/// Memory moves in sectors of this many bytes.
const SECTOR: usize = 32;

/// The cost of touching memory in runs of so many neighbouring bytes.
pub(super) fn segment_cost(run_bytes: usize) -> f64 {
    let run = run_bytes as f64;
    let waste = (SECTOR as f64 / run).max(1.0);
    waste * (1.0 + 0.35 * (SECTOR as f64 / run).min(1.0).powf(1.8))
}

/// A first guess at what a tile's size adds: the fewer fit on a unit, the less their loads overlap.
pub(super) fn tile_cost(budget: &Budget, points: usize) -> f64 {
    let share = points as f64 / budget.tile_points as f64;
    1.0 + share * share * if budget.is_latency_bound { 4.0 } else { 0.1 }
}

/// The cost of the load and the store. A group's whole tile decides the runs that reach device
/// memory; one wave's share of it decides how many sectors each instruction touches.
pub(super) fn memory_cost(pass: &Pass, arrangement: &Arrangement) -> f64 {
    let side = |place: &Place, deal: &Deal, paired: Option<usize>| {
        let whole = run_bytes(pass, place, paired, deal.lens);
        let mut direct = run_bytes(pass, place, paired, deal.counts());
        let leads = deal.order.into_iter().find(|&axis| deal.counts()[axis] > 1);
        let innermost = pass.axis_digits().enumerate().filter(|&(axis, _)| deal.lens[axis] > 1);
        if leads
            != innermost
                .min_by_key(|&(_, digit)| place.stride_bytes(digit).wrapping_sub(1))
                .map(|(axis, _)| axis)
        {
            direct = place.format.size();
        }
        let is_aligned = direct.is_multiple_of(SECTOR);
        let scatter = if direct >= whole {
            0.0
        } else if is_aligned {
            (12.0 / direct as f64).powi(2)
        } else {
            10.0 / direct as f64
        };
        segment_cost(whole) + scatter
    };
    let cost = |step: &Move| match step {
        Move::Load(holding) => {
            side(&pass.load.place, &arrangement.deals[holding.deal], holding.paired)
        }
        Move::Store(holding) => {
            side(&pass.store.place, &arrangement.deals[holding.deal], holding.paired)
        }
        _ => 0.0,
    };
    arrangement.moves.iter().map(cost).sum::<f64>() / 2.0
}

/// The neighbouring bytes of `place` that a block of points with these sides covers.
fn run_bytes(pass: &Pass, place: &Place, paired: Option<usize>, sides: PerAxis) -> usize {
    let mut run = place.format.size();
    let mut left: PerAxis = sides;
    while let Some((axis, digit)) = pass
        .axis_digits()
        .enumerate()
        .find(|&(axis, digit)| left[axis] > 1 && place.stride_bytes(digit) == run)
    {
        run *= std::mem::take(&mut left[axis])
            * if paired == Some(digit) && axis != LANES { 2 } else { 1 };
    }
    run
}

/// Instructions per point in each deal.
pub(super) fn work_per_deal(arrangement: &Arrangement) -> Vec<f64> {
    // A deal of single points works out each one's place by itself.
    let placing = |deal: &Deal| 2.0 + 14.0 / deal.radix as f64;
    let mut work: Vec<f64> = arrangement.deals.iter().map(placing).collect();
    for step in &arrangement.moves {
        match *step {
            Move::Load(holding) | Move::Store(holding) | Move::Step(_, holding) => {
                work[holding.deal] += 2.0
            }
            Move::Stage { deal, span } => {
                let twiddles = if span > 1 { STAGE_WORK / 2.0 } else { 0.0 };
                work[deal] += butterfly_work(arrangement.deals[deal].radix) + twiddles;
            }
            Move::Exchange(exchange) => {
                work[exchange.to] +=
                    STAGE_WORK / 2.0 + if exchange.mirror.is_some() { 14.0 } else { 0.0 };
            }
        }
    }
    work
}

/// What a kernel takes of a compute unit.
pub(super) struct Footprint {
    pub(super) register_bytes: usize,
    pub(super) local_bytes: usize,
}

impl Footprint {
    pub(super) fn new(
        budget: &Budget,
        arrangement: &Arrangement,
        group_size: usize,
        split: bool,
    ) -> Self {
        let data_bytes = arrangement.registers(group_size) * budget.point_bytes;
        let local_bytes =
            arrangement.exchanged_points() * budget.point_bytes / if split { 2 } else { 1 };
        Self { register_bytes: data_bytes * 3 / 2 + 80, local_bytes }
    }

    /// How many groups a compute unit holds at once, which is at least one.
    pub(super) fn resident_groups(&self, budget: &Budget, group_size: usize) -> usize {
        let tuning = &budget.tuning;
        let items = group_size.next_multiple_of(tuning.wave);
        let by_registers = tuning.unit_register_bytes / (self.register_bytes * items);
        let by_local_memory = tuning.unit_local_bytes / (self.local_bytes * 17 / 16 + 1024);
        by_registers.min(by_local_memory).min(tuning.unit_items / items).clamp(1, 32)
    }
}

/// The whole cost of a pass, given its [`memory_cost`] and [`work_per_deal`].
pub(super) fn pass_cost(
    budget: &Budget,
    pass: &Pass,
    arrangement: &Arrangement,
    geometry: &Geometry,
    (memory, work): (f64, &[f64]),
) -> f64 {
    let (tuning, group_size) = (&budget.tuning, geometry.group_size);
    let footprint = Footprint::new(budget, arrangement, group_size, geometry.split);
    let items = group_size.next_multiple_of(tuning.wave);
    let exchanges = arrangement.exchanges().count() as f64 * if geometry.split { 1.6 } else { 1.0 };

    // Waves with nothing to do in a round cost no instructions, but their group waits for the rest.
    let (mut issued, mut longest) = (0.0, 0.0);
    for (deal, work) in arrangement.deals.iter().zip(work) {
        issued += work * (deal.butterflies().next_multiple_of(tuning.wave) * deal.radix) as f64;
        longest += work * (deal.rounds(group_size) * deal.radix) as f64;
    }
    let most_registers = (tuning.unit_register_bytes / items).min(tuning.item_bytes * 2 + 80);
    let spills = (footprint.register_bytes as f64 / most_registers as f64).max(1.0).powi(3);
    if budget.is_latency_bound {
        let groups_per_unit =
            pass.lines_per_item().div_ceil(geometry.lanes).div_ceil(budget.limits.compute_units);
        let waves_in_turn = (groups_per_unit * items) as f64 / (4 * tuning.wave) as f64;
        return spills * memory.sqrt() * (longest * waves_in_turn.max(2.5) + 120.0 * exchanges)
            / 1000.0;
    }

    let points = pass
        .tile
        .iter()
        .map(|&digit| pass.load.lens[digit].min(pass.store.lens[digit]))
        .product::<usize>();
    let points = (points * geometry.lanes) as f64;
    let split_work = if geometry.split { 2.0 * exchanges } else { 0.0 };
    let work = (0.6 * issued + 0.4 * longest * items as f64) / points + split_work;
    let groups = footprint.resident_groups(budget, group_size);
    let waves = (groups * items / tuning.wave) as f64;
    let compute = spills * work / tuning.work_per_copy * (1.0 + 3.0 / waves);
    // Memory needs many loads in flight, and more groups hide more of their arithmetic behind it.
    let in_flight = groups as f64 * points * budget.point_bytes as f64;
    let memory = memory * (1.0 + (8192.0 / in_flight).powi(2));
    let overlap = 2.0 + 0.5 * groups.min(5) as f64;
    let small_groups = 0.2 / group_size as f64;
    (memory.powf(overlap) + compute.powf(overlap)).powf(overlap.recip())
        + 0.02 * compute
        + small_groups
}
