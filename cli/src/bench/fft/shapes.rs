//! The rows of each section.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::row::{Row, is_smooth};

/// The 50 rows on which the libraries are compared.
pub const SUITE: &str = "
    c32:8 c32:16 c32:64 c32:256 c32:1024 c32:4096 c32:8192 c32:16384
    c32:65536 c32:1048576 c32:16777216
    c32:100 c32:1000 c32:1080 c32:1920 c32:2187 c32:5005 c32:44100 c32:48000
    c32:17 c32:127 c32:1009 c32:4099 c32:65537
    c64:256 c64:1024 c64:4096 c64:1048576 c64:1000 c64:1009
    r32:256 r32:1024 r32:4096 r32:1000 r32:65536
    c32:32x32 c32:64x64 c32:128x128 c32:256x256 c32:512x512 c32:1024x1024
    c32:1024x1280 c32:1080x1920 c32:4096x4096
    c32:32x32x32 c32:128x128x128 c32:256x256x256
    r32:1024x1280 r32:256x256x256 c64:2048x6144";

/// One of each kind from the suite.
pub const QUICK: &str =
    "c32:256 c32:1024 c32:65536 c32:1000 c32:1009 c64:1024 r32:1024 c32:512x512";

/// The transforms timed one at a time.
pub const SINGLE: &str = "
    c32:1024 r32:4096 c32:65536 c32:1048576
    c32:128x128 c32:256x256 r32:512x512 c32:1024x1024
    r32:32x32x32 r32:64x64x64 r32:108x108x84 c64:72x72x72";

/// Speech frames, pulsar searches, photographs, cryo-EM boxes and molecular grids.
pub const PROGRAMS: &str = "
    r32:400:inverse r32:16000 r64:8192 c32:839
    r32:262144 r32:441000 r32:4194304 r32:12582912 c32:1000000
    r32:224x224 r32:440x440 r32:2048x2048 r32:2160x3840 c32:8192x8192 c64:1024x1024 r64:2048x2048
    r32:96x96x96 r32:360x360x360 r32:360x360x360:inverse r32:512x512x512
    c64:180x180x180 c32:400x400x400";

/// Cosine transforms of blocks, lines, images and a volume.
pub const COSINES: &str = "
    r32:8x8:dct2 r32:64:dct2 r32:256:dct2 r32:1000:dct2 r32:1024:dct2 r32:4096:dct2 r32:65536:dct2
    r32:512x512:dct2 r32:1080x1920:dct2 r32:256x256x256:dct2 r32:1024:dct3 r32:512x512:dct3
    r32:1024:dct4 r32:512x512:dct4 r32:1025:dct1 r32:1024:dct1 r32:513x513:dct1";

/// The rows on which a CPU device is set beside libraries for CPUs.
pub const CPU: &str = "c32:256 c32:1000 c32:1024 c32:4096 c32:512x512";

const DRAWN_ROWS: usize = 40;

/// Distinct rows that take turns at being smooth, prime, 2-D, 3-D, real and f64. About a third are
/// inverse, and a third of the complex ones in place.
pub fn drawn(seed: u64) -> Vec<Row> {
    let rng = &mut Rng::with_seed(seed);
    let mut rows = Vec::new();
    while rows.len() < DRAWN_ROWS {
        let (real, double, shape) = match rows.len() % 6 {
            0 => (false, false, smooth_shape(1, rng)),
            1 => (false, false, vec![length(17..=100_000, is_prime, rng)]),
            2 => (false, false, smooth_shape(2, rng)),
            3 => (false, false, smooth_shape(3, rng)),
            4 => (true, false, smooth_shape(rng.u8(1..=3), rng)),
            _ => (rng.u8(..4) == 0, true, smooth_shape(rng.u8(1..=2), rng)),
        };
        let (inverse, in_place) = (rng.u8(..3) == 0, rng.u8(..3) == 0 && !real);
        let row = Row { real, cosine: None, double, shape, inverse, in_place };
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    rows
}

fn smooth_shape(rank: u8, rng: &mut Rng) -> Vec<usize> {
    let longest = match rank {
        1 => 1 << 20,
        2 => 2048,
        _ => 200,
    };
    // Most lengths in use have no factor above 7, though far more numbers have an 11 or a 13.
    let largest = if rng.u8(..4) == 0 { 13 } else { 7 };
    (0..rank).map(|_| length(12..=longest, |length| is_smooth(length, largest), rng)).collect()
}

/// The first length that `suits` from a start drawn evenly on a logarithmic scale.
fn length(starts: RangeInclusive<usize>, suits: impl Fn(usize) -> bool, rng: &mut Rng) -> usize {
    let (low, high) = (*starts.start() as f64, *starts.end() as f64);
    let mut length = (low * (high / low).powf(rng.f64())) as usize;
    while !suits(length) {
        length += 1;
    }
    length
}

fn is_prime(number: usize) -> bool {
    (2..=number.isqrt()).all(|factor| !number.is_multiple_of(factor))
}
