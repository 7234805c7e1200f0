//! TIFF images and stacks of them.
//!
//! This calls the `tiff` crate itself: `image` refuses palettes, grey with alpha, and the signed and
//! floating-point samples of scientific cameras, and reads only the first page.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tiff::decoder::{ChunkType, DecodingResult, Limits, ifd};
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Tag};
use tiff::{ColorType, TiffError};

use super::codecs::DEFLATE_RATIO;
use super::picture::{Picture, ensure_possible};
use super::{ensure_present, field};
use crate::array::{Array, Values};

type Decoder = tiff::decoder::Decoder<Cursor<Vec<u8>>>;

pub fn read(file: Vec<u8>) -> Result<Picture> {
    read_stack(file).map_err(|error| match error.downcast() {
        Ok(TiffError::UnsupportedError(what)) => {
            anyhow!("this kind of TIFF cannot be read: {what}")
        }
        Ok(damage) => anyhow!("the image is damaged or truncated: {damage}"),
        Err(other) => other,
    })
}

fn read_stack(file: Vec<u8>) -> Result<Picture> {
    // These bound what a tag may claim. Each of its values takes at least a byte of the file.
    let mut limits = Limits::default();
    limits.decoding_buffer_size = file.len().saturating_mul(size_of::<ifd::Value>());
    limits.intermediate_buffer_size = file.len();
    let mut decoder = Decoder::new(Cursor::new(file))?.with_limits(limits);

    let (mut stack, mut pages, mut index) = (read_page(&mut decoder, 0)?, 1, 0);
    while decoder.more_images() {
        decoder.next_image()?;
        index += 1;
        // Bits 0 and 2 mark thumbnails and masks.
        if decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType)?.unwrap_or(0) & 0b101 != 0 {
            continue;
        }
        let page = read_page(&mut decoder, index)?;
        pages += 1;
        let is_alike = (&page.shape, page.channels) == (&stack.shape, stack.channels);
        stack.samples =
            stack.samples.join(page.samples).filter(|_| is_alike).with_context(|| {
                format!("page {pages} differs from the first in size or type; save the pages apart")
            })?;
    }
    if pages > 1 {
        stack.shape.insert(0, pages);
    }
    Ok(stack)
}

fn read_page(decoder: &mut Decoder, index: usize) -> Result<Picture> {
    let palette = take_palette(decoder, index)?;
    let (width, height) = decoder.dimensions()?;
    let colour = decoder.colortype()?;
    let (bits, channels) = (colour.bit_depth(), usize::from(colour.num_samples()));
    ensure_pixels_present(decoder, u64::from(bits) * channels as u64)?;
    ensure!(
        matches!(bits, 8 | 16 | 32 | 64) || (matches!(bits, 1 | 2 | 4) && channels == 1),
        "its samples have {bits} bits; save it with 8 or 16"
    );

    let mut samples = read_interleaved(decoder, channels)?;
    if let (Values::U8(rows), 1..8) = (&samples, bits) {
        // Grey levels are stretched to 8 bits, and indices into a palette are not.
        let scale = if palette.is_some() { 1 } else { u8::MAX / ((1 << bits) - 1) };
        samples = unpack(rows, width as usize, bits, scale).into();
    }

    let (channels, samples) = match (colour, palette, samples) {
        (ColorType::Gray(_), Some(palette), Values::U8(indices)) => {
            (3, look_up(&indices, &palette)?)
        }
        (_, Some(_), _) => bail!("its palette has over 8 bits or an alpha channel; save it as RGB"),
        (ColorType::CMYK(8), _, Values::U8(inks)) => (3, to_rgb(&inks, from_cmyk)),
        (ColorType::YCbCr(8), _, Values::U8(colours)) => (3, to_rgb(&colours, from_ycbcr)),
        (
            ColorType::Gray(_) | ColorType::GrayA(_) | ColorType::RGB(_) | ColorType::RGBA(_),
            _,
            all,
        )
        | (ColorType::Multiband { num_samples: 2, .. }, _, all) => (channels, all),
        _ => bail!("its pixels are {colour:?}; save it as grey or RGB, or as .npy"),
    };
    Ok(Picture::new(width, height, channels, samples))
}

fn read_interleaved(decoder: &mut Decoder, channels: usize) -> Result<Values> {
    let ((width, height), layout) = (decoder.dimensions()?, decoder.image_buffer_layout()?);
    if layout.planes > 1 {
        // `tiff` overruns a plane whose last row of tiles is not full.
        let has_short_tiles = decoder.get_chunk_type() == ChunkType::Tile
            && !height.is_multiple_of(decoder.chunk_dimensions().1);
        ensure!(
            layout.planes == channels && !has_short_tiles,
            "its colours are in planes that cannot be read; save it with interleaved channels"
        );
    }
    let mut decoded = DecodingResult::U8(Vec::new());
    decoded.resize_to(&layout, &Limits::unlimited())?;
    decoder.read_image_bytes(decoded.as_buffer(0).as_bytes_mut())?;
    let samples = into_values(decoded);
    Ok(match layout.planes {
        1 => samples,
        planes => {
            Array::new([planes, width as usize * height as usize], samples).transposed().values
        }
    })
}

