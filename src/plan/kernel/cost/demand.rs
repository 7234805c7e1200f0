//! Counts what one pass with one geometry asks of the device.

use super::Traffic;
use super::footprint::Footprint;
use crate::plan::budget::Budget;
use crate::plan::ir::pass::{Action, Gather, Pass, Side, Step, Terms};
use crate::plan::ir::request::Unary;
use crate::plan::kernel::deals::{Arrangement, Deal, Holding, LANES, Move};
use crate::plan::kernel::geometry::Geometry;
use crate::plan::lower::lengths::butterfly_work;

/// Instructions for each point: a write and a read of local memory.
const EXCHANGE_WORK: f64 = 2.0;
/// For each term of a sum: two reads and a complex product.
const TERM_WORK: f64 = 6.0;
/// A work-item has about so many of a matrix's weights under way, for all its points.
const WEIGHTS_AT_ONCE: f64 = 8.0;

/// What is done to each point while it is in one deal, or on its way there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// Without those of a plain exchange.
    instructions: f64,
    exchanges: f64,
    /// How many of the pass's load and store.
    sides: f64,
    /// Other buffers and tables that pointwise steps reach.
    operands: f64,
    /// Those that a sum loads beyond a plain product's one, if they outgrow the unit's own cache.
    weights: f64,
    /// Those of them that the second part of an exchange loads again.
    weights_again: f64,
}

pub(crate) fn work_per_deal(budget: &Budget, pass: &Pass, arrangement: &Arrangement) -> Vec<Work> {
    let (coefficients, deals) = (&budget.coefficients, &arrangement.deals);
    // The compiler drops the accesses of registers that hold only padding.
    let live = |side: &Side, holding: Holding| {
        let points = deals[holding.deal].points() / deals[holding.deal].lens[LANES];
        (side.elements as f64 / (pass.lines_per_item() * points) as f64).min(1.0)
    };
    let access = |side: &Side, holding| {
        live(side, holding) * side.place.lattice.map_or(coefficients.step, |_| coefficients.lattice)
    };
    let [loaded, stored] = arrangement.ends();
    // A cosine transform's exchanges fetch only half as much.
    let cosine = coefficients.gather / 2.0;
    let placing = |deal: &Deal| Work {
        instructions: coefficients.placing / deal.radix as f64,
        ..Work::default()
    };
    let mut work = Vec::from_iter(deals.iter().map(placing));
    arrangement.exchanges().for_each(|exchange| work[exchange.to].exchanges += 1.0);
    work[loaded.deal].sides += live(&pass.load, loaded);
    work[stored.deal].sides += live(&pass.store, stored);
    let far_weights = |terms: &Terms| {
        let bytes = (terms.most * terms.weight_stride).saturating_mul(terms.weights.format.size());
        if bytes > budget.tuning.unit_local_bytes {
            terms.usual().saturating_sub(1) as f64
        } else {
            0.0
        }
    };
    // A load that sums also fetches a term for each.
    work[loaded.deal].weights +=
        2.0 * pass.load.sum.as_ref().map_or(0.0, |(terms, _)| far_weights(terms));
    for step in &arrangement.moves {
        if let Move::Step(number, holding) = *step
            && matches!(pass.steps[number], Step::Sample(Action::With(..), _))
        {
            work[holding.deal].operands += 1.0;
        }
        let (deal, more) = match *step {
            Move::Load(holding) => (holding.deal, access(&pass.load, holding)),
            Move::Store(holding) => (holding.deal, access(&pass.store, holding)),
            Move::Step(number, holding) => match pass.steps[number] {
                Step::JoinDigits { .. } => (holding.deal, coefficients.join),
                Step::Mirror { .. } => (holding.deal, cosine),
                // It folds into the signs of what follows.
                Step::Sample(Action::Unary(Unary::Conjugate), _) => continue,
                Step::Sample(..) if holding.deal == loaded.deal => {
                    (holding.deal, coefficients.step * live(&pass.load, loaded))
                }
                Step::Sample(..) if holding.deal == stored.deal => {
                    (holding.deal, coefficients.step * live(&pass.store, stored))
                }
                _ => (holding.deal, coefficients.step),
            },
            Move::Stage { deal, span } => {
                let twiddle = if span > 1 { coefficients.twiddle } else { 0.0 };
                (deal, butterfly_work(deals[deal].radix) + twiddle)
            }
            Move::Mirror(_, exchange) | Move::PairAnew { exchange, .. } => (exchange.to, cosine),
            Move::Exchange(exchange) => match exchange.gather {
                None => continue,
                Some((_, Gather::Sum { step, .. })) => match &pass.steps[step] {
                    Step::Sum { terms, .. } => {
                        work[exchange.to].weights += far_weights(terms);
                        if !terms.are_real {
                            work[exchange.to].weights_again += far_weights(terms);
                        }
                        (exchange.to, TERM_WORK * terms.usual() as f64)
                    }
                    _ => continue,
                },
                Some(_) => (exchange.to, coefficients.gather),
            },
        };
        work[deal].instructions += more;
    }
    work
}

