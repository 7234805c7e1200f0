//! Sums of weights, against sums on the host that lose nothing.

use proptest::prelude::*;

use super::*;
use crate::{Moments, MultiDevice, Pixels, Scalar, Sums};

/// A sum as floats that share no bits, the smallest first.
#[derive(Clone, Default)]
pub(super) struct Exact(Vec<f64>);

impl Exact {
    pub fn add(&mut self, mut term: f64) {
        self.0.retain_mut(|part| {
            let (large, small) =
                if part.abs() > term.abs() { (*part, term) } else { (term, *part) };
            term = large + small;
            *part = small - (term - large);
            *part != 0.0
        });
        self.0.push(term);
    }

    /// How far `value` is from it, in gaps between floats of that size.
    pub fn gaps_from(&self, value: f64) -> f64 {
        let mut difference = self.clone();
        difference.add(-value);
        difference.0.iter().sum::<f64>().abs() / (value.abs().next_up() - value.abs())
    }
}

/// Checks the sums of finite weights, each of which comes with its slot.
#[track_caller]
pub(super) fn assert_sums(sums: &Sums, terms: impl Iterator<Item = (usize, f64)>, context: &str) {
    let [below, above, nan] = sums.outside();
    let found = [&[below], sums.bins(), &[above, nan]].concat();
    let mut exact = vec![(0, Exact::default(), Exact::default()); found.len()];
    for (slot, weight) in terms {
        let (count, sum, squares) = &mut exact[slot];
        *count += 1;
        sum.add(weight);
        if sums.squares().is_some() {
            squares.add(weight * weight);
            squares.add(weight.mul_add(weight, -(weight * weight)));
        }
    }
    for (slot, (found, (_, sum, _))) in found.iter().zip(&exact).enumerate() {
        assert!(
            sum.gaps_from(*found) <= 0.5,
            "{context}: slot {slot} has {found:e}, not {:?}",
            sum.0
        );
    }
    // The square of an f64 loses up to 2^-56 of itself, which is an eighth of a gap.
    for (found, (.., squares)) in sums.squares().unwrap_or_default().iter().zip(&exact[1..]) {
        assert!(squares.gaps_from(*found) <= 0.625, "{context}: {found:e} for {:?}", squares.0);
    }
    if let Some(counts) = sums.counts() {
        assert_eq!(slots_of(counts), Vec::from_iter(exact.iter().map(|it| it.0)), "{context}");
    }
}

/// Of either sign, from 2^`centre` up and down by `spread` binades.
pub(super) fn weight<W: Scalar>(rng: &mut fastrand::Rng, centre: i32, spread: i32) -> W {
    W::from((rng.f64() - 0.3) * 2f64.powi(centre + rng.i32(-spread..=spread))).unwrap()
}

/// Labels that come in streaks, with weights whose size depends on the label.
fn check<W: Scalar + Into<f64>>(
    bins: usize,
    moments: Moments,
    binades: i32,
    case: (u64, i32, usize),
) {
    let (seed, spread, streak) = case;
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut labels, mut weights) = (Vec::new(), Vec::<W>::new());
    while labels.len() < 6000 {
        let label = rng.i32(-1..=bins as i32);
        let centre = (label * 37).rem_euclid(2 * binades) - binades;
        for _ in 0..rng.usize(1..=streak) {
            labels.push(label);
            weights.push(weight(&mut rng, centre, spread));
        }
    }
    let (cut, shift) = (rng.usize(..labels.len()), rng.usize(..2));
    let on_device = (
        DEVICE.upload(&labels).unwrap(),
        DEVICE.upload(&[&weights[..shift], &weights].concat()).unwrap(),
    );
    let results = targets().map(|target| {
        let plan = build(Histogram::builder().labels(bins), target).weighted(moments).unwrap();
        let whole = plan.sum(&labels, &weights).unwrap().read().unwrap();
        let terms =
            labels.iter().zip(&weights).map(|(&label, &w)| ((label + 1) as usize, w.into()));
        assert_sums(&whole[0], terms, &format!("{target:?}"));

        // The later part first, from arrays that may not be aligned alike.
        let later = (on_device.0.view(cut..).unwrap(), on_device.1.view(cut + shift..).unwrap());
        let mut parts = plan.sum(later.0, later.1).unwrap();
        plan.add(on_device.0.view(..cut).unwrap(), &weights[..cut], &mut parts).unwrap();
        assert_eq!(parts.read().unwrap(), whole);
        whole
    });
    assert_eq!(results[0], results[1]);
}

