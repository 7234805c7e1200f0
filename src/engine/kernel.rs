//! A compiled launch, and how it is enqueued.

use std::ops::Range;
use std::sync::Arc;

use super::diagnostics::with_callers_lines;
use super::fitting::{local_memory_room, lowered_limits};
use super::listing::Binding;
use super::parameters::Numbers;
use super::roots::table_values;
use super::source::{COUNTER_PITCH, KernelSource};
use super::{Bindings, Span};
use crate::error::{Error, ErrorKind, Result};
use crate::plan::hardware::MOST_LAUNCH_ITEMS;
use crate::plan::ir::frames::MOST_NARROW_INDEX;
use crate::plan::ir::pass::{Source, Table};
use crate::plan::ir::request::{Precision, Request};
use crate::plan::launch::Launch;
use crate::plan::launch::blocks::MOST_BLOCKS;
use crate::plan::{Limits, Plan};
use crate::room::host_vec;
use crate::runtime::{Allocation, Arg, Build, Kernel, Origin};
use crate::{Complex32, Complex64, Device, Queue};

/// A kernel that spills more under the limit on registers is faster without it.
const MOST_SPILLED_BYTES: usize = 24;

/// Few kernels have more.
const USUAL_ARGUMENTS: usize = 8;

pub(super) struct LaunchKernel {
    kernel: Arc<Kernel>,
    tables: Vec<Arc<Allocation>>,
    buffers: Vec<Binding>,
    scalars: Vec<usize>,
    local_bytes_of_callbacks: Vec<usize>,
    precision: Precision,
    is_wide: bool,
    group_size: usize,
    device_local_memory: usize,
    pub(super) uses_extended_local_memory: bool,
    pub(super) has_register_limit: bool,
    grid: Groups,
    /// The most items that the kernel's indices reach.
    pub(super) most_items: usize,
    iteration: u64,
}

/// How the work-groups of a launch are counted.
enum Groups {
    Alone { lines_per_item: usize, lanes: usize, most_lines: usize },
    Relay { blocks_per_item: usize, per_block: [usize; 2], lag: usize },
    Staggered { blocks_per_item: usize, per_block: [usize; 2], blocks_per_launch: usize },
    Chain { lines_per_item: [usize; 2], lanes: [usize; 2], item_points: usize, most_points: usize },
}

impl Groups {
    /// Whether the kernel's last parameter is the queue's counters.
    fn has_counters(&self) -> bool {
        matches!(self, Self::Relay { .. } | Self::Chain { .. })
    }
}

/// What the driver is told to run a kernel once, apart from the memory.
pub(super) struct Command {
    groups: usize,
    numbers: Numbers,
}

fn upload(device: &Device, table: &Table, precision: Precision) -> Result<Arc<Allocation>> {
    let narrow = |value: Complex64| Complex32::new(value.re as f32, value.im as f32);
    let no_room = || {
        let cause = match table {
            Table::Chirp { .. } | Table::ChirpSpectrum { .. } => {
                ": pad the length to `next_fast_len`, which needs none"
            }
            Table::Phases { .. } => ", which a cosine or sine transform of so long an axis needs",
            _ => "",
        };
        let message = format!("no memory for a table of {} points{cause}", table.len());
        Error::new(ErrorKind::OutOfMemory, message)
    };
    // Those tables are as long as the transform.
    if table.len() as u64 * precision.point_bytes() as u64 > device.limits().max_allocation {
        return Err(no_room());
    }
    let values = || table_values(table).map_err(|_| no_room());
    match precision {
        Precision::Single => {
            device.table(table.clone(), || host_vec(values()?.into_iter().map(narrow)))
        }
        Precision::Double => device.table(table.clone(), values),
    }
}