/// What one group of a pass with one geometry asks of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub(super) traffic: Traffic,
    pub(crate) footprint: Footprint,
    /// The mean of the bytes that it loads and stores.
    pub(super) tile_bytes: f64,
    /// Those of all its work-items, and of the busiest one.
    pub(super) instructions: f64,
    pub(super) longest: f64,
    /// The elements of operands that the busiest one reaches.
    pub(super) operands: f64,
    /// The bytes that pass through local memory's port.
    pub(super) port_bytes: f64,
    pub(super) in_parts: bool,
    /// How often a group waits for device memory, one time after the other.
    pub(super) waits: f64,
    pub(super) groups_per_item: usize,
}

impl Demand {
    pub(crate) fn new(
        budget: &Budget,
        pass: &Pass,
        arrangement: &Arrangement,
        Geometry { lanes, group_size, in_parts, .. }: Geometry,
        traffic: Traffic,
        work: &[Work],
    ) -> Self {
        let (coefficients, deals) = (&budget.coefficients, &arrangement.deals);
        let footprint = Footprint::new(budget, pass, arrangement, group_size, in_parts);
        let exchange = EXCHANGE_WORK + if in_parts { coefficients.in_parts } else { 0.0 };
        let (mut issued, mut longest, mut port_accesses, mut waits) = (0.0, 0.0, 0.0, 1.0);
        let mut operands = 0.0;
        for (deal, work) in deals.iter().zip(work) {
            let (butterflies, wave) = (deal.butterflies(), budget.tuning.wave);
            let [points, most] =
                [butterflies.next_multiple_of(wave), butterflies.div_ceil(group_size)]
                    .map(|butterflies| (butterflies * deal.radix) as f64);
            let dividing = coefficients.dividing * deal.divisions() as f64 / deal.radix as f64;
            let instructions = work.instructions + exchange * work.exchanges + dividing;
            issued += instructions * points;
            longest += instructions * most;
            operands += work.operands * most;
            let weights = work.weights + if in_parts { work.weights_again } else { 0.0 };
            waits += weights * most / WEIGHTS_AT_ONCE;
            port_accesses += (2.0 * work.exchanges + coefficients.port * work.sides) * points;
        }
        Self {
            traffic,
            footprint,
            tile_bytes: pass.moved_bytes() / pass.lines_per_item() as f64 * lanes as f64,
            // Waves with nothing to do in a round issue nothing, but they keep others from the unit.
            instructions: issued.midpoint(longest * footprint.items as f64),
            longest,
            operands,
            port_bytes: port_accesses * budget.point_bytes as f64,
            in_parts,
            waits,
            groups_per_item: pass.lines_per_item().div_ceil(lanes),
        }
    }
}
