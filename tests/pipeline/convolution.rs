//! Convolutions against a direct sum.

use bytemuck::{cast_slice, cast_slice_mut};
use clspectra::ConvolutionMode::{self, Circular, Full, Same, Valid};
use clspectra::{
    Complex, Complex32, Complex64, Convolution, Convolvable, Description, Device, ErrorKind, Scalar,
};
use fastrand::Rng;
use rayon::prelude::*;

use crate::{assert_close, assert_refused, device, error, noise, options};

#[derive(Clone, Debug)]
struct Case {
    signal: Vec<usize>,
    filter: Vec<usize>,
    axes: Vec<usize>,
    mode: ConvolutionMode,
    correlates: bool,
    is_complex: bool,
    is_double: bool,
    signals: usize,
    /// The rows of the matrix, and its columns.
    filters: usize,
    inputs: usize,
    is_tight: bool,
    scratch_limit: usize,
    device: Device,
}

fn indices(shape: &[usize]) -> Vec<Vec<usize>> {
    shape.iter().fold(vec![Vec::new()], |outer, &len| {
        outer.iter().flat_map(|index| (0..len).map(move |i| [index, &[i][..]].concat())).collect()
    })
}

impl Case {
    fn new(signal: &[usize], filter: &[usize], mode: ConvolutionMode) -> Self {
        Self {
            signal: signal.to_vec(),
            filter: filter.to_vec(),
            axes: (0..signal.len()).collect(),
            mode,
            correlates: false,
            is_complex: false,
            is_double: false,
            signals: 2,
            filters: 1,
            inputs: 1,
            is_tight: false,
            scratch_limit: usize::MAX,
            device: device(),
        }
    }

    fn output_shape(&self) -> Vec<usize> {
        let len = |axis: usize| match (self.signal[axis], self.filter[axis], self.mode) {
            (n, m, _) if !self.axes.contains(&axis) => n.max(m),
            (n, m, Full) => n + m - 1,
            (n, m, Valid) => n.abs_diff(m) + 1,
            (n, ..) => n,
        };
        (0..self.signal.len()).map(len).collect()
    }

    /// The index along `axis` of the sample that tap `k` meets in result `i`, if there is one.
    fn sample_met(&self, axis: usize, i: usize, k: usize) -> Option<usize> {
        let (n, m) = (self.signal[axis], self.filter[axis]);
        let first = match self.mode {
            _ if !self.axes.contains(&axis) => return (m == 1 || k == i).then_some(i % n),
            Circular => return Some(if self.correlates { i + k } else { i + n - k } % n),
            Same => (m - 1) / 2,
            Valid => n.min(m) - 1,
            _ => 0,
        };
        (first + i).checked_sub(if self.correlates { m - 1 - k } else { k }).filter(|&at| at < n)
    }

    fn direct_sum(&self, signal: &[Complex64], filter: &[Complex64]) -> Vec<Complex64> {
        let taps = indices(&self.filter);
        let term = |result: &[usize], tap: &[usize], weight: &Complex64| {
            let at = (0..tap.len()).try_fold(0, |outer, axis| {
                Some(outer * self.signal[axis] + self.sample_met(axis, result[axis], tap[axis])?)
            })?;
            Some(signal[at] * if self.correlates { weight.conj() } else { *weight })
        };
        let sum = |result: &Vec<usize>| {
            taps.iter().zip(filter).filter_map(|(tap, weight)| term(result, tap, weight)).sum()
        };
        indices(&self.output_shape()).iter().map(sum).collect()
    }

    /// Gives the description of the plan.
    fn checked(&self) -> Description {
        match (self.is_double, self.is_complex) {
            (false, false) => self.check_as::<f32, f32>(),
            (false, true) => self.check_as::<f32, Complex<f32>>(),
            (true, false) => self.check_as::<f64, f64>(),
            (true, true) => self.check_as::<f64, Complex<f64>>(),
        }
    }

    fn check(&self) {
        self.checked();
    }

