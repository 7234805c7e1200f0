//! Searches for the shape of a pass's kernel: radices, lanes and work-items.

use super::cost::{Demand, Traffic, work_per_deal};
use super::cpu::VectorTile;
use super::deals::{Arrangement, Dealing};
use super::geometry::Geometry;
use crate::plan::budget::Budget;
use crate::plan::ir::pass::Pass;

impl Geometry {
    /// Whether a geometry from elsewhere makes a kernel that is right and within the budget.
    pub(crate) fn fits(&self, pass: &Pass, budget: &Budget) -> bool {
        if let Some(tile) = VectorTile::of(pass, budget) {
            return *self == tile.geometry;
        }
        let is_sane = (2..=2 * budget.most_radix).contains(&self.dealing.most_radix)
            && (1..=budget.tile_points).contains(&self.lanes)
            && (1..=budget.group_size).contains(&self.group_size);
        is_sane && {
            let arrangement = self.arrange(pass);
            arrangement.deals.iter().all(|deal| deal.points() <= budget.crowded_tile_points)
                && arrangement.local_bytes(budget.point_bytes, self.in_parts)
                    <= budget.local_bytes()
                && sums_finish(pass, &arrangement, self.group_size, budget)
        }
    }

    pub(crate) fn demand(&self, pass: &Pass, budget: &Budget) -> Demand {
        let arrangement = self.arrange(pass);
        let (traffic, work) =
            (Traffic::new(budget, pass, &arrangement), work_per_deal(budget, pass, &arrangement));
        Demand::new(budget, pass, &arrangement, *self, traffic, &work)
    }
}

/// A geometry with what it asks of the device, and its cost in a launch of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rated {
    pub(crate) geometry: Geometry,
    pub(crate) demand: Demand,
    pub(crate) cost: f64,
}

/// The geometries that fit the budget, the cheapest first.
pub(crate) fn ranked_geometries(pass: &Pass, budget: &Budget) -> Vec<Rated> {
    if let Some(VectorTile { geometry, cost, .. }) = VectorTile::of(pass, budget) {
        return vec![Rated { geometry, demand: geometry.demand(pass, budget), cost }];
    }
    let (mut rated, mut least) = (Vec::new(), f64::INFINITY);
    for (dealing, mut arrangement) in dealings(pass, budget) {
        let work = work_per_deal(budget, pass, &arrangement);
        let line_points = arrangement.deals.iter().map(|deal| deal.points()).max().unwrap_or(1);
        for lanes in budget.lane_counts(line_points).rev() {
            arrangement.set_lanes(lanes);
            let traffic = Traffic::new(budget, pass, &arrangement);
            if budget.fills_gpu() && traffic.cost > HOPELESS * least {
                continue;
            }
            let [whole, halved] =
                [false, true].map(|in_parts| arrangement.local_bytes(budget.point_bytes, in_parts));
            let room = budget.local_bytes();
            let is_forced = budget.limits.needs_exchanges_in_parts();
            let fits = |&in_parts: &bool| {
                if in_parts {
                    halved <= room && (is_forced || whole > room.min(LEAST_BYTES_IN_PARTS))
                } else {
                    whole <= room && !is_forced
                }
            };
            let sizes = group_sizes(pass, &arrangement, budget).into_iter();
            for group_size in sizes.filter(|&size| sums_finish(pass, &arrangement, size, budget)) {
                for in_parts in [false, true].into_iter().filter(fits) {
                    let geometry = Geometry { dealing, lanes, group_size, in_parts };
                    let demand = Demand::new(budget, pass, &arrangement, geometry, traffic, &work);
                    let cost = demand.alone(budget);
                    least = least.min(cost);
                    rated.push(Rated { geometry, demand, cost });
                }
            }
        }
    }
    rated.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    rated
}

/// Whether the driver lets a work-item's loops run until it has added up all its terms.
fn sums_finish(pass: &Pass, arrangement: &Arrangement, group_size: usize, budget: &Budget) -> bool {
    let terms = || pass.most_terms().saturating_mul(arrangement.registers(group_size));
    budget.limits.most_terms_in_work_item().is_none_or(|most| terms() <= most)
}

/// Lanes whose traffic alone costs so many times the best geometry are not worth rating.
const HOPELESS: f64 = 1.3;

/// Smaller tiles gain nothing from exchanging their parts in turn.
const LEAST_BYTES_IN_PARTS: usize = 8 << 10;

/// The distinct ways to deal one line.
fn dealings(pass: &Pass, budget: &Budget) -> Vec<(Dealing, Arrangement)> {
    let most = budget.most_radix;
    let mut distinct: Vec<(Dealing, Arrangement)> = Vec::new();
    for most_radix in [most / 8, most / 4, most / 2, most * 25 / 32, most, most * 5 / 4] {
        for ascending in [false, true] {
            for staged in [[false, false], [false, true], [true, false], [true, true]] {
                let dealing = Dealing { most_radix: most_radix.max(4), ascending, staged };
                let arrangement = Arrangement::new(pass, dealing, 1);
                if distinct.iter().all(|(_, other)| other.deals != arrangement.deals) {
                    distinct.push((dealing, arrangement));
                }
            }
        }
    }
    distinct
}

/// The group sizes at which some deal takes a whole number of rounds.
fn group_sizes(pass: &Pass, arrangement: &Arrangement, budget: &Budget) -> Vec<usize> {
    // Each work-item keeps twiddles for a second transform, so fewer of them leave room for more groups.
    let most_held = budget.most_radix * if pass.transforms_twice() { 6 } else { 5 } / 4;
    let mut sizes = Vec::new();
    for deal in &arrangement.deals {
        let rounds = [1, 2, 3, 4, 8, 16]
            .into_iter()
            .filter(|rounds| *rounds == 1 || rounds * deal.radix <= most_held);
        let size =
            |rounds| deal.butterflies().div_ceil(rounds).next_multiple_of(budget.tuning.wave);
        sizes.extend(rounds.map(|rounds| size(rounds).min(budget.group_size)));
    }
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}
