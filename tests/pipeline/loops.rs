//! Loops, the caller's own code, and what is bound for each run.

use std::f64::consts::TAU;
use std::ops::ControlFlow;

use bytemuck::cast_slice;
use clspectra::{Complex32, Complex64, CustomStep, Device, ErrorKind, Pipeline, PipelineBuilder};

use crate::{ENVIRONMENT, assert_close, assert_refused, device, error, noise, options, real, run};

/// A step that moves a square image right by a pixel.
pub fn moving(device: &Device, side: usize) -> PipelineBuilder<f32> {
    let turn = |at: usize| Complex64::cis(-TAU * (at % side) as f64 / side as f64);
    let transfer = (0..side * side).map(turn).map(|z| Complex32::new(z.re as f32, z.im as f32));
    let transfer = device.upload(&transfer.collect::<Vec<_>>()).unwrap();
    Pipeline::builder([side, side]).forward().multiply(&transfer).inverse()
}

#[test]
fn a_step_on_an_image_costs_two_launches() {
    let small = options().max_group_size(8).max_local_memory(1 << 10).open().unwrap();
    let launches =
        |count| moving(&small, 16).repeat(count).build(&small).unwrap().describe().launches();
    assert_eq!([launches(3), launches(5)], [7, 11]);
}

/// The resident memory of a process, in KiB, where the system tells it.
fn resident_memory() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}

#[test]
fn a_hundred_thousand_iterations_drift_slowly_and_take_no_more_memory() {
    // Other tests' compilers take memory too, so this one gets a process to itself.
    const ALONE: &str = "CLSPECTRA_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        alone.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
        let result = alone.envs(ENVIRONMENT.iter().cloned()).env(ALONE, "1").output().unwrap();
        let text = [result.stdout, result.stderr].concat();
        let text = String::from_utf8_lossy(&text);
        print!("{text}");
        return assert!(result.status.success() && text.contains("1 passed"));
    }
    let (device, image) = (device(), noise(2 * 8 * 8, 1));
    let mut data = device.upload::<Complex32>(cast_slice(&image)).unwrap();
    let mut memory = Vec::new();
    // 20,000 steps take the image round to where it started.
    let pipeline = moving(&device, 8).repeat(100_000).build(&device).unwrap();
    let done = pipeline.run_watched(&mut data, 20_000, |done, data| {
        let drift = error(&data.as_real().to_vec()?, &image);
        println!("{done} steps: an error of {drift:.1e}, {:?} KiB", resident_memory());
        assert!(drift < 2e-7 * done as f64);
        memory.extend(resident_memory());
        Ok(ControlFlow::Continue(()))
    });
    assert_eq!(done.unwrap(), 100_000);
    // That is less than 50 bytes for each further launch.
    assert!(memory.iter().all(|&later| later < memory[0] + 4000), "{memory:?}");
}

