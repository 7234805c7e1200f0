//! Every sample type, with samples on every edge and to either side.

use proptest::prelude::*;

use super::*;

/// Counts an odd number of awkward samples, from `offset` elements into a buffer.
fn check<T: Probe>(builder: &HistogramBuilder<T>, offset: usize, targets: &[Target]) {
    for &target in targets {
        let plan = build(builder.clone(), target);
        let special = [0.0, -0.0, f64::NAN, -f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
        let middles = plan.edges().windows(2).map(|pair| pair[0] / 2.0 + pair[1] / 2.0);
        let values = plan.edges().iter().copied().chain(special).chain(middles.take(5000));
        let mut samples = noise::<T>(1000 + offset);
        samples.extend(values.flat_map(T::around));
        samples.extend(T::around(0.0).iter().take((samples.len() - offset + 1) % 2));

        let buffer = DEVICE.upload(&samples).unwrap();
        let counts = plan.count(buffer.view(offset..).unwrap()).unwrap().read().unwrap();
        let context = format!("{target:?}, {builder:?}");
        assert_counts(&counts[0], samples[offset..].iter().map(|&x| x.into()), &context);
    }
}

fn even<T: Probe>(bins: usize, low: f64, high: f64) -> HistogramBuilder<T> {
    Histogram::builder().bins(bins).range(low, high)
}

/// A value of either sign, with an exponent up to `decades` from zero.
fn any_size(decades: f64) -> impl Strategy<Value = f64> {
    (-1.0..1.0, -decades..decades).prop_map(|(digits, exponent)| digits * 10f64.powf(exponent))
}

/// Ranges that are wide, or narrow for where they lie, or start at zero or end there.
fn float_range(decades: f64) -> impl Strategy<Value = (f64, f64)> {
    let narrow = (any_size(decades), -12.0..1.0)
        .prop_map(|(low, width): (f64, f64)| (low, low + low.abs() * 10f64.powf(width)));
    let wide = (any_size(decades), any_size(decades)).prop_map(|(a, b)| (-a.abs(), b.abs()));
    let from_zero = any_size(decades).prop_map(|end| (end.min(0.0), end.max(0.0)));
    prop_oneof![narrow, wide, from_zero]
}

/// Ranges in and around an integer type of `bits`, with bins narrower and wider than 1.
fn integer_range(bits: i32) -> impl Strategy<Value = (f64, f64)> {
    (-0.7..1.1, -2.0..f64::from(bits + 1), any::<bool>()).prop_map(move |(at, width, whole)| {
        let (low, width): (f64, f64) = (at * 2f64.powi(bits), 2f64.powf(width));
        if whole { (low.floor(), (low + width).ceil()) } else { (low, low + width) }
    })
}

macro_rules! any_even_bins {
    ($($name:ident: $type:ty, $range:expr, $targets:expr;)*) => {proptest! {
        #![proptest_config(cases(100))]
        $(
            #[test]
            fn $name((low, high) in $range, offset in 0..17usize) {
                check(&even::<$type>(101, low, high), offset, &$targets);
            }
        )*
    }};
}

any_even_bins! {
    any_range_of_u8: u8, integer_range(8), targets();
    any_range_of_i8: i8, integer_range(8), [Target::ThisDevice];
    any_range_of_u16: u16, integer_range(16), [Target::ThisDevice];
    any_range_of_i16: i16, integer_range(16), targets();
    any_range_of_u32: u32, integer_range(32), [Target::ThisDevice];
    any_range_of_i32: i32, integer_range(32), targets();
    any_range_of_f32: f32, (3.0..50.0).prop_flat_map(float_range), targets();
    any_range_of_f64: f64, prop_oneof![float_range(20.0), float_range(290.0)], targets();
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn any_edges(mut edges in prop::collection::vec(any_size(10.0), 102), offset in 0..5usize) {
        edges.sort_by(f64::total_cmp);
        check(&Histogram::<i16>::builder().edges(edges.clone()), offset, &targets());
        check(&Histogram::<f32>::builder().edges(edges.clone()), offset, &targets());
        check(&Histogram::<f64>::builder().edges(edges), offset, &targets());
    }
}

#[test]
fn edges_at_the_ends_of_f64() {
    let tiny = f64::from_bits(1);
    let edges = [f64::MIN, -1.0, -tiny, 0.0, tiny, f64::MIN_POSITIVE, f64::MAX];
    check(&Histogram::<f64>::builder().edges(edges), 1, &[Target::ThisDevice]);
    check(&Histogram::<f32>::builder().edges(edges), 1, &[Target::ThisDevice]);
}

#[test]
fn one_bin() {
    check(&even::<f32>(1, -1.0, 0.1), 3, &targets());
}

#[test]
fn bins_of_leading_bits() {
    check(&Histogram::<u16>::builder().bins(4096), 1, &targets());
    check(&Histogram::<i32>::builder(), 1, &[Target::ThisDevice]);
    check(&even::<i32>(101, -400.0, 403.5), 1, &[Target::ThisDevice]);
}

#[test]
fn more_bins_than_local_memory_holds() {
    for bins in [20_000, 65_536] {
        check(&Histogram::<u16>::builder().bins(bins), 5, &targets());
    }
    check(&even::<f32>(100_000, -7.0, 3.0), 1, &[Target::SmallCpu, Target::ThisDevice]);
}

#[test]
fn skewed_samples_among_many_bins() {
    let common = |(i, x)| if i % 5 == 0 { x } else { 7 + (i % 2) as u16 * 40_000 };
    let samples: Vec<u16> = noise(300_001).into_iter().enumerate().map(common).collect();
    for target in [Target::ThisDevice, Target::SmallCpu, Target::SmallGpu] {
        let counts = build(Histogram::builder().bins(65_536), target).count_host(&samples).unwrap();
        assert_counts(&counts[0], samples.iter().map(|&x| x.into()), &format!("{target:?}"));
    }
}

#[test]
fn many_bins_for_each_channel_of_each_image() {
    let (channels, pixels) = (3, 3000);
    let builder = Histogram::<u16>::builder().channels(channels).bins(65_536).image(pixels, 1);
    let samples = noise::<u16>(2 * channels * pixels);
    let counts = build(builder, Target::SmallCpu).count_host(&samples).unwrap();
    assert_eq!(counts.len(), 2 * channels);
    for (number, counts) in counts.iter().enumerate() {
        let image = &samples[number / channels * channels * pixels..][..channels * pixels];
        assert_counts(
            counts,
            image[number % channels..].iter().step_by(channels).map(|&x| x.into()),
            "",
        );
    }
}

#[test]
fn totals_carry_into_their_high_half() {
    for target in targets() {
        let plan = build(even::<u8>(101, 0.0, 101.0), target);
        let mut counts = plan.zeros(1).unwrap();
        let nearly = u64::from(u32::MAX) - 40_000;
        counts.totals.start_from(nearly).unwrap();
        plan.add_host(&vec![9; 100_000], &mut counts).unwrap();
        assert_eq!(counts.read().unwrap()[0].bins()[8..11], [nearly, nearly + 100_000, nearly]);
    }
}
