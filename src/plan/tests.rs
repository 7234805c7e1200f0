//! The planner under several vendors' limits, without a device.

use std::collections::HashSet;
use std::sync::Mutex;

use super::budget::Budget;
use super::hardware::{Profile, known};
use super::ir::pass::{Source, Step};
use super::ir::request::{Access, Along, Operation, Precision, Request};
use super::launch::launch_options;
use super::{Limits, Plan, schedules};
use crate::engine::parallel::map_in_parallel;
use crate::tests::Requests;
use crate::{Dodecahedron, Fft, Hexagon, RealFft};

/// With the local memory that a trial launch proves.
fn h100() -> Limits {
    Limits { local_memory: 227 << 10, ..Limits::of(&known::h100()) }
}

fn vendors() -> [Limits; 4] {
    let cpu = Limits::of(&known::pocl_cpu());
    [
        h100(),
        Limits::of(&known::rocm_mi210()),
        Limits { fp64: true, ..Limits::of(&known::neo_iris_xe()) },
        Limits { max_group_size: 1, local_memory: 32 << 10, stack: None, ..cpu },
    ]
}

fn complex(precision: Precision, shape: &[usize]) -> Request {
    let axes = shape.iter().enumerate().map(|(axis, &len)| Along::new(axis, len)).collect();
    let dense = Access::dense(precision.complex(), shape);
    Request::new(precision, shape.to_vec(), dense.clone(), vec![Operation::Forward(axes)], dense)
}

fn real(precision: Precision, len: usize) -> Request {
    let (samples, spectrum) = (
        Access::dense(precision.real(), &[len]),
        Access::dense(precision.complex(), &[len / 2 + 1]),
    );
    Request::new(
        precision,
        vec![len],
        samples,
        vec![Operation::ToHalfSpectrum(Along::new(0, len))],
        spectrum,
    )
}

fn check_kernels(request: &Request, limits: &Limits, context: &str) {
    let plan = Plan::new(request, limits).unwrap_or_else(|error| panic!("{context}: {error}"));
    let passes = &plan.schedule.passes;

    assert!(
        plan.launches.iter().flat_map(|launch| launch.passes()).eq(0..passes.len()),
        "{context}"
    );
    for (pass, geometry) in
        passes.iter().zip(plan.launches.iter().flat_map(|launch| &launch.geometries))
    {
        let arrangement = geometry.arrange(pass);
        assert!(geometry.group_size <= limits.max_group_size, "{context}");
        assert!(
            arrangement.local_bytes(request.precision.point_bytes(), geometry.in_parts)
                <= limits.local_memory,
            "{context}"
        );
        assert!(arrangement.registers(geometry.group_size) <= 64, "{context}");
        assert!(
            arrangement
                .deals
                .iter()
                .all(|deal| deal.radix <= 40 && deal.lens[deal.axis] % deal.radix == 0),
            "{context}"
        );
    }
}

/// Lengths take turns at precision, kind and placement.
fn check_length(len: usize, limits: &Limits, kinds_seen: &Mutex<HashSet<String>>) {
    let precision = if len % 3 == 2 { Precision::Double } else { Precision::Single };
    let is_real = len % 5 == 4;
    let request = if is_real {
        real(precision, len)
    } else {
        Request { in_place: len % 7 < 3, ..complex(precision, &[len]) }
    };
    let context = format!("length {len} on {:?}", limits.architecture);
    let budget = Budget::new(&request, limits);
    let schedule = schedules(&request, &budget).next().unwrap_or_else(|| panic!("{context}"));
    let passes = &schedule.passes;

    // Kernels depend on the tiles, which thousands of lengths share once they are padded.
    let tiles: Vec<_> =
        passes.iter().map(|pass| (&pass.tile, &pass.load.lens, &pass.store.lens)).collect();
    let kind =
        format!("{:?} {precision:?} {is_real} {} {tiles:?}", limits.architecture, request.in_place);
    if kinds_seen.lock().unwrap().insert(kind) {
        check_kernels(&request, limits, &context);
    }
    let homes = passes.windows(2).all(|pair| pair[0].store.place == pair[1].load.place);
    assert!(homes && passes[0].load.place.source == Source::Input, "{context}");
    assert!(passes[passes.len() - 1].store.place.source == Source::Output, "{context}");

    let steps = passes.iter().flat_map(|pass| &pass.steps);
    let transforms = steps.filter_map(|step| {
        if let Step::Transform { digit, lens } = step { Some(lens[*digit]) } else { None }
    });
    let (product, scratch) = (transforms.product::<usize>(), schedule.scratch_points);
    if crate::plan::lower::lengths::has_butterflies(len) {
        assert!(product == len || (is_real && 2 * product == len), "{context}");
        assert!(scratch <= len && (scratch == 0 || passes.len() > 1), "{context}");
    } else {
        // Two transforms of one length: Rader's or Bluestein's, of the samples or of their pairs.
        let (inner, half) =
            (product.isqrt(), if is_real && len.is_multiple_of(2) { len / 2 } else { len });
        assert!(
            inner * inner == product && (inner == half - 1 || inner >= 2 * half - 2),
            "{context}"
        );
    }
}

