//! The running sums of counts, and the equalisation of images by them.

use super::design::Design;
use super::{Binner, Input, RESULT_GROUP, Task, Totals, allocation_of, source};
use crate::plan::histogram::EXTRA_SLOTS;
use crate::plan::{Limits, Number};
use crate::runtime::{Arg, Device, Queue, View, ViewMut};
use crate::{Element, Error, Result};

/// Enqueues the work that writes, for histograms of so many `bins`, a running sum for each bin if
/// the results are `u64`, and else a level for each slot.
pub(crate) fn cumulate<R: Element>(
    queue: &Queue,
    totals: &Totals,
    bins: usize,
    results: ViewMut<'_, R>,
) -> Result<()> {
    let (device, histograms) = (queue.device(), totals.slots.len() / (bins + EXTRA_SLOTS));
    let len = if R::NUMBER == Number::U64 { histograms * bins } else { totals.slots.len() };
    queue.check_owns(results.allocation(), "the output")?;
    if results.len() != len {
        return Err(Error::wrong_length("the output", len, results.len()));
    }
    let (kernel, _) = device.kernel(&source::cumulating(device.limits(), R::NUMBER), "cumulate")?;
    let segment_bins = bins.isqrt();
    let segments = histograms * bins.div_ceil(segment_bins);
    let scratch = queue.scratch(segments * size_of::<u64>())?;
    for is_first_launch in [true, false] {
        let args = [
            Arg::Read(allocation_of(&totals.slots)),
            Arg::U32(bins as u32),
            Arg::U32(segment_bins as u32),
            Arg::Write(&scratch),
            Arg::U32(is_first_launch.into()),
            Arg::Write(results.allocation()),
            Arg::U64(results.offset() as u64),
        ];
        // SAFETY: each id has a segment of one histogram, a word of scratch, and its own results.
        unsafe {
            queue.launch_over(&kernel, 0..segments, (RESULT_GROUP, 16 * segment_bins), &args)
        }?;
    }
    Ok(())
}

/// The kernel that gives each point the level of its slot.
#[derive(Debug)]
pub(crate) struct Equalizer {
    binner: Binner,
    histograms: usize,
    image_slots: usize,
}

impl Equalizer {
    pub fn new(device: &Device, task: &Task, level: Number) -> Result<Self> {
        let binning = task.binning()?;
        let design =
            |limits: &Limits| Design::equalize(limits, &task.layout, &binning, task.masked, level);
        Ok(Self {
            binner: Binner::new(device, &task.limits, &binning, design)?,
            histograms: task.layout.pixel.histograms(),
            image_slots: task.image_slots(),
        })
    }

    /// Enqueues the work that writes `levels`, one for each slot, to the places of the pixels.
    ///
    /// # Safety
    /// `L` is the type that this was made for, and the levels start their allocation.
    pub unsafe fn write<L: Element>(
        &self,
        queue: &Queue,
        input: &Input<'_>,
        levels: View<'_, L>,
        output: &mut ViewMut<'_, L>,
    ) -> Result<()> {
        let needed = input.batch.span(input.batch.places).end * self.histograms;
        if output.len() < needed {
            return Err(Error::wrong_length("the output", needed, output.len()));
        }
        for launch in self.binner.launches(input, levels.len(), self.image_slots)? {
            let args = [
                Arg::Read(levels.allocation()),
                Arg::U64(launch.first_image as u64),
                Arg::Write(output.allocation()),
                Arg::U64(output.offset() as u64),
            ];
            // SAFETY: there is a level for every slot, and an output for every place.
            unsafe { self.binner.launch(queue, input, &launch, &args) }?;
        }
        Ok(())
    }
}
