//! The steps on each element, at the values where they could go wrong.

use clspectra::{Complex, Complex32, CustomStep, Element, ErrorKind, Operand, Pipeline};

use crate::{assert_close, assert_refused, device, real, run};

const NAN: f32 = f32::NAN;
const INFINITY: f32 = f32::INFINITY;

/// Any NaN equals any other.
#[track_caller]
fn assert_same(actual: Vec<f32>, expected: &[f32]) {
    assert_eq!(format!("{actual:?}"), format!("{expected:?}"));
}

#[test]
fn integers_are_rounded_to_even_and_stop_at_their_limits() {
    fn stored<E: Element>() -> Vec<E> {
        let values = [0.5, 1.5, 2.49, -2.5, -0.6, 300.0, -1e5, 1e30, -INFINITY, NAN];
        run(&real([values.len()]).output::<E>(), &values)
    }
    assert_eq!(stored::<u8>(), [0, 2, 2, 0, 0, 255, 0, 255, 0, 0]);
    assert_eq!(stored::<i8>(), [0, 2, 2, -2, -1, 127, -128, 127, -128, 0]);
    assert_eq!(stored::<u16>(), [0, 2, 2, 0, 0, 300, 0, 65535, 0, 0]);
    assert_eq!(stored::<i16>(), [0, 2, 2, -2, -1, 300, -32768, 32767, -32768, 0]);
    assert_eq!(stored::<u32>(), [0, 2, 2, 0, 0, 300, 0, u32::MAX, 0, 0]);
    assert_eq!(stored::<i32>(), [0, 2, 2, -2, -1, 300, -100_000, i32::MAX, i32::MIN, 0]);
    assert_eq!(stored::<u64>(), [0, 2, 2, 0, 0, 300, 0, u64::MAX, 0, 0]);
    let pairs = [Complex32::new(-200.0, 3.5), Complex32::new(NAN, 1e9)];
    let radio: Vec<Complex<i8>> = run(&Pipeline::builder([2]).output::<Complex<i8>>(), &pairs);
    assert_eq!(radio, [Complex::new(-128, 4), Complex::new(0, 127)]);
}

#[test]
fn a_clamp_and_a_threshold_keep_their_limits_and_nan() {
    let values = [-INFINITY, -3.0, -2.9999998, 0.5, 3.0, 1e-30, 1e30, NAN];
    let clamped = run(&real([8]).clamp(-1.0, f64::INFINITY), &values);
    assert_same(clamped, &[-1.0, -1.0, -1.0, 0.5, 3.0, 1e-30, 1e30, NAN]);
    for (level, expected) in [
        (3.0, [-INFINITY, -3.0, 0.0, 0.0, 3.0, 0.0, 1e30, NAN]),
        (2e30, [-INFINITY, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, NAN]),
        (0.5e-30, values),
        (-9.0, values),
    ] {
        assert_same(run(&real([8]).threshold(level), &values), &expected);
    }
    let pair = [Complex32::new(3.0, -4.0), Complex32::new(3.0, 3.9)];
    let kept: Vec<Complex32> = run(&Pipeline::builder([2]).threshold(5.0), &pair);
    assert_eq!(kept, [pair[0], Complex32::ZERO]);
}

#[test]
fn the_unit_phase_of_zero_is_zero_and_that_of_any_other_size_is_one() {
    let signs = run(&real([6]).unit_phase(), &[0.0, -7.0, 1e-35, 3e38, -INFINITY, NAN]);
    assert_same(signs, &[0.0, -1.0, 1.0, 1.0, -1.0, NAN]);
    let values = [0.0, 1e-35, 1.0, 5e37].map(|size| Complex32::new(3.0, -4.0) * size);
    let phases: Vec<Complex32> = run(&Pipeline::builder([4]).unit_phase(), &values);
    let expected = [0.0, 0.0, 0.6, -0.8, 0.6, -0.8, 0.6, -0.8];
    assert_close(bytemuck::cast_slice::<_, f32>(&phases), &expected, 2e-7);
    assert_eq!(phases[0], Complex32::ZERO);
}

