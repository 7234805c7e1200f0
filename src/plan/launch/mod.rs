//! The ways to run a schedule's passes as kernel launches.

pub(crate) mod blocks;

use crate::plan::budget::Budget;
use crate::plan::ir::pass::{Loop, Pass, Source};
use crate::plan::ir::request::Request;
use crate::plan::kernel::cost::{
    Demand, Footprint, Shared, chain_cost, cost_through_cache, lone_relay_cost,
};
use crate::plan::kernel::geometry::Geometry;
use crate::plan::kernel::search::{Rated, ranked_geometries};
use crate::plan::schedule::Schedule;
use blocks::Blocks;

/// One kernel: a pass, two that take blocks through the cache, or the two of a cycle as a chain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    pub(crate) first_pass: usize,
    /// Of each pass. They agree on the group size and on exchanging in parts.
    pub(crate) geometries: Vec<Geometry>,
    /// They run as a relay where the device can, and else staggered.
    pub(crate) blocks: Option<Blocks>,
}

impl Launch {
    pub(crate) fn passes(&self) -> std::ops::Range<usize> {
        self.first_pass..self.first_pass + self.geometries.len()
    }

    pub(crate) fn is_chain(&self) -> bool {
        self.geometries.len() == 2 && self.blocks.is_none()
    }

    pub(crate) fn ring(&self) -> Option<usize> {
        self.blocks.as_ref()?.ring
    }

    /// How the kernel numbers the lines of one of its passes: innermost first, and last the batch.
    pub(crate) fn loops(&self, pass: &Pass) -> Vec<Loop> {
        let whole = |&digit: &usize| Loop { digit, count: pass.loop_len(digit), step: 1 };
        self.blocks
            .as_ref()
            .map_or_else(|| pass.loops.iter().map(whole).collect(), |it| it.loops(pass))
    }

    /// The local memory that a group can have without leaving room for fewer groups on its unit.
    pub(crate) fn local_bytes_to_spare(&self, schedule: &Schedule, budget: &Budget) -> usize {
        let groups = self.footprints(schedule, budget).map(|it| it.resident_groups(budget));
        budget.local_bytes_each(groups.min().unwrap_or(1))
    }

    /// Whether the kernel takes all that spare local memory only to keep it from the unit's cache, which
    /// then has room for fewer loads in flight.
    pub(crate) fn limits_loads(&self, schedule: &Schedule, budget: &Budget) -> bool {
        let [geometry] = self.geometries[..] else { return false };
        budget.limits.gains_by_fewer_loads()
            && budget.fills_gpu()
            && geometry.demand(&schedule.passes[self.first_pass], budget).is_like_a_copy(budget)
    }

    /// The build options that limit the kernel's registers, if it gains by that and the driver has any.
    pub(crate) fn limiting_options(&self, schedule: &Schedule, budget: &Budget) -> Option<String> {
        let footprint = self.footprints(schedule, budget).reduce(Footprint::or)?;
        let registers = footprint.register_limit(budget).filter(|_| budget.fills_gpu())?;
        budget.limits.options_for_at_most(registers)
    }

    fn footprints(&self, schedule: &Schedule, budget: &Budget) -> impl Iterator<Item = Footprint> {
        let each = schedule.passes[self.passes()].iter().zip(&self.geometries);
        each.map(|(pass, geometry)| geometry.demand(pass, budget).footprint)
    }
}

/// How many of each pass's geometries are kept.
const KEPT: usize = 160;

