//! WAV recordings.
//!
//! The chunks are walked here because `hound` misses the pad after a chunk of odd length, refuses
//! f64 and RF64, and takes the wrong bytes of a 24-bit sample stored in 32.

use anyhow::{Context, Result, bail, ensure};

use super::{ensure_present, field};
use crate::array::{Array, Values};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;

/// What a program that writes to a pipe, and RF64, put in place of the length of the samples.
const UNKNOWN_LENGTH: u32 = u32::MAX;

pub struct Recording {
    /// Channels x samples, with full scale at ±1, in a float type that holds them exactly.
    pub samples: Array,
    /// Whether the file itself held f64.
    pub is_double: bool,
    /// In hertz, unless the header leaves it at 0.
    pub sample_rate: Option<f64>,
}

impl Recording {
    pub fn channels(&self) -> usize {
        self.samples.shape[0]
    }
}

pub fn read(file: &[u8]) -> Result<Recording> {
    ensure!(
        matches!(&field(file, 0)?, b"RIFF" | b"RF64"),
        "it is a big-endian or unknown kind of WAV file; save it as ordinary PCM"
    );
    let (format, data) = find_chunks(&file[12..])?;
    let format = Format::parse(format)?;
    let frame_bytes = format.channels * format.sample_bytes;
    ensure!(
        data.len().is_multiple_of(frame_bytes),
        "the file is truncated: its samples end inside a frame of {frame_bytes} bytes"
    );
    let frames = Array::new([data.len() / frame_bytes, format.channels], format.decode(data)?);
    Ok(Recording {
        samples: frames.transposed(),
        is_double: format.sample_bytes == 8,
        sample_rate: (format.sample_rate > 0).then_some(format.sample_rate.into()),
    })
}

/// The bodies of the format chunk and of the data chunk.
fn find_chunks(mut rest: &[u8]) -> Result<(&[u8], &[u8])> {
    let (mut format, mut data, mut long_data_len) = (None, None, None);
    loop {
        if let (Some(format), Some(data)) = (format, data) {
            return Ok((format, data));
        }
        let missing = if format.is_none() { "format" } else { "samples" };
        ensure!(rest.len() >= 8, "the file is truncated: it ends before its {missing}");
        let (id, len) = (field(rest, 0)?, u32::from_le_bytes(field(rest, 4)?));
        rest = &rest[8..];
        let (what, len) = match (&id, len) {
            (b"data", UNKNOWN_LENGTH) => ("samples", long_data_len.unwrap_or(rest.len() as u64)),
            // A recorder that is cut off never goes back to fill the length in.
            (b"data", 0) if !starts_with_chunk(rest) => ("samples", rest.len() as u64),
            (b"data", _) => ("samples", u64::from(len)),
            _ => ("metadata", u64::from(len)),
        };
        ensure_present(what, len, rest.len() as u64)?;
        let body = &rest[..len as usize];
        match &id {
            b"fmt " => format = Some(body),
            b"data" => data = Some(body),
            b"ds64" => long_data_len = Some(u64::from_le_bytes(field(body, 8)?)),
            _ => {}
        }
        rest = &rest[body.len()..];
        // A chunk of odd length is followed by a zero, which some writers leave out.
        if len % 2 == 1 {
            rest = rest.strip_prefix(&[0]).unwrap_or(rest);
        }
    }
}

fn starts_with_chunk(bytes: &[u8]) -> bool {
    let is_name = |id: [u8; 4]| id.iter().all(|byte| (b' '..=b'~').contains(byte));
    let fits = |len| u32::from_le_bytes(len) as usize <= bytes.len();
    field(bytes, 0).is_ok_and(is_name) && field(bytes, 4).is_ok_and(fits)
}

struct Format {
    encoding: u16,
    channels: usize,
    sample_rate: u32,
    /// Samples of fewer bits fill these bytes from the top, so their own depth does not matter.
    sample_bytes: usize,
}

impl Format {
    fn parse(chunk: &[u8]) -> Result<Self> {
        let word = |offset| {
            field(chunk, offset)
                .map(u16::from_le_bytes)
                .ok()
                .context("its format chunk is too short")
        };
        let encoding = match word(0)? {
            EXTENSIBLE => word(24)?,
            encoding => encoding,
        };
        ensure!(
            [INTEGER, FLOAT].contains(&encoding),
            "its samples are compressed (WAV format {encoding:#06x}); save it as PCM or float"
        );
        let [channels, frame_bytes, bits] = [word(2)?, word(12)?, word(14)?].map(usize::from);
        ensure!(channels > 0, "its header says that it has no channels");
        let sample_bytes = frame_bytes / channels;
        ensure!(
            frame_bytes.is_multiple_of(channels) && (1..=8 * sample_bytes).contains(&bits),
            "its header is damaged: {channels} x {bits} bits do not make a frame of {frame_bytes} bytes"
        );
        Ok(Self {
            encoding,
            channels,
            sample_rate: u32::from_le_bytes(field(chunk, 4)?),
            sample_bytes,
        })
    }

    fn decode(&self, data: &[u8]) -> Result<Values> {
        fn each<const N: usize, T>(data: &[u8], decode: impl Fn([u8; N]) -> T) -> Vec<T> {
            data.as_chunks().0.iter().copied().map(decode).collect()
        }
        let fraction = |bytes| f64::from(i32::from_le_bytes(bytes)) / -f64::from(i32::MIN);
        Ok(match (self.encoding, self.sample_bytes) {
            // Only 8-bit samples are unsigned.
            (INTEGER, 1) => each(data, |[a]| fraction([0, 0, 0, a ^ 0x80]) as f32).into(),
            (INTEGER, 2) => each(data, |[a, b]| fraction([0, 0, a, b]) as f32).into(),
            (INTEGER, 3) => each(data, |[a, b, c]| fraction([0, a, b, c]) as f32).into(),
            (INTEGER, 4) => each(data, fraction).into(),
            (FLOAT, 4) => each(data, f32::from_le_bytes).into(),
            (FLOAT, 8) => each(data, f64::from_le_bytes).into(),
            (_, bytes) => bail!(
                "its samples have {} bits; save it as integers of 8 to 32, or floats of 32 or 64",
                8 * bytes
            ),
        })
    }
}
