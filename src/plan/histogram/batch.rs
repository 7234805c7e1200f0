//! The pixels of one call, and how those on the host are cut up for the device.

use std::ops::Range;

/// The pixels of one launch: `images` x `rows` x `width`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Batch {
    /// Whose histograms the first image adds to.
    pub first_image: usize,
    pub images: usize,
    pub rows: usize,
    pub width: usize,
    /// Where they lie in each array of samples.
    pub samples: Strides,
    /// Their numbers among the pixels of whole images without padding, which is how weights lie.
    pub places: Strides,
}

/// Where the first pixel lies, and how far it is to the next image, row and pixel.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strides {
    pub start: usize,
    pub image: usize,
    pub row: usize,
    pub pixel: usize,
}

impl Batch {
    pub fn image_pixels(&self) -> usize {
        self.rows * self.width
    }

    pub fn is_empty(&self) -> bool {
        self.images == 0 || self.image_pixels() == 0
    }

    /// From the first element to the last of a batch that is not empty, by either of its strides.
    pub fn span(&self, Strides { start, image, row, pixel }: Strides) -> Range<usize> {
        start..start + (self.images - 1) * image + (self.rows - 1) * row + self.width * pixel
    }

    /// The batch in parts that each `fit`, or are one pixel. Parts are halved until then: by images
    /// if they have several, else by rows, else by pixels.
    pub fn parts_that(self, fit: &impl Fn(&Self) -> bool) -> Vec<Self> {
        let streams =
            [Level::Images, Level::Rows, Level::Pixels].map(|level| Stream { batch: self, level });
        let divisible = streams.into_iter().find(|stream| stream.items() > 1);
        let Some(stream) = divisible.filter(|_| !fit(&self)) else {
            return vec![self];
        };
        let middle = stream.items() / 2;
        [0..middle, middle..stream.items()].map(|half| stream.within(half).parts_that(fit)).concat()
    }

    /// Cuts the batch into streams whose items each `fit`, or are one pixel: of images if one fits,
    /// else of each image's rows, else of each row's pixels.
    pub fn streams(self, fit: impl Fn(&Self) -> bool) -> Vec<Stream> {
        if self.is_empty() {
            return Vec::new();
        }
        let along = |level| move |batch| Stream { batch, level };
        let each = |stream: Stream| (0..stream.items()).map(move |i| stream.within(i..i + 1));
        let images = along(Level::Images)(self);
        let image = images.within(0..1);
        if fit(&image) {
            return vec![images];
        }
        let rows = each(images).map(along(Level::Rows));
        if fit(&along(Level::Rows)(image).within(0..1)) {
            return rows.collect();
        }
        rows.flat_map(each).map(along(Level::Pixels)).collect()
    }
}

#[derive(Clone, Copy, Debug)]
enum Level {
    Images,
    Rows,
    Pixels,
}

/// A batch as a line of equal items, any run of which can be counted by itself.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stream {
    batch: Batch,
    level: Level,
}

impl Stream {
    pub fn items(&self) -> usize {
        match self.level {
            Level::Images => self.batch.images,
            Level::Rows => self.batch.rows,
            Level::Pixels => self.batch.width,
        }
    }

    /// How far it is from one item to the next, by either of the batch's strides.
    pub fn distance(&self, strides: Strides) -> usize {
        match self.level {
            Level::Images => strides.image,
            Level::Rows => strides.row,
            Level::Pixels => strides.pixel,
        }
    }

    /// The batch of these items.
    pub fn within(&self, items: Range<usize>) -> Batch {
        let mut part = self.batch;
        part.samples.start += items.start * self.distance(part.samples);
        part.places.start += items.start * self.distance(part.places);
        match self.level {
            Level::Images => {
                part.images = items.len();
                part.first_image += items.start;
            }
            Level::Rows => part.rows = items.len(),
            Level::Pixels => part.width = items.len(),
        }
        part
    }
}
