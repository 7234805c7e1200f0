//! The options of a histogram.

use std::sync::Arc;

use super::{Countable, Histogram, Luma, Pixels};
use crate::engine::histogram::Task;
use crate::engine::proven_limits;
use crate::plan::Limits;
use crate::plan::histogram::{Edges, Grid, Image, Layout, Pixel};
use crate::{Device, Error, Result};

const DEFAULT_BINS: usize = 256;

/// Options for a [`Histogram`]. Faults in them are reported by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct HistogramBuilder<T> {
    /// The pixels whose brightness is counted.
    brightness_of: Option<Pixels<T>>,
    luma: Option<Luma>,
    channels: usize,
    /// The axes that are complete, and the one that options now apply to.
    earlier_axes: Vec<Axis>,
    axis: Axis,
    size: Option<(usize, usize)>,
    pitch: Option<usize>,
    region: Option<[usize; 4]>,
}

#[derive(Clone, Debug, Default)]
struct Axis {
    bins: Option<usize>,
    range: Option<(f64, f64)>,
    edges: Option<Arc<Vec<f64>>>,
}

impl Axis {
    fn edges(&self, default_range: (f64, f64)) -> Result<Edges> {
        match (&self.edges, self.bins, self.range) {
            (Some(edges), None, None) => Edges::given(edges.clone()),
            (Some(_), ..) => {
                Err(Error::invalid("give either edges, or bins and a range, not both"))
            }
            (None, bins, range) => {
                let (low, high) = range.unwrap_or(default_range);
                Edges::even(bins.unwrap_or(DEFAULT_BINS), low, high)
            }
        }
    }
}

impl<T: Countable> HistogramBuilder<T> {
    pub(super) fn new(channels: usize, brightness_of: Option<Pixels<T>>) -> Self {
        Self {
            brightness_of,
            luma: None,
            channels,
            earlier_axes: Vec::new(),
            axis: Axis::default(),
            size: None,
            pitch: None,
            region: None,
        }
    }

    /// The number of bins of equal width, from 1 to 2^24. The default is 256.
    pub fn bins(self, bins: usize) -> Self {
        Self { axis: Axis { bins: Some(bins), ..self.axis }, ..self }
    }

    /// The first and the last edge of bins of equal width. Equal ends move apart by 0.5 each way.
    ///
    /// The default is 0 to 1 for floats, and `MIN` to `MAX + 1` for integers.
    /// [`Histogram::fit`] takes the range from the data.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { axis: Axis { range: Some((low, high)), ..self.axis }, ..self }
    }

    /// Finite, increasing edges, in place of [`bins`](Self::bins) and [`range`](Self::range).
    pub fn edges(self, edges: impl Into<Vec<f64>>) -> Self {
        Self { axis: Axis { edges: Some(Arc::new(edges.into())), ..self.axis }, ..self }
    }

    /// A bin for each of the labels 0 to `labels - 1`, as for NumPy's `bincount`. The edges lie
    /// halfway between them, and any other integer is below or above the range.
    pub fn labels(self, labels: usize) -> Self {
        self.bins(labels).range(-0.5, labels as f64 - 0.5)
    }

    /// Adds an axis, up to 4 in all, to which the bins, range or edges that follow apply. All axes
    /// together have up to 2^24 bins.
    ///
    /// Each axis has an array of its own, for [`Histogram::count_joint`]. If there are as many
    /// [`channels`](Self::channels) as axes, each has a channel of one array instead.
    pub fn next_axis(mut self) -> Self {
        self.earlier_axes.push(std::mem::take(&mut self.axis));
        self
    }

    /// Counts 1 to 16 interleaved channels, each in a histogram of its own, or each along an
    /// [axis](Self::next_axis) of one histogram.
    pub fn channels(self, channels: usize) -> Self {
        Self { channels, ..self }
    }

    /// How red, green and blue are weighted in a [brightness](Histogram::luma). The default is
    /// BT.601.
    pub fn weights(self, luma: Luma) -> Self {
        Self { luma: Some(luma), ..self }
    }

    /// Takes the input as any number of images of this many pixels, each counted separately.
    /// Without this, all of it is counted together. For a batch of signals, use a height of 1.
    pub fn image(self, width: usize, height: usize) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// The number of samples from the start of one row to the start of the next, where rows are
    /// padded. Images then start `height * samples` apart.
    pub fn pitch(self, samples: usize) -> Self {
        Self { pitch: Some(samples), ..self }
    }

    /// Counts only this rectangle of each image.
    pub fn region(self, x: usize, y: usize, width: usize, height: usize) -> Self {
        Self { region: Some([x, y, width, height]), ..self }
    }

    /// Checks the options and compiles the plan.
    pub fn build(&self, device: &Device) -> Result<Histogram<T>> {
        self.clone().build_within(device, proven_limits(device))
    }

    pub(super) fn build_within(self, device: &Device, limits: Limits) -> Result<Histogram<T>> {
        let axes = self.earlier_axes.iter().chain([&self.axis]).enumerate();
        let edges = axes.map(|(number, axis)| {
            axis.edges(T::NUMBER.default_range()).map_err(|error| match self.earlier_axes.len() {
                0 => error,
                _ => Error::new(error.kind(), format!("along axis {number}: {error}")),
            })
        });
        let grid = Grid::new(edges.collect::<Result<_>>()?)?;
        let layout = Layout::new(self.pixel()?, self.image_layout()?)?;
        Histogram::compile(device.queue(), Task { limits, layout, grid, masked: false }, None)
    }

    fn pixel(&self) -> Result<Pixel> {
        let (channels, axes) = (self.channels, self.earlier_axes.len() + 1);
        let luma_weights = match self.brightness_of {
            None if self.luma.is_some() => {
                return Err(Error::invalid("weights are for brightness: use Histogram::luma"));
            }
            Some(_) if axes > 1 => return Err(Error::invalid("a brightness has only one axis")),
            Some(pixels) if pixels.channels() != channels => {
                return Err(Error::invalid(format!(
                    "the pixels have {} channels, not {channels}",
                    pixels.channels()
                )));
            }
            Some(pixels) if channels > 1 => Some(pixels.weights(self.luma.unwrap_or_default())),
            _ => None,
        };
        Ok(Pixel { luma_weights, axes, ..Pixel::new(T::NUMBER, channels) })
    }

    fn image_layout(&self) -> Result<Option<Image>> {
        if self.size.is_none() && (self.pitch.is_some() || self.region.is_some()) {
            return Err(Error::invalid("a pitch or a region needs a size: call image() too"));
        }
        Ok(self.size.map(|(width, height)| Image {
            width,
            height,
            pitch: self.pitch.unwrap_or(width.saturating_mul(self.channels)),
            region: self.region.unwrap_or([0, 0, width, height]),
        }))
    }
}
