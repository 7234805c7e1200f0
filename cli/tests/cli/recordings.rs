//! WAV and FLAC files.

use hound::{SampleFormat, WavSpec, WavWriter};

use crate::made::{chunk, flac, format, pcm16, wav};
use crate::support::{Array, Folder, assert_unreadable, noise};

const SAMPLES: [i16; 4] = [-32768, 16384, 8192, -256];
const MEANT: [f64; 4] = [-1.0, 0.5, 0.25, -1.0 / 128.0];

#[track_caller]
fn assert_holds_the_samples(file: &[u8], result: &str) {
    assert_holds(file, MEANT, result, "");
}

#[track_caller]
fn assert_holds(file: &[u8], meant: [f64; 4], result: &str, warning: &str) {
    let expected = Array::new(&[1, 4], meant).dft(&[1]);
    Folder::with("IN.WAV", file).warned_result("fft IN.WAV", warning).assert_is(result, &expected);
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
    assert_unreadable(&pcm16(0, &SAMPLES), "no channels");
    let adpcm = wav(&[chunk(b"fmt ", &format(0x11, 1, 1, 4)), chunk(b"data", &[0])]);
    assert_unreadable(&adpcm, "compressed (ADPCM); convert it with `ffmpeg");
    assert_unreadable(b"FORM\0\0\0\0AIFFCOMM", "an AIFF recording; convert it");
}

#[test]
fn a_placeholder_for_the_length_gives_the_samples_that_are_there() {
    let whole = pcm16(1, &SAMPLES);
    let with_len =
        |len: u32, rest: &[u8]| [&whole[..40], &len.to_le_bytes(), &whole[44..], rest].concat();
    for len in [0x3fff_ffff, 0x7fff_f000, 0x8000_0000, 0xffff_ffdb] {
        assert_holds(&with_len(len, &[]), MEANT, "c8", "the 8 that are there are read");
    }
    assert_holds_the_samples(&with_len(u32::MAX, &chunk(b"LIST", b"INFO")), "c8");
    assert_holds(&with_len(u32::MAX, &[9]), MEANT, "c8", "last frame has 1 of 2 bytes");
}

#[test]
fn what_follows_the_counted_samples_is_mentioned_unless_it_is_metadata() {
    let whole = pcm16(1, &SAMPLES);
    let followed_by = |rest: &[u8]| [&whole, rest].concat();
    assert_holds(&followed_by(&noise(20)), MEANT, "c8", "20 bytes follow");
    assert_holds(&followed_by(&whole), MEANT, "c8", "52 bytes follow");
    assert_holds_the_samples(&followed_by(&[b"TAG", &[0; 125][..]].concat()), "c8");
}

#[test]
fn padding_may_be_any_byte() {
    let whole = pcm16(1, &SAMPLES);
    for pad in [b" ", b"\n", b"x", b"\xff"] {
        let odd = [&chunk(b"iXML", b"<a/>\n")[..13], pad].concat();
        let chunks = [&whole[..36], &odd, &chunk(b"bext", b"..")[..], &odd, &whole[36..], &odd];
        assert_holds_the_samples(&chunks.concat(), "c8");
    }
}

#[test]
fn big_endian_and_alsas_24_bits_in_32() {
    let header = b"RIFX\0\0\0\x2cWAVEfmt \0\0\0\x10\0\x01\0\x01\0\0\x03\xe8\0\0\x07\xd0\0\x02\0\x10data\0\0\0\x08";
    assert_holds_the_samples(&[header, &SAMPLES.map(i16::to_be_bytes).concat()[..]].concat(), "c8");

    let samples = [-0x80_0000, 0x40_0001, 5, -77];
    for stored in [samples, samples.map(|s| s & 0xff_ffff), samples.map(|s| s << 8)] {
        let data = chunk(b"data", bytemuck::cast_slice::<i32, u8>(&stored));
        let file = wav(&[chunk(b"fmt ", &format(1, 1, 4, 24)), data]);
        assert_holds(&file, samples.map(|s| f64::from(s) / 8_388_608.0), "c8", "");
    }
}

#[test]
fn mu_law_and_a_law_have_the_levels_of_g711() {
    for (law, stored, levels) in [
        (7, [0x00, 0x80, 0xff, 0xef], [-32124, 32124, 0, 132]),
        (6, [0x2a, 0xaa, 0xd5, 0x55], [-32256, 32256, 8, -8]),
    ] {
        let file = wav(&[chunk(b"fmt ", &format(law, 1, 1, 8)), chunk(b"data", &stored)]);
        assert_holds(&file, levels.map(|level| f64::from(level) / 32768.0), "c8", "");
    }
}

#[test]
fn the_padding_of_piped_bytes_is_no_sample() {
    let file =
        wav(&[chunk(b"fmt ", &format(1, 1, 1, 8)), b"data\0\xf0\xff\x7f\x80\xc0\x40\0".into()]);
    let result = Folder::with("in", file).result("fft in");
    result.assert_is("c8", &Array::new(&[1, 3], [0.0, 0.5, -0.5]).dft(&[1]));
}

#[test]
fn a_file_of_another_kind_is_refused_with_a_way_to_convert_it() {
    assert_unreadable(b"1\n2\n", "in Python, convert it with numpy.save(NEW, numpy.loadtxt");
    assert_unreadable(b"P5\n4 1\n255\nabcd", "If it is an image, save it as PNG");
}

#[test]
fn flac_gives_what_wav_does_or_says_what_is_missing() {
    let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&noise(240));
    let expected = Folder::with("in", pcm16(2, &samples)).result("fft in");
    let (whole, piped) = (flac(2, &samples, 60), flac(2, &samples, 0));
    let tagged = [b"ID3\x04\0\0\0\0\0\x02..", &whole[..], b"TAG", &[7; 125]].concat();
    for file in [&whole, &piped, &tagged] {
        Folder::with("in", file).warned_result("fft in", "").assert_is("c8", &expected);
    }
    assert_unreadable(&whole[..whole.len() - 9], "truncated");
    let mut excerpt = flac(2, &samples, 1000);
    excerpt[30] = 1;
    Folder::with("in", excerpt)
        .warned_result("fft in", "60 of the 1000")
        .assert_is("c8", &expected);
    let cut = Folder::with("in", &piped[..piped.len() - 9]);
    assert_eq!(cut.warned_result("fft in", "broken frame").shape, [2, 48]);
    let mut scratched = piped;
    scratched[140] ^= 1;
    assert_unreadable(&scratched, "damaged");
    let mut other_checksum = whole;
    other_checksum[30] = 1;
    Folder::with("in", other_checksum).refuses("spectrogram in --size 8 -o out.npy", "checksum");
}
