//! The habits of the programs that save measurements as TIFF.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde::Deserialize;
use tiff::tags::Tag;

use super::CONVERT;
use super::directory::Directory;
use super::page::Page;
use crate::input::{Warnings, ensure_present};

/// It has a value for each plane.
const METAMORPH_PLANES: Tag = Tag::Unknown(33629);
const ZEISS_INFO: Tag = Tag::Unknown(34412);
const FLUOVIEW_HEADER: Tag = Tag::Unknown(34361);
const MICRO_MANAGER_METADATA: Tag = Tag::Unknown(51123);

/// The library that wrote a file last.
#[derive(Clone, Copy)]
pub enum Writer {
    Libtiff,
    Tifffile,
    Unknown,
}

impl Writer {
    /// Tags are no proof, since Pillow copies them all. But libtiff puts the first directory right
    /// after its pixels, which follow the header, and tifffile puts it before them.
    pub fn of(first: &Directory) -> Result<Self> {
        let ((offsets, lengths), header_len) = (first.places()?, first.tiff.header_len());
        let pixels_end = lengths.into_iter().fold(header_len, u64::saturating_add);
        let padding = first.offset.checked_sub(pixels_end);
        let names_tifffile = first.bytes(Tag::Software).is_ok_and(|it| it.starts_with(b"tifffile"));
        Ok(match (offsets.first(), padding) {
            (Some(&start), Some(0 | 1)) if start == header_len => Self::Libtiff,
            _ if names_tifffile && first.offset == header_len => Self::Tifffile,
            _ => Self::Unknown,
        })
    }
}

/// Whether a program saved this that keeps a palette or an inversion only for display.
pub fn is_measurement(directory: &Directory) -> bool {
    let tags = [
        METAMORPH_PLANES,
        ZEISS_INFO,
        FLUOVIEW_HEADER,
        MICRO_MANAGER_METADATA,
        Tag::GeoKeyDirectoryTag,
    ];
    let description = description(directory);
    tags.iter().any(|&tag| directory.count(tag).is_some())
        || ["ImageJ=", "SCIFIO=", "OME ", "\"shape\":"]
            .iter()
            .any(|sign| description.contains(sign))
}

pub fn is_zeiss(directory: &Directory) -> bool {
    directory.count(ZEISS_INFO).is_some()
}

/// Zeiss stores the depths of two channels behind an offset, though they would fit in its place.
pub fn bits_per_sample(directory: &Directory) -> Result<Vec<u64>> {
    let bits = directory.numbers(Tag::BitsPerSample)?;
    if is_zeiss(directory) && bits.len() == 2 && bits[0] != bits[1] {
        let tiff = directory.tiff;
        let depths = tiff.from(tiff.number(directory.bytes(Tag::BitsPerSample)?));
        return Ok(depths.chunks(2).take(2).map(|depth| tiff.number(depth)).collect());
    }
    Ok(bits)
}

/// How many planes lie one after another, from a page's own on, with no directories for the rest.
/// ImageJ saves stacks of over 4 GiB in this way, MetaMorph all stacks, and tifffile on request.
pub fn planes_behind(page: &Page, is_only_page: bool) -> Result<u64> {
    let directory = page.directory;
    let (maker, planes) = match (directory.count(METAMORPH_PLANES), tifffile_planes(page)) {
        (Some(planes), _) if is_only_page => ("MetaMorph", planes),
        (_, Some(planes)) => ("tifffile", planes),
        _ if is_only_page => ("ImageJ", imagej_planes(directory).unwrap_or(1)),
        _ => return Ok(1),
    };
    if planes <= 1 {
        return Ok(1);
    }
    // A plane that was copied out of an ImageJ stack may keep the stack's description.
    let may_be_extract = maker == "ImageJ";
    let Some((start, len)) = page.run() else {
        if may_be_extract {
            return Ok(1);
        }
        bail!("it is a compressed {maker} stack of {planes} planes in one directory; {CONVERT}");
    };
    let (claimed, present) = (planes.saturating_mul(len), directory.tiff.from(start).len() as u64);
    let room = directory.offset.checked_sub(start).unwrap_or(present);
    if may_be_extract && room < claimed && (room < present || present < 2 * len) {
        return Ok(1);
    }
    ensure_present(&format!("pixels in {planes} planes"), claimed, present)?;
    Ok(planes)
}

/// Says so if the description counts planes that are not in this file.
pub fn warn_of_absent_planes(first: &Directory, planes: usize, warnings: &mut Warnings) {
    if let Some(counted) = imagej_planes(first).filter(|&counted| counted > planes as u64) {
        warnings.push(format!("its ImageJ description counts {counted} planes; it holds {planes}"));
    }
    let description = description(first);
    let mut files = description.split("FileName=\"").skip(1).map(|rest| rest.split('"').next());
    let one = files.next();
    if description.contains("<BinaryOnly") || files.any(|other| Some(other) != one) {
        warnings.push("it is one file of an OME set; the others' planes are not read".to_owned());
    }
}

fn imagej_planes(directory: &Directory) -> Option<u64> {
    let description = description(directory);
    let count = description.lines().find_map(|line| line.strip_prefix("images="))?;
    count.trim().parse().ok()
}

fn tifffile_planes(page: &Page) -> Option<u64> {
    #[derive(Deserialize)]
    struct Series {
        shape: Vec<u64>,
        truncated: bool,
    }
    let series: Series = serde_json::from_str(&description(page.directory)).ok()?;
    let samples = series.shape.into_iter().fold(1, u64::saturating_mul);
    series.truncated.then(|| samples / page.format.len() as u64)
}

fn description<'a>(directory: &Directory<'a>) -> Cow<'a, str> {
    let bytes = directory.bytes(Tag::ImageDescription).unwrap_or_default();
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}
