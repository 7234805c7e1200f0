//! Reading arrays, images and recordings. A file's first bytes say which it is, not its name.

mod codecs;
mod npy;
mod picture;
mod tiff;
mod wav;

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::array::Array;
use crate::progress;
pub use picture::Picture;
pub use wav::Recording;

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
    /// Whether the file held f64 or complex128, and so is computed in f64.
    pub is_double: bool,
    /// A recording's, in hertz.
    pub sample_rate: Option<f64>,
}

impl Input {
    pub fn read(path: &Path) -> Result<Self> {
        progress::spin("reading", || open(path))
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// An array as it is, an image's brightness, or a recording as channels x samples.
    pub fn into_signal(self) -> Signal {
        let sample_rate = match &self {
            Self::Recording(recording) => recording.sample_rate,
            _ => None,
        };
        let (array, default_rank, is_double) = match self {
            Self::Array(array) => (array, 1, None),
            Self::Picture(picture) => (picture.brightness(), 2, None),
            Self::Recording(recording) => (recording.samples, 1, Some(recording.is_double)),
        };
        let is_double = is_double.unwrap_or(array.values.is_double());
        Signal { array, default_rank, is_double, sample_rate }
    }
}

/// What a plot's title calls a file.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn open(path: &Path) -> Result<Input> {
    ensure!(!path.is_dir(), "it is a folder");
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() {
        return decode(file, metadata.len());
    }
    // A pipe cannot say how long it is, and every header is checked against that length.
    let bytes = read_all(&mut file)?;
    let len = bytes.len() as u64;
    decode(Cursor::new(bytes), len)
}

fn decode(mut file: impl Read + Seek, len: u64) -> Result<Input> {
    let magic = read_all(file.by_ref().take(12))?;
    file.rewind()?;
    Ok(match magic[..] {
        [] => bail!("the file is empty"),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Input::Array(npy::read(file, len)?),
        [0x89, b'P', b'N', b'G', ..] => Input::Picture(codecs::read_png(&read_all(file)?)?),
        [0xff, 0xd8, 0xff, ..] => Input::Picture(codecs::read_jpeg(&read_all(file)?)?),
        [b'B', b'M', ..] => Input::Picture(codecs::read_bmp(&read_all(file)?)?),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => {
            Input::Picture(tiff::read(read_all(file)?)?)
        }
        [b'R', _, _, _, _, _, _, _, b'W', b'A', b'V', b'E'] => {
            Input::Recording(wav::read(&read_all(file)?)?)
        }
        [b'P', b'K', 3, 4, ..] => {
            bail!("it is a zip archive, such as .npz; save one array with numpy.save")
        }
        _ if len < 12 => bail!("the file is truncated: it holds only {len} bytes"),
        _ => bail!("it is not a .npy, PNG, JPEG, TIFF, BMP or WAV file"),
    })
}

fn read_all(mut source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes)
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
