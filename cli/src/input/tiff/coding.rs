//! The compression of one strip or tile.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::CONVERT;
use super::directory::Directory;
use super::makers::Writer;
use crate::array::zeros;
use crate::input::codecs::{self, DAMAGED, DEFLATE_RATIO};

const NONE: u64 = 1;
const FAX: u64 = 4;
const LZW: u64 = 5;
const JPEG: u64 = 7;
const DEFLATE: u64 = 8;
const OLD_DEFLATE: u64 = 32946;
const PACK_BITS: u64 = 32773;

const DOUBTFUL_PREDICTOR: &str = "it names a predictor but is uncompressed or in PackBits, and programs \
    differ on whether that applies; in Python, numpy.save(NEW, tifffile.imread(FILE)) applies it, and \
    numpy.save(NEW, PIL.Image.open(FILE)) does not";

/// How the strips or tiles of one page are stored.
pub struct Coding<'a> {
    compression: u64,
    predictor: u64,
    is_big_endian: bool,
    is_low_bit_first: bool,
    jpeg_tables: &'a [u8],
    /// The most bytes of samples that a stored byte can stand for.
    pub best_ratio: u64,
}

/// What a strip or a tile holds.
#[derive(Clone, Copy)]
pub struct Block {
    pub width: usize,
    pub height: usize,
    /// Interleaved in each pixel.
    pub samples: usize,
    pub bits: usize,
}

impl Block {
    /// Every row starts on a byte.
    pub fn row_bytes(&self) -> usize {
        self.width.saturating_mul(self.samples * self.bits).div_ceil(8)
    }

    pub fn bytes(&self) -> usize {
        self.row_bytes().saturating_mul(self.height)
    }

    pub fn is_packed(&self) -> bool {
        !self.bits.is_multiple_of(8)
    }
}

impl<'a> Coding<'a> {
    pub fn new(directory: &Directory<'a>, writer: Writer) -> Result<Self> {
        let compression = directory.number(Tag::Compression)?.unwrap_or(NONE);
        let best_ratio = match compression {
            NONE => 1,
            PACK_BITS => 64,
            DEFLATE | OLD_DEFLATE => DEFLATE_RATIO,
            // A fax spends one bit on a row like the last.
            FAX => 65536,
            // An LZW code stands for at most 4096 bytes, and JPEG does no better.
            LZW | JPEG => 4096,
            other => bail!("its compression, {}, cannot be read; {CONVERT}", name(other)),
        };
        // TIFF has no predictor without a true compression. There libtiff ignores the tag, which
        // may be left over from a conversion, but some other writers mean it.
        let predictor = match (directory.number(Tag::Predictor)?.unwrap_or(1), compression, writer)
        {
            (2.., NONE | PACK_BITS, Writer::Libtiff) => 1,
            (2.., NONE | PACK_BITS, Writer::Unknown) => bail!(DOUBTFUL_PREDICTOR),
            (predictor, ..) => predictor,
        };
        ensure!(matches!(predictor, 1..=3), "its predictor {predictor} cannot be read; {CONVERT}");
        Ok(Self {
            compression,
            predictor,
            is_big_endian: directory.tiff.is_big_endian,
            is_low_bit_first: directory.number(Tag::FillOrder)? == Some(2),
            jpeg_tables: directory.bytes(Tag::JPEGTables)?,
            best_ratio,
        })
    }

    pub fn is_plain(&self) -> bool {
        self.compression == NONE
    }

    pub fn is_jpeg(&self) -> bool {
        self.compression == JPEG
    }