#[test]
fn a_table_is_read_between_its_entries_and_never_beyond_them() {
    let device = device();
    let entries = device.upload(&[NAN, 10.0, 20.0, INFINITY, 4.0, NAN]).unwrap();
    let steps = real([8]).look_up(entries.view(1..5).unwrap()).named("curve");
    let positions = [-INFINITY, 0.0, 0.25, 1.0, 1.5, 3.0, 1e30, NAN];
    let (pipeline, mut found) = (steps.build(&device).unwrap(), vec![0.0; 8]);
    pipeline.run_host(&positions, &mut found).unwrap();
    assert_same(found.clone(), &[10.0, 10.0, 12.5, 20.0, INFINITY, 4.0, 4.0, NAN]);

    let other = pipeline.with_buffer("curve", &device.upload(&[0.0_f32, 4.0, 8.0, 9.0]).unwrap());
    other.unwrap().run_host(&positions, &mut found).unwrap();
    assert_same(found, &[0.0, 0.0, 1.0, 4.0, 6.0, 9.0, 9.0, NAN]);
    let empty = real([8]).look_up(entries.view(..0).unwrap());
    assert_refused(empty.check(), ErrorKind::WrongLength, "1 to the limit of 16777216");
}

#[test]
fn operands_and_the_data_broadcast() {
    let (device, ones) = (device(), [1.0_f32; 12]);
    let numbers = device.upload(&[1.0_f32, 2.0, 3.0]).unwrap();
    let two = || numbers.view(..2).unwrap();
    let steps = real([2, 3]).multiply(&numbers).subtract(Operand::shaped(two(), [2, 1]));
    let steps = steps.add_scaled(Operand::shaped(two(), [2, 1, 1]), 10.0);
    let expected = [10.0, 11.0, 12.0, 9.0, 10.0, 11.0, 20.0, 21.0, 22.0, 19.0, 20.0, 21.0];
    assert_eq!(run::<_, f32>(&steps, &ones), expected);

    let spread = real([1, 2]).multiply(Operand::shaped(&numbers, [3, 1]));
    assert_eq!(run::<_, f32>(&spread, &[1.0_f32, -1.0]), [1.0, -1.0, 2.0, -2.0, 3.0, -3.0]);
    let centred = real([2, 2]).save("x").mean_along([1]).save("mean").load("x").subtract("mean");
    assert_eq!(run::<_, f32>(&centred, &[1.0_f32, 3.0, 10.0, 30.0]), [-1.0, 1.0, -10.0, 10.0]);
    let shares = real([2, 2]).save("x").sum().divide("x");
    assert_close(&run::<_, f32>(&shares, &[1.0_f32, 1.0, 2.0, 4.0]), &[8.0, 8.0, 4.0, 2.0], 2e-7);
}

#[test]
fn one_name_serves_the_buffer_and_the_factor_of_a_step() {
    let device = device();
    let [first, second] = [1.0_f32, 100.0].map(|x| device.upload(&[x]).unwrap());
    let pipeline = real([2]).add_scaled(&first, 2.0).named("force").build(&device).unwrap();
    let changed = pipeline.with_buffer("force", &second).unwrap().with_scalar("force", -1.0);
    let mut sums = [0.0_f32; 2];
    changed.unwrap().run_host(&[1.0_f32, 2.0], &mut sums).unwrap();
    assert_eq!(sums, [-99.0, -98.0]);
}

#[test]
fn custom_code_reads_saved_arrays_and_has_functions() {
    let step = |code: &str| CustomStep::new(code).functions("real twice(real a) { return 2 * a; }");
    let mirrored =
        step("x.x = twice(first[2 - index[0]]) + own.x;").saved("first").operand("own", "first");
    // SAFETY: the saved array has three elements.
    let steps =
        unsafe { real([3]).save("first").custom(mirrored).custom(step("x.x = twice(x.x);")) };
    let results: Vec<f32> = run(&steps.save("first"), &[1.0_f32, 2.0, 4.0, 10.0, 20.0, 40.0]);
    assert_eq!(results, [18.0, 12.0, 12.0, 180.0, 120.0, 120.0]);

    // SAFETY: the code is empty.
    let broken =
        unsafe { real([3]).custom(CustomStep::new("").functions("\nint f(void) { return no; }")) };
    assert_refused(broken.build(&device()), ErrorKind::BuildFailed, "custom functions:2");
}
