//! Cosine and sine transforms. `src/tests/maps.rs` follows the plan of every short length on the
//! host; here each route runs on the device, and the sweep runs them all.

use clspectra::{Dct, DctKind, Layout, Norm, Pipeline};

use crate::case::{Case, Placing, check_all, device, like_a_gpu, small_device};
use crate::reference::Random;
use crate::share;

const KINDS: [&str; 8] = ["dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"];

/// With a CPU's own kernels if the device is one, and with those of GPUs.
fn check_both_ways(cases: impl IntoIterator<Item = Case>) {
    let devices = [device(), like_a_gpu().open().unwrap()];
    let each = |case: Case| devices.clone().map(|device| (device, case.clone()));
    check_all(&Vec::from_iter(cases.into_iter().flat_map(each)));
}

#[test]
fn each_kind_along_an_odd_and_an_even_axis() {
    let case = |(number, kind): (usize, &str)| Case {
        norm: [Norm::Backward, Norm::Ortho, Norm::Forward][number % 3],
        ..Case::named(&format!("f32 5x6 {kind} {}", ["orthogonal", "in-place"][number % 2]))
    };
    check_both_ways(KINDS.into_iter().enumerate().map(case));
}

#[test]
fn several_stages_and_large_primes() {
    let names = ["f32 256 dct2 inverse", "f64 74 dst2", "f32 94 dct3 orthogonal", "f32 68 dct1"];
    check_both_ways(names.map(Case::named));
}

#[test]
fn long_axes() {
    let device = small_device(4, 1 << 10);
    let names =
        ["f32 300 dct2", "f64 135 dst3 in-place", "f32 151 dct1 orthogonal", "f32 211 dct4"];
    check_all(&names.map(|name| (device.clone(), Case::named(name))));
}

#[test]
fn columns_with_gaps() {
    let placing =
        |strides: [usize; 2], offset| Placing { strides: strides.into(), distance: 99, offset };
    let placings = Some([placing([7, 2], 1), placing([1, 13], 4)]);
    check_both_ways([Case { axes: vec![0], placings, ..Case::named("f32 12x3 dst4 inverse") }]);
}

/// The definitions of the tests and the library agree with each other. These numbers are SciPy's.
#[test]
fn results_are_scipys() {
    let device = device();
    let dct = Dct::<f32>::builder([4], DctKind::Dct1).norm(Norm::Ortho).build(&device).unwrap();
    let (samples, mut results, mut back) = ([4.0, 3.0, 5.0, 10.0], [0.0; 4], [0.0; 4]);
    dct.forward_host(&samples, &mut results).unwrap();
    dct.inverse_host(&results, &mut back).unwrap();
    let expected = [10.334278, -4.280598, 4.816917, -1.294789];
    for (found, expected) in results.iter().zip(expected).chain(back.iter().zip(samples)) {
        assert!((found - expected).abs() < 1e-5, "{results:?}, and back {back:?}");
    }
}

#[test]
fn other_kinds_can_follow_along_the_same_axis() {
    // Type II of a constant is 8 at index 0 alone, which both of these spread evenly.
    let cosines = || Pipeline::<f32>::builder([4]).input::<f32>().forward_dct(DctKind::Dct2);
    for steps in [cosines().forward().real_part(), cosines().forward_dct(DctKind::Dct1)] {
        let mut results = [0.0_f32; 4];
        steps.build(&device()).unwrap().run_host(&[1.0_f32; 4], &mut results).unwrap();
        assert!(results.iter().all(|result| (result - 8.0).abs() < 1e-5), "{results:?}");
    }
}

#[test]
fn mistakes_are_named() {
    let dct = |shape: &[usize], kind| Dct::<f32>::builder(shape, kind);
    let steps = || Pipeline::<f32>::builder([8, 8]).input::<f32>();
    let cosines = || steps().forward_dct(DctKind::Dct2);
    let refusals = [
        (
            dct(&[4, 1], DctKind::Dct1).check(),
            "type I needs at least 2 points, but axis 1 of an item of shape [4, 1] has 1",
        ),
        (dct(&[4], DctKind::Dst1).axes([1]).check(), "no axis 1"),
        (
            dct(&[4], DctKind::Dct2).in_place().input_layout(Layout::strided([2], 8)).check(),
            "same shape and layout",
        ),
        (DctKind::sine(5).map(drop), "type 1, 2, 3 or 4, not 5"),
        (DctKind::cosine(0).map(drop), "not 0"),
        (steps().axes([0]).forward().axes([1]).forward_dct(DctKind::Dct2).check(), "not complex"),
        (cosines().power_spectrum().check(), "no cosine transform"),
        (steps().lengths([8, usize::MAX]).forward_dct(DctKind::Dst1).check(), "padded data"),
    ];
    for (result, words) in refusals {
        let message = result.expect_err(words).to_string();
        assert!(message.contains(words), "{message}");
    }
}

mod sweep {
    use super::*;

    #[test]
    #[ignore = "part of scripts/sweep"]
    fn shared_every_kind_and_length_to_128() {
        let device = device();
        let names = (2..=128).flat_map(|len| {
            let options = ["", "orthogonal", "in-place"][len % 3];
            KINDS.map(|kind| {
                format!("f{} {len} {kind} {options}", if len % 5 == 0 { 64 } else { 32 })
            })
        });
        let ones = KINDS[1..].iter().map(|kind| format!("f32 1 {kind}"));
        for name in share::own(ones.chain(names)) {
            Case::named(&name).check(&device);
        }
    }

    /// Other libraries have got the first two wrong.
    #[test]
    #[ignore = "part of scripts/sweep"]
    fn shared_larger_shapes() {
        let (device, mut random) = (device(), Random(17));
        let known = [
            "f64 255x255 dct4",
            "f64 675x675 dct1",
            "f32 675x675 dst1",
            "f32 65536 dct2",
            "f32 65536 dct3 in-place",
            "f32 512x512 dct2 in-place",
            "f32 1080x1920 dct3",
            "f64 100003 dst4",
            "f32 40000x3 dct1",
        ];
        let drawn = (0..120).map(|_| {
            let (rank, bits) = random.pick(&[(1, 10), (1, 13), (1, 17), (2, 6), (2, 9), (3, 5)]);
            let shape =
                Vec::from_iter((0..rank).map(|_| (2 + random.below(1 << bits)).to_string()));
            let options = ["inverse", "in-place", "orthogonal"].map(|it| random.pick(&["", it]));
            let (number, kind) = (random.pick(&["f32", "f64"]), random.pick(&KINDS));
            format!("{number} {} {kind} {}", shape.join("x"), options.join(" "))
        });
        for name in share::own(known.map(str::to_owned).into_iter().chain(drawn)) {
            Case::named(&name).check(&device);
        }
    }
}
