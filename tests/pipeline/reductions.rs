//! Means and maxima over frames, sums and peaks, and Welch's spectrum.

use clspectra::{Complex, Complex32, HostOptions, Pipeline, PipelineBuilder, Window};

use crate::{assert_close, device, noise, real, run};

/// `scipy.signal.welch(x, fs=50, detrend=False, ...)` of this signal gave the expected values.
fn signal() -> Vec<f32> {
    (0..200).map(|n: u32| (((7 * n * n + 3 * n) % 31) as f32 - 15.0) / 8.0).collect()
}

#[test]
fn welchs_density_agrees_with_scipys() {
    // window="hann", nperseg=16, noverlap=8, scaling="density"
    let expected = [
        0.039390257,
        0.0451833174,
        0.0329396143,
        0.0760028229,
        0.0655027138,
        0.0350535079,
        0.0159936977,
        0.0169133894,
        0.0077534861,
    ];
    let spectra = real([16]).hop(8).window(Window::Hann).forward_real();
    let welch = spectra.power_density(50.0).mean_every(usize::MAX);
    assert_close(&run::<_, f32>(&welch, &signal()), &expected, 1e-6);
    let decibels = expected.map(|power: f64| (10.0 * power.log10()).max(-20.0));
    assert_close(&run::<_, f32>(&welch.power_decibels(-20.0), &signal()), &decibels, 1e-6);
}

#[test]
fn welchs_spectrum_of_an_odd_length_agrees_with_scipys() {
    // window="flattop", nperseg=15, noverlap=9, scaling="spectrum"
    let expected = [
        0.3100838075,
        0.6813487197,
        0.6951476473,
        0.6520903694,
        0.6045286413,
        0.443524693,
        0.2844569593,
        0.2168858115,
    ];
    let spectra = real([15]).hop(6).window(Window::FlatTop).forward_real();
    let welch = spectra.power_spectrum().mean_every(usize::MAX);
    assert_close(&run::<_, f32>(&welch, &signal()), &expected, 1e-6);
}

#[test]
fn a_padded_two_sided_density_integrates_to_the_mean_square() {
    let (samples, rate) = (noise(2 * 6 * 50, 1), 10.0);
    let mean_square = 2.0 * samples.iter().map(|x| x * x).sum::<f32>() / samples.len() as f32;
    let spectra = Pipeline::<f32>::builder([6]).norm(clspectra::Norm::Ortho).lengths([8]).forward();
    let total = spectra.power_density(rate).scale(rate / 8.0).sum();
    let totals: Vec<f32> = run(&total, bytemuck::cast_slice::<_, Complex32>(&samples));
    assert_close(&[totals.iter().sum::<f32>() / 50.0], &[mean_square], 1e-6);
}

#[test]
fn rows_are_the_same_however_a_run_is_cut() {
    let (device, frames) = (device(), noise(5 * 1000, 2));
    for every in [1, 7, 333, 1000, 1001] {
        let rows = |combine: fn(&[f64]) -> f64| -> Vec<f64> {
            let bins = |row: &[f32]| -> Vec<f64> {
                let bin = |first| Vec::from_iter(row[first..].iter().step_by(5).map(|&x| x.into()));
                (0..5).map(|first| combine(&bin(first))).collect()
            };
            frames.chunks(5 * every).flat_map(bins).collect()
        };
        let means = rows(|bin| bin.iter().sum::<f64>() / bin.len() as f64);
        let maxima = rows(|bin| bin.iter().copied().fold(f64::MIN, f64::max));
        for (builder, expected) in
            [(real([5]).mean_every(every), means), (real([5]).max_every(every), maxima)]
        {
            let whole: Vec<f32> = run(&builder, &frames);
            assert_close(&whole, &expected, 3e-7);
            assert_eq!(run::<_, f32>(&builder.clone().scratch_limit(900), &frames), whole);
            let (mut streamed, limit) =
                (vec![0.0; whole.len()], HostOptions::new().memory_limit(3000));
            builder.build(&device).unwrap().run_host_with(&frames, &mut streamed, limit).unwrap();
            assert_eq!(streamed, whole);
        }
    }
}