fn any_case() -> impl Strategy<Value = (u64, i32, usize)> {
    (any::<u64>(), prop_oneof![0..3, 0..60], prop_oneof![Just(1), 1..3000usize])
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_weights_of_f32(case in any_case()) {
        check::<f32>(50, Moments::Sum, 66, case);
        check::<f32>(3000, Moments::Variance, 66, case);
    }

    #[test]
    fn any_weights_of_f64(case in any_case()) {
        check::<f64>(3000, Moments::Mean, 900, case);
        check::<f64>(50, Moments::Variance, 300, case);
    }
}

/// Each list of weights goes to a bin of its own, and must give this sum and this sum of squares.
fn assert_lists<W: Scalar>(lists: &[(&[W], f64, f64)]) {
    let labels = lists.iter().zip(0..).flat_map(|(list, label)| vec![label; list.0.len()]);
    let (labels, weights) = (
        Vec::<i32>::from_iter(labels),
        Vec::from_iter(lists.iter().flat_map(|list| list.0.to_vec())),
    );
    for target in targets() {
        let plan =
            build(Histogram::builder().labels(50), target).weighted(Moments::Variance).unwrap();
        let on_device = plan.sum(&labels, &weights).unwrap();
        let sums = &on_device.read().unwrap()[0];
        for (bin, &(_, sum, squares)) in lists.iter().enumerate() {
            let found = (sums.bins()[bin], sums.squares().unwrap()[bin]);
            assert_eq!(format!("{found:?}"), format!("{:?}", (sum, squares)), "bin {bin}");
        }
        assert!(sums.bins()[lists.len()..].iter().chain(&sums.outside()).all(|&sum| sum == 0.0));
    }
}

#[test]
fn the_ends_of_f32_and_beyond() {
    let (most, least) = (f64::from(f32::MAX), f64::from(f32::from_bits(1)));
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    assert_lists::<f32>(&[
        (&[f32::MAX; 4096], 4096.0 * most, 4096.0 * most * most),
        (&[f32::MIN; 4096], -4096.0 * most, 4096.0 * most * most),
        (&[f32::MAX, f32::from_bits(1), f32::MIN], least, 2.0 * most * most),
        (&[-f32::from_bits(3)], -3.0 * least, 9.0 * least * least),
        (&[1.0, f32::NAN], nan, nan),
        (&[-0.0, 2.0], 2.0, 4.0),
        (&[f32::INFINITY, -5.0], inf, inf),
        (&[f32::NEG_INFINITY, f32::MAX], -inf, inf),
        (&[f32::INFINITY, f32::NEG_INFINITY], nan, inf),
    ]);
}

#[test]
fn the_ends_of_f64_and_ties() {
    let (least, half_gap, inf) = (f64::from_bits(1), f64::EPSILON / 2.0, f64::INFINITY);
    let odd = 1f64.next_up();
    assert_lists::<f64>(&[
        (&[f64::MAX; 4096], inf, inf),
        (&[f64::MIN, f64::MIN, f64::MAX], f64::MIN, inf),
        (&[f64::MAX, least, f64::MIN], least, inf),
        (&[f64::MIN_POSITIVE, -least], f64::MIN_POSITIVE.next_down(), 0.0),
        (&[2f64.powi(-537)], 2f64.powi(-537), least),
        (&[1.0, half_gap], 1.0, 1.0),
        (&[1.0, half_gap, least], odd, 1.0),
        (&[odd, half_gap], odd.next_up(), odd * odd),
        (&[-odd, -half_gap, least], -odd, odd * odd),
        (&[4.0, -least], 4.0, 16.0),
        (&[-f64::NAN], f64::NAN, f64::NAN),
    ]);
}

#[test]
fn sums_are_rounded_once_on_the_device() {
    let half_gap = f32::EPSILON / 2.0;
    let weights = vec![1.0, half_gap, 1e-30, f32::MAX, f32::MAX, f32::from_bits(5), 3.0, -1.0];
    let plan = build(Histogram::<i32>::builder().labels(50), Target::ThisDevice);
    let sums = plan
        .weighted(Moments::Variance)
        .unwrap()
        .sum(&vec![0, 0, 0, 1, 1, 2, 49, 50], &weights)
        .unwrap();
    let mut output = DEVICE.zeros::<f32>(101).unwrap();
    sums.bins_into(output.view_mut(1..51).unwrap()).unwrap();
    sums.squares_into(output.view_mut(51..).unwrap()).unwrap();
    let mut expected = [0.0; 101];
    expected[1..4].copy_from_slice(&[1f32.next_up(), f32::INFINITY, f32::from_bits(5)]);
    expected[50..53].copy_from_slice(&[3.0, 1.0, f32::INFINITY]);
    expected[100] = 9.0;
    assert_eq!(output.to_vec().unwrap(), expected);
}

