//! Where the samples of one TIFF image lie, and reading them as they are stored.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;
use tiff::tags::Tag;

use super::CONVERT;
use super::coding::{Block, Coding};
use super::directory::Directory;
use super::makers::{self, Writer};
use crate::input::codecs::DAMAGED;
use crate::input::ensure_present;
use crate::input::picture::ensure_possible;

const IMAGE_DEPTH: Tag = Tag::Unknown(32997);

/// What the pages of a stack must share.
#[derive(Clone, Copy, PartialEq)]
pub struct Format {
    pub width: usize,
    pub height: usize,
    /// In each pixel.
    pub samples: usize,
    pub bits: usize,
    pub number: Number,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

impl Format {
    fn new(directory: &Directory) -> Result<Self> {
        let length = |tag| -> Result<usize> {
            let length = directory.number(tag)?.and_then(|length| u32::try_from(length).ok());
            Ok(length.with_context(|| format!("{DAMAGED}: it has no {tag:?}"))? as usize)
        };
        let (width, height) = (length(Tag::ImageWidth)?, length(Tag::ImageLength)?);
        ensure!(width > 0 && height > 0, "its header gives it {width}x{height} pixels");
        let samples = directory.number(Tag::SamplesPerPixel)?.unwrap_or(1) as usize;
        ensure!((1..65536).contains(&samples), "{DAMAGED}: a pixel has {samples} samples");

        let shared = |values: Vec<u64>| -> Result<usize> {
            let is_shared = values.iter().take(samples).all(|&value| value == values[0]);
            ensure!(is_shared, "the samples of a pixel differ in type; save the channels apart");
            Ok(values.first().map_or(1, |&value| value as usize))
        };
        let bits = shared(makers::bits_per_sample(directory)?)?;
        let number = match (shared(directory.numbers(Tag::SampleFormat)?)?, bits) {
            (1 | 4, 1..=16 | 32 | 64) => Number::Unsigned,
            (2, 8 | 16 | 32 | 64) => Number::Signed,
            (3, 16 | 32 | 64) => Number::Float,
            (5 | 6, _) => bail!("its samples are complex; {CONVERT}"),
            _ => bail!("its type of sample, with {bits} bits, cannot be read; {CONVERT}"),
        };
        Ok(Self { width, height, samples, bits, number })
    }

    /// In all pixels.
    pub fn len(&self) -> usize {
        (self.width * self.height).saturating_mul(self.samples)
    }
}

/// One image. A strip is taken as a tile that is as wide as the image.
pub struct Page<'a> {
    pub directory: &'a Directory<'a>,
    pub format: Format,
    pub coding: Coding<'a>,
    /// A whole tile.
    tile: Block,
    /// Where each tile starts, and the bytes that it takes.
    places: Vec<(u64, u64)>,
}

impl<'a> Page<'a> {
    /// Checks that the file can hold all of the pixels, before memory is allocated for them.
    pub fn new(directory: &'a Directory<'a>, writer: Writer) -> Result<Self> {
        let (format, coding) = (Format::new(directory)?, Coding::new(directory, writer)?);
        let depth = directory.number(IMAGE_DEPTH)?.unwrap_or(1);
        ensure!(depth <= 1, "it keeps {depth} planes in one page, by ImageDepth; {CONVERT}");

        let length = |tag| -> Result<Option<usize>> {
            Ok(directory.number(tag)?.filter(|&length| length > 0).map(|length| length as usize))
        };
        let rows = length(Tag::TileLength)?.or(length(Tag::RowsPerStrip)?);
        let is_planar = directory.number(Tag::PlanarConfiguration)? == Some(2);
        let tile = Block {
            width: length(Tag::TileWidth)?.unwrap_or(format.width),
            height: rows.unwrap_or(usize::MAX).min(format.height),
            samples: if is_planar { 1 } else { format.samples },
            bits: format.bits,
        };
        let mut page = Self { directory, format, coding, tile, places: Vec::new() };
        page.places = page.find_places()?;
        Ok(page)
    }

