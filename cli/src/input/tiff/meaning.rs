//! What the samples of a TIFF's pixels stand for.

use anyhow::{Result, bail, ensure};
use tiff::tags::Tag;

use super::directory::{BLACK_AND_WHITE, LUMA_WEIGHTS};
use super::page::{Format, Number, Page};
use super::{CONVERT, makers};
use crate::array::Values;

const WHITE_IS_ZERO: u64 = 0;
const BLACK_IS_ZERO: u64 = 1;
const RGB: u64 = 2;
const PALETTE: u64 = 3;
const INKS: u64 = 5;
const YCBCR: u64 = 6;
const INK_SET: Tag = Tag::Unknown(332);

#[derive(PartialEq)]
pub enum Meaning {
    /// Grey or RGB as it is stored, perhaps with alpha.
    Stored,
    /// Measurements that are not colours. Each is an image of its own.
    Bands,
    /// Grey of up to 8 bits in a picture, which is stretched to 8 with black at 0.
    Grey {
        is_inverted: bool,
    },
    Palette,
    Cmyk,
    YCbCr,
}

impl Meaning {
    pub fn new(page: &Page, is_measurement: bool) -> Result<Self> {
        let (directory, Format { samples, bits, number, .. }) = (page.directory, page.format);
        let photometric = directory.number(Tag::PhotometricInterpretation)?;
        // Zeiss marks any detectors as red, green and blue.
        let is_rgb = photometric == Some(RGB) && !makers::is_zeiss(directory);
        let has_alpha = match directory.numbers(Tag::ExtraSamples)?[..] {
            [1 | 2] => true,
            // Some libraries write RGBA without the tag.
            [] => is_rgb && samples == 4 && !page.has_planes(),
            _ => false,
        };
        let colours = samples - usize::from(has_alpha);
        let is_shallow = bits <= 8 && number == Number::Unsigned;
        let (is_picture, is_bytes) = (is_shallow && !is_measurement, is_shallow && bits == 8);
        Ok(match (photometric, colours) {
            (Some(WHITE_IS_ZERO), 1) if is_picture => Self::Grey { is_inverted: true },
            (Some(BLACK_IS_ZERO), 1) if is_picture && bits < 8 => Self::Grey { is_inverted: false },
            (Some(PALETTE), 1) if is_picture => Self::Palette,
            (_, 3) if is_rgb => Self::Stored,
            (Some(INKS), 4) if is_bytes && directory.number(INK_SET)? != Some(2) => Self::Cmyk,
            (Some(YCBCR), 3) => {
                let is_whole = directory.numbers(Tag::ChromaSubsampling)? == [1, 1];
                ensure!(
                    is_bytes && (is_whole || page.coding.is_jpeg() && !page.has_planes()),
                    "its colours are YCbCr that is subsampled or not of 8 bits; save it as RGB"
                );
                Self::YCbCr
            }
            (Some(8..=10), 2..) => bail!("its colours are L*a*b*; save it as RGB, or {CONVERT}"),
            (_, 1) => Self::Stored,
            _ => Self::Bands,
        })
    }

    /// How many channels a pixel of so many samples has in the picture.
    pub fn channels(&self, samples: usize) -> usize {
        match self {
            Self::Bands => 1,
            Self::Palette => samples + 2,
            Self::Cmyk => samples - 1,
            _ => samples,
        }
    }

