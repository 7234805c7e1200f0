//! PNG, BMP and JPEG images. Each header is checked against the file before it is decoded.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, bail};
use bytemuck::Pod;
use image::ImageDecoder;
use image::codecs::{bmp::BmpDecoder, png::PngDecoder};
use zune_jpeg::JpegDecoder;
use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

use super::picture::{Picture, ensure_possible};
use super::{Warnings, ensure_present, field};
use crate::array::zeros;

/// Deflate spends at least 2 bits on 258 bytes.
pub const DEFLATE_RATIO: u64 = 1032;
/// BMP's run-length coding spends 2 bytes on at most 255 pixels.
const RUN_LENGTH_RATIO: u64 = 128;
/// JPEG spends at least a bit on each block of 64 pixels.
const JPEG_RATIO: u64 = 512;

pub const DAMAGED: &str = "the image is damaged or truncated";

/// Masks of labels are saved so, and so are measurements with a display table.
const PALETTE: &str = "it is read as the colours of its palette, not as the indices; save those as a grey image or a .npy file";

pub fn read_png(file: &[u8], warnings: &mut Warnings) -> Result<Picture> {
    let number = |offset| field(file, offset).map(u32::from_be_bytes);
    let [colour_type] = field(file, 25)?;
    let channels = match colour_type {
        2 => 3,
        4 => 2,
        6 => 4,
        _ => 1,
    };
    let [depth] = field(file, 24)?;
    let size = (number(16)?, number(20)?);
    ensure_possible(size, channels * u64::from(depth), png_pixel_bytes(file)?, DEFLATE_RATIO)?;
    let decoder = PngDecoder::new(Cursor::new(file)).context(DAMAGED)?;
    if decoder.is_apng()? {
        warnings.push("only its first frame is read; save all as the pages of a TIFF".to_owned());
    }
    if colour_type == 3 && depth > 1 {
        warnings.push(PALETTE.to_owned());
    }
    decode(decoder)
}

/// The compressed size of the pixels, from a walk over the chunks that hold them.
fn png_pixel_bytes(file: &[u8]) -> Result<u64> {
    let (mut rest, mut total) = (&file[8..], 0);
    while let (Ok(len), Ok(id)) = (field(rest, 0), field(rest, 4)) {
        // Besides its body, a chunk has a length, a name and a checksum.
        let len = u64::from(u32::from_be_bytes(len)) + 12;
        let is_pixels = &id == b"IDAT";
        if total > 0 && !is_pixels {
            break;
        }
        ensure_present(if is_pixels { "pixels" } else { "metadata" }, len, rest.len() as u64)?;
        total += if is_pixels { len } else { 0 };
        rest = &rest[len as usize..];
    }
    Ok(total)
}

pub fn read_bmp(file: &[u8], warnings: &mut Warnings) -> Result<Picture> {
    let number = |offset| field(file, offset).map(u32::from_le_bytes);
    let depth = |offset| field(file, offset).map(|bytes| u64::from(u16::from_le_bytes(bytes)));
    let is_os2 = number(14)? == 12;
    let (bits, ratio) = match if is_os2 { 0 } else { number(30)? } {
        1 | 2 => (8, RUN_LENGTH_RATIO),
        _ => (depth(if is_os2 { 24 } else { 28 })?, 1),
    };
    let stored = (file.len() as u64).saturating_sub(u64::from(number(10)?));
    let decoder = BmpDecoder::new(Cursor::new(file)).context(DAMAGED)?;
    ensure_possible(decoder.dimensions(), bits, stored, ratio)?;
    // A grey BMP has a palette too.
    let is_own_level = |(index, colour): (usize, &[u8; 3])| colour.map(usize::from) == [index; 3];
    if bits > 1
        && decoder.get_palette().is_some_and(|all| !all.iter().enumerate().all(is_own_level))
    {
        warnings.push(PALETTE.to_owned());
    }
    decode(decoder)
}

fn decode(decoder: impl ImageDecoder) -> Result<Picture> {
    fn samples<T: Pod>(decoder: impl ImageDecoder, shape: &[usize]) -> Result<Vec<T>> {
        let mut samples = zeros(shape)?;
        decoder.read_image(bytemuck::cast_slice_mut(&mut samples)).context(DAMAGED)?;
        Ok(samples)
    }
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    let channels = usize::from(colour.channel_count());
    let shape = [height as usize, width as usize, channels];
    Ok(match colour.bytes_per_pixel() / colour.channel_count() {
        1 => Picture::new(width, height, channels, samples::<u8>(decoder, &shape)?),
        2 => Picture::new(width, height, channels, samples::<u16>(decoder, &shape)?),
        _ => bail!("its pixels are {colour:?}, which cannot be read"),
    })
}

pub fn read_jpeg(file: &[u8], warnings: &mut Warnings) -> Result<Picture> {
    // The segment that lists the pictures: its marker, its length and its name.
    if file.windows(8).any(|bytes| matches!(bytes, [0xff, 0xe2, _, _, b'M', b'P', b'F', 0])) {
        warnings.push(
            "only the first of its pictures is read, not a preview or a second view".to_owned(),
        );
    }
    let shown = |stored| if stored == ColorSpace::Luma { stored } else { ColorSpace::RGB };
    let ([height, width, channels], samples) = decode_jpeg(file, shown)?;
    Ok(Picture::new(width as u32, height as u32, channels, samples))
}

/// Height x width x channels, in the colours that `choose` gives for those of the file.
///
/// Calls the decoder itself, because through `image` it fills a truncated picture with grey.
pub fn decode_jpeg(
    file: &[u8],
    choose: fn(ColorSpace) -> ColorSpace,
) -> Result<([usize; 3], Vec<u8>)> {
    let damaged = |error: DecodeErrors| match error {
        DecodeErrors::Unsupported(_) => {
            anyhow!("this kind of JPEG cannot be read ({error}); save it as PNG")
        }
        _ => anyhow!("{DAMAGED}: {error}"),
    };
    // Cameras leave stray bytes between headers, so only the pixels are held to the letter.
    let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder =
        JpegDecoder::new_with_options(ZCursor::new(file), options.set_strict_mode(false));
    decoder.decode_headers().map_err(damaged)?;
    let info = decoder.info().context(DAMAGED)?;
    ensure_possible((info.width.into(), info.height.into()), 8, file.len() as u64, JPEG_RATIO)?;

    let stored = decoder.input_colorspace().context(DAMAGED)?;
    let colour = choose(if info.components == 1 { ColorSpace::Luma } else { stored });
    decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colour));
    let shape = [info.height.into(), info.width.into(), colour.num_components()];
    let mut samples = zeros::<u8>(&shape)?;
    decoder.decode_into(&mut samples).map_err(damaged)?;
    Ok((shape, samples))
}
