//! Compiles histogram plans into kernels, and launches them.

#[cfg(test)]
pub(super) mod offline;
mod source;
mod totals;

use std::sync::Arc;

use bytemuck::bytes_of;

use crate::plan::Limits;
use crate::plan::histogram::{
    Batch, Binning, Counters, Edges, Layout, Parameters, SampleType, Schedule, Store,
};
use crate::runtime::{Allocation, Arg, Buffer, Device, Kernel, Queue, View};
use crate::{Element, Error, Result};
use source::Source;
pub(crate) use totals::Totals;

/// The extremes kernel keeps two keys for each work-item in local memory.
const MAX_EXTREMES_GROUP: usize = 256;

/// A byte for each pixel of an image, from `offset` on.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub allocation: Arc<Allocation>,
    pub offset: usize,
}

/// A batch of pixels in device memory.
pub(crate) struct Input<'a> {
    samples: &'a Allocation,
    /// Kernels without a mask never read this, and get the samples again.
    mask: &'a Allocation,
    batch: Batch,
}

impl<'a> Input<'a> {
    /// # Safety
    /// `batch` is not empty and lies within `samples`, and within `mask`. It comes from the layout
    /// of the kernels that will read it, which are masked exactly if there is a mask.
    pub unsafe fn new<T: Element>(
        samples: View<'a, T>,
        mask: Option<&'a Mask>,
        mut batch: Batch,
    ) -> Self {
        batch.start += samples.offset();
        batch.mask_start += mask.map_or(0, |mask| mask.offset);
        let samples = samples.allocation();
        Self { samples, mask: mask.map_or(samples, |mask| &mask.allocation), batch }
    }
}

/// The kernel that counts, and its table.
#[derive(Debug)]
pub(crate) struct Counter {
    kernel: Arc<Kernel>,
    schedule: Schedule,
    store: Store,
    parameters: Parameters,
    table: Buffer<u32>,
    slots_per_image: usize,
}

impl Counter {
    pub fn new(
        device: &Device,
        limits: &Limits,
        layout: &Layout,
        edges: &Edges,
        masked: bool,
    ) -> Result<Self> {
        let pixel = &layout.pixel;
        let binning = Binning::new(pixel.sample, edges);
        let counters = Counters::new(limits, pixel, &binning, layout.image_pixels());
        let source = |source: Source| source.count(pixel, &binning, &counters);
        let words = counters.store.words() + counters.table_words;
        let (kernel, schedule) =
            compile(device, limits.clone(), layout, masked, words, "count", source)?;
        Ok(Self {
            kernel,
            schedule,
            store: counters.store,
            parameters: binning.parameters,
            table: device.upload(&binning.table)?,
            slots_per_image: pixel.histograms() * binning.slots,
        })
    }

    /// Enqueues the one launch that adds `input` to `totals`.
    pub fn add(&self, queue: &Queue, input: &Input<'_>, totals: &mut Totals) -> Result<()> {
        let batch = &input.batch;
        let slots = totals.slots.len();
        let needed = (batch.first_image + batch.images).saturating_mul(self.slots_per_image);
        if slots < needed {
            return Err(Error::wrong_length("the counts", needed, slots));
        }
        totals.bound = totals.bound.saturating_add(batch.image_pixels() as u64);
        let to_zero = totals.spare.as_ref().filter(|_| !totals.spare_is_zero);

        let walk = self.schedule.walk(batch, Some(self.store));
        let groups = batch.images * walk.groups_per_image as usize * self.store.windows();
        let args = [
            Arg::Read(input.samples),
            Arg::Read(input.mask),
            Arg::Bytes(bytes_of(&walk)),
            Arg::Read(allocation_of(&self.table)),
            Arg::Bytes(bytes_of(&self.parameters)),
            Arg::Write(allocation_of(&totals.slots)),
            Arg::U64(batch.first_image as u64),
            Arg::U32((totals.bound > u32::MAX.into()).into()),
            Arg::Write(allocation_of(to_zero.unwrap_or(&totals.slots))),
            Arg::U32(to_zero.map_or(0, Buffer::len) as u32),
        ];
        // SAFETY: `Input` vouches for the reads. Every sample's counter and slot is below the
        // binning's, and the totals were just seen to hold that many slots for each image.
        unsafe { queue.launch(&self.kernel, groups, self.schedule.group, &args) }?;
        totals.spare_is_zero = totals.spare.is_some();
        Ok(())
    }
}

/// The kernel that finds the least and the greatest finite value.
pub(crate) struct RangeFinder {
    kernel: Arc<Kernel>,
    schedule: Schedule,
    sample: SampleType,
    least: u64,
    greatest: u64,
}

impl RangeFinder {
    pub fn new(device: &Device, limits: &Limits, layout: &Layout, masked: bool) -> Result<Self> {
        let most = MAX_EXTREMES_GROUP.min(limits.local_memory / 32);
        let limits = Limits { max_group_size: limits.max_group_size.min(most), ..limits.clone() };
        let (kernel, schedule) =
            compile(device, limits, layout, masked, 4 * most, "extremes", Source::extremes)?;
        Ok(Self { kernel, schedule, sample: layout.pixel.sample, least: u64::MAX, greatest: 0 })
    }

    /// Widens the range to hold `input`, and waits for that.
    pub fn include(&mut self, queue: &Queue, input: &Input<'_>) -> Result<()> {
        let walk = self.schedule.walk(&input.batch, None);
        let groups = input.batch.images * walk.groups_per_image as usize;
        let found = queue.device().uninitialized::<u64>(2 * groups)?;
        let args = [
            Arg::Read(input.samples),
            Arg::Read(input.mask),
            Arg::Bytes(bytes_of(&walk)),
            Arg::Write(allocation_of(&found)),
        ];
        // SAFETY: `Input` vouches for the reads, and each group writes its own two keys.
        unsafe { queue.launch(&self.kernel, groups, self.schedule.group, &args) }?;
        for keys in found.to_vec()?.chunks_exact(2) {
            self.least = self.least.min(keys[0]);
            self.greatest = self.greatest.max(keys[1]);
        }
        Ok(())
    }

    /// None until a finite value has been seen.
    pub fn range(&self) -> Option<(f64, f64)> {
        let ends = || (self.sample.value(self.least), self.sample.value(self.greatest));
        (self.least <= self.greatest).then(ends)
    }
}

/// Compiles a kernel that walks over `layout`, with smaller groups if it needs them.
fn compile(
    device: &Device,
    mut limits: Limits,
    layout: &Layout,
    masked: bool,
    local_words: usize,
    name: &str,
    finish: impl Fn(Source) -> String,
) -> Result<(Arc<Kernel>, Schedule)> {
    loop {
        let schedule = Schedule::new(&limits, &layout.pixel, layout.image_pixels(), local_words);
        let source = finish(Source::new(&layout.pixel, &schedule, masked));
        let (kernel, _) = device.kernel(&source, name)?;
        if limits.honours_required_group_size() || schedule.group <= kernel.max_group_size().max(1)
        {
            return Ok((kernel, schedule));
        }
        limits.max_group_size = kernel.max_group_size();
    }
}

fn allocation_of<T: Element>(buffer: &Buffer<T>) -> &Allocation {
    View::from(buffer).allocation()
}