fn check_lengths(lens: impl Iterator<Item = usize>) {
    let kinds_seen = Mutex::default();
    map_in_parallel(lens.collect(), |len| {
        vendors().iter().for_each(|limits| check_length(len, limits, &kinds_seen))
    });
}

#[test]
fn a_sample_of_lengths_fits_every_vendor() {
    check_lengths((1..=600).chain((601..=100_000).step_by(211)).chain([
        1 << 26,
        1 << 27,
        (1 << 27) - 39,
    ]));
}

#[test]
#[ignore = "takes minutes"]
fn every_length_to_100_000_fits_every_vendor() {
    check_lengths(1..=100_000);
}

#[test]
fn an_h100_saves_trips_to_memory() {
    let trips = |shape: &[usize], limits: &Limits| {
        let plan = Plan::new(&complex(Precision::Single, shape), limits).unwrap();
        (plan.schedule.passes.len(), plan.launches.len())
    };
    for shape in [&[16384][..], &[5005], &[1009], &[4099], &[128, 128], &[16, 16, 16]] {
        assert_eq!(trips(shape, &h100()), (1, 1), "{shape:?}");
    }
    assert_eq!(trips(&[256, 256, 256], &h100()).1, 2);
    assert_eq!(trips(&[512, 512], &h100()), (2, 1));
    // Only a third pass makes blocks that fit the cache.
    assert_eq!(trips(&[400, 400, 400], &h100()), (3, 2));
}

#[test]
fn tiles_are_crowded_to_save_a_pass_where_the_compiler_allows() {
    let passes = |request: &Request, limits: &Limits| {
        let plan = Plan::new(request, limits).unwrap();
        let stored = Plan::from_record(request, limits, &plan.record()).unwrap();
        assert_eq!(stored.launches, plan.launches);
        plan.schedule.passes.len()
    };
    assert_eq!(passes(&real(Precision::Single, 40_000), &h100()), 1);
    let request = complex(Precision::Single, &[10_000]);
    assert_eq!(passes(&request, &Limits { portable: true, max_group_size: 256, ..h100() }), 1);
    assert_eq!(passes(&request, &Limits::of(&known::rocm_rx_6800())), 2);
}

#[test]
fn a_ring_bounds_the_scratch_of_any_batch() {
    let plan = |len, limits: &Limits| Plan::new(&real(Precision::Single, len), limits).unwrap();
    let relay = plan(65536, &h100());
    let bytes = relay.scratch_bytes_for(2048);
    assert!(bytes < relay.budget.limits.profile.cache_bytes);
    assert_eq!(relay.scratch_bytes_for(3), 3 * relay.scratch_bytes());
    assert_eq!(relay.items_within(Some(bytes), 2048).unwrap(), 2048);
    let chunk = relay.items_within(Some(bytes - 1), 2048).unwrap();
    assert!(relay.scratch_bytes_for(chunk) < bytes);

    for other in [plan(65536, &Limits { portable: true, ..h100() }), plan(1 << 22, &h100())] {
        assert_eq!(other.scratch_bytes_for(2048), 2048 * other.scratch_bytes());
    }
}

