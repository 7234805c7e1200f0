//! The time of a launch on one small item. Most of the device is idle then, so what counts is the
//! slowest compute unit. Costs are in units of the time that the host takes for a launch.

use super::Demand;
use super::footprint::{Footprint, PARTS_OF_A_UNIT};
use crate::plan::budget::Budget;

pub(super) fn launch_cost(budget: &Budget, demand: &Demand) -> f64 {
    launched(budget, work(budget, demand, demand.footprint))
        * (1.0 + demand.footprint.overflow(budget))
}

/// The mean cost of two passes in a relay.
pub(crate) fn lone_relay_cost(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    launched(budget, linked_work(budget, demands) + budget.coefficients.link_nanos) / 2.0
}

/// The mean cost of two passes in a chain.
pub(crate) fn chain_cost(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    let nanos = linked_work(budget, demands) / 2.0 + budget.coefficients.link_nanos;
    nanos / budget.limits.profile.launch_nanos as f64
}

/// The device starts a kernel in about half the host's time, while the host enqueues the next.
fn launched(budget: &Budget, nanos: f64) -> f64 {
    let on_device = 0.5 + nanos / budget.limits.profile.launch_nanos as f64;
    (1.0 + on_device.powi(4)).sqrt().sqrt()
}

fn linked_work(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    let footprint = demands[0].footprint.or(demands[1].footprint);
    let with_tickets = |demand: &Demand| {
        work(budget, demand, footprint)
            + budget.coefficients.ticket_nanos * demand.groups_per_item as f64
    };
    demands.map(with_tickets).iter().sum()
}

/// In nanoseconds.
fn work(budget: &Budget, demand: &Demand, footprint: Footprint) -> f64 {
    let (coefficients, limits) = (&budget.coefficients, &budget.limits);
    let (units, groups) =
        (limits.compute_units as f64, demand.groups_per_item.div_ceil(limits.compute_units));
    let stalled_items = coefficients.stalled_waves * (PARTS_OF_A_UNIT * budget.tuning.wave) as f64;
    let instructions = demand.longest * ((groups * footprint.items) as f64 + stalled_items);
    let cached_bytes = groups as f64 * demand.tile_bytes * demand.traffic.cost;
    let turns = groups.div_ceil(footprint.resident_groups(budget)) as f64;
    footprint.spills(budget) * instructions * units / budget.arithmetic_rate()
        + coefficients.cached_item * cached_bytes * units / limits.profile.local_bandwidth as f64
        + turns * (coefficients.group_nanos + coefficients.barrier_nanos * demand.barriers)
}
