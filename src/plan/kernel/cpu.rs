//! Passes on a CPU: one work-item, with a line in each vector lane. See `cl/cpu/`.

use super::deals::{Arrangement, Dealing, Move, PerAxis, TILE_AXES};
use super::geometry::Geometry;
use crate::plan::budget::Budget;
use crate::plan::ir::pass::{Gather, Pass, Step};
use crate::plan::schedule::rough_cost::{JOIN_COST, SLOT_BYTES};

/// Larger butterflies save stages, but lose as much by spilling registers.
const MOST_RADIX: usize = 10;

/// A work-item takes tiles in turn up to about this many slots, to be worth its start.
const SLOTS_PER_WORK_ITEM: usize = 2048;

/// In copies of the data.
const STAGE_COST: f64 = 0.15;

/// How a pass lies in a work-item's private memory.
pub(crate) struct VectorTile {
    pub(crate) geometry: Geometry,
    /// Lines in a vector.
    pub(crate) lanes: usize,
    /// Slots from one point to the next along each tile axis.
    pub(crate) pitches: PerAxis,
    pub(crate) slots: usize,
    /// In copies of the data.
    pub(crate) cost: f64,
}

impl VectorTile {
    /// `None` if the device or the pass needs the general body.
    pub(crate) fn of(pass: &Pass, budget: &Budget) -> Option<Self> {
        let memory = budget.limits.vector_lanes_memory()?;
        if !pass.steps.iter().all(has_vector_form) {
            return None;
        }
        // Staged, the load and the store cover the data and not its padding, so they need no bounds.
        let dealing = Dealing { most_radix: MOST_RADIX, ascending: false, staged: [true; 2] };
        let Arrangement { deals, moves } = Arrangement::new(pass, dealing, 1);
        let (mut pitches, mut slots) = ([0; TILE_AXES], 1);
        for (axis, pitch) in pitches.iter_mut().enumerate().skip(1) {
            *pitch = slots;
            slots *= deals.iter().map(|deal| deal.lens[axis]).max()?;
        }
        let lanes = SLOT_BYTES / budget.point_bytes;
        let lines = lanes * (SLOTS_PER_WORK_ITEM / slots).max(1);
        let geometry = Geometry { dealing, lanes: lines, group_size: 1, in_parts: false };
        let step_cost = |step: &Move| match *step {
            Move::Stage { .. } => STAGE_COST,
            Move::Step(n, _) if matches!(pass.steps[n], Step::JoinDigits { .. }) => JOIN_COST,
            _ => 0.0,
        };
        let cost = budget.vector_tile_cost(slots)? + moves.iter().map(step_cost).sum::<f64>();
        (2 * slots * SLOT_BYTES <= memory).then_some(Self { geometry, lanes, pitches, slots, cost })
    }
}

/// A new kind of step keeps its passes on the general body until it is listed here.
fn has_vector_form(step: &Step) -> bool {
    use Gather::{FromPowers, Tangle, ToPowers, Untangle};
    matches!(
        step,
        Step::Transform { .. }
            | Step::JoinDigits { .. }
            | Step::Pair(_)
            | Step::Unpair(_)
            | Step::Mirror { .. }
            | Step::Gather { gather: Untangle(_) | Tangle(_) | ToPowers(_) | FromPowers(_), .. }
            | Step::ConvolveWithRoots { .. }
            | Step::Sum { .. }
            | Step::Sample(..)
    )
}