fn ensure_pixels_present(decoder: &mut Decoder, bits_per_pixel: u64) -> Result<()> {
    let (offsets, lengths) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let (offsets, lengths) = (decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(lengths)?);
    let file_len = decoder.inner().get_ref().len() as u64;
    for (&offset, &len) in offsets.iter().zip(&lengths) {
        ensure_present("pixels", len, file_len.saturating_sub(offset))?;
    }
    let compression =
        decoder.find_tag_unsigned(Tag::Compression)?.map(CompressionMethod::from_u16_exhaustive);
    let best_ratio = match compression.unwrap_or(CompressionMethod::None) {
        CompressionMethod::None => 1,
        CompressionMethod::PackBits => 64,
        CompressionMethod::Deflate | CompressionMethod::OldDeflate => DEFLATE_RATIO,
        // A fax spends one bit on a row like the last.
        CompressionMethod::Fax4 => 65536,
        // An LZW code stands for at most 4096 bytes, and JPEG does no better.
        _ => 4096,
    };
    ensure_possible(decoder.dimensions()?, bits_per_pixel, lengths.iter().sum(), best_ratio)
}

/// Returns a page's palette, and relabels the page as grey: only then does `tiff` give its indices.
fn take_palette(decoder: &mut Decoder, index: usize) -> Result<Option<Vec<u16>>> {
    let (tag, palette) = (Tag::PhotometricInterpretation, PhotometricInterpretation::RGBPalette);
    if decoder.find_tag_unsigned(tag)? != Some(palette.to_u16()) {
        return Ok(None);
    }
    let colours = decoder.get_tag_u16_vec(Tag::ColorMap)?;
    let directory = decoder.ifd_pointer().context("the image has no pages")?.0 as usize;
    let file = decoder.inner().get_mut();
    let magic: [u8; 4] = field(file, 0)?;
    let encode = if magic[0] == b'I' { u16::to_le_bytes } else { u16::to_be_bytes };
    // A directory is a count, then entries of a tag, a type, a count and a value. BigTIFF's are wider.
    let (first, entry_len, value) = if magic.contains(&43) { (8, 20, 12) } else { (2, 12, 8) };
    let entry = file[directory + first..]
        .chunks_exact_mut(entry_len)
        .find(|entry| entry[..2] == encode(tag.to_u16()))
        .context("the image's directory is damaged")?;
    entry[value..][..2].copy_from_slice(&encode(PhotometricInterpretation::BlackIsZero.to_u16()));
    decoder.seek_to_image(index)?;
    Ok(Some(colours))
}

fn into_values(decoded: DecodingResult) -> Values {
    match decoded {
        DecodingResult::U8(samples) => samples.into(),
        DecodingResult::I8(samples) => samples.into(),
        DecodingResult::U16(samples) => samples.into(),
        DecodingResult::I16(samples) => samples.into(),
        DecodingResult::U32(samples) => samples.into(),
        DecodingResult::I32(samples) => samples.into(),
        DecodingResult::U64(samples) => samples.into(),
        DecodingResult::I64(samples) => samples.into(),
        DecodingResult::F16(samples) => Vec::from_iter(samples.into_iter().map(f32::from)).into(),
        DecodingResult::F32(samples) => samples.into(),
        DecodingResult::F64(samples) => samples.into(),
    }
}

/// A byte for each sample of 1, 2 or 4 bits. Every row starts on a byte.
fn unpack(rows: &[u8], width: usize, bits: u8, scale: u8) -> Vec<u8> {
    let bits = usize::from(bits);
    let sample = move |row: &[u8], x: usize| (row[x * bits / 8] << (x * bits % 8)) >> (8 - bits);
    let rows = rows.chunks_exact((width * bits).div_ceil(8));
    rows.flat_map(|row| (0..width).map(move |x| sample(row, x) * scale)).collect()
}

/// A palette lists all its reds, then its greens, then its blues, in 16 bits.
fn look_up(indices: &[u8], palette: &[u16]) -> Result<Values> {
    let len = palette.len() / 3;
    ensure!(indices.iter().all(|&i| usize::from(i) < len), "its palette is too short");
    let colour = |[i]: [u8; 1]| [0, 1, 2].map(|c| (palette[c * len + usize::from(i)] >> 8) as u8);
    Ok(to_rgb(indices, colour))
}

fn to_rgb<const N: usize>(samples: &[u8], convert: impl Fn([u8; N]) -> [u8; 3]) -> Values {
    Vec::from_iter(samples.as_chunks().0.iter().copied().flat_map(convert)).into()
}

fn from_cmyk([cyan, magenta, yellow, black]: [u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8)
}

fn from_ycbcr(pixel: [u8; 3]) -> [u8; 3] {
    let [y, blue, red] = pixel.map(f32::from);
    let (blue, red) = (blue - 128.0, red - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|d| (y + d).round() as u8)
}
