//! Sums along an axis with real weights, before and after a transform along that or another axis.

use std::f64::consts::TAU;

use crate::array::Direction::Forward;
use crate::plan::ir::request::{Along, Precision, Unary};
use crate::program::{Builder, Content, End, Options, Program, Runner};
use crate::{Complex64, Device, HostOptions};

const LEN: usize = 48;
const BINS: usize = LEN / 2 + 1;
const TAPS: usize = 4;
const BANDS: usize = 5;

fn noise(len: usize) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| rng.f32().into()).collect()
}

fn end(shape: &[usize]) -> End {
    End::new("the array", Precision::Single.real(), shape, None).unwrap()
}

/// A polyphase filter bank, whose powers are then gathered in bands.
pub fn taps_and_bands() -> Program {
    let mut builder = Builder::new(Options::new(Precision::Single), end(&[TAPS, LEN])).unwrap();
    builder.sum_along((0, 1), false, &[TAPS, LEN], Content::Table(noise(TAPS * LEN))).unwrap();
    builder.transform(Forward, true, vec![Along::new(1, LEN)]).unwrap();
    builder.unary(Unary::Power);
    builder.sum_along((1, BANDS), false, &[1, BINS], Content::Table(noise(BANDS * BINS))).unwrap();
    builder.finish(end(&[1, BANDS])).unwrap()
}

fn on_the_host(item: &[f64]) -> Vec<f64> {
    let (taps, bands) = (noise(TAPS * LEN), noise(BANDS * BINS));
    let power = |k: usize| {
        let term =
            |at: usize| item[at] * taps[at] * Complex64::cis(-TAU * (k * at) as f64 / LEN as f64);
        (0..TAPS * LEN).map(term).sum::<Complex64>().norm_sqr()
    };
    bands.chunks(BINS).map(|band| (0..BINS).map(|k| band[k] * power(k)).sum()).collect()
}

#[test]
fn sums_before_and_after_a_transform_share_its_pass() {
    let items = noise(11 * TAPS * LEN);
    let expected = Vec::from_iter(items.chunks(TAPS * LEN).flat_map(on_the_host));
    for is_portable in [false, true] {
        let device = Device::builder().no_disk_cache().portable(is_portable).open().unwrap();
        let runner = Runner::new(&device, taps_and_bands()).unwrap();
        assert_eq!(runner.description.passes(), 1);
        let input = Vec::from_iter(items.iter().map(|&x| x as f32));
        let mut output = vec![f32::NAN; expected.len()];
        runner.run_host(&input, &mut output, HostOptions::new()).unwrap();
        for (&found, expected) in output.iter().zip(&expected) {
            assert!((f64::from(found) / expected - 1.0).abs() < 1e-6, "{found} for {expected}");
        }
    }
}
