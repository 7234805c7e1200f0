//! Memory, measurements and descriptions.

use clspectra::{Convolution, Device, Pipeline, PipelineBuilder, Window};

use crate::{assert_close, device, noise};

#[test]
fn a_pipeline_knows_its_memory_before_it_is_built() {
    let (device, item_bytes) = (device(), 64 * size_of::<f32>());
    let plain = Pipeline::<f32>::builder([64]).input::<f32>();
    assert_eq!(plain.peak_memory(&device, 10).unwrap(), 0);
    let windowed = plain.clone().window(Window::Hann);
    assert_eq!(windowed.peak_memory(&device, 10).unwrap(), item_bytes);

    let saved = plain.clone().save("x").multiply("x");
    assert_eq!(saved.peak_memory(&device, 0).unwrap(), 0);
    assert_eq!(saved.peak_memory(&device, 10).unwrap(), 10 * item_bytes);
    assert_eq!(
        saved.scratch_limit(3 * item_bytes).peak_memory(&device, 10).unwrap(),
        3 * item_bytes
    );

    // Each shift before another ends a leg, and two arrays take turns between the legs.
    let cut = (0..6).fold(plain.clone(), |steps, _| steps.shift());
    assert_eq!(cut.peak_memory(&device, 10).unwrap(), 2 * 10 * item_bytes);

    // Ten frames, and totals of two numbers for each of two rows and for the open one, twice.
    assert_eq!(plain.mean_every(5).peak_memory(&device, 10).unwrap(), (10 + 2 * 4) * item_bytes);
}

#[test]
fn the_totals_of_cross_products_keep_the_limit() {
    let means = Pipeline::<f32>::builder([128]).cross_products(0).mean_every(128);
    let bytes = means.scratch_limit(16 << 20).peak_memory(&device(), 1 << 20).unwrap();
    assert!(bytes < 2 * (16 << 20), "{bytes}");
}

#[test]
fn so_does_a_convolution() {
    let (device, builder) = (device(), Convolution::<f32>::builder([60], [5]));
    let spectrum_bytes = 33 * 2 * size_of::<f32>();
    let [one, two, five] =
        [1, 2, 5].map(|filters| builder.peak_memory(&device, 7, filters).unwrap());
    assert!(one >= spectrum_bytes && two >= 2 * spectrum_bytes);
    assert_eq!(five, two + 3 * spectrum_bytes);
}

fn caching_device(folder: &tempfile::TempDir) -> Device {
    Device::builder().cache_folder(folder.path()).max_allocation(1 << 18).open().unwrap()
}

#[test]
fn a_measured_pipeline_is_right_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let device = caching_device(&folder);
    let steps = Pipeline::<f32>::builder([4]).input::<i16>().forward_real().magnitude().sum();
    steps.build(&device).unwrap();
    // The kernels are in the cache by now, so only measuring is a miss.
    let measured = steps.clone().measure().build(&device).unwrap();
    assert!(!measured.describe().cache_hit());
    assert!(steps.clone().measure().build(&device).unwrap().describe().cache_hit());
    assert_eq!(steps.build(&device).unwrap().describe().sources(), measured.describe().sources());
    let mut sum = [0.0_f32];
    measured.run_host(&[3_i16, 4, 0, 0], &mut sum).unwrap();
    assert_close(&sum, &[13.0], 1e-6);
}

#[test]
fn legs_are_measured_on_arrays_of_their_own() {
    let folder = tempfile::tempdir().unwrap();
    let samples = Pipeline::<f32>::builder([4]).input::<f32>().save("x");
    let steps = samples.multiply_matrix(0, [[0.0, 1.0, 0.0, 1.0]]).add("x").output::<i8>();
    let mut output = [0_i8; 4];
    let measured = steps.measure().build(&caching_device(&folder)).unwrap();
    measured.run_host(&[1.0_f32, 2.0, 3.0, 4.0], &mut output).unwrap();
    assert_eq!(output, [7, 8, 9, 10]);
}

#[test]
fn sums_along_an_axis_cost_no_pass() {
    let device = device();
    let passes = |steps: PipelineBuilder<f32>| steps.build(&device).unwrap().describe().passes();
    let prototype = device.zeros::<f32>(4 * 64).unwrap();
    let bank = Pipeline::builder([4, 64]).hop(1).multiply(&prototype).sum_along([0]);
    assert_eq!(passes(bank.axes([1]).forward()), 1);
    let spectrum = Pipeline::builder([64]).input::<f32>().forward_real();
    assert_eq!(passes(spectrum.clone().power().multiply_matrix(0, [[1.0; 33]; 5])), 1);
    assert_eq!(passes(spectrum.resample_spectrum([48]).inverse_real().crop(0, 3..40)), 1);
}

#[test]
fn a_measured_convolution_is_right_and_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (device, signal) = (caching_device(&folder), noise(3, 1));
    let (builder, filter) =
        (Convolution::<f32>::builder([3], [2]), device.upload(&[0.0, 2.0]).unwrap());
    builder.build(&device, &filter).unwrap();
    let measured = builder.clone().measure().build(&device, &filter).unwrap();
    assert!(!measured.describe().cache_hit());
    assert!(builder.measure().build(&device, &filter).unwrap().describe().cache_hit());
    let mut output = [f32::NAN; 4];
    measured.run_host(&signal, &mut output).unwrap();
    assert_close(&output, &[0.0, 2.0 * signal[0], 2.0 * signal[1], 2.0 * signal[2]], 1e-6);
}

#[test]
fn a_description_names_the_steps_and_gives_the_sources() {
    let steps = Pipeline::<f32>::builder([4]).input::<i16>().forward_real().magnitude().sum();
    let description = steps.build(&device()).unwrap().describe();
    let text = description.to_string();
    assert!(text.starts_with("pass 1: input to output, steps [forward_real, magnitude]"), "{text}");
    let [pass, reduction] = &description.sources()[..] else { panic!("{text}") };
    assert!(pass.contains("void run(") && reduction.contains("void shorten("));
}
