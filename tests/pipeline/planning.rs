//! Memory, measurements and descriptions.

use clspectra::{Convolution, Device, Pipeline, Window};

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

    // Ten frames, and totals of two numbers for each of two rows and for the open one, twice.
    assert_eq!(plain.mean_every(5).peak_memory(&device, 10).unwrap(), (10 + 2 * 4) * item_bytes);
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
    assert!(pass.contains("void run(") && reduction.contains("void sum("));
}
