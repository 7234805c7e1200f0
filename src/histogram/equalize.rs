//! Histogram equalisation, on the device.

use std::sync::Arc;

use super::{Arrays, Countable, DeviceCounts, Histogram};
use crate::engine::histogram::{Equalizer, cumulate};
use crate::plan::Number;
use crate::runtime::{Access, Allocation, Claim, lock};
use crate::{Error, Result, View, ViewMut};

/// The level of each slot. A queue keeps the memory, so that a loop allocates nothing.
struct Levels(Arc<Allocation>);

impl<T: Countable> Histogram<T> {
    /// Gives each sample the share of its histogram in `counts` that lies in its bin or an earlier
    /// one. Returns once that is enqueued.
    ///
    /// The levels are `f32` from 0 to 1, or the nearest `u8` or `u16` from 0 to `MAX`. Samples
    /// below the range get the least, those above it the greatest, and NaN stays NaN or becomes 0.
    /// The output holds whole images without padding, with a level for each of a pixel's
    /// histograms. Pixels outside the region or the mask are not written.
    ///
    /// ```
    /// use clspectra::{Device, Histogram};
    ///
    /// let device = Device::best()?;
    /// let (dim, mut bright) = (device.upload(&[7_u8, 9, 8, 9])?, device.zeros::<u8>(4)?);
    /// let plan = Histogram::builder().build(&device)?;
    /// plan.equalize(&dim, &plan.count(&dim)?, &mut bright)?;
    /// assert_eq!(bright.to_vec()?, [64, 255, 128, 255]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn equalize<'a, L: Countable>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        counts: &DeviceCounts,
        output: impl Into<ViewMut<'a, L>>,
    ) -> Result<()> {
        let (task, queue, mut output) = (&self.plan.task, &self.queue, output.into());
        if task.grid.len() > 1 {
            return Err(Error::invalid("only a histogram of one axis can equalise"));
        }
        let data = self.checked(samples.into(), counts)?;
        let len = task.layout.places(data.batch()) * task.layout.pixel.histograms();
        if output.len() != len {
            return Err(Error::wrong_length("the output", len, output.len()));
        }
        queue.check_owns(output.allocation(), "the output")?;
        let equalizer = self.equalizer(L::NUMBER)?;

        let mask = self.mask.iter().map(|mask| (&*mask.allocation, Access::Read));
        let _claim = Claim::new(mask.chain([(&**output.allocation(), Access::Write)]));
        let slots = counts.view().len();
        let bytes = slots * size_of::<L>();
        let kept = queue.take_kept::<Levels>().filter(|kept| kept.0.bytes() >= bytes);
        let memory = kept.map_or_else(|| queue.device().allocate(bytes).map(Levels), Ok)?;
        let levels = View::<L>::new(&memory.0, queue, 0, slots);
        cumulate(queue, &counts.totals, task.grid.bins(), ViewMut::assume_exclusive(levels))?;
        // SAFETY: the kernel was made for `L`, and the levels have no offset.
        self.for_each_input(&data, |input| unsafe {
            equalizer.write(queue, input, levels, &mut output)
        })?;
        queue.keep(memory);
        Ok(())
    }

    /// It is compiled at its first use.
    fn equalizer(&self, level: Number) -> Result<Arc<Equalizer>> {
        let kind = [Number::U8, Number::U16, Number::F32].iter().position(|&kind| kind == level);
        let kind = kind.ok_or_else(|| Error::invalid("equalised levels are u8, u16 or f32"))?;
        let kept = &mut lock(&self.plan.equalizers)[kind];
        let make = || Equalizer::new(&self.queue.device(), &self.plan.task, level).map(Arc::new);
        let equalizer = kept.take().map_or_else(make, Ok)?;
        Ok(kept.insert(equalizer).clone())
    }
}
