//! TIFF images and stacks of them.
//!
//! The directories are read here, because the `tiff` crate reads a file as a viewer would: it
//! inverts measurements, drops bands, and misses planes that have no directory of their own. The
//! crate decompresses each strip or tile.

mod coding;
mod directory;
mod makers;
mod meaning;
mod page;

use anyhow::{Result, ensure};
use bytemuck::Pod;
use clspectra::f16;
use tiff::tags::Tag;

use super::Warnings;
use super::picture::Picture;
use crate::array::{Values, zeros};
use directory::{Directory, Tiff};
use makers::Writer;
use meaning::Meaning;
use page::{Format, Number, Page};

const CONVERT: &str = "in Python, convert it with numpy.save(NEW, tifffile.imread(FILE))";

pub fn read(file: &[u8], warnings: &mut Warnings) -> Result<Picture> {
    let directories = Tiff::new(file).directories()?;
    ensure!(
        u32::try_from(file.len()).is_ok() || directories.len() == 1 || file[..4].contains(&43),
        "it is over 4 GiB but not a BigTIFF, so its offsets have wrapped; {CONVERT}"
    );
    let pages = full_pages(&directories, warnings)?;
    let (first, format) = (&pages[0], pages[0].format);
    let is_measurement = [&directories[0], first.directory].into_iter().any(makers::is_measurement);
    let meaning = Meaning::new(first, is_measurement)?;

    // Each plane's page, and how far behind that page's own pixels it lies.
    let mut planes = Vec::new();
    for (number, page) in (1..).zip(&pages) {
        ensure!(
            page.format == format && Meaning::new(page, is_measurement)? == meaning,
            "page {number} differs from the first in size or type; save the pages apart, \
             as tiffsplit does"
        );
        let (count, len) = (makers::planes_behind(page, pages.len() == 1)?, page.decoded_len());
        planes.extend((0..count).map(|plane| (page, plane * len)));
        ensure!(planes.len() <= file.len(), "the image is damaged: its planes overlap");
    }
    makers::warn_of_absent_planes(first.directory, planes.len(), warnings);
    warnings.extend(meaning.warning(first)?.map(str::to_owned));

    let stack = Stack { planes: &planes, format, interleaves: meaning != Meaning::Bands };
    let samples = meaning.apply(stack.read()?, &Vec::from_iter(planes.iter().map(|p| p.0)))?;
    let bands = if meaning == Meaning::Bands { format.samples } else { 1 };
    let batch = [planes.len(), bands].into_iter().filter(|&len| len > 1);
    let shape = batch.chain([format.height, format.width]).collect();
    let (channels, has_planes) = (meaning.channels(format.samples), first.has_planes());
    Ok(Picture { shape, channels, bands, has_planes, samples })
}

/// The pages that are not thumbnails or masks, of which there is at least one.
fn full_pages<'a>(all: &'a [Directory<'a>], warnings: &mut Warnings) -> Result<Vec<Page<'a>>> {
    ensure!(!all.is_empty(), "it has no pages; the program that wrote it may not have finished");
    let mut kept = Vec::new();
    for directory in all {
        // Bits 0 and 2 mark reduced copies and masks.
        let is_aside = directory.number(Tag::NewSubfileType)?.unwrap_or(0) & 0b101 != 0
            || directory.number(Tag::SubfileType)? == Some(2);
        kept.extend((!is_aside).then_some(directory));
    }
    if kept.is_empty() {
        warnings.push("it holds only what it marks as thumbnails or masks".to_owned());
        kept.extend(all);
    } else if kept.len() < all.len() {
        let count = all.len() - kept.len();
        warnings.push(format!("pages that it marks as thumbnails or masks are left out: {count}"));
    }

    let writer = Writer::of(&all[0])?;
    // Pages may share their strips, but not so often that a small file fills the memory.
    let (mut pages, mut least_stored) = (Vec::new(), 0_u64);
    for directory in kept {
        let page = Page::new(directory, writer)?;
        least_stored = least_stored.saturating_add(page.decoded_len() / page.coding.best_ratio);
        let is_possible = least_stored <= directory.tiff.bytes.len() as u64;
        ensure!(is_possible, "its pages claim more pixels than the file can hold; {CONVERT}");
        pages.push(page);
    }
    Ok(pages)
}

struct Stack<'a> {
    planes: &'a [(&'a Page<'a>, u64)],
    format: Format,
    interleaves: bool,
}

impl Stack<'_> {
    fn read(&self) -> Result<Values> {
        Ok(match (self.format.number, self.format.bits) {
            (Number::Unsigned, ..=8) => self.read_as::<u8>()?.into(),
            (Number::Unsigned, ..=16) => self.read_as::<u16>()?.into(),
            (Number::Unsigned, ..=32) => self.read_as::<u32>()?.into(),
            (Number::Unsigned, _) => self.read_as::<u64>()?.into(),
            (Number::Signed, 8) => self.read_as::<i8>()?.into(),
            (Number::Signed, 16) => self.read_as::<i16>()?.into(),
            (Number::Signed, 32) => self.read_as::<i32>()?.into(),
            (Number::Signed, _) => self.read_as::<i64>()?.into(),
            (Number::Float, 16) => {
                Vec::from_iter(self.read_as()?.into_iter().map(f16::to_f32)).into()
            }
            (Number::Float, 32) => self.read_as::<f32>()?.into(),
            (Number::Float, _) => self.read_as::<f64>()?.into(),
        })
    }

    fn read_as<T: Pod>(&self) -> Result<Vec<T>> {
        let mut samples = zeros(&[self.planes.len(), self.format.len()])?;
        for (&(page, shift), image) in self.planes.iter().zip(samples.chunks_mut(self.format.len()))
        {
            page.read(shift, image, self.interleaves)?;
        }
        Ok(samples)
    }
}
