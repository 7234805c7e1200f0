//! Measured planning: runs candidate plans on the device, and keeps the fastest that is right.

use std::time::{Duration, Instant};

use super::candidates::Candidates;
use super::region::Held;
use super::route::{Home, Route};
use super::trial::{Numbers, Trial, distance, noise};
use super::tuning::Job;
use super::values::Reach;
use crate::Device;
use crate::engine::parallel::map_in_parallel;
use crate::engine::{Executable, proven_limits};
use crate::error::Result;
use crate::host::Extent;
use crate::plan::Plan;
use crate::plan::budget::Budget;
use crate::plan::ir::request::{Operation, Pointwise, Request};
use crate::runtime::interrupt;

/// Enough data to be bound by memory, not by launches or by the cache.
const TIMED_BYTES: u64 = 256 << 20;
/// Results are compared on the host, which would take longer than a compile for all of that.
const CHECKED_BYTES: u64 = 32 << 20;
/// How many new kernels are compiled side by side before they are timed.
const FIRST_HEAT: usize = 2;
const LARGEST_HEAT: usize = 16;
/// So many of the fastest candidates are timed again at the end.
const FINALISTS: usize = 3;
/// A candidate must be this much faster to count, so that noise picks no winner.
const WORTHWHILE: f64 = 0.98;

/// How long a measurement may take, and what a new kernel has taken so far.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) deadline: Instant,
    pub(super) time_per_kernel: Duration,
}

/// The fastest plan found for the job within about its `allowance`. The `modelled` one is the plan to
/// beat, and the winner's results must match its own.
pub(super) fn fastest_plan(
    device: &Device,
    job: Job<'_>,
    modelled: &Executable,
    earlier: Option<Plan>,
    allowance: Allowance,
) -> Result<Plan> {
    let request = &*modelled.request;
    let (budget, limit) =
        (Budget::new(request, &proven_limits(device)), job.leg.options.scratch_limit);
    let candidates = Candidates::new(request, &budget, &modelled.plan, earlier, limit);
    let race = Race { trial: on_noise(device, job, request, TIMED_BYTES)?, modelled };
    let faster = race.finalists(candidates, allowance).and_then(|all| race.faster(all))?;
    drop(race);
    if !faster.is_empty() {
        let referee = Referee::new(on_noise(device, job, request, CHECKED_BYTES)?, modelled)?;
        for candidate in faster {
            if referee.accepts(&candidate)? {
                return Ok(Plan::clone(&candidate.plan));
            }
            let record = candidate.plan.record();
            log::warn!("a candidate plan gave other results, and is not used: {record:?}");
        }
    }
    Ok(Plan::clone(&modelled.plan))
}

