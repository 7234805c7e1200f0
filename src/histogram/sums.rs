//! The results of weighted histograms, on the device and on the host.

use std::ops::Range;

use super::counts::{Form, in_rows};
use super::{Counts, DeviceCounts};
use crate::engine::histogram::{ExactSums, Selection};
use crate::runtime::{Access, Claim};
use crate::{Error, Queue, Result, Scalar, ViewMut};

/// Exact sums in device memory, from a [`WeightedHistogram`](crate::WeightedHistogram).
#[derive(Debug)]
pub struct DeviceSums {
    pub(super) exact: ExactSums,
    pub(super) counts: Option<DeviceCounts>,
    pub(super) form: Form,
    pub(super) queue: Queue,
}

impl DeviceSums {
    /// Waits for the sums, and copies the nearest `f64` of each to the host: image by image, and
    /// within an image channel by channel.
    pub fn read(&self) -> Result<Vec<Sums>> {
        let slots = self.form.grid.slots();
        let rounded = |squares| {
            let selection = self.selection(squares, 0..slots);
            let len = self.exact.len_of(&selection);
            let mut results = self.queue.device().uninitialized::<f64>(len)?;
            self.exact.round(&self.queue, &selection, (&mut results).into())?;
            results.to_vec()
        };
        let mut all =
            in_rows(rounded(false)?, slots, |slots| Sums { slots, squares: None, counts: None })?;
        if self.exact.summing.squares {
            let squares = in_rows(rounded(true)?, slots, Some)?;
            all.iter_mut().zip(squares).for_each(|(sums, squares)| sums.squares = squares);
        }
        if let Some(counts) = &self.counts {
            all.iter_mut()
                .zip(counts.read()?)
                .for_each(|(sums, counts)| sums.counts = Some(counts));
        }
        Ok(all)
    }

    /// Writes the nearest `f32` or `f64` of each bin's sum to device memory, histogram after
    /// histogram. Returns once that is enqueued.
    pub fn bins_into<'a, R: Scalar>(&self, output: impl Into<ViewMut<'a, R>>) -> Result<()> {
        self.round_bins(false, output.into())
    }

    /// As [`bins_into`](Self::bins_into), for the sums of squares that
    /// [`Moments::Variance`](crate::Moments::Variance) keeps.
    pub fn squares_into<'a, R: Scalar>(&self, output: impl Into<ViewMut<'a, R>>) -> Result<()> {
        if !self.exact.summing.squares {
            return Err(Error::invalid("no squares were kept: plan with Moments::Variance"));
        }
        self.round_bins(true, output.into())
    }

    /// The counts, unless only [`Moments::Sum`](crate::Moments::Sum) was asked for.
    pub fn counts(&self) -> Option<&DeviceCounts> {
        self.counts.as_ref()
    }

    /// Sets every sum and count to zero.
    pub fn clear(&mut self) -> Result<()> {
        self.clear_on(&self.queue.clone())
    }

    pub(super) fn clear_on(&mut self, queue: &Queue) -> Result<()> {
        self.exact.clear(queue)?;
        self.counts.iter_mut().try_for_each(|counts| counts.totals.clear(queue))
    }

    fn selection(&self, squares: bool, kept: Range<usize>) -> Selection {
        Selection { squares, slots: self.form.grid.slots(), kept }
    }

    fn round_bins<R: Scalar>(&self, squares: bool, output: ViewMut<'_, R>) -> Result<()> {
        let _claim = Claim::new([(&**output.allocation(), Access::Write)]);
        self.exact.round(
            &self.queue,
            &self.selection(squares, 1..1 + self.form.grid.bins()),
            output,
        )
    }
}

/// One weighted histogram on the host. The bins of several axes lie row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Sums {
    slots: Vec<f64>,
    squares: Option<Vec<f64>>,
    pub(super) counts: Option<Counts>,
}

impl Sums {
    /// The sum of the weights in each bin.
    pub fn bins(&self) -> &[f64] {
        bins_of(&self.slots)
    }

    /// The sum of their squares, if [`Moments::Variance`](crate::Moments::Variance) was asked for.
    pub fn squares(&self) -> Option<&[f64]> {
        self.squares.as_deref().map(bins_of)
    }

    /// The counts, unless only [`Moments::Sum`](crate::Moments::Sum) was asked for.
    pub fn counts(&self) -> Option<&Counts> {
        self.counts.as_ref()
    }

    /// The sums for the samples in no bin: those that [`Counts::below`], [`Counts::above`] and
    /// [`Counts::nan`] count, in that order.
    pub fn outside(&self) -> [f64; 3] {
        [0, self.slots.len() - 2, self.slots.len() - 1].map(|slot| self.slots[slot])
    }

    /// The mean weight in each bin, if the counts were kept. That of an empty bin is NaN.
    pub fn means(&self) -> Option<Vec<f64>> {
        Some(self.per_count(self.bins())?.collect())
    }

    /// The variance of the weights in each bin, as NumPy's `var`, if their squares were kept.
    ///
    /// It is the mean square less the squared mean, so its error is about 1e-15 of the former.
    pub fn variances(&self) -> Option<Vec<f64>> {
        let both = self.per_count(self.squares()?)?.zip(self.per_count(self.bins())?);
        // Unlike `max`, this keeps NaN.
        Some(both.map(|(square, mean)| (square - mean * mean).clamp(0.0, f64::INFINITY)).collect())
    }

    fn per_count(&self, sums: &[f64]) -> Option<impl Iterator<Item = f64>> {
        Some(sums.iter().zip(self.counts()?.bins()).map(|(sum, &count)| sum / count as f64))
    }
}

fn bins_of(slots: &[f64]) -> &[f64] {
    &slots[1..slots.len() - 2]
}
