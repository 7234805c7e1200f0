//! The plans that a measurement may try, the most promising first. Nothing here touches a device.

use std::collections::HashSet;

use crate::plan::budget::Budget;
use crate::plan::ir::request::Request;
use crate::plan::launch::{Launch, cheapest, launch_options};
use crate::plan::schedule::Schedule;
use crate::plan::{Plan, schedules};

const SCHEDULES_TRIED: usize = 12;
/// For each launch of a plan.
const VARIATIONS_TRIED: usize = 12;
/// The cost model is seldom so far off that a plan of this many times the cost wins.
const HOPELESS: f64 = 2.0;
/// What it counts against a plan that each of its launches must be compiled.
const NEW_LAUNCH: f64 = 1.04;
/// What it counts against a launch that it shares a trait with an earlier one. The model errs
/// alike on launches that are alike, so a few different ones find more than the few cheapest.
const SHARED_TRAIT: f64 = 1.02;
/// The model knows least about two passes in one launch. So each schedule is also tried as if those
/// cost this much more, and this much less.
const DOUBT_ON_PAIRS: f64 = 4.0;

/// As [`launch_options`] gives them.
type Options = Vec<Vec<(f64, Launch)>>;

pub(super) struct Candidates {
    /// Plans in their own right, with their cost over that of the model's choice.
    plans: Vec<(f64, Plan)>,
    /// For each schedule, the model's cost and the launches to vary its plans with.
    schedules: Vec<(Outline, f64, Options)>,
    scratch_limit: Option<usize>,
    /// The records of the plans that have been handed out, and their kernels.
    tried: HashSet<String>,
    kernels: Vec<KernelChoice>,
}

/// What tells one request's schedules apart.
type Outline = (Vec<Vec<usize>>, Vec<usize>);
/// Together they make a kernel.
type KernelChoice = (Outline, Launch);

impl Candidates {
    /// Rivals of the `modelled` plan. The winner of an `earlier` measurement comes first.
    pub(super) fn new(
        request: &Request,
        budget: &Budget,
        modelled: &Plan,
        earlier: Option<Plan>,
        scratch_limit: Option<usize>,
    ) -> Self {
        let own = &modelled.schedule;
        // A small call must not need scratch where a large one needs none.
        let others = schedules(request, budget).take(SCHEDULES_TRIED).filter(|other| {
            outline(other) != outline(own)
                && (!request.has_few_items || other.scratch_points <= own.scratch_points)
        });
        let mut all = Self {
            plans: Vec::from_iter(earlier.map(|plan| (0.0, plan))),
            schedules: Vec::new(),
            scratch_limit,
            tried: HashSet::from([modelled.record()]),
            kernels: kernels_of(modelled).collect(),
        };
        for schedule in [own.clone()].into_iter().chain(others) {
            let options = launch_options(request, &schedule, budget);
            let Some((cost, _)) = cheapest(&options) else { continue };
            let is_own = outline(&schedule) == outline(own);
            let own_cost = all.schedules.first().map_or(cost, |(_, cost, _)| *cost);
            for weight in [1.0, DOUBT_ON_PAIRS, DOUBT_ON_PAIRS.recip()] {
                let Some((_, launches)) = cheapest(&with_pairs_weighted(&options, weight)) else {
                    continue;
                };
                let new_launches = if is_own { 0 } else { launches.len() as i32 };
                let promise = cost / own_cost * NEW_LAUNCH.powi(new_launches);
                let plan = Plan { budget: budget.clone(), schedule: schedule.clone(), launches };
                all.plans.push((promise, plan));
            }
            all.schedules.push((outline(&schedule), cost, options));
        }
        all
    }

    /// The most promising plans not tried yet that together need at most `room` new kernels, and
    /// how many they need. Some differ from the `leader` in one launch, so gains in different
    /// launches come together.
    pub(super) fn next(&mut self, leader: &Plan, room: usize) -> (Vec<Plan>, usize) {
        let mut ranked = [self.plans.clone(), self.variations(leader)].concat();
        ranked.retain(|(promise, plan)| {
            *promise < HOPELESS && plan.items_within(self.scratch_limit, 1).is_ok()
        });
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut plans, known) = (Vec::new(), self.kernels.len());
        for (_, plan) in ranked {
            let new = Vec::from_iter(kernels_of(&plan).filter(|it| !self.kernels.contains(it)));
            let fits = self.kernels.len() - known + new.len() <= room;
            if fits && self.tried.insert(plan.record()) {
                self.kernels.extend(new);
                plans.push(plan);
            }
        }
        (plans, self.kernels.len() - known)
    }

    /// The plans that differ from `base` in one launch, with their cost over its own.
    fn variations(&self, base: &Plan) -> Vec<(f64, Plan)> {
        let same = self.schedules.iter().find(|(it, ..)| *it == outline(&base.schedule));
        let Some((_, total, options)) = same else { return Vec::new() };
        let mut plans = Vec::new();
        for (number, launch) in base.launches.iter().enumerate() {
            let rivals = options[launch.first_pass].iter();
            let rivals = varied(rivals.filter(|(_, other)| other.passes() == launch.passes()));
            for &(cost, other) in &rivals {
                let mut plan = base.clone();
                plan.launches[number] = other.clone();
                plans.push((1.0 + (cost - rivals[0].0) / total, plan));
            }
        }
        plans
    }
}

