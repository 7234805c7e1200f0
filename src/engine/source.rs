//! A launch's OpenCL source: the host's definitions, the hand-written files, the functions that
//! list its steps, and last the kernel that calls those.

use super::listing::{Listing, PassContext};
use super::text::{Text, braces, cl_file};
use crate::plan::Plan;
use crate::plan::ir::frames::MOST_NARROW_INDEX;
use crate::plan::ir::pass::Pass;
use crate::plan::ir::request::{Precision, Request};
use crate::plan::kernel::cpu::VectorTile;
use crate::plan::kernel::deals::Arrangement;
use crate::plan::launch::Launch;

const COMMON_FILES: &[&str] = &[
    cl_file!("common/butterflies.cl"),
    cl_file!("common/tile.cl"),
    cl_file!("common/maps.cl"),
    cl_file!("common/twiddles.cl"),
    cl_file!("common/samples.cl"),
    cl_file!("common/steps.cl"),
    cl_file!("common/sums.cl"),
];
const GPU_FILES: &[&str] = &[
    cl_file!("gpu/tile.cl"),
    cl_file!("gpu/steps.cl"),
    cl_file!("gpu/stockham.cl"),
    cl_file!("gpu/exchange.cl"),
    cl_file!("gpu/real.cl"),
    cl_file!("gpu/rader.cl"),
    cl_file!("gpu/sums.cl"),
];
const CPU_FILES: &[&str] = &[
    cl_file!("cpu/tile.cl"),
    cl_file!("cpu/steps.cl"),
    cl_file!("cpu/memory.cl"),
    cl_file!("cpu/stockham.cl"),
    cl_file!("cpu/gathers.cl"),
    cl_file!("cpu/sums.cl"),
];
const COSINE_FILES: &[&str] = &[cl_file!("common/pairs.cl"), cl_file!("common/cosine.cl")];
const GPU_COSINE: &str = cl_file!("gpu/cosine.cl");
const CPU_COSINE: &str = cl_file!("cpu/cosine.cl");

/// Words from one of a relay's counters to the next.
pub(super) const COUNTER_PITCH: usize = 8;

pub(super) struct KernelSource {
    pub(super) text: String,
    pub(super) listing: Listing,
    pub(super) is_wide: bool,
    pub(super) local_bytes: usize,
    pub(super) parameter_bytes: usize,
}

impl KernelSource {
    pub(super) fn of_each_launch(request: &Request, plan: &Plan) -> Vec<Self> {
        plan.launches.iter().map(|launch| Self::new(request, plan, launch)).collect()
    }