    /// A block's rows. Samples of whole bytes are in this machine's byte order.
    pub fn decode(&self, stored: &[u8], block: Block) -> Result<Vec<u8>> {
        if self.is_jpeg() {
            return self.decode_jpeg(stored, block);
        }
        ensure!(
            matches!((self.predictor, block.bits), (1, _) | (2, 8) | (_, 16 | 32 | 64)),
            "its predictor cannot be read with samples of {} bits; {CONVERT}",
            block.bits
        );
        ensure!(
            self.compression != FAX || block.samples * block.bits == 1,
            "{DAMAGED}: only pixels of one bit can be coded as a fax"
        );
        let mut file = self.header(block, stored.len())?;
        let start = file.len();
        file.extend(stored);
        if self.is_low_bit_first {
            file[start..].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        }
        ensure!(
            self.compression != LZW || !matches!(file[start..], [0, odd, ..] if odd % 2 == 1),
            "its compression, the LZW of before 1992, cannot be read; {CONVERT}"
        );
        let mut rows = zeros(&[block.bytes()])?;
        let mut decoder = Decoder::new(Cursor::new(file))?.with_limits(Limits::unlimited());
        decoder.read_image_bytes(&mut rows).map_err(|error| anyhow!("{DAMAGED}: {error}"))?;
        Ok(rows)
    }

    /// What makes a block into a TIFF of its own, with one grey strip. The `tiff` crate offers its
    /// codecs only for whole files, and inverts, drops or refuses the samples of many others.
    fn header(&self, block: Block, stored_len: usize) -> Result<Vec<u8>> {
        let (width, samples, bits) = match block.is_packed() && self.compression != FAX {
            true => (block.row_bytes(), 1, 8),
            false => (block.width, block.samples, block.bits),
        };
        const TAGS: usize = 10;
        let tags: [_; TAGS] = [
            (Tag::ImageWidth, width),
            (Tag::ImageLength, block.height),
            (Tag::BitsPerSample, bits),
            (Tag::Compression, self.compression as usize),
            (Tag::PhotometricInterpretation, 1),
            (Tag::StripOffsets, 14 + 12 * TAGS),
            (Tag::SamplesPerPixel, samples),
            (Tag::StripByteCounts, stored_len),
            (Tag::Predictor, self.predictor as usize),
            (Tag::SampleFormat, if self.predictor == 3 { 3 } else { 1 }),
        ];
        let short = if self.is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        let long = if self.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        let order = if self.is_big_endian { b"MM" } else { b"II" };
        let mut header = [order, &short(42)[..], &long(8), &short(TAGS as u16)].concat();
        for (tag, value) in tags {
            let value = u32::try_from(value).ok();
            let value = value.context("it has a strip of over 4 GiB; save it in smaller strips")?;
            header.extend([&short(tag.to_u16())[..], &short(4), &long(1), &long(value)].concat());
        }
        header.extend(long(0));
        Ok(header)
    }

    fn decode_jpeg(&self, stored: &[u8], block: Block) -> Result<Vec<u8>> {
        ensure!(block.bits == 8, "JPEG of {} bits cannot be read; {CONVERT}", block.bits);
        // Shared tables are a JPEG file of their own. Its end marker and the block's start go.
        let file = match (self.jpeg_tables, stored) {
            ([tables @ .., _, _], [_, _, rest @ ..]) => [tables, rest].concat(),
            _ => stored.to_vec(),
        };
        let ([height, width, samples], rows) = codecs::decode_jpeg(&file, |stored| stored)?;
        ensure!(
            (width, samples) == (block.width, block.samples) && height >= block.height,
            "{DAMAGED}: a JPEG inside it is not of the size that its header gives"
        );
        Ok(rows)
    }
}

fn name(compression: u64) -> String {
    let name = match compression {
        2 | 3 | 32771 => "Group 3 fax",
        6 => "the JPEG of before 1995",
        33003..=33005 | 34712 => "JPEG 2000",
        34887 => "LERC",
        34925 => "LZMA",
        34926 | 50000 => "Zstandard",
        34927 | 50001 => "WebP",
        50002 | 52546 => "JPEG XL",
        65000..=65002 => "electron events (EER)",
        _ => return format!("number {compression}"),
    };
    name.to_owned()
}