/// For each pass, the launches that can start with it and their costs, the cheapest first.
pub(crate) fn launch_options(
    request: &Request,
    schedule: &Schedule,
    budget: &Budget,
) -> Vec<Vec<(f64, Launch)>> {
    let passes = &schedule.passes;
    let mut ranked: Vec<Vec<Rated>> = Vec::new();
    for (number, pass) in passes.iter().enumerate() {
        let twin = passes[..number].iter().position(|other| other.does_the_same_as(pass));
        ranked.push(twin.map_or_else(
            || best_of_each_kind(&ranked_geometries(pass, budget)),
            |twin| ranked[twin].clone(),
        ));
    }
    let size = |pass: &Pass| size_of_pass(budget, schedule, pass);
    let options = |(first_pass, pass): (usize, &Pass)| {
        let mut options: Vec<_> = ranked[first_pass]
            .iter()
            .map(|rated| {
                // Group sizes are searched in whole waves only so that two passes can agree on one.
                let geometries = vec![rated.geometry.without_idle_items(pass)];
                (rated.cost * size(pass), Launch { first_pass, geometries, blocks: None })
            })
            .collect();
        let Some(next) = passes.get(first_pass + 1) else { return options };
        let (pair, is_chain) = ([pass, next], schedule.chains_from(first_pass, budget));
        let blocks = Blocks::of(request, pair, budget);
        if is_chain || blocks.is_some() {
            let kernel = |rated: &Rated| (rated.geometry.group_size, rated.geometry.in_parts);
            for first in &ranked[first_pass] {
                for second in
                    ranked[first_pass + 1].iter().filter(|second| kernel(second) == kernel(first))
                {
                    let demands = [&first.demand, &second.demand];
                    let lanes = [first, second].map(|it| it.geometry.lanes);
                    let cost = cost_of_pair(budget, pair, demands, lanes, blocks.as_ref());
                    let geometries = vec![first.geometry, second.geometry];
                    let launch = Launch { first_pass, geometries, blocks: blocks.clone() };
                    options.push((cost * (size(pass) + size(next)), launch));
                }
            }
            options.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        options
    };
    passes.iter().enumerate().map(options).collect()
}

/// What a pass's cost is multiplied by. For a large batch that gives copies of the request's input.
pub(crate) fn size_of_pass(budget: &Budget, schedule: &Schedule, pass: &Pass) -> f64 {
    if budget.is_latency_bound { 1.0 } else { pass.moved_bytes() / schedule.passes[0].load.bytes() }
}

/// The mean cost of two passes that take these blocks through the cache, or without any form a chain.
pub(crate) fn cost_of_pair(
    budget: &Budget,
    passes: [&Pass; 2],
    demands: [&Demand; 2],
    lanes: [usize; 2],
    blocks: Option<&Blocks>,
) -> f64 {
    let Some(blocks) = blocks else { return chain_cost(budget, demands) };
    if budget.is_latency_bound {
        return lone_relay_cost(budget, demands);
    }
    let bytes = passes.map(Pass::moved_bytes);
    let shared = [0, 1].map(|p| {
        let lines = blocks.lines(passes[p]);
        Shared {
            demand: demands[p],
            share: bytes[p] / (bytes[0] + bytes[1]),
            lanes_per_line: lines.next_multiple_of(lanes[p]) as f64 / lines as f64,
        }
    });
    let through_scratch = passes[0].store.place.source == Source::Scratch;
    let launch_bytes = (blocks.per_launch(budget) * blocks.bytes).min(blocks::reach(budget));
    cost_through_cache(budget, shared, [blocks.bytes, launch_bytes], through_scratch)
}

/// The cheapest geometries, of those that differ in more than the order of radices.
fn best_of_each_kind(ranked: &[Rated]) -> Vec<Rated> {
    let kind = |Rated { geometry, .. }: &Rated| {
        (
            geometry.lanes,
            geometry.group_size,
            geometry.in_parts,
            geometry.dealing.most_radix,
            geometry.dealing.staged,
        )
    };
    let mut kinds = std::collections::HashSet::new();
    ranked.iter().filter(|rated| kinds.insert(kind(rated))).take(KEPT).copied().collect()
}

/// The cheapest sequence of launches that runs every pass once, and its cost.
pub(crate) fn cheapest(options: &[Vec<(f64, Launch)>]) -> Option<(f64, Vec<Launch>)> {
    // For each pass, the best way from there to the end.
    let mut onward: Vec<Option<(f64, Vec<Launch>)>> = vec![None; options.len()];
    onward.push(Some((0.0, Vec::new())));
    for (first, options) in options.iter().enumerate().rev() {
        let total =
            |(cost, launch): &(f64, Launch)| Some(cost + onward[launch.passes().end].as_ref()?.0);
        let totals = options.iter().filter_map(|option| Some((total(option)?, &option.1)));
        onward[first] = totals.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(cost, launch)| {
            let rest = onward[launch.passes().end].iter().flat_map(|(_, rest)| rest);
            (cost, std::iter::once(launch).chain(rest).cloned().collect())
        });
    }
    onward.swap_remove(0)
}