    fn check_as<T: Scalar + From<f32> + Into<f64>, E: Convolvable>(&self) -> Description {
        let device = &self.device;
        let width = size_of::<E>() / size_of::<T>();
        let [signal_len, filter_len] =
            [&self.signal, &self.filter].map(|shape| shape.iter().product());
        let draw = |len: usize, seed| -> Vec<E> {
            let mut values = vec![E::default(); len];
            let numbers = cast_slice_mut::<E, T>(&mut values).iter_mut();
            numbers.zip(noise(len * width, seed)).for_each(|(to, x)| *to = x.into());
            values
        };
        let widened = |values: &[E]| -> Vec<Complex64> {
            let parts = cast_slice::<E, T>(values).chunks(width);
            parts
                .map(|x| Complex64::new(x[0].into(), x.get(1).map_or(0.0, |&im| im.into())))
                .collect()
        };
        let signals = draw(self.signals * self.inputs * signal_len, 1);
        let filters = draw(self.filters * self.inputs * filter_len, 2);
        let builder =
            Convolution::<E>::builder(&self.signal, &self.filter).axes(&self.axes).mode(self.mode);
        let builder = if self.correlates { builder.correlate() } else { builder };
        let builder = builder.scratch_limit(self.scratch_limit);
        let builder = if self.is_tight { builder.tight() } else { builder };
        let builder =
            if self.inputs > 1 { builder.matrix(self.filters, self.inputs) } else { builder };
        let plan = builder.build(device, &device.upload(&filters).unwrap());
        let plan = plan.unwrap_or_else(|error| panic!("{self:?}: {error}"));
        assert_eq!(plan.output_shape(), self.output_shape(), "{self:?}");

        // NaN on both sides of the signals and of the results shows any step outside them.
        let (margin, len) = (2000, plan.output_len(signals.len()).unwrap());
        let mut guard = vec![E::default(); margin];
        cast_slice_mut::<E, T>(&mut guard).fill(T::nan());
        let guarded = |values: &[E]| device.upload(&[&guard, values, &guard].concat()).unwrap();
        let (input, mut output) = (guarded(&signals), guarded(&draw(len, 3)));
        let results = output.view_mut(margin..margin + len).unwrap();
        plan.run(input.view(margin..margin + signals.len()).unwrap(), results).unwrap();
        let output = widened(&output.to_vec().unwrap());
        assert_eq!(output.iter().filter(|x| x.is_nan()).count(), 2 * margin, "{self:?}");

        let filters = widened(&filters);
        let of_row = |signal: &[Complex64], row: &[Complex64]| {
            let pairs = signal.chunks(signal_len).zip(row.chunks(filter_len));
            let terms = pairs.map(|(channel, filter)| self.direct_sum(channel, filter));
            terms.reduce(|sum, term| sum.iter().zip(term).map(|(a, b)| a + b).collect()).unwrap()
        };
        let rows = || filters.chunks(self.inputs * filter_len);
        let expected: Vec<Complex64> = (widened(&signals).chunks(self.inputs * signal_len))
            .flat_map(|signal| rows().flat_map(|row| of_row(signal, row)))
            .collect();
        let error =
            error(cast_slice::<_, f64>(&output[margin..][..len]), cast_slice::<_, f64>(&expected));
        let bound = 10.0 * T::epsilon().into();
        assert!(error <= bound, "an error of {error:.1e} in {self:?}\n{}", plan.describe());
        plan.describe()
    }
}

#[test]
fn each_mode_agrees_with_a_direct_sum() {
    let cases = [
        Case { is_complex: true, correlates: true, ..Case::new(&[5], &[12], Valid) },
        Case { correlates: true, signals: 5, ..Case::new(&[12], &[4], Circular) },
        Case { filters: 3, axes: vec![1], ..Case::new(&[2, 9], &[1, 4], Same) },
        Case::new(&[3, 5, 6], &[2, 2, 3], Full),
        // By overlap-save.
        Case::new(&[5001], &[30], Same),
    ];
    cases.par_iter().for_each(Case::check);
}

#[test]
fn axes_of_one_element_cost_nothing() {
    let spread =
        |[outer, inner]: [usize; 2]| [&[1; 50][..], &[outer], &[1; 150], &[inner]].concat();
    let many = Case::new(&spread([3, 6]), &spread([2, 3]), Full).checked();
    assert_eq!(many.sources(), Case::new(&[3, 6], &[2, 3], Full).checked().sources());
}

#[test]
fn a_matrix_of_filters_agrees_with_a_direct_sum() {
    let matrix = |filters, inputs, case| Case { filters, inputs, ..case };
    let cases = [
        matrix(3, 3, Case::new(&[4, 6, 8], &[4, 6, 8], Circular)),
        matrix(1, 5, Case { is_complex: true, correlates: true, ..Case::new(&[30], &[7], Same) }),
        matrix(2, 3, Case { device: portable_device(), ..Case::new(&[4300], &[9], Valid) }),
        matrix(2, 3, Case::new(&[5], &[1], Full)),
        // No tile holds so many channels, so a load sums them.
        matrix(2, 300, Case { device: small_device(2, 10), ..Case::new(&[6], &[3], Full) }),
    ];
    cases.par_iter().for_each(Case::check);
}

#[test]
fn a_bank_of_filters_takes_one_launch_for_any_batch() {
    let bank = Case { filters: 5, signals: 40, ..Case::new(&[50], &[9], Full) };
    assert_eq!(bank.checked().launches(), 1);
}

