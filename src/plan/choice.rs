//! The planner's entry: from a request and a device's limits to passes and launches.

use super::Limits;
use super::budget::{Budget, LEAST_LOCAL_MEMORY};
use super::ir::request::Request;
use super::kernel::cpu::VectorTile;
use super::launch::{Launch, cheapest, launch_options};
use super::schedule::Schedule;
use super::schedule::splits::ranked_splits;
use crate::error::{Error, ErrorKind, Result};

/// The rough cost ranks the splits, and this many of the best get the full one.
const SCHEDULES_COMPARED: usize = 3;

/// About a core's share of the last cache, which runtimes report in different ways.
const CACHE_PER_CORE: usize = 2 << 20;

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
        if limits.local_memory < LEAST_LOCAL_MEMORY {
            let message = format!(
                "no plan fits {} bytes of local memory: transforms need at least {LEAST_LOCAL_MEMORY}",
                limits.local_memory
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let budget = Budget::new(request, limits);
        let mut compared = Vec::from_iter(schedules(request, &budget).take(SCHEDULES_COMPARED));
        if request.has_few_items {
            // The rough cost counts no launches, so it overlooks the fewer passes of a large batch.
            // And a small call must not need scratch where a large one needs none.
            let large = Request { has_few_items: false, ..request.clone() };
            let usual = Self::new(&large, limits)?.schedule;
            compared.retain(|schedule| schedule.scratch_points <= usual.scratch_points);
            compared.push(usual);
        }
        let has_schedules = !compared.is_empty();
        let plans = compared.into_iter().filter_map(|schedule| {
            let (cost, mut launches) = cheapest(&launch_options(request, &schedule, &budget))?;
            for launch in &mut launches {
                if let [alone] = &mut launch.geometries[..] {
                    *alone = alone.without_idle_items(&schedule.passes[launch.first_pass]);
                }
            }
            let digits = schedule.splits.iter().map(Vec::len).sum::<usize>();
            Some((cost + 0.03 * digits as f64, Self { budget: budget.clone(), schedule, launches }))
        });
        let best = plans.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, plan)| plan).ok_or_else(|| why_none_fits(request, &budget, has_schedules))
    }

    pub(crate) fn uses_vector_lanes(&self) -> bool {
        self.schedule.passes.iter().any(|pass| VectorTile::of(pass, &self.budget).is_some())
    }

    /// How many items a CPU should take through all passes together, so that each pass finds the
    /// last one's results in the cache.
    pub(crate) fn items_in_cache(&self) -> usize {
        let (limits, passes) = (&self.budget.limits, &self.schedule.passes);
        if passes.len() == 1 || limits.vector_lanes_memory().is_none() {
            return usize::MAX;
        }
        let items = (limits.compute_units * CACHE_PER_CORE) as f64 / passes[0].store.bytes();
        (items as usize).max(1)
    }
}

/// The schedules that fit, the most promising first.
pub(crate) fn schedules(request: &Request, budget: &Budget) -> impl Iterator<Item = Schedule> {
    ranked_splits(request, budget)
        .into_iter()
        .filter_map(|splits| Schedule::new(request, splits, budget))
}

/// Names the first stage of planning that found nothing.
pub(super) fn why_none_fits(request: &Request, budget: &Budget, has_schedules: bool) -> Error {
    let Budget { tile_points, group_size, limits, .. } = budget;
    let message = if ranked_splits(request, budget).is_empty() {
        format!(
            "the transforms of the shape {:?} cannot be split into parts of the {tile_points} points \
             that a group holds: pad their lengths to `next_fast_len`",
            request.shape
        )
    } else if !has_schedules {
        "the loop's iterations do not settle into passes that recur: run one iteration in each call"
            .to_owned()
    } else {
        format!(
            "no kernel for the shape {:?} fits groups of {group_size} with {} bytes of local memory",
            request.shape, limits.local_memory
        )
    };
    Error::new(ErrorKind::Unsupported, message)
}