#[test]
fn images_with_a_region_and_a_mask() {
    let (width, height, pitch, images) = (53, 11, 3 * 53 + 2, 3);
    let mut rng = fastrand::Rng::with_seed(1);
    let samples = noise::<u8>(images * height * pitch);
    let weights =
        Vec::<f32>::from_iter((0..images * height * width).map(|_| weight(&mut rng, 0, 9)));
    let mask = Vec::from_iter((0..width * height).map(|_| rng.u8(..3)));
    let builder = Histogram::per_channel(Pixels::Rgb8)
        .bins(32)
        .image(width, height)
        .pitch(pitch)
        .region(2, 1, 50, 9);
    for (target, is_shared) in
        targets().into_iter().flat_map(|target| [(target, false), (target, true)])
    {
        let plan =
            build(builder.clone(), target).with_mask(&DEVICE.upload(&mask).unwrap()).unwrap();
        let plan = plan.weighted(Moments::Mean).unwrap();
        let samples = if is_shared { &samples[..height * pitch] } else { &samples };
        let sums = plan.sum(samples, &weights).unwrap().read().unwrap();
        assert_eq!(sums.len(), 3 * images);
        for (number, sums) in sums.iter().enumerate() {
            let (top, channel) = (number / 3 * height, number % 3);
            let region = (1..10).flat_map(|y| (2..52).map(move |x| (x, y)));
            let terms = region.filter(|(x, y)| mask[y * width + x] != 0).map(|(x, y)| {
                let sample = samples[((top + y) * pitch + 3 * x + channel) % samples.len()];
                (usize::from(sample / 8) + 1, weights[(top + y) * width + x].into())
            });
            assert_sums(sums, terms, &format!("{target:?}, histogram {number}"));
        }
        let (samples, weights) =
            (DEVICE.upload(samples).unwrap(), DEVICE.upload(&weights).unwrap());
        let mut again = plan.sum(&samples, &weights).unwrap();
        plan.sum_into(&samples, &weights, &mut again).unwrap();
        assert_eq!(again.read().unwrap(), sums);
    }
}

/// A frame is more than a buffer holds, so it goes row by row, or else in parts of its one row.
#[test]
fn large_host_data_alone_and_in_a_multi_device_plan() {
    let open = || options().max_allocation(64 << 10).open().unwrap();
    let (devices, mut rng) = ([open(), open()], fastrand::Rng::with_seed(2));
    let labels = Vec::from_iter((0..200 * 150).map(|_| rng.u8(..50)));
    let weights = Vec::<f32>::from_iter((0..3 * labels.len()).map(|_| weight(&mut rng, 0, 50)));
    for columns in [200, 199] {
        let builder = Histogram::builder().labels(50).image(200, 150).region(0, 0, columns, 150);
        let plans =
            MultiDevice::new(&devices, |device| builder.build(device)?.weighted(Moments::Variance))
                .unwrap();
        let sums = plans.sum(&labels, &weights).unwrap();
        assert_eq!(sums.len(), 3);
        for (sums, frame) in sums.iter().zip(weights.chunks(labels.len())) {
            let inside = (0..labels.len()).filter(|at| at % 200 < columns);
            assert_sums(sums, inside.map(|at| (usize::from(labels[at]) + 1, frame[at].into())), "");
        }
        let (plan, on_device) = (&plans.plans()[0], devices[0].upload(&labels).unwrap());
        assert_eq!(plan.sum(&labels, &weights).unwrap().read().unwrap(), sums);
        assert_eq!(plan.sum(&on_device, &weights).unwrap().read().unwrap(), sums);
    }
}

/// The samples are then the array that is streamed, though all its items are in one place.
#[test]
fn a_geometry_on_the_host_serves_frames_on_the_device() {
    let (labels, frames) = (vec![0, 1, 1, 0], Vec::from_iter((0..12u8).map(f32::from)));
    let plan = build(Histogram::<i32>::builder().labels(2).image(2, 2), Target::ThisDevice);
    let (plan, frames) = (plan.weighted(Moments::Mean).unwrap(), DEVICE.upload(&frames).unwrap());
    let sums = plan.sum(&labels, &frames).unwrap().read().unwrap();
    assert_eq!(Vec::from_iter(sums.iter().map(Sums::bins)), [[3.0; 2], [11.0; 2], [19.0; 2]]);
    assert!(sums.iter().all(|sums| sums.counts().unwrap().bins() == [2, 2]));

    // No frames give no sums.
    let none = plan.sum(&labels, frames.view(..0).unwrap()).unwrap();
    assert_eq!(none.read().unwrap(), []);
    none.bins_into(&mut DEVICE.zeros::<f32>(0).unwrap()).unwrap();
}
