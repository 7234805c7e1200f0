//! The flags of `dct`. The expected numbers are SciPy's.

use std::f64::consts::SQRT_2;

use crate::support::{Array, Folder, npy};

#[test]
fn each_flag_chooses_what_it_says() {
    let folder = Folder::with("in.npy", npy("<f4", &[2, 3], &[4_f32, 3.0, 5.0, 1.0, 0.0, 2.0]));
    let root_3 = 3_f64.sqrt();
    for (flags, expected) in [
        ("", [24.0, -root_3, 3.0, 6.0, -root_3, 3.0]),
        ("--type 1 --axes 0", [5.0, 3.0, 7.0, 3.0, 3.0, 3.0]),
        ("--type 3 --inverse", [4.0, -root_3 / 6.0, 0.5, 1.0, -root_3 / 6.0, 0.5]),
        ("--sine --axes 0 --norm ortho", [5.0, 3.0, 7.0, 3.0, 3.0, 3.0].map(|y| y / SQRT_2)),
    ] {
        folder
            .result(&format!("dct {flags} in.npy"))
            .assert_is("f4", &Array::new(&[2, 3], expected));
    }
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with("one.npy", npy("<f4", &[1], &[1_f32]));
    folder.write("complex.npy", npy("<c8", &[2], &[0_f32; 4]));
    folder.refuses("dct one.npy --type 1 -o out.npy", "type I needs at least 2 points");
    folder.refuses("dct complex.npy -o out.npy", "the input is complex");
    folder.refuses("dct one.npy -o out.png", ".npy");
}
