//! Finds a leg's kernels: those that a measurement chose, or else the cost model's.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::leg::{Leg, Variant};
use super::measure::Allowance;
use super::values::Values;
use super::{Program, measure, self_check};
use crate::Device;
use crate::engine::parallel::map_in_parallel;
use crate::engine::{Executable, Preparation, proven_limits};
use crate::error::Result;
use crate::plan::ir::request::{Operation, Request};
use crate::plan::{Limits, PLANNER_VERSION, Plan};
use crate::runtime::interrupt;

/// About how long it takes to build a plan that measures. A CPU's kernels are slower both to
/// compile and to time.
const TIME_ON_GPU: Duration = Duration::from_secs(7);
const TIME_ON_CPU: Duration = Duration::from_secs(20);

/// A leg to find kernels for.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) program: &'a Program,
    pub(super) leg: &'a Leg,
    pub(super) values: &'a Values,
    pub(super) variant: Variant,
}

/// Plans and compiles the legs of one plan side by side, unless this process already has. Those
/// that are to be measured then take turns, and share the time that is left.
pub(super) fn prepare_all(
    device: &Device,
    jobs: &[Job<'_>],
) -> Result<Vec<(Arc<Executable>, Preparation)>> {
    let (start, is_gpu) = (Instant::now(), device.limits().is_gpu);
    let end = start + if is_gpu { TIME_ON_GPU } else { TIME_ON_CPU };
    let unmeasured = map_in_parallel(jobs.to_vec(), |job| -> Result<_> {
        let (request, stored) = job.program.request_and_stored_plan(device, job.leg, job.variant);
        let share = if stored.is_none() { job.share_of_time() } else { 0 };
        Ok((job.checked(device, &request, stored)?, share))
    });
    let unmeasured = unmeasured.into_iter().collect::<Result<Vec<_>>>()?;
    let launches = unmeasured.iter().map(|((executable, _), _)| executable.plan.launches.len());
    let time_per_kernel = start.elapsed() / launches.sum::<usize>().max(1) as u32;
    let mut shares_left: u32 = unmeasured.iter().map(|(_, share)| share).sum();
    let mut prepared = Vec::new();
    for (job, ((mut executable, mut compiled), share)) in jobs.iter().zip(unmeasured) {
        if share > 0 {
            let now = Instant::now();
            let deadline = now + end.saturating_duration_since(now) * share / shares_left;
            let allowance = Allowance { deadline, time_per_kernel };
            (executable, compiled) = (job.measured(device, &executable, allowance)?, true);
            shares_left -= share;
        }
        executable.plan.items_within(job.program.options.scratch_limit, 1)?;
        job.leg.executable(job.variant).get_or_init(|| executable.clone());
        prepared.push((executable, Preparation { time: start.elapsed(), compiled }));
    }
    Ok(prepared)
}

impl Job<'_> {
    /// For measuring. A leg that transforms nothing has little to choose from.
    fn share_of_time(&self) -> u32 {
        let mut axes = self.leg.request.operations.iter().flat_map(Operation::axes);
        u32::from(self.leg.options.measures) * if axes.next().is_some() { 4 } else { 1 }
    }

    /// Kernels that have passed the self-check, and whether a compiler ran.
    fn checked(
        &self,
        device: &Device,
        request: &Request,
        chosen: Option<Plan>,
    ) -> Result<(Arc<Executable>, bool)> {
        let mut compiled = false;
        let executable = Executable::prepare(device, request, chosen, &mut compiled)?;
        self_check::ensure_passed(device, self.program, &executable)?;
        Ok((executable, compiled))
    }

    /// The fastest kernels that are found, whose plan is also stored.
    fn measured(
        &self,
        device: &Device,
        modelled: &Executable,
        allowance: Allowance,
    ) -> Result<Arc<Executable>> {
        let (program, limits, request) = (self.program, device.limits(), &*modelled.request);
        let earlier = program.stored_plan(device, request, &program.record_name(limits, request));
        let fastest = measure::fastest_plan(device, *self, modelled, earlier, allowance)?;
        // Candidates that were interrupted count as failed.
        interrupt::check()?;
        device
            .store_record(&program.full_record_name(limits, request), fastest.record().as_bytes());
        Ok(self.checked(device, request, Some(fastest))?.0)
    }
}

impl Program {
    /// Plans and compiles one of its legs, unless this process already has.
    pub(super) fn prepare(
        &self,
        device: &Device,
        leg: &Leg,
        values: &Values,
        variant: Variant,
    ) -> Result<(Arc<Executable>, Preparation)> {
        Ok(prepare_all(device, &[Job { program: self, leg, values, variant }])?.remove(0))
    }