/// Otherwise a group could wait for one that has yet to start.
#[test]
fn a_ring_is_a_block_longer_than_the_lag() {
    for len in [48_000, 65_536, 441_000, 1 << 20] {
        let Plan { launches, budget, .. } =
            Plan::new(&real(Precision::Single, len), &h100()).unwrap();
        let blocks = launches[0].blocks.as_ref().unwrap();
        for groups in 1..300 {
            assert!(blocks.lag(groups, &budget) + groups <= blocks.ring.unwrap() * groups, "{len}");
        }
    }
}

#[test]
fn passes_are_staggered_where_the_cache_outweighs_the_launches() {
    let is_staggered = |limits: &Limits| {
        let plan = Plan::new(&complex(Precision::Single, &[256, 256]), limits).unwrap();
        assert!(!plan.has_relay());
        plan.launches[0].blocks.is_some()
    };
    let radeon = Limits::of(&known::rocm_rx_6800());
    assert!(is_staggered(&Limits { portable: true, ..h100() }) && is_staggered(&radeon));
    let profile = radeon.profile;
    for profile in
        [Profile { cache_bytes: 1 << 20, ..profile }, Profile { launch_nanos: 200_000, ..profile }]
    {
        assert!(!is_staggered(&Limits { profile, ..radeon.clone() }));
    }
}

#[test]
fn few_items_are_spread_over_more_groups_with_no_more_scratch() {
    let plans = |request: &Request, limits: &Limits| {
        [false, true].map(|has_few_items| {
            Plan::new(&Request { has_few_items, ..request.clone() }, limits).unwrap()
        })
    };
    let groups = |plan: &Plan| {
        plan.schedule.passes[0].lines_per_item() / plan.launches[0].geometries[0].lanes
    };
    for shape in [&[128, 128][..], &[65536]] {
        let [many, few] = plans(&complex(Precision::Single, shape), &h100());
        assert!(groups(&few) >= 2 * groups(&many), "{shape:?}");
        assert_eq!(few.launches.len(), 1);
    }
    // Only a crowded group is worth scratch, and only if the caller allows any.
    let crowded = real(Precision::Single, 40_000);
    let [many, few] = plans(&crowded, &h100());
    assert!(groups(&many) == 1 && groups(&few) > 1);
    assert_eq!(
        plans(&Request { scratch_limit: Some(0), ..crowded }, &h100())[1].scratch_bytes(),
        0
    );
    for limits in &vendors()[..3] {
        for len in [16384, 44100, 65537, 1 << 20] {
            let in_place = Request { in_place: true, ..complex(Precision::Single, &[len]) };
            for request in [in_place, real(Precision::Single, len)] {
                let [many, few] = plans(&request, limits);
                assert!(few.scratch_bytes() <= many.scratch_bytes());
                check_kernels(&Request { has_few_items: true, ..request }, limits, "few items");
            }
        }
    }
}

#[test]
fn a_limit_on_scratch_is_met_by_a_slower_plan_if_need_be() {
    let needed = |request: &Request, scratch_limit| {
        Plan::new(&Request { scratch_limit, ..request.clone() }, &h100()).unwrap().scratch_bytes()
    };
    let image = RealFft::<f32>::builder([1080, 1920]).inverse_only().requests().remove(0);
    let half_spectrum = 1080 * 961 * 8;
    assert!(needed(&image, None) > half_spectrum);
    assert_eq!(needed(&image, Some(usize::MAX)), needed(&image, None));
    assert_eq!(needed(&image, Some(half_spectrum)), half_spectrum);

    // The error for too low a limit names the least that will do.
    let recording = real(Precision::Single, 1 << 20);
    let least = needed(&recording, Some(0));
    assert!(least < needed(&recording, None));
    assert_eq!(needed(&recording, Some(least)), least);
    assert_eq!(needed(&Request { has_few_items: true, ..recording }, Some(least)), least);
}

