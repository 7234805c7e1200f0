//! Searches for the shape of a pass's kernel: radices, lanes and work-items.

use super::cost::{Footprint, memory_cost, pass_cost, work_per_deal};
use super::deals::{Arrangement, Dealing};
use super::pass::Pass;
use super::tuning::Budget;

/// Everything about a kernel that changes its speed but not its results' meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Geometry {
    pub(crate) dealing: Dealing,
    /// Lines in a tile.
    pub(crate) lanes: usize,
    pub(crate) group_size: usize,
    /// Whether real and imaginary parts are exchanged in turn.
    pub(crate) split: bool,
}

impl Geometry {
    pub(crate) fn arrange(&self, pass: &Pass) -> Arrangement {
        Arrangement::new(pass, self.dealing, self.lanes)
    }

    /// How many groups of this kernel should fit on a compute unit.
    pub(crate) fn resident_groups(&self, pass: &Pass, budget: &Budget) -> usize {
        Footprint::new(budget, &self.arrange(pass), self.group_size, self.split)
            .resident_groups(budget, self.group_size)
    }
}

/// The geometries that fit the budget, each with its cost, the cheapest first.
pub(super) fn ranked_geometries(pass: &Pass, budget: &Budget) -> Vec<(f64, Geometry)> {
    let mut rated = Vec::new();
    for (dealing, mut arrangement) in dealings(pass, budget) {
        let work = work_per_deal(&arrangement);
        let line_points = arrangement.deals.iter().map(|deal| deal.points()).max().unwrap_or(1);
        for lanes in budget.lane_counts(line_points) {
            arrangement.set_lanes(lanes);
            let memory = memory_cost(pass, &arrangement);
            let points = arrangement.exchanged_points();
            let fits = |&split: &bool| match split {
                false => points * budget.point_bytes <= budget.local_bytes(),
                true => points * budget.point_bytes > budget.local_bytes().min(LEAST_SPLIT_BYTES),
            };
            for group_size in group_sizes(&arrangement, budget) {
                for split in [false, true].into_iter().filter(fits) {
                    let geometry = Geometry { dealing, lanes, group_size, split };
                    rated.push((
                        pass_cost(budget, pass, &arrangement, &geometry, (memory, &work)),
                        geometry,
                    ));
                }
            }
        }
    }
    rated.sort_by(|a, b| a.0.total_cmp(&b.0));
    rated
}

/// Smaller tiles gain nothing from exchanging their parts in turn.
const LEAST_SPLIT_BYTES: usize = 8 << 10;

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
fn group_sizes(arrangement: &Arrangement, budget: &Budget) -> Vec<usize> {
    let mut sizes = Vec::new();
    for deal in &arrangement.deals {
        let rounds = [1, 2, 3, 4, 8, 16]
            .into_iter()
            .filter(|rounds| *rounds == 1 || rounds * deal.radix <= budget.most_radix * 5 / 4);
        let size =
            |rounds| deal.butterflies().div_ceil(rounds).next_multiple_of(budget.tuning.wave);
        sizes.extend(rounds.map(|rounds| size(rounds).min(budget.group_size)));
    }
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}
