//! Reads sound files with random changes. None may panic, hang, or allocate out of proportion.
//!
//! Each test tries a few thousand, the same on every run. `FUZZ_SECONDS=600` runs each for that
//! long with new ones.

#[path = "../../tests/cli/made.rs"]
mod made;

use std::io::{Cursor, Seek, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use image::{ExtendedColorType, ImageFormat};

use super::*;
use crate::sudden_end::LARGEST_ALLOCATION;
use made::{Page, chunk, format, noise, pcm16, wav};

const CASES: usize = 3000;
const HANG: Duration = Duration::from_secs(60);

fn mutate(seeds: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    const EDGES: [u64; 9] = [0, 1, 2, 8, 255, 0x7fff, 0x7fff_ffff, 0x8000_0000, u64::MAX];
    let mut file = seeds[random.usize(..seeds.len())].clone();
    for _ in 0..random.usize(1..=4) {
        let (at, len) = (random.usize(..file.len()), 1 << random.usize(..4));
        let other = &seeds[random.usize(..seeds.len())];
        let borrowed = other[random.usize(..other.len())..].iter().copied();
        let new: Vec<u8> = match random.u8(..8) {
            0 => vec![file[at] ^ 1 << random.u8(..8)],
            1 => vec![random.u8(..)],
            2 => vec![random.u8(..20)],
            3 | 4 => EDGES[random.usize(..EDGES.len())].to_le_bytes()[..len].to_vec(),
            5 => borrowed.take(3 * len).collect(),
            6 => {
                file.splice(
                    at..at,
                    borrowed.take(len).collect::<Vec<_>>().repeat(random.usize(1..40)),
                );
                continue;
            }
            _ => {
                file.truncate(at + 1);
                continue;
            }
        };
        file[at..].iter_mut().zip(new).for_each(|(old, new)| *old = new);
    }
    file
}

/// Whether the file is read. If it is, its numbers fill its shape.
fn is_read(path: &Path) -> bool {
    let array = match open(path, None, &mut Warnings::new()) {
        Ok(Input::Array(array)) => Ok(array),
        Ok(Input::Picture(picture)) => Ok(picture.brightness()),
        Ok(Input::Recording(recording)) => recording.whole(),
        Err(error) => Err(error),
    };
    array.map(|array| assert_eq!(array.shape.iter().product::<usize>(), array.values.len())).is_ok()
}

/// A stored byte may cost `ratio` of memory, beyond the buffers that decoders always have.
fn fuzz(name: &str, ratio: usize, seeds: Vec<Vec<u8>>) {
    let time = env::var("FUZZ_SECONDS").ok().map(|s| Duration::from_secs(s.parse().unwrap()));
    let mut random = if time.is_some() { Rng::new() } else { Rng::with_seed(1) };
    let (mut file, path) = tempfile::NamedTempFile::new().unwrap().keep().unwrap();
    let (alive, watch) = mpsc::channel();
    let (start, case_path) = (Instant::now(), path.clone());
    let reader = thread::spawn(move || {
        let mut try_case = |case: &[u8]| {
            file.rewind().and_then(|()| file.write_all(case)).unwrap();
            file.set_len(case.len() as u64).unwrap();
            LARGEST_ALLOCATION.set(0);
            let is_read = is_read(&case_path);
            let largest = LARGEST_ALLOCATION.get();
            assert!(largest <= (32 << 20) + ratio * case.len(), "it allocated {largest} bytes");
            alive.send(()).unwrap();
            is_read
        };
        seeds.iter().for_each(|seed| assert!(try_case(seed), "a sound file is refused"));
        let (mut cases, mut read) = (0, 0);
        while time.map_or(cases < CASES, |time| start.elapsed() < time) {
            read += usize::from(try_case(&mutate(&seeds, &mut random)));
            cases += 1;
        }
        (cases, read)
    });
    let end = std::iter::repeat_with(|| watch.recv_timeout(HANG)).find_map(Result::err);
    assert_ne!(end, Some(RecvTimeoutError::Timeout), "reading {} hangs", path.display());
    let Ok((cases, read)) = reader.join() else { panic!("reading {} fails", path.display()) };
    fs::remove_file(path).unwrap();
    println!("{name}: {cases} files, of which {read} were read");
    assert!(0 < read && read < cases, "the changes are too harsh or too mild to test much");
}

fn encoded(format: ImageFormat, colour: ExtendedColorType) -> Vec<u8> {
    let (mut file, len) = (Cursor::new(Vec::new()), 3 * usize::from(colour.bits_per_pixel()));
    image::write_buffer_with_format(&mut file, &noise(len), 6, 4, colour, format).unwrap();
    file.into_inner()
}

#[test]
fn tiff_files() {
    let (bytes, jpeg) = (noise(256), encoded(ImageFormat::Jpeg, ExtendedColorType::Rgb8));
    let grey = Page::new(6, 4, 8, &[&bytes[..12], &bytes[12..24]]).tag(278, &[2]);
    let deep = Page::new(3, 4, 16, &[&bytes[..24]]);
    let pages = [
        grey.clone().tag(262, &[0]).tag(266, &[2]).compressed(32773),
        Page::new(20, 9, 8, &[&bytes, &bytes]).tag(322, &[16]).tag(323, &[16]).compressed(5),
        deep.clone().tag(317, &[2]).compressed(8),
        deep.clone().tag(317, &[3]).tag(339, &[3]).compressed(5),
        deep.clone().described("ImageJ=1\nimages=3").followed_by(&bytes[..48]),
        deep.clone().described(r#"{"shape": [2, 4, 3], "truncated": true}"#).followed_by(&bytes),
        deep.clone().tag(33629, &[0, 0]).followed_by(&bytes[..24]),
        Page::new(3, 2, 12, &[&bytes[..10], &bytes[..10]])
            .tag(277, &[2])
            .tag(284, &[2])
            .tag(34412, &[0]),
        Page::new(6, 4, 2, &[&bytes[..8]]).tag(262, &[3]).tag(320, &[9000; 12]),
        Page::new(2, 2, 8, &[&bytes[..20]]).tag(262, &[5]).tag(277, &[5]).tag(338, &[2]),
        Page::new(6, 4, 8, &[&jpeg]).tag(259, &[7]).tag(262, &[6]).tag(277, &[3]),
        (Page::new(4, 2, 8, &[&bytes[..24]]).tag(262, &[6]).tag(277, &[3]).tag(530, &[1, 1]))
            .thousandths(529, &[213, 715, 72]),
        Page::new(8, 8, 1, &[&[0xff, 0, 0x10, 1]]).tag(259, &[4]).tag(262, &[0]),
    ];
    let mut seeds = Vec::from_iter(pages.map(Page::file));
    seeds.push(made::tiff(b"MM\0+", &[deep.clone(), deep.clone()]));
    seeds.push(made::tiff(b"MM\0*", &[grey.tag(254, &[1]).tag(330, &[0]), deep]));
    let predicted = Page::new(6, 4, 8, &[&bytes[..24]]).tag(317, &[2]).compressed(32773);
    seeds.push(predicted.clone().file_with_pixels_first());
    seeds.push(predicted.text(305, "tifffile.py").file());
    // A bit of a fax can stand for a row of 65535 pixels, each of which gets a byte.
    fuzz("TIFF", 8 << 16, seeds);
}

#[test]
fn wav_files() {
    let (data, list) = (chunk(b"data", &noise(48)), chunk(b"LIST", b"odd"));
    let with =
        |format: &[u8]| wav(&[chunk(b"fmt ", format), list.clone(), data.clone(), list.clone()]);
    let extension = b"\x16\0\x18\0\x04\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let lengths = chunk(b"ds64", bytemuck::cast_slice(&[0_u64, 48, 12]));
    let open_ended = [b"data\xff\xff\xff\xff", &data[8..]].concat();
    let rf64 = wav(&[lengths, chunk(b"fmt ", &format(1, 2, 2, 16)), open_ended]);
    let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&noise(160));
    let seeds = vec![
        pcm16(2, &samples),
        with(&format(7, 1, 1, 8)),
        with(&format(3, 2, 8, 64)),
        with(&[&format(0xfffe, 2, 3, 24)[..], extension].concat()),
        wav(&[chunk(b"fmt ", &format(1, 1, 4, 24)), chunk(b"data", &[1, 2, 3, 0])]),
        [b"RF64", &rf64[4..]].concat(),
    ];
    fuzz("WAV", 16, seeds);
}

#[test]
fn flac_files() {
    let samples: Vec<i16> = bytemuck::pod_collect_to_vec(&noise(160));
    let tagged = [b"ID3\x04\0\0\0\0\0\x02..", &made::flac(2, &samples, 40)[..]].concat();
    fuzz("FLAC", 16, vec![tagged, made::flac(1, &samples, 0)]);
}

#[test]
fn npy_files() {
    let file = |version: u8, number: &str, order: &str, shape: &str| {
        let text = format!("{{'descr': '{number}', 'fortran_order': {order}, 'shape': {shape}}}\n");
        let len = &(text.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
        [b"\x93NUMPY", &[version, 0][..], len, text.as_bytes(), &noise(96)].concat()
    };
    let seeds = vec![
        file(1, "<f4", "False", "(24,)"),
        file(1, ">i2", "True", "(2L, 4L, 6L)"),
        file(2, "<c16", "True", "(3, 2)"),
        file(3, "|b1", "False", "(0, 9999999999)"),
    ];
    fuzz(".npy", 16, seeds);
}

fn fuzz_pictures(name: &str, format: ImageFormat) {
    let kinds = [ExtendedColorType::L8, ExtendedColorType::Rgb8];
    fuzz(name, 1 << 15, kinds.map(|kind| encoded(format, kind)).into());
}

#[test]
fn png_files() {
    fuzz_pictures("PNG", ImageFormat::Png);
}

#[test]
fn bmp_files() {
    fuzz_pictures("BMP", ImageFormat::Bmp);
}

#[test]
fn jpeg_files() {
    fuzz_pictures("JPEG", ImageFormat::Jpeg);
}
