//! The same results within any device's limits.

use clspectra::{Complex32, Complex64, Device, ErrorKind, Fft};

use crate::case::{Case, check_all, device, small_device};
use crate::reference::{Random, error};

/// Between them they take exchanges, columns, a long axis, a convolution and the real steps.
const NAMES: [&str; 6] = [
    "c32 4096",
    "c32 60x64 inverse",
    "c64 1000 in-place",
    "c32 257",
    "r32 2048",
    "r32 30x50 inverse",
];

/// Every pair of limits, each with every `step`th case, starting at a different one.
fn cases_within_limits(step: usize) -> Vec<(Device, Case)> {
    let limits = [1, 32, 64, 256].into_iter().flat_map(|group| [16, 32, 64].map(|k| (group, k)));
    let cases = limits.enumerate().flat_map(|(number, (group_size, kibibytes))| {
        let device = small_device(group_size, kibibytes << 10);
        let names = NAMES.into_iter().skip(number % step).step_by(step);
        names.map(move |name| (device.clone(), Case::named(name)))
    });
    cases.collect()
}

#[test]
fn groups_and_local_memory_of_any_size() {
    check_all(&cases_within_limits(5));
}

#[test]
#[ignore = "compiles a hundred kernels"]
fn every_case_within_every_limit() {
    check_all(&cases_within_limits(1));
}

#[test]
fn without_capabilities() {
    let device = Device::builder().portable(true).open().unwrap();
    for name in NAMES {
        assert_eq!(Case::named(name).check(&device).capabilities(), [""; 0], "{name}");
    }
}

#[test]
fn a_batch_larger_than_the_largest_allocation() {
    let (mut random, len, items) = (Random(5), 1440, 23);
    let input: Vec<_> = (0..items * len).map(|_| Complex32::from(random.sample() as f32)).collect();
    let transformed = |device: &Device| -> Vec<Complex64> {
        let mut output = vec![Complex32::ZERO; input.len()];
        let fft = Fft::<f32>::builder([len]).build(device).unwrap();
        fft.forward_host(&input, &mut output).unwrap();
        output.iter().map(|z| Complex64::new(z.re.into(), z.im.into())).collect()
    };
    let expected = transformed(&device());
    for portable in [false, true] {
        let limited =
            Device::builder().max_group_size(16).max_local_memory(2048).portable(portable);
        let limited = limited.max_allocation(32 << 10).open().unwrap();
        assert_eq!(limited.upload(&input).unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert!(error(&transformed(&limited), &expected) <= 2.0 * Case::new(&[len]).error_bound());
    }
}

#[test]
fn scratch_keeps_within_the_largest_allocation() {
    // The convolution needs more than twice the room that the data takes.
    let case = Case { items: 9, ..Case::named("c32 1019 in-place") };
    let limited = Device::builder().max_group_size(16).max_local_memory(2048);
    let scratch = case.check(&limited.max_allocation(80 << 10).open().unwrap()).scratch_bytes();
    assert!(case.items * scratch > 80 << 10);
}
