//! What the answers about known devices are taken to mean.

use super::architecture::Architecture;
use super::known::*;
use super::{Answers, DeviceKind, Limits, Profile};
use crate::plan::Number;

#[test]
fn each_device_is_seen_as_the_hardware_that_it_is() {
    use Architecture::{Cdna, Intel, Nvidia, Other, Rdna};
    use DeviceKind::{Cpu, DiscreteGpu, IntegratedGpu};
    for (answers, kind, architecture, compute_units) in [
        (h100(), DiscreteGpu, Nvidia, 132),
        (rtx_3060(), DiscreteGpu, Nvidia, 28),
        (rocm_mi210(), DiscreteGpu, Cdna, 104),
        (rocm_rx_6800(), DiscreteGpu, Rdna, 30),
        (rocm_apu(), IntegratedGpu, Cdna, 8),
        (neo_iris_xe(), IntegratedGpu, Intel, 6),
        (neo_arc_a770(), DiscreteGpu, Intel, 32),
        (rusticl_rx_7900(), DiscreteGpu, Rdna, 48),
        (rusticl_vega(), DiscreteGpu, Cdna, 64),
        (rusticl_iris_xe(), IntegratedGpu, Intel, 6),
        (rusticl_llvmpipe(), Cpu, Other, 8),
        (zink_h100(), DiscreteGpu, Nvidia, 192),
        (zink_llvmpipe(), Cpu, Other, 1),
        (direct3d_rtx_3060(), DiscreteGpu, Nvidia, 192),
        (apple_m2(), IntegratedGpu, Other, 10),
        (pocl_cpu(), Cpu, Other, 16),
        (pocl_h100(), DiscreteGpu, Nvidia, 132),
    ] {
        let (limits, name) = (Limits::of(&answers), &answers.name);
        let seen = (DeviceKind::of(&answers), limits.architecture, limits.compute_units);
        assert_eq!(seen, (kind, architecture, compute_units), "{name}");
        assert_eq!(limits.is_gpu, kind != Cpu, "{name}");
        assert_eq!(limits.cuts_loops_short(), name.contains("llvmpipe"), "{name}");
        assert_eq!(answers.why_unusable(), None, "{name}");
    }
}

#[test]
fn only_nvidias_own_driver_gets_its_exemptions() {
    for (answers, is_own) in
        [(h100(), true), (pocl_h100(), false), (zink_h100(), false), (direct3d_rtx_3060(), false)]
    {
        let limits = Limits::of(&answers);
        let exemptions = [
            limits.extended_local_memory().is_some(),
            limits.honours_required_group_size(),
            limits.orders_groups(),
            limits.merges_increments(),
            limits.verbose_build_option().is_some(),
            !limits.needs_flush(),
        ];
        assert_eq!(exemptions, [is_own; 6], "{}", answers.platform);
    }
}

#[test]
fn mesas_compiler_is_known_behind_each_of_its_drivers() {
    let optimises = |answers| Limits::of(&answers).optimises_source;
    assert_eq!([rusticl_vega(), zink_h100(), direct3d_rtx_3060()].map(optimises), [false; 3]);
    assert_eq!([rocm_rx_6800(), neo_iris_xe(), pocl_cpu()].map(optimises), [true; 3]);
}

#[test]
fn hidden_double_precision_comes_with_the_way_to_show_it() {
    let refusal = |answers| Limits::of(&answers).check_supports(Number::F64).unwrap_err();
    assert!(refusal(rusticl_iris_xe()).to_string().contains("RUSTICL_FEATURES=fp64"));
    assert!(!refusal(neo_iris_xe()).to_string().contains("RUSTICL"));
}

#[test]
fn a_device_that_cannot_serve_says_why() {
    for (answers, reason) in [
        (clover_rx_580(), "RUSTICL_ENABLE=radeonsi"),
        (Answers { version: "OpenCL 1.1 CUDA".into(), ..rtx_3060() }, "older than OpenCL 1.2"),
        (Answers { is_available: false, ..rtx_3060() }, "not available"),
        (Answers { has_compiler: false, ..rtx_3060() }, "no compiler"),
        (Answers { extensions: String::new(), ..rusticl_vega() }, "64-bit integers"),
        (Answers { has_ieee_floats: false, ..rusticl_vega() }, "towards zero"),
    ] {
        assert!(answers.why_unusable().unwrap().contains(reason), "{reason}");
    }
}

