//! Steps that change the shape: crops, other lengths, resampling and matrices.

use std::f64::consts::TAU;

use bytemuck::cast_slice;
use clspectra::{Complex32, Norm, Pipeline};

use crate::{assert_close, device, noise, options, real, run};

const SIGNAL: [f32; 6] = [1.0, -2.0, 4.0, 3.0, 0.5, -1.0];

#[test]
fn a_crop_keeps_its_part_wherever_it_stands() {
    let image = Vec::from_iter((0..24_u8).map(f32::from));
    let part = [7.0, 8.0, 9.0, 13.0, 14.0, 15.0];
    let crop =
        |steps: clspectra::PipelineBuilder<f32>| steps.crop(0, 1..3).crop(1, 0..4).crop(1, 1..4);
    for steps in
        [real([4, 6]), real([4, 6]).forward_real().inverse_real(), real([4, 6]).shift().shift()]
    {
        assert_close(&run::<_, f32>(&crop(steps), &image), &part, 3e-7);
    }
    let fields = real([4, 6]).save("all").crop(0, 0..1).save("first").load("all").crop(0, 3..4);
    assert_eq!(
        run::<_, f32>(&fields.append(0, "first"), &image),
        [&image[18..], &image[..6]].concat()
    );
}

#[test]
fn resampling_is_scipys() {
    // scipy.signal.resample(SIGNAL, n)
    let expected: [&[f64]; 4] = [
        &[-1.0, 2.5, 1.25],
        &[0.08333333, 0.55502117, 3.91666667, -0.8883545],
        &[1.0, -1.87553029, 0.55502117, 4.72948435, 3.0, 1.11078741, -0.8883545, -0.2980748],
        &[1.0, -1.63721046, -0.6260661, 4.0, 4.17112971, 2.00745496, 0.5, -1.15891926, -0.00638886],
    ];
    for (expected, norm) in
        expected.into_iter().zip([Norm::Backward, Norm::Forward, Norm::Ortho, Norm::Backward])
    {
        let (steps, len) = (real([6]).norm(norm), [expected.len()]);
        let halves = steps.clone().forward_real().resample_spectrum(len).inverse_real();
        let whole = steps.forward().resample_spectrum(len).inverse().real_part();
        assert_close(&run::<_, f32>(&halves, &SIGNAL), expected, 4e-7);
        assert_close(&run::<_, f32>(&whole, &SIGNAL), expected, 4e-7);
    }
}

#[test]
fn other_lengths_pad_or_crop_as_numpys_do() {
    // numpy.fft.irfft(numpy.fft.rfft(SIGNAL), n)
    let expected: [&[f64]; 2] = [
        &[-0.6875, 1.64503175, 5.0625, -0.52003175],
        &[
            1.27777778,
            -1.39702919,
            -0.72293296,
            3.27777778,
            2.47519759,
            1.03274775,
            0.94444444,
            -1.07816839,
            -0.30981479,
        ],
    ];
    for expected in expected {
        let steps = real([6]).forward_real().lengths([expected.len()]).inverse_real();
        assert_close(&run::<_, f32>(&steps, &SIGNAL), expected, 4e-7);
    }
    let spectrum: Vec<Complex32> = run(&real([6]).lengths([2]).forward(), &SIGNAL);
    assert_eq!(spectrum, [Complex32::from(-1.0), Complex32::from(3.0)]);
}

#[test]
fn a_half_spectrum_of_the_same_size_keeps_its_odd_length() {
    let spectrum = || real([5]).forward_real();
    let pieces = spectrum().save("all").crop(0, 1..3).save("rest").load("all").crop(0, 0..1);
    for steps in [spectrum().multiply_matrix(0, [[1.0; 3]; 3]), pieces.append(0, "rest")] {
        assert_eq!(steps.inverse_real().output_shape().unwrap(), [5]);
    }
    assert_eq!(spectrum().crop(0, 0..2).inverse_real().output_shape().unwrap(), [2]);
}

#[test]
fn an_axis_that_fits_no_tile_is_resampled_too() {
    let device =
        options().max_group_size(8).max_local_memory(1 << 10).portable(true).open().unwrap();
    let tone =
        |len: usize| Vec::from_iter((0..len).map(|n| (TAU * 37.0 * n as f64 / len as f64).sin()));
    let steps = real([1024]).forward_real().resample_spectrum([600]).inverse_real();
    let (samples, mut fewer) =
        (Vec::from_iter(tone(1024).into_iter().map(|x| x as f32)), [0.0_f32; 600]);
    steps.build(&device).unwrap().run_host(&samples, &mut fewer).unwrap();
    assert_close(&fewer, &tone(600), 5e-7);
    assert!(steps.peak_memory(&device, 1).unwrap() > 0);
}

#[test]
fn what_lies_outside_a_band_is_not_read() {
    let rows = [[0.0, 2.0, 3.0, 0.0, 0.0], [0.0; 5], [0.0, 0.0, 1.0, 0.0, -1.0]];
    let values = [f32::NAN, 1.0, 10.0, f32::INFINITY, 4.0];
    for steps in [real([5]), real([5]).offset(0.0)] {
        assert_eq!(run::<_, f32>(&steps.multiply_matrix(0, rows), &values), [32.0, 0.0, 6.0]);
    }
}

#[test]
fn legs_run_in_place_and_in_chunks() {
    let (device, numbers) = (device(), noise(2 * 8 * 50, 1));
    let items: &[Complex32] = cast_slice(&numbers);
    let steps = Pipeline::<f32>::builder([8]).save("x").shift().forward().mean_along([0]).add("x");
    // The mean of a spectrum is the first sample, which the shift has brought from the middle.
    let expected =
        Vec::from_iter(items.chunks(8).flat_map(|item| item.iter().map(|z| z + item[4])));
    let mut data = device.upload(items).unwrap();
    steps.scratch_limit(1000).build(&device).unwrap().run_in_place(&mut data).unwrap();
    assert_close(
        cast_slice::<_, f32>(&data.to_vec().unwrap()),
        cast_slice::<_, f32>(&expected),
        4e-7,
    );
}