fn outline(schedule: &Schedule) -> Outline {
    (schedule.splits.clone(), schedule.cuts())
}

fn kernels_of(plan: &Plan) -> impl Iterator<Item = KernelChoice> {
    plan.launches.iter().map(|launch| (outline(&plan.schedule), launch.clone()))
}

fn with_pairs_weighted(options: &Options, weight: f64) -> Options {
    let weighted = |(cost, launch): &(f64, Launch)| {
        (if launch.passes().len() > 1 { cost * weight } else { *cost }, launch.clone())
    };
    options.iter().map(|options| options.iter().map(weighted).collect()).collect()
}

/// The cheapest few, where each one that is taken raises the cost of those like it.
fn varied<'a>(launches: impl Iterator<Item = &'a (f64, Launch)>) -> Vec<(f64, &'a Launch)> {
    let mut rest = Vec::from_iter(launches.map(|(cost, launch)| (*cost, launch)));
    let take_cheapest = || {
        let at = (0..rest.len()).min_by(|&a, &b| rest[a].0.total_cmp(&rest[b].0))?;
        let taken = rest.remove(at);
        for (cost, other) in &mut rest {
            *cost *= SHARED_TRAIT.powf(shared_traits(taken.1, other));
        }
        Some(taken)
    };
    std::iter::from_fn(take_cheapest).take(VARIATIONS_TRIED).collect()
}

/// How many of radix, lanes and group size agree, as a mean over the passes. Agreeing in all counts
/// twice.
fn shared_traits(one: &Launch, other: &Launch) -> f64 {
    let shared = one.geometries.iter().zip(&other.geometries).map(|(a, b)| {
        let [a, b] = [a, b].map(|it| [it.dealing.most_radix, it.lanes, it.group_size]);
        a.iter().zip(&b).filter(|(a, b)| a == b).count() << u8::from(a == b)
    });
    shared.sum::<usize>() as f64 / one.geometries.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fft;
    use crate::plan::Limits;
    use crate::plan::hardware::known;
    use crate::tests::Requests;

    fn on_h100(shape: &[usize], portable: bool) -> (Request, Plan, Candidates) {
        let request = Fft::<f32>::builder(shape).requests().remove(0);
        let modelled = Plan::new(&request, &Limits { portable, ..Limits::of(&known::h100()) });
        let modelled = modelled.unwrap();
        let candidates = Candidates::new(&request, &modelled.budget, &modelled, None, None);
        (request, modelled, candidates)
    }

    #[test]
    fn each_candidate_comes_once_within_the_room_and_can_be_kept() {
        let (request, modelled, mut candidates) = on_h100(&[400], false);
        let mut records = HashSet::from([modelled.record()]);
        assert!(candidates.next(&modelled, 0).0.is_empty());
        while let (plans, kernels @ 1..) = candidates.next(&modelled, 3) {
            assert!(kernels <= 3);
            for record in plans.iter().map(Plan::record) {
                assert!(Plan::from_record(&request, &modelled.budget.limits, &record).is_some());
                assert!(records.insert(record));
            }
        }
        assert!(records.len() >= VARIATIONS_TRIED);
    }

    #[test]
    fn two_passes_in_one_launch_are_first_tried_apart() {
        let (_, modelled, mut candidates) = on_h100(&[512, 512], false);
        let (first, kernels) = candidates.next(&modelled, 2);
        assert_eq!((modelled.launches.len(), first[0].launches.len(), kernels), (1, 2, 2));
    }

    #[test]
    fn gains_in_two_launches_come_together_without_compiling() {
        let (_, modelled, mut candidates) = on_h100(&[2048, 2048], true);
        let (plans, _) = candidates.next(&modelled, usize::MAX);
        let [first, second] = [0, 1].map(|changed| {
            let is_same =
                |plan: &Plan, at: usize| plan.launches.get(at) == modelled.launches.get(at);
            plans.iter().find(|plan| is_same(plan, 1 - changed) && !is_same(plan, changed)).unwrap()
        });
        let both = [first.launches[0].clone(), second.launches[1].clone()];
        assert!(candidates.next(first, 0).0.iter().any(|plan| plan.launches == both));
    }
}