#[test]
fn a_long_mean_loses_no_digits_and_keeps_infinities() {
    let mut frames = [0.1_f32, 1.0, 1.0, -1.0, -1.0].repeat(1 << 20);
    (frames[6], frames[12], frames[18]) = (f32::INFINITY, f32::NAN, f32::NEG_INFINITY);
    let mean: Vec<f32> = run(&real([5]).mean_every(usize::MAX), &frames);
    assert_close(&mean[..1], &[0.1], 2e-7);
    assert!(mean[1] == f32::INFINITY && mean[2].is_nan() && mean[3] == f32::NEG_INFINITY);
    let most: Vec<f32> = run(&real([5]).max_every(usize::MAX), &frames);
    assert!(most[1] == f32::INFINITY && most[2].is_nan() && most[3] == -1.0);
}

#[test]
fn complex_items_have_sums_and_means() {
    let numbers = noise(2 * 70 * 3, 3);
    let items: &[Complex32] = bytemuck::cast_slice(&numbers);
    let close = |actual: Vec<Complex32>, expected: Vec<Complex32>| {
        let [actual, expected] = [&actual, &expected].map(|z| bytemuck::cast_slice::<_, f32>(z));
        assert_close(actual, expected, 1e-6);
    };
    let builder = Pipeline::<f32>::builder([70]);
    close(run(&builder.clone().sum(), items), items.chunks(70).map(|x| x.iter().sum()).collect());
    let mean = |bin: usize| items[bin..].iter().step_by(70).sum::<Complex32>() / 3.0;
    close(run(&builder.mean_every(3), items), (0..70).map(mean).collect());
}

#[test]
fn a_peak_is_the_first_of_the_greatest() {
    // The longer one takes three launches.
    for len in [5, 5000] {
        let mut items = noise(4 * len, 4);
        items[len - 1] = 2.0;
        (items[len + 3], items[2 * len - 1]) = (2.0, 2.0);
        (items[2 * len + 1], items[2 * len + 2]) = (f32::INFINITY, f32::NAN);
        items[3 * len..].fill(f32::NEG_INFINITY);
        assert_eq!(run::<_, u64>(&real([len]).peak(), &items), [len as u64 - 1, 3, 2, 0]);
        let sum: f64 = items[..len].iter().map(|&x| f64::from(x)).sum();
        assert_close(&run::<_, f32>(&real([len]).sum(), &items)[..1], &[sum], 1e-6);
    }
}

#[test]
fn a_half_spectrum_can_be_shifted_before_its_power_is_taken() {
    let (spectrum, samples) = (real([2, 4]).forward_real(), noise(8, 1));
    let mut expected: Vec<f32> = run(&spectrum.clone().power_spectrum(), &samples);
    expected.rotate_left(3);
    assert_close(&run::<_, f32>(&spectrum.shift().power_spectrum(), &samples), &expected, 1e-6);
}

#[test]
fn reductions_along_axes_keep_those_with_length_one() {
    let (shape, values) = ([3, 70, 5], noise(2 * 3 * 70 * 5, 7));
    let index = |at: usize| [at / 1050, at / 350 % 3, at / 5 % 70, at % 5];
    for axes in [&[1][..], &[2], &[2, 0], &[0, 1]] {
        let mut groups = std::collections::BTreeMap::<_, Vec<f64>>::new();
        for (at, &value) in values.iter().enumerate() {
            let mut kept = index(at);
            axes.iter().for_each(|axis| kept[1 + axis] = 0);
            groups.entry(kept).or_default().push(value.into());
        }
        let each =
            |combine: fn(&[f64]) -> f64| Vec::from_iter(groups.values().map(|it| combine(it)));
        let means = each(|group| group.iter().sum::<f64>() / group.len() as f64);
        assert_close(&run::<_, f32>(&real(shape).mean_along(axes), &values), &means, 3e-7);
        let maxima = each(|group| group.iter().copied().fold(f64::MIN, f64::max));
        assert_close(&run::<_, f32>(&real(shape).max_along(axes), &values), &maxima, 0.0);
    }
    assert_eq!(real(shape).sum_along([2, 0]).output_shape().unwrap(), [1, 70, 1]);
}

#[test]
fn a_long_sum_along_an_axis_loses_no_digits() {
    let sums: Vec<f32> = run(&real([1 << 19, 2]).sum_along([0]), &[0.1_f32, -0.3].repeat(1 << 19));
    assert_close(&sums, &[0.1_f32, -0.3].map(|x| f64::from(x) * f64::from(1 << 19)), 1e-7);
}