#[test]
fn a_watched_loop_counts_its_iterations_and_can_stop() {
    let (device, step) = (device(), CustomStep::new("x.x += rate * (iteration + 1);"));
    // SAFETY: the code has no buffers.
    let builder =
        unsafe { Pipeline::<f32>::builder([2]).input::<f32>().custom(step.scalar("rate", 1.0)) };
    let pipeline = builder.clone().repeat(27).build(&device).unwrap();
    let watch = |pipeline: &Pipeline<f32>, stop: u64| {
        let (mut data, mut seen) = (device.zeros::<f32>(2).unwrap(), Vec::new());
        let done = pipeline.run_watched(&mut data, 11, |done, data| {
            seen.push((done, data.to_vec()?[1]));
            Ok(if done < stop { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        });
        (done.unwrap(), seen)
    };
    assert_eq!(watch(&pipeline, 99), (27, vec![(11, 66.0), (22, 253.0), (27, 378.0)]));
    assert_eq!(watch(&pipeline.with_scalar("rate", 2.0).unwrap(), 1), (11, vec![(11, 132.0)]));

    let (once, mut data) = (builder.build(&device).unwrap(), device.zeros::<f32>(2).unwrap());
    for (pipeline, every) in [(&once, 1), (&pipeline, 0)] {
        let result = pipeline.run_watched(&mut data, every, |_, _| Ok(ControlFlow::Continue(())));
        assert_refused(result, ErrorKind::InvalidArgument, "a watched run needs");
    }
    let integers = real([2]).input::<i16>().offset(0.4).repeat(10).output::<i16>().build(&device);
    let mut data = device.zeros::<i16>(2).unwrap();
    let result = integers.unwrap().run_watched(&mut data, 1, |_, _| Ok(ControlFlow::Continue(())));
    assert_refused(result, ErrorKind::InvalidArgument, "round it to integers");
}

#[test]
fn a_loop_carries_several_fields() {
    // Fibonacci's numbers, with the earlier one in a saved array of another shape.
    let start =
        real([2]).save("later").mean_along([0]).save("earlier").load("later").begin_repeat();
    let turn = start.save("later").add("earlier").save("next").load("later").mean_along([0]);
    let numbers = turn.save("earlier").load("next").repeat(10);
    assert_eq!(run::<_, f32>(&numbers, &[1.0_f32, 1.0, 2.0, 2.0]), [144.0, 144.0, 288.0, 288.0]);
}

#[test]
fn a_loop_of_several_legs_can_be_watched() {
    let device = device();
    let count = CustomStep::new("x.x += iteration;");
    // The two fields of the data change places, and the first gains the iteration's number.
    let first = real([2]).save("both").crop(0, 0..1).save("first").load("both").crop(0, 1..2);
    // SAFETY: the code has no buffers.
    let pipeline =
        unsafe { first.custom(count) }.append(0, "first").repeat(5).build(&device).unwrap();
    let (mut data, mut seen) = (device.upload(&[100.0_f32, 200.0]).unwrap(), Vec::new());
    let done = pipeline.run_watched(&mut data, 2, |_, data| {
        seen.push(data.to_vec()?);
        Ok(ControlFlow::Continue(()))
    });
    assert_eq!(done.unwrap(), 5);
    assert_eq!(seen, [[101.0, 200.0], [104.0, 202.0], [206.0, 104.0]]);
}

#[test]
fn buffers_and_scalars_are_bound_for_each_run() {
    let device = device();
    let [mut first, second] = [[1.0_f32, 2.0], [10.0, 20.0]].map(|x| device.upload(&x).unwrap());
    let builder = Pipeline::<f32>::builder([2]).input::<f32>().multiply(&first).named("mask");
    let builder = builder.scale(1.0).named("gain").scale(2.0).offset(0.5).named("lift");
    let pipeline = builder.build(&device).unwrap();
    let result = |pipeline: &Pipeline<f32>| {
        let mut output = [0.0_f32; 2];
        pipeline.run_host(&[1.0_f32; 2], &mut output).unwrap();
        output
    };
    let other = pipeline.with_buffer("mask", &second).unwrap().with_scalar("gain", 3.0).unwrap();
    let other = other.with_scalar("lift", -1.0).unwrap().on(&device.new_queue().unwrap()).unwrap();
    assert_eq!([result(&other), result(&pipeline)], [[59.0, 119.0], [2.5, 4.5]]);
    first.fill(4.0).unwrap();
    assert_eq!(result(&pipeline), [8.5, 8.5]);

    let (invalid, bytes) = (ErrorKind::InvalidArgument, device.zeros::<u8>(2).unwrap());
    assert_refused(pipeline.with_scalar("gian", 1.0), invalid, r#"["mask", "gain", "lift"]"#);
    assert_refused(pipeline.with_scalar("mask", 1.0), invalid, "is a buffer");
    assert_refused(pipeline.with_buffer("gain", &second), invalid, "is a number");
    assert_refused(pipeline.with_buffer("mask", &bytes), invalid, "holds u8");
    let short = pipeline.with_buffer("mask", second.view(1..).unwrap());
    assert_refused(short, ErrorKind::WrongLength, "expected 2");
    assert_refused(pipeline.run(&second, &mut first), invalid, "overlaps the buffer");
    assert_refused(pipeline.run_in_place(&mut first), invalid, "overlaps the buffer");
}

#[test]
fn a_pipeline_that_has_run_takes_new_values() {
    let device = device();
    let [input, masks] =
        [[1.0_f32, 2.0, 3.0], [10.0, 20.0, 30.0]].map(|x| device.upload(&x).unwrap());
    let builder = Pipeline::<f32>::builder([3]).input::<f32>().multiply(&input).named("mask");
    let mut pipeline = builder.scale(1.0).named("gain").build(&device).unwrap();
    let mut output = device.zeros::<f32>(3).unwrap();
    let mut result = |pipeline: &Pipeline<f32>| {
        pipeline.run(&input, &mut output).unwrap();
        output.to_vec().unwrap()
    };
    assert_eq!(result(&pipeline), [1.0, 4.0, 9.0]);
    pipeline = pipeline.with_scalar("gain", 2.0).unwrap();
    assert_eq!(result(&pipeline), [2.0, 8.0, 18.0]);
    pipeline = pipeline.with_buffer("mask", &masks).unwrap();
    assert_eq!(result(&pipeline), [20.0, 80.0, 180.0]);
}

#[test]
fn code_that_does_not_compile_gives_its_own_line() {
    let step = CustomStep::new("x *= gain;\nx *= 2;\nx *= missing;").scalar("gain", 1.0);
    // SAFETY: the code has no buffers.
    let builder = unsafe { Pipeline::<f32>::builder([4]).custom(step) };
    let error = builder.build(&device()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BuildFailed);
    let message = error.to_string();
    assert!(message.starts_with("step 1 (`custom`): "), "{message}");
    assert!(message.contains("missing") && message.contains("custom code:3"), "{message}");
}

#[test]
fn a_magnitude_overflows_only_where_the_spectrum_does() {
    let sizes = [1e37_f32, 1e20, 1.0, 1e-20, 1e-30];
    let impulses = sizes.map(|size| [Complex32::new(3.0, 4.0) * size, Complex32::ZERO]);
    let builder = Pipeline::<f32>::builder([2]).forward().magnitude();
    let magnitudes: Vec<f32> = run(&builder, impulses.as_flattened());
    for (spectrum, size) in magnitudes.chunks(2).zip(sizes) {
        assert_close(spectrum, &[5.0 * size; 2], 3e-7);
    }
}
