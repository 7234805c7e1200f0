//! What the release tuned is still found and used. `scripts/check-release` checks its other promises.

use std::fs;
use std::path::Path;

use clspectra::{Description, Device, Fft, Hexagon, RealFft, Result};
use xxhash_rust::xxh3::xxh3_128;

/// The release's hash for the names and the checksums of its cache's files.
fn hash(seed: u128, parts: &[&str]) -> u128 {
    let mut bytes = seed.to_le_bytes().to_vec();
    for part in parts {
        bytes.extend((part.len() as u64).to_le_bytes());
        bytes.extend(part.as_bytes());
    }
    xxh3_128(&bytes)
}

/// Writes the file that the release would have left for this device. A file that it did leave
/// would serve only on the same device and driver.
fn store_as_released(device: &Device, folder: &Path, name: &str, record: &str) {
    let info = device.info();
    let mut platforms = ocl::Platform::list().into_iter();
    let platform = platforms.find(|platform| platform.name().unwrap().trim() == info.platform());
    let platform_version = platform.unwrap().version().unwrap();
    let identity = [
        "clspectra cache 1",
        info.name(),
        info.vendor(),
        info.platform(),
        platform_version.trim(),
        info.driver(),
        info.opencl_version(),
    ];
    let id = hash(hash(0, &identity), &["record", name]);
    let contents = [&hash(id, &[record]).to_le_bytes(), record.as_bytes()].concat();
    fs::write(folder.join(format!("{id:032x}.clspectra")), contents).unwrap();
}

fn small_device(folder: &Path) -> Result<Device> {
    let limits = Device::builder().portable(true).max_group_size(16).max_local_memory(16 << 10);
    limits.cache_folder(folder).open()
}

/// The record has groups of seven work-items, which the cost model would not choose.
fn assert_found(name: &str, lines: &str, plan: fn(&Device) -> Result<Description>) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let device = small_device(folder.path())?;
    let is_tuned = || plan(&device).map(|plan| plan.to_string().contains("on 7 work-items"));
    assert!(!is_tuned()?);
    let (name, record) =
        (format!("{name} limits 16 16384 true"), format!("clspectra tuning 1\n{lines}"));
    store_as_released(&device, folder.path(), &name, &record);
    assert!(is_tuned()?, "the record called `{name}` is not in use");
    Ok(())
}

#[test]
fn a_tuned_complex_transform_is_found() -> Result<()> {
    assert_found(
        "fft [64] axes [0] bytes [8, 8] strides [1] [1] distances 64 64 inverse false in-place true",
        "axis 8 8\nlaunch 4 0 0 0 4 7 0\nlaunch 8 0 0 0 2 7 0\n",
        |device| Ok(Fft::<f32>::builder([64]).in_place().build(device)?.describe()),
    )
}

#[test]
fn a_tuned_inverse_of_a_real_transform_is_found() -> Result<()> {
    assert_found(
        "fft [64] axes [0] bytes [8, 4] strides [1] [1] distances 33 64 inverse true in-place false",
        "axis 64\nlaunch 8 1 0 0 1 7 1\n",
        |device| Ok(RealFft::<f32>::builder([64]).inverse_only().build(device)?.describe()),
    )
}

#[test]
fn a_tuned_lattice_is_found() -> Result<()> {
    assert_found(
        "lattice [4, 12] axes [0, 1] bytes [8, 8] strides [12, 1] [12, 1] distances 48 48 inverse false in-place false",
        "axis 4\naxis 12\nlaunch 4 0 0 0 1 7 0\n",
        |device| Ok(Fft::<f32>::on_lattice(Hexagon::new(4)?).build(device)?.describe()),
    )
}

/// This prime went by Bluestein's algorithm, and without a record now goes by Rader's.
#[test]
fn a_tuned_prime_keeps_its_algorithm() -> Result<()> {
    assert_found(
        "fft [37] axes [0] bytes [8, 8] strides [1] [1] distances 37 37 inverse false in-place false",
        "axis 37\nlaunch 8 0 0 0 1 7 0\n",
        |device| {
            let plan = Fft::<f32>::builder([37]).build(device)?.describe();
            let is_tuned = plan.to_string().contains("on 7 work-items");
            // The source defines this step whether or not it takes it.
            let is_raders = plan.sources().concat().matches("CONVOLVE_WITH_ROOTS(").count() > 1;
            assert_ne!(is_tuned, is_raders);
            Ok(plan)
        },
    )
}

/// On a GPU, one item of this size would otherwise get kernels of its own.
#[test]
fn a_tuned_transform_is_found_for_a_single_item() -> Result<()> {
    assert_found(
        "fft [128, 128] axes [0, 1] bytes [8, 8] strides [128, 1] [128, 1] distances 16384 16384 inverse false in-place false",
        "axis 128\naxis 128\nlaunch 8 0 0 0 1 7 0\nlaunch 8 0 0 0 1 7 0\n",
        |device| Ok(Fft::<f32>::builder([128, 128]).batch(1).build(device)?.describe()),
    )
}

#[test]
fn a_new_measurement_takes_the_place_of_the_releases() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let (device, builder) = (small_device(folder.path())?, Fft::<f32>::builder([2]).batch(2));
    let name = "fft [2] axes [0] bytes [8, 8] strides [1] [1] distances 2 2 inverse false in-place false limits 16 16384 true";
    store_as_released(
        &device,
        folder.path(),
        name,
        "clspectra tuning 1\naxis 2\nlaunch 4 0 0 0 1 7 0\n",
    );
    assert!(builder.build(&device)?.describe().to_string().contains("on 7 work-items"));
    let measured = builder.clone().measure().build(&device)?.describe();
    assert!(!measured.cache_hit());
    assert_eq!(builder.build(&device)?.describe().sources(), measured.sources());
    assert!(builder.measure().build(&device)?.describe().cache_hit());
    Ok(())
}
