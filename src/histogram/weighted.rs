//! Histograms that add up a weight for each sample.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::arrays::Data;
use super::{Arrays, Countable, DeviceSums, Histogram};
use crate::engine::histogram::{Input, Summer};
use crate::plan::histogram::Summing;
use crate::{Description, Error, Result, Scalar};

/// What a [`WeightedHistogram`] keeps for each bin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moments {
    /// The sum of the weights.
    #[default]
    Sum,
    /// The sum and the count, from which the mean follows.
    Mean,
    /// The sum, the count and the sum of the weights' squares, from which the variance follows.
    Variance,
}

/// A plan that adds up weights of type `W` in the bins of samples of type `T`, from
/// [`Histogram::weighted`]. Clones are cheap.
///
/// The sums are exact until they are read, and are then rounded once. So they are the same bit for
/// bit on any device, in any order, and however the data is divided among calls. Weights of `f64`
/// need no double precision on the device.
///
/// There is one weight for each pixel of each whole [image](crate::HistogramBuilder::image),
/// without padding. If the samples are one image, they serve any number of images of weights.
///
/// ```
/// use clspectra::{Device, Histogram, Moments};
///
/// let rings = Histogram::<u16>::builder().labels(3).build(&Device::best()?)?;
/// let (labels, weights) = (vec![0, 2, 0, 0], vec![1e30_f32, 0.5, 6.0, -1e30]);
/// let sums = &rings.weighted(Moments::Mean)?.sum(&labels, &weights)?.read()?[0];
/// assert_eq!(sums.bins(), [6.0, 0.0, 0.5]);
/// assert_eq!(sums.means().unwrap()[0], 2.0);
/// # Ok::<(), clspectra::Error>(())
/// ```
#[derive(Clone)]
pub struct WeightedHistogram<T, W> {
    pub(super) histogram: Histogram<T>,
    pub(super) moments: Moments,
    summer: Arc<Summer>,
    weight: PhantomData<W>,
}

impl<T: Countable> Histogram<T> {
    /// A plan that adds up weights, with this plan's bins, images, mask and queue.
    pub fn weighted<W: Scalar>(&self, moments: Moments) -> Result<WeightedHistogram<T, W>> {
        let summing = Summing { weight: W::NUMBER, squares: moments == Moments::Variance };
        let summer = Arc::new(Summer::new(&self.queue.device(), &self.plan.task, summing)?);
        Ok(WeightedHistogram { histogram: self.clone(), moments, summer, weight: PhantomData })
    }
}

impl<T: Countable, W: Scalar> WeightedHistogram<T, W> {
    /// Describes the kernel that adds up the weights, as [`Histogram::describe`] does.
    pub fn describe(&self) -> Description {
        self.summer.describe()
    }

    /// Adds up weights in new sums on the device.
    pub fn sum<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        weights: impl Into<Arrays<'a, W>>,
    ) -> Result<DeviceSums> {
        let data = self.histogram.weighted_data(samples.into(), weights.into())?;
        let mut sums = self.zeros(data.images())?;
        self.add_data(&data, &mut sums)?;
        Ok(sums)
    }

    /// As [`sum`](Self::sum), replacing what `sums` held. In a loop over device data, this
    /// allocates no device memory.
    pub fn sum_into<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        weights: impl Into<Arrays<'a, W>>,
        sums: &mut DeviceSums,
    ) -> Result<()> {
        let data = self.checked(samples.into(), weights.into(), sums)?;
        let _claim = self.histogram.claim(sums.counts.as_ref());
        sums.clear_on(&self.histogram.queue)?;
        self.add_data(&data, sums)
    }

    /// Empty sums to [`add`](Self::add) to, for calls of this many images (1 for plain samples).
    pub fn zeros(&self, images: usize) -> Result<DeviceSums> {
        let Histogram { queue, .. } = &self.histogram;
        let counts = (self.moments != Moments::Sum).then(|| self.histogram.zeros(images));
        Ok(DeviceSums {
            exact: self.summer.zeros(queue, images)?,
            counts: counts.transpose()?,
            form: self.histogram.form(images),
            queue: queue.clone(),
        })
    }

    /// Adds weights to `sums`.
    pub fn add<'a>(
        &self,
        samples: impl Into<Arrays<'a, T>>,
        weights: impl Into<Arrays<'a, W>>,
        sums: &mut DeviceSums,
    ) -> Result<()> {
        self.add_data(&self.checked(samples.into(), weights.into(), sums)?, sums)
    }

    /// Fails unless the arrays can be added to `sums`, before anything is changed.
    fn checked<'a>(
        &self,
        samples: Arrays<'a, T>,
        weights: Arrays<'a, W>,
        sums: &DeviceSums,
    ) -> Result<Data<'a>> {
        let data = self.histogram.weighted_data(samples, weights)?;
        self.histogram.queue.check_owns(sums.exact.allocation(), "the sums' buffer")?;
        if sums.exact.summing != self.summer.summing
            || sums.counts.is_some() == (self.moments == Moments::Sum)
        {
            return Err(Error::invalid(
                "the sums have other moments or weights than this plan: make them with its zeros()",
            ));
        }
        sums.form.check_is(&self.histogram.form(data.images()), "sums")?;
        Ok(data)
    }

    fn add_data(&self, data: &Data<'_>, sums: &mut DeviceSums) -> Result<()> {
        let _claim = self.histogram.claim(sums.counts.as_ref());
        self.histogram.for_each_input(data, |input| self.add_input(input, sums))
    }

    pub(super) fn add_input(&self, input: &Input<'_>, sums: &mut DeviceSums) -> Result<()> {
        let Histogram { plan, queue, .. } = &self.histogram;
        self.summer.add(queue, input, &mut sums.exact)?;
        sums.counts
            .iter_mut()
            .try_for_each(|counts| plan.counter.add(queue, input, &mut counts.totals))
    }
}

impl<T, W> fmt::Debug for WeightedHistogram<T, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WeightedHistogram").field(&self.histogram).field(&self.moments).finish()
    }
}