/// Noise stands in for the steps' buffers too, since zeros there would hide a wrong result. Only
/// custom code gets the real ones, and it is told of no item that the caller might not have.
fn on_noise<'a>(device: &Device, job: Job<'a>, request: &Request, bytes: u64) -> Result<Trial<'a>> {
    let Job { program, leg, values, .. } = job;
    let (queue, limits, mut next) = (device.new_queue()?, device.limits(), noise(1));
    let formats = [request.input.format, request.output.format];
    let is_own = |route: &&Route| route.legs().any(|other| std::ptr::eq(other, leg));
    let last = program.last.as_ref().filter(is_own);
    let is_callers = leg.homes.map(|home| home == Home::Caller);
    let sides = [(&program.input, &request.input), (&program.output, &request.output)];
    let extents = [0, 1].map(|side| match is_callers[side] {
        true => sides[side].0.array.extent,
        false => Extent::dense(sides[side].1.distance),
    });
    let bytes = if limits.is_gpu { bytes } else { bytes / 16 };
    let bytes = bytes.min(limits.global_memory / 16).min(limits.max_allocation) as usize;
    let is_planar = [0, 1].map(|side| sides[side].0.is_planar && is_callers[side]);
    let widths = [0, 1].map(|side| formats[side].size() << u8::from(is_planar[side]));
    let fitting = [0, 1].map(|side| extents[side].items_in(bytes / widths[side]));
    let given = values.slots.iter().filter_map(|slot| match slot.reach {
        Reach::PerItem(len) => Some(slot.len / len),
        _ => None,
    });
    let all_arrays = &last.unwrap_or(&program.first).arrays;
    let used = |array| leg.operand_arrays().any(|other| other == array).then(|| all_arrays[array]);
    let arrays = Vec::from_iter((0..all_arrays.len()).map(used));
    let array_bytes: usize = arrays.iter().flatten().map(|(format, len)| len * format.size()).sum();
    let is_custom = |it: &Operation| matches!(it, Operation::Pointwise(Pointwise::Custom(_)));
    let is_alone = request.has_few_items
        || request.repeat.is_some()
        || request.operations.iter().any(is_custom);
    let batch = program.options.batch;
    let batch = if last.is_some() { batch.map(|items| program.output_items(items)) } else { batch };
    let most = batch.or(is_alone.then_some(1));
    let items = given
        .chain(fitting)
        .chain(most)
        .chain(bytes.checked_div(array_bytes))
        .min()
        .unwrap_or(1)
        .max(1);

    let lens = extents.map(|extent| extent.len_of(items));
    let mut sizes = [0, 1].map(|side| lens[side].saturating_mul(widths[side]));
    if request.in_place {
        sizes = [sizes[0].max(sizes[1]).div_ceil(16).saturating_mul(16); 2];
    }
    let output = Held::whole(device.allocate(sizes[1])?, formats[1]);
    let mut noisy = |format, len| Numbers::upload_repeating(&queue, format, len, &mut next);
    let (input, mut values) = (noisy(formats[0], sizes[0] / formats[0].size())?, values.clone());
    for slot in values.slots.iter_mut().filter(|slot| slot.reach != Reach::Unknown) {
        // A call of no items may have brought a buffer that is too short for one.
        let len = if let Reach::PerItem(len) = slot.reach { items * len } else { slot.len };
        slot.replace(&noisy(slot.format, len)?);
    }
    let arrays = arrays.into_iter().map(|array| {
        let (format, len) = array.unwrap_or((formats[0], 0));
        let start = noisy(format, items * len)?;
        Ok([Held::whole(device.allocate(start.allocation.bytes())?, format), start])
    });
    let arrays = arrays.collect::<Result<_>>()?;
    if let Some(plain) = &program.plain {
        // So scaled, a transform can be repeated in place without overflowing.
        values.scalars.fill(1.0);
        values.scalars[..2].fill((plain.points() as f64).sqrt().recip());
    }
    let trial = Trial { leg, queue, values, items, input, output, arrays, imaginary: lens };
    trial.reset_output(request.in_place).map(|()| trial)
}

/// Times plans of the request that the trial was made for.
struct Race<'a> {
    trial: Trial<'a>,
    modelled: &'a Executable,
}

