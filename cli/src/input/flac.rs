//! FLAC recordings.

use std::ops::Range;
use std::{io, iter};

use anyhow::{Context, Result, anyhow, ensure};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;
use symphonia::default::{codecs::FlacDecoder, formats::FlacReader};

use super::Warnings;
use super::recording::{BLOCK_SAMPLES, Blocks, Recording, Store};
use super::source::Source;
use crate::array::Values;

const DAMAGED: &str = "the recording is damaged or truncated";
const SALVAGE: &str = "`flac -dF` decodes what is there to WAV";
const ID3V1_BYTES: u64 = 128;

/// The stream begins at `start`, after any ID3 tag.
pub fn read(source: Source, start: u64, warnings: &mut Warnings) -> Result<Recording> {
    let last_tag = source.len.saturating_sub(ID3V1_BYTES).max(start);
    let end = if source.bytes(last_tag, 3)? == b"TAG" { last_tag } else { source.len };
    let mut flac = Flac { source, place: start..end, is_excerpt: false };
    let (mut reader, parameters) = flac.open()?;

    // The reader passes over a damaged frame in silence, and a piped file's header has no count.
    let (mut samples, mut first, mut last_frame) = (0, None, Box::default());
    while let Some(packet) = next_frame(&mut reader)? {
        let time = packet.pts.get() - *first.get_or_insert(packet.pts.get());
        ensure!(
            time == samples as i64,
            "{DAMAGED}: there is a gap after {samples} samples; {SALVAGE}"
        );
        samples += packet.dur.get();
        last_frame = packet.data;
    }
    let claimed = reader.tracks()[0].num_frames.unwrap_or(samples);
    let last_len = last_frame.len() as u64;
    let ends_with_frame =
        samples > 0 && *flac.source.bytes(end - last_len, last_len)? == *last_frame;
    // Programs that cut between frames keep the whole recording's header. A mishap cuts anywhere.
    flac.is_excerpt = samples < claimed;
    if flac.is_excerpt {
        let count = format!("it holds {samples} of the {claimed} samples that its header counts");
        ensure!(ends_with_frame, "{DAMAGED}: {count}; {SALVAGE}");
        warnings.push(format!("{count}, as an excerpt may; those are read"));
    } else if first != Some(0) || !ends_with_frame {
        warnings.push("it starts or ends with a broken frame, which is left out".to_owned());
    }
    let channels = parameters.channels.map_or(1, |channels| channels.count());
    Ok(Recording::new(channels, samples as usize, parameters.sample_rate.unwrap_or(0), flac))
}

struct Flac {
    source: Source,
    place: Range<u64>,
    /// Whether the header's count and checksum are those of a longer recording.
    is_excerpt: bool,
}

impl Flac {
    fn open(&self) -> Result<(FlacReader<'static>, AudioCodecParameters)> {
        let file = self.source.reader(self.place.start, self.place.end - self.place.start)?;
        let stream =
            MediaSourceStream::new(Box::new(ReadOnlySource::new(file)), Default::default());
        let reader = FlacReader::try_new(stream, FormatOptions::default()).map_err(explain)?;
        let parameters = reader.tracks()[0].codec_params.as_ref().and_then(|any| any.audio());
        let parameters = parameters.context(DAMAGED)?.clone();
        Ok((reader, parameters))
    }
}

impl Store for Flac {
    fn interleaved(&self) -> Result<Blocks<'_, Values>> {
        let (mut reader, parameters) = self.open()?;
        let options = AudioDecoderOptions::default().verify(!self.is_excerpt);
        let mut decoder = FlacDecoder::try_new(&parameters, &options).map_err(explain)?;
        let fits_f32 = parameters.bits_per_sample.is_some_and(|bits| bits <= 24);
        let mut next_block = move || -> Result<Option<Values>> {
            let (mut block, mut frames) = (Vec::new(), Vec::<f64>::new());
            while block.len() < BLOCK_SAMPLES
                && let Some(packet) = next_frame(&mut reader)?
            {
                decoder.decode(&packet).map_err(explain)?.copy_to_vec_interleaved(&mut frames);
                block.append(&mut frames);
            }
            if block.is_empty() {
                ensure!(
                    decoder.finalize().verify_ok != Some(false),
                    "its samples do not match its checksum; `flac -dF` decodes it to WAV regardless"
                );
                return Ok(None);
            }
            let block = Values::from(block);
            Ok(if fits_f32 { block.into_reals::<f32>().map(Values::from) } else { Some(block) })
        };
        Ok(Box::new(iter::from_fn(move || next_block().transpose())))
    }
}

/// The reader fails at the end of a stream that is shorter than its header says.
fn next_frame(reader: &mut FlacReader) -> Result<Option<Packet>> {
    match reader.next_packet() {
        Err(Error::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
        other => other.map_err(explain),
    }
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::IoError(cause) => anyhow!("{DAMAGED}: {cause}"),
        other => anyhow!("it cannot be decoded ({other}); if it is sound, `flac -d` makes a WAV"),
    }
}
