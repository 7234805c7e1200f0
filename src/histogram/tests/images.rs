//! Channels, brightness, pitches, regions, masks and batches.

use proptest::prelude::*;

use super::*;
use crate::{Luma, Pixels};

const WIDTH: usize = 211;
const HEIGHT: usize = 23;
/// One size of region, so that the cases share their kernels.
const REGION: (usize, usize) = (190, 19);

#[derive(Clone, Debug)]
struct Scene {
    images: usize,
    padding: usize,
    corner: (usize, usize),
    offset: usize,
}

fn scenes() -> impl Strategy<Value = Scene> {
    let corner = (0..=WIDTH - REGION.0, 0..=HEIGHT - REGION.1);
    (1..4usize, 0..9usize, corner, 0..17usize).prop_map(|(images, padding, corner, offset)| Scene {
        images,
        padding,
        corner,
        offset,
    })
}

/// Checks the counts of samples on the device and on the host.
/// `values` gives what a pixel adds to each of its histograms.
fn check<T: Countable>(
    builder: HistogramBuilder<T>,
    channels: usize,
    masked: bool,
    scene: &Scene,
    values: impl Fn(&[T]) -> Vec<f64>,
) {
    let Scene { images, padding, corner: (left, top), offset } = *scene;
    let pitch = WIDTH * channels + padding;
    let builder = builder.image(WIDTH, HEIGHT).pitch(pitch).region(left, top, REGION.0, REGION.1);
    let memory = noise::<T>(offset + images * HEIGHT * pitch - padding);
    let samples = &memory[offset..];
    let mask_memory: Vec<u8> = noise::<u8>(offset + WIDTH * HEIGHT).iter().map(|x| x % 3).collect();

    let expected = |image: usize| -> Vec<Vec<f64>> {
        (top..top + REGION.1)
            .flat_map(|y| (left..left + REGION.0).map(move |x| (x, y)))
            .filter(|(x, y)| !masked || mask_memory[offset + y * WIDTH + x] != 0)
            .map(|(x, y)| {
                values(&samples[(image * HEIGHT + y) * pitch + x * channels..][..channels])
            })
            .collect()
    };
    let (buffer, mask) = (DEVICE.upload(&memory).unwrap(), DEVICE.upload(&mask_memory).unwrap());
    for target in targets() {
        let mut plan = build(builder.clone(), target);
        if masked {
            plan = plan.with_mask(mask.view(offset..).unwrap()).unwrap();
        }
        let counts = plan.count(buffer.view(offset..).unwrap()).unwrap().read().unwrap();
        let per_image = values(&samples[..channels]).len();
        assert_eq!(counts.len(), images * per_image);
        for (image, counts) in counts.chunks(per_image).enumerate() {
            let pixels = expected(image);
            for (c, counts) in counts.iter().enumerate() {
                let context = format!("{target:?}, image {image}, channel {c}");
                assert_counts(counts, pixels.iter().map(|pixel| pixel[c]), &context);
            }
        }
        assert_eq!(plan.count_host(samples).unwrap(), counts);
    }
}

fn each<T: Copy + Into<f64>>(pixel: &[T]) -> Vec<f64> {
    pixel.iter().map(|&sample| sample.into()).collect()
}

fn bt601(red: impl Into<u32>, green: impl Into<u32>, blue: impl Into<u32>) -> Vec<f64> {
    vec![((19595 * red.into() + 38470 * green.into() + 7471 * blue.into() + 32768) >> 16).into()]
}

fn bt709(red: u16, green: u16, blue: u16) -> Vec<f64> {
    let [red, green, blue] = [red, green, blue].map(u32::from);
    vec![((13933 * red + 46871 * green + 4732 * blue + 32768) >> 16).into()]
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn brightness_in_8_bits(scene in scenes()) {
        check(Histogram::luma(Pixels::Rgb8), 3, false, &scene, |p| bt601(p[0], p[1], p[2]));
        check(Histogram::luma(Pixels::Bgra8), 4, true, &scene, |p| bt601(p[2], p[1], p[0]));
        check(Histogram::luma(Pixels::GrayAlpha8), 2, false, &scene, |p| each(&p[..1]));
    }

    #[test]
    fn brightness_in_16_bits(scene in scenes()) {
        let fine = Histogram::luma(Pixels::Bgr16).weights(Luma::Bt709).bins(1000);
        check(fine, 3, true, &scene, |p| bt709(p[2], p[1], p[0]));
        check(Histogram::luma(Pixels::Rgba16), 4, false, &scene, |p| bt601(p[0], p[1], p[2]));
    }

    #[test]
    fn each_channel(scene in scenes()) {
        check(Histogram::per_channel(Pixels::Rgb8), 3, true, &scene, each);
        check(Histogram::<i16>::builder().channels(5).bins(2048), 5, false, &scene, each);
        check(Histogram::<f64>::builder().channels(3).range(-1.0, 1.0), 3, false, &scene, each);
    }
}

#[test]
fn long_rows_of_pixels_at_any_alignment() {
    let samples = noise::<u8>(3 * 200_001 + 16);
    let buffer = DEVICE.upload(&samples).unwrap();
    for target in targets() {
        let plan = build(Histogram::per_channel(Pixels::Rgb8), target);
        for part in (0..16).map(|offset| offset..offset + 3 * 200_001) {
            let counts = plan.count(buffer.view(part.clone()).unwrap()).unwrap().read().unwrap();
            for (c, counts) in counts.iter().enumerate() {
                let channel = samples[part.clone()].iter().skip(c).step_by(3);
                assert_counts(counts, channel.map(|&x| x.into()), &format!("{target:?}, {part:?}"));
            }
        }
    }
}

#[test]
fn a_found_range_heeds_the_region_and_the_mask() {
    let mut samples = vec![99.0f32; 2 * WIDTH * HEIGHT];
    let mut mask = vec![0u8; WIDTH * HEIGHT];
    for (x, y, first, second) in [(9, 3, 2.0, f32::NAN), (150, 20, -1.5, 0.0), (2, 3, -9.0, 50.0)] {
        let at = y * WIDTH + x;
        (mask[at], samples[at], samples[WIDTH * HEIGHT + at]) = (1, first, second);
    }
    let (mask, buffer) = (DEVICE.upload(&mask).unwrap(), DEVICE.upload(&samples).unwrap());
    for target in targets() {
        let builder = Histogram::builder().image(WIDTH, HEIGHT).region(5, 2, REGION.0, REGION.1);
        let plan = build(builder, target).with_mask(&mask).unwrap().fit(&buffer).unwrap();
        assert_eq!((plan.edges()[0], plan.edges()[256]), (-1.5, 2.0));
    }
}