#[test]
fn staggered_passes_fill_the_cache_only_for_a_second_block() {
    let per_launch = |shape: &[usize]| {
        let limits = Limits { portable: true, max_group_size: 256, ..h100() };
        let plan = Plan::new(&complex(Precision::Single, shape), &limits).unwrap();
        plan.launches[0].blocks.as_ref().unwrap().per_launch(&plan.budget)
    };
    assert_eq!([[1024, 1280], [1024, 512]].map(|shape| per_launch(&shape)), [2, 4]);
}

#[test]
fn staggered_launches_are_as_short_as_the_device_needs() {
    let limits = Limits { launch_bytes: Some(32 << 20), ..Limits::of(&known::rocm_rx_6800()) };
    let plan = Plan::new(&complex(Precision::Single, &[256, 256]), &limits).unwrap();
    let blocks = plan.launches[0].blocks.as_ref().unwrap();
    assert!(2 * blocks.per_launch(&plan.budget) * blocks.bytes <= 32 << 20);
}

#[test]
fn any_profile_that_loads_gives_finite_costs() {
    let extreme = |bits: usize| {
        let [bandwidth, cache_bytes, launch_nanos, f32_rate, local_bandwidth] =
            [0, 1, 2, 3, 4].map(|bit| 1 << (30 * (bits >> bit & 1)));
        Profile { bandwidth, cache_bytes, launch_nanos, f32_rate, f64_rate: 1, local_bandwidth }
    };
    map_in_parallel((0..32).collect(), |bits| {
        let portable = bits % 3 == 0;
        let limits = Limits { profile: extreme(bits), portable, max_group_size: 64, ..h100() };
        for has_few_items in [false, true] {
            let request = Request { has_few_items, ..complex(Precision::Single, &[96, 128]) };
            let budget = Budget::new(&request, &limits);
            let schedule = schedules(&request, &budget).next().unwrap();
            let options = launch_options(&request, &schedule, &budget).concat();
            assert!(!options.is_empty());
            assert!(options.iter().all(|(cost, _)| cost.is_finite() && *cost > 0.0), "{bits}");
        }
    });
}

#[test]
fn no_double_precision_is_refused() {
    let error = Plan::new(&complex(Precision::Double, &[8]), &Limits { fp64: false, ..h100() })
        .unwrap_err();
    assert_eq!(error.kind(), crate::ErrorKind::Unsupported);
}

/// No known request reaches these within limits that the planner accepts.
#[test]
fn a_failure_to_plan_names_the_stage_that_found_nothing() {
    let request = complex(Precision::Single, &[27]);
    let usual = Budget::new(&request, &h100());
    let cause = |budget, has_schedules| {
        super::choice::why_none_fits(&request, budget, has_schedules).to_string()
    };
    let tiny = Budget { tile_points: 2, ..usual.clone() };
    assert!(cause(&tiny, false).contains("[27] cannot be split into parts of the 2 points"));
    assert!(cause(&usual, false).contains("the loop's iterations do not settle"));
    assert!(cause(&usual, true).contains("no kernel for the shape [27] fits groups of"));
}

const RECORD_OF_VERSION_1: &str =
    "clspectra tuning 1\naxis 4 128\naxis 512\nlaunch 8 0 0 0 1 256 0 16 1 0 0 32 256 0\n";

#[test]
fn a_record_of_version_1_opens_whole() {
    let plan =
        Plan::from_record(&complex(Precision::Single, &[512, 512]), &h100(), RECORD_OF_VERSION_1)
            .unwrap();
    assert!(plan.launches[0].blocks.is_some());
    assert_eq!(plan.record().replace("cuts 128 2048\n", ""), RECORD_OF_VERSION_1);
}