    fn find_places(&self) -> Result<Vec<(u64, u64)>> {
        let Self { directory, format, coding, .. } = self;
        let (offsets, lengths) = directory.places()?;
        ensure!(
            !offsets.iter().zip(&lengths).any(|place| place == (&0, &0)),
            "it is sparse: some of its strips or tiles were never written; {CONVERT}"
        );
        let size = (format.width as u32, format.height as u32);
        let file_len = directory.tiff.bytes.len() as u64;
        ensure_possible(size, (format.samples * format.bits) as u64, file_len, coding.best_ratio)?;
        let (count, found) = (self.grid().iter().product(), offsets.len());
        ensure!(found >= count, "{DAMAGED}: it has {found} of its {count} strips or tiles");

        let place = |index: usize| {
            let (offset, needed) = (offsets[index], self.tile(index).1.bytes() as u64);
            let present = directory.tiff.from(offset).len() as u64;
            // Old writers leave lengths out, and Zeiss gives those from before the compression.
            let given = lengths.get(index).copied().filter(|&len| len > 0);
            let len = match given.filter(|_| !makers::is_zeiss(directory)) {
                Some(len) if coding.is_plain() => len.min(needed),
                None if coding.is_plain() => needed,
                Some(len) => len,
                None => present.min(needed.saturating_mul(2).saturating_add(1024)),
            };
            ensure_present("pixels", len, present)?;
            ensure!(
                needed <= len.saturating_mul(coding.best_ratio),
                "{DAMAGED}: a strip or tile of {len} bytes cannot hold its {needed} of pixels"
            );
            Ok((offset, len))
        };
        (0..count).map(place).collect()
    }

    /// How many planes of tiles there are, and how many tiles down and across.
    fn grid(&self) -> [usize; 3] {
        let Self { format, tile, .. } = self;
        let (down, across) =
            (format.height.div_ceil(tile.height), format.width.div_ceil(tile.width));
        [format.samples / tile.samples, down, across]
    }

    /// A tile's plane, top and left, and its rows that lie inside the image.
    fn tile(&self, index: usize) -> ([usize; 3], Block) {
        let [_, down, across] = self.grid();
        let (top, left) =
            (index / across % down * self.tile.height, index % across * self.tile.width);
        let height = self.tile.height.min(self.format.height - top);
        ([index / across / down, top, left], Block { height, ..self.tile })
    }

    pub fn has_planes(&self) -> bool {
        self.tile.samples < self.format.samples
    }

    /// The bytes of all tiles, with their padding, once they are decoded.
    pub fn decoded_len(&self) -> u64 {
        let lengths = (0..self.places.len()).map(|index| self.tile(index).1.bytes() as u64);
        lengths.fold(0, u64::saturating_add)
    }

    /// Where the pixels start and the bytes that they take, if they are uncompressed and in one run.
    pub fn run(&self) -> Option<(u64, u64)> {
        let is_run = self.places.windows(2).all(|pair| pair[0].0 + pair[0].1 == pair[1].0);
        (self.coding.is_plain() && is_run).then(|| (self.places[0].0, self.decoded_len()))
    }

    /// Fills `image` from the tiles that lie `shift` bytes after this page's own. It is height x
    /// width x samples if `interleaves`, and else samples x height x width.
    pub fn read<T: Pod>(&self, shift: u64, image: &mut [T], interleaves: bool) -> Result<()> {
        let Format { width, height, samples, .. } = self.format;
        let (pixel_step, sample_step) =
            if interleaves { (samples, 1) } else { (1, width * height) };
        for (index, &(offset, len)) in self.places.iter().enumerate() {
            let ([plane, top, left], tile) = self.tile(index);
            let stored = &self.directory.tiff.from(offset + shift)[..len as usize];
            let rows = self.coding.decode(stored, tile)?;
            let rows = if tile.is_packed() { unpack(&rows, tile, size_of::<T>()) } else { rows };
            let rows = rows.chunks_exact(tile.width * tile.samples * size_of::<T>());
            for (y, row) in (top..top + tile.height).zip(rows) {
                let start = (y * width + left) * pixel_step + plane * sample_step;
                let pixels = row.chunks_exact(tile.samples * size_of::<T>()).take(width - left);
                for (x, pixel) in pixels.enumerate() {
                    for (sample, bytes) in pixel.chunks_exact(size_of::<T>()).enumerate() {
                        image[start + x * pixel_step + sample * sample_step] =
                            bytemuck::pod_read_unaligned(bytes);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Gives `size` bytes to each sample of under 16 bits. Their high bits come first in any byte order.
fn unpack(rows: &[u8], block: Block, size: usize) -> Vec<u8> {
    let mut unpacked = Vec::new();
    for row in rows.chunks_exact(block.row_bytes()) {
        for bit in (0..block.width * block.samples).map(|index| index * block.bits) {
            let window = [0, 1, 2, 3].map(|i| row.get(bit / 8 + i).copied().unwrap_or(0));
            let sample = u32::from_be_bytes(window) << (bit % 8) >> (32 - block.bits);
            match size {
                1 => unpacked.push(sample as u8),
                _ => unpacked.extend((sample as u16).to_ne_bytes()),
            }
        }
    }
    unpacked
}
