//! TIFF files as microscopes and other instruments save them.

use std::io::Cursor;

use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype::Gray8};

use crate::made::{Page, noise, tiff};
use crate::support::{Array, Folder, assert_unreadable};

/// Asserts the samples that are read, and that standard error has `warning` or else nothing.
#[track_caller]
fn assert_read<T: Copy + Into<f64>>(file: &[u8], shape: &[usize], meant: &[T], warning: &str) {
    let expected = Array::new(shape, meant.iter().map(|&sample| sample.into()));
    let result = Folder::with("in.tif", file).warned_result("fft in.tif --axes -1", warning);
    result.assert_is("c8", &expected.dft(&[shape.len() - 1]));
}

fn words(len: usize) -> Vec<u16> {
    bytemuck::pod_collect_to_vec(&noise(2 * len))
}

fn deep_page() -> Page {
    Page::new(6, 4, 16, &[&noise(48)])
}

#[test]
fn stacks_with_one_directory_give_every_plane() {
    let stack = deep_page().followed_by(&noise(144)[48..]);
    let imagej = stack.clone().described("ImageJ=1.54f\nimages=3\nslices=3\n");
    let metamorph = stack.clone().tag(33629, &[0; 3]);
    let tifffile = stack.described(r#"{"shape": [3, 4, 6], "truncated": true}"#);
    for page in [imagej, metamorph.clone(), tifffile] {
        let file = page.file();
        assert_read(&file, &[3, 4, 6], &words(72), "");
        assert_unreadable(&file[..file.len() - 1], "truncated");
    }
    assert_unreadable(&metamorph.compressed(5).file(), "compressed MetaMorph stack of 3 planes");
    assert_unreadable(&deep_page().tag(32997, &[3]).file(), "3 planes in one page");
}

#[test]
fn planes_that_are_elsewhere_are_mentioned() {
    let extract = deep_page().described("ImageJ=1.54f\nimages=3\n");
    assert_read(&extract.file(), &[4, 6], &words(24), "counts 3 planes; it holds 1");
    let ome = deep_page().described(r#"<OME ><UUID FileName="a.tif"/><UUID FileName="b.tif"/>"#);
    assert_read(&ome.file(), &[4, 6], &words(24), "one file of an OME set");
}

#[test]
fn a_display_table_does_not_change_a_measurement() {
    assert_read(&deep_page().tag(262, &[0]).file(), &[4, 6], &words(24), "");
    let floats = Vec::from_iter((0..24_u8).map(|i| 1.5 * f32::from(i)));
    let page = Page::new(6, 4, 32, &[bytemuck::cast_slice(&floats)]).tag(339, &[3]);
    assert_read(&page.tag(262, &[0]).file(), &[4, 6], &floats, "");

    let imagej = Page::new(6, 4, 8, &[&noise(24)]).described("ImageJ=1.54f\n");
    assert_read(&imagej.clone().tag(262, &[0]).file(), &[4, 6], &noise(24), "");
    let coloured = imagej.tag(262, &[3]).tag(320, &[9000; 768]);
    assert_read(&coloured.file(), &[4, 6], &noise(24), "without its palette");
    assert_read(&deep_page().without(262).file(), &[4, 6], &words(24), "");
}

#[test]
fn bits_and_bytes_in_any_order() {
    let reversed = Vec::from_iter(noise(48).iter().map(|byte| byte.reverse_bits()));
    assert_read(&Page::new(6, 4, 16, &[&reversed]).tag(266, &[2]).file(), &[4, 6], &words(24), "");
    let swapped = Vec::from_iter(words(24).iter().map(|word| word.swap_bytes()));
    for magic in [b"MM\0*", b"MM\0+"] {
        assert_read(&tiff(magic, &[deep_page().compressed(8)]), &[4, 6], &swapped, "");
    }
    let twelve = Page::new(3, 2, 12, &[b"\x12\x34\x56\x78\x90\xab\xcd\xef\x00\x10"]);
    assert_read(&twelve.file(), &[2, 3], &[0x123, 0x456, 0x789, 0xabc, 0xdef, 1], "");
}

#[test]
fn a_thumbnail_is_passed_over_wherever_it_is() {
    let small = Page::new(2, 2, 8, &[&noise(4)]);
    let thumbnail = small.clone().tag(254, &[1]);
    for pages in [
        [thumbnail.clone(), deep_page()],
        [thumbnail.clone().tag(330, &[0]), deep_page()],
        [deep_page(), small.clone().tag(255, &[2])],
    ] {
        assert_read(&tiff(b"II*\0", &pages), &[4, 6], &words(24), "left out: 1");
    }
    assert_read(&thumbnail.file(), &[2, 2], &noise(4), "only what it marks as thumbnails");
    assert_unreadable(&tiff(b"II*\0", &[small, deep_page()]), "page 2 differs");
}

#[test]
fn samples_that_are_not_colours_or_alpha_are_bands() {
    for (bands, photometric, warning) in [(2, 1, ""), (5, 1, ""), (4, 2, "read as bands")] {
        let (planar, shape) = (noise(24 * bands), [bands, 4, 6]);
        let mixed = Vec::from_iter((0..24 * bands).map(|i| planar[i % bands * 24 + i / bands]));
        let page = |blocks: &[&[u8]]| {
            Page::new(6, 4, 8, blocks).tag(277, &[bands as u32]).tag(262, &[photometric])
        };
        assert_read(&page(&[&mixed]).tag(338, &[0]).file(), &shape, &planar, warning);
        let planes = page(&Vec::from_iter(planar.chunks(24))).tag(284, &[2]);
        assert_read(&planes.file(), &shape, &planar, warning);
    }
    let pairs = Page::new(2, 2, 8, &[&[1, 7, 1, 8, 2, 8, 1, 8]]).tag(277, &[2]);
    assert_read(&pairs.clone().tag(338, &[2]).file(), &[2, 2], &[1, 1, 2, 1], "taken as alpha");

    let folder = Folder::with("in.tif", tiff(b"II*\0", &[pairs.clone(), pairs]));
    assert_eq!(folder.result("fft in.tif").shape, [2, 2, 2, 2]);
    folder.run("histogram in.tif --per-channel --bins 2 --range 0,16 -o out.csv");
    assert_eq!(folder.text("out.csv"), "low,high,band 1,band 2\n0,8,8,2\n8,16,0,6\n");
}

#[test]
fn tiles_that_overhang_the_image_in_every_compression() {
    let tiled = |width, height, tiles: &[&[u8]]| {
        Page::new(width, height, 8, tiles).tag(322, &[16]).tag(323, &[16])
    };
    assert_read(&tiled(12, 16, &[&[7; 256]]).compressed(5).file(), &[16, 12], &[7; 192], "");

    // Two planes of 2 x 2 tiles, with runs for LZW to find.
    let tiles = Vec::from_iter(noise(2048).iter().map(|byte| byte / 100));
    let sample = |i: usize| {
        let (plane, y, x) = (i / 360, i / 18 % 20, i % 18);
        tiles[(4 * plane + y / 16 * 2 + x / 16) * 256 + y % 16 * 16 + x % 16]
    };
    let page = tiled(18, 20, &Vec::from_iter(tiles.chunks(256))).tag(277, &[2]).tag(284, &[2]);
    for compression in [5, 8, 32773] {
        let file = page.clone().compressed(compression).file();
        assert_read(&file, &[2, 20, 18], &Vec::from_iter((0..720).map(sample)), "");
    }
}

#[test]
fn careless_lengths_do_no_harm() {
    for (tag, values) in [(279, &[][..]), (279, &[0]), (279, &[9999]), (278, &[0])] {
        assert_read(&deep_page().tag(tag, values).file(), &[4, 6], &words(24), "");
    }
}

#[test]
fn a_predictor_with_no_true_compression_follows_its_writer_or_is_refused() {
    let (stored, sums) = ([5_u8, 1, 1, 1], [5_u8, 6, 7, 8]);
    let plain = Page::new(4, 1, 8, &[&stored]).tag(317, &[2]);
    for page in [plain.clone(), plain.clone().compressed(32773)] {
        assert_read(&page.clone().text(305, "tifffile.py").file(), &[1, 4], &sums, "");
        assert_read(&page.clone().file_with_pixels_first(), &[1, 4], &stored, "");
        assert_unreadable(&page.file(), "programs differ on whether that applies; in Python");
    }
    assert_read(&plain.compressed(5).file_with_pixels_first(), &[1, 4], &sums, "");

    // The `tiff` crate also puts its pixels first, but it applies the predictor.
    let mut file = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Packbits);
    encoder.with_predictor(Predictor::Horizontal).write_image::<Gray8>(4, 1, &sums).unwrap();
    assert_unreadable(file.get_ref(), "programs differ");
}

#[test]
fn planes_that_are_marked_as_colours_can_be_kept_apart() {
    for planes in [3, 4] {
        let samples = noise(48 * planes);
        let page = |samples: &[u8]| {
            let page = Page::new(6, 4, 8, &Vec::from_iter(samples.chunks(24))).tag(262, &[2]);
            let page = page.tag(277, &[planes as u32]).tag(284, &[2]);
            if planes == 4 { page.tag(338, &[2]) } else { page }
        };
        let pages = Vec::from_iter(samples.chunks(24 * planes).map(page));
        let folder = Folder::with("in.tif", tiff(b"II*\0", &pages));
        assert_eq!(folder.warned_result("fft in.tif", "--bands keeps them apart").shape, [2, 4, 6]);
        let expected = Array::new(&[2, planes, 4, 6], samples.into_iter().map(f64::from));
        folder.warned_result("fft in.tif --bands", "").assert_is("c8", &expected.dft(&[2, 3]));
    }
}

#[test]
fn ycbcr_has_the_range_and_the_weights_that_its_tags_give() {
    let page = |pixels: &[u8]| {
        Page::new(3, 1, 8, &[pixels]).tag(262, &[6]).tag(277, &[3]).tag(530, &[1, 1])
    };
    // Black, white and red, as ffmpeg saves them and then with BT.709's weights.
    let ranges = [16_000, 235_000, 128_000, 240_000, 128_000, 240_000];
    let video = page(&[16, 128, 128, 235, 128, 128, 81, 90, 240]).thousandths(532, &ranges);
    assert_read(&video.file(), &[1, 3], &[0, 255, 76], "");
    let wide = page(&[0, 128, 128, 255, 128, 128, 54, 99, 255]).thousandths(529, &[213, 715, 72]);
    assert_read(&wide.file(), &[1, 3], &[0, 255, 76], "");
}

#[test]
fn a_refusal_names_the_cause_and_a_way_to_convert() {
    for (tag, value, cause) in [
        (259, 50000, "Zstandard, cannot be read; in Python, convert it with"),
        (259, 3, "Group 3"),
        (339, 6, "complex"),
        (258, 24, "24 bits"),
    ] {
        assert_unreadable(&deep_page().tag(tag, &[value]).file(), cause);
    }
}