#[test]
fn a_bank_goes_in_parts_to_keep_a_limit_on_scratch() {
    let bank = Case { filters: 7, device: small_device(2, 10), ..Case::new(&[120], &[9], Full) };
    let (spectrum_bytes, scratch_limit) = (65 * 8, 2000);
    assert!(bank.filters * spectrum_bytes > scratch_limit);
    let scratch = Case { scratch_limit, ..bank }.checked().scratch_bytes();
    assert!((spectrum_bytes..=scratch_limit).contains(&scratch), "{scratch}");
}

/// How many of the plans had to compile, if each is built after those before it.
fn count_compiles(case: &Case, signals: impl IntoIterator<Item = Vec<usize>>) -> usize {
    let cases = signals.into_iter().map(|signal| Case { signal, ..case.clone() });
    cases.filter(|case| !case.checked().cache_hit()).count()
}

#[test]
fn a_new_length_of_signal_compiles_nothing() {
    // Each range needs one transform length in every mode, and the second goes by overlap-save.
    let lengths = || (33..40).chain([4100, 4101, 5000, 6151, 8192]).map(|len| vec![len]);
    let modes = [(Full, false), (Same, true), (Valid, false), (Circular, true)];
    modes.into_par_iter().for_each(|(mode, is_complex)| {
        let case = Case { is_complex, correlates: is_complex, ..Case::new(&[1], &[6], mode) };
        assert!(count_compiles(&case, lengths()) <= 2, "{mode:?}");
    });
    let images = [[13, 21], [14, 22], [13, 22], [14, 21]].map(Vec::from);
    assert!(count_compiles(&Case::new(&[1, 1], &[3, 3], Full), images) <= 1);
    let rows = [[2, 21], [7, 22], [30, 19]].map(Vec::from);
    assert!(count_compiles(&Case::new(&[1, 1], &[1, 3], Same), rows) <= 1);
}

pub fn by_overlap_save(device: &Device) {
    Case { device: device.clone(), signals: 1, ..Case::new(&[9001], &[30], Valid) }.check();
}

pub fn of_an_image(device: &Device) {
    Case { device: device.clone(), ..Case::new(&[60, 90], &[5, 3], Same) }.check();
}

/// A CPU then runs the GPUs' kernels.
fn portable_device() -> Device {
    options().portable(true).open().unwrap()
}

/// With limits, given as powers of two, so low that short axes need several passes.
fn small_device(group_size: u8, local_memory: u8) -> Device {
    options()
        .portable(true)
        .max_group_size(1 << group_size)
        .max_local_memory(1 << local_memory)
        .open()
        .unwrap()
}

fn random_case(seed: u64) -> Case {
    let mut rng = Rng::with_seed(seed).fork();
    let mode = [Full, Same, Valid, Circular][rng.usize(..4)];
    let rank = [1, 1, 2, 2, 3][rng.usize(..5)];
    let (most, is_swapped) = ([600, 40, 12][rank - 1], mode != Circular && rng.u8(..5) == 0);
    let mut signal: Vec<usize> = (0..rank).map(|_| rng.usize(1..=most)).collect();
    let mut filter: Vec<usize> = signal.iter().map(|&len| rng.usize(1..=len)).collect();
    let axes: Vec<usize> = (0..rank).filter(|_| rank == 1 || rng.u8(..4) > 0).collect();
    for axis in (0..rank).filter(|axis| !axes.contains(axis)) {
        filter[axis] = if rng.bool() { 1 } else { signal[axis] };
    }
    if is_swapped {
        (signal, filter) = (filter, signal);
    } else if let Some(&long) = rng.choice(&axes).filter(|_| rng.u8(..4) == 0) {
        for axis in 0..rank {
            (signal[axis], filter[axis]) = (signal[axis].min(3), filter[axis].min(3));
        }
        (signal[long], filter[long]) = (rng.usize(4200..9000), rng.usize(2..40));
    }
    Case {
        axes,
        correlates: rng.bool(),
        is_complex: rng.bool(),
        is_double: rng.u8(..4) == 0 && device().info().supports_f64(),
        signals: rng.usize(1..4),
        filters: rng.usize(..4).max(1),
        device: if rng.bool() { small_device(rng.u8(..7), rng.u8(10..13)) } else { device() },
        inputs: rng.usize(..5).max(1),
        is_tight: rng.u8(..4) == 0,
        ..Case::new(&signal, &filter, mode)
    }
}

