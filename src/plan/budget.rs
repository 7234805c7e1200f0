//! How much of a device one request may use.

use super::Limits;
use super::coefficients::{Coefficients, FITTED};
use super::hardware::TransformTuning;
use super::ir::request::Request;

/// One item of more points than this fills a GPU.
const MOST_LATENCY_BOUND_POINTS: usize = 1 << 21;
/// Any kernel is done with an item of fewer points before the host can launch the next.
const LEAST_SPREAD_POINTS: usize = 1 << 9;
/// Items with more points than this together are no longer few.
const MOST_FEW_POINTS: usize = 1 << 17;

impl Request {
    /// The most items for which a call gains by `has_few_items`, which may be none.
    pub(crate) fn most_few_items(&self, limits: &Limits) -> usize {
        let points = self.shape.iter().product();
        // A loop is always planned for one item.
        let gains = self.repeat.is_none()
            && (LEAST_SPREAD_POINTS..=MOST_LATENCY_BOUND_POINTS).contains(&points);
        if limits.is_gpu && gains { (MOST_FEW_POINTS / points).max(1) } else { 0 }
    }
}

/// What one request may use of one device.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    pub(crate) limits: Limits,
    pub(crate) tuning: TransformTuning,
    pub(crate) coefficients: Coefficients,
    pub(crate) point_bytes: usize,
    pub(crate) group_size: usize,
    /// Also the points that one work-item should hold at most.
    pub(crate) most_radix: usize,
    pub(crate) tile_points: usize,
    /// The same, before tiles are made smaller or crowded.
    pub(crate) usual_tile_points: usize,
    /// Of a tile that crowds the registers, which pays only if it saves a pass.
    pub(crate) crowded_tile_points: usize,
    /// Whether to plan for one item's time, not for a large batch's.
    pub(crate) is_latency_bound: bool,
}

impl Budget {
    pub(crate) fn new(request: &Request, limits: &Limits) -> Self {
        let mut tuning = TransformTuning::of(limits);
        let for_one_group = limits.local_memory.max(limits.chip_local_memory().unwrap_or(0));
        tuning.unit_local_bytes = tuning.unit_local_bytes.max(for_one_group + RESERVED_PER_GROUP);
        let point_bytes = request.precision.point_bytes();
        let group_size = limits.max_group_size.min(tuning.most_group_size);
        let most_radix = tuning.item_bytes / point_bytes;
        // Exchanging real and imaginary parts in turn needs room for half of the tile. One more
        // point lets a real transform of a power of two hold its half spectrum.
        let items = group_size.min(tuning.unit_register_bytes / 2 / tuning.item_bytes);
        let in_local_memory =
            limits.local_memory.saturating_sub(LOCAL_OVERHEAD) / (point_bytes / 2);
        let [tile_points, crowded_tile_points] = [tuning.item_bytes, tuning.crowded_item_bytes]
            .map(|item_bytes| {
                (items * item_bytes / point_bytes + 1).min(in_local_memory).max(LEAST_TILE_POINTS)
            });
        let is_latency_bound = (request.has_few_items || request.repeat.is_some())
            && request.shape.iter().product::<usize>() <= MOST_LATENCY_BOUND_POINTS;
        Self {
            limits: limits.clone(),
            tuning,
            coefficients: FITTED,
            point_bytes,
            group_size,
            most_radix,
            tile_points,
            usual_tile_points: tile_points,
            crowded_tile_points,
            is_latency_bound,
        }
    }

    /// Multiply-adds in a nanosecond, in the request's precision.
    pub(crate) fn arithmetic_rate(&self) -> f64 {
        let profile = &self.limits.profile;
        (if self.point_bytes > 8 { profile.f64_rate } else { profile.f32_rate }) as f64
    }

    pub(crate) fn fills_gpu(&self) -> bool {
        self.limits.is_gpu && !self.is_latency_bound
    }

    /// The same, but for tiles of which two, and four, fit on a compute unit.
    pub(crate) fn with_smaller_tiles(&self) -> impl Iterator<Item = Self> {
        let points = [2, 4].map(|tiles| self.tile_points / tiles + 1);
        let points = points.into_iter().filter(|&points| points >= LEAST_TILE_POINTS);
        points.map(|tile_points| Self { tile_points, ..self.clone() })
    }

    pub(crate) fn with_crowded_tiles(&self) -> Self {
        Self { tile_points: self.crowded_tile_points, ..self.clone() }
    }

    /// The numbers of lines of this size that fit in a tile.
    pub(crate) fn lane_counts(
        &self,
        line_points: usize,
    ) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let most = (self.tile_points / line_points).max(1);
        (0..=most.ilog2()).map(|bits| 1 << bits)
    }

    pub(crate) fn local_bytes(&self) -> usize {
        self.limits.local_memory.saturating_sub(LOCAL_OVERHEAD)
    }

    /// The local memory that each of so many groups on one compute unit can have.
    pub(crate) fn local_bytes_each(&self, groups: usize) -> usize {
        (self.tuning.unit_local_bytes / groups)
            .saturating_sub(RESERVED_PER_GROUP + LOCAL_OVERHEAD)
            .min(self.local_bytes())
    }
}

/// Local memory that drivers and relays take for themselves.
const LOCAL_OVERHEAD: usize = 32;

/// What a compute unit sets aside beside each group's local memory.
pub(crate) const RESERVED_PER_GROUP: usize = 1 << 10;

/// A tile must hold the largest butterfly.
const LEAST_TILE_POINTS: usize = 32;

/// Less local memory than this cannot hold the smallest tile.
pub(crate) const LEAST_LOCAL_MEMORY: usize = 1 << 10;
