//! `tune`

use clspectra::{Convolution, ConvolutionMode, Device, RealFft};

use crate::support::Folder;

fn tune(folder: &Folder, cache: &str, arguments: &str) -> (bool, String, String) {
    let mut command = folder.command(&format!("tune {arguments}"));
    let output = command.env("CLSPECTRA_CACHE", cache).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    (output.status.success(), stdout, stderr)
}

#[test]
fn later_plans_find_what_was_measured() {
    let (folder, arguments) = (Folder::new(), "4 --real --in-place --batch 3");
    let (succeeded, first, remarks) = tune(&folder, "cache", arguments);
    assert!(succeeded && remarks.is_empty(), "{remarks}");
    let device = Device::builder().cache_folder(folder.path("cache")).open().unwrap();
    let lines: Vec<&str> = first.lines().collect();
    assert_eq!(lines[0], device.info().to_string());
    assert!(lines[1].starts_with("4, batch 3: ") && lines[1].ends_with("times as fast"), "{first}");
    assert!(lines[2].starts_with("kept in ") && lines[2].ends_with("cache"), "{first}");

    let plan = RealFft::<f32>::builder([4]).in_place().measure().build(&device).unwrap();
    assert!(plan.describe().cache_hit());
    assert!(tune(&folder, "cache", arguments).1.contains("(tuned earlier)"));
}

#[test]
fn later_convolutions_find_what_was_measured() {
    let folder = Folder::new();
    let (succeeded, times, remarks) =
        tune(&folder, "cache", "3 --filter 2 --mode same --real --batch 2");
    assert!(succeeded && times.contains("\n3, batch 2: "), "{times}{remarks}");
    let device = Device::builder().cache_folder(folder.path("cache")).open().unwrap();
    let builder = Convolution::<f32>::builder([3], [2]).mode(ConvolutionMode::Same).measure();
    let plan = builder.build(&device, &device.upload(&[1.0, 2.0]).unwrap()).unwrap();
    assert!(plan.describe().cache_hit());
}

#[test]
fn with_no_shape_the_device_is_measured() {
    let folder = Folder::new();
    let listed = |flags: &str| {
        let mut command = folder.command(&format!("devices {flags}"));
        String::from_utf8(command.env("CLSPECTRA_CACHE", "cache").output().unwrap().stdout).unwrap()
    };
    assert!(listed("").contains("profile estimated") && !listed("--json").contains("measured"));
    let (succeeded, figures, remarks) = tune(&folder, "cache", "");
    assert!(succeeded && figures.contains("\nmeasured: memory "), "{figures}{remarks}");
    assert!(listed("").contains("profile measured"));
    assert!(listed("--json").contains(r#""profile": "measured""#));
}

#[test]
fn a_cache_that_keeps_nothing_is_reported() {
    let folder = Folder::with("file", "");
    let (succeeded, times, remarks) = tune(&folder, "off", "2 --batch 1");
    assert!(succeeded && remarks.contains("cache is off"), "{remarks}");
    assert!(times.contains(" before, ") && !times.contains("kept"), "{times}");
    let (succeeded, _, remarks) = tune(&folder, "file/cache", "2");
    assert!(!succeeded && remarks.contains("cannot keep results in"), "{remarks}");
}

#[test]
fn impossible_shapes_are_refused() {
    let folder = Folder::new();
    folder.refuses("tune 8x8 8 --axes 1", "no axis 1");
    folder.refuses("tune 4294967296x4294967296", "cannot tune");
    folder.refuses("tune 2 --batch 9999999999999999999", "cannot tune");
    folder.refuses("tune 8 --filter 3x3", "the same number of axes");
    for misuse in [
        "--real",
        "--filter 3",
        "0",
        "8x",
        "eight",
        "8 --batch 0",
        "8 --mode same",
        "8 --filter 3 --in-place",
    ] {
        let output = folder.command(&format!("tune {misuse}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{misuse}");
    }
}
