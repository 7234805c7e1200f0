//! PNG, JPEG, TIFF and BMP files.

use std::io::Cursor;

use image::{DynamicImage, ExtendedColorType, ImageFormat, RgbImage};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::support::{Array, Folder, assert_unreadable, noise};

pub const WIDTH: u32 = 6;
pub const HEIGHT: u32 = 4;
pub const PIXELS: usize = 24;

pub fn encode(format: ImageFormat, colour: ExtendedColorType, bytes: &[u8]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut file, bytes, WIDTH, HEIGHT, colour, format).unwrap();
    file.into_inner()
}

pub fn brightness<T: Copy + Into<u32>>(samples: &[T], channels: usize) -> Vec<u32> {
    let of_pixel = |pixel: &[T]| match *pixel {
        [r, g, b, ..] => (19595 * r.into() + 38470 * g.into() + 7471 * b.into() + 32768) >> 16,
        _ => pixel[0].into(),
    };
    samples.chunks(channels).map(of_pixel).collect()
}

#[track_caller]
fn assert_brightness<T: Into<f64>>(file: &[u8], meant: Vec<T>) {
    let shape = [HEIGHT as usize, WIDTH as usize];
    let expected = Array::new(&shape, meant.into_iter().map(Into::into)).dft(&[0, 1]);
    // The name says nothing of the format.
    Folder::with("IN.JPEG", file).result("fft IN.JPEG").assert_is("c8", &expected);
}

/// An uncompressed TIFF of one strip, with these tags beside those that every TIFF needs.
fn tiff_with(tags: &[(Tag, &[u16])], strip: &[u8]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut page = encoder.image_directory().unwrap();
    let offset = page.write_data(strip).unwrap() as u32;
    let sizes = [(Tag::ImageWidth, WIDTH), (Tag::ImageLength, HEIGHT)];
    let strips = [(Tag::StripOffsets, offset), (Tag::StripByteCounts, strip.len() as u32)];
    sizes.into_iter().chain(strips).for_each(|(tag, value)| page.write_tag(tag, value).unwrap());
    tags.iter().for_each(|&(tag, values)| page.write_tag(tag, values).unwrap());
    page.finish().unwrap();
    file.into_inner()
}

#[test]
fn grey_colour_and_alpha_at_full_depth() {
    use ExtendedColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    for (format, colours) in [
        (ImageFormat::Png, &[L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16][..]),
        (ImageFormat::Tiff, &[L8, Rgb8, Rgba8, L16, Rgb16, Rgba16]),
        (ImageFormat::Bmp, &[L8, Rgb8, Rgba8]),
    ] {
        for &colour in colours {
            let channels = usize::from(colour.channel_count());
            let bytes = noise(PIXELS * usize::from(colour.bits_per_pixel() / 8));
            let meant = match bytes.len() / PIXELS / channels {
                1 => brightness(&bytes, channels),
                _ => brightness::<u16>(&bytemuck::pod_collect_to_vec(&bytes), channels),
            };
            assert_brightness(&encode(format, colour, &bytes), meant);
        }
    }
}

#[test]
fn a_bmp_says_so_if_its_palette_hides_the_indices() {
    let mut file = encode(ImageFormat::Bmp, ExtendedColorType::L8, &noise(PIXELS));
    Folder::with("in.bmp", &file).warned_result("fft in.bmp", "");
    // The palette follows the two headers, which take 14 and 40 bytes.
    file[54] = 200;
    Folder::with("in.bmp", &file).warned_result("fft in.bmp", "not as the indices");
}

#[test]
fn palettes_of_four_bits() {
    let (palette, packed) = (noise(48), noise(PIXELS / 2));
    let levels = brightness(&palette, 3);
    let indices = packed.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let meant: Vec<u32> = indices.map(|index| levels[usize::from(index)]).collect();

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Four);
    encoder.set_palette(&palette);
    encoder.set_trns(&[0, 128][..]);
    encoder.write_header().unwrap().write_image_data(&packed).unwrap();
    assert_brightness(&file, meant.clone());
    Folder::with("in.png", &file).warned_result("fft in.png --bands", "not as the indices");

    let map: Vec<u16> = (0..48).map(|i| 257 * u16::from(palette[i % 16 * 3 + i / 16])).collect();
    let tags = [
        (Tag::PhotometricInterpretation, &[3][..]),
        (Tag::BitsPerSample, &[4]),
        (Tag::ColorMap, &map),
    ];
    assert_brightness(&tiff_with(&tags, &packed), meant);
}

