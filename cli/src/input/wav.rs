//! WAV recordings.
//!
//! The chunks are walked here because `symphonia` and `hound` refuse RF64 and trust the length of
//! the samples, which is wrong in any file that was piped, cut off or taken past 4 GiB.

use std::ops::Range;

use anyhow::{Context, Result, anyhow, bail, ensure};
use symphonia::core::codecs::audio::well_known::{CODEC_ID_PCM_ALAW, CODEC_ID_PCM_MULAW};

use super::pcm::{Encoding, Pcm};
use super::recording::Recording;
use super::source::Source;
use super::{Warnings, ensure_present, field};

const INTEGER: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xfffe;

/// What RF64, and the most careful programs that write to a pipe, give as the length of the samples.
const UNKNOWN_LENGTH: u64 = 0xffff_ffff;
/// Others give some length from here up.
const LEAST_PLACEHOLDER: u64 = 1_000_000_000;
/// How far from the end of such a file its metadata is looked for.
const TRAILER_BYTES: u64 = 1 << 16;

const CONVERT: &str = "convert it with `ffmpeg -i FILE -c:a pcm_f32le NEW.wav`";

pub fn read(source: Source, warnings: &mut Warnings) -> Result<Recording> {
    let is_big_endian = source.bytes(0, 4)? == b"RIFX";
    let riff = Riff { source: &source, is_big_endian };
    let (format, mut place) = riff.find_chunks(warnings)?;
    let Format { encoding, channels, sample_rate, has_loose_byte } =
        Format::parse(&format, is_big_endian)?;
    if channels * encoding.bytes() == 1 && riff.may_end_in_padding(&place)? {
        warnings.push("its last byte is zero, and is taken as padding, not as a sample".to_owned());
        place.end -= 1;
    }
    let mut pcm = Pcm { source, place, channels, encoding, is_big_endian };
    if has_loose_byte {
        pcm.encoding = find_loose_byte(&pcm)?;
    }
    Ok(pcm.into_recording(sample_rate, warnings))
}

/// Samples of 24 bits in 32 should leave the low byte empty, but ALSA's leave the high one.
fn find_loose_byte(pcm: &Pcm) -> Result<Encoding> {
    for block in pcm.blocks() {
        let block = block?;
        let samples = block.as_chunks::<4>().0;
        if samples.iter().any(|sample| sample[0] != 0) {
            let is_low = samples.iter().all(|sample| matches!(sample[3], 0 | 0xff));
            ensure!(is_low, "its header gives samples 24 bits, but they fill 32; {CONVERT}");
            return Ok(Encoding::I24Low);
        }
    }
    Ok(Encoding::I32)
}

struct Riff<'a> {
    source: &'a Source,
    is_big_endian: bool,
}

