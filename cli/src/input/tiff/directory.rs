//! The directories of a TIFF file, each of which describes one image in numbered tags.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use tiff::tags::Tag;

/// The type of a value that is two numbers of 4 bytes, the first over the second.
const FRACTION: u64 = 5;
pub const LUMA_WEIGHTS: Tag = Tag::Unknown(529);
pub const BLACK_AND_WHITE: Tag = Tag::Unknown(532);

/// A whole file, and how it writes numbers.
#[derive(Clone, Copy)]
pub struct Tiff<'a> {
    pub bytes: &'a [u8],
    pub is_big_endian: bool,
    /// The bytes in an offset or a count: 4, or 8 in BigTIFF.
    word: usize,
}

impl<'a> Tiff<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let is_bigtiff = bytes.iter().take(4).any(|&byte| byte == 43);
        Self { bytes, is_big_endian: bytes.starts_with(b"M"), word: if is_bigtiff { 8 } else { 4 } }
    }

    /// What comes before the first directory or the first pixels.
    pub fn header_len(self) -> u64 {
        2 * self.word as u64
    }

    /// Every directory in reading order. Those that hang below another come right after it.
    pub fn directories(self) -> Result<Vec<Directory<'a>>> {
        let mut waiting = vec![self.number(self.part(self.word as u64, self.word as u64)?)];
        let (mut directories, mut seen, mut room) = (Vec::new(), HashSet::new(), self.bytes.len());
        while let Some(offset) = waiting.pop() {
            if offset == 0 || !seen.insert(offset) {
                continue;
            }
            let (directory, next) = self.directory(offset)?;
            let below = directory.numbers(Tag::SubIfd)?;
            room = (room.checked_sub(directory.entries.len() + below.len()))
                .context("the image is damaged: its directories overlap")?;
            waiting.push(next);
            waiting.extend(below.iter().rev());
            directories.push(directory);
        }
        Ok(directories)
    }

    /// A directory is a count, that many entries, and the offset of the next directory.
    fn directory(self, offset: u64) -> Result<(Directory<'a>, u64)> {
        let count_len = if self.word == 8 { 8 } else { 2 };
        let count = self.number(self.part(offset, count_len)?);
        let len = count.saturating_mul(self.entry_len() as u64);
        let entries = self.part(offset + count_len, len)?;
        let next = self.number(self.part(offset + count_len + len, self.word as u64)?);
        Ok((Directory { tiff: self, offset, entries }, next))
    }

    /// An entry is a tag, a type, a count, and the values or their offset.
    fn entry_len(self) -> usize {
        4 + 2 * self.word
    }

    fn part(self, offset: u64, len: u64) -> Result<&'a [u8]> {
        let part = self.from(offset).get(..len as usize);
        part.context("the image is damaged or truncated: its header points past the file's end")
    }

    /// All from `offset` to the end of the file.
    pub fn from(self, offset: u64) -> &'a [u8] {
        self.bytes.get(offset as usize..).unwrap_or_default()
    }

    pub fn number(self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self.is_big_endian {
            true => bytes.iter().fold(0, append),
            false => bytes.iter().rev().fold(0, append),
        }
    }
}

pub struct Directory<'a> {
    pub tiff: Tiff<'a>,
    pub offset: u64,
    entries: &'a [u8],
}

impl<'a> Directory<'a> {
    /// How many values a tag has, if it is there.
    pub fn count(&self, tag: Tag) -> Option<u64> {
        self.entry(tag).map(|entry| self.tiff.number(&entry[4..][..self.tiff.word]))
    }

    /// A tag's first value, if it has one.
    pub fn number(&self, tag: Tag) -> Result<Option<u64>> {
        let (bytes, size) = self.values(tag)?;
        Ok(bytes.get(..size).map(|first| self.tiff.number(first)))
    }

    /// A tag's values, which are none if it is absent.
    pub fn numbers(&self, tag: Tag) -> Result<Vec<u64>> {
        let (bytes, size) = self.values(tag)?;
        Ok(bytes.chunks_exact(size).map(|value| self.tiff.number(value)).collect())
    }

    /// A tag's `N` fractions, if it has so many.
    pub fn fractions<const N: usize>(&self, tag: Tag) -> Result<Option<[f32; N]>> {
        let (tiff, (bytes, size)) = (self.tiff, self.values(tag)?);
        let is_fraction = self.entry(tag).is_some_and(|it| tiff.number(&it[2..4]) == FRACTION);
        let value = |bytes: &[u8]| match is_fraction {
            true => tiff.number(&bytes[..4]) as f32 / tiff.number(&bytes[4..]) as f32,
            false => tiff.number(bytes) as f32,
        };
        Ok(Vec::from_iter(bytes.chunks_exact(size).take(N + 1).map(value)).try_into().ok())
    }

    pub fn bytes(&self, tag: Tag) -> Result<&'a [u8]> {
        Ok(self.values(tag)?.0)
    }

    /// Where the strips or tiles start, and the bytes that each takes.
    pub fn places(&self) -> Result<(Vec<u64>, Vec<u64>)> {
        let (offsets, lengths) = match self.count(Tag::TileOffsets) {
            Some(_) => (Tag::TileOffsets, Tag::TileByteCounts),
            None => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        Ok((self.numbers(offsets)?, self.numbers(lengths)?))
    }

    fn entry(&self, tag: Tag) -> Option<&'a [u8]> {
        let mut entries = self.entries.chunks_exact(self.tiff.entry_len());
        entries.find(|entry| self.tiff.number(&entry[..2]) == u64::from(tag.to_u16()))
    }

    /// The bytes of a tag's values, and the size of one.
    fn values(&self, tag: Tag) -> Result<(&'a [u8], usize)> {
        let (Some(entry), Some(count)) = (self.entry(tag), self.count(tag)) else {
            return Ok((&[], 1));
        };
        let size = match self.tiff.number(&entry[2..4]) {
            1 | 2 | 6 | 7 => 1,
            3 | 8 => 2,
            4 | 9 | 13 => 4,
            16..=18 => 8,
            FRACTION if [LUMA_WEIGHTS, BLACK_AND_WHITE].contains(&tag) => 8,
            _ => 0,
        };
        ensure!(size > 0, "the image is damaged: its tag {tag:?} does not hold whole numbers");
        let (len, place) = (count.saturating_mul(size as u64), &entry[4 + self.tiff.word..]);
        match place.get(..len as usize) {
            Some(values) => Ok((values, size)),
            None => Ok((self.tiff.part(self.tiff.number(place), len)?, size)),
        }
    }
}