impl Race<'_> {
    /// The fastest few candidates. They run in heats, since compiling would disturb a timing. Some
    /// drivers compile one program at a time, so each heat's size follows from the last one's pace.
    fn finalists(
        &self,
        mut candidates: Candidates,
        allowance: Allowance,
    ) -> Result<Vec<Executable>> {
        let (device, request) = (self.trial.queue.device(), &*self.modelled.request);
        let to_beat = WORTHWHILE * self.seconds(self.modelled)?;
        let mut fastest: Vec<(f64, Executable)> = Vec::new();
        let Allowance { deadline, mut time_per_kernel } = allowance;
        let (mut size, mut is_first) = (FIRST_HEAT, true);
        loop {
            let start = Instant::now();
            let leader = fastest.first().filter(|(seconds, _)| *seconds < to_beat);
            let leader = leader.map_or(self.modelled, |(_, leader)| leader);
            let left = deadline.saturating_duration_since(start);
            let room = size.min(left.div_duration_f64(time_per_kernel) as usize);
            // However late it is, the first heat tries something.
            let rooms = room..=if is_first { LARGEST_HEAT } else { room };
            let mut heats = rooms.map(|room| candidates.next(&leader.plan, room));
            let (plans, kernels) = heats.find(|(plans, _)| !plans.is_empty()).unwrap_or_default();
            if plans.is_empty() || (left.is_zero() && !is_first) {
                return Ok(fastest.into_iter().map(|(_, finalist)| finalist).collect());
            }
            let built = map_in_parallel(plans, |plan| {
                let mut compiled = false;
                (Executable::if_it_fits(&device, request, plan, &mut compiled), compiled)
            });
            let has_compiled = built.iter().any(|(_, compiled)| *compiled);
            for candidate in built.into_iter().filter_map(|(candidate, _)| candidate) {
                let seconds = self.seconds(&candidate)?;
                log::debug!("{seconds:.3e} s for {:?}", candidate.plan.record());
                fastest.push((seconds, candidate));
            }
            // An interrupted compile has passed over its candidate.
            interrupt::check()?;
            fastest.sort_by(|a, b| a.0.total_cmp(&b.0));
            fastest.truncate(FINALISTS);
            // Kernels from a cache say nothing of the compiler's pace.
            if has_compiled {
                time_per_kernel = start.elapsed().div_f64(kernels.max(1) as f64);
                size = LARGEST_HEAT.min(2 * size);
            }
            is_first = false;
        }
    }

    /// Those that beat the modelled plan, the fastest first. A device's speed drifts, so all are
    /// timed side by side.
    fn faster(&self, finalists: Vec<Executable>) -> Result<Vec<Executable>> {
        let mut timed = Vec::from_iter(finalists.into_iter().map(|it| (f64::INFINITY, it)));
        let mut to_beat = f64::INFINITY;
        for _ in 0..2 {
            to_beat = to_beat.min(WORTHWHILE * self.seconds(self.modelled)?);
            for (seconds, finalist) in &mut timed {
                *seconds = seconds.min(self.seconds(finalist)?);
            }
        }
        timed.retain(|(seconds, _)| *seconds < to_beat);
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(timed.into_iter().map(|(_, finalist)| finalist).collect())
    }

    /// The best of a few timings that are each long enough for the host's clock.
    fn seconds(&self, executable: &Executable) -> Result<f64> {
        let each = |calls: usize| -> Result<f64> {
            interrupt::check()?;
            let start = Instant::now();
            // SAFETY: it computes the request that the trial was made for.
            unsafe { self.trial.run(executable, calls) }?;
            Ok(start.elapsed().as_secs_f64() / calls as f64)
        };
        each(1)?;
        let once = each(1)?;
        let calls = (0.003 / once).clamp(1.0, 200.0) as usize;
        let timings = if once < 0.05 { 3 } else { 0 };
        (0..timings).try_fold(once, |best, _| Ok(best.min(each(calls)?)))
    }
}

/// Compares the results of plans of the request that the trial was made for.
struct Referee<'a> {
    trial: Trial<'a>,
    expected: Numbers,
    tolerance: f64,
}

impl<'a> Referee<'a> {
    /// Each level of butterflies rounds, in each iteration, and so does a store of halves.
    fn new(trial: Trial<'a>, modelled: &Executable) -> Result<Self> {
        let Request { precision, operations, repeat, output, .. } = &*modelled.request;
        let axes = operations.iter().flat_map(Operation::axes);
        let levels = axes.map(|along| (along.len as f64).log2()).sum::<f64>().max(1.0);
        let count = repeat.as_ref().map_or(1, |repeat| repeat.count) as f64;
        let rounding = 4.0 * precision.number().epsilon() * levels.sqrt() * count;
        // SAFETY: it computes the request that the trial was made for.
        let expected = unsafe { trial.result(modelled) }?;
        let stored = output.format.number;
        // A share of about `rounding` of the integers lands on the next one.
        let tolerance =
            if stored.is_integer() { rounding.sqrt() } else { rounding.max(stored.epsilon()) };
        Ok(Self { trial, expected, tolerance })
    }

