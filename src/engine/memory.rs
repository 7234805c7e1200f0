//! The device memory that plans take.

use std::sync::Arc;

use super::source::KernelSource;
use crate::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::plan::ir::pass::{Pass, Source, Table};
use crate::plan::ir::request::Request;
use crate::plan::launch::Launch;
use crate::plan::{Number, Plan};
use crate::room::host_vec;
use crate::runtime::Allocation;

/// The tables that the plan's kernels read.
pub(crate) fn tables_of(request: &Request, plan: &Plan) -> impl Iterator<Item = Table> + use<> {
    KernelSource::of_each_launch(request, plan).into_iter().flat_map(|source| source.listing.tables)
}

impl Plan {
    /// Scratch for one item.
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.schedule.scratch_points.saturating_mul(self.budget.point_bytes)
    }

    /// Scratch for so many items that go through the passes together.
    pub(crate) fn scratch_bytes_for(&self, items: usize) -> usize {
        items.min(self.most_items_in_scratch()) * self.scratch_bytes()
    }

    /// Unless all that use scratch are rings, any number.
    fn most_items_in_scratch(&self) -> usize {
        let uses_scratch = |launch: &&Launch| {
            let mut places = self.schedule.passes[launch.passes()].iter().flat_map(Pass::places);
            places.any(|(_, place)| place.source == Source::Scratch)
        };
        let users = self.launches.iter().filter(uses_scratch);
        users.map(|launch| launch.ring().unwrap_or(usize::MAX)).max().unwrap_or(0)
    }

    /// How many of `items` go through the passes together. Without a limit from the caller, scratch
    /// takes an eighth of the device's memory, or else what one item needs.
    pub(crate) fn items_within(&self, limit: Option<usize>, items: usize) -> Result<usize> {
        let (limits, needed) = (&self.budget.limits, self.scratch_bytes());
        let largest = usize::try_from(limits.max_allocation).unwrap_or(usize::MAX);
        let share = usize::try_from(limits.global_memory / 8).unwrap_or(usize::MAX);
        let allowed = limit.unwrap_or(share.max(needed)).min(largest);
        if needed > allowed {
            let message = format!(
                "one item needs {needed} bytes of scratch, but the limit is {allowed}: raise the limit, or use a smaller shape"
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let items = items.min(self.items_in_cache());
        let launch_points = limits.launch_points(self.budget.point_bytes);
        let in_one_launch = (launch_points / self.schedule.scratch_points.max(1)).max(1);
        let fitting = allowed.checked_div(needed).filter(|&it| it < self.most_items_in_scratch());
        Ok(fitting.map_or(items, |most| items.min(most).min(in_one_launch)))
    }
}

/// Real `values` on the device as this kind of number, shared with all plans that have the same.
pub(crate) fn table_of(device: &Device, number: Number, values: &[f64]) -> Result<Arc<Allocation>> {
    let key = host_vec(values.iter().map(|value| value.to_bits()))?;
    match number {
        Number::U32 => device.table(key, || host_vec(values.iter().map(|&x| x as u32))),
        Number::F32 => device.table(key, || host_vec(values.iter().map(|&x| x as f32))),
        _ => device.table(key, || host_vec(values.iter().copied())),
    }
}
