//! The time of a launch on one small item. Most of the device is idle then, so what counts is the
//! slowest compute unit. Costs are in units of the time that the host takes for a launch.

use super::Demand;
use super::footprint::{Footprint, PARTS_OF_A_UNIT};
use crate::plan::budget::Budget;
use crate::plan::coefficients::Coefficients;

pub(super) fn launch_cost(budget: &Budget, demand: &Demand) -> f64 {
    launched(budget, work(budget, demand, demand.footprint))
        * (1.0 + demand.footprint.overflow(budget))
}

/// The mean cost of two passes in a relay.
pub(crate) fn lone_relay_cost(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    // Its first groups wait for their tickets as long as for data.
    let Coefficients { group_nanos, ticket_nanos, link_nanos, .. } = budget.coefficients;
    launched(budget, group_nanos + linked_work(budget, demands, ticket_nanos) + link_nanos) / 2.0
}

/// The mean cost of two passes in a chain.
pub(crate) fn chain_cost(budget: &Budget, demands: [&Demand; 2]) -> f64 {
    let Coefficients { chain_ticket_nanos, link_nanos, .. } = budget.coefficients;
    let nanos = linked_work(budget, demands, chain_ticket_nanos) / 2.0 + link_nanos;
    nanos / budget.limits.profile.launch_nanos as f64
}

/// The device starts a kernel in about half the host's time, while the host enqueues the next.
fn launched(budget: &Budget, nanos: f64) -> f64 {
    let on_device = 0.5 + nanos / budget.limits.profile.launch_nanos as f64;
    (1.0 + on_device.powi(4)).sqrt().sqrt()
}

fn linked_work(budget: &Budget, demands: [&Demand; 2], ticket_nanos: f64) -> f64 {
    let footprint = demands[0].footprint.or(demands[1].footprint);
    let with_tickets = |demand: &Demand| {
        work(budget, demand, footprint) + ticket_nanos * demand.groups_per_item as f64
    };
    demands.map(with_tickets).iter().sum()
}

/// In nanoseconds.
fn work(budget: &Budget, demand: &Demand, footprint: Footprint) -> f64 {
    let (coefficients, limits) = (&budget.coefficients, &budget.limits);
    let (units, on_busiest_unit) =
        (limits.compute_units as f64, demand.groups_per_item.div_ceil(limits.compute_units) as f64);
    let trip = |bytes: f64| bytes / limits.profile.local_bandwidth as f64;
    let wasted_tiles = on_busiest_unit * units * (demand.traffic.cost - 1.0);
    let in_cache = trip(demand.tile_bytes)
        * (coefficients.cached_item * demand.groups_per_item as f64
            + coefficients.cached_waste * wasted_tiles);

    // Less of the last group's work is hidden, which favours small groups.
    let groups = on_busiest_unit + 0.5;
    let stalled_items = coefficients.stalled_waves * (PARTS_OF_A_UNIT * budget.tuning.wave) as f64;
    let instructions = demand.longest * (groups * footprint.items as f64 + stalled_items);
    let on_unit = footprint.spills(budget) * instructions / budget.arithmetic_rate()
        + trip(groups * demand.port_bytes);
    in_cache + coefficients.exposed * on_unit * units + coefficients.operand_nanos * demand.operands
}