#[test]
fn the_best_device_comes_first_through_its_best_driver() {
    for best_first in [
        vec![h100(), rtx_3060(), neo_iris_xe(), pocl_cpu(), rusticl_llvmpipe(), clover_rx_580()],
        vec![rtx_3060(), direct3d_rtx_3060()],
        vec![h100(), pocl_h100()],
        vec![rocm_rx_6800(), rusticl_rx_7900()],
        vec![neo_iris_xe(), rusticl_iris_xe()],
        vec![rusticl_vega(), rocm_apu()],
        vec![rusticl_rx_7900(), rtx_3060()],
        vec![zink_h100(), pocl_cpu(), zink_llvmpipe()],
    ] {
        let listed = Vec::from_iter(&best_first);
        let is_better = |a: &Answers, b: &Answers| a.rank(&listed) < b.rank(&listed);
        assert!(best_first.is_sorted_by(is_better), "{}", best_first[0].name);
    }
}

#[test]
fn launches_are_bounded_by_the_size_of_the_device_and_of_its_numbers() {
    let points = |answers| [8, 16].map(|bytes| Limits::of(&answers).launch_points(bytes) >> 20);
    assert_eq!(points(neo_iris_xe()), [24, 12]);
    assert_eq!(points(rtx_3060()), [112, 56]);
    for answers in [h100(), pocl_cpu()] {
        assert_eq!(Limits::of(&answers).launch_elements(1), usize::MAX);
        assert_eq!(points(answers), [128, 128]);
    }
}

#[test]
fn estimates_come_near_what_cards_are_known_to_do() {
    // Bandwidth, cache and rates. Beyond the H100 and the H200 they are the makers' figures, with
    // seven eighths of the bandwidth and three quarters of the cache.
    for (answers, within, known) in [
        (h100(), 1.02, [2960, 24 << 20, 33_000, 16_500]),
        (h200(), 1.02, [4200, 24 << 20, 33_000, 16_500]),
        (rtx_3060(), 1.4, [315, 9 << 18, 6370, 100]),
        (rocm_mi210(), 2.1, [1430, 6 << 20, 11_300, 11_300]),
        (rocm_rx_6800(), 2.2, [450, 96 << 20, 8080, 505]),
    ] {
        let Profile { bandwidth, cache_bytes, f32_rate, f64_rate, .. } =
            Profile::estimated(&answers);
        for (found, known) in [bandwidth, cache_bytes, f32_rate, f64_rate].into_iter().zip(known) {
            let ratio = found.max(known) as f64 / found.min(known) as f64;
            assert!(ratio < within, "{}: {found} for {known}", answers.name);
        }
    }
}

#[test]
fn a_reported_cache_counts_only_where_it_is_the_last() {
    let cache = |answers| Profile::estimated(&answers).cache_bytes;
    assert_eq!(cache(neo_arc_a770()), 12 << 20);
    assert_eq!(cache(Answers { global_cache: 4 << 20, ..h100() }), cache(h100()));
}

#[test]
fn noise_is_rounded_out_of_a_measured_profile() {
    let estimate = Profile::estimated(&h100());
    let rounded = |bandwidth| Profile { bandwidth, ..estimate }.rounded(&estimate);
    assert_eq!([2800, 3200].map(rounded), [estimate; 2]);
    assert_eq!([4000, 4400].map(|measured| rounded(measured).bandwidth / 100), [42; 2]);
    assert_eq!(rounded(0).bandwidth, 1);
}

#[test]
fn only_a_whole_record_of_a_profile_is_read() {
    let record = "clspectra profile 1\nbandwidth 2960\ncache_bytes 25165824\nlaunch_nanos 4000\n\
                  f32_rate 33000\nf64_rate 16500\nlocal_bandwidth 28000\n";
    let profile = Profile::from_record(record).unwrap();
    assert_eq!((profile.cache_bytes, profile.f64_rate), (24 << 20, 16_500));
    assert_eq!(profile.record(), record);
    assert!((0..record.len()).all(|len| Profile::from_record(&record[..len]).is_none()));
    for (right, wrong) in
        [("profile 1", "profile 2"), ("4000", "0"), ("2960", "-1"), ("16500", "9999999999")]
    {
        assert_eq!(Profile::from_record(&record.replace(right, wrong)), None, "{wrong}");
    }
}
