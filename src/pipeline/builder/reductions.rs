//! Loops, and the steps that combine many elements or items.

use super::PipelineBuilder;
use crate::engine::reduction::{Joining, Reduction};
use crate::pipeline::step::Step;
use crate::{Scalar, Window};

/// Loops. A pipeline has at most one.
impl<T: Scalar> PipelineBuilder<T> {
    /// Leaves the steps so far out of the loop that [`repeat`](Self::repeat) closes.
    pub fn begin_repeat(self) -> Self {
        self.step("begin_repeat", Step::BeginRepeat)
    }

    /// Runs the steps so far `count` times. They must leave the shape as they find it.
    pub fn repeat(self, count: u64) -> Self {
        self.step("repeat", Step::Repeat(count))
    }
}

/// Reductions within each item. Their results are the same bit for bit in every run.
impl<T: Scalar> PipelineBuilder<T> {
    /// The sum of each item, as one element, whatever [`axes`](Self::axes) has chosen.
    pub fn sum(self) -> Self {
        self.step("sum", Step::ReduceItem(Reduction::Sum))
    }

    /// The sums along these axes, which stay with length 1.
    ///
    /// Straight after [`multiply`](Self::multiply) or [`window`](Self::window), a short sum takes
    /// those factors for its weights. So this polyphase filter bank, with 4 taps and 1024 channels,
    /// is one pass:
    ///
    /// ```
    /// # use clspectra::{Device, Pipeline};
    /// # let device = Device::best()?;
    /// # let prototype = device.zeros::<f32>(4 * 1024)?;
    /// let frames = Pipeline::<f32>::builder([4, 1024]).hop(1);
    /// let bank = frames.multiply(&prototype).sum_along([0]).axes([1]).forward();
    /// assert_eq!(bank.output_shape()?, [1, 1024]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    #[doc(alias = "polyphase", alias = "filter_bank")]
    pub fn sum_along(self, axes: impl AsRef<[usize]>) -> Self {
        self.step("sum_along", Step::ReduceAlong(Reduction::Sum, axes.as_ref().to_vec()))
    }

    /// The means along these axes, which stay with length 1.
    pub fn mean_along(self, axes: impl AsRef<[usize]>) -> Self {
        self.step("mean_along", Step::MeanAlong(axes.as_ref().to_vec()))
    }

    /// The maxima of real data along these axes, which stay with length 1. A NaN beats any number.
    pub fn max_along(self, axes: impl AsRef<[usize]>) -> Self {
        self.step("max_along", Step::ReduceAlong(Reduction::Max, axes.as_ref().to_vec()))
    }

    /// The row-major position of the greatest element of each real item, as one `u64`. As with
    /// `numpy.argmax`, the first of equals wins, and a NaN beats any number. No step can follow.
    pub fn peak(self) -> Self {
        self.step("peak", Step::ReduceItem(Reduction::Peak))
    }

    /// The peak of real data along these axes, between its samples. They make way for one last axis,
    /// which holds the peak's position along each of them and then its value.
    ///
    /// Along each axis the peak is the top of the parabola through the greatest element and its two
    /// neighbours. After a Fourier transform an axis is periodic, unless it is halved or cropped. So
    /// its ends are neighbours, and a position lies from -0.5 to n - 0.5. At the end of any other
    /// axis the position is not refined.
    pub fn refined_peak(self, axes: impl AsRef<[usize]>) -> Self {
        self.step("refined_peak", Step::RefinedPeak(axes.as_ref().to_vec()))
    }
}

/// Steps that join items, in their order. A pipeline has at most one, outside its loop. The steps
/// after it know no array that was saved before it.
impl<T: Scalar> PipelineBuilder<T> {
    /// Replaces each group of `frames` items by their mean. The last group can be smaller: in
    /// groups of 4, 10 items give 3. So `usize::MAX` gives the mean of all items.
    pub fn mean_every(self, frames: usize) -> Self {
        self.step("mean_every", Step::Join(Joining::Mean(frames)))
    }

    /// As [`mean_every`](Self::mean_every), for the maximum of real data.
    pub fn max_every(self, frames: usize) -> Self {
        self.step("max_every", Step::Join(Joining::Max(frames)))
    }

    /// Adds the items into one signal, each starting `hop` samples along axis 0 after the one before.
    /// So k frames of n samples give (k - 1) hop + n. From here on each sample is an item, which has
    /// the frame's other axes, or the shape `[1]`.
    pub fn overlap_add(self, hop: usize) -> Self {
        self.step("overlap_add", Step::Join(Joining::Overlap { hop, weights: Vec::new() }))
    }

    /// Undoes [`hop`](Self::hop) and [`window`](Self::window), as `scipy.signal.istft` does. It is
    /// [`overlap_add`](Self::overlap_add) of frames multiplied by the window, with each sample divided
    /// by the squares of the window that met it. A sample where those come to 1e-10 or less, as the
    /// first under a Hann window does, is not divided.
    ///
    /// ```
    /// use clspectra::{Device, Pipeline, Window};
    ///
    /// let frames = Pipeline::<f32>::builder([4]).input::<i16>().hop(2).window(Window::Hamming);
    /// let halved = frames.forward_real().scale(0.5).inverse_real();
    /// let signal = halved.weighted_overlap_add(Window::Hamming, 2).output::<i16>();
    /// let mut quiet = [0_i16; 6];
    /// signal.build(&Device::best()?)?.run_host(&[2_i16, 4, 6, 8, 10, 12], &mut quiet)?;
    /// assert_eq!(quiet, [1, 2, 3, 4, 5, 6]);
    /// # Ok::<(), clspectra::Error>(())
    /// ```
    #[doc(alias = "istft")]
    pub fn weighted_overlap_add(self, window: Window, hop: usize) -> Self {
        self.step("weighted_overlap_add", Step::WeightedOverlap(window, hop))
    }
}
