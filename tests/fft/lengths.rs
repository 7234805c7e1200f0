//! One case for each route that the planner can take.

use clspectra::{Device, Norm};

use crate::case::{Case, device, small_device};

fn check_named(device: &Device, names: &[&str]) {
    for name in names {
        Case::named(name).check(device);
    }
}

#[test]
fn smooth_lengths_take_one_pass_and_no_scratch() {
    let names = [
        "c32 1",
        "c32 2",
        "c32 8",
        "c32 100",
        "c32 1024 inverse",
        "c32 1080 in-place",
        "c32 2187",
        "c32 1001",
        "c64 256",
        "c64 1000 inverse in-place",
    ];
    // Mesa's CPU driver limits each kernel to 32 work-items, which hold 512 points.
    let is_narrow = device().info().name().starts_with("llvmpipe");
    for name in names {
        let case = Case::named(name);
        let description = case.check(&device());
        if is_narrow && case.shape[0] > 512 {
            assert_eq!(description.passes(), 2, "{name}");
            continue;
        }
        assert_eq!(
            (description.passes(), description.launches(), description.scratch_bytes()),
            (1, 1, 0),
            "{name}"
        );
    }
}

#[test]
fn every_norm_in_both_directions() {
    for norm in [Norm::Backward, Norm::Ortho, Norm::Forward, Norm::None] {
        for name in ["c32 100", "c32 100 inverse", "r32 6x10", "r32 6x10 inverse"] {
            assert_eq!(Case { norm, ..Case::named(name) }.check(&device()).passes(), 1);
        }
    }
}

/// On an H100 the first three go round a ring of scratch, and the last crowds its tile.
#[test]
fn long_batches_of_long_items() {
    for name in ["r32 65536", "r32 256x256 inverse", "c32 32768 in-place", "r32 40000"] {
        Case { items: 50, ..Case::named(name) }.check(&device());
    }
}

#[test]
fn batches_that_do_not_fill_a_group() {
    for items in [512, 513, 575, 1001] {
        Case { items, ..Case::named("c32 8") }.check(&device());
    }
}

#[test]
fn primes() {
    check_named(
        &device(),
        &[
            "c32 17",
            "c64 31",
            "c32 37",
            "c32 79 in-place",
            "c32 127 inverse",
            "c64 257 in-place",
            "c32 1009",
            "c32 641",
            "c64 67x6",
        ],
    );
}

#[test]
fn real_lengths() {
    let names = ["r32 1", "r32 2", "r32 4", "r32 15", "r32 1024", "r64 134", "r32 37", "r32 94"];
    for name in names {
        check_named(&device(), &[name, &format!("{name} inverse")]);
    }
    check_named(&device(), &["r32 1000 in-place", "r32 15 inverse in-place"]);
}

#[test]
fn several_axes() {
    let names = [
        "c32 32x32",
        "c32 96x200 inverse in-place",
        "c64 6x5x4x3",
        "r32 120x90",
        "r32 120x90 inverse",
        "r64 9x37x12 inverse in-place",
    ];
    check_named(&device(), &names);
}

#[test]
fn long_lengths() {
    check_named(
        &device(),
        &["c32 65536", "c32 44100 inverse in-place", "r32 65536", "r32 65536 inverse"],
    );
}

#[test]
fn long_routes_under_low_limits() {
    let names = [
        "c32 6000",
        "c64 211",
        "r32 1125",
        "r32 1125 inverse in-place",
        "r32 3x600 in-place",
        "r32 3x600 inverse",
        "r32 214",
        "r32 214 inverse",
        "c32 150x97 in-place",
    ];
    let device = small_device(4, 1024);
    for name in names {
        assert!(Case::named(name).check(&device).passes() > 1, "{name}");
    }
}
