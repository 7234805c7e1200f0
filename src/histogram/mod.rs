//! Exact histograms of samples and images.

mod arrays;
mod builder;
mod counts;
mod equalize;
mod pixels;
mod shared;
mod sums;
#[cfg(test)]
mod tests;
mod weighted;

use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};

pub use arrays::Arrays;
pub use builder::HistogramBuilder;
pub use counts::{Counts, DeviceCounts};
pub use pixels::{Countable, Luma, Pixels};
pub use sums::{DeviceSums, Sums};
pub use weighted::{Moments, WeightedHistogram};

use crate::engine::histogram::{Counter, Equalizer, Mask, RangeFinder, Task, Totals};
use crate::plan::histogram::{Edges, Grid};
use crate::runtime::{Access, Claim};
use crate::{Description, Error, Queue, Result, View};
use arrays::Data;
use counts::Form;

/// A plan that counts samples of type `T` into bins. Clones are cheap.
///
/// A sample is in bin `i` when `edges[i] <= sample < edges[i + 1]`, and the last bin includes its
/// top. The counts equal `numpy.histogram` of the samples as `f64`, on every device. A call gives
/// a histogram for each channel of each image, and so just one for plain samples.
///
/// ```
/// use clspectra::{Device, Histogram, Pixels};
///
/// let device = Device::best()?;
/// let histogram = Histogram::<f32>::builder().bins(4).range(0.0, 2.0).build(&device)?;
/// let counts = &histogram.count_host(&[0.1, 0.5, 0.7, 2.0, 9.0, f32::NAN])?[0];
/// assert_eq!(counts.bins(), [1, 2, 0, 1]);
/// assert_eq!((counts.above(), counts.nan()), (1, 1));
///
/// let red_and_white = [255, 0, 0, 255, 255, 255];
/// let counts = Histogram::luma(Pixels::Rgb8).build(&device)?.count_host(&red_and_white)?;
/// assert_eq!((counts[0].bins()[76], counts[0].bins()[255]), (1, 1));
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone)]
pub struct Histogram<T> {
    plan: Arc<Plan>,
    mask: Option<Mask>,
    pub(crate) queue: Queue,
    sample: PhantomData<T>,
}

struct Plan {
    task: Task,
    counter: Counter,
    /// One for each type of level, once it has been used.
    equalizers: Mutex<[Option<Arc<Equalizer>>; 3]>,
}

impl<T: Countable> Histogram<T> {
    /// Options for counting plain samples.
    pub fn builder() -> HistogramBuilder<T> {
        HistogramBuilder::new(1, None)
    }

    /// Options for counting the brightness of pixels. Alpha is ignored. The default 256 bins take
    /// the high byte of a 16-bit brightness.
    pub fn luma(pixels: Pixels<T>) -> HistogramBuilder<T> {
        HistogramBuilder::new(pixels.channels(), Some(pixels))
    }

    /// Options for counting each channel of pixels apart, in their order and alpha included.
    pub fn per_channel(pixels: Pixels<T>) -> HistogramBuilder<T> {
        HistogramBuilder::new(pixels.channels(), None)
    }

    /// The edges of the bins. For bins of equal width they are those of NumPy's `linspace`.
    /// Of several axes, these are the first's.
    pub fn edges(&self) -> &[f64] {
        &self.plan.task.grid[0]
    }

    /// The edges along each [axis](HistogramBuilder::next_axis).
    pub fn axes(&self) -> Vec<&[f64]> {
        self.plan.task.grid.iter().map(|edges| &**edges).collect()
    }

    /// Describes the plan's kernel, the device's capabilities that it uses, and its compile time.
    pub fn describe(&self) -> Description {
        self.plan.counter.describe()
    }

    /// The same plan, running on another queue of its device.
    pub fn on(&self, queue: &Queue) -> Result<Self> {
        self.queue.device().check_queue(queue)?;
        Ok(Self { queue: queue.clone(), ..self.clone() })
    }