impl LaunchKernel {
    pub(super) fn compile(
        device: &Device,
        request: &Request,
        plan: &Plan,
        launch: &Launch,
        source: KernelSource,
    ) -> Result<(Self, Build)> {
        let KernelSource { text, listing, is_wide, local_bytes, parameter_bytes } = source;
        let group_size = launch.geometries[0].group_size;
        let limits = &plan.budget.limits;
        let (passes, lanes) = (&plan.schedule.passes[launch.passes()], launch.geometries[0].lanes);
        let lines_per_item = passes[0].lines_per_item();
        let item_points = passes[0].store.lens.iter().product::<usize>();
        let distance = listing.buffers.iter().map(|buffer| buffer.distance).max().unwrap_or(0);
        let most_points = limits.launch_points(plan.budget.point_bytes);
        let mut most_items = most_points / item_points;
        if !is_wide {
            most_items = most_items.min(MOST_NARROW_INDEX / distance.max(1));
        }
        let grid = if let Some(blocks) = &launch.blocks {
            let per_block = [0, 1].map(|p| blocks.groups(&passes[p], &launch.geometries[p]));
            let blocks_per_item = blocks.per_item();
            most_items = most_items.min(MOST_BLOCKS / blocks_per_item);
            if limits.orders_groups() {
                let lag = blocks.lag(per_block[1], &plan.budget);
                Groups::Relay { blocks_per_item, per_block, lag }
            } else {
                let blocks_per_launch = blocks.per_launch(&plan.budget);
                Groups::Staggered { blocks_per_item, per_block, blocks_per_launch }
            }
        } else if launch.is_chain() {
            let lanes = [0, 1].map(|p| launch.geometries[p].lanes);
            Groups::Chain {
                lines_per_item: [lines_per_item, passes[1].lines_per_item()],
                lanes,
                item_points,
                most_points,
            }
        } else {
            let groups = most_points.div_ceil(item_points / lines_per_item * lanes);
            let most_lines = groups.min(MOST_LAUNCH_ITEMS / group_size) * lanes;
            Groups::Alone { lines_per_item, lanes, most_lines }
        };

        limits.check_parameter_bytes(parameter_bytes + 8 * usize::from(grid.has_counters()))?;
        let obtain = |options| {
            let obtained = device.kernel_with(&text, "run", options);
            obtained.map_err(|error| with_callers_lines(error, &text))
        };
        let options = launch.limiting_options(&plan.schedule, &plan.budget);
        let mut has_register_limit = options.is_some();
        let (mut kernel, mut build) = obtain(options)?;
        if has_register_limit && kernel.private_memory() > MOST_SPILLED_BYTES {
            let (unlimited, second) = obtain(None)?;
            (kernel, has_register_limit) = (unlimited, false);
            if second.origin == Origin::Compiled {
                build = second;
            }
        }
        let tables = listing
            .tables
            .iter()
            .map(|table| upload(device, table, request.precision))
            .collect::<Result<_>>()?;

        let compiled = Self {
            kernel,
            tables,
            local_bytes_of_callbacks: listing.local_memory_of_callbacks().map(|it| it.1).collect(),
            buffers: listing.buffers,
            scalars: listing.scalars,
            precision: request.precision,
            is_wide,
            group_size,
            device_local_memory: local_memory_room(device, limits),
            uses_extended_local_memory: local_bytes > device.limits().local_memory,
            has_register_limit,
            grid,
            most_items: most_items.max(1),
            iteration: passes[0].iteration,
        };
        Ok((compiled, build))
    }

    pub(super) fn private_memory(&self) -> usize {
        self.kernel.private_memory()
    }

    pub(super) fn lowered_limits(&self, limits: &Limits) -> Option<Limits> {
        lowered_limits(&self.kernel, self.group_size, self.device_local_memory, limits)
    }

    /// How many turns of its cycle one launch on so many items may take.
    pub(super) fn most_turns(&self, items: usize) -> u64 {
        match self.grid {
            // Even the smallest turn takes as long as this many points.
            Groups::Chain { item_points, most_points, .. } => {
                (most_points / (items * item_points).max(1 << 17)).max(1) as u64
            }
            _ => 1,
        }
    }

    /// For `items`, which are at most `most_items`. They start `later` iterations after the
    /// kernel's own, and run `turns` turns if it is a chain.
    pub(super) fn commands(
        &self,
        bindings: &Bindings<'_>,
        items: Range<usize>,
        (later, turns): (u64, u64),
    ) -> Result<Vec<Command>> {
        let numbers = self.numbers(bindings, items.start, self.iteration + later)?;
        let command = |groups, own| Command { groups, numbers: numbers.clone().with(own) };
        let items = items.len();
        Ok(match self.grid {
            Groups::Alone { lines_per_item, lanes, most_lines } => {
                let all = items * lines_per_item;
                Vec::from_iter((0..all).step_by(most_lines).map(|first| {
                    let end = all.min(first + most_lines);
                    command((end - first).div_ceil(lanes), [first, end])
                }))
            }
            Groups::Staggered { blocks_per_item, per_block, blocks_per_launch } => {
                let (blocks, mut boundary, mut behind) = (items * blocks_per_item, 0, 0);
                let mut commands = Vec::new();
                while boundary < blocks || behind > 0 {
                    let ahead = blocks_per_launch.min(blocks - boundary);
                    let groups = ahead * per_block[0] + behind * per_block[1];
                    commands.push(command(groups, [boundary, behind]));
                    (boundary, behind) = (boundary + ahead, ahead);
                }
                commands
            }
            Groups::Relay { blocks_per_item, per_block: [first, second], lag } => {
                let blocks = items * blocks_per_item;
                let lag = lag.min(blocks * second);
                let groups = ((blocks * second + lag) * (first + second)).div_ceil(second);
                vec![command(groups, [blocks, lag])]
            }
            Groups::Chain { lines_per_item, lanes, .. } => {
                let tasks = |pass: usize| (items * lines_per_item[pass]).div_ceil(lanes[pass]);
                vec![command(tasks(0).max(tasks(1)), [items, turns as usize])]
            }
        })
    }

