//! Inputs that other libraries have got wrong.

use clspectra::{Histogram, Pixels};

use crate::{DEVICE, count};

#[test]
fn bins_that_do_not_divide_the_range() {
    let builder = Histogram::<i32>::builder().bins(7).range(0.0, 12.0);
    let counts = count(builder, &[2, 6, 7, 2, 3, 0, 2, 2, 6, 999]);
    assert_eq!(counts.bins(), [1, 5, 0, 2, 1, 0, 0]);
    assert_eq!(counts.above(), 1);
}

#[test]
fn a_bin_for_every_16_bit_value() {
    let samples: Vec<u16> = (0..=u16::MAX).collect();
    assert_eq!(count(Histogram::builder().bins(65536), &samples).bins(), vec![1; 65536]);
}

#[test]
fn signed_samples() {
    let builder = Histogram::<i8>::builder().bins(4).range(-60.0, 64.0);
    assert_eq!(count(builder, &[-60, -1, 10, 63]).bins(), [1, 1, 1, 1]);
}

#[test]
fn more_equal_samples_than_a_float_can_count() {
    assert_eq!(count(Histogram::builder(), &vec![5u8; (1 << 24) + 1]).bins()[5], 16_777_217);
}

#[test]
fn samples_on_an_edge() {
    let builder = Histogram::<f64>::builder().bins(10).range(0.9, 1.1);
    let counts = count(builder, &[0.999, 1.0, 1.001, 1.099, 1.1, 1.101]);
    assert_eq!(counts.bins(), [0, 0, 0, 0, 1, 2, 0, 0, 0, 2]);
}

#[test]
fn the_top_edge_is_in_the_last_bin() {
    assert_eq!(
        count(Histogram::<u8>::builder().bins(2).range(0.0, 2.0), &[0, 1, 2]).bins(),
        [1, 2]
    );
}

#[test]
fn a_region_of_an_image() {
    let mut image = [[0u8; 40]; 20];
    image[3..11].iter_mut().for_each(|row| row[5..21].fill(1));
    let builder = Histogram::luma(Pixels::Gray8).image(40, 20).region(5, 3, 16, 8);
    assert_eq!(count(builder, image.as_flattened()).bins()[..2], [0, 128]);
}

#[test]
fn even_edges_are_numpys() {
    let plan = Histogram::<u8>::builder().bins(7).range(-0.1, 0.9).build(&DEVICE).unwrap();
    let linspace = [
        -0.1,
        0.042857142857142844,
        0.1857142857142857,
        0.3285714285714285,
        0.4714285714285714,
        0.6142857142857142,
        0.7571428571428571,
        0.9,
    ];
    assert_eq!(plan.edges(), linspace);
}

#[test]
fn the_default_bins_of_16_bits_take_the_high_byte() {
    let counts = count(Histogram::luma(Pixels::Gray16), &[0x00ff, 0x0100, 0x01ff, 0xffff]);
    assert_eq!([counts.bins()[0], counts.bins()[1], counts.bins()[255]], [1, 2, 1]);
}

#[test]
fn no_samples_and_no_images() {
    assert_eq!(count(Histogram::<u8>::builder(), &[]).bins(), [0; 256]);
    let builder = Histogram::<u8>::builder().image(16, 8);
    assert_eq!(builder.clone().build(&DEVICE).unwrap().count_host(&[]).unwrap(), []);
    assert_eq!(count(builder.region(16, 2, 0, 3), &[1; 128]).total(), 0);
}
