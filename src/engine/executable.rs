//! A plan with its kernels compiled and its tables on the device.

use std::sync::Arc;
use std::time::Duration;

use super::Bindings;
use super::callbacks::limits_beside_callbacks;
use super::fitting::limits_after_failure;
use super::kernel::LaunchKernel;
use super::parallel::map_in_parallel;
use super::probe::{claimed_limits, proven_limits};
use super::source::KernelSource;
use crate::error::Result;
use crate::plan::ir::request::Request;
use crate::plan::{Limits, Plan};
use crate::runtime::Origin;
use crate::runtime::interrupt::{self, Pacer};
use crate::{Device, Queue};

pub(crate) struct Executable {
    pub(crate) request: Arc<Request>,
    pub(crate) plan: Arc<Plan>,
    pub(super) kernels: Vec<LaunchKernel>,
}

/// What it took to get an executable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preparation {
    pub(crate) time: Duration,
    pub(crate) compiled: bool,
}

impl Executable {
    /// Plans and compiles `request`, unless this process already has. A plan that was `chosen`
    /// under proven limits is used if its kernels fit. Sets `compiled` if a compiler ran.
    pub(crate) fn prepare(
        device: &Device,
        request: &Request,
        chosen: Option<Plan>,
        compiled: &mut bool,
    ) -> Result<Arc<Self>> {
        let chosen = chosen.filter(|_| request.local_bytes_of_callbacks() == 0);
        device.memo((request.clone(), chosen.as_ref().map(Plan::record)), || {
            let fitting = chosen.and_then(|plan| Self::if_it_fits(device, request, plan, compiled));
            fitting.map_or_else(|| Self::fit(device, request, compiled), Ok)
        })
    }

    /// Plans again with less for as long as the kernels turn out to need more than the device has.
    pub(crate) fn fit(device: &Device, request: &Request, compiled: &mut bool) -> Result<Self> {
        let beside_callbacks = limits_beside_callbacks(request, device.limits())?;
        let mut limits = beside_callbacks.unwrap_or_else(|| claimed_limits(device));
        loop {
            let plan = Plan::new(request, &limits)?;
            let sources = KernelSource::of_each_launch(request, &plan);
            let local_bytes = sources.iter().map(|source| source.local_bytes).max().unwrap_or(0);
            let exceeds_report = local_bytes >= device.limits().local_memory;
            if exceeds_report && limits.local_memory > proven_limits(device).local_memory {
                limits.local_memory = device.limits().local_memory;
                continue;
            }
            limits = match Self::compile(device, request, plan, sources, compiled) {
                Ok(executable) => match executable.lowered_limits(&limits) {
                    Some(lower) => lower,
                    None => return Ok(executable),
                },
                Err(error) => limits_after_failure(device, error, local_bytes, &limits)?,
            };
        }
    }

    /// A plan made under proven limits, unless its kernels fail to build or exceed their own.
    pub(crate) fn if_it_fits(
        device: &Device,
        request: &Request,
        plan: Plan,
        compiled: &mut bool,
    ) -> Option<Self> {
        let sources = KernelSource::of_each_launch(request, &plan);
        let executable = Self::compile(device, request, plan, sources, compiled);
        let executable =
            executable.inspect_err(|error| log::debug!("a plan is not used: {error}")).ok()?;
        executable.lowered_limits(executable.limits()).is_none().then_some(executable)
    }

    fn compile(
        device: &Device,
        request: &Request,
        plan: Plan,
        sources: Vec<KernelSource>,
        compiled: &mut bool,
    ) -> Result<Self> {
        let jobs = plan.launches.iter().zip(sources).collect();
        let built = map_in_parallel(jobs, |(launch, source)| {
            interrupt::check()?;
            LaunchKernel::compile(device, request, &plan, launch, source)
        });
        let mut kernels = Vec::new();
        for result in built {
            let (kernel, build) = result?;
            *compiled |= build.origin == Origin::Compiled;
            kernels.push(kernel);
        }
        Ok(Self { request: request.clone().into(), plan: plan.into(), kernels })
    }

    fn lowered_limits(&self, limits: &Limits) -> Option<Limits> {
        self.kernels.iter().find_map(|kernel| kernel.lowered_limits(limits))
    }

    /// Those that it was planned within.
    pub(crate) fn limits(&self) -> &Limits {
        &self.plan.budget.limits
    }

    /// Enqueues the request for every item of `bindings`, in chunks that fit the scratch limit.
    ///
    /// # Safety
    /// Each buffer has the format that the request gives it, and holds every element that the
    /// request reaches for these items. The input and the output are the same memory if the request
    /// is in place, and apart if not. Custom code stays within its buffers.
    pub(crate) unsafe fn run(&self, queue: &Queue, bindings: &Bindings<'_>) -> Result<()> {
        if bindings.items == 0 {
            return Ok(());
        }
        let chunk_items = self.chunk_items(bindings)?;
        let scratch_bytes = self.plan.scratch_bytes_for(chunk_items);
        let scratch = (scratch_bytes > 0).then(|| queue.scratch(scratch_bytes)).transpose()?;
        let mut pacer = self.plan.schedule.cycle.as_ref().and_then(|cycle| {
            let chunks = bindings.items.div_ceil(chunk_items);
            Pacer::new(queue, cycle.turns.saturating_mul((cycle.passes.len() * chunks) as u64))
        });
        for first in (0..bindings.items).step_by(chunk_items) {
            let items = first..bindings.items.min(first + chunk_items);
            for (kernel, turns) in self.sequence(items.len()) {
                for command in kernel.commands(bindings, items.clone(), turns)? {
                    // SAFETY: the caller's promise, and the scratch holds a chunk.
                    unsafe { kernel.enqueue(queue, &command, bindings, scratch.as_deref()) }?;
                }
                pacer.as_mut().map(Pacer::after_launch).transpose()?;
            }
        }
        Ok(())
    }

    /// How many items go through the kernels together.
    pub(super) fn chunk_items(&self, bindings: &Bindings<'_>) -> Result<usize> {
        let most = self.kernels.iter().map(|kernel| kernel.most_items).min().unwrap_or(1);
        self.plan.items_within(bindings.scratch_limit, bindings.items.min(most))
    }

    /// The kernels in the order in which they run, each with the iterations that earlier turns of
    /// the cycle have done, and the turns that it is to do.
    fn sequence(&self, items: usize) -> impl Iterator<Item = (&LaunchKernel, (u64, u64))> {
        let cycle = self.plan.schedule.cycle.clone().unwrap_or_default();
        let launch_of =
            |pass: usize| self.plan.launches.partition_point(|launch| launch.first_pass < pass);
        let (before, rest) = self.kernels.split_at(launch_of(cycle.passes.start));
        let (cyclic, after) = rest.split_at(launch_of(cycle.passes.end) - before.len());
        let at_once = cyclic.first().map_or(1, |kernel| kernel.most_turns(items));
        let turns = (0..cycle.turns).step_by(at_once as usize).flat_map(move |turn| {
            cyclic.iter().map(move |kernel| {
                (kernel, (turn * cycle.iterations, at_once.min(cycle.turns - turn)))
            })
        });
        let once = |kernel| (kernel, (0, 1));
        before.iter().map(once).chain(turns).chain(after.iter().map(once))
    }
}
