//! Exact sums of weights on the device: adding to them, and rounding them.

use std::ops::Range;

use super::design::Design;
use super::{Binner, Input, RESULT_GROUP, Task, allocation_of, source};
use crate::engine::Description;
use crate::plan::Limits;
use crate::plan::histogram::Summing;
use crate::runtime::{Allocation, Arg, Buffer, Device, Queue, ViewMut};
use crate::{Error, Result, Scalar};

/// The kernel that adds up weights.
#[derive(Debug)]
pub(crate) struct Summer {
    binner: Binner,
    pub summing: Summing,
    image_words: usize,
}

/// The sums of a batch of histograms, as `cl/histogram/digits.cl` lays them out.
#[derive(Debug)]
pub(crate) struct ExactSums {
    words: Buffer<i32>,
    pub summing: Summing,
}

/// Which sums to round.
pub(crate) struct Selection {
    pub squares: bool,
    /// The slots of a histogram, and those of them that are wanted.
    pub slots: usize,
    pub kept: Range<usize>,
}

impl Summer {
    pub fn new(device: &Device, task: &Task, summing: Summing) -> Result<Self> {
        let (image_words, binning) = (summing.image_words(task.image_slots())?, task.binning()?);
        let design =
            |limits: &Limits| Design::sum(limits, &task.layout, &binning, task.masked, summing);
        Ok(Self {
            binner: Binner::new(device, &task.limits, &binning, design)?,
            summing,
            image_words,
        })
    }

    pub fn describe(&self) -> Description {
        self.binner.description.clone()
    }

    pub fn zeros(&self, queue: &Queue, images: usize) -> Result<ExactSums> {
        let words = queue.device().zeros(images.saturating_mul(self.image_words))?;
        Ok(ExactSums { words, summing: self.summing })
    }

    /// Enqueues the work that adds the weights of `input` to `sums`.
    pub fn add(&self, queue: &Queue, input: &Input<'_>, sums: &mut ExactSums) -> Result<()> {
        for launch in self.binner.launches(input, sums.words.len(), self.image_words)? {
            let args =
                [Arg::Write(allocation_of(&sums.words)), Arg::U64(launch.first_image as u64)];
            // SAFETY: the words hold every slot of each image, and no carry leaves a sum.
            unsafe { self.binner.launch(queue, input, &launch, &args) }?;
        }
        Ok(())
    }
}

impl ExactSums {
    pub fn allocation(&self) -> &Allocation {
        allocation_of(&self.words)
    }

    pub fn clear(&mut self, queue: &Queue) -> Result<()> {
        ViewMut::from(&mut self.words).on(queue).fill(0)
    }

    /// Adds sums of the same form from another device, by way of the host.
    pub fn absorb(&mut self, other: &Self) -> Result<()> {
        let mut words = self.words.to_vec()?;
        self.summing.add(&mut words, &other.words.to_vec()?);
        self.words.write(&words)
    }

    /// How many results a selection has.
    pub fn len_of(&self, selection: &Selection) -> usize {
        self.words.len() / self.summing.slot_words() / selection.slots * selection.kept.len()
    }

    /// Enqueues the work that writes the floats nearest to some of the sums.
    pub fn round<R: Scalar>(
        &self,
        queue: &Queue,
        selection: &Selection,
        results: ViewMut<'_, R>,
    ) -> Result<()> {
        queue.check_owns(results.allocation(), "the output")?;
        if results.len() != self.len_of(selection) {
            return Err(Error::wrong_length("the output", self.len_of(selection), results.len()));
        }
        let device = queue.device();
        let source = source::rounding(device.limits(), self.summing, R::NUMBER);
        let (kernel, _) = device.kernel(&source, "round_sums")?;
        let args = [
            Arg::Read(self.allocation()),
            Arg::U32(selection.squares.into()),
            Arg::U32(selection.slots as u32),
            Arg::U32(selection.kept.start as u32),
            Arg::U32(selection.kept.len() as u32),
            Arg::Write(results.allocation()),
            Arg::U64(results.offset() as u64),
        ];
        let sizes = (RESULT_GROUP, 4 * self.summing.slot_words());
        // SAFETY: each id reads one slot of the words and writes its own result.
        unsafe { queue.launch_over(&kernel, 0..results.len(), sizes, &args) }
    }
}