    pub(super) fn new(request: &Request, plan: &Plan, launch: &Launch) -> Self {
        let (budget, passes) = (&plan.budget, &plan.schedule.passes[launch.passes()]);
        let each_pass = || passes.iter().zip(&launch.geometries);
        let (group_size, in_parts) =
            (launch.geometries[0].group_size, launch.geometries[0].in_parts);
        let arrangements: Vec<Arrangement> =
            each_pass().map(|(pass, geometry)| geometry.arrange(pass)).collect();
        let slot_bytes = budget.point_bytes / if in_parts { 2 } else { 1 };
        let first_points = arrangements.iter().map(Arrangement::first_points).max().unwrap_or(0);
        let first_bytes = first_points * budget.point_bytes;
        let most_slots =
            launch.local_bytes_to_spare(&plan.schedule, budget).saturating_sub(first_bytes)
                / slot_bytes;

        let vector_tile = VectorTile::of(&passes[0], budget);
        let transient_places = plan.transient_places(request, launch);
        let (mut listing, mut text) = (Listing::default(), Text::default());
        for (number, ((pass, geometry), arrangement)) in each_pass().zip(&arrangements).enumerate()
        {
            let lines =
                launch.blocks.as_ref().map_or(pass.lines_per_item(), |blocks| blocks.lines(pass));
            let has_idle_lanes = !lines.is_multiple_of(geometry.lanes);
            listing.add_pass(&PassContext {
                request,
                pass,
                arrangement,
                has_idle_lanes,
                in_vector_lanes: vector_tile.is_some(),
                has_ring: launch.ring().is_some(),
                transient_places: &transient_places,
                slot_bytes,
                most_slots,
            });
            text.define(format_args!("LANES_{number}"), geometry.lanes);
            if passes.len() > 1 {
                text.define(format_args!("LINES_{number}"), lines);
                text.define(
                    format_args!("ITERATION_{number}"),
                    pass.iteration - passes[0].iteration,
                );
            }
        }
        let most_lines = passes.iter().map(Pass::lines_per_item).max().unwrap_or(1);
        let is_wide = listing.largest_index.max(most_lines as u64) > MOST_NARROW_INDEX as u64;
        let slots = listing.exchanges.iter().map(|(_, grid, _)| grid.slots).max().unwrap_or(1);
        let limits_loads = launch.limits_loads(&plan.schedule, budget);
        let slots = if limits_loads { slots.max(most_slots) } else { slots };
        let registers = arrangements.iter().map(|arrangement| arrangement.registers(group_size));
        let registers = registers.max().unwrap_or(1);
        text.flag("DOUBLE_PRECISION", request.precision == Precision::Double)
            .flag("WIDE_INDICES", is_wide)
            .define("FIRSTS", first_points);
        text.flag("VOLATILE_COUNTS", group_size > 1 && budget.limits.joins_uniform_loops());
        text.define_butterflies(&listing, request.precision);
        let parameter_bytes = text.define_parameters(&listing, request.precision, is_wide);
        let most_in_tables = text.define_tables(&listing, passes, launch);
        let places = passes.iter().flat_map(Pass::places);
        let lattice =
            text.define_lattice(&Vec::from_iter(places.filter_map(|(_, place)| place.lattice)));
        let frames = text.define_frames(&listing);
        let callbacks = text.prepend_callbacks(&listing.callbacks, request.precision);

        let (arithmetic, steps, kernel) = if let Some(tile) = &vector_tile {
            text.define("VECTOR_LANES", tile.lanes)
                .define("SLOT_PITCHES", braces(tile.pitches))
                .define("TILE_SLOTS", tile.slots);
            (cl_file!("cpu/vector.cl"), CPU_FILES, &[cl_file!("cpu/pass.cl")][..])
        } else {
            text.define("VECTOR_LANES", 0)
                .define("GROUP_SIZE", group_size)
                .define("REGISTERS", registers)
                .define("SLOTS", slots)
                .flag("EXCHANGES_IN_PARTS", in_parts)
                .flag("VOLATILE_LOCAL_READS", budget.limits.needs_volatile_local_reads());
            ("", GPU_FILES, text.define_gpu_kernel(plan, launch))
        };
        let most_repeats = registers.max(most_in_tables).max(request.shape.len() + 1);
        text.append_unrolling(&budget.limits, most_repeats);
        text.append(&[cl_file!("common/complex.cl"), arithmetic]).append(COMMON_FILES);
        text.append(&[lattice, frames, callbacks]).append(steps);
        if !transient_places.is_empty() {
            text.append(&[cl_file!("gpu/transient.cl")]);
        }
        if !listing.orders.is_empty() {
            text.append(COSINE_FILES).append(&[if vector_tile.is_some() {
                CPU_COSINE
            } else {
                GPU_COSINE
            }]);
        }
        text.append_functions(&listing);
        let local_bytes = if vector_tile.is_some() { 0 } else { slots * slot_bytes + first_bytes };
        Self { text: text.append(kernel).finish(), listing, is_wide, local_bytes, parameter_bytes }
    }
}

impl Text {
    /// Gives the files of the kernel that runs `launch` on a GPU.
    fn define_gpu_kernel(&mut self, plan: &Plan, launch: &Launch) -> &'static [&'static str] {
        const BLOCKS: &str = cl_file!("gpu/blocks.cl");
        const TICKETS: &str = cl_file!("gpu/tickets.cl");
        if launch.geometries.len() == 1 {
            let earlier = plan.launches.partition_point(|it| it.first_pass < launch.first_pass);
            self.flag("BACKWARDS", earlier % 2 == 1 && plan.budget.fills_gpu());
            return &[cl_file!("gpu/pass.cl")];
        }
        if !plan.budget.limits.orders_groups() {
            return &[BLOCKS, cl_file!("gpu/staggered.cl")];
        }
        self.define("COUNTER_PITCH", COUNTER_PITCH);
        match plan.schedule.cycle.as_ref().filter(|_| launch.is_chain()) {
            Some(cycle) => {
                self.define("TURN_ITERATIONS", cycle.iterations);
                &[TICKETS, cl_file!("gpu/chain.cl")]
            }
            None => {
                self.define("BLOCKS_IN_RING", launch.ring().unwrap_or(0))
                    .flag("TAKE_TURNS", plan.budget.fills_gpu());
                &[BLOCKS, TICKETS, cl_file!("gpu/ring.cl"), cl_file!("gpu/relay.cl")]
            }
        }
    }
}