/// `CLSPECTRA_TEST_SEEDS=100..120` chooses other cases.
#[test]
#[ignore = "compiles a thousand kernels"]
fn many_convolutions_agree_with_a_direct_sum() {
    let seeds = std::env::var("CLSPECTRA_TEST_SEEDS").unwrap_or_else(|_| "0..200".into());
    let ends: Vec<u32> = seeds.split("..").map(|end| end.parse().unwrap()).collect();
    let fails =
        |&seed: &u32| std::panic::catch_unwind(|| random_case(seed.into()).check()).is_err();
    let failed: Vec<u32> =
        (ends[0]..ends[1]).into_par_iter().with_max_len(1).filter(fails).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}

#[test]
fn an_impulse_gives_the_input_at_awkward_sizes() {
    [&[39, 17][..], &[449]].par_iter().for_each(|shape| {
        let (device, signal) = (device(), noise(shape.iter().product(), 1));
        let mut impulse = vec![0.0; signal.len()];
        impulse[0] = 1.0;
        let builder = Convolution::<f32>::builder(shape, shape).mode(Circular);
        let plan = builder.build(&device, &device.upload(&impulse).unwrap()).unwrap();
        let mut output = vec![f32::NAN; signal.len()];
        plan.run_host(&signal, &mut output).unwrap();
        assert_close(&output, &signal, 1e-6);
    });
}

#[test]
fn an_even_filter_is_centred_as_in_scipy_and_can_be_replaced() {
    let (device, signal) = (device(), [-1.0, 2.0, 3.0, -2.0, 0.0, 1.0, 2.0]);
    let filter = device.upload(&[2.0, 4.0, -1.0, 1.0]).unwrap();
    let mut plan =
        Convolution::<f32>::builder([7], [4]).mode(Same).build(&device, &filter).unwrap();
    let result = |plan: &Convolution<f32>| {
        let mut output = [f32::NAN; 7];
        plan.run_host(&signal, &mut output).unwrap();
        output
    };
    let earlier = plan.clone();
    for gain in [1.0, 3.0] {
        plan.set_filters(&device.upload(&[0.0, gain, 0.0, 0.0]).unwrap()).unwrap();
        assert_close(&result(&plan), &signal.map(|x| gain * x), 1e-6);
    }
    assert_close(&result(&earlier), &[0.0, 15.0, 5.0, -9.0, 7.0, 6.0, 7.0], 1e-6);

    let (wrong, mut output) = (ErrorKind::WrongLength, [0.0; 7]);
    assert_refused(plan.set_filters(filter.view(..3).unwrap()), wrong, "a multiple of 4");
    assert_refused(plan.set_filters(filter.view(..0).unwrap()), wrong, "expected 4");
    assert_refused(plan.run_host(&signal[1..], &mut output), wrong, "a multiple of 7");
    assert_refused(plan.run_host(&signal, &mut output[1..]), wrong, "expected 7");
    plan.run_host(&[], &mut []).unwrap();
}

#[test]
fn shapes_that_do_not_go_together_are_refused() {
    let device = device();
    let filter = device.zeros::<Complex32>(12).unwrap();
    let builder = |signal: &[usize]| Convolution::builder(signal, [3, 4]);
    for (builder, words) in [
        (builder(&[5]), "same number of axes"),
        (builder(&[5, 0]), "length 0"),
        (builder(&[5, 5]).axes([2]), "no axis 2"),
        (builder(&[5, 5]).axes([1]), "equal lengths"),
        (builder(&[5, 2]).mode(Valid), "the larger along every axis"),
        (builder(&[5, 2]).mode(Circular), "no larger than its signal"),
        (builder(&[usize::MAX, 2]), "overflows"),
        (builder(&[5, 5]).matrix(0, 2), "needs an output and an input"),
    ] {
        assert_refused(builder.build(&device, &filter), ErrorKind::InvalidArgument, words);
    }
}

#[test]
fn a_matrix_that_does_not_fit_is_named() {
    let (device, wrong) = (device(), ErrorKind::WrongLength);
    let filters = device.zeros::<f32>(12).unwrap();
    let builder = Convolution::<f32>::builder([4], [2]);
    let words = "18 for 3 outputs x 3 inputs of the shape [2]";
    assert_refused(builder.clone().matrix(3, 3).build(&device, &filters), wrong, words);
    assert_refused(builder.clone().matrix(usize::MAX, 3).build(&device, &filters), wrong, "matrix");
    let mut plan = builder.matrix(2, 3).build(&device, &filters).unwrap();
    assert_refused(plan.set_filters(filters.view(..6).unwrap()), wrong, "the matrix of filters");
    assert_refused(plan.run_host(&[0.0; 8], &mut [0.0; 10]), wrong, "each input of the matrix");
    assert_refused(plan.run_host(&[0.0; 12], &mut [0.0; 15]), wrong, "expected 10");
}