    /// The same plan, counting only the pixels whose byte in `mask` is not zero.
    ///
    /// The mask covers one whole [image](HistogramBuilder::image), without padding, and serves
    /// every image of a batch. It is not copied: each call sees what it holds by then.
    pub fn with_mask<'a>(&self, mask: impl Into<View<'a, u8>>) -> Result<Self> {
        let (view, task) = (mask.into(), &self.plan.task);
        let Some(image) = &task.layout.image else {
            return Err(Error::invalid("a mask needs a size: call image() on the builder"));
        };
        let (width, height) = (image.width, image.height);
        if view.len() != width * height {
            let expected =
                format!("{} (a byte for each of {width}x{height} pixels)", width * height);
            return Err(Error::wrong_length("the mask", expected, view.len()));
        }
        self.queue.check_owns(view.allocation(), "the mask")?;
        let mask = Some(Mask { allocation: view.allocation().hold(), offset: view.offset() });
        if self.mask.is_some() {
            return Ok(Self { mask, ..self.clone() });
        }
        Self::compile(&self.queue, Task { masked: true, ..task.clone() }, mask)
    }

    /// A plan with the same number of bins, of equal width, from the least to the greatest value
    /// that this plan would count in `samples`. Waits while the device finds those values.
    ///
    /// One range for each axis covers all images and channels. It ignores NaN and infinities,
    /// widens by 0.5 each way if all values are equal, and is 0 to 1 if there are none.
    pub fn fit<'a>(&self, samples: impl Into<View<'a, T>>) -> Result<Self> {
        self.fit_joint(samples.into())
    }

    /// As [`fit`](Self::fit), for samples on the host.
    pub fn fit_host(&self, samples: &[T]) -> Result<Self> {
        self.fit_joint(samples)
    }

    /// As [`fit`](Self::fit), with an array for each axis.
    pub fn fit_joint<'a>(&self, samples: impl Into<Arrays<'a, T>>) -> Result<Self> {
        let data = self.data(samples.into())?;
        let (mut finder, claim) = (self.range_finder()?, self.claim(None));
        self.for_each_input(&data, |input| finder.include(&self.queue, input))?;
        drop(claim);
        self.with_grid(self.grid_over(&[finder])?)
    }

    /// Counts samples on the host, which may be more than the device holds, and waits for the
    /// histograms: image by image, and within an image channel by channel.
    pub fn count_host(&self, samples: &[T]) -> Result<Vec<Counts>> {
        self.count_joint(samples)?.read()
    }

    /// Counts samples on the device into new histograms there. Returns once that is enqueued.
    pub fn count<'a>(&self, samples: impl Into<View<'a, T>>) -> Result<DeviceCounts> {
        self.count_joint(samples.into())
    }

    /// As [`count`](Self::count), with an array for each axis, on the device or on the host.
    ///
    /// ```
    /// use clspectra::{Device, Histogram};
    ///
    /// let builder = Histogram::<u8>::builder().labels(2).next_axis().labels(3);
    /// let (x, y) = (vec![0, 1, 1, 1], vec![2, 0, 0, 7]);
    /// let counts = &builder.build(&Device::best()?)?.count_joint([&x, &y])?.read()?[0];
    /// assert_eq!((counts.bins(), counts.above()), (&[0, 0, 1, 2, 0, 0][..], 1));
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    pub fn count_joint<'a>(&self, samples: impl Into<Arrays<'a, T>>) -> Result<DeviceCounts> {
        let data = self.data(samples.into())?;
        let mut counts = self.zeros(data.images())?;
        self.add_data(&data, &mut counts)?;
        Ok(counts)
    }

    /// As [`count`](Self::count), replacing what `counts` held. In a loop this allocates no device
    /// memory, and if there are at most 2^20 counts, clearing them takes no launch of its own.
    pub fn count_into<'a>(
        &self,
        samples: impl Into<View<'a, T>>,
        counts: &mut DeviceCounts,
    ) -> Result<()> {
        self.count_joint_into(samples.into(), counts)
    }

    /// As [`count_into`](Self::count_into), with an array for each axis.
    pub fn count_joint_into<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        counts: &mut DeviceCounts,
    ) -> Result<()> {
        let data = self.checked(samples.into(), counts)?;
        let _claim = self.claim(Some(counts));
        counts.totals.clear(&self.queue)?;
        self.add_data(&data, counts)
    }

    /// Empty histograms to [`add`](Self::add) to, for calls of this many images (1 for plain
    /// samples).
    pub fn zeros(&self, images: usize) -> Result<DeviceCounts> {
        let totals =
            Totals::zeros(&self.queue, images.saturating_mul(self.plan.task.image_slots()))?;
        Ok(DeviceCounts { totals, form: self.form(images), queue: self.queue.clone() })
    }

    /// Adds samples on the device to `counts`. Returns once that is enqueued.
    pub fn add<'a>(
        &self,
        samples: impl Into<View<'a, T>>,
        counts: &mut DeviceCounts,
    ) -> Result<()> {
        self.add_joint(samples.into(), counts)
    }

    /// As [`add`](Self::add), for samples on the host, which may be more than the device holds.
    pub fn add_host(&self, samples: &[T], counts: &mut DeviceCounts) -> Result<()> {
        self.add_joint(samples, counts)
    }

    /// As [`add`](Self::add), with an array for each axis.
    pub fn add_joint<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        counts: &mut DeviceCounts,
    ) -> Result<()> {
        self.add_data(&self.checked(samples.into(), counts)?, counts)
    }

    fn compile(queue: &Queue, task: Task, mask: Option<Mask>) -> Result<Self> {
        let counter = Counter::new(&queue.device(), &task)?;
        let plan = Arc::new(Plan { task, counter, equalizers: Mutex::default() });
        Ok(Self { plan, mask, queue: queue.clone(), sample: PhantomData })
    }

    fn range_finder(&self) -> Result<RangeFinder> {
        RangeFinder::new(&self.queue.device(), &self.plan.task)
    }

    /// As many bins as this plan has, over all that `finders` have seen.
    fn grid_over(&self, finders: &[RangeFinder]) -> Result<Grid> {
        let axes = self.plan.task.grid.iter().enumerate().map(|(axis, edges)| {
            let ends = || finders.iter().filter_map(|finder| finder.range(axis)).flatten();
            // As on a device, negative zero is less than zero.
            let range = ends().min_by(f64::total_cmp).zip(ends().max_by(f64::total_cmp));
            let (low, high) = range.unwrap_or((0.0, 1.0));
            Edges::even(edges.bins(), low, high)
        });
        Grid::new(axes.collect::<Result<_>>()?)
    }

    fn with_grid(&self, grid: Grid) -> Result<Self> {
        Self::compile(&self.queue, Task { grid, ..self.plan.task.clone() }, self.mask.clone())
    }

    fn form(&self, images: usize) -> Form {
        let Task { grid, layout, .. } = &self.plan.task;
        Form { grid: grid.clone(), images, per_image: layout.pixel.histograms() }
    }

    fn add_data(&self, data: &Data<'_>, counts: &mut DeviceCounts) -> Result<()> {
        let (_claim, totals) = (self.claim(Some(counts)), &mut counts.totals);
        self.for_each_input(data, |input| self.plan.counter.add(&self.queue, input, totals))
    }

    /// For a call that reads the mask and writes `counts`.
    fn claim(&self, counts: Option<&DeviceCounts>) -> Option<Claim> {
        let mask = self.mask.iter().map(|mask| (&*mask.allocation, Access::Read));
        let totals = counts.into_iter().flat_map(|counts| counts.totals.allocations());
        Claim::new(mask.chain(totals.map(|totals| (totals, Access::Write))))
    }

    /// Fails unless `samples` suit `counts`, before anything is changed.
    fn checked<'a>(&self, samples: Arrays<'a, T>, counts: &DeviceCounts) -> Result<Data<'a>> {
        let data = self.data(samples)?;
        self.queue.check_owns(counts.view().allocation(), "the counts' buffer")?;
        counts.form.check_is(&self.form(data.images()), "counts")?;
        Ok(data)
    }
}

impl<T> fmt::Debug for Histogram<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Histogram")
            .field("bins", &self.plan.task.grid.bins())
            .field("layout", &self.plan.task.layout)
            .field("masked", &self.mask.is_some())
            .finish_non_exhaustive()
    }
}
