//! The ways to run a schedule's passes as kernel launches.

use super::cost::Footprint;
use super::geometry::{Geometry, ranked_geometries};
use super::relay::Blocks;
use super::request::Request;
use super::schedule::Schedule;
use super::tuning::Budget;

/// One kernel: a pass, or two as a relay.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Launch {
    pub(crate) first_pass: usize,
    /// Of each pass. They agree on the group size and on splitting exchanges.
    pub(crate) geometries: Vec<Geometry>,
    pub(crate) relay: Option<Relay>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Relay {
    pub(crate) blocks: Blocks,
    /// How far the first pass runs ahead of the second. It is at least a block.
    pub(crate) lead_bytes: usize,
}

impl Launch {
    pub(crate) fn passes(&self) -> std::ops::Range<usize> {
        self.first_pass..self.first_pass + self.geometries.len()
    }
}

/// How many of each pass's geometries are tried in a relay.
const RELAY_TRIES: usize = 60;

/// For each pass, the launches that can start with it and their costs, the cheapest first.
pub(crate) fn launch_options(
    request: &Request,
    schedule: &Schedule,
    budget: &Budget,
) -> Vec<Vec<(f64, Launch)>> {
    let passes = &schedule.passes;
    let mut ranked: Vec<Vec<(f64, Geometry)>> = Vec::new();
    for (number, pass) in passes.iter().enumerate() {
        let twin = passes[..number].iter().position(|other| other.does_the_same_as(pass));
        ranked.push(
            twin.map_or_else(|| ranked_geometries(pass, budget), |twin| ranked[twin].clone()),
        );
    }
    let options = |first_pass: usize| {
        let size = schedule.relative_size(first_pass);
        let alone = |&(cost, geometry): &(f64, Geometry)| {
            (cost * size, Launch { first_pass, geometries: vec![geometry], relay: None })
        };
        let mut options: Vec<(f64, Launch)> =
            ranked[first_pass].iter().take(4 * RELAY_TRIES).map(alone).collect();
        let pair = passes.get(first_pass + 1).map(|second| [&passes[first_pass], second]);
        if let Some((pair, blocks)) =
            pair.and_then(|pair| Some((pair, Blocks::of(request, pair, budget)?)))
        {
            let [firsts, seconds] =
                [0, 1].map(|offset| best_of_each_kind(&ranked[first_pass + offset]));
            for (first_cost, first) in &firsts {
                let matches = |(_, second): &&(f64, Geometry)| {
                    (second.group_size, second.split) == (first.group_size, first.split)
                };
                for (second_cost, second) in seconds.iter().filter(matches) {
                    let geometries = [*first, *second];
                    let footprints = [0, 1].map(|p| {
                        Footprint::new(
                            budget,
                            &geometries[p].arrange(pair[p]),
                            first.group_size,
                            first.split,
                        )
                    });
                    let [a, b] = footprints
                        .each_ref()
                        .map(|footprint| footprint.resident_groups(budget, first.group_size));
                    let crowding =
                        1.0 + 0.25 / a.min(b) as f64 + 0.02 * (a.max(b) / a.min(b)) as f64;
                    let cache = 0.62 + 0.2 * blocks.bytes as f64 / (12 << 20) as f64;
                    let relay = Some(Relay { blocks, lead_bytes: (8 << 20).max(blocks.bytes) });
                    let launch = Launch { first_pass, geometries: geometries.to_vec(), relay };
                    options.push(((first_cost + second_cost) * size * cache * crowding, launch));
                }
            }
            options.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        options
    };
    (0..passes.len()).map(options).collect()
}

/// The cheapest geometry for each number of lanes, group size and kind of exchange.
fn best_of_each_kind(ranked: &[(f64, Geometry)]) -> Vec<(f64, Geometry)> {
    let kind = |geometry: &Geometry| (geometry.lanes, geometry.group_size, geometry.split);
    let mut best: Vec<(f64, Geometry)> = Vec::new();
    for rated in ranked {
        if best.len() < RELAY_TRIES && best.iter().all(|(_, other)| kind(other) != kind(&rated.1)) {
            best.push(*rated);
        }
    }
    best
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