    fn accepts(&self, candidate: &Executable) -> Result<bool> {
        // SAFETY: as in `new`.
        let result = unsafe { self.trial.result(candidate) }?;
        let pairs = (0..result.len()).map(|at| (result.get(at), self.expected.get(at)));
        Ok(distance(pairs) <= self.tolerance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::ir::request::Fusion;
    use crate::program::leg::Leg;
    use crate::program::values::Values;
    use crate::program::{Program, Runner};
    use crate::{Complex32, Pipeline, f16};

    fn trial_of<'a>(
        device: &Device,
        (program, values): (&'a Program, &'a Values),
        leg: &'a Leg,
    ) -> Trial<'a> {
        let job = Job { program, leg, values, variant: leg.variant(false, None) };
        on_noise(device, job, &leg.request, CHECKED_BYTES).unwrap()
    }

    #[test]
    fn a_trial_stays_within_its_buffers_when_the_callers_is_empty() {
        let device = Device::builder().no_disk_cache().open().unwrap();
        let [two_items, empty] = [16, 0].map(|len| device.zeros::<Complex32>(len).unwrap());
        let steps = Pipeline::<f32>::builder([8]).multiply(&two_items).named("factor");
        let mut program = steps.program().unwrap();
        program.values.set_buffer("factor", &crate::View::from(&empty).into()).unwrap();
        let trial = trial_of(&device, (&program, &program.values), program.first.first_leg());
        assert_eq!((trial.items, trial.values.slots[0].len), (1, 8));
    }

    #[test]
    fn the_leg_after_a_reduction_is_tried_on_its_rows() {
        let device = Device::builder().no_disk_cache().open().unwrap();
        let steps = Pipeline::<f32>::builder([8]).batch(12).forward().power().mean_every(4);
        let program = steps.decibels(-100.0).output::<f16>().program().unwrap();
        let sizes = |leg| {
            let trial = trial_of(&device, (&program, &program.values), leg);
            (trial.items, trial.input.allocation.bytes(), trial.output.allocation.bytes())
        };
        assert_eq!(sizes(program.first.first_leg()), (12, 12 * 8 * 8, 12 * 8 * 4));
        assert_eq!(sizes(program.last.as_ref().unwrap().first_leg()), (3, 3 * 8 * 4, 3 * 8 * 2));
    }

    #[test]
    fn a_candidate_must_agree_even_where_the_callers_buffers_are_zero() {
        let device = Device::builder().no_disk_cache().max_allocation(1 << 16).open().unwrap();
        let zeros = device.zeros::<Complex32>(3 * 8).unwrap();
        let steps = Pipeline::<f32>::builder([8]).input::<i8>().split_input().save("x").forward();
        let steps = steps.multiply(&zeros).multiply("x").split_output().output::<f16>();
        let runner = Runner::new(&device, steps.program().unwrap()).unwrap();
        let request = &runner.program.first.first_leg().request;
        let fit = |request: &Request| Executable::fit(&device, request, &mut false).unwrap();
        let trial =
            trial_of(&device, (&runner.program, &runner.values), runner.program.first.first_leg());
        assert_eq!(trial.items, 3);
        let referee = Referee::new(trial, &fit(request)).unwrap();
        let unfused = Request { fusion: Fusion::None, ..request.clone() };
        assert!(referee.accepts(&fit(&unfused)).unwrap());

        // It leaves the imaginary parts unwritten.
        let mut wrong = request.clone();
        wrong.operations.pop();
        assert!(!referee.accepts(&fit(&wrong)).unwrap());
    }
}
