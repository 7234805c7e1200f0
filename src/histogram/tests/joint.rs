//! Histograms of several axes.

use proptest::prelude::*;

use super::weights::{assert_sums, weight};
use super::*;
use crate::{Arrays, Moments};

fn joint_slot(point: impl Iterator<Item = f64>, axes: &[&[f64]]) -> usize {
    let slots =
        Vec::from_iter(point.zip(axes).map(|(x, edges)| (host_slot(x, edges), edges.len())));
    let bins: usize = axes.iter().map(|edges| edges.len() - 1).product();
    match () {
        () if slots.iter().any(|&(slot, edges)| slot > edges) => bins + 2,
        () if slots.iter().any(|&(slot, _)| slot == 0) => 0,
        () if slots.iter().any(|&(slot, edges)| slot == edges) => bins + 1,
        () => 1 + slots.iter().fold(0, |bin, (slot, edges)| bin * (edges - 1) + slot - 1),
    }
}

/// Counts points on and beside the edges: from arrays that start anywhere, and from one array.
fn check<T: Probe>(builder: HistogramBuilder<T>, seed: u64, is_weighted: bool) {
    let mut rng = fastrand::Rng::with_seed(seed);
    for target in targets() {
        let plan = build(builder.clone(), target);
        let (axes, len, start) = (plan.axes(), rng.usize(3000..4000), rng.usize(..17));
        let mut value = |edges: &[f64]| match rng.u8(..40) {
            0 => T::around([f64::NAN, f64::INFINITY, f64::NEG_INFINITY][rng.usize(..3)])[1],
            _ => T::around(edges[rng.usize(..edges.len())])[rng.usize(..3)],
        };
        let arrays =
            Vec::from_iter(axes.iter().map(|edges| Vec::from_iter((0..len).map(|_| value(edges)))));
        let point = |at: usize| arrays.iter().map(move |array| array[at]);
        let slots = Vec::from_iter((0..len).map(|at| joint_slot(point(at).map(T::into), &axes)));

        let counts = plan.count_joint(Arrays::from_iter(&arrays)).unwrap().read().unwrap();
        let mut expected = vec![0; counts[0].bins().len() + 3];
        slots.iter().for_each(|&slot| expected[slot] += 1);
        assert!(slots_of(&counts[0]) == expected, "{target:?}, {builder:?}");

        let starts = Vec::from_iter(axes.iter().map(|_| start + usize::from(rng.u8(..4) == 0)));
        let padded = |(array, &start): (&Vec<T>, _)| {
            DEVICE.upload(&[&array[..start], array].concat()).unwrap()
        };
        let buffers = Vec::from_iter(arrays.iter().zip(&starts).map(padded));
        let views = Arrays::from_iter(
            buffers.iter().zip(&starts).map(|(it, &start)| it.view(start..).unwrap()),
        );
        assert!(plan.count_joint(views.clone()).unwrap().read().unwrap() == counts);

        if is_weighted {
            let weights = Vec::<f32>::from_iter((0..len).map(|_| weight(&mut rng, 0, 30)));
            let sums = plan.weighted(Moments::Mean).unwrap().sum(views, &weights).unwrap();
            let terms = slots.iter().zip(&weights).map(|(&slot, &weight)| (slot, weight.into()));
            assert_sums(&sums.read().unwrap()[0], terms, &format!("{target:?}"));
        } else {
            let interleaved = build(builder.clone().channels(axes.len()), target);
            assert!(
                interleaved.count_host(&Vec::from_iter((0..len).flat_map(point))).unwrap()
                    == counts
            );
        }
    }
}

proptest! {
    #![proptest_config(cases(6))]

    #[test]
    fn any_points_of_floats(seed: u64) {
        let plane = Histogram::<f32>::builder().bins(20).range(-3.3, 7.1).next_axis();
        check(plane.edges([-1e9, -0.0, 1e-3, 0.1, 5.0]), seed, true);
        let space = Histogram::<f64>::builder().bins(3).next_axis().bins(5).range(1e9, 1e9 + 1.0);
        check(space.next_axis().bins(1).next_axis().labels(4), seed, false);
    }

    #[test]
    fn any_points_of_integers(seed: u64) {
        check(Histogram::<u8>::builder().next_axis(), seed, false);
        let cube = Histogram::<i16>::builder().labels(7).next_axis().bins(9).range(-999.5, 20001.0);
        check(cube.next_axis().bins(4).range(0.0, 64.0), seed, false);
    }
}

#[test]
fn each_axis_finds_its_own_range() {
    let (x, y) = (vec![1.0, f32::NAN, 3.0, 2.0], vec![-7.0, 9.0, f32::INFINITY, 0.0]);
    for target in targets() {
        let plan = build(Histogram::builder().bins(2).next_axis().bins(1), target);
        assert_eq!(plan.fit_joint([&x, &y]).unwrap().axes(), [&[1.0, 2.0, 3.0][..], &[-7.0, 9.0]]);
    }
}
