//! Counts what one pass with one geometry asks of the device.

use super::Traffic;
use super::footprint::Footprint;
use crate::plan::budget::Budget;
use crate::plan::ir::pass::{Gather, Pass, Step};
use crate::plan::kernel::deals::{Arrangement, Deal, Move};
use crate::plan::kernel::geometry::Geometry;
use crate::plan::lower::lengths::butterfly_work;

/// Instructions per point, beyond those of the butterflies.
const TWIDDLE_WORK: f64 = 6.31;
const EXCHANGE_WORK: f64 = 4.68;
const IN_PARTS_WORK: f64 = 10.9;
const MIRROR_WORK: f64 = 43.2;
const REORDER_WORK: f64 = 18.3;
const COSINE_WORK: f64 = 22.0;
const PAIRING_WORK: f64 = 10.0;
const STEP_WORK: f64 = 1.24;
const JOIN_WORK: f64 = 19.2;
const LATTICE_WORK: f64 = 30.0;
/// For each term of a sum: two reads and a complex product.
const TERM_WORK: f64 = 6.0;
/// Instructions that find the place of one butterfly.
const PLACING_WORK: f64 = 30.9;

/// Instructions per point in each deal.
pub(crate) fn work_per_deal(pass: &Pass, arrangement: &Arrangement) -> Vec<f64> {
    let mut work: Vec<f64> =
        arrangement.deals.iter().map(|deal| PLACING_WORK / deal.radix as f64).collect();
    for step in &arrangement.moves {
        let (deal, more) = match *step {
            Move::Step(number, holding)
                if matches!(pass.steps[number], Step::JoinDigits { .. }) =>
            {
                (holding.deal, JOIN_WORK)
            }
            Move::Step(number, holding) if matches!(pass.steps[number], Step::Mirror { .. }) => {
                (holding.deal, COSINE_WORK)
            }
            Move::Mirror(_, exchange) => (exchange.to, EXCHANGE_WORK + COSINE_WORK),
            Move::PairAnew { exchange, .. } => (exchange.to, PAIRING_WORK),
            Move::Load(holding) if pass.load.place.lattice.is_some() => {
                (holding.deal, LATTICE_WORK)
            }
            Move::Store(holding) if pass.store.place.lattice.is_some() => {
                (holding.deal, LATTICE_WORK)
            }
            Move::Load(holding) | Move::Store(holding) | Move::Step(_, holding) => {
                (holding.deal, STEP_WORK)
            }
            Move::Stage { deal, span } => (
                deal,
                butterfly_work(arrangement.deals[deal].radix)
                    + if span > 1 { TWIDDLE_WORK } else { 0.0 },
            ),
            Move::Exchange(exchange) => {
                let gathering = match exchange.gather {
                    None => 0.0,
                    Some((_, Gather::Tangle(_) | Gather::Untangle(_))) => MIRROR_WORK,
                    Some((_, Gather::ToPowers(_) | Gather::FromPowers(_))) => REORDER_WORK,
                    Some((axis, Gather::Sum { .. })) => {
                        TERM_WORK * arrangement.deals[exchange.from].lens[axis] as f64
                    }
                };
                (exchange.to, EXCHANGE_WORK + gathering)
            }
        };
        work[deal] += more;
    }
    work
}

/// How much a group's time follows its busiest work-item, and not its average one.
const IMBALANCE: f64 = 1.06;
/// A point in f64 takes this many times the arithmetic's time in f32.
const DOUBLE_WORK: f64 = 1.55;

/// What one pass with one geometry asks of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub(crate) traffic: Traffic,
    pub(crate) footprint: Footprint,
    /// Instructions for each byte moved, in copies.
    pub(crate) compute: f64,
    /// The bytes that a group loads and stores, halved.
    pub(crate) tile_bytes: f64,
    /// Instructions and barriers of the busiest work-item.
    pub(super) longest: f64,
    pub(super) barriers: f64,
    pub(super) groups_per_item: usize,
}

impl Demand {
    pub(crate) fn new(
        budget: &Budget,
        pass: &Pass,
        arrangement: &Arrangement,
        Geometry { lanes, group_size, in_parts, .. }: Geometry,
        traffic: Traffic,
        work: &[f64],
    ) -> Self {
        let (wave, deals) = (budget.tuning.wave, &arrangement.deals);
        let footprint = Footprint::new(budget, pass, arrangement, group_size, in_parts);
        let held = |deal: &Deal| deal.rounds(group_size) * deal.radix;
        // Waves with nothing to do in a round cost no instructions, but their group waits for the rest.
        let (mut issued, mut longest) = (0.0, 0.0);
        for (number, (deal, work)) in deals.iter().zip(work).enumerate() {
            let work = work + if in_parts && number > 0 { IN_PARTS_WORK } else { 0.0 };
            issued += work * (deal.butterflies().next_multiple_of(wave) * deal.radix) as f64;
            longest += work * held(deal) as f64;
        }
        let precision = if budget.point_bytes > 8 { DOUBLE_WORK } else { 1.0 };
        let instructions =
            precision * ((1.0 - IMBALANCE) * issued + IMBALANCE * longest * footprint.items as f64);
        let tile_bytes = pass.moved_bytes() / pass.lines_per_item() as f64 * lanes as f64;

        Self {
            traffic,
            footprint,
            compute: instructions / (tile_bytes / 8.0) / budget.tuning.work_per_copy,
            tile_bytes,
            longest,
            barriers: (deals.len() - 1) as f64 * if in_parts { 2.0 } else { 1.0 },
            groups_per_item: pass.lines_per_item().div_ceil(lanes),
        }
    }
}
