//! Bad requests are refused with their cause, and change nothing.

use std::fmt::Debug;

use clspectra::ErrorKind::{self, InvalidArgument, WrongLength};
use clspectra::{Histogram, Luma, Moments, Pixels, Result};

use crate::DEVICE;

#[track_caller]
fn assert_refused(result: Result<impl Debug>, kind: ErrorKind, cause: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}

#[test]
fn bad_options() {
    let plain = Histogram::<u8>::builder;
    let image = || plain().image(40, 20);
    for (builder, cause) in [
        (plain().bins(0), "no bins"),
        (plain().edges([1.0]), "no bins"),
        (plain().bins((1 << 24) + 1), "too many"),
        (plain().edges([0.0, 2.0, 1.0]), "not increasing: edge 2"),
        (plain().edges([0.0, 1.0, 1.0]), "not increasing"),
        (plain().edges([0.0, f64::NAN]), "not finite"),
        (plain().edges([0.0, f64::INFINITY]), "not finite"),
        (plain().edges([0.0, 1.0]).bins(1), "not both"),
        (plain().range(2.0, 1.0), "reversed"),
        (plain().range(0.0, f64::INFINITY), "not finite"),
        (plain().range(f64::MIN, f64::MAX), "wider than"),
        (plain().range(1.0, 1f64.next_up()), "too narrow"),
        (plain().channels(0), "1 to 16 channels"),
        (plain().channels(usize::MAX).image(2, 2), "1 to 16 channels"),
        (Histogram::luma(Pixels::Rgb8).channels(4), "have 3 channels"),
        (plain().weights(Luma::Bt709), "for brightness"),
        (plain().labels(0), "no bins"),
        (plain().next_axis().edges([0.0, 2.0, 1.0]), "along axis 1: the edges are not increasing"),
        (plain().bins(4097).next_axis().bins(4096), "4097x4096 bins are too many"),
        ((0..4).fold(plain(), |builder, _| builder.next_axis()), "1 to 4 axes, not 5"),
        (plain().next_axis().channels(3), "2 axes need a channel for each"),
        (Histogram::luma(Pixels::Rgb8).next_axis(), "only one axis"),
        (plain().region(0, 0, 1, 1), "needs a size"),
        (plain().image(0, 4), "no pixels"),
        (plain().image(usize::MAX, 2), "too large"),
        (image().pitch(39), "less than a row"),
        (image().region(30, 0, 11, 1), "outside the 40x20 image"),
        (image().region(0, usize::MAX, 1, 2), "outside"),
    ] {
        assert_refused(builder.build(&DEVICE), InvalidArgument, cause);
    }
}

#[test]
fn input_that_is_not_whole_pixels_or_images() {
    let pixels = Histogram::luma(Pixels::Rgb8).build(&DEVICE).unwrap();
    assert_refused(pixels.count_host(&[0; 7]), WrongLength, "multiple of 3");
    let images = Histogram::<u8>::builder().image(16, 8).pitch(20).build(&DEVICE).unwrap();
    for len in [1, 155, 161] {
        assert_refused(images.count_host(&vec![0; len]), WrongLength, "multiple of 160");
    }
}

#[test]
fn a_mask_of_the_wrong_size() {
    let mask = DEVICE.zeros::<u8>(127).unwrap();
    let plain = Histogram::<u8>::builder();
    let images = plain.clone().image(16, 8).build(&DEVICE).unwrap();
    assert_refused(images.with_mask(&mask), WrongLength, "16x8");
    assert_refused(plain.build(&DEVICE).unwrap().with_mask(&mask), InvalidArgument, "needs a size");
}

#[test]
fn counts_that_do_not_match_keep_their_values() {
    let builder = Histogram::<u8>::builder().image(16, 8);
    let plan = builder.clone().build(&DEVICE).unwrap();
    let shifted = builder.range(1.0, 257.0).build(&DEVICE).unwrap();
    let two_images = DEVICE.zeros::<u8>(256).unwrap();
    let one_image = two_images.view(..128).unwrap();
    let mut counts = plan.count(one_image).unwrap();

    assert_refused(plan.count_into(&two_images, &mut counts), WrongLength, "the input has 2");
    assert_refused(shifted.count_into(one_image, &mut counts), InvalidArgument, "other edges");
    assert_eq!(counts.read().unwrap()[0].bins()[0], 128);
}

#[test]
fn arrays_that_do_not_suit_the_axes() {
    let plan = Histogram::<u8>::builder().bins(4).next_axis().bins(4).build(&DEVICE).unwrap();
    let (x, y) = (vec![0; 5], vec![0; 6]);
    assert_refused(plan.count_joint([&x, &y]), WrongLength, "axis 1 has 6 elements, expected 5");
    assert_refused(plan.count_host(&x), InvalidArgument, "each of its 2 axes, not 1");
    let (counts, mut output) = (plan.zeros(1).unwrap(), DEVICE.zeros::<u8>(5).unwrap());
    assert_refused(plan.equalize([&x, &x], &counts, &mut output), InvalidArgument, "one axis");
}

#[test]
fn weights_and_sums_that_do_not_match() {
    let images = Histogram::<u8>::builder().image(16, 8).build(&DEVICE).unwrap();
    let plan = images.weighted::<f32>(Moments::Sum).unwrap();
    let (samples, weights) = (vec![0; 256], vec![1.0; 256]);
    assert_refused(plan.sum(&samples, &weights[..128]), WrongLength, "128 elements, expected 256");
    assert_refused(plan.sum(&samples[..128], &weights[1..]), WrongLength, "a multiple of 128");
    assert_refused(plan.sum(&samples, [&weights, &weights]), InvalidArgument, "one array, not 2");

    let mut sums = plan.sum(&samples[..128], &weights[..128]).unwrap();
    assert_refused(plan.sum_into(&samples, &weights, &mut sums), WrongLength, "the input has 2");
    let means = images.weighted(Moments::Mean).unwrap();
    assert_refused(means.add(&samples, &weights, &mut sums), InvalidArgument, "other moments");
    let mut output = DEVICE.zeros::<f32>(255).unwrap();
    assert_refused(sums.bins_into(&mut output), WrongLength, "expected 256");
    assert_refused(sums.squares_into(&mut output), InvalidArgument, "no squares");
    assert_eq!(sums.read().unwrap()[0].bins()[0], 128.0);
}

#[test]
fn levels_of_the_wrong_type_or_number() {
    let plan = Histogram::<u8>::builder().image(16, 8).build(&DEVICE).unwrap();
    let (samples, counts) = (vec![0; 128], plan.zeros(1).unwrap());
    let (mut short, mut signed) =
        (DEVICE.zeros::<u8>(127).unwrap(), DEVICE.zeros::<i8>(128).unwrap());
    assert_refused(plan.equalize(&samples, &counts, &mut short), WrongLength, "expected 128");
    assert_refused(
        plan.equalize(&samples, &counts, &mut signed),
        InvalidArgument,
        "u8, u16 or f32",
    );
    assert_refused(
        counts.cumulative_into(&mut DEVICE.zeros(255).unwrap()),
        WrongLength,
        "expected 256",
    );
}
