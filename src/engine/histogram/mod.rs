//! Compiles histogram plans into kernels, and launches them.

mod design;
mod input;
mod levels;
#[cfg(test)]
pub(super) mod offline;
mod source;
mod sums;
mod totals;

use std::sync::Arc;

use bytemuck::cast_slice;

use super::Description;
use super::fitting::local_memory_room;
use crate::plan::histogram::{Binning, Grid, Launch, Layout, Parameters, Schedule, Store};
use crate::plan::{Limits, Number};
use crate::runtime::{Allocation, Arg, Buffer, Device, Kernel, Queue, View};
use crate::{Element, Error, Result};
use design::{Design, fit};
pub(crate) use input::{Input, Mask, Part};
pub(crate) use levels::{Equalizer, cumulate};
pub(crate) use sums::{ExactSums, Selection, Summer};
pub(crate) use totals::Totals;

/// The group size for the kernels that work on results.
const RESULT_GROUP: usize = 64;

/// What a plan's kernels are made for.
#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub limits: Limits,
    pub layout: Layout,
    pub grid: Grid,
    pub masked: bool,
}

impl Task {
    /// The slots of all histograms of one image.
    pub fn image_slots(&self) -> usize {
        self.layout.pixel.histograms() * self.grid.slots()
    }

    fn binning(&self) -> Result<Binning> {
        Binning::new(self.layout.pixel.sample, &self.grid)
    }
}

/// A kernel that finds the slot of each point, and its table.
#[derive(Debug)]
struct Binner {
    kernel: Arc<Kernel>,
    schedule: Schedule,
    store: Option<Store>,
    parameters: Vec<Parameters>,
    table: Allocation,
    description: Description,
}

impl Binner {
    fn new(
        device: &Device,
        limits: &Limits,
        binning: &Binning,
        design: impl Fn(&Limits) -> Design,
    ) -> Result<Self> {
        let (kernel, build, design) =
            fit(device, limits, local_memory_room(device, limits), design)?;
        let Design { source, schedule, store, local_bytes, .. } = design;
        let pass = format!("groups of {} with {local_bytes} bytes of local memory", schedule.group);
        let is_extended = local_bytes > device.limits().local_memory;
        Ok(Self {
            description: Description::of_one_kernel(&kernel, pass, source, is_extended, build),
            kernel,
            schedule,
            store,
            parameters: binning.axes.iter().map(|axis| axis.parameters).collect(),
            table: device.constants(&binning.table()?)?,
        })
    }

    /// Fails unless results of this length, with `per_image` for each, reach all images of `input`.
    fn launches(
        &self,
        input: &Input<'_>,
        len: usize,
        per_image: usize,
    ) -> Result<impl Iterator<Item = Launch>> {
        let needed = (input.batch.first_image + input.batch.images).saturating_mul(per_image);
        if len < needed {
            return Err(Error::wrong_length("the result", needed, len));
        }
        Ok(self.schedule.launches(input.batch, self.store))
    }

    /// # Safety
    /// As for [`Input::launch`], with `rest` following the table and the binning.
    unsafe fn launch(
        &self,
        queue: &Queue,
        input: &Input<'_>,
        launch: &Launch,
        rest: &[Arg<'_>],
    ) -> Result<()> {
        let rest =
            [&[Arg::Read(&self.table), Arg::Bytes(cast_slice(&self.parameters))], rest].concat();
        // SAFETY: the caller's promise.
        unsafe { input.launch(queue, (&self.kernel, self.schedule.group), launch, &rest) }
    }
}

/// The kernel that counts.
#[derive(Debug)]
pub(crate) struct Counter {
    binner: Binner,
    image_slots: usize,
}

impl Counter {
    pub fn new(device: &Device, task: &Task) -> Result<Self> {
        let binning = task.binning()?.counting();
        let design = |limits: &Limits| Design::count(limits, &task.layout, &binning, task.masked);
        let binner = Binner::new(device, &task.limits, &binning, design)?;
        Ok(Self { binner, image_slots: task.image_slots() })
    }

    pub fn describe(&self) -> Description {
        self.binner.description.clone()
    }

    /// Enqueues the work that adds `input` to `totals`.
    pub fn add(&self, queue: &Queue, input: &Input<'_>, totals: &mut Totals) -> Result<()> {
        let slots = totals.slots.len();
        let launches = self.binner.launches(input, slots, self.image_slots)?;
        totals.bound = totals.bound.saturating_add(input.batch.image_pixels() as u64);
        for launch in launches {
            let can_zero = slots.div_ceil(launch.groups) <= self.binner.schedule.max_group_zeros;
            let to_zero = totals.spare.as_ref().filter(|_| can_zero && !totals.spare_is_zero);
            let args = [
                Arg::Write(allocation_of(&totals.slots)),
                Arg::U64(launch.first_image as u64),
                Arg::U32((totals.bound > u32::MAX.into()).into()),
                Arg::Write(allocation_of(to_zero.unwrap_or(&totals.slots))),
                Arg::U32(to_zero.map_or(0, Buffer::len) as u32),
            ];
            // SAFETY: every point's counter and slot is below the binning's, and the totals hold
            // that many slots for each image.
            unsafe { self.binner.launch(queue, &input.unweighted(), &launch, &args) }?;
            totals.spare_is_zero |= to_zero.is_some();
        }
        Ok(())
    }
}

/// The kernel that finds the least and the greatest finite value along each axis.
pub(crate) struct RangeFinder {
    kernel: Arc<Kernel>,
    schedule: Schedule,
    sample: Number,
    /// The least and the greatest key of each axis.
    keys: Vec<(u64, u64)>,
}

impl RangeFinder {
    pub fn new(device: &Device, Task { limits, layout, masked, .. }: &Task) -> Result<Self> {
        let design = |limits: &Limits| Design::extremes(limits, layout, *masked);
        let (kernel, _, Design { schedule, .. }) =
            fit(device, limits, local_memory_room(device, limits), design)?;
        let keys = vec![(u64::MAX, 0); layout.pixel.axes];
        Ok(Self { kernel, schedule, sample: layout.pixel.sample, keys })
    }

    /// Widens the ranges to hold `input`, and waits for that.
    pub fn include(&mut self, queue: &Queue, input: &Input<'_>) -> Result<()> {
        let (kernel, axes) = ((&*self.kernel, self.schedule.group), self.keys.len());
        for launch in self.schedule.launches(input.batch, None) {
            let found = queue.device().uninitialized::<u64>(2 * axes * launch.groups)?;
            // SAFETY: each group writes its own two keys for each axis.
            unsafe { input.launch(queue, kernel, &launch, &[Arg::Write(allocation_of(&found))]) }?;
            for (number, found) in found.to_vec()?.chunks_exact(2).enumerate() {
                let (least, greatest) = &mut self.keys[number % axes];
                (*least, *greatest) = (found[0].min(*least), found[1].max(*greatest));
            }
        }
        Ok(())
    }

    /// None until a finite value has been seen.
    pub fn range(&self, axis: usize) -> Option<[f64; 2]> {
        let (least, greatest) = self.keys[axis];
        (least <= greatest).then(|| [least, greatest].map(|key| self.sample.value(key)))
    }
}

fn allocation_of<T: Element>(buffer: &Buffer<T>) -> &Allocation {
    View::from(buffer).allocation()
}