#[test]
fn a_record_that_does_not_fit_is_not_used() {
    let request = complex(Precision::Single, &[512, 512]);
    let changes = [
        ("tuning 1", "tuning 10"),
        ("4 128", "4 64"),
        ("4 128", "0"),
        ("axis 512\n", ""),
        ("axis 512\n", "axis 512\ncuts 512 512\n"),
        (" 1 256", " 0 256"),
        (" 32 256", " 4096 256"),
        (" 32 256", " 32 128"),
        ("launch 8", "launch 0"),
        (" 16 1 0 0 32 256 0", ""),
        ("256 0\n", "256\n"),
    ];
    for (old, new) in changes {
        let record = RECORD_OF_VERSION_1.replace(old, new);
        assert!(Plan::from_record(&request, &h100(), &record).is_none(), "{record}");
    }
    let cpu = Limits::of(&known::pocl_cpu());
    assert!(Plan::from_record(&request, &cpu, RECORD_OF_VERSION_1).is_none());
}

#[test]
fn every_pass_of_a_large_lattice_holds_neighbouring_cells() {
    for (rank, n) in [(2, 2048), (2, 3000), (2, 8192), (3, 128), (3, 512)] {
        let builder = match rank {
            2 => Fft::<f64>::on_lattice(Hexagon::new(n).unwrap()),
            _ => Fft::<f64>::on_lattice(Dodecahedron::new(n).unwrap()),
        };
        let request = builder.requests().remove(0);
        for pass in Plan::new(&request, &h100()).unwrap().schedule.passes {
            for side in [&pass.load, &pass.store] {
                let mut strides =
                    pass.axis_digits().map(|digit| side.place.map.form.strides[digit]);
                assert!(strides.any(|stride| stride == 1), "rank {rank}, N = {n}");
            }
        }
    }
}

#[test]
fn only_large_relays_on_a_known_chip_get_cache_hints() {
    let hints = |shape: &[usize], limits: &Limits| {
        let request = Request { in_place: true, ..complex(Precision::Single, shape) };
        let plan = Plan::new(&request, limits).unwrap();
        assert!(plan.launches[0].blocks.is_some(), "{shape:?}");
        plan.transient_places(&request, &plan.launches[0]).len()
    };
    assert_eq!(hints(&[1024, 1024], &h100()), 2);
    assert_eq!(hints(&[256, 256], &h100()), 0);
    assert_eq!(hints(&[1024, 1024], &Limits::of(&known::rocm_rx_6800())), 0);
}

#[test]
fn a_register_limit_keeps_the_expected_groups() {
    let limit = |len: usize, launch: &str, limits: &Limits| {
        let record = format!("clspectra tuning 1\naxis {len}\nlaunch {launch}\n");
        let plan = Plan::from_record(&complex(Precision::Single, &[len]), limits, &record).unwrap();
        plan.launches[0].limiting_options(&plan.schedule, &plan.budget)
    };
    let (light, heavy) = ("16 0 0 0 1 256 0", "32 0 0 0 1 128 0");
    assert!(limit(4096, light, &h100()).unwrap().contains("=64 "));
    assert!(limit(4096, heavy, &h100()).unwrap().contains("=128 "));
    assert_eq!(limit(4096, heavy, &Limits { portable: true, ..h100() }), None);
    assert_eq!(limit(8192, "16 0 0 0 1 512 0", &h100()), None, "the group is too large");
    assert_eq!(limit(1021, "16 0 0 0 1 128 0", &h100()), None, "it keeps twiddles too");
}

#[test]
fn only_light_passes_on_the_slower_memory_limit_their_loads() {
    let limits_loads = |len: usize, limits: &Limits| {
        Plan::new(&complex(Precision::Single, &[len]), limits).unwrap().limits_loads()
    };
    assert!(limits_loads(16, &h100()));
    assert!(!limits_loads(4096, &h100()));
    assert!(!limits_loads(16, &Limits::of(&known::h200())));
    assert!(!limits_loads(16, &Limits { portable: true, ..h100() }));
}

#[test]
fn zink_exchanges_even_small_tiles_in_parts() {
    let in_parts = |limits: &Limits| {
        let plan = Plan::new(&complex(Precision::Double, &[256]), limits).unwrap();
        plan.launches[0].geometries[0].in_parts
    };
    assert_eq!([Limits::of(&known::zink_h100()), h100()].each_ref().map(in_parts), [true, false]);
}
