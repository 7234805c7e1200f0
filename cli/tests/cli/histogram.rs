//! The flags and the outputs of `histogram`.

use image::{ExtendedColorType, ImageFormat};

use crate::images::{PIXELS, brightness, encode};
use crate::made::pcm16;
use crate::support::{Folder, assert_labelled, noise, npy};

fn tally(bins: usize, indices: impl IntoIterator<Item = u32>) -> Vec<u64> {
    let mut counts = vec![0; bins];
    indices.into_iter().for_each(|index| counts[index as usize] += 1);
    counts
}

fn picture(colour: ExtendedColorType) -> (Folder, Vec<u8>) {
    let bytes = noise(PIXELS * usize::from(colour.bits_per_pixel() / 8));
    (Folder::with("in.png", encode(ImageFormat::Png, colour, &bytes)), bytes)
}

fn doubles(values: &[f64]) -> Folder {
    Folder::with("in.npy", npy("<f8", &[values.len()], values))
}

#[test]
fn an_image_gives_a_bin_for_each_brightness() {
    use ExtendedColorType::{L8, La8, Rgb8, Rgba8};
    for colour in [L8, La8, Rgb8, Rgba8] {
        let (folder, bytes) = picture(colour);
        let result = folder.result("histogram in.png");
        assert_eq!(result.shape, [256]);
        assert_eq!(result.counts(), tally(256, brightness(&bytes, colour.channel_count().into())));
    }
}

#[test]
fn a_16_bit_image_gives_pillows_256_bins_or_else_its_full_depth() {
    use ExtendedColorType::{L16, La16, Rgb16, Rgba16};
    for colour in [L16, La16, Rgb16, Rgba16] {
        let ((folder, bytes), channels) = (picture(colour), colour.channel_count().into());
        let samples: Vec<u16> = bytemuck::pod_collect_to_vec(&bytes);
        let high_bytes = Vec::from_iter(samples.iter().map(|sample| sample >> 8));
        let pillows = tally(256, brightness(&high_bytes, channels));
        let levels = brightness(&samples, channels);
        assert_eq!(channels < 3, pillows == tally(256, levels.iter().map(|level| level >> 8)));

        for flags in ["", "--bins 256 --range 0,65536"] {
            assert_eq!(folder.result(&format!("histogram in.png {flags}")).counts(), pillows);
        }
        folder.run("histogram in.png -o out.csv");
        assert!(folder.text("out.csv").contains("\n65280,65536,"));
        assert_eq!(folder.result("histogram in.png --bins 65536").counts(), tally(65536, levels));
    }
}

#[test]
fn each_channel_of_an_image_gives_a_row() {
    let (folder, bytes) = picture(ExtendedColorType::Rgb8);
    let result = folder.result("histogram in.png --per-channel");
    assert_eq!(result.shape, [3, 256]);
    let slots = (0..).zip(bytes).map(|(i, level)| i % 3 * 256 + u32::from(level));
    assert_eq!(result.counts(), tally(768, slots));
}

#[test]
fn a_recording_is_counted_whole_or_by_channel_over_one_range() {
    let folder = Folder::with("in.wav", pcm16(2, &[-16384, 0, -8192, 16384, -1, 16384]));
    assert_eq!(folder.result("histogram in.wav --bins 2").counts(), [3, 3]);
    folder.run("histogram in.wav --bins 2 --per-channel -o OUT.CSV");
    assert_eq!(folder.text("OUT.CSV"), "low,high,channel 1,channel 2\n-0.5,0,3,0\n0,0.5,0,3\n");
}

#[test]
fn an_array_is_counted_whole_over_its_own_range() {
    let expected = tally(256, [0, 64, 128, 255]);
    for file in [
        npy("|u1", &[2, 2], &[10_u8, 11, 12, 14]),
        npy("<i2", &[2, 2], &[-4_i16, -2, 0, 4]),
        npy("<i8", &[4], &[0_i64, 1 << 40, 2 << 40, 4 << 40]),
        npy("<f4", &[6], &[f32::NAN, 0.0, 0.25, 0.5, 1.0, f32::INFINITY]),
    ] {
        assert_eq!(Folder::with("in.npy", file).result("histogram in.npy").counts(), expected);
    }
}

#[test]
fn single_and_empty_arrays_have_numpys_ranges() {
    let single = Folder::with("in.npy", npy("<f8", &[], &[7.0]));
    single.run("histogram in.npy --bins 2 -o out.csv");
    assert_eq!(single.text("out.csv"), "low,high,count\n6.5,7,0\n7,7.5,1\n");
    let empty = doubles(&[]);
    empty.run("histogram in.npy --bins 2 -o out.csv");
    assert_eq!(empty.text("out.csv"), "low,high,count\n0,0.5,0\n0.5,1,0\n");
}

#[test]
fn a_range_may_be_negative_and_what_it_leaves_out_is_reported() {
    let folder = doubles(&[-9.0, -3.0, -2.0, -1.0, 0.0, 5.0, f64::NAN]);
    let (_, remarks) = folder.run("histogram --range -3,-1 --bins 2 in.npy -o out.csv");
    assert_eq!(folder.text("out.csv"), "low,high,count\n-3,-2,1\n-2,-1,2\n");
    assert_eq!(remarks, "in no bin: 1 below the range, 2 above it, 1 NaN\n");
}

