//! The cost model. Costs are times, in copies of the data that a pass moves.
//!
//! It counts what a kernel asks of the device, and turns that into time by the device's
//! [profile](crate::plan::hardware::Profile) and the fitted [coefficients](crate::plan::coefficients).

mod demand;
mod footprint;
mod latency;
mod throughput;
mod traffic;

pub(crate) use demand::{Demand, work_per_deal};
pub(crate) use footprint::Footprint;
pub(crate) use latency::{chain_cost, lone_relay_cost};
pub(crate) use throughput::{Shared, cost_through_cache};
pub(crate) use traffic::CACHE_LINE;
pub(super) use traffic::Traffic;

use crate::plan::budget::Budget;

impl Demand {
    /// The cost of the pass in a launch of its own.
    pub(crate) fn alone(&self, budget: &Budget) -> f64 {
        if budget.is_latency_bound {
            latency::launch_cost(budget, self)
        } else {
            throughput::launch_cost(budget, self)
        }
    }

    /// Whether its tiles are small, and memory alone holds it up.
    pub(crate) fn is_like_a_copy(&self, budget: &Budget) -> bool {
        self.tile_bytes <= f64::from(8 << 10) && self.alone(budget) < 1.02
    }
}
