//! Results, on the device and on the host.

use crate::engine::histogram::{Totals, cumulate};
use crate::plan::histogram::Grid;
use crate::room::{check_host_room, host_room, host_vec};
use crate::runtime::{Access, Claim};
use crate::{Error, ErrorKind, Queue, Result, View, ViewMut};

/// Which histograms a result on the device holds.
#[derive(Debug)]
pub(super) struct Form {
    pub grid: Grid,
    pub images: usize,
    pub per_image: usize,
}

impl Form {
    /// Fails unless the results called `name` have the form that a call needs.
    pub fn check_is(&self, needed: &Self, name: &str) -> Result<()> {
        if self.grid != needed.grid || self.per_image != needed.per_image {
            return Err(Error::invalid(format!(
                "the {name} have other edges or channels than this plan: make them with its zeros()"
            )));
        }
        if self.images != needed.images {
            let (held, given) = (self.images, needed.images);
            let message = format!("the {name} are for {held} images, but the input has {given}");
            return Err(Error::new(ErrorKind::WrongLength, message));
        }
        Ok(())
    }
}

/// What `make` gives for each run of `len` slots.
pub(super) fn in_rows<S: Copy, R>(
    slots: Vec<S>,
    len: usize,
    make: impl Fn(Vec<S>) -> R,
) -> Result<Vec<R>> {
    if slots.len() == len {
        return Ok(vec![make(slots)]);
    }
    // Small allocations could use up even the room for an error's message.
    check_host_room::<u8>(slots.len() / len * (len * size_of::<S>() + size_of::<R>() + 32))?;
    let mut all = host_room(slots.len() / len)?;
    for slots in slots.chunks_exact(len) {
        all.push(make(host_vec(slots.iter().copied())?));
    }
    Ok(all)
}

/// Histograms in device memory, from [`Histogram::count`](crate::Histogram::count) or
/// [`Histogram::zeros`](crate::Histogram::zeros).
#[derive(Debug)]
pub struct DeviceCounts {
    pub(super) totals: Totals,
    pub(super) form: Form,
    pub(super) queue: Queue,
}

impl DeviceCounts {
    /// Waits for the histograms and copies them to the host: image by image, and within an image
    /// channel by channel.
    pub fn read(&self) -> Result<Vec<Counts>> {
        let grid = &self.form.grid;
        in_rows(self.view().to_vec()?, grid.slots(), |slots| Counts { slots, grid: grid.clone() })
    }

    /// Writes each histogram's [`Counts::cumulative`] to device memory, one after the other.
    /// Returns once that is enqueued.
    pub fn cumulative_into<'a>(&self, output: impl Into<ViewMut<'a, u64>>) -> Result<()> {
        let output = output.into();
        let _claim = Claim::new([(&**output.allocation(), Access::Write)]);
        cumulate(&self.queue, &self.totals, self.form.grid.bins(), output)
    }

    /// The device memory. Each histogram, in the order of [`read`](Self::read), is `bins + 3`
    /// counts: below the range, each bin, above the range, and NaN.
    pub fn view(&self) -> View<'_, u64> {
        self.totals.view()
    }

    #[cfg(feature = "bindings")]
    pub(crate) fn bins(&self) -> usize {
        self.form.grid.bins()
    }

    /// Sets every count to zero.
    pub fn clear(&mut self) -> Result<()> {
        self.totals.clear(&self.queue)
    }
}

/// One histogram on the host. The bins of several axes lie row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Counts {
    slots: Vec<u64>,
    grid: Grid,
}

impl Counts {
    /// How many samples fell in each bin.
    pub fn bins(&self) -> &[u64] {
        &self.slots[1..=self.grid.bins()]
    }

    /// The edges of the bins, one more than there are bins. Of several axes, these are the first's.
    pub fn edges(&self) -> &[f64] {
        &self.grid[0]
    }

    /// The edges along each axis.
    pub fn axes(&self) -> Vec<&[f64]> {
        self.grid.iter().map(|edges| &**edges).collect()
    }

    /// How many samples were less than the first edge, along any axis, and not NaN.
    pub fn below(&self) -> u64 {
        self.slots[0]
    }

    /// How many samples were greater than the last edge along any axis, and neither
    /// [`below`](Self::below) nor NaN along another.
    pub fn above(&self) -> u64 {
        self.slots[self.grid.bins() + 1]
    }

    /// How many samples were NaN, along any axis.
    pub fn nan(&self) -> u64 {
        self.slots[self.grid.bins() + 2]
    }

    /// How many samples fell in any bin.
    pub fn total(&self) -> u64 {
        self.bins().iter().sum()
    }

    /// How many samples fell in each bin or an earlier one.
    pub fn cumulative(&self) -> Vec<u64> {
        self.running_totals().collect()
    }

    /// The first bin by which `percent` of the samples in bins have been counted. With a bin for
    /// each value, that is NumPy's `percentile` by the method `inverted_cdf`.
    ///
    /// None if the bins are empty or have several axes, or `percent` is not from 0 to 100.
    pub fn percentile_bin(&self, percent: f64) -> Option<usize> {
        self.locate(percent).map(|(bin, _)| bin)
    }

    /// The value below which `percent` of the samples in bins lie, if they are spread evenly
    /// within each bin. None as for [`percentile_bin`](Self::percentile_bin).
    pub fn percentile(&self, percent: f64) -> Option<f64> {
        let (bin, part) = self.locate(percent)?;
        Some(self.edges()[bin] * (1.0 - part) + self.edges()[bin + 1] * part)
    }

    /// Adds histograms of the same bins, one to one.
    pub(super) fn sums(mut sums: Vec<Self>, more: Vec<Self>) -> Vec<Self> {
        let slots = sums.iter_mut().flat_map(|sum| &mut sum.slots);
        slots.zip(more.iter().flat_map(|part| &part.slots)).for_each(|(sum, count)| *sum += count);
        sums
    }

    /// The bin of a percentile, and what part of that bin's samples come before it.
    fn locate(&self, percent: f64) -> Option<(usize, f64)> {
        if !(0.0..=100.0).contains(&percent) || self.grid.len() > 1 {
            return None;
        }
        let total = self.total() as f64;
        let rank = (total * percent / 100.0).min(total);
        let reaches = |&(_, sum): &(usize, u64)| sum > 0 && sum as f64 >= rank;
        let (bin, sum) = self.running_totals().enumerate().find(reaches)?;
        let count = self.bins()[bin];
        Some((bin, (rank - (sum - count) as f64) / count as f64))
    }

    fn running_totals(&self) -> impl Iterator<Item = u64> {
        self.bins().iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum)
        })
    }
}