    /// A plan that version 0.1 measured serves calls on any number of items, until their class is
    /// measured again.
    pub(super) fn request_and_stored_plan(
        &self,
        device: &Device,
        leg: &Leg,
        variant: Variant,
    ) -> (Request, Option<Plan>) {
        let (limits, for_many) = (device.limits(), leg.request(variant.in_place));
        let request = Request { has_few_items: variant.has_few_items, ..for_many.clone() };
        let stored = self.stored_plan(device, &request, &self.full_record_name(limits, &request));
        if stored.is_some() || leg.options.measures {
            return (request, stored);
        }
        let released = Request { is_as_in_first_release: true, ..for_many };
        match self.stored_plan(device, &released, &self.record_name(limits, &released)) {
            None => (request, None),
            stored => (released, stored),
        }
    }

    /// What an earlier measurement chose, if it fits the device and the limit on scratch.
    fn stored_plan(&self, device: &Device, request: &Request, name: &str) -> Option<Plan> {
        let record = device.load_record(name)?;
        let plan =
            Plan::from_record(request, &proven_limits(device), str::from_utf8(&record).ok()?)?;
        plan.items_within(self.options.scratch_limit, 1).is_ok().then_some(plan)
    }

    /// What a measurement is stored under.
    fn full_record_name(&self, limits: &Limits, request: &Request) -> String {
        let class = if request.has_few_items { "few" } else { "many" };
        format!("{} items {class} planner {PLANNER_VERSION}", self.record_name(limits, request))
    }

    /// Version 0.1 stored its results under this name alone, so its form never changes.
    pub(crate) fn record_name(&self, limits: &Limits, request: &Request) -> String {
        let Request { shape, input, output, operations, in_place, .. } = request;
        let work = match &self.plain {
            Some(plain) => format!("{} {:?} axes {:?}", plain.kind, plain.shape, plain.axes),
            None => {
                let axes = operations.iter().flat_map(Operation::axes);
                let lengths = Vec::from_iter(axes.map(|along| (along.axis, along.len)));
                let steps = Vec::from_iter(operations.iter().map(Operation::name)).join(" ");
                let count = request.repeat.as_ref().map_or(1, |repeat| repeat.count);
                let number = request.precision.real();
                format!("steps in {number} {shape:?} {steps} lengths {lengths:?} times {count}")
            }
        };
        format!(
            "{work} bytes {:?} strides {:?} {:?} distances {} {} inverse {} in-place {in_place} limits {} {} {}",
            [input.format.size(), output.format.size()],
            input.strides,
            output.strides,
            input.distance,
            output.distance,
            self.plain.as_ref().is_some_and(|plain| plain.is_inverse),
            limits.max_group_size,
            limits.local_memory,
            limits.portable,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Fft;

    #[test]
    fn each_class_of_batch_finds_its_own_record_before_one_of_version_0_1() {
        let folder = tempfile::tempdir().unwrap();
        let device = Device::builder().cache_folder(folder.path()).portable(true).open().unwrap();
        let program = Fft::<f32>::builder([64]).programs().unwrap().remove(0);
        let (limits, for_many) = (device.limits(), program.first.first_leg().request(false));
        let store = |name: &str, group_size: usize| {
            let record = format!("clspectra tuning 1\naxis 64\nlaunch 8 0 0 0 1 {group_size} 0\n");
            device.store_record(name, record.as_bytes());
        };
        let name = |has_few_items| {
            program.full_record_name(limits, &Request { has_few_items, ..for_many.clone() })
        };
        let found = || {
            [true, false].map(|has_few_items| {
                let variant = Variant { in_place: false, has_few_items };
                let (_, plan) =
                    program.request_and_stored_plan(&device, program.first.first_leg(), variant);
                plan.map(|plan| plan.launches[0].geometries[0].group_size)
            })
        };
        let version = |number: u32| format!("planner {number}");
        store(&name(true).replace(&version(PLANNER_VERSION), &version(PLANNER_VERSION - 1)), 2);
        assert_eq!(found(), [None, None]);
        store(&name(false), 3);
        assert_eq!(found(), [None, Some(3)]);
        store(&program.record_name(limits, &for_many), 5);
        assert_eq!(found(), [Some(5), Some(3)]);
        store(&name(true), 7);
        assert_eq!(found(), [Some(7), Some(3)]);
    }
}
