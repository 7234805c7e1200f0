//! The time of a launch on a batch that fills the device.
//!
//! Four things can hold it up: device memory, arithmetic, local memory's port, and too few groups
//! on a unit to hide each other's waits. Its time is a smooth maximum of those.

use super::Demand;
use super::footprint::Footprint;
use super::traffic::CACHE_LINE;
use crate::plan::budget::{Budget, RESERVED_PER_GROUP};

/// Compilers' counts of registers scatter so much around ours. A mean over these keeps the planner
/// away from geometries that lose half their groups to a few registers more.
const REGISTER_FACTORS: [f64; 3] = [0.85, 1.0, 1.2];

/// One of the passes of a launch.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a> {
    pub(crate) demand: &'a Demand,
    /// Its part of the launch's bytes.
    pub(crate) share: f64,
    /// Its groups' lanes, over those that have a line.
    pub(crate) lanes_per_line: f64,
}

pub(super) fn launch_cost(budget: &Budget, demand: &Demand) -> f64 {
    let alone = Shared { demand, share: 1.0, lanes_per_line: 1.0 };
    cost(budget, &[alone], demand.footprint, demand.traffic.cost)
}

/// The mean cost of two passes whose data goes from one to the other through the cache, in blocks
/// of so many bytes. Staggered passes each take `launch_bytes` in a launch.
pub(crate) fn cost_through_cache(
    budget: &Budget,
    passes: [Shared<'_>; 2],
    [block_bytes, launch_bytes]: [usize; 2],
    through_scratch: bool,
) -> f64 {
    let (coefficients, profile) = (&budget.coefficients, &budget.limits.profile);
    let copies = 1.0
        + coefficients.cached_trip * profile.bandwidth as f64 / profile.local_bandwidth as f64
        + coefficients.full_cache * (block_bytes as f64 / profile.cache_bytes as f64).powi(2)
        + if through_scratch { coefficients.write_back } else { 0.0 };
    let hindrance = |pass: &Shared<'_>| pass.share * (pass.demand.traffic.cost - 1.0);
    let footprint = passes[0].demand.footprint.or(passes[1].demand.footprint);
    // Groups with large tiles finish their blocks late, and keep more of the cache.
    let tile_bytes: f64 = passes.iter().map(|pass| pass.share * pass.demand.tile_bytes).sum();
    let lateness = 1.0 + coefficients.large_tiles * tile_bytes / f64::from(128 << 10);
    if budget.limits.orders_groups() {
        let tickets = coefficients.ticket_bytes / tile_bytes;
        let memory = copies / 2.0 + tickets + passes.iter().map(hindrance).sum::<f64>();
        return lateness * cost(budget, &passes, footprint, memory);
    }
    // Staggered passes take turns, so one's arithmetic hides none of the other's traffic.
    let in_turn = passes.map(|pass| {
        let alone = Shared { share: 1.0, ..pass };
        pass.share * cost(budget, &[alone], footprint, copies / 2.0 + hindrance(&alone))
    });
    // Between two launches the device stands still, and it loses half a group's life in emptying.
    let life = |pass: &Shared<'_>| pass.share * lone_group_nanos(budget, pass.demand, footprint);
    let idle_nanos = profile.launch_nanos as f64 + passes.iter().map(life).sum::<f64>() / 2.0;
    lateness * (in_turn[0] + in_turn[1])
        + idle_nanos * profile.bandwidth as f64 / (4 * launch_bytes) as f64
}

/// How long a group lives on a compute unit of its own.
fn lone_group_nanos(budget: &Budget, demand: &Demand, footprint: Footprint) -> f64 {
    let busy = demand.instructions / budget.arithmetic_rate() * footprint.spills(budget)
        + demand.port_bytes / budget.limits.profile.local_bandwidth as f64;
    demand.waits * budget.coefficients.group_nanos
        + budget.coefficients.serial * busy * budget.limits.compute_units as f64
}

/// `memory` is the time that device memory would take alone.
fn cost(budget: &Budget, passes: &[Shared<'_>], footprint: Footprint, memory: f64) -> f64 {
    let (coefficients, tuning, profile) =
        (&budget.coefficients, &budget.tuning, &budget.limits.profile);
    // From a group's nanoseconds, had it the whole device, to copies.
    let in_copies = |nanos: &dyn Fn(&Demand) -> f64| -> f64 {
        let each = passes.iter().map(|&Shared { demand, share, lanes_per_line }| {
            share * lanes_per_line * nanos(demand) / (2.0 * demand.tile_bytes)
        });
        each.sum::<f64>() * profile.bandwidth as f64
    };
    let code: f64 = passes.iter().map(|pass| pass.demand.longest).sum();
    let fetching_items = (code / coefficients.cached_code).powi(3) * tuning.wave as f64;
    let rate = budget.arithmetic_rate();
    let arithmetic = in_copies(&|it| (it.instructions + it.longest * fetching_items) / rate)
        * footprint.spills(budget);
    let port = in_copies(&|it| it.port_bytes / profile.local_bandwidth as f64);
    let lone_group =
        in_copies(&|it| it.waits * coefficients.group_nanos / budget.limits.compute_units as f64)
            + coefficients.serial * (arithmetic + port);

    let with_registers = |factor: f64| {
        let groups = footprint.resident_with(factor, budget);
        let memory = memory
            * starvation(budget, passes, groups * (footprint.local_bytes + RESERVED_PER_GROUP));
        let limits = [memory, arithmetic, port, lone_group / groups as f64];
        limits.iter().map(|time| time.powi(4)).sum::<f64>().sqrt().sqrt()
    };
    let time =
        REGISTER_FACTORS.map(with_registers).iter().sum::<f64>() / REGISTER_FACTORS.len() as f64;
    // Compilers now and then make a far slower kernel of these.
    let risk = coefficients.crowded_risk * (footprint.data_bytes as f64 / 256.0).powi(2)
        + if passes[0].demand.in_parts { coefficients.in_parts_risk } else { 0.0 };
    time * (1.0 + risk) + footprint.overflow(budget)
}

/// Each load in flight needs a line of the unit's own cache, which is what local memory leaves over
/// and an eighth more.
fn starvation(budget: &Budget, passes: &[Shared<'_>], local_bytes: usize) -> f64 {
    let all = budget.tuning.unit_local_bytes;
    let lines = (all.saturating_sub(local_bytes) + all / 8) / CACHE_LINE;
    let bandwidth = budget.limits.profile.bandwidth as f64 / budget.limits.compute_units as f64;
    let each = passes.iter().map(|pass| {
        let room = lines * pass.demand.traffic.load_run_bytes.min(CACHE_LINE);
        pass.share * (budget.coefficients.flight_nanos * bandwidth / room as f64).powi(3)
    });
    1.0 + each.sum::<f64>()
}
