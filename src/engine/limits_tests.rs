//! This device, held to the limits and quirks of others.

use crate::plan::Limits;
use crate::plan::hardware::{Profile, known};
use crate::{
    Complex32, CustomStep, Device, Element, ErrorKind, Histogram, Pipeline, PipelineBuilder,
};

fn device() -> Device {
    Device::builder().no_disk_cache().open().unwrap()
}

fn with_short_launches(device: &Device, bytes: usize) -> Device {
    device.with_limits(Limits { launch_bytes: Some(bytes), ..device.limits().clone() })
}

fn samples(len: usize) -> Vec<f32> {
    (0..len).map(|n| ((7 * n * n + 3 * n) % 251) as f32).collect()
}

fn run<O: Element>(device: &Device, builder: &PipelineBuilder<f32>, input: &[f32]) -> Vec<O> {
    let pipeline = builder.build(device).unwrap();
    let mut output = device.zeros(pipeline.output_len(input.len()).unwrap()).unwrap();
    pipeline.run(&device.upload(input).unwrap(), &mut output).unwrap();
    output.to_vec().unwrap()
}

#[test]
fn short_launches_give_the_same_spectra_and_reductions() {
    let (whole, input) = (device(), samples(64 * 70));
    let short = with_short_launches(&whole, 1000);
    let spectra = || Pipeline::<f32>::builder([64]).input::<f32>().forward_real().power();
    for builder in [spectra(), spectra().mean_every(3), spectra().sum()] {
        assert_eq!(run::<f32>(&short, &builder, &input), run::<f32>(&whole, &builder, &input));
    }
}

