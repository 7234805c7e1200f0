//! The planner's entry: from a request and a device's limits to passes and launches.

use super::Limits;
use super::launches::{Launch, cheapest, launch_options};
use super::request::Request;
use super::schedule::Schedule;
use super::splits::ranked_splits;
use super::tuning::{Budget, LEAST_LOCAL_MEMORY};
use crate::error::{Error, ErrorKind, Result};

/// The rough cost ranks the splits, and this many of the best get the full one.
const SCHEDULES_COMPARED: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub(crate) budget: Budget,
    pub(crate) schedule: Schedule,
    pub(crate) launches: Vec<Launch>,
}

impl Plan {
    /// The plan that the cost model finds best.
    pub(crate) fn new(request: &Request, limits: &Limits) -> Result<Self> {
        limits.check_supports(request.precision.number())?;
        let budget = Budget::new(request, limits);
        let plans = schedules(request, &budget).take(SCHEDULES_COMPARED).filter_map(|schedule| {
            let (cost, mut launches) = cheapest(&launch_options(request, &schedule, &budget))?;
            for launch in &mut launches {
                if let [alone] = &mut launch.geometries[..] {
                    *alone = alone.without_idle_items(&schedule.passes[launch.first_pass]);
                }
            }
            let digits = schedule.splits.iter().map(Vec::len).sum::<usize>();
            Some((cost + 0.03 * digits as f64, Self { budget: budget.clone(), schedule, launches }))
        });
        let best = plans
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|_| limits.local_memory >= LEAST_LOCAL_MEMORY);
        best.map(|(_, plan)| plan).ok_or_else(|| {
            let message = format!(
                "no plan fits {} bytes of local memory: transforms need at least {LEAST_LOCAL_MEMORY}",
                limits.local_memory
            );
            Error::new(ErrorKind::Unsupported, message)
        })
    }
}

/// The schedules that fit, the most promising first.
pub(crate) fn schedules(request: &Request, budget: &Budget) -> impl Iterator<Item = Schedule> {
    ranked_splits(request, budget)
        .into_iter()
        .filter_map(|splits| Schedule::new(request, splits, budget))
}
