//! The registers and local memory that a kernel takes, and so how many of its groups run at once.

use crate::plan::budget::{Budget, RESERVED_PER_GROUP};
use crate::plan::ir::pass::{Gather, Pass, Step};
use crate::plan::kernel::deals::{Arrangement, Exchange, Move};

/// A work-item's registers beside its data: addresses, twiddles and what is being computed.
const OTHER_REGISTER_BYTES: usize = 128;
/// No GPU gives a work-item more, and all hand them out in such steps.
const MOST_REGISTER_BYTES: usize = 1024;
const REGISTER_STEP_BYTES: usize = 32;
/// A compute unit has so many parts, each with its own waves and their registers.
pub(super) const PARTS_OF_A_UNIT: usize = 4;
const MOST_RESIDENT_GROUPS: usize = 32;

/// What one group of a kernel takes of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// Rounded up to whole waves.
    pub(super) items: usize,
    /// What a work-item keeps in registers for its points.
    pub(super) data_bytes: usize,
    pub(super) local_bytes: usize,
}

impl Footprint {
    pub(super) fn new(
        budget: &Budget,
        pass: &Pass,
        arrangement: &Arrangement,
        group_size: usize,
        in_parts: bool,
    ) -> Self {
        // Compilers keep most of a transform's twiddles for a second one.
        let is_transform = |step: &&Step| matches!(step, Step::Transform { .. });
        let repeats = pass.steps.iter().filter(is_transform).count() > pass.tile.len();
        let held = arrangement.registers(group_size) as f64 * if repeats { 5.0 / 3.0 } else { 1.0 };
        // Mirror images wait for their second parts, or else are fetched well ahead of a stage.
        let mirrors = arrangement.moves.iter().enumerate().map(|(at, step)| {
            let (Move::Mirror(_, exchange)
            | Move::Exchange(
                exchange @ Exchange {
                    gather: Some((_, Gather::Tangle(_) | Gather::Untangle(_))),
                    ..
                },
            )) = step
            else {
                return 0.0;
            };
            let goes_on = arrangement.moves[at..].iter().any(|it| matches!(it, Move::Stage { .. }));
            let deal = &arrangement.deals[exchange.to];
            let share = if in_parts {
                1.0
            } else if goes_on {
                0.5
            } else {
                0.0
            };
            share * (deal.rounds(group_size) * deal.radix) as f64
        });
        let points = held + mirrors.fold(0.0, f64::max);
        Self {
            items: group_size.next_multiple_of(budget.tuning.wave),
            data_bytes: (points * budget.point_bytes as f64) as usize,
            local_bytes: arrangement.local_bytes(budget.point_bytes, in_parts),
        }
    }

    /// Of a kernel that runs both.
    pub(crate) fn or(self, other: Self) -> Self {
        let data_bytes = self.data_bytes.max(other.data_bytes);
        Self { data_bytes, local_bytes: self.local_bytes.max(other.local_bytes), ..self }
    }

    /// How much longer arithmetic takes if the group's size leaves too few registers.
    pub(super) fn spills(&self, budget: &Budget) -> f64 {
        let items = self.items.next_multiple_of(PARTS_OF_A_UNIT * budget.tuning.wave);
        let most = (budget.tuning.unit_register_bytes / items).min(MOST_REGISTER_BYTES);
        let most = (most - most % REGISTER_STEP_BYTES).max(1);
        let wanted = self.data_bytes + OTHER_REGISTER_BYTES;
        1.0 + budget.coefficients.spills * (wanted as f64 / most as f64 - 1.0).max(0.0)
    }

    /// The share of a plain pass's cost that is added if the compiler would keep the data in memory.
    pub(super) fn overflow(&self, budget: &Budget) -> f64 {
        self.data_bytes.saturating_sub(budget.tuning.data_ceiling) as f64 / 32.0
    }

    /// How many groups a compute unit holds at once, which is at least one.
    pub(crate) fn resident_groups(&self, budget: &Budget) -> usize {
        self.resident_with(1.0, budget)
    }

    /// The same if the compiler takes so many times the registers that are expected.
    pub(super) fn resident_with(&self, factor: f64, budget: &Budget) -> usize {
        let tuning = &budget.tuning;
        let registers = factor * (self.data_bytes + OTHER_REGISTER_BYTES) as f64;
        let wave_bytes = (registers as usize).next_multiple_of(REGISTER_STEP_BYTES) * tuning.wave;
        let waves = tuning.unit_register_bytes / PARTS_OF_A_UNIT / wave_bytes * PARTS_OF_A_UNIT;
        let by_items = (waves * tuning.wave).min(tuning.unit_items) / self.items;
        // With a slot of padding in every 32.
        let local_bytes = self.local_bytes * 33 / 32 + RESERVED_PER_GROUP;
        by_items.min(tuning.unit_local_bytes / local_bytes).clamp(1, MOST_RESIDENT_GROUPS)
    }
}
