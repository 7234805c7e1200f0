//! The planner's entry: from a request and a device's limits to passes and launches.

use std::collections::{HashSet, VecDeque};

use super::Limits;
use super::budget::{Budget, LEAST_LOCAL_MEMORY};
use super::ir::request::{Operation, Request};
use super::kernel::cpu::VectorTile;
use super::launch::{Launch, cheapest, launch_options};
use super::schedule::Schedule;
use super::schedule::splits::ranked_splits;
use crate::error::{Error, ErrorKind, Result};

/// The rough cost ranks the splits, and this many of the best get the full one. It knows nothing of
/// radices or of the cache, which count for most on a GPU that is full.
const SCHEDULES_COMPARED: usize = 3;
const SCHEDULES_COMPARED_FOR_FULL_GPU: usize = 24;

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
        let count =
            if budget.fills_gpu() { SCHEDULES_COMPARED_FOR_FULL_GPU } else { SCHEDULES_COMPARED };
        let is_allowed = |schedule: &Schedule| request.allows_scratch(schedule.scratch_points);
        let mut compared =
            Vec::from_iter(schedules(request, &budget).filter(is_allowed).take(count));
        if compared.is_empty() {
            // Its caller is then told how much scratch would do.
            compared.extend(schedules(request, &budget).min_by_key(|it| it.scratch_points));
        }
        // No small gain is worth scratch to a caller who could do without.
        if compared.first().is_some_and(|first| first.scratch_points == 0) {
            compared.retain(|schedule| schedule.scratch_points == 0);
        }
        if request.has_few_items {
            // The rough cost counts no launches, so it overlooks the fewer passes of a large batch.
            let usual = Self::new(&Request { has_few_items: false, ..request.clone() }, limits)?;
            // A small call takes no more scratch than a large one, unless that crowds one group.
            let (most, is_crowded) = (usual.schedule.scratch_points, usual.is_crowded());
            compared.retain(|it| it.scratch_points <= most || (is_crowded && is_allowed(it)));
            compared.push(usual.schedule);
        }
        let has_schedules = !compared.is_empty();
        let plans = compared.into_iter().filter_map(|schedule| {
            let (cost, launches) = cheapest(&launch_options(request, &schedule, &budget))?;
            let digits = schedule.splits.iter().map(Vec::len).sum::<usize>();
            Some((cost + 0.03 * digits as f64, Self { budget: budget.clone(), schedule, launches }))
        });
        let best = plans.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, plan)| plan).ok_or_else(|| why_none_fits(request, &budget, has_schedules))
    }

    fn is_crowded(&self) -> bool {
        let geometries = self.launches.iter().flat_map(|launch| &launch.geometries);
        geometries.zip(&self.schedule.passes).any(|(geometry, pass)| {
            geometry.arrange(pass).deals.iter().any(|deal| deal.points() > self.budget.tile_points)
        })
    }

    pub(crate) fn has_relay(&self) -> bool {
        self.budget.limits.orders_groups() && self.launches.iter().any(|it| it.blocks.is_some())
    }

    pub(crate) fn limits_loads(&self) -> bool {
        self.launches.iter().any(|launch| launch.limits_loads(&self.schedule, &self.budget))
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

/// The schedules that fit, the most promising first. Smaller tiles make more passes, but faster
/// ones, which may also share a trip through the cache. So each size of tile has its turn,
/// and so do crowded tiles where they save a pass.
pub(crate) fn schedules(request: &Request, budget: &Budget) -> impl Iterator<Item = Schedule> {
    let ranked = |budget: Budget| {
        let splits = ranked_splits(request, &budget).into_iter();
        splits.filter_map(move |splits| Schedule::new(request, splits, &budget))
    };
    let mut queues = vec![ranked(budget.clone()).peekable()];
    let passes = queues[0].peek().map_or(0, |best| best.passes.len());
    if passes > 1 && budget.fills_gpu() {
        queues.extend(budget.with_smaller_tiles().map(|smaller| ranked(smaller).peekable()));
        let mut crowded = ranked(budget.with_crowded_tiles()).peekable();
        if crowded.peek().is_some_and(|best| best.passes.len() < passes) {
            queues.push(crowded);
        }
    }
    let (mut queues, mut seen) = (VecDeque::from(queues), HashSet::new());
    std::iter::from_fn(move || {
        loop {
            let mut queue = queues.pop_front()?;
            if let Some(schedule) =
                queue.find(|schedule| seen.insert((schedule.splits.clone(), schedule.cuts())))
            {
                queues.push_back(queue);
                return Some(schedule);
            }
        }
    })
}

/// Names the first stage of planning that found nothing.
pub(super) fn why_none_fits(request: &Request, budget: &Budget, has_schedules: bool) -> Error {
    let Budget { tile_points, group_size, limits, .. } = budget;
    let has_sums = request.operations.iter().any(|it| matches!(it, Operation::SumAlong(_)));
    let message = if ranked_splits(request, budget).is_empty() {
        format!(
            "the transforms of the shape {:?} cannot be split into parts of the {tile_points} points \
             that a group holds: pad their lengths to `next_fast_len`",
            request.shape
        )
    } else if !has_schedules {
        "the loop's iterations do not settle into passes that recur: run one iteration in each call"
            .to_owned()
    } else if let Some(most) = limits.most_terms_in_work_item().filter(|_| has_sums) {
        format!(
            "a product with a matrix has too many terms for Mesa's CPU driver, where a work-item \
             can add up {most}: use another driver, such as PoCL"
        )
    } else {
        format!(
            "no kernel for the shape {:?} fits groups of {group_size} with {} bytes of local memory",
            request.shape, limits.local_memory
        )
    };
    Error::new(ErrorKind::Unsupported, message)
}
