//! WAV files.

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::support::{Array, Folder, assert_unreadable, noise};

fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes()[..], body, &[0][..body.len() % 2]].concat()
}

fn format(encoding: u16, channels: u16, bytes: u16, bits: u16) -> Vec<u8> {
    let frame = channels * bytes;
    let words = [encoding, channels, 1000, 0, 1000 * frame, 0, frame, bits];
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn wav(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// 16-bit samples, interleaved.
pub fn pcm16(channels: u16, samples: &[i16]) -> Vec<u8> {
    let data = chunk(b"data", bytemuck::cast_slice(samples));
    wav(&[chunk(b"fmt ", &format(1, channels, 2, 16)), data])
}

const SAMPLES: [i16; 4] = [-32768, 16384, 8192, -256];
const MEANT: [f64; 4] = [-1.0, 0.5, 0.25, -1.0 / 128.0];

#[track_caller]
fn assert_holds_the_samples(file: &[u8], result: &str) {
    let expected = Array::new(&[1, 4], MEANT).dft(&[1]);
    Folder::with("IN.WAV", file).result("fft IN.WAV").assert_is(result, &expected);
}

#[test]
fn every_depth_gives_channels_by_samples_at_full_scale_one() {
    for (bits, channels) in [(8, 1), (8, 3), (16, 2), (24, 1), (24, 6), (32, 2)] {
        let folder = Folder::new();
        let sample_format = SampleFormat::Int;
        let spec = WavSpec { channels, sample_rate: 8000, bits_per_sample: bits, sample_format };
        let mut writer = WavWriter::create(folder.path("in.wav"), spec).unwrap();
        let channels = usize::from(channels);
        let words = noise(16 * channels);
        let samples =
            words.as_chunks().0.iter().map(|&word| i32::from_le_bytes(word) >> (32 - bits));
        let samples: Vec<i32> = samples.collect();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();

        let meant = (0..4 * channels).map(|i| f64::from(samples[i % 4 * channels + i / 4]));
        let expected = Array::new(&[channels, 4], meant).scaled(0.5_f64.powi(i32::from(bits) - 1));
        folder.result("fft in.wav").assert_is("c8", &expected.dft(&[1]));
    }
}

#[test]
fn floats_keep_their_precision() {
    let file =
        |bytes, data| wav(&[chunk(b"fmt ", &format(3, 1, bytes, 8 * bytes)), chunk(b"data", data)]);
    let singles = MEANT.map(|x| x as f32);
    assert_holds_the_samples(&file(4, bytemuck::cast_slice(&singles)), "c8");
    assert_holds_the_samples(&file(8, bytemuck::cast_slice(&MEANT)), "c16");
}

#[test]
fn samples_narrower_than_their_container() {
    let twelve =
        [chunk(b"fmt ", &format(1, 1, 2, 12)), chunk(b"data", bytemuck::cast_slice(&SAMPLES))];
    assert_holds_the_samples(&wav(&twelve), "c8");

    let extension = b"\x16\0\x18\0\x04\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let extensible = [&format(0xfffe, 1, 4, 32)[..], extension].concat();
    let wide = SAMPLES.map(|sample| i32::from(sample) << 16);
    let chunks = [chunk(b"fmt ", &extensible), chunk(b"data", bytemuck::cast_slice(&wide))];
    assert_holds_the_samples(&wav(&chunks), "c8");
}

#[test]
fn odd_chunks_and_lengths_kept_elsewhere() {
    let format = chunk(b"fmt ", &format(1, 1, 2, 16));
    let data = chunk(b"data", bytemuck::cast_slice(&SAMPLES));
    let (odd, unpadded) = (chunk(b"LIST", b"odd"), chunk(b"note", b"odd")[..11].to_vec());
    let chunks = [odd.clone(), format.clone(), unpadded, data.clone(), odd.clone()];
    assert_holds_the_samples(&wav(&chunks), "c8");

    let unfinished = [b"data\0\0\0\0", &data[8..]].concat();
    assert_holds_the_samples(&wav(&[format.clone(), unfinished]), "c8");
    assert_unreadable(&wav(&[format.clone(), chunk(b"data", &[]), odd.clone()]), "is empty");

    let open_ended = [b"data\xff\xff\xff\xff", &data[8..]].concat();
    assert_holds_the_samples(&wav(&[format.clone(), open_ended.clone()]), "c8");
    let lengths = chunk(b"ds64", bytemuck::cast_slice(&[0_u64, 8, 4]));
    let rf64 = [b"RF64", &wav(&[lengths, format, open_ended, odd])[4..]].concat();
    assert_holds_the_samples(&rf64, "c8");
}

#[test]
fn damaged_and_compressed_recordings_are_refused() {
    let whole = pcm16(2, &SAMPLES);
    (1..whole.len()).for_each(|len| assert_unreadable(&whole[..len], "truncated"));
    let boastful = [&whole[..40], b"\0\0\0\xf0", &whole[44..]].concat();
    assert_unreadable(&boastful, "claims 4026531840 bytes of samples, but it holds 8");
    assert_unreadable(&pcm16(3, &SAMPLES), "inside a frame");
    assert_unreadable(&pcm16(0, &SAMPLES), "no channels");
    assert_unreadable(
        &wav(&[chunk(b"fmt ", &format(7, 1, 1, 8)), chunk(b"data", &[0])]),
        "compressed",
    );
}