    /// # Safety
    /// `command` is this kernel's, for bindings that differ from these in their allocations at most.
    /// Those hold all that the request reaches for its items, which are at most `most_items`, and the
    /// scratch has room for them.
    pub(super) unsafe fn enqueue(
        &self,
        queue: &Queue,
        command: &Command,
        bindings: &Bindings<'_>,
        scratch: Option<&Allocation>,
    ) -> Result<()> {
        let counters =
            self.grid.has_counters().then(|| queue.counters((MOST_BLOCKS + 1) * COUNTER_PITCH));
        let counters = counters.transpose()?;
        let mut args = Vec::with_capacity(USUAL_ARGUMENTS);
        args.extend(command.numbers.arguments());
        for Binding { source, is_written, .. } in &self.buffers {
            let allocation = bindings.span_of(source)?.map(|span| span.allocation).or(scratch);
            let allocation = allocation.ok_or_else(not_bound)?;
            args.push(if *is_written { Arg::Write(allocation) } else { Arg::Read(allocation) });
        }
        args.extend(self.tables.iter().map(|table| Arg::Read(table)));
        args.extend(self.local_bytes_of_callbacks.iter().copied().map(Arg::Local));
        args.extend(counters.as_deref().map(Arg::Write));
        // SAFETY: the arguments follow `define_parameters`, the caller vouches for the buffers, and
        // `most_items` leaves each block of a relay a counter.
        unsafe { queue.launch(&self.kernel, command.groups, self.group_size, &args) }
    }

    /// For the items of `bindings` from `first` on.
    fn numbers(&self, bindings: &Bindings<'_>, first: usize, iteration: u64) -> Result<Numbers> {
        let first_iteration = bindings.first_iteration.wrapping_add(iteration);
        let mut numbers = Numbers::new(bindings.first_item + first as u64, first_iteration);
        for binding in &self.buffers {
            let side = &bindings.framed[usize::from(binding.is_written)];
            let framed =
                binding.framed_rank.map(|_| side.as_ref().ok_or_else(not_bound)).transpose()?;
            let skipped = framed.map_or(first * binding.distance, |it| it.start_for(first));
            let span = bindings.span_of(&binding.source)?;
            numbers.push(span.map_or(0, |span| span.offset + skipped) as u64);
            for size in framed.into_iter().flat_map(|it| it.sizes_for(first)) {
                if self.is_wide { numbers.push(size) } else { numbers.push(size as i32) }
            }
        }
        for &number in &self.scalars {
            let &scalar = bindings.scalars.get(number).ok_or_else(not_bound)?;
            match self.precision {
                Precision::Single => numbers.push(scalar as f32),
                Precision::Double => numbers.push(scalar),
            }
        }
        Ok(numbers)
    }
}

impl<'a> Bindings<'a> {
    /// `None` for the scratch.
    fn span_of(&self, source: &Source) -> Result<Option<Span<'a>>> {
        Ok(match *source {
            Source::Input => Some(self.input),
            Source::Output => Some(self.output),
            Source::Operand(number) => Some(*self.operands.get(number).ok_or_else(not_bound)?),
            Source::Scratch | Source::Table(_) => None,
        })
    }
}

fn not_bound() -> Error {
    Error::invalid("a buffer or scalar that the plan needs is not bound")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::ir::pass::Phases;

    #[test]
    fn a_table_without_room_names_what_needs_it() {
        let (device, len) = (Device::builder().no_disk_cache().open().unwrap(), 1 << 45);
        let phases = Phases { first: 0, step: 1, period: 4 * len };
        for (table, words) in
            [(Table::Chirp { len }, "next_fast_len"), (Table::Phases { phases, len }, "cosine")]
        {
            let error = upload(&device, &table, Precision::Single).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    }
}