/// A GPU with small tiles, whose cache holds a few blocks, whose memory is slow and whose launches cost nothing.
fn with_staggered_passes(device: &Device) -> Device {
    let gpu = Limits::of(&known::rocm_rx_6800());
    let profile = Profile { cache_bytes: 512 << 10, launch_nanos: 1, bandwidth: 50, ..gpu.profile };
    let limits = device.limits().clone();
    device.with_limits(Limits {
        // No maker's, so that every device gets the same plans.
        architecture: Limits::of(&known::pocl_cpu()).architecture,
        is_gpu: true,
        stack: None,
        portable: true,
        max_group_size: limits.max_group_size.min(64),
        local_memory: 8 << 10,
        compute_units: gpu.compute_units,
        profile,
        ..limits
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Apart,
    AlsoInPlace,
    RealOutput,
}

#[test]
fn staggered_passes_give_the_same_spectra() {
    let (plain, steps) = (device(), |shape: &[usize]| Pipeline::<f32>::builder(shape));
    let staggered = with_staggered_passes(&plain);
    // None has so few items that it would get a plan for those.
    let cases = [
        // Blocks of an item, and fewer in the last launch; of planes; of part of a digit.
        (steps(&[96, 100]).forward(), 96 * 100 * 14, Ends::AlsoInPlace),
        (steps(&[5, 128, 128]).forward(), 5 * 128 * 128 * 2, Ends::AlsoInPlace),
        (steps(&[1 << 18]).forward(), 2 << 18, Ends::Apart),
        // Through rows of scratch that are padded.
        (steps(&[150, 65]).lengths([150, 128]).inverse_real(), 150 * 65 * 14, Ends::RealOutput),
        // Some work-items store less than others at the end of a pass.
        (steps(&[75, 5, 263]).axes([0, 2]).inverse_real(), 75 * 5 * 263 * 3, Ends::RealOutput),
    ];
    for (builder, len, ends) in cases {
        let input =
            Vec::from_iter(samples(len).into_iter().map(|x| Complex32::new(x - 125.0, 1.0)));
        let run = |device: &Device, in_place: bool| {
            let (pipeline, mut data) =
                (builder.build(device).unwrap(), device.upload(&input).unwrap());
            let text = pipeline.describe().to_string();
            assert!(text.contains("staggered") || !device.limits().portable, "{text}");
            if in_place {
                pipeline.run_in_place(&mut data).unwrap();
                return data.as_real().to_vec().unwrap();
            }
            let len = pipeline.output_len(len).unwrap();
            if ends == Ends::RealOutput {
                let mut output = device.zeros::<f32>(len).unwrap();
                return pipeline.run(&data, &mut output).and(output.to_vec()).unwrap();
            }
            let mut output = device.zeros::<Complex32>(len).unwrap();
            pipeline.run(&data, &mut output).and(output.as_real().to_vec()).unwrap()
        };
        let expected = run(&plain, false);
        for in_place in [false, true].into_iter().take(1 + usize::from(ends == Ends::AlsoInPlace)) {
            let norm = |values: &mut dyn Iterator<Item = f32>| {
                values.map(|x| f64::from(x).powi(2)).sum::<f64>().sqrt()
            };
            let found = run(&staggered, in_place);
            let error = norm(&mut found.iter().zip(&expected).map(|(a, b)| a - b));
            assert!(error <= 5e-7 * norm(&mut expected.iter().copied()), "{len}, {in_place}");
        }
    }
}

#[test]
fn short_launches_count_every_sample_once() {
    let input = Vec::from_iter(samples(3 * 50 * 41).into_iter().map(|sample| sample as u8));
    // Launches of an image, of some rows, and of part of a row.
    for bytes in [2500, 300, 20] {
        let device = with_short_launches(&device(), bytes);
        let plan = Histogram::<u8>::builder().image(50, 41).build(&device).unwrap();
        let counts = plan.count(&device.upload(&input).unwrap()).unwrap().read().unwrap();
        assert_eq!(counts.len(), 3);
        for (counts, image) in counts.iter().zip(input.chunks(50 * 41)) {
            let mut expected = [0; 256];
            image.iter().for_each(|&sample| expected[usize::from(sample)] += 1);
            assert_eq!(counts.bins(), expected, "{bytes}");
        }
    }
}

#[test]
fn our_own_fill_keeps_to_its_range() {
    let (device, apple) = (device(), Limits::of(&known::apple_m2()));
    assert_eq!(apple.driver_fill_reach(), 0);
    let limits =
        Limits { driver: apple.driver, launch_bytes: Some(100), ..device.limits().clone() };
    let mut buffer = device.with_limits(limits).upload(&[1_u16; 300]).unwrap();
    buffer.view_mut(3..290).unwrap().fill(7).unwrap();
    let expected = (0..300).map(|at| if (3..290).contains(&at) { 7 } else { 1 });
    assert_eq!(buffer.to_vec().unwrap(), Vec::from_iter(expected));
}

#[test]
fn a_failed_build_of_a_large_tile_is_planned_again_with_less_local_memory() {
    let options = Device::builder().no_disk_cache().portable(true).max_local_memory(10 << 10);
    let (device, input) = (options.open().unwrap(), samples(2048));
    let refusing_above = |bytes: usize| {
        let code = format!("typedef char fits[SLOTS * sizeof(slot) <= {bytes} ? 1 : -1];");
        let spectra = Pipeline::<f32>::builder([2048]).input::<f32>().complex().forward();
        // SAFETY: the code declares a type, and does nothing.
        unsafe { spectra.custom(CustomStep::new(code)) }
    };
    let [large, small] = [10 << 10, 6 << 10].map(refusing_above);
    let passes =
        |builder: &PipelineBuilder<f32>| builder.build(&device).unwrap().describe().passes();
    // Mesa's CPU driver has such small groups that both take two passes.
    assert!(passes(&small) > passes(&large) || device.limits().cuts_loops_short());
    let [expected, spectrum] =
        [large, small].map(|builder| run::<Complex32>(&device, &builder, &input));
    assert!(spectrum.iter().zip(&expected).all(|(a, b)| (a - b).norm() < 1e-6 * expected[0].re));
    assert_eq!(refusing_above(0).build(&device).unwrap_err().kind(), ErrorKind::BuildFailed);
}

#[test]
fn more_arguments_than_the_device_takes_are_refused() {
    let device = device();
    let device = device.with_limits(Limits {
        max_parameter_bytes: 128,
        portable: true,
        ..device.limits().clone()
    });
    let factors = [(); 5].map(|()| device.upload(&[2_f32; 4]).unwrap());
    let product = |count: usize| {
        let start = Pipeline::<f32>::builder([4]).input::<f32>();
        factors[..count].iter().fold(start, |builder, factor| builder.multiply(factor))
    };
    assert_eq!(run::<f32>(&device, &product(4), &[1.0; 4]), [16.0; 4]);
    let error = product(5).build(&device).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("144 bytes of arguments"), "{error}");
}

#[test]
fn a_sum_of_very_many_terms_is_whole_or_refused() {
    let device = device();
    let most = device.limits().most_terms_in_work_item();
    for (terms, rows) in [(2048, 64), (16_383, 2), (600_000, 1)] {
        let row = Pipeline::<f32>::builder([terms]).input::<f32>();
        let totals = row.multiply_matrix(0, vec![vec![1.0; terms]; rows]);
        if most.is_some_and(|most| terms > most) {
            let error = totals.build(&device).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert!(error.to_string().contains("too many terms"), "{error}");
        } else {
            assert_eq!(run::<f32>(&device, &totals, &vec![1.0; terms]), vec![terms as f32; rows]);
        }
    }
}

/// Only some work-items of the group have a result, and all have the same number of terms.
#[test]
fn a_sum_is_right_where_some_work_items_have_none() {
    let device = Device::builder().portable(true).open().unwrap();
    let spectrum = || Pipeline::<f32>::builder([4, 263]).input::<f32>().axes([1, 0]).forward_real();
    let input = samples(4 * 263);
    let [whole, last_row] =
        [spectrum(), spectrum().crop(0, 2..3)].map(|it| run::<Complex32>(&device, &it, &input));
    assert_eq!(last_row.len(), 263);
    let is_close = |(a, b): (&Complex32, &Complex32)| (a - b).norm() < 1e-6 * whole[0].norm();
    assert!(last_row.iter().zip(&whole[2 * 263..]).all(is_close));
}