#[test]
fn a_refined_peak_is_the_top_of_a_paraboloid() {
    let tops = [[2.25, 70.5, 7.0], [0.75, 3.125, -2.0]];
    // Two channels, which lie between the axes of the peak.
    let value = |at: usize| {
        let ([y, x, height], row, column) =
            (tops[at / 90 % 2], (at / 180) as f32, (at % 90) as f32);
        height - (row - y).powi(2) - 2.0 * (column - x).powi(2)
    };
    let (steps, values) = (real([5, 2, 90]), Vec::from_iter((0..900).map(value)));
    assert_eq!(steps.clone().refined_peak([0, 2]).output_shape().unwrap(), [2, 3]);
    assert_eq!(run::<_, f32>(&steps.clone().refined_peak([0, 2]), &values), tops.concat());
    let swapped = tops.map(|[y, x, height]| [x, y, height]);
    assert_eq!(run::<_, f32>(&steps.refined_peak([2, 0]), &values), swapped.concat());
}

#[test]
fn a_peak_at_an_end_is_refined_only_on_a_periodic_axis() {
    let at_the_end = [4.0_f32, 1.0, 0.0, 3.0];
    assert_eq!(run::<_, f32>(&real([4]).refined_peak([0]), &at_the_end), [0.0, 4.0]);
    let periodic = real([4]).forward_real().inverse_real().refined_peak([0]);
    assert_close(&run::<_, f32>(&periodic, &at_the_end), &[-0.25, 4.125], 1e-6);

    let odd = [[0.0, 1.0, f32::NEG_INFINITY], [2.0; 3], [0.0, f32::NAN, 1.0]];
    let peaks: Vec<f32> = run(&real([3]).refined_peak([0]), odd.as_flattened());
    assert!(peaks[..5] == [1.0, 1.0, 0.0, 2.0, 1.0] && peaks[5].is_nan(), "{peaks:?}");
}

#[test]
fn cross_products_pair_each_channel_with_each() {
    let (a, b) = (Complex32::new(1.0, 2.0), Complex32::new(3.0, -1.0));
    let means = Pipeline::builder([2]).cross_products(0).mean_every(2);
    assert_eq!(means.output_shape().unwrap(), [2, 2]);
    let expected = [a * a.conj(), a * b.conj(), b * a.conj(), b * b.conj()].map(|z| z * 5.0);
    assert_eq!(run::<_, Complex32>(&means, &[a, b, a * 3.0, b * 3.0]), expected);

    // A mean straight after them takes the products itself. Small integers make both ways exact.
    let numbers = Vec::from_iter(noise(2 * 24 * 70, 8).iter().map(|x| (9.0 * x) as i8));
    let both = |steps: PipelineBuilder<f32>| {
        let products = steps.scratch_limit(4000).cross_products(1);
        [products.clone().mean_every(32), products.offset(0.0).mean_every(32)]
    };
    let [fused, apart] = both(real([2, 3, 4]).input::<i8>()).map(|it| run::<_, f32>(&it, &numbers));
    assert!(fused.len() == 5 * 72 && fused == apart);
    let pairs: &[Complex<i8>] = bytemuck::cast_slice(&numbers);
    let [fused, apart] =
        both(real([2, 3, 4]).input::<Complex<i8>>()).map(|it| run::<_, Complex32>(&it, pairs));
    assert!(fused.len() == 3 * 72 && fused == apart);
}

#[test]
fn a_loaded_array_brings_back_its_own_scale_and_kind() {
    let start = || real([8]).save("x");
    for steps in [
        start().forward().load("x").forward(),
        start().window(Window::Hann).load("x").forward(),
        start().window(Window::Hann).forward().save("X").inverse().load("X"),
    ] {
        assert_close(&run::<_, f32>(&steps.power_spectrum(), &[1.0_f32; 8])[..1], &[1.0], 4e-7);
    }
    let not_periodic = start().forward().load("x").refined_peak([0]);
    assert_eq!(
        run::<_, f32>(&not_periodic, &[5.0_f32, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0]),
        [0.0, 5.0]
    );
}
