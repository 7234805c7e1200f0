//! Reading arrays, images and recordings. A file's first bytes say which it is, not its name.

mod codecs;
mod flac;
#[cfg(test)]
mod fuzz;
mod npy;
mod options;
mod pcm;
mod picture;
mod recording;
mod source;
mod tiff;
mod wav;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::array::{Array, Precision};
use crate::{output, progress};
pub use options::InputFile;
use options::Raw;
use pcm::Pcm;
pub use picture::Picture;
pub use recording::{Blocks, Recording};
use source::Source;

/// What a reader left out or had to choose. They are printed once the file has been read.
type Warnings = Vec<String>;

/// What a file holds.
pub enum Input {
    Array(Array),
    Picture(Picture),
    Recording(Recording),
}

/// The numbers that a transform works on.
pub struct Signal {
    pub array: Array,
    /// How many of the last axes are transformed unless the user names others.
    pub default_rank: usize,
    pub precision: Precision,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_as(path, None)
    }

    fn read_as(path: &Path, raw: Option<Raw>) -> Result<Self> {
        let mut warnings = Warnings::new();
        let mut input = progress::spin("reading", || open(path, raw, &mut warnings))
            .with_context(|| format!("cannot read {}", path.display()))?;
        warnings.iter().for_each(|text| output::warn(&format!("{}: {text}", path.display())));
        if let Self::Recording(recording) = &mut input {
            recording.path = path.to_owned();
        }
        Ok(input)
    }

    /// An array as it is, an image's brightness, or a recording as channels x samples.
    pub fn into_signal(self) -> Result<Signal> {
        let (array, default_rank) = match self {
            Self::Array(array) => (array, 1),
            Self::Picture(picture) => {
                picture.warn_of_lost_channels();
                (picture.brightness(), 2)
            }
            Self::Recording(recording) => (progress::spin("reading", || recording.whole())?, 1),
        };
        Ok(Signal { precision: array.values.precision(), array, default_rank })
    }
}

/// What a plot's title calls a file.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn open(path: &Path, raw: Option<Raw>, warnings: &mut Warnings) -> Result<Input> {
    let source = Source::open(path)?;
    ensure!(source.len > 0, "the file is empty");
    let magic = source.bytes(0, 12)?;
    let is_npy = magic.starts_with(b"\x93NUMPY");
    let is_wav = matches!(
        magic.split_at_checked(4),
        Some((b"RIFF" | b"RIFX" | b"RF64" | b"BW64", [_, _, _, _, b'W', b'A', b'V', b'E']))
    );
    // Raw samples can start with any bytes, but hardly with one of these two long signatures.
    if let Some(raw) = raw.or(Raw::from_extension(path).filter(|_| !is_npy && !is_wav)) {
        let (place, encoding) = (0..source.len, raw.encoding());
        let pcm = Pcm { source, place, channels: 2, encoding, is_big_endian: false };
        let mut recording = pcm.into_recording(0, warnings);
        recording.is_iq = true;
        return Ok(Input::Recording(recording));
    }
    let after_tag = id3_tag_len(&magic);
    Ok(match magic[..] {
        _ if is_npy => {
            Input::Array(npy::read(source.reader(0, 0)?.into_inner(), source.len, warnings)?)
        }
        _ if is_wav => Input::Recording(wav::read(source, warnings)?),
        _ if source.bytes(after_tag, 4)? == b"fLaC" => {
            Input::Recording(flac::read(source, after_tag, warnings)?)
        }
        [0x89, b'P', b'N', b'G', ..] => Input::Picture(codecs::read_png(&source.all()?, warnings)?),
        [0xff, 0xd8, 0xff, ..] => Input::Picture(codecs::read_jpeg(&source.all()?, warnings)?),
        [b'B', b'M', ..] => Input::Picture(codecs::read_bmp(&source.all()?, warnings)?),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => {
            Input::Picture(tiff::read(&source.all()?, warnings)?)
        }
        _ => bail!(refusal(&magic)),
    })
}

/// The bytes of the tag that music programs put before a stream. Its length has 7 bits in a byte.
fn id3_tag_len(start: &[u8]) -> u64 {
    match start.strip_prefix(b"ID3").and_then(|header| header.get(3..7)) {
        Some(len) => 10 + len.iter().fold(0, |len, &byte| len << 7 | u64::from(byte)),
        None => 0,
    }
}

/// Why a file that starts with `magic` is not read, and what to do about it.
fn refusal(magic: &[u8]) -> String {
    const UNKNOWN: &str = "not a .npy, PNG, JPEG, TIFF, BMP or WAV file, nor FLAC";
    const SOUND: &str = "convert it with `ffmpeg -i FILE -c:a pcm_f32le NEW.wav`";
    const PICTURE: &str = "save it as PNG or TIFF";
    const ARRAY: &str = "save one array with numpy.save";
    let known: [(usize, &[u8], &str, &str); 15] = [
        (0, b"PK\x03\x04", "a zip archive, such as .npz", ARRAY),
        (0, b"\x89HDF", "an HDF5 file", ARRAY),
        (0, b"MATLAB", "a MATLAB file", ARRAY),
        (0, b"SIMPLE  =", "a FITS file", ARRAY),
        (0, b"\x1f\x8b", "compressed with gzip", "unpack it with gunzip"),
        (0, b"GIF8", "a GIF image", PICTURE),
        (8, b"WEBP", "a WebP image", PICTURE),
        (8, b"AIF", "an AIFF recording", SOUND),
        (0, b"riff", "a Wave64 recording", SOUND),
        (0, b"caff", "a CAF recording", SOUND),
        (0, b".snd", "an AU recording", SOUND),
        (0, b"OggS", "an Ogg recording", SOUND),
        (0, b"ID3", "an MP3 recording", SOUND),
        (0, b"\xff\xfb", "an MP3 recording", SOUND),
        (4, b"ftypM4A", "an MP4 recording", SOUND),
    ];
    let is_at =
        |offset, sign| magic.get(offset..).is_some_and(|rest: &[u8]| rest.starts_with(sign));
    let is_text = magic.iter().all(|byte| b"0123456789+-.,;eE \t\r\n".contains(byte));
    match known.into_iter().find(|&(offset, sign, ..)| is_at(offset, sign)) {
        Some((_, _, what, advice)) => format!("it is {what}; {advice}"),
        None if magic.len() < 12 && !is_text => {
            format!("the file is truncated: it holds only {} bytes", magic.len())
        }
        None if is_text => format!(
            "it is text, and {UNKNOWN}; in Python, convert it with numpy.save(NEW, numpy.loadtxt(FILE))"
        ),
        None => format!(
            "it is {UNKNOWN}. If it is an image, {PICTURE}; if a recording, {SOUND}; \
             for I/Q samples with no header, give --raw"
        ),
    }
}

/// Refuses a header that asks for more bytes than are there, before anything is allocated for it.
fn ensure_present(what: &str, claimed: u64, present: u64) -> Result<()> {
    ensure!(
        claimed <= present,
        "the file is truncated: its header claims {claimed} bytes of {what}, but it holds {present}"
    );
    Ok(())
}

/// The `N` bytes at `offset` in a header.
fn field<const N: usize>(bytes: &[u8], offset: usize) -> Result<[u8; N]> {
    let field = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    field.copied().context("the file is truncated: it ends inside its header")
}