impl Riff<'_> {
    /// The body of the format chunk, and where the samples lie.
    fn find_chunks(&self, warnings: &mut Warnings) -> Result<(Vec<u8>, Range<u64>)> {
        let (mut format, mut samples, mut long_len, mut offset) = (None, None, None, 12);
        loop {
            if let (Some(format), Some(samples)) = (&format, &samples) {
                return Ok((Vec::clone(format), Range::clone(samples)));
            }
            let missing = if format.is_none() { "format" } else { "samples" };
            let (id, len) = (self.header(offset)?)
                .with_context(|| format!("the file is truncated: it ends before its {missing}"))?;
            let start = offset + 8;
            if &id == b"data" {
                let end = self.end_of_samples(start, len, long_len, warnings)?;
                (samples, offset) = (Some(start..end), self.after(start..end)?);
                continue;
            }
            ensure!(is_name(id), "its header is damaged: no chunk starts at byte {offset}");
            ensure_present("metadata", len, self.source.len - start)?;
            let body = self.source.bytes(start, len.min(40))?;
            match &id {
                b"fmt " => format = Some(body),
                b"ds64" => long_len = Some(u64::from_le_bytes(field(&body, 8)?)),
                b"LIST" if body.starts_with(b"wavl") => {
                    bail!("its samples are a list of sounds and silences; save it as plain PCM")
                }
                _ => {}
            }
            offset = self.after(start..start + len)?;
        }
    }

    /// `long_len` is what RF64 gives in place of `len`.
    fn end_of_samples(
        &self,
        start: u64,
        len: u64,
        long_len: Option<u64>,
        warnings: &mut Warnings,
    ) -> Result<u64> {
        let present = self.source.len - start;
        let long_len =
            long_len.filter(|&long| long > 0 && (len == UNKNOWN_LENGTH || long >> 32 > 0));
        let claimed = long_len.unwrap_or(len);
        let may_be_placeholder = claimed == 0 || claimed >= LEAST_PLACEHOLDER;
        if !may_be_placeholder {
            ensure_present("samples", claimed, present).map_err(|cause| {
                anyhow!("{cause}; `sox --ignore-length FILE NEW.wav` keeps what is there")
            })?;
        }
        if let Some(spare) = present.checked_sub(claimed) {
            // Past 4 GiB, many programs let the length wrap around.
            let end = start + claimed + (spare >> 32 << 32);
            if self.is_trailer(self.after(start..end)?)? {
                return Ok(end);
            }
            if !may_be_placeholder && spare >> 32 == 0 {
                warnings.push(format!(
                    "{spare} bytes follow the samples that its header counts, and are left out; \
                     if they are samples, `sox --ignore-length FILE NEW.wav` keeps them"
                ));
                return Ok(end);
            }
        }
        let end = self.find_trailer(start)?;
        if claimed != 0 && claimed != UNKNOWN_LENGTH {
            warnings.push(format!(
                "its header counts {claimed} bytes of samples, as it may after a pipe or a \
                 stopped recorder; the {} that are there are read",
                end - start
            ));
        }
        Ok(end)
    }

    /// SoX pads an odd length even in a pipe, where no header can say so.
    fn may_end_in_padding(&self, samples: &Range<u64>) -> Result<bool> {
        let len = samples.end - samples.start;
        let claimed = self.header(samples.start - 8)?.map_or(len, |(_, claimed)| claimed);
        let is_piped = claimed != len && (LEAST_PLACEHOLDER..UNKNOWN_LENGTH).contains(&claimed);
        Ok(is_piped
            && len > 0
            && len.is_multiple_of(2)
            && self.source.bytes(samples.end - 1, 1)? == [0])
    }

    /// Where the metadata starts that some programs write after samples of unknown length.
    fn find_trailer(&self, start: u64) -> Result<u64> {
        let start = start.max(self.source.len.saturating_sub(TRAILER_BYTES));
        for (offset, id) in (start..).zip(self.source.bytes(start, TRAILER_BYTES)?.windows(4)) {
            if matches!(id, b"LIST" | b"cue " | b"id3 " | b"ID3 ")
                && self.is_chunk(offset)?
                && self.is_trailer(offset)?
            {
                return Ok(offset);
            }
        }
        Ok(self.source.len)
    }

    /// Whether there is only metadata from `offset` to the end of the file.
    fn is_trailer(&self, mut offset: u64) -> Result<bool> {
        while let Some((id, len)) = self.header(offset)? {
            let rest = self.source.len - offset;
            if matches!(id, [b'I', b'D', b'3', 2..=4]) || id.starts_with(b"TAG") && rest == 128 {
                return Ok(true);
            }
            if matches!(&id, b"data" | b"RIFF") || !self.is_chunk(offset)? {
                return Ok(false);
            }
            offset = self.after(offset + 8..offset + 8 + len)?;
        }
        // The chunk that holds all others may have a byte of padding too.
        Ok(offset + 1 >= self.source.len)
    }

    /// Where the next chunk starts. A body of odd length is followed by a byte of padding, which
    /// should be zero, but may be anything or be left out.
    fn after(&self, body: Range<u64>) -> Result<u64> {
        if (body.end - body.start).is_multiple_of(2) {
            return Ok(body.end);
        }
        let is_needed = |offset| -> Result<bool> {
            Ok(matches!(&self.source.bytes(offset, 4)?[..], b"data" | b"fmt "))
        };
        let is_unpadded =
            is_needed(body.end)? || self.is_chunk(body.end)? && !is_needed(body.end + 1)?;
        Ok(body.end + u64::from(!is_unpadded))
    }

    fn is_chunk(&self, offset: u64) -> Result<bool> {
        let fits = |len| offset + 8 + len <= self.source.len;
        Ok(self.header(offset)?.is_some_and(|(id, len)| is_name(id) && id[0] != b' ' && fits(len)))
    }

    /// The name and the length of a chunk, unless the file ends first.
    fn header(&self, offset: u64) -> Result<Option<([u8; 4], u64)>> {
        let bytes = self.source.bytes(offset, 8)?;
        let number = if self.is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        Ok(field(&bytes, 0).ok().zip(field(&bytes, 4).ok().map(|len| number(len).into())))
    }
}

