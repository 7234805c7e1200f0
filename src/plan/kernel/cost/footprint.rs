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
/// A limit of more registers only tempts the compiler to take them.
const LOOSEST_REGISTER_LIMIT: usize = 128;
/// A limited kernel does not state its group size, and only groups up to this one start whatever
/// registers it takes.
const MOST_LIMITED_ITEMS: usize = 256;

/// What one group of a kernel takes of a compute unit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    /// Rounded up to whole waves.
    pub(super) items: usize,
    /// What a work-item keeps in registers for its points.
    pub(super) data_bytes: usize,
    /// Whether that is more than the points themselves.
    is_estimate: bool,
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
        // Compilers keep most of a transform's twiddles for a second one. The rounds share them.
        let radix = arrangement.deals.iter().map(|deal| deal.radix).max().unwrap_or(0);
        let twiddles = if pass.transforms_twice() { radix as f64 * 2.0 / 3.0 } else { 0.0 };
        // They also keep the order of Rader's points, and fetch its roots well ahead.
        let for_rader = if arrangement.first_points() > 0 { radix } else { 0 };
        let held = arrangement.registers(group_size);
        let beside = (0..arrangement.moves.len()).filter_map(|at| {
            let (exchange, share) = kept_beside_points(pass, &arrangement.moves[at..], in_parts)?;
            let deal = &arrangement.deals[exchange.to];
            Some(share * (deal.rounds(group_size) * deal.radix) as f64)
        });
        let points = (held + for_rader) as f64 + twiddles + beside.fold(0.0, f64::max);
        Self {
            items: group_size.next_multiple_of(budget.tuning.wave),
            data_bytes: (points * budget.point_bytes as f64) as usize,
            is_estimate: points > held as f64,
            local_bytes: arrangement.local_bytes(budget.point_bytes, in_parts),
        }
    }

    /// Of a kernel that runs both.
    pub(crate) fn or(self, other: Self) -> Self {
        let larger = std::cmp::max_by_key(self, other, |it| (it.data_bytes, it.is_estimate));
        Self { local_bytes: self.local_bytes.max(other.local_bytes), ..larger }
    }

    /// The most registers with which the expected groups still fit, if a compiler that knows them does
    /// better. Left alone, it may take a few too many, or leave some unused.
    pub(crate) fn register_limit(&self, budget: &Budget) -> Option<usize> {
        // It gains with about 16 points of f32, and with about 32, which need a little leeway.
        // With other sizes it loses as often as it gains.
        let leeway = match self.data_bytes {
            _ if self.is_estimate || self.items > MOST_LIMITED_ITEMS => return None,
            112..=144 => 1.0,
            240..=288 => 1.1,
            _ => return None,
        };
        let items = self.resident_with(leeway, budget) * self.items;
        Some(register_bytes_each(items, budget) / 4).filter(|&it| it <= LOOSEST_REGISTER_LIMIT)
    }

    /// How much longer arithmetic takes if the group's size leaves too few registers.
    pub(super) fn spills(&self, budget: &Budget) -> f64 {
        let most = register_bytes_each(self.items, budget).max(1);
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

/// If the first of `moves` is an exchange that keeps more than its points, what share more.
fn kept_beside_points(pass: &Pass, moves: &[Move], in_parts: bool) -> Option<(Exchange, f64)> {
    let is_complex_sum =
        |step| matches!(&pass.steps[step], Step::Sum { terms, .. } if !terms.are_real);
    let goes_on = moves.iter().any(|it| matches!(it, Move::Stage { .. }));
    match moves[0] {
        // The first parts of mirror images and of sums wait for the second.
        Move::Mirror(_, exchange) if in_parts => Some((exchange, 0.5)),
        Move::Exchange(exchange) if in_parts => match exchange.gather?.1 {
            Gather::Tangle(_) | Gather::Untangle(_) => Some((exchange, 0.5)),
            Gather::Sum { step, .. } if is_complex_sum(step) => Some((exchange, 0.5)),
            _ => None,
        },
        // A cosine transform's factors are fetched well ahead of a stage.
        Move::Mirror(_, exchange) if goes_on => Some((exchange, 0.25)),
        _ => None,
    }
}

/// The most that each of so many work-items on one compute unit can have.
fn register_bytes_each(items: usize, budget: &Budget) -> usize {
    let items = items.next_multiple_of(PARTS_OF_A_UNIT * budget.tuning.wave);
    let most = (budget.tuning.unit_register_bytes / items).min(MOST_REGISTER_BYTES);
    most - most % REGISTER_STEP_BYTES
}
