//! Results, against RustFFT and against the original library.

use fastrand::Rng;

use crate::case::Case;
use crate::library::*;
use crate::reference::distance;

const LAYOUTS: [[usize; 2]; 8] = [
    [INTERLEAVED, INTERLEAVED],
    [REAL, HERMITIAN],
    [HERMITIAN, REAL],
    [PLANAR, PLANAR],
    [REAL, HERMITIAN_PLANAR],
    [HERMITIAN_PLANAR, REAL],
    [INTERLEAVED, PLANAR],
    [PLANAR, INTERLEAVED],
];

/// `CLFFT_PLANS` of them, or else one for each pair of layouts, from the seed `CLFFT_SEED`.
fn random_cases(factors: &[usize]) -> impl Iterator<Item = Case> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<usize>().unwrap());
    let mut random = Rng::with_seed(number("CLFFT_SEED").unwrap_or(1) as u64);
    let layouts = LAYOUTS.into_iter().cycle().take(number("CLFFT_PLANS").unwrap_or(LAYOUTS.len()));
    layouts.map(move |layouts| random_case(&mut random, layouts, factors))
}

fn random_case(random: &mut Rng, layouts: [usize; 2], factors: &[usize]) -> Case {
    let rank = random.usize(1..=3);
    let length = |_| {
        let most = [1 << random.usize(4..17), 200, 32][rank - 1];
        let mut len = *random.choice(factors).unwrap();
        while let Some(longer) = random.choice(factors).map(|it| it * len).filter(|&it| it <= most)
        {
            len = longer;
        }
        len
    };
    let mut case = Case::new(&Vec::from_iter((0..rank).map(length)), random.usize(1..=3), layouts);
    let is_real = layouts.contains(&REAL);
    let can_be_in_place = layouts[0] == layouts[1] || layouts.contains(&HERMITIAN);
    let is_in_place = can_be_in_place && random.bool();
    for side in 0..2 {
        let (mut order, mut first_stride) = (Vec::from_iter(0..rank), 1);
        if !(is_real && is_in_place) && random.bool() {
            random.shuffle(&mut order);
            first_stride = random.usize(1..=2);
        }
        let most_gap = 3 * random.usize(0..=1);
        case.lay_out(side, &order, first_stride, || random.usize(0..=most_gap));
    }
    if !is_real && random.bool() {
        case.direction = BACKWARD;
    }
    case.scale = random.bool().then(|| random.f32() + 0.5);
    (case.is_double, case.gives_temporary) = (random.bool() && has_doubles(), random.bool());
    if is_in_place { case.in_place() } else { case }
}

#[test]
fn random_plans_of_any_length_agree_with_rustfft_and_call_back_once() {
    for (number, case) in random_cases(&[2, 2, 3, 4, 5, 7, 17, 47]).enumerate() {
        Case { counts: [number % 3 == 0, number % 5 < 2], ..case }.check();
    }
}

#[test]
#[ignore = "it needs the original library, and to be the first to load one: scripts/test-clfft runs it"]
fn random_plans_agree_with_the_original() {
    let original = Library::original();
    let transposed = Case { is_transposed: true, ..Case::new(&[1024, 512], 1, [INTERLEAVED; 2]) };
    for case in random_cases(&[2, 2, 2, 3, 4, 5, 7, 11, 13]).chain([transposed]) {
        let difference = distance(&case.run(&original), &case.check());
        println!("{difference:.1e}: {case:?}");
        // It promises no bound, so it gets ours.
        assert!(difference <= 2.0 * case.error_bound(), "they differ by {difference:e}: {case:?}");
    }
    assert_eq!(original.call("Teardown", &[]), 0);
}

#[test]
fn a_transposed_result_can_have_any_two_lengths() {
    let case = Case { is_transposed: true, ..Case::new(&[12, 5], 2, [PLANAR; 2]) };
    case.check();
    Case { direction: BACKWARD, ..case.in_place() }.check();
}

#[test]
fn real_plans_in_place_work_without_padded_rows() {
    Case { is_in_place: true, ..Case::new(&[6, 4], 3, [REAL, HERMITIAN]) }.check();
}

#[test]
fn imaginary_parts_at_the_ends_are_ignored_in_every_item() {
    let queue = new_queue();
    let plan = OURS.plan(&queue, &[4]);
    plan.set("Layout", &[HERMITIAN, REAL]).set("ResultLocation", &[OUT_OF_PLACE]);
    plan.set("PlanBatchSize", &[2]).set("PlanDistance", &[3, 4]);
    let spectra = upload(&queue, &[4.0, 9.0, 0.0, 0.0, 0.0, 9.0, 0.0, 9.0, 0.0, 0.0, 4.0, 9.0_f32]);
    let samples = upload(&queue, &[0.0; 8]);
    // The layouts decide the direction, and so the scale.
    assert_eq!(plan.forward(&[raw(&spectra)], &[raw(&samples)]), 0);
    assert_close(&download(&samples), &[1.0, 1.0, 1.0, 1.0, 1.0, -1.0, 1.0, -1.0]);
}