#[test]
fn edges_come_from_a_file_of_any_real_type() {
    let folder = doubles(&[-1.0, 0.0, 0.5, 9.0, 10.0, 100.0]);
    folder.write("edges.npy", npy("<i8", &[4], &[-1_i64, 0, 10, 100]));
    assert_eq!(folder.result("histogram in.npy --edges edges.npy").counts(), [1, 3, 2]);
}

#[test]
fn bad_bins_are_refused_with_the_cause() {
    let folder = doubles(&[2.0, 1.0]);
    folder.write("square.npy", npy("<f8", &[2, 2], &[0.0, 1.0, 2.0, 3.0]));
    folder.write("complex.npy", npy("<c16", &[1], &[0.0, 1.0]));
    folder.refuses("histogram in.npy --bins 0", "no bins");
    folder.refuses("histogram in.npy --range 2,1", "reversed");
    folder.refuses("histogram in.npy --range 0,inf", "not finite");
    folder.refuses("histogram in.npy --edges in.npy", "not increasing");
    folder.refuses("histogram in.npy --edges square.npy", "1-D");
    folder.refuses("histogram in.npy --per-channel", "channels");
    folder.refuses("histogram complex.npy", "complex");
}

#[test]
fn the_terminal_plot_shows_each_bin_to_scale() {
    let (plot, _) = doubles(&[0.0, 3.0, 3.0]).run("histogram in.npy --bins 2");
    let lines: Vec<&str> = plot.lines().collect();
    assert_eq!(lines[0], "in.npy: 3 values");
    assert_eq!(lines[5], format!("  │{}{}", " ".repeat(32), "█".repeat(32)));
    assert_eq!(lines[6], format!("  │{}", "█".repeat(64)));
    assert_eq!(Vec::from_iter(lines[12].split_whitespace()), ["0", "value", "3"]);
}

#[test]
fn the_png_plot_has_bars_to_scale_and_labels_whatever_the_range() {
    for (low, high) in [(0.0, 3.0), (-1e300, 1e300), (1e-300, 2e-300), (1e15, 1e15 + 1.0)] {
        let folder = doubles(&[low, high, high]);
        let plot = folder.picture("histogram in.npy --bins 2");
        let (width, height) = plot.dimensions();
        let bar = |x| (0..height).filter(|&y| plot[(x, y)][2] > plot[(x, y)][0]).count() as f64;
        assert!((bar(3 * width / 4) / bar(width / 4) - 2.0).abs() < 0.05, "{low} to {high}");
        assert_labelled(&plot);
    }
}

#[test]
fn weights_are_added_up_exactly() {
    let folder = doubles(&[0.0, 0.1, 0.2, 2.0, 7.0]);
    folder.write("w.npy", npy("<f4", &[5], &[1e30_f32, 0.5, -1e30, -3.0, 9.0]));
    let flags = "histogram in.npy --weights w.npy --bins 2 --range 0,2";
    let (plot, remarks) = folder.run(flags);
    assert!(plot.contains("weighted by w.npy") && plot.contains(" -3 └"), "{plot}");
    assert!(remarks.contains("1 above it"), "{remarks}");
    folder.run(&format!("{flags} -o out.csv"));
    assert_eq!(folder.text("out.csv"), "low,high,sum\n0,1,0.5\n1,2,-3\n");
    assert_labelled(&folder.picture("histogram in.npy --weights w.npy --bins 2"));

    folder.write("nan.npy", npy("<f4", &[5], &[f32::NAN, 1.0, 1.0, f32::INFINITY, 1.0]));
    let (_, remarks) = folder.run("histogram in.npy --weights nan.npy --bins 2 --range 0,2");
    assert!(remarks.contains("NaN or infinite: 2"), "{remarks}");

    folder.write("short.npy", npy("<f4", &[4], &[0_f32; 4]));
    folder.refuses("histogram in.npy --weights short.npy", "has the shape [4], but in.npy has [5]");
}

#[test]
fn two_inputs_give_a_joint_histogram() {
    let (folder, bytes) = picture(ExtendedColorType::L8);
    let other = Vec::from_iter(bytes.iter().rev().map(|byte| byte / 2));
    folder.write("other.png", encode(ImageFormat::Png, ExtendedColorType::L8, &other));
    let flags = "histogram in.png --joint other.png --bins 8 --joint-bins 4";
    let result = folder.result(flags);
    let bins = bytes.iter().zip(&other).map(|(x, y)| u32::from(x / 32 * 4 + y / 64));
    assert_eq!((&result.shape[..], result.counts()), (&[8, 4][..], tally(32, bins)));

    folder.run(&format!("{flags} -o out.csv"));
    let start = format!(
        "low,high,joint_low,joint_high,count\n0,32,0,64,{}\n0,32,64,128,",
        result.counts()[0]
    );
    assert!(folder.text("out.csv").starts_with(&start));
    // The second image is dark, so the upper half of the map is empty.
    let (plot, _) = folder.run(flags);
    let shaded = plot.lines().skip(1).take(20).map(|line| line.contains(['▓', '█']));
    assert!(shaded.eq((0..20).map(|row| row >= 10)), "{plot}");
    assert_labelled(&folder.picture(flags));
    folder.refuses("histogram in.png --joint other.png --bins 5000", "5000x5000 bins are too many");
}