fn is_name(id: [u8; 4]) -> bool {
    id[0] != 0 && id.iter().all(|byte| matches!(byte, 0 | b' '..=b'~'))
}

struct Format {
    encoding: Encoding,
    channels: usize,
    sample_rate: u32,
    /// Whether samples of 24 bits take four bytes, with nothing to say which three they fill.
    has_loose_byte: bool,
}

impl Format {
    fn parse(chunk: &[u8], is_big_endian: bool) -> Result<Self> {
        let short = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let long = if is_big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let word =
            |offset| field(chunk, offset).map(short).ok().context("its format chunk is too short");
        let is_extensible = word(0)? == EXTENSIBLE;
        // An extensible format's identifier starts with the plain one, widened to 32 bits.
        let kind = if is_extensible { word(24)? | word(26)? } else { word(0)? };
        ensure!(
            [INTEGER, FLOAT, A_LAW, MU_LAW].contains(&kind),
            "its samples are compressed ({}); {CONVERT}",
            match kind {
                0x02 | 0x11 => "ADPCM".to_owned(),
                0x31 => "GSM".to_owned(),
                0x50 | 0x55 => "MPEG".to_owned(),
                _ => format!("WAV format {kind:#06x}"),
            }
        );
        let [channels, frame_bytes, bits] = [word(2)?, word(12)?, word(14)?].map(usize::from);
        ensure!(channels > 0, "its header says that it has no channels");
        let bytes = frame_bytes / channels;
        ensure!(
            frame_bytes.is_multiple_of(channels) && (1..=8 * bytes).contains(&bits),
            "its header is damaged: {channels} x {bits} bits do not make a frame of {frame_bytes} bytes"
        );
        let has_loose_byte = (kind, bits, bytes) == (INTEGER, 24, 4) && !is_extensible;
        // Samples of fewer bits fill their bytes from the top, so their own depth does not matter.
        let encoding = match (kind, bytes) {
            _ if bits.div_ceil(8) < bytes && !is_extensible && !has_loose_byte && bits % 8 == 0 => {
                bail!("its header gives {bits}-bit samples {bytes} bytes each; {CONVERT}")
            }
            (INTEGER, 1) => Encoding::U8,
            (INTEGER, 2) => Encoding::I16,
            (INTEGER, 3) => Encoding::I24,
            (INTEGER, 4) => Encoding::I32,
            (INTEGER, 8) => Encoding::I64,
            (FLOAT, 4) => Encoding::F32,
            (FLOAT, 8) => Encoding::F64,
            (A_LAW, 1) => Encoding::Companded(CODEC_ID_PCM_ALAW),
            (MU_LAW, 1) => Encoding::Companded(CODEC_ID_PCM_MULAW),
            _ => bail!("its type of sample, with {} bits, cannot be read; {CONVERT}", 8 * bytes),
        };
        Ok(Self { encoding, channels, sample_rate: long(field(chunk, 4)?), has_loose_byte })
    }
}
