//! Which data a kernel marks as the first to leave the cache, so that what it needs again stays there.

use super::Plan;
use super::ir::pass::{Place, Source};
use super::ir::request::{Access, Operation, Request};
use super::launch::Launch;

/// Blocks of which the cache holds more than so many stay there without help.
const MOST_LARGE_BLOCKS: usize = 6;
/// A ring must stay there for a whole lap.
const MOST_LARGE_BLOCKS_IN_RING: usize = 24;

impl Plan {
    pub(crate) fn has_cache_hints(&self, request: &Request) -> bool {
        self.launches.iter().any(|launch| !self.transient_places(request, launch).is_empty())
    }

    /// The transient places of `launch`. They are what a relay of large blocks loads first and stores
    /// last, and a matrix larger than the cache, with the input and output of its plan.
    pub(crate) fn transient_places(&self, request: &Request, launch: &Launch) -> Vec<&Place> {
        let Some(cache_bytes) = self.budget.limits.cache_with_hints() else { return Vec::new() };
        let (all, own) = (&self.schedule.passes, &self.schedule.passes[launch.passes()]);
        let matrices = request.matrices_beyond(cache_bytes);
        let mut places = Vec::from_iter(
            own.iter()
                .flat_map(|pass| pass.places())
                .filter_map(|(_, place)| matrices.contains(&place.source).then_some(place)),
        );
        let block_bytes = launch.blocks.as_ref().map_or(0, |blocks| blocks.bytes);
        let most_blocks = launch.ring().map_or(MOST_LARGE_BLOCKS, |_| MOST_LARGE_BLOCKS_IN_RING);
        let is_large_relay =
            self.has_relay() && self.budget.fills_gpu() && block_bytes >= cache_bytes / most_blocks;
        if is_large_relay || !matrices.is_empty() {
            let passes = if is_large_relay { own } else { all };
            places.extend([&passes[0].load.place, &passes[passes.len() - 1].store.place]);
        }
        let is_plain = |place: &&Place| {
            place.format.number == request.precision.number() && place.lattice.is_none()
        };
        places.into_iter().filter(is_plain).collect()
    }
}

impl Request {
    /// The complex matrices of its sums that have more than so many bytes.
    fn matrices_beyond(&self, bytes: usize) -> Vec<Source> {
        let large_matrix = |operation: &Operation| {
            let Operation::SumAlong(sum) = operation else { return None };
            let Access { format, strides, .. } = &self.operands[sum.matrix];
            let size = (sum.len * strides[sum.axis]).saturating_mul(format.size());
            (format.is_complex && size > bytes).then_some(Source::Operand(sum.matrix))
        };
        self.operations.iter().filter_map(large_matrix).collect()
    }
}
