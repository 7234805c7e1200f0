//! Pure planning of histograms: edges, how samples find their bins, and how groups share the work.

mod batch;
mod binning;
mod digits;
mod edges;
mod grid;
mod layout;
mod sample;
mod schedule;
mod store;

pub(crate) use batch::{Batch, Stream, Strides};
pub(crate) use binning::{Binning, Method, Parameters};
pub(crate) use digits::Summing;
pub(crate) use edges::Edges;
pub(crate) use grid::{Grid, MAX_AXES};
pub(crate) use layout::{Image, Layout, Pixel};
pub(crate) use schedule::{Launch, Schedule};
pub(crate) use store::{Counters, Store};

/// The slots of a histogram besides its bins: below the range, above it, and NaN.
pub(crate) const EXTRA_SLOTS: usize = 3;