    /// Turns the stored samples of `pages` into those of the picture.
    pub fn apply(&self, stored: Values, pages: &[&Page]) -> Result<Values> {
        let (Format { samples, bits, .. }, Values::U8(bytes)) = (pages[0].format, &stored) else {
            return Ok(stored);
        };
        let stretch = |level: u8| (u32::from(level) * 255 / ((1 << bits) - 1)) as u8;
        let mut shown = Vec::new();
        for (page, bytes) in pages.iter().zip(bytes.chunks(bytes.len() / pages.len())) {
            let palette = if *self == Self::Palette { palette(page)? } else { Vec::new() };
            let ycbcr = if *self == Self::YCbCr { YCbCr::of(page)? } else { YCbCr::JPEG };
            for pixel in bytes.chunks_exact(samples) {
                let alpha = match (self, pixel) {
                    (&Self::Grey { is_inverted }, &[level, ref alpha @ ..]) => {
                        shown.push(if is_inverted { !stretch(level) } else { stretch(level) });
                        alpha
                    }
                    (Self::Palette, &[index, ref alpha @ ..]) => {
                        let Some(colour) = palette.get(usize::from(index)) else {
                            bail!("the image is damaged: its palette is too short");
                        };
                        shown.extend(colour);
                        alpha
                    }
                    (Self::Cmyk, &[cyan, magenta, yellow, black, ref alpha @ ..]) => {
                        shown.extend([cyan, magenta, yellow].map(|ink| from_ink(ink, black)));
                        alpha
                    }
                    (Self::YCbCr, &[y, blue, red, ref alpha @ ..]) => {
                        shown.extend(ycbcr.to_rgb([y, blue, red]));
                        alpha
                    }
                    _ => return Ok(stored),
                };
                shown.extend(alpha.iter().map(|&level| stretch(level)));
            }
        }
        Ok(shown.into())
    }

    /// What to tell a user who may have meant the samples otherwise.
    pub fn warning(&self, page: &Page) -> Result<Option<&'static str>> {
        let photometric = page.directory.number(Tag::PhotometricInterpretation)?;
        Ok(Some(match (self, photometric) {
            (Self::Grey { is_inverted: true }, _) if page.format.bits > 1 => {
                "it marks 0 as white, so its levels are inverted"
            }
            (Self::Palette, _) => "it is read as the colours of its palette, not as the indices",
            (Self::Stored, Some(PALETTE)) => "its stored values are read, without its palette",
            (Self::Bands, Some(RGB | INKS)) => "its channels are read as bands, not as colours",
            _ => return Ok(None),
        }))
    }
}

/// A palette lists all its reds, then its greens, then its blues, in 16 bits. Some writers use 8.
fn palette(page: &Page) -> Result<Vec<[u8; 3]>> {
    let levels = page.directory.numbers(Tag::ColorMap)?;
    let (len, shift) = (levels.len() / 3, if levels.iter().any(|&l| l > 255) { 8 } else { 0 });
    Ok((0..len).map(|i| [0, 1, 2].map(|c| (levels[c * len + i] >> shift) as u8)).collect())
}

fn from_ink(ink: u8, black: u8) -> u8 {
    ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8
}

/// How a page codes its brightness and its differences of colour.
struct YCbCr {
    /// Of red, green and blue in the brightness.
    weights: [f32; 3],
    /// The codes of zero and of the top, for each of the three. Video keeps a margin in them.
    ranges: [f32; 6],
}

impl YCbCr {
    const JPEG: Self =
        Self { weights: [0.299, 0.587, 0.114], ranges: [0.0, 255.0, 128.0, 255.0, 128.0, 255.0] };

    fn of(page: &Page) -> Result<Self> {
        if page.coding.is_jpeg() {
            return Ok(Self::JPEG);
        }
        let weights = page.directory.fractions(LUMA_WEIGHTS)?.unwrap_or(Self::JPEG.weights);
        let ranges = page.directory.fractions(BLACK_AND_WHITE)?.unwrap_or(Self::JPEG.ranges);
        Ok(Self { weights, ranges })
    }

    fn to_rgb(&self, pixel: [u8; 3]) -> [u8; 3] {
        let [y, blue, red] = [(0, 255.0), (1, 127.0), (2, 127.0)].map(|(at, full)| {
            let (zero, top) = (self.ranges[2 * at], self.ranges[2 * at + 1]);
            (f32::from(pixel[at]) - zero) * full / (top - zero)
        });
        let [of_red, of_green, of_blue] = self.weights;
        let (red, blue) = (y + red * (2.0 - 2.0 * of_red), y + blue * (2.0 - 2.0 * of_blue));
        let green = (y - of_red * red - of_blue * blue) / of_green;
        [red, green, blue].map(|level| level.round() as u8)
    }
}
