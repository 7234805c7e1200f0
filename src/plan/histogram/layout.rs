//! Where the pixels to count lie among the samples.

use super::{Batch, Strides};
use crate::plan::Number;
use crate::{Error, Result};

const MAX_CHANNELS: usize = 16;
/// Kernels number rows and runs in 32 bits.
const MAX_HEIGHT: usize = 1 << 30;
const VECTOR_BYTES: usize = 16;

/// The samples of a pixel, and what is counted of them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pixel {
    pub sample: Number,
    /// Its interleaved samples in one array.
    pub channels: usize,
    /// Each channel's share of the brightness, out of 65536.
    pub luma_weights: Option<Vec<u32>>,
    /// If there are several, each has a channel, or else an array of its own.
    pub axes: usize,
    /// The type of its weight, for a kernel that reads one.
    pub weight: Option<Number>,
}

impl Pixel {
    /// Channels that count apart.
    pub fn new(sample: Number, channels: usize) -> Self {
        Self { sample, channels, luma_weights: None, axes: 1, weight: None }
    }

    /// How many histograms an image gives.
    pub fn histograms(&self) -> usize {
        if self.luma_weights.is_some() || self.axes > 1 { 1 } else { self.channels }
    }

    /// How many arrays hold its samples.
    pub fn arrays(&self) -> usize {
        if self.channels == 1 { self.axes } else { 1 }
    }

    /// Its bytes in one array of samples, and among the weights.
    fn sizes(&self) -> [usize; 2] {
        [self.channels * self.sample.size(), self.weight.map_or(0, Number::size)]
    }

    pub fn bytes(&self) -> usize {
        let [samples, weight] = self.sizes();
        self.arrays() * samples + weight
    }

    /// The fewest pixels that fill whole vectors in every array.
    pub fn chunk_pixels(&self) -> usize {
        let [samples, weight] = self.sizes();
        (VECTOR_BYTES >> (samples | weight).trailing_zeros()).max(1)
    }

    /// A chunk's vectors in one array of samples, and among the weights.
    pub fn array_vectors(&self) -> [usize; 2] {
        self.sizes().map(|bytes| self.chunk_pixels() * bytes / VECTOR_BYTES)
    }

    pub fn chunk_vectors(&self) -> usize {
        self.chunk_pixels() * self.bytes() / VECTOR_BYTES
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub width: usize,
    pub height: usize,
    /// Samples from one row to the next.
    pub pitch: usize,
    /// The region: x, y, width and height.
    pub region: [usize; 4],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layout {
    pub pixel: Pixel,
    /// Without one, any number of pixels is one image.
    pub image: Option<Image>,
}

impl Layout {
    pub fn new(pixel: Pixel, image: Option<Image>) -> Result<Self> {
        let channels = pixel.channels;
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(Error::invalid(format!(
                "a pixel has 1 to {MAX_CHANNELS} channels, not {channels}"
            )));
        }
        if pixel.axes > 1 && ![1, pixel.axes].contains(&channels) {
            return Err(Error::invalid(format!(
                "{} axes need a channel for each, or an array for each, not {channels} channels",
                pixel.axes
            )));
        }
        image.as_ref().map_or(Ok(()), |image| image.check(channels))?;
        Ok(Self { pixel, image })
    }

    /// How many pixels of each image are in the region.
    pub fn image_pixels(&self) -> Option<usize> {
        self.image.as_ref().map(|Image { region: [.., columns, rows], .. }| columns * rows)
    }

    /// The pixels to count among `len` samples.
    pub fn batch(&self, len: usize) -> Result<Batch> {
        let channels = self.pixel.channels;
        let Some(Image { width, height, pitch, region: [x, y, columns, rows] }) = self.image else {
            if !len.is_multiple_of(channels) {
                let expected = format!("a multiple of {channels} (whole pixels)");
                return Err(Error::wrong_length("the input", expected, len));
            }
            let [samples, places] =
                [channels, 1].map(|pixel| Strides { pixel, ..Strides::default() });
            return Ok(Batch {
                first_image: 0,
                images: 1,
                rows: 1,
                width: len / channels,
                samples,
                places,
            });
        };

        let (image_stride, padding) = (pitch * height, pitch - width * channels);
        // The padding after the very last row may be missing.
        if len.next_multiple_of(image_stride) - len > padding {
            let expected = format!("a multiple of {image_stride} (whole images)");
            return Err(Error::wrong_length("the input", expected, len));
        }
        let is_one_run = padding == 0 && columns == width;
        Ok(Batch {
            first_image: 0,
            images: len.div_ceil(image_stride),
            rows: if is_one_run { 1 } else { rows },
            width: if is_one_run { rows * columns } else { columns },
            samples: Strides {
                start: y * pitch + x * channels,
                image: image_stride,
                row: pitch,
                pixel: channels,
            },
            places: Strides { start: y * width + x, image: width * height, row: width, pixel: 1 },
        })
    }

    /// The places of a whole batch: all its pixels, also those outside the region.
    pub fn places(&self, batch: &Batch) -> usize {
        if self.image.is_some() { batch.images * batch.places.image } else { batch.width }
    }

    /// The pixels to add up among `len` samples with so many `weights`. The samples of one image
    /// serve any number of images of weights.
    pub fn weighted_batch(&self, len: usize, weights: usize) -> Result<Batch> {
        let mut batch = self.batch(len)?;
        let places = self.places(&batch);
        let is_shared = self.image.is_some() && batch.images == 1;
        if is_shared && weights.is_multiple_of(places) {
            (batch.images, batch.samples.image) = (weights / places, 0);
        } else if weights != places {
            let multiple = if is_shared { "a multiple of " } else { "" };
            let expected = format!("{multiple}{places} (one for each pixel of the samples)");
            return Err(Error::wrong_length("the array of weights", expected, weights));
        }
        Ok(batch)
    }
}

impl Image {
    fn check(&self, channels: usize) -> Result<()> {
        let Self { width, height, pitch, region: [x, y, columns, rows] } = *self;
        let row = width.saturating_mul(channels);
        let fault = if width == 0 || height == 0 {
            format!("an image of {width}x{height} has no pixels")
        } else if height > MAX_HEIGHT || pitch.saturating_mul(height) > isize::MAX as usize {
            format!("an image of {width}x{height} with a pitch of {pitch} is too large")
        } else if pitch < row {
            format!("a pitch of {pitch} samples is less than a row, which has {row}")
        } else if x.saturating_add(columns) > width || y.saturating_add(rows) > height {
            format!(
                "the region of {columns}x{rows} at ({x}, {y}) is outside the {width}x{height} image"
            )
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }
}