#[test]
fn tiffs_that_are_inverted_or_have_alpha_or_hold_floats() {
    let grey = |kind: &'static [u16], bits: &'static [u16]| {
        vec![(Tag::PhotometricInterpretation, kind), (Tag::BitsPerSample, bits)]
    };
    let bytes = noise(PIXELS);
    assert_brightness(&tiff_with(&grey(&[0], &[8]), &bytes), bytes.iter().map(|v| !v).collect());

    let with_alpha =
        [grey(&[1], &[8, 8]), vec![(Tag::SamplesPerPixel, &[2]), (Tag::ExtraSamples, &[2])]];
    assert_brightness(&tiff_with(&with_alpha.concat(), &noise(48)), brightness(&noise(48), 2));

    let floats: Vec<f32> = bytes.iter().map(|&v| f32::from(v).sin()).collect();
    let tags = [grey(&[1], &[32]), vec![(Tag::SampleFormat, &[3])]].concat();
    assert_brightness(&tiff_with(&tags, bytemuck::cast_slice(&floats)), floats);
}

#[test]
fn a_tiff_with_a_plane_for_each_colour() {
    let (planes, pixels) = (noise(3 * PIXELS), PIXELS as u16);
    let tags = [
        (Tag::PhotometricInterpretation, &[2][..]),
        (Tag::BitsPerSample, &[8; 3]),
        (Tag::SamplesPerPixel, &[3]),
        (Tag::PlanarConfiguration, &[2]),
        (Tag::StripOffsets, &[8, 8 + pixels, 8 + 2 * pixels]),
        (Tag::StripByteCounts, &[pixels; 3]),
    ];
    let interleaved = Vec::from_iter((0..3 * PIXELS).map(|i| planes[i % 3 * PIXELS + i / 3]));
    assert_brightness(&tiff_with(&tags, &planes), brightness(&interleaved, 3));
}

#[test]
fn a_tiff_tag_that_claims_too_many_values_is_refused() {
    let mut file = large_picture(ImageFormat::Tiff);
    let depths = file.windows(8).rposition(|entry| entry == [2, 1, 3, 0, 3, 0, 0, 0]).unwrap();
    file[depths + 4..][..4].fill(0xff);
    assert_unreadable(&file, "damaged");
}

#[test]
fn the_pages_of_a_tiff_are_a_batch() {
    let stack = |second_width| {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        for (page, width) in noise(2 * PIXELS).chunks(PIXELS).zip([WIDTH, second_width]) {
            encoder.write_image::<colortype::Gray8>(width, PIXELS as u32 / width, page).unwrap();
        }
        file.into_inner()
    };
    let expected =
        Array::new(&[2, 4, 6], noise(2 * PIXELS).into_iter().map(f64::from)).dft(&[1, 2]);
    Folder::with("in.tif", stack(WIDTH)).result("fft in.tif").assert_is("c8", &expected);
    assert_unreadable(&stack(HEIGHT), "page 2 differs");
}

#[test]
fn jpeg_in_grey_and_in_colour() {
    for colour in [ExtendedColorType::L8, ExtendedColorType::Rgb8] {
        let file =
            encode(ImageFormat::Jpeg, colour, &noise(PIXELS * usize::from(colour.channel_count())));
        let decoded = image::load_from_memory(&file).unwrap().into_rgb8();
        assert_brightness(&file, brightness(&decoded, 3));
    }
}

#[test]
fn further_pictures_in_a_jpeg_are_mentioned() {
    let one = encode(ImageFormat::Jpeg, ExtendedColorType::L8, &noise(PIXELS));
    let two = [&one[..2], b"\xff\xe2\0\x16MPF\0", &[0; 16], &one[2..], &one].concat();
    let result = Folder::with("in", two).warned_result("fft in", "first of its pictures");
    result.assert_is("c8", &Folder::with("in", one).result("fft in"));
}

fn large_picture(format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let picture = RgbImage::from_raw(64, 64, noise(3 * 64 * 64)).unwrap();
    DynamicImage::from(picture).write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn a_truncated_image_is_refused_not_filled_in() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Tiff, ImageFormat::Bmp] {
        let whole = large_picture(format);
        for len in [5, 20, whole.len() / 2, whole.len() - 100] {
            assert_unreadable(&whole[..len], "truncated");
        }
    }
}

#[test]
fn a_header_that_claims_too_many_pixels_is_refused() {
    let patched = |mut file: Vec<u8>, offset: usize, size: &[u8]| {
        file[offset..][..2 * size.len()].copy_from_slice(&size.repeat(2));
        file
    };
    let jpeg = large_picture(ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc0]).unwrap() + 5;
    let huge = [
        (Tag::ImageWidth, &[60000][..]),
        (Tag::ImageLength, &[60000]),
        (Tag::PhotometricInterpretation, &[1]),
    ];
    for file in [
        patched(large_picture(ImageFormat::Png), 16, &60000_u32.to_be_bytes()),
        patched(large_picture(ImageFormat::Bmp), 18, &60000_u32.to_le_bytes()),
        patched(jpeg.clone(), frame, &60000_u16.to_be_bytes()),
        tiff_with(&huge, &noise(PIXELS)),
    ] {
        assert_unreadable(&file, "claims 60000x60000 pixels");
    }
    assert_unreadable(&patched(jpeg, frame, &128_u16.to_be_bytes()), "truncated");
}
